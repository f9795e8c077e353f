"""The first reading of a long history, in a child process.

On a thread it would hold the interpreter's lock for many seconds, and every key would wait for that.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable

Progress = Callable[[int, int], None]
Job = Callable[[Progress, Callable[[], bool]], object]
"""It can be pickled, stops when its second argument says so, and may be run again after that."""

SECONDS_ON_A_THREAD = 0.5
_CHILD = (sys.executable, "-P", "-m", "learnboard_tui.ui.live.backlog")
_POLL_SECONDS = 0.1


def work_off(job: Job, progress: Progress, stopping: threading.Event) -> bool:
    """Run a job here if it is short, and else in a child. True if that was needed.

    The child's faults are not reported. The caller meets them when it next runs the job.
    """
    limit, is_long = time.thread_time() + SECONDS_ON_A_THREAD, False

    def enough() -> bool:
        nonlocal is_long
        is_long = time.thread_time() >= limit
        return is_long or stopping.is_set()

    job(progress, enough)
    if is_long and not stopping.is_set():
        progress(0, 1)
        with contextlib.suppress(OSError):
            _in_a_child(job, progress, stopping)
    return is_long


def _in_a_child(job: Job, progress: Progress, stopping: threading.Event) -> None:
    from subprocess import DEVNULL, PIPE, Popen

    with Popen(_CHILD, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as child:
        assert child.stdin and child.stdout
        pickle.dump(job, child.stdin)
        child.stdin.flush()
        # It speaks at each poll, so that a stop is noticed here.
        for line in child.stdout:
            if stopping.is_set():
                child.kill()
                return
            if len(figures := line.split()) == 2:
                progress(*map(int, figures))


def _serve() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    latest = b"\n"

    def note(done: int, total: int) -> None:
        nonlocal latest
        latest = b"%d %d\n" % (done, total)

    def speak() -> None:
        """Writing fails once the board is gone. All that a job writes is in transactions."""
        with contextlib.suppress(OSError):
            while os.write(1, latest):
                time.sleep(_POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=speak, daemon=True).start()
    job(note, bool)


if __name__ == "__main__":
    _serve()
