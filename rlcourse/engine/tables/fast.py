"""Train many tables with the loop compiled, on a simulator, and audit that against plain Python."""

import copy
from contextlib import nullcontext
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from rlcourse.engine.arguments import MEMORY, calling
from rlcourse.engine.job import Job, SeedResult, Unfaithful
from rlcourse.engine.seeds import LentGenerators
from rlcourse.engine.stepping import NEVER, Simulator
from rlcourse.engine.tables import native
from rlcourse.engine.tables.compiling import Compiled, why_not_compiled
from rlcourse.engine.tables.loop import make_loop
from rlcourse.engine.tables.native import Held, borrowed
from rlcourse.engine.tables.plain import TableRun, train_plainly
from rlcourse.machine import TooLarge, usable_cores
from rlcourse.worlds.model import why_not_modelled

AUDIT = 24  # steps that are taken both ways, each time that the run has doubled in length


def train_tables(job: Job) -> list[SeedResult]:
    job.plan.schedule  # noqa: B018 (a faulty schedule should fail here, in its own name)
    failures: list[tuple[int, Exception]] = []
    try:
        job.uses_every_core = True
        return _train_compiled(job, Machinery(job), failures)
    except TooLarge:
        raise
    except Exception as error:
        reason = why_not_compiled(failures[0][1] if failures else error)
    job.uses_every_core, job.scores = False, []
    # Compiled code cannot say on which line it failed, but the same seed run plainly will.
    for seed, failure in failures[:1]:
        if seed != job.seeds[0] and not isinstance(failure, NumbaError | Unfaithful):
            train_plainly(job, [seed])
    return train_plainly(job, job.seeds, f"Running as plain Python, which is slower: {reason}.")


class Machinery:
    """The compiled code that all of a job's seeds share."""

    def __init__(self, job: Job) -> None:
        if job.plan.world.simulator is None:
            raise Unfaithful(why_not_modelled(job.plan.env))
        if job.reach.written:
            raise Unfaithful(f"the code changes `{min(job.reach.written)}`")
        plan, loop = job.plan, make_loop(job.plan, Simulator, checked=False)
        make = calling(plan.settings.get("memory", _nothing), *MEMORY, plan.settings, checked=False)

        def hold_memory(now: Any, q: Any) -> Any:
            return Held(make(now, q))

        def run(world, q, held, rng, position, rules, until, scores):  # type: ignore[no-untyped-def]
            world, q, rng, rules, scores = borrowed((world, q, rng, rules, scores))
            return loop(world, q, borrowed(held.memory), rng, position, rules, until, scores)

        self.loop, self.hold_memory = Compiled(run), Compiled(hold_memory)
        self.plain_loop = make_loop(plan, Simulator, checked=True)
        self.draws = job.reach.draws()
        self.stretch = 1000


def _nothing(q: Any) -> int:
    return 0


class CompiledRun(TableRun):
    fast = True

    def __init__(self, job: Job, seed: int, machinery: Machinery) -> None:
        self.machinery, self.stretch = machinery, machinery.stretch
        self.audit_at = 0 if seed == job.seeds[0] else NEVER
        super().__init__(job.plan, seed)

    def _parts(self, now: tuple[Any, ...]) -> tuple[Any, Any, Any]:
        if self.machinery.draws:
            native.seed_generators(self.streams.other)
        simulator: Any = self.plan.world.simulator
        memory = self.machinery.hold_memory(now, self.q)
        return self.machinery.loop, simulator.seeded(self.streams.world), memory

    def step(self, steps: int = 1, end_episode: int = NEVER) -> None:
        if self.count[0] < self.audit_at:
            super().step(min(steps, self.audit_at - self.count[0]), end_episode)
            return
        twin = self._plain_twin()
        with (
            LentGenerators(0) if self.machinery.draws else nullcontext(),
            np.errstate(all="ignore"),
        ):
            if self.machinery.draws:
                native.export_generators()
            for run in self, twin:
                TableRun.step(run, min(steps, AUDIT), end_episode)
        if twin.position != self.position or not np.array_equal(twin.q, self.q, equal_nan=True):
            raise Unfaithful(f"compiled, it gave another result by step {self.count[0]:,}")
        self.audit_at = 2 * self.count[0]

    def _plain_twin(self) -> TableRun:
        twin = copy.copy(self)
        twin.loop, twin.memory = self.machinery.plain_loop, native.copy_of_memory(self.memory)
        twin.q, twin.rng, luck = copy.deepcopy((self.q, self.rng, self.world.rng))
        twin.world = self.world._replace(rng=luck)
        twin.returns, twin.lengths = self.returns[:0], self.lengths[:0]
        return twin


def _train_compiled(job: Job, machinery: Machinery, failures: list[Any]) -> list[SeedResult]:
    """A seed that fails is added to `failures`, with its error."""
    shares, cancelled = np.zeros(len(job.seeds)), Event()

    def train_seed(i: int) -> SeedResult:
        def progress(share: float) -> None:
            shares[i] = share
            if cancelled.is_set():
                raise InterruptedError

        try:
            progress(0)
            run = CompiledRun(job, job.seeds[i], machinery)
            job.watch(run)
            result = run.finish(progress)
        except Exception as error:
            failures.append((job.seeds[i], error))
            cancelled.set()
            raise
        shares[i], machinery.stretch = 1, run.stretch
        return result

    # Compiled code cannot be interrupted, so it runs in other threads while this one listens.
    with ThreadPool(min(usable_cores(), len(job.seeds))) as pool:
        try:
            work = pool.map_async(train_seed, range(len(job.seeds)), chunksize=1)
            while not work.ready():
                work.wait(0.1)
                job.progress(shares.mean())
            return work.get()
        finally:
            cancelled.set()
