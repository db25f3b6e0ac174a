"""Copy an environment or a function, so that the copy is whole and goes its own way.

`copy.deepcopy` would leave a lambda acting on the original, and clone `np.random` with it.
"""

import copy
import copyreg
import io
import pickle
from collections.abc import Iterable
from types import CellType, FunctionType, ModuleType
from typing import Any

import gymnasium as gym

from rlcourse.engine.seeds import reseed
from rlcourse.inspection.bytecode import held_at, is_own
from rlcourse.inspection.reach import GENERATORS, GLOBAL_GENERATORS, Reach
from rlcourse.worlds.making import layers

_thawing: list[Any] = []


class Frozen(pickle.Pickler):
    """An environment as it was. Attributes that are in `shared` are not copied, nor is code."""

    def __init__(self, env: gym.Env, shared: Iterable[Any] = ()) -> None:
        super().__init__(file := io.BytesIO(), protocol=5)
        ids = set(map(id, shared))
        self.kept: list[Any] = []  # what every copy refers to
        self.generators: list[Any] = []
        held = [vars(layer) for layer in layers(env)]
        self.shared = [{name: x for name, x in each.items() if id(x) in ids} for each in held]
        # What pygame has drawn cannot be copied. Gymnasium loads it again wherever it finds None.
        aside = [{k: x for k, x in each.items() if id(x) in ids or _is_pygame(x)} for each in held]
        try:
            for attributes, left_out in zip(held, aside, strict=True):
                attributes |= dict.fromkeys(left_out)
            self.dump(env)
            self.dump(self.generators[:])
        finally:
            for attributes, left_out in zip(held, aside, strict=True):
                attributes |= left_out
        self.data = file.getvalue()
        self.clear_memo()

    def __reduce__(self) -> Any:
        needed = {"data": self.data, "kept": self.kept, "shared": self.shared}
        return copyreg.__newobj__, (Frozen,), needed  # type: ignore[attr-defined]

    def thaw(self, seed: int) -> gym.Env:
        _thawing[:] = self.kept
        reader = pickle.Unpickler(io.BytesIO(self.data))
        env = reader.load()
        reseed(reader.load(), seed)  # a learner's `reset` may not reach them all
        for layer, shared in zip(layers(env), self.shared, strict=True):
            vars(layer).update(shared)
        return env

    def reducer_override(self, thing: Any) -> Any:
        if any(thing is ours for ours in (_kept, _twin, _fill)):
            return NotImplemented
        if isinstance(thing, FunctionType) and is_own(thing) and (inner := _parts_held(thing)):
            return _twin, (self._keep(thing),), inner, None, None, _fill
        is_global = any(thing is generator for generator in GLOBAL_GENERATORS)
        if is_global or isinstance(thing, FunctionType | type | ModuleType):
            return _kept, (self._keep(thing),)
        if isinstance(thing, GENERATORS):
            self.generators.append(thing)
        return NotImplemented

    def _keep(self, thing: Any) -> int:
        self.kept.append(thing)
        return len(self.kept) - 1


def with_own_data(function: Any, shared: Iterable[Any]) -> Any:
    """A function or method, with copies of all that its variables hold, apart from `shared`."""
    shared = [*shared, *GLOBAL_GENERATORS]
    reach, memo = Reach(function, calls=["forward"], skip=shared), {id(x): x for x in shared}
    memo |= {id(x): x for x in reach.seen.values() if isinstance(x, ModuleType)}
    for old in reach.functions:
        cells = tuple(CellType() for _ in old.__closure__ or ())
        memo[id(old)] = FunctionType(old.__code__, dict(old.__globals__), old.__name__, None, cells)
    for old in reach.functions:
        twin = memo[id(old)]
        variables = {x: old.__globals__[x] for x in old.__globals__.keys() & reach.names()}
        variables = {x: y for x, y in variables.items() if id(y) in reach.seen}
        twin.__globals__.update(copy.deepcopy(variables, memo))
        twin.__defaults__ = copy.deepcopy(old.__defaults__, memo)
        twin.__kwdefaults__ = copy.deepcopy(old.__kwdefaults__, memo)
        for cell, own in zip(old.__closure__ or (), twin.__closure__ or (), strict=True):
            own.cell_contents = copy.deepcopy(held_at(cell, "cell_contents"), memo)
    return copy.deepcopy(function, memo)


def _is_pygame(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return type(first).__module__.startswith("pygame")


def _parts_held(function: FunctionType) -> dict[int, Any]:
    """Which of its closure's variables are parts of the world, such as `self`."""
    values = [held_at(cell, "cell_contents") for cell in function.__closure__ or ()]
    return {
        i: value
        for i, (name, value) in enumerate(zip(function.__code__.co_freevars, values, strict=True))
        if name == "self" or isinstance(getattr(value, "__self__", value), gym.Env | FunctionType)
    }


def _kept(index: int) -> Any:
    return _thawing[index]


def _twin(index: int) -> FunctionType:
    old = _thawing[index]
    cells = [CellType() if i in _parts_held(old) else x for i, x in enumerate(old.__closure__)]
    twin = FunctionType(old.__code__, old.__globals__, old.__name__, old.__defaults__, tuple(cells))
    twin.__kwdefaults__ = old.__kwdefaults__
    return twin


def _fill(twin: Any, parts: dict[int, Any]) -> None:
    for i, part in parts.items():
        twin.__closure__[i].cell_contents = part
