"""Ending a process that takes too long, wherever it is stuck. The hook imports this, so it stays light."""

from __future__ import annotations

import _thread
import os
import signal
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_GRACE_SECONDS = 2.0
_unstarted: list[Callable[[], None]] = []


def exit_after(seconds: float, last_words: Callable[[], object]) -> None:
    """After that time, call `last_words` and exit with 0. Only for a process that ends by itself.

    A signal ends a loop, a read, a wait or a regular expression. Windows has no such signal: there a thread
    does it, and the interpreter's watchdog ends a regular expression later, with exit 1.
    """
    once, end = _thread.allocate_lock(), time.monotonic() + seconds

    def expire(*_: object) -> None:
        try:
            # The signal comes again, should the last words wait for a lock that it has interrupted.
            if once.acquire(timeout=_GRACE_SECONDS / 2):
                last_words()
        finally:
            os._exit(0)

    def wait() -> None:
        time.sleep(max(end - time.monotonic(), 0))
        expire()

    _unstarted.append(wait)
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, seconds, _GRACE_SECONDS)
    else:
        import faulthandler

        watch_from_a_thread()
        nowhere = os.open(os.devnull, os.O_WRONLY)
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, file=nowhere, exit=True)


def watch_from_a_thread() -> None:
    """Have the deadline, if there is one, also end work that heeds no signal, such as a query."""
    if _unstarted:
        _thread.start_new_thread(_unstarted.pop(), ())  # `threading` would wait for it to start.
