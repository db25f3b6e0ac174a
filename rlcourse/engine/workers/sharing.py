"""Decide where a job's seeds are trained, and gather their results in order.

Work starts in the kernel. If it turns out to be long, it starts again in parts, of which the kernel
does its share. If a part cannot be done elsewhere, all that is left is done in the kernel.
"""

import math
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing
from typing import Any, Protocol

import numpy as np

from rlcourse.engine.choosing import check_size, run
from rlcourse.engine.job import Job, SeedResult
from rlcourse.engine.plan import Plan
from rlcourse.engine.workers import pool
from rlcourse.engine.workers.admitting import Stays, admit, check_unchanged
from rlcourse.engine.workers.parcels import Parcel, train_parcel
from rlcourse.machine import spare_bytes, usable_cores

# The seconds that sharing must promise to save, without workers that are ready and with them.
WORTH_STARTING, WORTH_SENDING = 1.0, 0.3
TRIAL_SECONDS = 0.03
NETWORK_STEP_SECONDS = 3e-5  # about the least that a step takes
WORKER_BYTES = {False: 150 * 2**20, True: 500 * 2**20}  # by whether it trains networks

Trained = tuple[Plan, list[SeedResult]]


class Listener(Protocol):
    def progress(self, share: float, job: Job) -> None: ...
    def note(self, text: str) -> None: ...


class _IsLong(BaseException):
    """Raised from a report of progress, past any `except Exception` in the learner's code."""


class Training:
    """Some plans, each to be trained on the same seeds. It empties `plans` as it goes."""

    def __init__(self, plans: deque[Plan], seeds: list[int], listener: Listener) -> None:
        self.plans, self.count, self.seeds, self.listener = plans, len(plans), seeds, listener
        on_cpu = all(plan.settings.get("device", "cpu") == "cpu" for plan in plans)
        self.may_share = on_cpu and len(plans) * len(seeds) > 1
        self.first_report: tuple[float, float] | None = None  # its time, and the share done
        for plan in plans:
            check_size(plan, len(seeds))

    def results(self) -> Generator[Trained]:
        if backend := _chosen_backend():
            self.may_share = False
            try:
                yield from self._on_cluster(backend)
            except Stays as reason:
                self.listener.note(f"This runs here, and not on the workers: {reason}.")
        while self.plans:
            try:
                yield self._here()
            except _IsLong:
                self.may_share = False
                try:
                    yield from self._shared()
                except Stays:
                    continue

    def _job(self, plan: Plan, seeds: list[int], progress: Callable[[float], None]) -> Job:
        return Job(plan, seeds, progress, self.listener.note)

    def _here(self) -> Trained:
        done, started = self.count - len(self.plans), time.monotonic()

        def progress(share: float) -> None:
            self.listener.progress((done + share) / self.count, job)
            if self.may_share and not job.uses_every_core:
                self._consider_sharing(job, (done + share) / self.count, started)

        job = self._job(self.plans[0], self.seeds, progress)
        if self.may_share and job.plan.has_network:  # it is slow to set up, so spare it a trial
            steps = job.plan.budget * len(self.seeds) * len(self.plans)
            self._share_if_worthwhile(job, steps * NETWORK_STEP_SECONDS, wasted=0)
        results = run(job)
        if len(self.plans) > 1:
            job.tidy()
        return self.plans.popleft(), results

    def _consider_sharing(self, job: Job, share: float, started: float) -> None:
        now = time.monotonic()
        since, before = self.first_report = self.first_report or (now, share)
        if now < since + TRIAL_SECONDS or share <= before:
            return
        left = (now - since) * (1 - share) / (share - before)
        self._share_if_worthwhile(job, left, wasted=now - started)

    def _share_if_worthwhile(self, job: Job, seconds_left: float, wasted: float) -> None:
        cost = wasted + (WORTH_SENDING if pool.is_started() else WORTH_STARTING)
        if seconds_left / 3 > cost:  # a second core saves at least a third
            self.may_share = False
            try:
                admit(job)
            except Stays:
                return
            if self._processes() > 1 and not job.start.changes():
                raise _IsLong

    def _processes(self) -> int:
        """The kernel is one of them."""
        need = max(WORKER_BYTES[plan.has_network] + _buffer_bytes(plan) for plan in self.plans)
        return min(usable_cores(), len(self.plans) * len(self.seeds), 1 + spare_bytes() // need)

    def _cuts(self, processes: int) -> list[list[int]]:
        """Seeds are quickest in large groups, so cut them no more than it takes to be even."""
        plans = len(self.plans)
        pieces = 1 if plans >= 4 * processes else processes // math.gcd(plans, processes)
        return [x.tolist() for x in np.array_split(self.seeds, min(pieces, len(self.seeds)))]

    def _shared(self) -> Iterator[Trained]:
        processes = self._processes()
        cuts = self._cuts(processes)
        todo = deque(enumerate((plan, seeds) for plan in self.plans for seeds in cuts))
        parts, before = self.count * len(cuts), (self.count - len(self.plans)) * len(cuts)
        away: dict[Future[Any], tuple[int, Parcel]] = {}
        done: dict[int, list[SeedResult]] = {}
        gathered, shown = 0, 0.0

        def exchange(patience: float = 0) -> None:
            try:
                if patience:
                    wait(away, patience, FIRST_COMPLETED)
                for future in [x for x in away if x.done()]:
                    number, parcel = away[future]
                    done[number] = _opened(parcel, future.result())
                    del away[future]
                while todo and len(away) < processes - 1:
                    number, part = todo.popleft()
                    parcel = Parcel(self._job(*part, progress), processes)
                    away[pool.submit(parcel.data)] = number, parcel
            except BrokenExecutor:
                pool.stop()
                raise Stays("a worker has died") from None

        def progress(share: float) -> None:
            nonlocal shown
            exchange()
            # The workers are taken to be as far on as the kernel is.
            shown = max(shown, (before + gathered + len(done) + share * (1 + len(away))) / parts)
            self.listener.progress(min(shown, 0.99), job)

        pool.start(processes - 1)
        try:
            while self.plans:
                wanted = range(gathered, gathered + len(cuts))
                if all(number in done for number in wanted):
                    gathered += len(cuts)
                    yield self.plans.popleft(), [x for n in wanted for x in done.pop(n)]
                elif todo:
                    number, part = todo.popleft()
                    job = self._job(*part, progress)
                    admit(job)
                    try:
                        exchange()
                        done[number] = run(job)
                    except Stays:
                        job.tidy()
                        raise
                    check_unchanged(job)
                else:
                    exchange(patience=0.1)
        finally:
            if away:
                pool.stop()

    def _on_cluster(self, backend: Any) -> Iterator[Trained]:
        from joblib import Parallel, delayed

        cuts = self._cuts(max(1, backend.effective_n_jobs(-1)))
        parcels = deque(Parcel(self._job(x, cut, _ignore)) for x in self.plans for cut in cuts)
        tasks = [delayed(train_parcel)(parcel.data) for parcel in parcels]
        parts, results = len(parcels), list[SeedResult]()
        with closing(Parallel(n_jobs=-1, batch_size=1, return_as="generator")(tasks)) as replies:
            for reply in replies:
                parcel = parcels.popleft()
                results += _opened(parcel, reply)
                self.listener.progress(1 - len(parcels) / parts, parcel.job)
                if len(results) == len(self.seeds):
                    yield self.plans.popleft(), results
                    results = []


def _ignore(share: float) -> None:
    pass


def _opened(parcel: Parcel, reply: bytes | str) -> list[SeedResult]:
    if isinstance(reply, str):
        raise Stays(reply)
    try:
        return parcel.opened(reply)
    except Exception as error:
        raise Stays(f"its results cannot be brought back ({error})") from None


def _buffer_bytes(plan: Plan) -> int:
    if plan.is_loop or not plan.has_network:
        return 0
    from rlcourse.engine.networks.loop import bytes_per_seed

    return bytes_per_seed(plan)


def _chosen_backend() -> Any:
    """The backend of a surrounding `joblib.parallel_config`, unless it is joblib's usual one."""
    joblib: Any = sys.modules.get("joblib")
    backend = joblib and joblib.parallel.get_active_backend()[0]
    return backend if backend and not isinstance(backend, joblib.parallel.LokyBackend) else None
