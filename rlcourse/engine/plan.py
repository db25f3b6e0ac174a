"""A plan: everything that an engine needs to know about a job, checked and unchanging."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import gymnasium as gym
import numpy as np

from rlcourse.algorithms.settings import decay
from rlcourse.engine.arguments import is_whole_loop, numeric
from rlcourse.engine.defaults import all_settings, uses_torch
from rlcourse.engine.settings import SCHEDULED, check_setting
from rlcourse.engine.world import World
from rlcourse.machine import check_bytes
from rlcourse.worlds.making import EnvLike
from rlcourse.worlds.model import step_limit
from rlcourse.worlds.spaces import discrete_actions, numbering, packing

CUT_OFF = 10_000  # steps, for an environment with no time limit of its own
MAX_BUDGET = {"episodes": 200_000_000, "steps": 2_000_000_000}  # over all seeds


@dataclass(frozen=True)
class Plan:
    """An algorithm, a world and a value for every setting."""

    algorithm: Callable[..., Any]
    world: World
    settings: dict[str, Any]
    is_loop: bool  # the algorithm steps the environment itself
    has_network: bool
    unit: str  # what the budget counts: "episodes" or "steps"
    budget: int
    checkpoints: list[int]

    @property
    def env(self) -> gym.Env:
        """To look at, never to step."""
        return self.world.env

    @property
    def is_table(self) -> bool:
        return not (self.has_network or self.is_loop)

    def changed(self, name: str, value: Any) -> "Plan":
        """The same plan, but for one setting."""
        checked = check_setting(name, value, self.is_table)
        return replace(self, settings=self.settings | {name: checked})

    def check_size(self, seeds: int, bytes_per_agent: int) -> None:
        """Refuse, before any memory is taken, a job that could not fit."""
        if seeds * self.budget > MAX_BUDGET[self.unit]:
            raise ValueError(
                f"{seeds:,} seeds of {self.budget:,} {self.unit} is over the limit of "
                f"{MAX_BUDGET[self.unit]:,} {self.unit} in all. Use fewer of either."
            )
        agents = seeds * (1 + len(self.checkpoints))
        episodes = seeds * self.budget if self.unit == "episodes" else 0
        size = agents * bytes_per_agent + episodes * (24 if self.has_network else 16)
        check_bytes(size, f"Keeping {agents:,} agents and their scores", "seeds or checkpoints")

    @cached_property
    def numbers(self) -> tuple[Any, ...]:
        return tuple(self.settings[name] for name in numeric(self.settings))

    def is_scheduled(self, name: str) -> bool:
        value = self.settings.get(name)
        return name in SCHEDULED and (isinstance(value, decay) or callable(value))

    def scheduled_at(self, clock: Any) -> list[Any]:
        """(lr, epsilon) after this many episodes or steps, or such a row for each of several."""
        return self.schedule.take(clock >> self.stride, axis=0, mode="clip").tolist()

    def value_at(self, name: str, clock: int) -> Any:
        """Any setting's value after this many episodes or steps, or None if there is none."""
        value = self.settings.get(name)
        if type(value) in (int, float) or not self.is_scheduled(name):
            return value
        row = min(clock >> self.stride, len(self.schedule) - 1)
        return self.schedule.item(row, SCHEDULED.index(name))

    @cached_property
    def stride(self) -> int:
        """Very long schedules have a row for every 2**stride episodes or steps, to stay small."""
        return (self.budget >> 20).bit_length()

    @cached_property
    def schedule(self) -> np.ndarray:
        """A row of (lr, epsilon) for each point of the budget. The last row holds ever after."""
        end = self.budget + 1 if any(map(self.is_scheduled, SCHEDULED)) else 1
        clock = np.arange(0, end, 2**self.stride)
        return np.stack([self._tabulate(name, clock) for name in SCHEDULED], axis=1)

    def _tabulate(self, name: str, clock: np.ndarray) -> np.ndarray:
        value = self.settings.get(name, 0.0)
        if isinstance(value, decay):
            return value.at(clock / self.budget)
        if callable(value):
            values = map(value, clock.tolist())
            return np.array([check_setting(name, each, self.is_table) for each in values])
        return np.full(len(clock), value)


def make_plan(algorithm: Callable[..., Any], env: EnvLike | World, given: dict[str, Any]) -> Plan:
    if isinstance(algorithm, partial) and not algorithm.args:
        given, algorithm = algorithm.keywords | given, algorithm.func
    if not inspect.isfunction(getattr(algorithm, "__func__", algorithm)):
        raise ValueError(
            f"The algorithm must be a function such as rl.q_learning, not {algorithm!r}."
        )
    if "episodes" in given and "steps" in given:
        raise ValueError("Give the budget as episodes or as steps, not both.")
    settings = all_settings(algorithm, given)
    is_loop, unit = is_whole_loop(algorithm), "steps" if "steps" in settings else "episodes"
    has_network = uses_torch(algorithm, given) if is_loop else "network" in settings
    world = env if isinstance(env, World) else World(env)
    discrete_actions(world.env.action_space)
    if not is_loop:
        (packing if has_network else numbering)(world.env.observation_space)  # may refuse the space
    limit = step_limit(world.env)
    if settings["max_steps"] is None:
        settings["max_steps"] = limit or CUT_OFF
    is_table = not (has_network or is_loop)
    settings = {name: check_setting(name, x, is_table) for name, x in settings.items()}
    settings["max_steps"] = min(settings["max_steps"], limit or settings["max_steps"])
    budget, count = settings[unit], settings["checkpoints"]
    if unit == "steps" and "warmup" not in given and settings.get("warmup", 0) >= budget:
        settings["warmup"] = budget // 2  # or a short trial would never learn
    checkpoints = sorted({-(-budget * k // count) for k in range(1, count + 1)})
    return Plan(algorithm, world, settings, is_loop, has_network, unit, budget, checkpoints)
