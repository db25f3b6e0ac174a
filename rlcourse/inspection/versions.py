"""Whether the learner has edited a function, and what its newest version is."""

import copy
import inspect
import sys
from functools import partial
from types import CellType, FunctionType, MethodType
from typing import Any

from gymnasium.utils.env_checker import data_equivalence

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
    return same_text and all(
        a.path == ("__class__",) or unedited(a.value, b.value) for a, b in helpers
    )


def by_name(thing: Any, namespace: dict[str, Any] | None = None) -> Any:
    """Whatever now goes by this function's or class's name, in `namespace` or in its own home."""
    if not is_own(thing) or thing.__name__ != getattr(thing, "__qualname__", None):
        return thing
    found = (_home(thing) if namespace is None else namespace).get(thing.__name__)
    return found if isinstance(found, FunctionType | type) else thing


def _home(thing: Any) -> dict[str, Any]:
    functions = [x for x in (thing, *vars(thing).values()) if isinstance(x, FunctionType)]
    own = [x.__globals__ for x in functions if is_own(x)]
    return own[0] if own else vars(sys.modules[thing.__module__])


def is_replaced(thing: Any) -> bool:
    """Has its cell been run again? Not if the learner has kept it under another name."""
    new = by_name(thing)
    if new is thing or any(x is thing for name, x in _home(thing).items() if name[0] != "_"):
        return False
    return getattr(new, "__code__", 1) is not getattr(thing, "__code__", 2)  # as in a loop of `def`


def newest(thing: Any) -> Any:
    """A function, class, partial, method or object, as the learner's cells now define it."""
    if isinstance(thing, partial):
        keywords = {name: newest(value) for name, value in thing.keywords.items()}
        return partial(newest(thing.func), *map(newest, thing.args), **keywords)
    if isinstance(thing, MethodType):
        return getattr(newest(thing.__self__), thing.__name__, thing)
    if not is_own(thing):
        kind = type(thing)
        is_stale = is_own(kind) and hasattr(thing, "__dict__") and newest(kind) is not kind
        return renewed(copy.copy(thing)) if is_stale else thing
    thing = by_name(thing) if is_replaced(thing) else thing
    bases = tuple(map(newest, getattr(thing, "__bases__", ())))
    return thing if bases == getattr(thing, "__bases__", ()) else _rebased(thing, bases)


def _rebased(kind: type, bases: tuple[type, ...]) -> type:
    """What running this class's cell again would make of it, now that a parent has changed."""
    itself, body = (
        CellType(),
        {x: y for x, y in vars(kind).items() if x not in ("__dict__", "__weakref__")},
    )
    for name, method in body.items():
        if isinstance(method, FunctionType) and "__class__" in method.__code__.co_freevars:
            cells = list(method.__closure__ or ())
            cells[method.__code__.co_freevars.index("__class__")] = itself  # which super() reads
            body[name] = FunctionType(
                method.__code__, method.__globals__, name, method.__defaults__, tuple(cells)
            )
            body[name].__kwdefaults__ = method.__kwdefaults__
    itself.cell_contents = type(kind)(kind.__name__, bases, body)  # type: ignore[misc]
    return itself.cell_contents


def renewed(thing: Any) -> Any:
    """Bring an object of ours up to date in place, with the edits to its class's `__init__` too."""
    old, new, held = type(thing), newest(type(thing)), vars(thing)
    held |= {name: newest(x) for name, x in held.items() if is_own(x) or isinstance(x, partial)}
    if new is old:
        return thing
    thing.__class__ = new
    makers = [
        [x for x in kind.__mro__ if is_own(x) and "__init__" in vars(x)] for kind in (old, new)
    ]
    if len(makers[0]) == len(makers[1]) and all(
        unedited(a.__init__, b.__init__) for a, b in zip(*makers, strict=True)
    ):
        return thing
    # Its arguments are gone, but most are kept under their own names. Where the old class does not
    # make this very object from those, the difference is the caller's doing, and it stays.
    takes = inspect.signature(old).parameters
    given = {x: held[x] for x in takes if x in held and not _same(held[x], takes[x].default)}
    try:
        before, after = vars(old(**given)), vars(new(**given))
    except TypeError as error:
        raise ValueError(
            f"{new.__name__}.__init__ has changed, and this object cannot be made again ({error}). "
            "Run the cell that makes it, and then the lab's."
        ) from None
    kept = {x: held[x] for x in held if x not in before or not _same(held[x], before[x])}
    thing.__dict__ = after | kept
    return thing


def _same(one: Any, other: Any) -> bool:
    return one is other or data_equivalence(one, other, exact=True)
