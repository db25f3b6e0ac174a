"""Learners keep their notebooks and programs, so the code of each release must go on running.

`released/` holds the code cells of its solved lessons, and its manual's examples.
"""

import json
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from rlcourse.exercises.checks import checks_in
from tests.hasty import hurry
from tests.learners.comparing import run_cell

PROGRAMS = json.loads((Path(__file__).parent / "released/0.1.0.json").read_text("utf-8"))
NEEDS_REAL_TRAINING = {"check_capstone"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_code_of_the_first_release_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if name.endswith(".ipynb"):
        hurry(monkeypatch)
    notebook = {"__name__": "__main__"}
    with plt.rc_context():
        for cell in PROGRAMS[name]:
            run_cell(cell, notebook)
            plt.close("all")
    if name.endswith(".ipynb"):
        checks = checks_in(import_module(f"rlcourse.exercises.lesson_{name[:2]}"))
        assert {x for x, check in checks.items() if not check.latest} <= NEEDS_REAL_TRAINING
