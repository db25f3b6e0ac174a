"""Everything that some code can get at: its variables, objects, generators and libraries."""

import io
import random
import re
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import partial
from inspect import isdatadescriptor, isroutine
from numbers import Number
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from gymnasium import Space

from rlcourse.inspection.bytecode import (
    LOADS_ATTRIBUTE,
    MISSING,
    held_at,
    home_of,
    is_own,
    operations,
    references,
)

CONSTANTS = (Number, str, bytes, type(None), range, slice, Enum, np.generic, np.dtype)
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_CONTAINERS = (list, dict, set, deque, np.ndarray)
GLOBAL_GENERATORS = [getattr(draw, "__self__", None) for draw in (random.random, np.random.rand)]
# The methods that Python calls without their being named.
_IMPLICIT = [
    f"__{name}__"
    for name in """call getitem setitem missing contains len iter next getattr bool int float index
    enter exit add iadd sub isub mul imul lt gt""".split()  # noqa: SIM905
]


class Reach:
    """What the roots can read, sorted by kind. Each thing is kept with the name that led to it.

    Of the learner's classes and objects, only the attributes that some code names are followed,
    starting from `calls`. What is only ever added to, as a log or a tally is, is not read.
    """

    def __init__(self, *roots: Any, calls: Iterable[str] = (), skip: Iterable[Any] = ()) -> None:
        self.functions: list[FunctionType] = []
        self.libraries: list[Any] = []  # their functions, classes and modules
        self.places: list[tuple[str, Any, str]] = []  # name, owner, attribute
        self.containers: list[tuple[str, Any]] = []
        self.generators: list[Any] = []
        self.opaque: list[tuple[str, Any]] = []
        self.written: set[str] = set()  # the outside variables that are visibly changed
        self.seen = {id(thing): thing for thing in (*skip, MISSING, *GLOBAL_GENERATORS)}
        self.attributes = dict.fromkeys([*_IMPLICIT, *calls], True)  # attribute: is it read?
        self.stored: set[str] = set()  # the attributes that are assigned to
        self._owners: list[tuple[str, Any]] = []
        todo = [(getattr(root, "__name__", type(root).__name__), root) for root in roots]
        while todo:
            name, thing = todo.pop()
            if not isinstance(thing, CONSTANTS) and id(thing) not in self.seen:
                self.seen[id(thing)] = thing
                todo.extend(self._inside(name, thing))
            todo = todo or [pair for pair in self._named() if id(pair[1]) not in self.seen]
        self.places += [
            (f"{name}.{attribute}", owner, attribute)
            for name, owner in self._owners
            for attribute, is_read in self.attributes.items()
            if is_read and (attribute in _fields(owner) or attribute in self.stored)
        ]

    def _named(self) -> Iterator[tuple[str, Any]]:
        for name, owner in self._owners:
            for attribute, value in _fields(owner).items():
                if attribute in self.attributes and not isinstance(value, CONSTANTS):
                    if self.attributes[attribute] or not isinstance(value, _CONTAINERS):
                        yield f"{name}.{attribute}", value
                    else:
                        self.written.add(f"{name}.{attribute}")

    def _inside(self, name: str, thing: Any) -> Iterable[tuple[str, Any]]:
        """File one thing, and return what it leads to."""
        torch: Any = sys.modules.get("torch")
        parts: list[Any] = [type(thing)] if is_own(type(thing)) else []
        if is_own(thing):
            self._owners.append((name, thing))
            if isinstance(thing, FunctionType):
                return self._variables(thing)
            parts = [base for base in getattr(thing, "__bases__", ()) if is_own(base)]
        elif isinstance(thing, GENERATORS) or (torch and isinstance(thing, torch.Generator)):
            self.generators.append(thing)
        elif isinstance(thing, (*_CONTAINERS, tuple, frozenset)):
            self.containers += [(name, thing)] if isinstance(thing, _CONTAINERS) else []
            if not isinstance(thing, np.ndarray) or thing.dtype == object:
                parts += list(thing.values() if isinstance(thing, dict) else thing)
        elif torch and isinstance(thing, torch.Tensor) and thing.is_cpu:
            parts = [thing.detach().numpy()]
        elif torch and isinstance(thing, torch.nn.Module):
            parts.append(vars(thing))
        elif torch and isinstance(thing, torch.optim.Optimizer):
            parts += [thing.state, thing.param_groups]
        elif isinstance(thing, partial):
            parts = [thing.func, thing.args, thing.keywords]
        elif isinstance(thing, Space):
            parts = [thing.np_random]
        elif isinstance(thing, SimpleNamespace | Namespace) or parts:
            self._owners.append((name, thing))
        elif isinstance(thing, type | ModuleType | np.ufunc):
            self.libraries.append(thing)
        elif isroutine(thing):  # perhaps a method of the learner's, or their function decorated
            self.libraries += [] if is_own(getattr(thing, "__func__", None)) else [thing]
            parts = [getattr(thing, x, None) for x in ("__func__", "__wrapped__", "__self__")]
        elif isdatadescriptor(thing):
            parts = [getattr(thing, "fget", None)]
        elif not (torch and isinstance(thing, torch.dtype | torch.device)):
            self.opaque.append((name, thing))
        return [(name, part) for part in parts if not isinstance(part, CONSTANTS)]

    def _variables(self, function: FunctionType) -> Iterator[tuple[str, Any]]:
        self.functions.append(function)
        by_text = {"getattr", "hasattr"} & set(function.__code__.co_names)
        for kind, argument, writes in operations(function.__code__):
            is_text = by_text and kind == "LOAD_CONST" and isinstance(argument, str)
            if kind in LOADS_ATTRIBUTE or is_text:
                self.attributes[argument] = not writes or self.attributes.get(argument, False)
            elif kind == "STORE_ATTR":
                self.stored.add(argument)
            elif kind == "IMPORT_NAME":
                self.libraries.append(ModuleType(argument))
        for path, places, value, writes in references(function):
            name = ".".join(path)
            is_data = value is MISSING or isinstance(value, CONSTANTS + _CONTAINERS)
            if writes == "stores" or (writes and is_data):
                self.written.add(name)
            if not (writes and is_data):
                self.places += [(name, *place) for place in places]
                yield name, value
        yield function.__name__, (function.__defaults__, *(function.__kwdefaults__ or {}).values())

    def names(self) -> set[str]:
        """The variables that are read, and each object that one is an attribute of."""
        return {part for name, *_ in self.places for part in (name, name.partition(".")[0])}

    def draws(self) -> bool:
        """Might the code use a generator that it was not given?"""
        names = " ".join(f"{home_of(x)}.{getattr(x, '__name__', '')}" for x in self.libraries)
        return bool(self.generators or re.search("rand|distributions|multinomial", names))

    def iterators(self) -> list[str]:
        """The names of things that are used up as they are read, and cannot be put back."""
        return [
            name
            for name, thing in self.opaque
            if isinstance(thing, Iterator) and not isinstance(thing, io.IOBase)
        ]


def _fields(owner: Any) -> Any:
    slots = getattr(type(owner), "__slots__", ())
    return getattr(owner, "__dict__", None) or {name: held_at(owner, name) for name in slots}
