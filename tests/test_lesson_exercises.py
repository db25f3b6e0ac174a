"""Every lesson's checks, on its solutions, its blanks and its typical mistakes."""

import ast
import linecache
import math

import matplotlib.pyplot as plt
import pytest

from rlcourse.exercises.checks import checks_in
from tests.authoring import sample
from tools.editions import editions, read_cells
from tools.lessons import exercises_of, sources, tagged


@pytest.fixture(params=[None, *sources()], ids=lambda path: path.stem if path else "manual")
def source(request, tmp_path, monkeypatch):
    with plt.rc_context():
        monkeypatch.chdir(tmp_path)
        yield request.param or sample.install(tmp_path, monkeypatch)
    plt.close("all")


def verdicts(source, notebook, skip=()):
    """Run the setup, paste and exercise cells, and yield (cell, check's name, verdict)."""
    checks = checks_in(exercises_of(source))
    namespace = {"__name__": "__main__"}
    for check in checks.values():
        check.has_passed = False
    for cell in notebook.cells:
        wanted = tagged(cell, "setup", "paste", "exercise") and not tagged(cell, *skip)
        if cell.cell_type != "code" or not wanted:
            continue
        tree = ast.parse(cell.source)
        for statement in tree.body:
            if isinstance(statement, ast.If) and ast.unparse(statement.test).startswith("lesson_"):
                statement.body = [ast.copy_location(ast.Pass(), statement)]  # its experiment
        for check in checks.values():
            check.latest = None
        file = f"<cell {cell.id}>"
        linecache.cache[file] = (0, None, f"{cell.source}\n".splitlines(keepends=True), file)
        exec(compile(tree, file, "exec"), namespace)
        for name, check in checks.items():
            if check.latest is not None:
                yield cell, name, check.latest


def test_solutions_pass(source):
    found = list(verdicts(source, editions(source).solutions, skip=["slow"]))
    assert found
    assert {name: str(verdict) for _, name, verdict in found if not verdict} == {}


def test_blanks_are_not_attempted_and_starters_do_not_pass(source):
    learner = editions(source).learner
    originals = [cell for cell in read_cells(source) if tagged(cell, "exercise")]
    blanks = [cell for cell in learner.cells if tagged(cell, "exercise")]
    # A check judges the nearest cell at or above it that has a solution.
    expected, status = {}, None
    for original, cell in zip(originals, blanks, strict=True):
        if "### BEGIN SOLUTION" in original.source:
            status = "not yet" if "### STARTER" in original.source else "not attempted"
        expected[cell.id] = status

    found = list(verdicts(source, learner))
    assert {name for _, name, _ in found} == set(checks_in(exercises_of(source)))
    for cell, name, verdict in found:
        assert verdict.status == expected[cell.id], f"{name}: {verdict}"


def misspelt(*arguments, **settings):
    return gama  # noqa: F821


@pytest.mark.parametrize(
    "answer",
    [None, math.nan, "<b>1</b>", misspelt, lambda *_, **__: None, lambda *_, **__: math.nan],
    ids=["none", "nan", "html", "misspelt name", "no return", "returns nan"],
)
def test_no_slip_passes_or_breaks_a_check(source, answer):
    for name, check in checks_in(exercises_of(source)).items():
        verdict = check.judge(answer)
        assert verdict.status == "not yet" and "<b>" not in verdict.html(), name
        if "NameError" in str(verdict):
            assert "return gama" in str(verdict), name


def test_each_typical_mistake_gets_its_own_advice(source):
    checks = checks_in(exercises_of(source))
    assert any(check.mistakes for check in checks.values())
    for name, check in checks.items():
        for advice, wrong in check.mistakes.items():
            verdict = check.judge(wrong)
            assert advice in verdict.lines, f"{name} needs a case that singles out: {advice}"
