"""What a long job shows: a progress bar, its notes, and a little of what it prints."""

import html
import io
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import psutil
from IPython import get_ipython
from IPython.display import DisplayHandle

from rlcourse.inspection.blame import explaining_none
from rlcourse.machine import check_bytes

QUIET_SECONDS = 1.0  # a job shorter than this shows no bar
MAX_LINES = 200


class Report(io.TextIOBase):
    """It also stands in for stdout, as millions of printed lines would freeze the browser."""

    def __init__(self, title: str) -> None:
        self.title, self.stream, self.started = title, sys.stdout, time.monotonic()
        self.due, self.memory, self.room = self.started, 0, float(MAX_LINES)
        self.said = {""}
        self.handle: DisplayHandle | None = None

    def progress(self, part: int, parts: int, share: float) -> None:
        now, share = time.monotonic(), (part + share) / parts
        if now < self.due or not share:
            return
        # Not all can be foreseen: the number of episodes, or what a rule's `memory` will hold.
        self.due, memory = now + 0.1, psutil.Process().memory_info().rss
        self.memory = self.memory or memory
        check_bytes(memory - self.memory, "What training keeps", "steps or seeds")
        if (spent := now - self.started) >= QUIET_SECONDS:
            left = f", about {spent * (1 / share - 1):.0f} s left" if share > 0.02 else ""
            self.show(f"{self.title}: {share:.0%}{left}", share)

    def show(self, text: str, share: float = 0) -> None:
        markup = f'<progress value="{share:.3f}"></progress> {html.escape(text)}'
        bundle = {"text/html": markup, "text/plain": text} if text else {}
        if self.handle:
            self.handle.update(bundle, raw=True)
        elif text and hasattr(get_ipython(), "kernel"):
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


@contextmanager
def reporting(title: str) -> Iterator[Report]:
    report = Report(title)
    try:
        with redirect_stdout(report), explaining_none():
            yield report
    finally:
        report.show("")
