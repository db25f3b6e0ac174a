"""What the benchmarks share: pinning to cores, and timing two sides in the same run."""

import os
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path

# DQN's settings in a race with a peer
EQUAL = {"lr": 1e-3, "batch_size": 64, "warmup": 500, "train_every": 1, "target_every": 100}
_CORES = sorted(os.sched_getaffinity(0))


def processor() -> str:
    return re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]


def use_cores(count: int) -> None:
    """Pin this process, and any that it starts (Linux only)."""
    if count > len(_CORES):
        raise SystemExit(f"This benchmark needs {count} cores.")
    os.sched_setaffinity(0, _CORES[:count])


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def rate(work: Callable[[], float], repeats: int = 3) -> float:
    """The median count a second, where `work` returns how many things it did."""
    rates = []
    for _ in range(repeats):
        start = time.perf_counter()
        rates.append(work() / (time.perf_counter() - start))
    return statistics.median(rates)


def compare(what: str, ours: float, theirs: float, goal: str = "") -> None:
    """Print two rates and their ratio."""
    goal = f"  (goal {goal})" if goal else ""
    print(f"{what:<52}{ours:>13,.0f} against {theirs:>11,.0f}: {ours / theirs:6.2f}x{goal}")
