"""Runs the learner's code in the background, where its errors and prints would be invisible."""

import io
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout

from rlcourse.inspection.blame import learners_line
from rlcourse.interrupts import interruptible
from rlcourse.machine import small_network_mode


class Printed(io.TextIOBase):
    """Keeps only the end of what is written to it."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-1000:]
        return len(text)

    def tail(self) -> str:
        return "\n".join(self.text.splitlines()[-4:])


@contextmanager
def supervised(printed: Printed) -> Iterator[None]:
    with ExitStack() as stack, redirect_stdout(printed), redirect_stderr(printed):
        # The kernel's message threads wait out this interval many times for each slider move.
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(0.0002)
        stack.enter_context(small_network_mode())
        stack.enter_context(interruptible())  # or an endless loop would hang the kernel
        yield


def error_text(error: BaseException) -> str:
    """The error, and the last line of the learner's own code that led to it."""
    message = "".join(traceback.format_exception_only(error)).strip()[:1000]
    if line := learners_line(error):
        return (
            message
            + "\nin {}, line {}:  {}\nMend that cell and run it, then press Reset.".format(*line)
        )
    return message
