"""Run a learner's cell twice, fast and as written, and compare all that they could notice.

python -m tests.learners.comparing   lists the cells that leave the fast path, and why.
"""

import contextlib
import io
import linecache
import math
import random
import re
import warnings
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch

import rlcourse as rl
from rlcourse.algorithms.batch import value_of
from tests.learners import generated

NAMES = {"np": np, "math": math, "random": random, "gym": gym, "rl": rl, "torch": torch}
NAMES |= {"nn": torch.nn, "F": torch.nn.functional, "value_of": value_of, "__name__": "__main__"}


def cells_in(name):
    _, *parts = re.split(r"# %% (\w+)\n", Path(__file__).with_name(name).read_text("utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


RULES, PICKERS, LOSSES = map(cells_in, ["rules.py", "pickers.py", "losses.py"])
GENERATED = generated.tables() | generated.losses()
ORDINARY = Path(__file__).with_name("stay_fast.txt").read_text().split()  # of the written cells


def run_cell(source, notebook=None):
    """As IPython does it: a traceback can quote the cell's lines."""
    notebook, file = dict(NAMES) if notebook is None else notebook, f"<cell {hash(source)}>"
    linecache.cache[file] = (0, None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), notebook)
    return notebook


def train(source, fast):
    """The runs or the error, what was printed, and the cell's simple variables afterwards."""
    notebook, printed = run_cell(source), io.StringIO()
    job = {"env": "FrozenLake-v1", "steps": 1500}
    code = getattr(notebook["job"]["algorithm"], "func", notebook["job"]["algorithm"]).__code__
    if "batch" in code.co_varnames[: code.co_argcount]:
        job = {"env": "CartPole-v1", "steps": 150}
    if "frozen" in code.co_varnames[: code.co_argcount]:
        job |= {"warmup": 20, "train_every": 1, "batch_size": 16}
    with contextlib.redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
        try:
            result = rl.train(seeds=2, fast=fast, **job | notebook["job"])
        except Exception as error:
            result = error
    counts = {name: x for name, x in notebook.items() if type(x) is int}
    counts |= {name: len(x) for name, x in notebook.items() if type(x) is list}
    return result, printed.getvalue().splitlines(), counts


def compare(source):
    """Fail on any difference. Return None if the cell stayed fast, and else the reason."""
    (fast, said, counts), (plain, plain_said, plain_counts) = (
        train(source, x) for x in (True, False)
    )
    notes = [line for line in said if line.startswith("Running ")]
    assert [line for line in said if line not in notes] == plain_said
    assert counts == plain_counts
    if isinstance(plain, Exception) or isinstance(fast, Exception):
        assert repr(fast) == repr(plain)
        return f"raises {plain!r:.100}"
    assert not plain.fast and (fast.fast or notes)
    for of in "returns", "lengths":
        assert [*map(list, getattr(fast, of))] == [*map(list, getattr(plain, of))]
    for ours, theirs in zip(fast.agents, plain.agents, strict=True):
        if not fast.plan.has_network:
            np.testing.assert_array_equal(ours.q, theirs.q)
            continue
        space = ours.observation_space
        space.seed(0)
        states = [space.sample() for _ in range(20)]
        expected = theirs.q_rows(states)
        rounding = 2e-3 * float(abs(expected).max()) if fast.fast and not theirs.diverged else 0
        assert ours.q_rows(states) == pytest.approx(expected, abs=rounding, nan_ok=True)
    return None if fast.fast else notes[0].partition("slower: ")[2]


if __name__ == "__main__":
    for title, cells in {"written": RULES | PICKERS | LOSSES, "generated": GENERATED}.items():
        reasons = {name: compare(source) for name, source in cells.items()}
        print(*(f"{name}: {reason}" for name, reason in reasons.items() if reason), sep="\n")
        raised = sum(str(reason).startswith("raises") for reason in reasons.values())
        print(f"== {len(cells)} {title}: {list(reasons.values()).count(None)} fast, {raised} raise")
