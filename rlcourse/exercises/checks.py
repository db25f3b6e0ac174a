"""Try a learner's answer on some cases, and say what is wrong with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Literal

from IPython.display import display

from rlcourse.exercises.cases import Case, holds, plain, show
from rlcourse.exercises.markup import as_html, box
from rlcourse.inspection.blame import learners_line

Status = Literal["correct", "not attempted", "not yet"]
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
    """The result of a case in which the answer raised. Errors of one type count as equal."""

    kind: type
    error: Exception = field(compare=False)


class Check:
    """An exercise's check. Call it on an answer.

    `mistakes` maps advice to a typical wrong answer. A learner gets that advice when their answer
    behaves like the wrong one in every case.
    """

    def __init__(self, *cases: Case, mistakes: Mapping[str, Any] | None = None) -> None:
        if not cases:
            raise ValueError("A check needs at least one case.")
        self.cases = cases
        self.mistakes = dict(mistakes or {})
        self.latest: Verdict | None = None

    def __call__(self, answer: Any) -> Verdict:
        self.latest = verdict = self.judge(answer)
        # Without the class, MathJax would typeset whatever an answer has between dollar signs.
        page = f'<div class="tex2jax_ignore mathjax_ignore">{verdict.html()}</div>'
        display({"text/html": page, "text/plain": str(verdict)}, raw=True)
        return verdict

    def judge(self, answer: Any) -> Verdict:
        if holds(plain(answer), lambda part: part is ...):
            return Verdict("not attempted", ("Replace `...` with your answer.",))
        results = []
        for case in self.cases:
            results.append(result := _result(case, answer))
            if isinstance(result, _Raised) and result.kind is NotImplementedError:
                return Verdict(
                    "not attempted", ("Replace `raise NotImplementedError` with your code.",)
                )
        for case, result in zip(self.cases, results, strict=True):
            if not case.accepts(result):
                return Verdict(
                    "not yet", (*_describe(case, result, answer), *self._advice(results))
                )
        return Verdict("correct")

    def _advice(self, results: list) -> list[str]:
        for advice, wrong in self.mistakes.items():
            pairs = zip(self.cases, results, strict=True)
            if all(case.alike(result, _result(case, wrong)) for case, result in pairs):
                return [advice]
        return []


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


def _result(case: Case, answer: Any) -> Any:
    try:
        return plain(case.run(answer))
    except Exception as error:
        return _Raised(type(error), error)


def _describe(case: Case, result: Any, answer: Any) -> list[str]:
    label = case.label.replace("{name}", getattr(answer, "__name__", "answer"))
    if isinstance(result, _Raised):
        problem = f"{result.kind.__name__}: {result.error}"
        line = learners_line(result.error)
        where = ["It happened in `{}`, on line {}: `{}`".format(*line)] if line else []
        return [f"{label} could not be worked out.", problem, *where]
    if not label:
        return [f"The answer is not `{show(result)}`."]
    lines = [f"{label} should be `{show(plain(case.gives))}`, but is `{show(result)}`."]
    if result is None:
        lines.append("A function gives `None` when it ends without a `return`.")
    elif holds(result, lambda part: isinstance(part, float) and part != part):
        lines.append("NaN means 'not a number'. Look for 0 / 0, inf - inf or the mean of nothing.")
    return lines
