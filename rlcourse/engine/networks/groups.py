"""Train many networks: side by side where that is faithful, seed by seed where it is not."""

import copy
import math
from typing import Any

import numpy as np

from rlcourse.engine.job import Job, SeedResult, Unfaithful
from rlcourse.engine.networks.loop import NetworkRun, bytes_per_seed, check_memory
from rlcourse.engine.plan import Plan
from rlcourse.engine.stepping import NEVER
from rlcourse.machine import small_network_mode

GROUP_BYTES = 200 * 2**20  # seeds train in groups of about this much memory
GROUP_ROWS = 2048  # and this many steps in one update, which then stays in the processor's cache
GROUP_SEEDS = 64


class _Entangled(Exception):
    """Seeds that take turns would affect each other. The message says through what."""


def train_networks(job: Job) -> list[SeedResult]:
    plan, seeds, reach = job.plan, job.seeds, job.reach
    if plan.unit == "steps" and "buffer_size" in plan.settings:
        plan = plan.changed("buffer_size", min(plan.settings["buffer_size"], plan.budget))
    check_memory(plan)  # before anything as long as the budget is made
    size, note = _group_size(plan, len(seeds)) if plan.settings["fast"] else 1, ""
    if size > 1 and (shared := sorted(reach.written) + [name for name, _ in reach.opaque]):
        size, note = 1, f"Running seed by seed, which is slower: the seeds share `{shared[0]}`."
    results: list[SeedResult] = []
    with small_network_mode():
        while group := seeds[len(results) : len(results) + size]:
            try:
                results += _train_group(job, plan, group, len(results), note)
            except (Unfaithful, _Entangled) as reason:  # and this group starts again
                size, note = 1, f"Running seed by seed, which is slower: {reason}."
                del job.scores[len(results) :]
                plan = plan.changed("fast", False) if isinstance(reason, Unfaithful) else plan
    return results


def _group_size(plan: Plan, seeds: int) -> int:
    by_rows = GROUP_ROWS // plan.settings.get("batch_size", 1)
    largest = max(1, min(GROUP_SEEDS, by_rows, GROUP_BYTES // bytes_per_seed(plan)))
    return math.ceil(seeds / math.ceil(seeds / largest))


def _train_group(job: Job, plan: Plan, seeds: list[int], done: int, note: str) -> list[SeedResult]:
    """Step until every seed has spent its budget, keeping a copy of its agent at each stop."""
    simulator = plan.world.simulator if plan.settings["fast"] else None
    stops, kept = [*plan.checkpoints, plan.budget, NEVER], [list[Any]() for _ in seeds]
    worlds: list[list[Any]] = [[] for _ in seeds]
    next_stop, unlearned, look_at = np.full(len(seeds), stops[0]), 0, 0
    with job.fresh_start(seeds[0]) as generators:
        luck = generators.fingerprint()
        run = NetworkRun(plan, seeds, simulator and simulator.as_lists())
        job.watch(*run.players)
        while not all(player.finished for player in run.players):
            for _ in range(min(16, (next_stop - run.clocks).min())):  # no seed can overshoot
                run.step()
            while len(arrived := np.flatnonzero(run.clocks >= next_stop)):
                for i in arrived:
                    kept[i].append(copy.deepcopy(run.learners[i].agent))
                    worlds[i].append(plan.world.as_left(getattr(run.players[i].world, "env", None)))
                    next_stop[i] = stops[len(kept[i])]
                    run.players[i].finished = next_stop[i] == NEVER
                    unlearned += run.players[i].finished and not run.updates
            job.progress((done + run.clocks.sum() / plan.budget) / len(job.seeds))
            if len(seeds) > 1 and (run.steps >= look_at or next_stop.min() == NEVER):
                look_at = 2 * run.steps
                if changed := job.start.changes():
                    raise _Entangled(f"the seeds share `{changed[0]}`")
                if generators.fingerprint() != luck:
                    raise _Entangled("the code draws from a generator that the seeds share")
    if run.fast:
        run.learner.audit.check_unchanged()
    job.note(run.note or note)
    if unlearned:
        job.note(
            "Nothing was learned: training ended before the first update, which waits for "
            "warmup={warmup:,} steps and train_every={train_every:,}.".format(**run.settings)
        )
    results = []
    for player, agents, left in zip(run.players, kept, worlds, strict=True):
        scores = player.returns, player.lengths, player.values
        limit = getattr(player.world, "own_limit", NEVER)
        results.append(SeedResult(*scores, player.count[0], agents, run.fast, left, limit))
    return results
