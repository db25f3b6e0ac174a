"""Make an error point at the learner's function, and line, that caused it."""

import inspect
import linecache
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rlcourse.inspection.bytecode import is_library


def describe(function: Callable[..., Any]) -> str:
    """Name a function and its first line, for a message."""
    function = inspect.unwrap(getattr(function, "func", function))
    code = getattr(function, "__code__", None)
    name = getattr(function, "__name__", repr(function))
    return f"{name} (defined at line {code.co_firstlineno})" if code else name


def learners_line(error: BaseException) -> tuple[str, int, str] | None:
    """The function, number and text of the learner's last line that ran before the error."""
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        module = frame.f_globals.get("__name__", "__main__")
        line = linecache.getline(frame.f_code.co_filename, number).strip()
        if line and not is_library(module) and not module.startswith("rlcourse."):
            return frame.f_code.co_name, number, line
    return None


def returned(result: Any, function: Callable[..., Any]) -> Any:
    """`result`, but a forgotten `return` is blamed on `function` and not on whoever called it."""
    if result is None:
        raise TypeError(
            f"{describe(function)} returned None. "
            "Is a `return` missing, there or in a function that it calls?"
        )
    return result


@contextmanager
def explaining_none() -> Iterator[None]:
    """A helper's forgotten `return` fails only later, on the line that uses the result."""
    try:
        yield
    except (TypeError, AttributeError) as error:
        if "NoneType" in str(error):
            error.add_note("A function gives None if it ends without a `return`. Is one missing?")
        raise
