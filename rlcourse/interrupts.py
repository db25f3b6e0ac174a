"""Keep Interrupt out of imports: a library that is half imported stays broken until a restart."""

import _thread
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

PATIENCE = 600  # tenths of a second, after which even an import is interrupted
_waited = 0


def _interrupt(number: int, frame: FrameType | None) -> None:
    global _waited
    importing = any(
        "importlib" in each.f_code.co_filename for each, _ in traceback.walk_stack(frame)
    )
    _waited = _waited + 1 if importing and _waited < PATIENCE else 0
    if not _waited:
        raise KeyboardInterrupt
    again = threading.Timer(0.1, _press_again)
    again.daemon = True
    again.start()


def _press_again() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main()
    else:  # a real signal also wakes a thread that is asleep
        os.kill(os.getpid(), signal.SIGINT)


@contextmanager
def interruptible() -> Iterator[None]:
    """Interrupt works here, once any import is over. Between cells a kernel would ignore it."""
    usual = (signal.default_int_handler, signal.SIG_IGN)
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) not in usual
    ):
        yield
        return
    before = signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def guard_cells() -> None:
    """In a notebook, do the same for the rest of this cell and for every later one."""

    def install() -> None:
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, _interrupt)

    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and threading.current_thread() is threading.main_thread():
        install()
        shell.events.register("pre_execute", install)  # the kernel puts its own back each time
