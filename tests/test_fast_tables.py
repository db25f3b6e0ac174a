"""Learners' rules and pickers give the same result compiled as with `fast=False`."""

import numpy as np
import pytest

import rlcourse as rl
from rlcourse.engine.tables import compiling, strict
from tests.learners import generated
from tests.learners.comparing import GENERATED, LOSSES, ORDINARY, PICKERS, RULES, compare, run_cell

CELLS = RULES | PICKERS | generated.tables()


def test_there_are_at_least_200_different_cells():
    assert len({*RULES.values(), *PICKERS.values(), *LOSSES.values(), *GENERATED.values()}) >= 200


@pytest.mark.parametrize("name", CELLS)
def test_the_same_both_ways(name):
    slow_because = compare(CELLS[name])
    assert slow_because is None or not (name.startswith("ordinary") or name in ORDINARY)


@pytest.mark.parametrize("since", [0, 700, 20_000])
def test_the_audit_catches_a_difference_that_the_types_did_not_show(since, monkeypatch, capsys):
    monkeypatch.setattr(strict._StrictLower, "_refuse_if", lambda *_: None)
    monkeypatch.setattr(compiling, "_compiled", {})
    cell = "def rule(q, step, time, since):\n  x = [0]\n  x[0] = 0.5 * (time >= since)\n  q += x[0]"
    runs = rl.train(run_cell(cell)["rule"], "FrozenLake-v1", 1, steps=45_000, since=since)
    assert np.all(runs.q_tables() == (45_000 - since) / 2)
    assert "gave another result" in capsys.readouterr().out
