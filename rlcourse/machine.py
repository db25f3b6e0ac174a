"""How many cores and how much memory this process may really use."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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


def check_bytes(size: int, what: str, remedy: str) -> None:
    # Binder and JupyterHub say what a session may use. The kernel itself needs a good part of it.
    limit = min(MAX_BYTES, float(os.environ.get("MEM_LIMIT") or "inf") / 2)
    if size > limit:
        raise TooLarge(
            f"{what} would take {size / 2**30:,.3g} GB, over the memory limit of "
            f"{limit / 2**30:.3g} GB. Use fewer {remedy}, or a smaller problem."
        )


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
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
        _on_one_thread = False
