"""A run's own world: made once, and copied for each seed."""

import copy
import inspect
import random
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from rlcourse.engine.stepping import Simulator, simulator_of
from rlcourse.inspection import versions
from rlcourse.inspection.bytecode import is_own, references
from rlcourse.inspection.reach import Reach
from rlcourse.worlds.making import EnvLike, as_env, layers
from rlcourse.worlds.model import TABLE_WORLDS, why_not_modelled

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
        source = versions.newest(source) if newest and callable(source) else source
        before = random.getstate(), np.random.get_state()
        self._made, self._remake = as_env(source), None
        random.setstate(before[0])  # so the same call, made twice, draws the same world
        np.random.set_state(before[1])
        try:
            self.env = self._made if isinstance(source, str) else _copy(self._made)  # never stepped
        except ValueError:
            if not callable(source) or as_env(source).unwrapped is self._made.unwrapped:
                raise
            self.env, self._remake = self._made, source
        self._is_newest = newest
        self._renew(self.env)

    def _renew(self, env: gym.Env) -> None:
        for layer in reversed(layers(env)) if self._is_newest else ():
            versions.renewed(layer)

    @cached_property
    def simulator(self) -> Simulator | None:
        """What can stand in for the environment, if its `P` is the whole truth."""
        return None if why_not_modelled(self.env) else simulator_of(self.env)

    def new(self) -> gym.Env:
        """An environment to step, whose own methods are held to Gymnasium's interface."""
        env = as_env(self._remake) if self._remake else _copy(self.env)
        self._renew(env)
        if env.unwrapped.render_mode == "human":  # a window would slow the kernel, or kill it
            env.unwrapped.render_mode = "rgb_array"
        for layer in layers(env):
            for name in _RETURNS:
                if is_own(getattr(type(layer), name)):
                    setattr(layer, name, _Checked(layer, name))
        return env


def code_of(env: gym.Env) -> list[Any]:
    """What its copies still share: its classes, and the functions that it holds."""
    held = [x for layer in layers(env) for x in vars(layer).values() if inspect.isroutine(x)]
    functions = [getattr(x, "__func__", x) for x in held]
    return [x for x in (*map(type, layers(env)), *functions) if is_own(x)]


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


def _copy(env: gym.Env) -> gym.Env:
    world: Any = env.unwrapped
    # What pygame has drawn cannot be copied. Gymnasium loads it again wherever it finds None.
    ready: dict[int, Any] = {id(x): None for x in vars(world).values() if _is_pygame(x)}
    if type(world) in TABLE_WORLDS:  # deepcopy would take seconds over a large map's tuples
        ready[id(world.P)] = {s: {a: list(row[a]) for a in row} for s, row in world.P.items()}
    try:
        _check_self_contained(env)
        return copy.deepcopy(env, ready)
    except (TypeError, RuntimeError) as error:
        raise ValueError(
            f"This environment cannot be copied for each seed ({error}). "
            "Pass a function that builds a new one at each call."
        ) from None


def _check_self_contained(env: gym.Env) -> None:
    """In a copy, `lambda reward: env.unwrapped.x` would go on looking at the original."""
    originals = set(map(id, layers(env)))
    for function in Reach(*code_of(env), calls=METHODS).functions:
        for path, places, value, _ in references(function):
            owners = [owner for owner, name in places if name not in _SAME_IN_A_COPY]
            if originals & set(map(id, [*owners, value, getattr(value, "__self__", None)])):
                raise TypeError(f"{function.__name__} uses `{path[0]}`, which is the original")


def _is_pygame(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return type(first).__module__.startswith("pygame")
