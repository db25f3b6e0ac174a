"""Which jobs would come out the same in another process, with nothing lost on the way."""

import sys
from collections.abc import Iterable
from importlib import import_module
from types import FunctionType
from typing import Any

import numpy as np

from rlcourse.engine.job import Job
from rlcourse.inspection.bytecode import home_of, is_library
from rlcourse.inspection.effects import only_computes
from rlcourse.inspection.reach import CONSTANTS, Reach
from rlcourse.worlds.making import layers

_HARMLESS = ["random", "_random", "gymnasium", "copy", "dataclasses", "enum", "abc", "statistics"]
_HARMLESS += ["heapq", "_heapq", "bisect", "_bisect", "rlcourse.worlds", "rlcourse.exact"]
_WRITING = ("save", "dump", "tofile", "write")
_SEEDING = {"seed", "default_rng", "Generator", "RandomState", "Random"}


class Stays(BaseException):
    """This work belongs in the kernel. It passes any `except Exception` in the learner's code."""


def admit(job: Job) -> None:
    plan = job.plan
    if not plan.settings["fast"]:
        raise Stays("fast=False")
    if plan.world.frozen is None:
        raise Stays("the environment cannot be copied")
    for reach in job.reach, job.scheduling:
        used = [name for name, _ in reach.opaque]
        used += [_name(x) for x in reach.libraries if not only_computes(x, _HARMLESS)]
        used += [x for x in reach.attributes if x.startswith(_WRITING)]
        if used:
            raise Stays(f"the code uses `{min(used)}`")
        if reach.written:
            raise Stays(f"the code changes `{min(reach.written)}`")
    if plan.is_loop:  # a fixed seed is found by comparing runs, which must be in one process
        loop = Reach(plan.algorithm)
        if seeding := _SEEDING & {*loop.attributes, *map(_name, loop.libraries)}:
            raise Stays(f"the loop uses `{min(seeding)}`")


def check_unchanged(job: Job) -> None:
    """Some changes cannot be read off the code, such as those to a list handed to a helper."""
    if changed := job.start.changes(undo=True):
        raise Stays(f"the code changes `{changed[0]}`")


def _name(thing: Any) -> str:
    return getattr(thing, "__name__", home_of(thing))


def imported_by(job: Job) -> list[str]:
    """The modules that a worker imports for itself, and that a learner may have patched."""
    homes = {home_of(kind) for layer in layers(job.plan.env) for kind in type(layer).__mro__}
    homes |= set(map(home_of, job.reach.functions))
    installed = [x for x in homes if is_library(x) or x.startswith("rlcourse.")]
    return sorted(x for x in installed if x.partition(".")[0] not in sys.stdlib_module_names)


def fingerprint(modules: Iterable[str]) -> dict[str, str]:
    """Each module's code and plain data, which are alike in two processes unless one is patched."""
    return {name: repr(_essence(import_module(name), name)) for name in modules}


def _essence(thing: Any, module: str) -> Any:
    if isinstance(thing, FunctionType):
        code = thing.__code__
        numbers = [x for x in code.co_consts if isinstance(x, CONSTANTS)]
        return code.co_code, code.co_names, numbers, _essence(thing.__defaults__, module)
    if isinstance(thing, list | tuple):
        return [_essence(part, module) for part in thing]
    if isinstance(thing, dict):
        return {key: _essence(x, module) for key, x in thing.items() if isinstance(key, CONSTANTS)}
    if thing is sys.modules[module] or (isinstance(thing, type) and thing.__module__ == module):
        own = vars(thing).items()
        return {
            k: _essence(x, module) for k, x in own if k[0] != "_" or isinstance(x, FunctionType)
        }
    if isinstance(thing, np.ndarray):
        return thing.tobytes()
    if isinstance(thing, type):
        return thing.__module__, thing.__name__
    return thing if isinstance(thing, CONSTANTS) else None
