"""One seed of a whole loop, advanced from one `yield` to the next."""

import copy
import sys
from array import array
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from typing import Any

from rlcourse.engine.arguments import loop_arguments
from rlcourse.engine.loops.given import LiveSettings, ScoredEnv
from rlcourse.engine.loops.yielded import NotQ, is_network, kept_agent, live_agent
from rlcourse.engine.plan import Plan
from rlcourse.engine.seeds import LentGenerators, streams
from rlcourse.inspection.blame import describe

PATIENCE = 10_000  # steps with no yield, or yields with no step, beyond what the settings explain


class LoopRun:
    """`before_step` is called whenever the loop is about to step, however seldom it yields."""

    def __init__(
        self, plan: Plan, seed: int, before_step: Callable[[], None] = lambda: None
    ) -> None:
        self.plan, self.name, self._before_step = plan, describe(plan.algorithm), before_step
        self.env = ScoredEnv(plan, seed, self._stepping, self._episode_ended)
        self.world, self.returns, self.lengths = self.env.world, self.env.returns, self.env.lengths
        self.values = array("d")
        self._unvalued: list[list[Any]] = [[]]  # the states of each episode, this one last
        self.settings, self.q = LiveSettings(plan), None
        self.yielded_at = self._idle = 0
        self._feeding: Any = None
        self._failed = False
        if plan.has_network:  # it starts from the weights that `rl.dqn` would on this seed
            torch = import_module("torch")
            with LentGenerators(streams(seed).network):
                luck = torch.get_rng_state()
            torch.set_rng_state(luck)
        given = self.env, self.settings, streams(seed).agent_rng()
        self._loop = plan.algorithm(**loop_arguments(plan.algorithm, *given, plan.settings))
        self.frame = self._loop.gi_frame  # which still knows its line when the loop has ended

    @property
    def count(self) -> tuple[int, int, int, float]:
        return self.env.count

    @property
    def clock(self) -> int:
        return self.count[1] if self.plan.unit == "episodes" else self.count[0]

    def step(self, may_end_at: float = float("inf")) -> None:
        """Run the loop as far as its next `yield`."""
        if self._failed:
            raise ValueError(f"{self.name} has stopped, and a loop cannot go on. Press Reset.")
        self._failed, feeding = True, self._feeding
        self._tell_time()
        try:
            with nullcontext() if not feeding or feeding.is_settled else feeding.watching():
                q = next(self._loop)
            if q is not self.q or q is None:
                self._accept(q)
        except StopIteration:
            if self.plan.unit == "episodes":
                self.env.cut_short()
            if self.clock < may_end_at or self.q is None:
                raise ValueError(
                    f"{self.name} ended at line {self.frame.f_lineno}, after {self.count[0]:,} "
                    "steps. Write it as `while True:`, with a `yield` after each step. It is "
                    "stopped for you when its budget is spent."
                ) from None
        except NotQ as problem:
            raise ValueError(
                f"At line {self.frame.f_lineno}, {self.plan.algorithm.__name__} yielded {problem}"
            ) from None
        self._idle = self._idle + 1 if self.yielded_at == self.count[0] else 0
        if self._idle > PATIENCE:
            raise ValueError(
                f"{self.name} keeps yielding at line {self.frame.f_lineno}, without a step of the "
                "`env` that it was given. Step that one, and make none of your own."
            )
        self.yielded_at, self._failed = self.count[0], False

    def _accept(self, q: Any) -> None:
        if not is_network(q):
            agent = live_agent(q, self.env)
            if self.q is None and self.world.observation is not None:
                self._try(agent)
        elif self._feeding and self._feeding.is_settled and type(q) is type(self.q):
            self._feeding.network = self._feeding.agents[0].network = q  # a copy at every yield
        else:
            from rlcourse.engine.loops.feeding import Feeding

            earlier, self._feeding = self._feeding, Feeding(q, self.env)
            self._feeding.met = earlier.met if earlier else []
        self.q = q
        self._value_episodes()

    def _try(self, agent: Any) -> None:
        try:
            with LentGenerators(0):
                agent.q_values(self.world.observation)
        except Exception as error:
            error.add_note(f"{self.name} yielded this at line {self.frame.f_lineno}.")
            raise

    @property
    def agent(self) -> Any:
        """What the loop has learned by now."""
        if self.q is None:
            raise self._never_yields()
        agent: Any = self._feeding.agents[0] if is_network(self.q) else live_agent(self.q, self.env)
        agent.example = copy.copy(self.world.observation)
        return agent

    def kept(self) -> Any:
        with LentGenerators(0):  # looking at the agent must not use up the loop's luck
            return kept_agent(self.agent, shared=(self.env, self.settings))

    def _never_yields(self) -> ValueError:
        return ValueError(
            f"{self.name} has taken {self.count[0] - self.yielded_at:,} steps without reaching a "
            f"`yield`, and is at line {self.frame.f_lineno}. Put `yield` and your table or network "
            "inside the loop, after each step."
        )

    def _tell_time(self) -> None:
        vars(self.settings).update(_time=self.count[0], _clock=self.clock)

    def _stepping(self) -> None:
        self._before_step()
        if unseen := self.count[0] - self.yielded_at:
            self._tell_time()
            settings = self.plan.settings
            if unseen > PATIENCE + settings["max_steps"] + settings.get("warmup", 0):
                raise self._never_yields()
        if self.plan.has_network or self._feeding:
            self._unvalued[-1].append(copy.copy(self.world.observation))
            if self._feeding and not self._feeding.is_settled:
                self._feeding.meet(self.world.observation)

    def _episode_ended(self) -> None:
        self._unvalued.append([])
        self._value_episodes()

    def _value_episodes(self) -> None:
        """A network's mean max Q over each finished episode, in one batch."""
        while self.q is not None and len(self._unvalued) > 1:
            states = self._unvalued.pop(0)
            if is_network(self.q):
                with sys.modules["torch"].random.fork_rng(devices=[]):
                    q = self._feeding.agents[0].q_rows(states or [self.world.observation])
                self.values.append(q.max(axis=1).mean())

    def unheard(self, name: str) -> str:
        """Why a change to this setting would not reach the loop, if it would not."""
        time, line = self.settings._reads.get(name, (0, 0))
        if time or not line or self.count[1] < 2:
            return ""
        return f"{self.plan.algorithm.__name__} reads {name} only at its start, on line {line}"

    @property
    def note(self) -> str | None:
        deaf = [
            x for x in self.plan.settings if x in ("lr", "gamma", "epsilon") and self.unheard(x)
        ]
        return f"{self.unheard(deaf[0])}, so that slider acts only after Reset." if deaf else None

    def replan(self, plan: Plan, changed: str) -> None:
        self.plan = self.settings._plan = plan
