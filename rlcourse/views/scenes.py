"""Any environment as a picture: a map, a few shapes, its own image, or just its observation."""

import math
from contextlib import suppress
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.classic_control import AcrobotEnv, CartPoleEnv, PendulumEnv

from rlcourse.views.maps import grid
from rlcourse.views.panels import FAINT, INK, PAPER, Bars, Scene, Shape
from rlcourse.views.style import BLUE, ORANGE
from rlcourse.worlds.layout import layout_of
from rlcourse.worlds.spaces import discrete_actions


def actions_of(env: gym.Env) -> dict[int, str]:
    """Each action, in the environment's own terms, with a name for it."""
    space, world = discrete_actions(env.action_space), env.unwrapped
    actions = range(int(space.start), int(space.start + space.n))
    layout = layout_of(env)
    names = layout.names if layout else getattr(world, "action_names", ())
    if isinstance(world, CartPoleEnv):
        names = ("left", "right")
    return dict(zip(actions, names if len(names) == space.n else map(str, actions), strict=True))


def brief(observation: Any) -> str:
    """An observation in a few characters."""
    if isinstance(observation, np.ndarray):
        if observation.size > 8:
            return f"[{'×'.join(map(str, observation.shape))} numbers]"
        return np.array2string(observation.ravel(), precision=2, suppress_small=True)
    return str(observation)[:60]


def picture(env: gym.Env, observation: Any, title: str, colour: str = BLUE) -> Scene | Bars:
    world = env.unwrapped
    if layout := layout_of(env):
        return grid(layout, title, agent=int(observation))
    if isinstance(world, CartPoleEnv):
        return cart_pole(title, np.asarray(world.state), colour)
    if isinstance(world, PendulumEnv):
        dial = [Shape("circle", (1.3, 1.3), FAINT, 2.3), Shape("circle", (1.3, 1.3), PAPER, 2.26)]
        upright = Shape("circle", (1.3, 0.16), ORANGE, 0.16)
        return Scene(title, 2.6, 2.6, [*dial, upright, *chain(1.3, 1.3, [world.state[0]], colour)])
    if isinstance(world, AcrobotEnv):
        first, second = np.asarray(world.state)[:2]
        goal = stick(0.2, 1.3, 4.4, 1.3, 0.04, FAINT)
        angles = [math.pi - first, math.pi - first - second]
        return Scene(title, 4.6, 4.6, [goal, *chain(2.3, 2.3, angles, colour)])
    if (pixels := rendered(world)) is not None:
        return Scene(title, pixels.shape[1], pixels.shape[0], pixels=pixels)
    if isinstance(observation, np.ndarray) and 1 < observation.size <= 64:
        values = observation.ravel().tolist()
        return Bars(title, [str(i) for i in range(len(values))], values, colour, "observation")
    text = brief(observation)
    label = Shape("text", (2, 1), FAINT, 0.25, "observation")
    return Scene(title, 4, 3, [label, Shape("text", (2, 1.6), INK, 6 / max(len(text), 10), text)])


def rendered(world: gym.Env) -> np.ndarray | None:
    """The environment's own image, whichever render mode it was made with."""
    if "rgb_array" not in world.metadata.get("render_modes", ()):
        return None
    mode, world.render_mode = world.render_mode, "rgb_array"
    try:
        with suppress(gym.error.DependencyNotInstalled):
            return np.asarray(world.render(), np.uint8)
        return None
    finally:
        world.render_mode = mode


def cart_pole(title: str, state: np.ndarray, colour: str) -> Scene:
    x, y = 2.8 + state[0], 2.75
    track = [stick(0.4, y + 0.36, 5.2, y + 0.36, 0.05, FAINT)]
    track += [stick(end, y + 0.1, end, y + 0.385, 0.05, FAINT) for end in (0.4, 5.2)]
    cart = [stick(x - 0.45, y + 0.04, x + 0.45, y + 0.04, 0.36, colour)]
    cart += [Shape("circle", (x + side, y + 0.23), INK, 0.22) for side in (-0.27, 0.27)]
    return Scene(title, 5.6, 3.6, track + cart + chain(x, y - 0.1, [state[2]], ORANGE, 2.1))


def chain(x: float, y: float, angles: list[float], colour: str, length: float = 1) -> list[Shape]:
    """Rods joined end to end, each at its angle clockwise from upright."""
    rods, joints = [], []
    for angle in angles:
        end = x + length * math.sin(angle), y - length * math.cos(angle)
        rods += [stick(x, y, *end, 0.15, colour), Shape("circle", end, colour, 0.15)]
        joints.append(Shape("circle", (x, y), INK, 0.18))
        x, y = end
    return rods + joints


def stick(x0: float, y0: float, x1: float, y1: float, width: float, colour: str) -> Shape:
    half = width / 2 / math.hypot(x1 - x0, y1 - y0)
    dx, dy = (y1 - y0) * half, (x0 - x1) * half
    corners = (x0 + dx, y0 + dy, x1 + dx, y1 + dy, x1 - dx, y1 - dy, x0 - dx, y0 - dy)
    return Shape("polygon", corners, colour)
