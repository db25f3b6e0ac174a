"""This machine's worker processes: started when first needed, and kept for the next job."""

import os
import signal
import threading
import time
from concurrent.futures import Future
from typing import Any

import psutil

from rlcourse.engine.workers.parcels import train_parcel

IDLE_SECONDS = 300  # after which a worker gives its memory back
_ONE_CORE = dict.fromkeys(["CPU_LIMIT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
_executor: Any = None
_size = 0


def is_started() -> bool:
    return _size > 0


def start(size: int) -> None:
    """Have at least this many workers."""
    global _executor, _size
    if size > _size:
        # joblib.Parallel would not run one worker beside the kernel, which does its share too.
        from joblib.externals.loky import ProcessPoolExecutor

        stop()
        _executor = ProcessPoolExecutor(
            size, timeout=IDLE_SECONDS, initializer=_serve, initargs=(os.getpid(),), env=_ONE_CORE
        )
        _size = size


def submit(data: bytes) -> Future[bytes | str]:
    return _executor.submit(train_parcel, data)


def stop() -> None:
    """At once, whatever they are doing."""
    global _executor, _size
    executor, _executor, _size = _executor, None, 0
    if executor:
        executor.shutdown(kill_workers=True)


def _serve(kernel_id: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the kernel decides what an Interrupt stops
    threading.Thread(target=_die_with, args=(kernel_id,), daemon=True).start()


def _die_with(kernel_id: int) -> None:
    try:
        kernel = psutil.Process(kernel_id)
        while kernel.is_running() and kernel.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)
