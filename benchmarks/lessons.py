"""Run All, from a fresh kernel: python -m benchmarks.lessons [NN ...] [--before FOLDER]

Alone, it runs each solved lesson on one core. It prints the seconds to the first picture and to the
end, and the kernel's memory: its peak, and at the end what is its own and what is shared libraries.
With a checkout of an earlier commit, it races the learner's editions of both on two cores.
"""

import argparse
import os
import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbclient import NotebookClient

from benchmarks.timing import use_cores

HERE = Path(__file__).parents[1]


def run_all(path: Path, checkout: Path) -> tuple[float, float, list[int]]:
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("print(open('/proc/self/status').read())"))
    pictures: list[float] = []

    def after_cell(cell: Any, **_: Any) -> None:
        if any("image/png" in output.get("data", {}) for output in cell.outputs):
            pictures.append(time.perf_counter() - start)

    start, names = time.perf_counter(), os.environ | {"PYTHONPATH": str(checkout)}
    with TemporaryDirectory() as folder:  # a lesson may save files
        NotebookClient(notebook, on_cell_executed=after_cell).execute(cwd=folder, env=names)
    total = time.perf_counter() - start
    status = dict(re.findall(r"(\w+):\s+(\d+) kB", notebook.cells[-1].outputs[0].text))
    memory = [int(status[name]) // 1024 for name in ("VmHWM", "RssAnon", "RssFile")]
    return min(pictures, default=total), total, memory


def measure(names: list[str]) -> None:
    use_cores(1)
    print(f"{'first picture':>48}{'Run All':>10}{'peak':>10}{'own':>10}{'shared':>10}")
    for name in names:
        first, total, memory = run_all(HERE / "notebooks/solutions" / name, HERE)
        sizes = "".join(f"{size:>7} MB" for size in memory)
        print(f"{name:<34}{first:>12.1f} s{total:>8.0f} s{sizes}", flush=True)


def race(names: list[str], before: Path) -> None:
    use_cores(2)
    totals = [0.0, 0.0]
    for name in names:
        now, then = (run_all(x / "notebooks" / name, x)[1] for x in (HERE, before))
        totals = [totals[0] + now, totals[1] + then]
        print(f"{name:<38}{now:5.0f} s against {then:4.0f} s: {then / now:.2f}x", flush=True)
    print(f"In all: {totals[1] / totals[0]:.2f}x  (floor 1.8)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="NN")
    parser.add_argument("--before", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    names = sorted(path.name for path in HERE.glob("notebooks/*.ipynb"))
    names = [name for name in names if name.startswith(tuple(options.lessons) or "")]
    race(names, options.before.resolve()) if options.before else measure(names)


if __name__ == "__main__":
    main()
