"""Every check rejects every version of its solution that one slip has made wrong."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest

import rlcourse as rl
from rlcourse.exercises.checks import checks_in, result_of
from tests.answers.exercises import exercises_in
from tests.answers.mutants import mutants, with_loops_limited
from tests.learners.comparing import run_cell
from tools.editions import read_cells
from tools.lessons import exercises_of, sources, tagged

TRIALS = 200  # random inputs, none of them the check's own


def reaches_the_star(route):
    cells, row, column = ["SHFFF", "FHFHF", "FFFHG"], 0, 0
    for action in route:
        row = np.clip(row + (action == 1) - (action == 3), 0, 2)
        column = np.clip(column + (action == 2) - (action == 0), 0, 4)
        if cells[row][column] in "HG":
            break
    return cells[row][column] == "G"


def fools_the_absolute_error(env):
    chance, _, reward, ends = np.array(env.P[0][0], float).T
    guesses = np.linspace(-10, 10, 2001)
    errors = abs(guesses[:, None] - reward) @ chance
    return ends.all() and abs(guesses[errors < errors.min() + 1e-9] - chance @ reward).min() > 0.499


# Exercises with many right answers, and another way to tell one.
IS_RIGHT = {
    "check_route": reaches_the_star,
    "check_policy": lambda policy: rl.success(rl.frozen_lake("SFFF FFFH FHFF FFFG"), policy) >= 0.9,
    "check_lottery": fools_the_absolute_error,
}


def differs(check, name, mutant, solution):
    if name in IS_RIGHT:
        return not IS_RIGHT[name](mutant)
    if not callable(solution):
        return not np.allclose(mutant, solution, atol=check.cases[0].within)
    assert check.random, f"{name} needs `random` cases, to tell which mutants are wrong."
    rng = np.random.default_rng(2024)
    cases = (check.random(rng) for _ in range(TRIALS))
    return not all(x.alike(result_of(x, mutant), result_of(x, solution)) for x in cases)


def accepted_mutants(source):
    """For each check: how many mutants there are, and (text, is it wrong) for those it accepts."""
    cells, notebook = read_cells(source), {"__name__": "__main__"}
    for cell in cells:
        if cell.cell_type == "code" and tagged(cell, "setup", "paste"):
            run_cell(cell.source, notebook)
    plt.close("all")
    checks = checks_in(exercises_of(source))
    for name, exercise in exercises_in([x for x in cells if not tagged(x, "slow")]).items():
        before = dict(notebook)
        solution = eval(exercise.argument, run_cell(exercise.definitions, notebook))
        texts, accepted = mutants(exercise.definitions, exercise.lines), []
        for text in texts:
            names = before | {"_patience": itertools.repeat(0, 10**5)}
            try:
                exec(with_loops_limited(text), names)
                mutant = eval(exercise.argument, names)
            except Exception:  # its cell would fail before the check is called
                continue
            if checks[name].judge(mutant):
                accepted.append((text, differs(checks[name], name, mutant, solution)))
        yield name, len(texts), accepted


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("source", sources(), ids=lambda path: path.stem)
def test_no_wrong_mutant_is_called_correct(source):
    with plt.rc_context():
        found = list(accepted_mutants(source))
    assert len(found) >= 3
    for name, count, accepted in found:
        assert count and [text for text, is_wrong in accepted if is_wrong] == [], name
        # If many slips seem harmless, the random inputs are too alike to show their effect.
        assert name in IS_RIGHT or len(accepted) <= 0.2 * count, name
