"""Which of the libraries' functions only compute, and leave no trace outside their result."""

from collections.abc import Collection
from typing import Any

from rlcourse.inspection.bytecode import home_of

_PURE = {"torch", "numpy", "math", "builtins", "operator", "_operator", "itertools", "functools"}
_PURE |= {"collections", "contextlib", "typing"}
_IMPURE = {"print", "input", "open", "breakpoint", "eval", "exec", "globals", "vars", "setattr"}
_IMPURE |= {"__import__", "save", "savez", "savetxt", "load", "seed", "manual_seed"}


def only_computes(thing: Any, also: Collection[str] = ()) -> bool:
    """It may draw random numbers. `also` names further modules that are known to be harmless."""
    home = home_of(thing)
    is_known = any(f"{home}.".startswith(f"{module}.") for module in (*_PURE, *also))
    return is_known and getattr(thing, "__name__", "") not in _IMPURE
