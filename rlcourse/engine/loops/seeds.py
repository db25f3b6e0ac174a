"""Train a whole loop on one seed after another."""

import pickle
import random
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np

from rlcourse.engine.job import Job, SeedResult
from rlcourse.engine.loops.run import LoopRun
from rlcourse.engine.loops.yielded import is_network
from rlcourse.engine.settings import SCHEDULED
from rlcourse.inspection.reach import GENERATORS
from rlcourse.machine import small_network_mode


class _Spent(BaseException):
    """Raised from `env.step` at the end of the budget, past any `except Exception` in the loop."""


def train_loops(job: Job) -> list[SeedResult]:
    first_luck: dict[str, bytes] = {}
    if job.plan.has_network:
        import_module("torch")  # or a loop that imports it itself would find it unseeded
    with small_network_mode():
        return [_train_seed(job, i, first_luck) for i in range(len(job.seeds))]


def _train_seed(job: Job, index: int, first_luck: dict[str, bytes]) -> SeedResult:
    plan, agents, worlds = job.plan, list[Any](), list[Any]()
    stops = [*plan.checkpoints, plan.budget]

    def keep_what_is_due() -> None:
        while len(agents) < len(stops) and run.clock >= stops[len(agents)]:
            if run.q is None and run.clock < plan.budget:
                return  # a checkpoint during a warm-up is the first agent that there is
            agents.append(run.kept())
            worlds.append(plan.world.as_left(run.env.env))

    def before_step() -> None:
        keep_what_is_due()
        if len(agents) == len(stops):
            raise _Spent
        if not run.count[0] % 64:
            job.progress((index + run.clock / plan.budget) / len(job.seeds))
        if not run.count[0]:
            _check_own_luck(run, first_luck)

    with job.fresh_start(job.seeds[index]):
        run = LoopRun(plan, job.seeds[index], before_step)
        job.watch(run)
        with suppress(_Spent):
            while len(agents) < len(stops):
                run.step(may_end_at=plan.budget)
                keep_what_is_due()
    for name in filter(plan.is_scheduled, SCHEDULED):
        if unheard := run.unheard(name):
            how = ' For an optimizer: optimizer.param_groups[0]["lr"] = settings.lr' * (
                name == "lr"
            )
            raise ValueError(
                f"{unheard}, so it cannot follow a schedule. Read it in the loop.{how}"
            )
    scores = run.returns, run.lengths, run.values if is_network(run.q) else None
    return SeedResult(*scores, run.count[0], agents, False, worlds, run.world.own_limit)


def _check_own_luck(run: LoopRun, first_luck: dict[str, bytes]) -> None:
    """A generator that is the same in two seeds has been given a fixed seed by the loop."""
    own = run.frame.f_locals.items()
    found: dict[str, Any] = {name: x for name, x in own if isinstance(x, GENERATORS)}
    found |= {"random": random.getstate(), "np.random": np.random.get_state()}
    found |= {"env.action_space": run.env.action_space.np_random}
    found |= {"torch": sys.modules["torch"].initial_seed()} if "torch" in sys.modules else {}
    for name, generator in found.items():
        luck = pickle.dumps(generator)
        if first_luck.get(name) == luck:
            raise ValueError(
                f"{run.name} gives `{name}` a fixed seed, so all its runs would share their luck. "
                "Take that out, and draw from `rng`: each run is already seeded for you."
            )
        first_luck.setdefault(name, luck)
