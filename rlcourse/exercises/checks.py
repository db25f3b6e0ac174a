"""Try a learner's answer on some cases, and say what is wrong with it."""

import io
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from types import ModuleType
from typing import Any, Literal
from warnings import catch_warnings

import numpy as np
from IPython.display import display
from numpy.random import Generator

from rlcourse.exercises.cases import Case, Unfit, holds, plain, show
from rlcourse.exercises.markup import as_html, box
from rlcourse.inspection.blame import learners_line

Status = Literal["correct", "not attempted", "not yet"]
RANDOM_CASES = 40
LOOKS = {
    "correct": ("✓", "#009E73"),
    "not attempted": ("○", "#999999"),
    "not yet": ("✗", "#D55E00"),
}


@dataclass(frozen=True)
class Verdict:
    """What a check found. It is true if the answer is correct."""

    status: Status
    lines: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.status == "correct"

    def __str__(self) -> str:
        return "\n".join([f"{self.status.capitalize()}.", *self.lines])

    def html(self) -> str:
        mark, colour = LOOKS[self.status]
        title = f"<strong>{mark} {self.status.capitalize()}.</strong> "
        return box(title + "<br>".join(map(as_html, self.lines)), colour)

    def _ipython_display_(self) -> None:
        """Show nothing as a cell's value: the check has already shown it."""


@dataclass(frozen=True)
class _Raised:
    """The result of a case in which the answer raised."""

    kind: type
    message: str
    error: Exception = field(compare=False)


class Check:
    """An exercise's check. Call it on an answer.

    `cases` are worked out by hand. Then come cases drawn by `random(rng)`, in which the answer
    must do as `right` does, unless the case says what it gives. So no mistake hides behind a
    convenient number.

    `mistakes` maps advice to a typical wrong answer. A learner gets that advice when their answer
    behaves like the wrong one in every case. `explain(answer)` may give advice of its own.
    """

    def __init__(
        self,
        *cases: Case,
        random: Callable[[Generator], Case] | None = None,
        right: Any = None,
        mistakes: Mapping[str, Any] | None = None,
        explain: Callable[[Any], str] | None = None,
    ) -> None:
        if not cases:
            raise ValueError("A check needs at least one case.")
        self.by_hand, self.random, self.right = cases, random, right
        self.mistakes, self.explain = dict(mistakes or {}), explain
        self.latest: Verdict | None = None
        self.has_passed = False

    @cached_property
    def cases(self) -> list[Case]:
        rng = np.random.default_rng(0)
        drawn = [self.random(rng) for _ in range(RANDOM_CASES)] if self.random else []
        answered = [replace(x, gives=x.run(self.right)) if x.gives is None else x for x in drawn]
        return [*self.by_hand, *answered]

    def __call__(self, answer: Any) -> Verdict:
        self.latest = verdict = self.judge(answer)
        self.has_passed |= bool(verdict)
        # Without the class, MathJax would typeset whatever an answer has between dollar signs.
        page = f'<div class="tex2jax_ignore mathjax_ignore">{verdict.html()}</div>'
        display({"text/html": page, "text/plain": str(verdict)}, raw=True)
        return verdict

    def judge(self, answer: Any) -> Verdict:
        if holds(plain(answer), lambda part: part is ...):
            return Verdict("not attempted", ("Replace `...` with your answer.",))
        for i, case in enumerate(self.cases):
            # Only the first case may print, or a `print` in the answer would fill the page.
            result = result_of(case, answer, quiet=i > 0)
            if isinstance(result, _Raised) and result.kind is NotImplementedError:
                line = learners_line(result.error)
                where = f" in `{line[0]}`" if line else ""
                advice = f"Replace `raise NotImplementedError`{where} with your code."
                return Verdict("not attempted", (advice,))
            if not case.accepts(result):
                advice = self._advice(case, result, answer)
                return Verdict(
                    "not yet", (*_describe(case, result, answer), *filter(None, [advice]))
                )
        return Verdict("correct")

    def _advice(self, failed: Case, result: Any, answer: Any) -> str:
        results = cache(lambda i: result_of(self.cases[i], answer))
        for advice, wrong in self.mistakes.items():
            if all(x.alike(results(i), result_of(x, wrong)) for i, x in enumerate(self.cases)):
                return advice
        if isinstance(result, _Raised):
            return ""
        return self.explain(answer) if self.explain else failed.advice


def checks_in(lesson: ModuleType) -> dict[str, Check]:
    return {name: value for name, value in vars(lesson).items() if isinstance(value, Check)}


def assert_solved(lesson: ModuleType) -> None:
    """Fail unless each of a lesson's checks has been called, and passed its latest answer."""
    unsolved = [
        f"{name}: {'never called' if check.latest is None else check.latest}"
        for name, check in checks_in(lesson).items()
        if not check.latest
    ]
    if unsolved:
        raise AssertionError("\n".join(unsolved))


def result_of(case: Case, answer: Any, quiet: bool = True) -> Any:
    try:
        with (
            redirect_stdout(io.StringIO() if quiet else sys.stdout),
            catch_warnings(action="ignore"),
        ):
            return plain(case.run(answer))
    except Exception as error:
        return _Raised(type(error), str(error), error)


def _describe(case: Case, result: Any, answer: Any) -> list[str]:
    label = case.label.replace("{name}", getattr(answer, "__name__", "answer"))
    if isinstance(result, _Raised):
        line = learners_line(result.error)
        where = ["It happened in `{}`, on line {}: `{}`".format(*line)] if line else []
        if result.kind is Unfit:
            return [result.message, *where]
        problem = f"{result.kind.__name__}: {result.message}"
        return [f"{label} could not be worked out.", problem, *where]
    if not label:
        return [f"The answer is not `{show(result)}`."]
    lines = [f"{label} should be `{show(plain(case.gives))}`, but is `{show(result)}`."]
    if result is None:
        lines.append("A function gives `None` when it ends without a `return`.")
    elif holds(result, lambda part: isinstance(part, float) and part != part):
        lines.append("NaN means 'not a number'. Look for 0 / 0, inf - inf or the mean of nothing.")
    return lines
