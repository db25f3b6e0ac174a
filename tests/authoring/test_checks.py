import subprocess
import sys
from types import ModuleType

import numpy as np
import pytest

from rlcourse.exercises.cases import Between, Case, call, equals
from rlcourse.exercises.checks import Check, assert_solved
from tools.quiz import question_html

best = Check(
    call([1, 4, 2], gives=4),
    call([-5, -3], gives=-3),
    mistakes={"started the maximum at 0": lambda v: max(0, *v), "too far": lambda v: v[len(v)]},
)


def test_a_mistake_is_named_by_how_it_behaves():
    def best_value(values):
        highest = 0
        for value in values:
            highest = value if value > highest else highest
        return highest

    assert best.judge(best_value).lines == (
        "`best_value([-5, -3])` should be `-3`, but is `0`.",
        "started the maximum at 0",
    )
    assert "too far" in best.judge(lambda values: values[9]).lines
    assert len(best.judge(lambda values: 0).lines) == 1  # agrees with a mistake in one case only


def test_blanks_are_not_attempted():
    def blank(values):
        raise NotImplementedError

    for answer in blank, ..., (1, ...):
        assert best.judge(answer).status == "not attempted"


def test_an_exception_points_at_the_learners_line_not_the_librarys():
    def best_value(values):
        return np.max(values, axis=3)

    said = str(best.judge(best_value))
    assert "AxisError" in said
    assert f"line {best_value.__code__.co_firstlineno + 1}: `return np.max(values, axis=3)`" in said


@pytest.mark.parametrize(
    ("result", "hint"), [(None, "`return`"), (np.nan, "NaN"), (np.array([1, np.nan]), "NaN")]
)
def test_a_missing_return_and_nan_are_explained(result, hint):
    assert hint in str(best.judge(lambda values: result))


def test_interrupt_is_not_swallowed():
    def endless(values):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        best.judge(endless)


def test_an_answer_may_print_and_change_its_arguments(capsys):
    def best_value(values):
        print("looking at", values)
        values.sort()
        return values.pop()

    assert best.judge(best_value) and best.judge(best_value)
    assert capsys.readouterr().out.count("looking at [1, 4, 2]") == 2


def test_html_stays_text():
    def raises(values):
        raise ValueError("<img src=x>")

    for answer in raises, lambda values: "`<img src=x>`":
        page = best.judge(answer).html()
        assert "<img" not in page and "&lt;img" in page
    assert "<b>" not in question_html("<b>\n\n- [x] <b>\n  <b>\n- [ ] <b>\n  <b>", 1)


@pytest.mark.parametrize(
    ("expected", "answer", "correct"),
    [
        (0.3, 0.1 + 0.2, True),
        (0.3, 0.301, False),
        (0.3, np.float32(0.3), True),
        (np.inf, np.inf, True),
        (1, np.nan, False),
        (1, "1", False),
        (1, np.ones(1), False),
        ([1, 1], 1, False),
        ([1, 1], np.ones((2, 1)), False),
        (np.eye(2), ((1, 0), (0, 1)), True),
        ({"a": [1]}, {"a": np.ones(1)}, True),
        ({"a": 1}, {"a": 1, "b": 2}, False),
        ([Between(0.2, 0.3)] * 2, [0.2, 0.3], True),
        (Between(0.7), 0.69, False),
        (Between(0.7), None, False),
        (1, np.ndarray, False),
    ],
)
def test_comparing(expected, answer, correct):
    assert bool(Check(equals(expected)).judge(answer)) is correct


def test_a_wrong_value_is_not_told_the_right_one():
    assert "5.5" not in str(Check(equals(5.5)).judge(6))


def test_a_range_tells_mistakes_apart_by_side():
    check = Check(Case("share", float, Between(0.2, 0.3)), mistakes={"rare": 0, "common": 1})
    assert check.judge(0.1).lines == (
        "share should be `between 0.2 and 0.3`, but is `0.1`.",
        "rare",
    )
    assert check.judge(0.8).lines[-1] == "common"


def test_a_lesson_is_solved_only_when_every_check_has_passed():
    lesson = ModuleType("lesson")
    lesson.check_one = Check(equals(1))
    with pytest.raises(AssertionError, match="check_one: never called"):
        assert_solved(lesson)
    lesson.check_one(2)
    with pytest.raises(AssertionError, match="check_one: Not yet"):
        assert_solved(lesson)
    lesson.check_one(1)
    assert_solved(lesson)


@pytest.mark.parametrize(
    "options",
    [
        "- [ ] a\n  why\n- [ ] b\n  why",
        "- [x] a\n  why\n- [x] b\n  why",
        "- [x] a\n  why\n- [ ] b\n- [ ] c\n  why",
    ],
)
def test_a_question_needs_one_right_option_and_every_reason(options):
    with pytest.raises(ValueError, match="needs"):
        question_html(f"?\n\n{options}", 1)


def test_the_machinery_loads_neither_torch_nor_numba():
    code = "import sys, rlcourse.exercises.checks; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "numba"} & set(loaded)
