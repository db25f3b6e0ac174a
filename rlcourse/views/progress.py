"""What a long job shows: a progress bar and a curve, its notes, and a little of what it prints."""

import html
import io
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from IPython import get_ipython
from IPython.display import DisplayHandle

from rlcourse.engine.job import Job
from rlcourse.inspection.blame import explaining_none
from rlcourse.machine import MemoryWatch
from rlcourse.views.growing import growing_curve

QUIET_SECONDS = 1.0  # a job shorter than this shows no bar
MAX_LINES = 200


class Report(io.TextIOBase):
    """It also stands in for stdout, as millions of printed lines would freeze the browser."""

    def __init__(self, title: str) -> None:
        self.title, self.stream, self.started = title, sys.stdout, time.monotonic()
        self.due, self.room, self.memory = (
            self.started + QUIET_SECONDS,
            float(MAX_LINES),
            MemoryWatch(),
        )
        self.said = {""}
        self.handle: DisplayHandle | None = None

    def progress(self, share: float, job: Job) -> None:
        if not share:
            return
        self.memory.check()
        if (now := time.monotonic()) >= self.due:
            spent = now - self.started
            left = f", about {spent * (1 / share - 1):.0f} s left" if share > 0.02 else ""
            curve = growing_curve(job) if _in_notebook() else ""
            self.show(f"{self.title}: {share:.0%}{left}", share, curve)
            self.due = now + max(0.2, 100 * (time.monotonic() - now))  # 1% of the time at most

    def show(self, text: str, share: float = 0, curve: str = "") -> None:
        bar = f'<span><progress value="{share:.3f}"></progress> {html.escape(text)}</span>'
        markup = f'<div style="display: flex; flex-wrap: wrap; gap: 1em">{curve}{bar}</div>'
        bundle = {"text/html": markup, "text/plain": text} if text else {}
        if self.handle:
            self.handle.update(bundle, raw=True)
        elif text and _in_notebook():
            self.handle = DisplayHandle()
            self.handle.display(bundle, raw=True)
        elif sys.stderr.isatty():
            print(f"\r{text:<70}\r", end="", file=sys.stderr)

    def note(self, text: str) -> None:
        if text not in self.said:
            self.said.add(text)
            print(text, file=self.stream)

    def write(self, text: str) -> int:
        if self.room > 0:
            self.stream.write(text)
            self.room -= max(text.count("\n"), len(text) / 200)
            if self.room <= 0:
                self.stream.write("\n[Training goes on, but the rest of its output is left out.]\n")
        return len(text)


def _in_notebook() -> bool:
    return hasattr(get_ipython(), "kernel")


@contextmanager
def reporting(title: str) -> Iterator[Report]:
    report = Report(title)
    try:
        with redirect_stdout(report), explaining_none():
            yield report
    finally:
        report.show("")
