"""Whose a function is, and which outside variables it uses."""

import builtins
import dis
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from gymnasium import Env, Space

MISSING = object()
LOADS_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")


def home_of(thing: Any) -> str:
    """The name of the module that a function, class or module comes from."""
    if isinstance(thing, FunctionType):  # a decorator copies __module__, but not the globals
        return thing.__globals__.get("__name__", "__main__")
    if isinstance(thing, ModuleType):
        return thing.__name__
    owner = getattr(thing, "__self__", thing)  # np.random.rand is a method of a hidden object
    return str(getattr(thing, "__module__", None) or type(owner).__module__)


def is_library(module: str) -> bool:
    """Is this module neither the learner's nor one that the lessons paste for them to edit?"""
    top = module.partition(".")[0]
    if top in ("rlcourse", "__main__"):
        return module.startswith("rlcourse.") and not module.startswith("rlcourse.algorithms")
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    return top in sys.stdlib_module_names or "-packages" in file


def is_own(thing: Any) -> bool:
    """Is this a function, class or module that the learner can edit?"""
    if isinstance(thing, type) and re.match("builtins|<", home_of(thing)):  # from C, or from exec()
        return any(isinstance(value, FunctionType) for value in vars(thing).values())
    return isinstance(thing, FunctionType | type | ModuleType) and not is_library(home_of(thing))


class Operation(NamedTuple):
    name: str
    argument: Any
    writes: str  # "stores" in the head of `tally[s] += 1`, "adds" in that of `log.append(x)`


@lru_cache(1000)
def operations(code: CodeType) -> list[Operation]:
    """What this code does, and then what its inner functions do."""
    found: list[Any] = [op for op in dis.get_instructions(code) if op.opname != "EXTENDED_ARG"]
    writes = {}  # by the line and column where the statement starts
    for before, op in pairwise(found):
        is_direct = before.opname.startswith("LOAD")  # `cells[s].update()` may be anyone's method
        logging = ("append", "appendleft", "extend", *(("add", "update") if is_direct else ()))
        if op.opname.startswith(("STORE", "DELETE")) and "FAST" not in op.opname:
            writes[op.positions[::2]] = "stores"
        elif op.opname in LOADS_ATTRIBUTE and op.argval in logging:
            writes[op.positions[::2]] = "adds"
    inner = [op for each in code.co_consts if isinstance(each, CodeType) for op in operations(each)]
    return [Operation(x.opname, x.argval, writes.get(x.positions[::2], "")) for x in found] + inner


class Reference(NamedTuple):
    """One use of an outside variable, such as `np.random.rand` or `config.bonus`."""

    path: tuple[str, ...]
    places: list[tuple[Any, str]]  # the (owner, attribute) that holds each link of the path
    value: Any
    writes: str


def references(function: FunctionType) -> Iterator[Reference]:
    """The globals, builtins and closure variables that `function` would see if called now."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    found, namespace = operations(function.__code__), _Namespace()
    namespace.__dict__ = function.__globals__
    places: list[tuple[Any, str]]
    for i, (kind, name, writes) in enumerate(found):
        if kind.endswith("_GLOBAL"):
            places, value = [(namespace, name)], getattr(builtins, name, MISSING)
            value = function.__globals__.get(name, value)
        elif kind.endswith("_DEREF") and name in cells:
            places = [(cells[name], "cell_contents")]
            value = held_at(*places[0])
        else:
            continue
        path: tuple[str, ...] = (name,)
        for link in takewhile(lambda op: op.name in LOADS_ATTRIBUTE, found[i + 1 :]):
            if not _is_field(value, link.argument):
                break
            places.append((value, link.argument))
            path, value = (*path, link.argument), held_at(value, link.argument)
        yield Reference(path, places, value, writes)


class _Namespace:
    """Lends its attributes to a function's globals, so that they are set like any variable."""


def held_at(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except (AttributeError, ValueError):  # ValueError is an empty cell's way of saying so
        return MISSING


def _is_field(owner: Any, name: str) -> bool:
    """Can this attribute be looked up now, without running any of the learner's code?"""
    if isinstance(owner, ModuleType):
        return True
    if isinstance(owner, Env | Space) and name in (
        "unwrapped",
        "action_space",
        "observation_space",
    ):
        return True
    return name in getattr(owner, "__dict__", ()) and not callable(held_at(owner, name))
