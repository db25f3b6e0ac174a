"""Run a whole lesson in seconds, when its calls are on trial and not its results."""

from array import array
from dataclasses import replace

import numpy as np

from rlcourse.engine.job import Job
from rlcourse.engine.networks import groups
from rlcourse.engine.tables import fast
from rlcourse.engine.tables.plain import train_plainly
from rlcourse.runs import Runs


def hurry(monkeypatch):
    """From now on, train one seed briefly, and stretch that to the size asked for."""

    def hasty(train):
        def briefly(job):
            plan = job.plan
            settings = plan.settings | {"max_steps": min(50, plan.settings["max_steps"])}
            settings |= {"warmup": 90} if "warmup" in settings else {}
            short = replace(plan, settings=settings, unit="steps", budget=100, checkpoints=[])
            (result,) = train(Job(short, job.seeds[:1], job.progress, job.note))
            episodes = plan.budget if plan.unit == "episodes" else 1 + plan.budget // 20
            agents = result.agents * (1 + len(plan.checkpoints))
            worlds = [None] * len(agents)
            rows = [x and array(x.typecode, np.resize(x, episodes)) for x in result[:3]]
            steps = sum(rows[1]) if plan.unit == "episodes" else plan.budget
            return [
                type(result)(*(x and x[:] for x in rows), steps, agents, True, worlds, 10**9)
                for _ in job.seeds
            ]

        return briefly

    monkeypatch.setattr(groups, "train_networks", hasty(groups.train_networks))
    monkeypatch.setattr(fast, "train_tables", hasty(train_plainly))
    evaluate = Runs.evaluate
    monkeypatch.setattr(Runs, "evaluate", lambda runs, episodes=1, at=None: evaluate(runs, 1, at))
