"""Hand a job to the engine for its kind of algorithm."""

import math

from rlcourse.engine.job import Job, SeedResult
from rlcourse.engine.plan import Plan
from rlcourse.worlds.spaces import table_shape

# The engines are imported late, so that tables never load torch, and networks never load numba.


def check_size(plan: Plan, seeds: int) -> None:
    """Refuse a job whose results could not fit, before any part of it starts."""
    if plan.has_network and not plan.is_loop:
        from rlcourse.engine.networks.loop import weight_bytes

        plan.check_size(seeds, weight_bytes(plan))
    else:
        plan.check_size(seeds, 8 * math.prod(table_shape(plan.env)) if plan.is_table else 0)


def run(job: Job) -> list[SeedResult]:
    if job.plan.is_loop:
        from rlcourse.engine.loops.seeds import train_loops as engine
    elif job.plan.has_network:
        from rlcourse.engine.networks.groups import train_networks as engine
    elif job.plan.settings["fast"]:
        from rlcourse.engine.tables.fast import train_tables as engine
    else:
        from rlcourse.engine.tables.plain import train_plainly as engine
    return engine(job)
