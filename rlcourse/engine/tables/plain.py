"""One table learning on the real environment, in plain Python: what the fast path must equal."""

from array import array
from collections.abc import Callable
from time import monotonic
from typing import Any

import numpy as np

from rlcourse.agents.agent import TableAgent
from rlcourse.engine.arguments import new_memory
from rlcourse.engine.job import Job, SeedResult
from rlcourse.engine.plan import Plan
from rlcourse.engine.seeds import streams
from rlcourse.engine.stepping import NEVER, START, RealWorld
from rlcourse.engine.tables.loop import make_loop
from rlcourse.worlds.spaces import numbering, table_shape


class TableRun:
    """A run that can be stopped after any step, and taken up again."""

    fast, note, stretch = False, None, 100  # stretch: steps between looks at the clock

    def __init__(self, plan: Plan, seed: int) -> None:
        self.plan, self.streams = plan, streams(seed)
        self.rng = self.streams.agent_rng()
        self.q = np.full(table_shape(plan.env), plan.settings["initial"])
        self.agent = TableAgent(plan.env.observation_space, plan.env.action_space, self.q)
        self.returns, self.lengths = array("d"), array("q")
        now = (None, self.rng, 0, 0, *plan.scheduled_at(0), plan.numbers)
        self.loop, self.world, self.memory = self._parts(now)
        self.position = (int(self.world.reset()), -1, START)

    def _parts(self, now: tuple[Any, ...]) -> tuple[Any, Any, Any]:
        env = self.plan.world.new(self.streams.world)
        world = RealWorld(env, self.streams.world, numbering(env.observation_space))
        memory = new_memory(self.plan.settings, now, self.q)
        return make_loop(self.plan, RealWorld, checked=True), world, memory

    @property
    def count(self) -> tuple[int, int, int, float]:
        return self.position[2]

    def replan(self, plan: Plan, changed: str) -> None:
        self.plan = plan

    def step(self, steps: int = 1, end_episode: int = NEVER) -> None:
        """Take this many steps, or fewer if that episode is reached first."""
        plan, (time, episode, *_) = self.plan, self.count
        by_episode, max_steps = plan.unit == "episodes", plan.settings["max_steps"]
        rules = plan.schedule, plan.stride, by_episode, max_steps, plan.numbers
        scores, until = (
            np.empty((min(steps, end_episode - episode), 2)),
            (time + steps, end_episode),
        )
        self.position = self.loop(
            self.world, self.q, self.memory, self.rng, self.position, rules, until, scores
        )
        if finished := self.count[1] - episode:
            self.returns.frombytes(scores[:finished, 0].tobytes())
            self.lengths.frombytes(scores[:finished, 1].astype(np.int64).tobytes())

    def finish(self, progress: Callable[[float], None]) -> SeedResult:
        """Spend the budget, keeping a copy of the agent at each checkpoint."""
        plan, agents, by_episode = self.plan, [], self.plan.unit == "episodes"
        worlds = []
        for stop in [*plan.checkpoints, plan.budget]:
            while (clock := self.count[1] if by_episode else self.count[0]) < stop:
                progress(clock / plan.budget)
                began = monotonic()
                steps = self.stretch if by_episode else min(self.stretch, stop - clock)
                self.step(steps, stop if by_episode else NEVER)
                if monotonic() < began + 0.02:
                    self.stretch = min(4 * self.stretch, 2**20)
            agents.append(
                TableAgent(plan.env.observation_space, plan.env.action_space, self.q.copy())
            )
            worlds.append(plan.world.as_left(getattr(self.world, "env", None)))
        scores, limit = (self.returns, self.lengths, None), getattr(self.world, "own_limit", NEVER)
        return SeedResult(*scores, self.count[0], agents, self.fast, worlds, limit)


def train_plainly(job: Job, seeds: list[int] | None = None, note: str = "") -> list[SeedResult]:
    seeds, results = seeds or job.seeds, list[SeedResult]()

    def progress(share: float) -> None:
        job.progress((len(results) + share) / len(seeds))

    for seed in seeds:
        with job.fresh_start(seed):
            job.watch(run := TableRun(job.plan, seed))
            results.append(run.finish(progress))
        job.note(note)  # only now, since the reason may be a mistake that is about to be raised
    return results
