"""Stepping a real environment, or a simulation of its table `P`, and counting the episodes.

Both worlds count states and actions from 0. Given the same seed they make the very same moves.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from rlcourse.worlds.model import model_of
from rlcourse.worlds.spaces import discrete_actions

Outcome = tuple[Any, float, bool, bool]  # next state, reward, terminated, truncated
Count = tuple[int, int, int, float]  # steps and episodes so far; this episode's length and return
START, NEVER = (0, 0, 0, 0.0), 2**62


def counted(count: Count, outcome: Outcome, max_steps: int) -> tuple[Count, bool, int, float]:
    """The count after a step, whether it is truncated, and its episode's length and return."""
    time, episode, length, total = count
    _, reward, terminated, truncated = outcome
    length, total = length + 1, total + reward
    truncated = truncated or length >= max_steps
    if terminated or truncated:
        return (time + 1, episode + 1, 0, 0.0), truncated, length, total
    return (time + 1, episode, length, total), truncated, length, total


class RealWorld:
    """A Gymnasium environment, whose observations are translated by `encode`."""

    def __init__(
        self, env: gym.Env, seed: int | None, encode: Callable[[Any], Any] = lambda x: x
    ) -> None:
        self.env, self.encode, self.name = env, encode, type(env.unwrapped).__name__
        actions = discrete_actions(env.action_space)
        self.first_action, self.n_actions = int(actions.start), int(actions.n)
        self.seed = seed
        self.observation: Any = None
        self.info: Any = None
        self.last: tuple[Any, ...] = ()  # the latest step, in the environment's own terms
        self.length, self.own_limit = 0, NEVER  # the shortest episode that it has itself truncated

    def reset(self, options: Any = None) -> Any:
        self.observation, self.info = self.env.reset(seed=self.seed, options=options)
        self.length, self.seed = 0, None  # later episodes carry on with the same random stream
        return self._encoded("reset")

    def move(self, state: Any, action: int, time: int) -> Outcome:
        action, before = action + self.first_action, self.observation
        self.observation, reward, terminated, truncated, self.info = self.env.step(action)
        if type(reward) not in (int, float) or not math.isfinite(reward):
            reward = self._number(reward)
        reward, terminated, truncated = float(reward), bool(terminated), bool(truncated)
        self.length += 1
        if truncated:
            self.own_limit = min(self.own_limit, self.length)
        self.last = before, action, reward, self.observation, terminated, truncated
        return self._encoded("step"), reward, terminated, truncated

    def mask(self, state: Any) -> np.ndarray:
        """1 for each action that is allowed now: all of them, unless `info` says otherwise."""
        return np.array((self.info or {}).get("action_mask", np.ones(self.n_actions, np.int8)))

    def _number(self, reward: Any) -> float:
        if isinstance(reward, str | None) or np.ndim(reward) or not math.isfinite(reward):
            raise ValueError(f"{self.name}.step gave the reward {reward!r}, not one finite number.")
        return float(reward)

    def _encoded(self, method: str) -> Any:
        try:
            return self.encode(self.observation)
        except (ValueError, TypeError) as error:
            raise ValueError(
                f"{self.name}.{method} gave an unusable observation. {error}"
            ) from None


class Simulator(NamedTuple):
    """A `Model`, or two end to end if the world changes, and one seed's luck."""

    n_actions: int
    first: np.ndarray
    probability: np.ndarray
    next_state: np.ndarray
    reward: np.ndarray
    terminated: np.ndarray
    starts: np.ndarray
    start_probability: np.ndarray
    change_at: int
    later: int  # where the second model's pairs begin
    masks: np.ndarray
    rng: np.random.Generator

    def reset(self) -> int:
        return self.starts[draw(self.start_probability, 0, len(self.starts), self.rng)]

    def move(self, state: int, action: int, time: int) -> Outcome:
        pair = state * self.n_actions + action + (self.later if time >= self.change_at else 0)
        row = draw(self.probability, self.first[pair], self.first[pair + 1], self.rng)
        return self.next_state[row], self.reward[row], self.terminated[row], False

    def mask(self, state: int) -> np.ndarray:
        return self.masks[state].copy()

    def seeded(self, seed: int) -> "Simulator":
        """The same world with the luck that `env.reset(seed=seed)` would give it."""
        return self._replace(rng=np.random.default_rng(seed))

    def as_lists(self) -> "Simulator":
        """The same world in Python's own numbers, which uncompiled code indexes fastest."""
        fields: list[Any] = [x.tolist() if isinstance(x, np.ndarray) else x for x in self]
        return Simulator(*fields)._replace(masks=self.masks)


def draw(probability: np.ndarray, first: int, end: int, rng: np.random.Generator) -> int:
    """One of the rows `first:end`, picked as Gymnasium picks it."""
    luck, total, picked = rng.random(), 0.0, first
    for row in range(first, end - 1):
        total += probability[row]
        picked += total <= luck
    return picked


def simulator_of(env: gym.Env) -> Simulator:
    """The simulator for an environment that `why_not_modelled` has no objection to."""
    world: Any = env.unwrapped
    now, later_P = model_of(env), getattr(world, "later_P", None)
    later = model_of(env, later_P) if later_P else now
    outcomes: Any = map(np.concatenate, zip(now[3:7], later[3:7], strict=True))
    first = np.concatenate([now.first[:-1], now.first[-1] + later.first])
    masks = np.ones((now.n_states, now.n_actions), np.int8)
    if hasattr(world, "action_mask"):  # Taxi
        masks[:] = [world.action_mask(state) for state in range(now.n_states)]
    starts, change_at = np.flatnonzero(now.start), world.change_at if later_P else NEVER
    rest: Any = starts, now.start[starts], change_at, masks.size, masks, np.random.default_rng(0)
    return Simulator(now.n_actions, first, *outcomes, *rest)
