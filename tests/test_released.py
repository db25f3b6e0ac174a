"""Learners keep their notebooks and programs, so the code of each release must go on running.

`released/` holds the code cells of its solved lessons, and its manual's examples.
"""

import json
from array import array
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

from rlcourse.engine.job import Job
from rlcourse.engine.networks import groups
from rlcourse.exercises.checks import checks_in
from tests.learners.comparing import run_cell

PROGRAMS = json.loads((Path(__file__).parent / "released/0.1.0.json").read_text("utf-8"))
NEEDS_REAL_TRAINING = {"check_capstone"}


@pytest.fixture
def hasty_networks(monkeypatch):
    """Train one seed briefly, and stretch that to the size asked for: the calls are on trial."""
    train = groups.train_networks

    def hasty(job):
        plan = job.plan
        settings = {x: plan.settings[x] for x in plan.settings if x != "episodes"} | {"steps": 520}
        short = replace(plan, settings=settings, unit="steps", budget=520, checkpoints=[])
        (result,) = train(Job(short, job.seeds[:1], job.progress, job.note))
        episodes = plan.budget if plan.unit == "episodes" else plan.budget // result.lengths[0]

        def stretched():
            rows = [array(x.typecode, np.resize(x, episodes)) for x in result[:3]]
            agents = result.agents * (1 + len(plan.checkpoints))
            return type(result)(*rows, max(sum(rows[1]), plan.budget), agents, result.fast)

        return [stretched() for _ in job.seeds]

    monkeypatch.setattr(groups, "train_networks", hasty)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_code_of_the_first_release_runs(name, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if name.endswith(".ipynb"):
        request.getfixturevalue("hasty_networks")
    notebook = {"__name__": "__main__"}
    with plt.rc_context():
        for cell in PROGRAMS[name]:
            run_cell(cell, notebook)
            plt.close("all")
    if name.endswith(".ipynb"):
        checks = checks_in(import_module(f"rlcourse.exercises.lesson_{name[:2]}"))
        assert {x for x, check in checks.items() if not check.latest} <= NEEDS_REAL_TRAINING
