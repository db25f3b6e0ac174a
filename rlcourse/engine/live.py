"""One agent learning step by step on the real environment, with settings that can change."""

from contextlib import nullcontext
from importlib import import_module
from typing import Any

import numpy as np

from rlcourse.algorithms.step import Step
from rlcourse.engine.job import Unfaithful, reach_of
from rlcourse.engine.loops.run import LoopRun
from rlcourse.engine.plan import Plan
from rlcourse.engine.seeds import LentGenerators, seed_list, streams
from rlcourse.engine.settings import SETTINGS
from rlcourse.engine.tables.plain import TableRun
from rlcourse.worlds.spaces import table_shape

KEPT = 50_000  # episodes' scores at least. The rest are forgotten, so that a lab can run for ever.


class LiveRun:
    """What a lab drives. It has no budget: schedules run their course and then stay level."""

    def __init__(self, plan: Plan, seed: int) -> None:
        (seed,), self.plan, self.reach = seed_list([seed]), plan, reach_of(plan)
        self.names = tuple(plan.settings)
        self.last: Step | None = None
        self._run: Any
        self._player: Any
        self._luck: Any = nullcontext()
        if plan.is_loop and plan.has_network:
            import_module("torch")  # whose generator is about to be lent
        if (draws := self.reach.draws()) or plan.is_loop:  # numpy's are slow to swap at each step
            self._luck = LentGenerators(streams(seed).other, self.reach.generators, not draws)
        with self._luck:
            if plan.is_loop:
                self._player = self._run = LoopRun(plan, seed)
                while self._run.q is None or self._run.world.observation is None:
                    self._run.step()  # until there is something to show
            elif plan.has_network:
                from rlcourse.engine.networks.loop import NetworkRun

                try:
                    self._run = NetworkRun(plan, [seed])
                except Unfaithful as reason:
                    self._run = NetworkRun(plan.changed("fast", False), [seed])
                    self._run.go_plain(reason)
                self._player = self._run.players[0]
            else:
                plan.check_size(1, 8 * int(np.prod(table_shape(plan.env))))
                self._player = self._run = TableRun(plan, seed)
        self._world = self._player.world
        self.env, self.returns, self.lengths = (
            self._world.env,
            self._player.returns,
            self._player.lengths,
        )

    def step(self) -> None:
        """Take one step and learn from it."""
        episodes = self.episodes
        try:
            with self._luck, np.errstate(over="ignore", invalid="ignore"):
                self._run.step()
        except Unfaithful as reason:  # a lab cannot start again, so it goes on plainly
            self._run.go_plain(reason)
        while not self._world.last:  # a loop may yield before its first step
            self.step()
        step = Step(*self._world.last)
        cut_off = self.episodes > episodes and not step.terminated
        self.last = step._replace(truncated=True) if cut_off else step
        if len(self.returns) >= 2 * KEPT:
            del self.returns[:KEPT], self.lengths[:KEPT], getattr(self._player, "values", [])[:KEPT]

    @property
    def agent(self) -> Any:
        return self._run.agent

    @property
    def observation(self) -> Any:
        return self._world.observation

    @property
    def steps(self) -> int:
        return self._player.count[0]

    @property
    def episodes(self) -> int:
        return self._player.count[1]

    @property
    def note(self) -> str | None:
        return self._run.note

    def value(self, name: str) -> Any:
        """The value that the next step will use, or None if there is no such setting."""
        return self.plan.value_at(
            name, self.episodes if self.plan.unit == "episodes" else self.steps
        )

    def set(self, name: str, value: Any) -> None:
        """Change a setting from the next step on."""
        is_number = isinstance(self.value(name), int | float)
        if not is_number or (name in SETTINGS and SETTINGS[name].fixed):
            raise TypeError(f"{name!r} is not a setting that can change while the agent learns.")
        self.plan = self.plan.changed(name, value)
        try:
            self._run.replan(self.plan, name)
        except Unfaithful as reason:
            self._run.go_plain(reason)
