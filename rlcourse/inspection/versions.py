"""Whether the learner has edited a function, and what its newest version is."""

import inspect
import sys
from types import FunctionType
from typing import Any

from rlcourse.inspection.bytecode import is_own, references


def unedited(thing: Any, original: Any) -> bool:
    """Is this the course's function or class, or a cell's copy of it with nothing changed?"""
    if thing is original or not (is_own(thing) and type(thing) is type(original)):
        return thing is original
    if isinstance(thing, type):
        methods = [name for name, x in vars(original).items() if isinstance(x, FunctionType)]
        return all(unedited(getattr(thing, x, None), getattr(original, x)) for x in methods)
    try:
        same_text = inspect.getsource(thing.__code__) == inspect.getsource(original)
    except (AttributeError, OSError):
        return False
    helpers = zip(references(thing), references(original), strict=True)
    return same_text and all(unedited(new.value, old.value) for new, old in helpers)


def newest(thing: Any, namespace: dict[str, Any] | None = None) -> Any:
    """Whatever now goes by this function's or class's name, in `namespace` or in its own home."""
    if not is_own(thing) or thing.__name__ != getattr(thing, "__qualname__", None):
        return thing
    if namespace is None:
        namespace = getattr(thing, "__globals__", None) or vars(sys.modules[thing.__module__])
    found = namespace.get(thing.__name__)
    return found if isinstance(found, FunctionType | type) else thing
