"""Send a job to another process with the learner's newest code, and bring its results back."""

import io
import linecache
import pickle
import sys
import threading
import uuid
from contextlib import ExitStack, redirect_stdout
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from rlcourse.engine.choosing import run
from rlcourse.engine.job import Job, SeedResult
from rlcourse.engine.settings import SCHEDULED
from rlcourse.engine.workers.admitting import (
    Stays,
    admit,
    check_unchanged,
    fingerprint,
    imported_by,
)
from rlcourse.inspection.bytecode import home_of, is_own
from rlcourse.inspection.reach import GLOBAL_GENERATORS
from rlcourse.machine import MemoryWatch

_THIS_PROCESS = uuid.uuid4()
_one_at_a_time = threading.Lock()  # a cluster's worker has threads, but one set of global luck


class Parcel(cloudpickle.Pickler):
    """`data` is for `train_parcel`. `processes` is how many share this machine's memory."""

    def __init__(self, job: Job, processes: int = 1) -> None:
        admit(job)
        super().__init__(file := io.BytesIO())
        self.job, self.originals = job, list(job.plan.world.shared)
        self._registered = ExitStack()
        if any(callable(job.plan.settings.get(name)) for name in SCHEDULED):
            job.plan.schedule  # noqa: B018 (worked out once, in case it draws random numbers)
        try:
            with self._registered:
                self.dump((job.plan, job.seeds, processes))
                code = [x.__code__ for x in self.originals if isinstance(x, FunctionType)]
                cells = {x.co_filename: linecache.getlines(x.co_filename) for x in code}
                self.dump((self.originals[:], cells))
        except Exception as error:
            raise Stays(f"the code cannot be sent ({error})") from None
        self.data = pickle.dumps((_THIS_PROCESS, fingerprint(imported_by(job)), file.getvalue()))

    def reducer_override(self, thing: Any) -> Any:
        for i, generator in enumerate(GLOBAL_GENERATORS):
            if thing is generator:
                return _global_generator, (i,)
        if is_own(thing) and home_of(thing).partition(".")[0] != "rlcourse":
            self.originals.append(thing)
            # A worker that imported the learner's own file would never see an edit to it.
            name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
            if name in sys.modules and name not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module := sys.modules[name])
                self._registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return super().reducer_override(thing)

    def opened(self, reply: bytes) -> list[SeedResult]:
        """The results refer to the learner's own classes, and not to copies of them."""
        reader = pickle.Unpickler(io.BytesIO(reply))
        reader.persistent_load = [*self.originals, *GLOBAL_GENERATORS].__getitem__  # type: ignore[assignment]
        results, notes = reader.load()
        for note in notes:
            self.job.note(note)
        return results


def _global_generator(index: int) -> Any:
    return GLOBAL_GENERATORS[index]


class _Reply(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, originals: list[Any]) -> None:
        super().__init__(file)
        self.places = {id(x): i for i, x in enumerate([*originals, *GLOBAL_GENERATORS])}

    def persistent_id(self, thing: Any) -> int | None:
        return self.places.get(id(thing))


def train_parcel(data: bytes) -> bytes | str:
    """What a worker does. It returns its reply, or else why the kernel must do the work."""
    try:
        with _one_at_a_time:
            return _train(*pickle.loads(data))
    except Stays as reason:
        return str(reason)
    except Exception as error:  # a mistake will be raised again in the kernel, with its line
        return f"it failed there ({error!r})"


def _train(sender: uuid.UUID, libraries: dict[str, str], contents: bytes) -> bytes:
    if sender == _THIS_PROCESS:
        raise Stays("the workers are threads of this process")
    for name, found in fingerprint(libraries).items():
        if found != libraries[name]:
            raise Stays(f"the worker's `{name}` differs from this one")
    reader = pickle.Unpickler(io.BytesIO(contents))
    (plan, seeds, processes), (originals, cells) = reader.load(), reader.load()
    linecache.cache.update({name: (0, None, lines, name) for name, lines in cells.items()})
    if plan.has_network:
        import_module("torch")  # before memory is measured
    notes, memory = list[str](), MemoryWatch(processes)
    job = Job(plan, seeds, lambda _: memory.check(), notes.append)
    with redirect_stdout(printed := io.StringIO()):
        results = run(job)
    if printed.tell():  # as a library's environment may
        raise Stays("the code prints")
    check_unchanged(job)
    _Reply(file := io.BytesIO(), originals).dump((results, notes))
    return file.getvalue()
