"""What a check tries on an answer, and how it compares the results."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator


@dataclass(frozen=True)
class Between:
    """An expected result that is any number from `low` to `high`."""

    low: float
    high: float = math.inf


class Unfit(Exception):
    """Raised by a case, to say in its own words what is wrong with the answer."""


@dataclass(frozen=True)
class Case:
    """`run(answer)` should give `gives`. `label` names the result; {name} is the answer's name.

    A random case may leave `gives` out. `advice` must be true of any answer that first fails here.
    """

    label: str
    run: Callable[[Any], Any]
    gives: Any = None
    within: float = 1e-6
    advice: str = ""

    def accepts(self, result: Any) -> bool:
        return matches(result, plain(self.gives), self.within)

    def alike(self, one: Any, other: Any) -> bool:
        """Are two results both right, or wrong in the same way?"""
        if self.accepts(one) or self.accepts(other):
            return self.accepts(one) and self.accepts(other)
        if isinstance(self.gives, Between) and _is_number(one) and _is_number(other):
            return (one < self.gives.low) == (other < self.gives.low)
        return matches(one, other, self.within)


def call(*arguments: Any, gives: Any = None, within: float = 1e-6, **keywords: Any) -> Case:
    """The answer is a function, and this call of it should return `gives`."""

    def run(answer: Callable) -> Any:
        # Copies, so that an answer that changes its arguments cannot spoil the next check.
        return answer(*copy.deepcopy(arguments), **copy.deepcopy(keywords))

    shown = [*map(show, arguments), *(f"{key}={show(value)}" for key, value in keywords.items())]
    return Case(f"`{{name}}({', '.join(shown)})`", run, gives, within)


def equals(value: Any, within: float = 1e-6) -> Case:
    """The answer is a value. A wrong one is not told what the right one is."""
    return Case("", lambda answer: answer, value, within)


def must_be(kind: type, value: Any, name: str = "The result") -> Any:
    """`value`, if it has the type that the rest of the lesson goes on to use."""
    if value is not None and not isinstance(value, kind):
        raise Unfit(f"{name} must be a `{kind.__name__}`, but is a `{type(value).__name__}`.")
    return value


def tenths(rng: Generator, low: float, high: float, shape: Any = None) -> Any:
    """Random numbers with one decimal, so that a learner can check a case by hand."""
    drawn = rng.integers(round(10 * low), round(10 * high), shape, endpoint=True) / 10
    return float(drawn) if shape is None else drawn


def plain(value: Any) -> Any:
    """Arrays, tensors and tuples as lists of Python numbers."""
    if hasattr(value, "tolist") and not isinstance(value, type):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value


def matches(result: Any, expected: Any, within: float) -> bool:
    """Compare plain values. Shapes must agree: nothing is broadcast."""
    if isinstance(expected, Between):
        return _is_number(result) and expected.low <= result <= expected.high
    if isinstance(result, list) and isinstance(expected, list):
        return len(result) == len(expected) and all(
            matches(one, other, within) for one, other in zip(result, expected, strict=True)
        )
    if isinstance(result, dict) and isinstance(expected, dict):
        return result.keys() == expected.keys() and all(
            matches(result[key], expected[key], within) for key in expected
        )
    if _is_number(result) and _is_number(expected):
        both_nan = result != result and expected != expected
        return both_nan or result == expected or abs(result - expected) <= within
    return bool(result == expected)


def holds(value: Any, test: Callable[[Any], bool]) -> bool:
    """Is `test` true of a plain value, or of anything inside it?"""
    if isinstance(value, dict):
        value = list(value.values())
    return any(holds(item, test) for item in value) if isinstance(value, list) else test(value)


def show(value: Any) -> str:
    """A value as a learner would type it, cut short if it is long."""
    if isinstance(value, Between):
        if math.isinf(value.low) or math.isinf(value.high):
            return f"at least {value.low:g}" if value.high > 1e308 else f"at most {value.high:g}"
        return f"between {value.low:g} and {value.high:g}"
    if hasattr(value, "tolist"):
        value = plain(value)
    if isinstance(value, float):
        return repr(float(f"{value:.7g}"))
    text = f"[{', '.join(map(show, value[:100]))}]" if isinstance(value, list) else repr(value)
    return text if len(text) <= 300 else f"{text[:300]} …"


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)
