"""How many cores and how much memory this process may really use."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil
from threadpoolctl import ThreadpoolController

MAX_BYTES = 4 * 2**30
_QUOTA = Path("/sys/fs/cgroup/cpu.max")  # a container's share, such as "100000 100000"
_on_one_thread = False


class TooLarge(ValueError):
    """A job needs more memory than it may have."""


def usable_cores() -> int:
    """Fewer than `os.cpu_count()` under taskset, in a container, or on Binder or a JupyterHub."""
    affinity = getattr(os, "sched_getaffinity", None)
    limits: list[float] = [len(affinity(0)) if affinity else os.cpu_count() or 1]
    if hub_limit := os.environ.get("CPU_LIMIT"):
        limits.append(float(hub_limit))
    if _QUOTA.exists():
        quota, period = _QUOTA.read_text().split()
        if quota != "max":
            limits.append(int(quota) / int(period))
    return max(1, int(min(limits)))


def _session_bytes() -> float:
    """Binder and JupyterHub say what a session may use."""
    return float(os.environ.get("MEM_LIMIT") or "inf")


def spare_bytes() -> int:
    """What workers may take: half of what the server and all its kernels leave free."""
    server = psutil.Process().parent() or psutil.Process()
    used = 0
    for process in server, *server.children():
        with suppress(psutil.Error):  # it has just ended, or is someone else's
            used += process.memory_info().rss
    return int(max(0, min(psutil.virtual_memory().available, _session_bytes() - used)) / 2)


def check_bytes(size: int, what: str, remedy: str) -> None:
    limit = min(MAX_BYTES, _session_bytes() / 2)  # the kernel itself needs a good part
    if size > limit:
        raise TooLarge(
            f"{what} would take {size / 2**30:,.3g} GB, over the memory limit of "
            f"{limit / 2**30:.3g} GB. Use fewer {remedy}, or a smaller problem."
        )


class MemoryWatch:
    """Not all can be foreseen: the number of episodes, or what a rule's `memory` will hold."""

    def __init__(self, processes: int = 1) -> None:
        self.processes, self.at_first, self.due = processes, 0, 0.0

    def check(self) -> None:
        if (now := time.monotonic()) >= self.due:
            self.due, used = now + 0.1, psutil.Process().memory_info().rss
            self.at_first = self.at_first or used
            grown = (used - self.at_first) * self.processes
            check_bytes(grown, "What training keeps", "steps or seeds")


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def small_network_mode() -> Iterator[None]:
    """If torch is loaded: one thread, since more only get in each other's way at this size.

    And no denormal numbers: Adam's averages for a dead ReLU decay into them, and they are slow.
    """
    global _on_one_thread
    if _on_one_thread or not (torch := sys.modules.get("torch")):
        yield
        return
    threads, _on_one_thread = torch.get_num_threads(), True
    try:
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        with _blas().limit(limits=1):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
        _on_one_thread = False
