"""A run's own world: made once, and copied for each seed."""

import pickle
import random
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import gymnasium as gym
import numpy as np

from rlcourse.engine.copying import Frozen
from rlcourse.engine.stepping import Simulator, simulator_of
from rlcourse.inspection import versions
from rlcourse.inspection.bytecode import is_own, references
from rlcourse.inspection.reach import Reach
from rlcourse.worlds.making import EnvLike, as_env, layers
from rlcourse.worlds.model import SAME_ON_AVERAGE, TRANSPARENT, why_not_modelled
from rlcourse.worlds.spaces import discrete_actions

METHODS = ("reset", "step", "observation", "reward", "action")
_RETURNS = {
    "reset": "observation, info",
    "step": "observation, reward, terminated, truncated, info",
}
_SAME_IN_A_COPY = {"observation_space", "action_space", "spec", "unwrapped", "n", "shape"}


class World:
    """However the caller named an environment, nothing that they do later changes this one."""

    def __init__(self, source: EnvLike, newest: bool = False) -> None:
        """With `newest`, edits since made to the learner's classes and functions take effect."""
        self.source = versions.newest(source) if newest and callable(source) else source
        before = random.getstate(), np.random.get_state()
        self.env = made = as_env(self.source)  # to look at, never to step
        random.setstate(before[0])  # so the same call, made twice, draws the same world
        np.random.set_state(before[1])
        # What a function hands to its world, such as a log or a table of prices, is the caller's.
        handed = (
            Reach(self.source, calls=["__init__"], skip=layers(made)) if callable(source) else None
        )
        self.shared = [x for _, x in handed.containers] if handed else []
        self.frozen: Frozen | None = None
        try:
            self.frozen = Frozen(made, self.shared)
            _check_self_contained(made, self.frozen.kept)
        except (TypeError, RuntimeError, pickle.PicklingError) as error:
            if source is made or as_env(self.source).unwrapped is made.unwrapped:
                raise ValueError(
                    f"This environment cannot be copied for each seed ({error}). "
                    "Pass a function that builds a new one at each call."
                ) from None
            self.frozen = None
        if self.frozen and not isinstance(source, str):
            self.env = self.frozen.thaw(0)
        if self.frozen and newest and self.code:
            for layer in reversed(layers(self.env)):
                versions.renewed(layer)
            self.frozen = Frozen(self.env, self.shared)

    def __getstate__(self) -> dict[str, Any]:
        """What a worker needs. The caller's own instance may have a window open."""
        return {"source": None, "env": self.env, "shared": self.shared, "frozen": self.frozen}

    @property
    def code(self) -> list[Any]:
        """What the copies share: the learner's classes and functions, and what they were handed."""
        if self.frozen is None:
            held = [x for layer in layers(self.env) for x in (type(layer), *vars(layer).values())]
            return list(filter(is_own, held))
        handed = [SimpleNamespace(**each) for each in self.frozen.shared if each]
        return [*filter(is_own, self.frozen.kept), *handed]

    @cached_property
    def simulator(self) -> Simulator | None:
        """What can stand in for the environment, if its `P` is the whole truth."""
        return None if why_not_modelled(self.env) else simulator_of(self.env)

    def new(self, seed: int = 0) -> gym.Env:
        """An environment to step, whose own methods are held to Gymnasium's interface."""
        env = self.frozen.thaw(seed + 1) if self.frozen else as_env(self.source)
        if env.unwrapped.render_mode == "human":  # a window would slow the kernel, or kill it
            env.unwrapped.render_mode = "rgb_array"
        for layer in layers(env):
            for name in _RETURNS:
                if is_own(getattr(type(layer), name)):
                    setattr(layer, name, _Checked(layer, name))
        if is_own(type(env.unwrapped)):  # its reset may not pass the seed on, nor seed its spaces
            env.unwrapped.np_random = np.random.default_rng([seed, 1])
            vars(env.unwrapped).get("action_space", gym.Space()).seed(seed)
        return env

    def bare(self, env: gym.Env) -> gym.Env:
        """A library's environment without its checks, for a caller that keeps the time limit."""
        if self.code or any(type(x) not in TRANSPARENT for x in layers(env)[:-1]):
            return env
        actions = discrete_actions(env.action_space)
        # Gymnasium's own test of an action takes a third of a CartPole step.
        vars(actions)["contains"] = range(actions.start, actions.start + actions.n).__contains__
        return env.unwrapped

    def as_left(self, env: gym.Env | None) -> Any:
        """What to keep of a seed's environment to score it on, if training may have changed it."""
        if env is None or not (
            self.code or any(type(x) not in SAME_ON_AVERAGE for x in layers(env)[:-1])
        ):
            return None
        try:
            return Frozen(env, self.shared) if self.frozen else env
        except (TypeError, RuntimeError, pickle.PicklingError):
            return env


class _Checked:
    """The learner's `reset` or `step`, blamed for a wrong form before a wrapper trips over it."""

    only_checks = True

    def __init__(self, layer: gym.Env, name: str) -> None:
        self.method, self.count = getattr(layer, name), _RETURNS[name].count(",") + 1
        self.name = f"{type(layer).__name__}.{name}"
        self.form = f"{self.name} must return ({_RETURNS[name]}), where info is a dict such as {{}}"

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            result = self.method(*args, **kwargs)
        except TypeError as error:
            if kwargs and error.__traceback__ and not error.__traceback__.tb_next:
                error.add_note(f"{self.name} must take (self, *, seed=None, options=None).")
            raise
        is_whole = isinstance(result, tuple | list) and len(result) == self.count
        if not is_whole or not isinstance(result[-1], dict | None):
            raise ValueError(f"{self.form}, but it returned {result!r:.200}.")
        return result


def _check_self_contained(env: gym.Env, code: list[Any]) -> None:
    """In a copy, a function that reads the global `env` would go on looking at the original."""
    originals = set(map(id, layers(env)))
    for function in Reach(*filter(is_own, code), calls=METHODS, skip=layers(env)).functions:
        for path, places, value, _ in references(function):
            owners = [owner for owner, name in places if name not in _SAME_IN_A_COPY]
            is_global = path[0] not in function.__code__.co_freevars
            if is_global and originals & set(
                map(id, [*owners, value, getattr(value, "__self__", 0)])
            ):
                raise TypeError(f"{function.__name__} uses `{path[0]}`, which is the original")
