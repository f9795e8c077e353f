"""Ending a process that takes too long, wherever it is stuck. The hook imports this, so it stays light."""

from __future__ import annotations

import _thread
import faulthandler
import os
import signal
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_GRACE_SECONDS = 2.0


def exit_after(seconds: float, last_words: Callable[[], object]) -> None:
    """After that time, call `last_words` and exit with 0. Only for a process that ends by itself.

    A thread ends a query, a read or a wait. A regular expression lets no thread run, but heeds a signal.
    Windows has no such signal, so there the interpreter's watchdog ends it later, with exit 1.
    """
    once = _thread.allocate_lock()

    def expire(*_: object) -> None:
        once.acquire()
        try:
            last_words()
        finally:
            os._exit(0)

    def wait() -> None:
        time.sleep(seconds)
        expire()

    _thread.start_new_thread(wait, ())  # `threading` would wait for it to start.
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, seconds + _GRACE_SECONDS / 4)
    else:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, file=nowhere, exit=True)
