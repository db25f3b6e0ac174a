"""Compile a plain function with numba, together with the helpers that it calls right now."""

import linecache
import os
import re
import warnings
from collections.abc import Hashable
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaWarning

from rlcourse.engine.job import Unfaithful
from rlcourse.engine.tables.native import METHOD_STAND_INS, STAND_INS
from rlcourse.engine.tables.strict import HOMES, UNDERSTOOD, StrictCompiler, doubtful
from rlcourse.inspection.bytecode import MISSING, home_of, is_own, operations, references
from rlcourse.inspection.reach import CONSTANTS

_KEEP = 200
_compiled: dict[Hashable, Any] = {}


def compiled(function: FunctionType, within: tuple[FunctionType, ...] = ()) -> Any:
    """The compiled twin of a function. It sees its outside variables as they are now."""
    if function in within:
        raise Unfaithful(f"{function.__name__} calls itself")
    if any(op.name == "PUSH_EXC_INFO" for op in operations(function.__code__)):
        raise Unfaithful(f"{function.__name__} has a `try` or a `with`")
    within = (*within, function)
    used = {x.path: _twin(".".join(x.path), x.value, within) for x in references(function)}
    # numba freezes what a function reads, so the key covers that: an edit anywhere is a new key.
    key = function.__code__, _key([*used.values(), function.__defaults__, function.__kwdefaults__])
    _compiled[key] = _compiled.pop(key, None) or _compile(function, used, len(within) > 1)
    if len(_compiled) > _KEEP:  # the least recently used comes first
        del _compiled[next(iter(_compiled))]
    return _compiled[key]


def _twin(name: str, value: Any, within: tuple[FunctionType, ...]) -> Any:
    """What compiled code gets for an outside value. Anything not understood is refused."""
    if isinstance(value, FunctionType) and (is_own(value) or "rlcourse.engine" in home_of(value)):
        return compiled(value, within)
    if isinstance(value, list | set) and value and all(isinstance(x, CONSTANTS) for x in value):
        return tuple(value)  # which compiled code cannot change, and that sends it back to Python
    is_data = isinstance(value, (*CONSTANTS, tuple, np.ndarray))
    if is_data or (isinstance(value, type) and issubclass(value, tuple | Exception)):
        return value
    if home_of(value).partition(".")[0] in HOMES and getattr(value, "__name__", "") in UNDERSTOOD:
        words = str(within[-1].__code__.co_consts + within[-1].__code__.co_names)
        if value in (int, float, bool) and re.search("dtype|astype", words):
            return np.dtype(value).type  # numba takes only numpy's own types for a dtype
        return STAND_INS.get(value, value)
    if not is_own(within[-1]) and callable(value):
        return value
    problem = "is not defined" if value is MISSING else "cannot be compiled faithfully"
    raise Unfaithful(f"`{name.removeprefix('setting_')}` {problem}")


def _key(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, hash(value.tobytes())
    if isinstance(value, list | tuple | dict):
        return type(value), *map(_key, value.items() if isinstance(value, dict) else value)
    return type(value), value if isinstance(value, Hashable) else id(value)


def _compile(function: FunctionType, used: dict[tuple[str, ...], Any], inner: bool) -> Any:
    outside = ModuleType(__name__)
    for path, value in used.items():  # numba reads `config.bonus` only if `config` is a module
        owner = outside
        for name in path[:-1]:
            owner = vars(owner).setdefault(name, ModuleType(name))
        setattr(owner, path[-1], value)
    cells = tuple(CellType(vars(outside).get(name)) for name in function.__code__.co_freevars)
    names = tuple(METHOD_STAND_INS.get(x, x) for x in function.__code__.co_names)
    code = function.__code__.replace(co_names=names)
    twin = FunctionType(code, dict(vars(outside)), None, function.__defaults__, cells)
    twin.__kwdefaults__ = function.__kwdefaults__
    # Only the outermost function is called from Python; the rest compile sooner without wrappers.
    options: Any = {"no_cpython_wrapper": inner, "no_cfunc_wrapper": True, "forceinline": inner}
    if is_own(function):
        options["pipeline_class"] = StrictCompiler
    else:
        options["inline"] = getattr(function, "inline", "never")
    return numba.njit(twin, boundscheck=is_own(function), nogil=True, **options)


class Compiled:
    """For calls that all pass the same types. Finding them takes numba as long as 2,000 steps."""

    def __init__(self, function: Any) -> None:
        self.function, self.machine_code, doubtful[0] = compiled(function), None, 0

    def __call__(self, *arguments: Any) -> Any:
        if self.machine_code is None:
            with global_compiler_lock, warnings.catch_warnings():
                # Refuse a variable that may be read before it is set: numba would call it 0.
                vars(numba.config)["ALWAYS_WARN_UNINIT_VAR"] = 1
                warnings.simplefilter("ignore", NumbaWarning)
                warnings.filterwarnings("error", r"(?s).*uninitialized variable \w(?!.*numba[/\\])")
                self.machine_code = self.function.compile(tuple(map(numba.typeof, arguments)))
        result = self.machine_code(*arguments)  # type: ignore[misc]
        if doubtful[0]:
            raise ArithmeticError
        return result


def why_not_compiled(error: Exception) -> str:
    """One line in place of numba's pages."""
    if isinstance(error, Unfaithful):
        return str(error)
    if isinstance(error, ArithmeticError | LookupError | ValueError):
        return "it met a number that numba would mishandle"
    if unset := re.search(r"uninitialized variable (\w+)", str(error)):
        return f"`{unset[1]}` might be used before it is set"
    for file, line in re.findall(r'File "(.*)", line (\d+):', str(error)):
        code = linecache.getline(os.path.abspath(file), int(line)).strip()
        if code and not re.search(r"\b(numba|rlcourse.engine)[/\\]", file):
            return f"numba cannot compile line {line}, `{code}`"
    return "numba cannot compile this code"
