"""Long work, done in a child process: reading a long history, or counting what waits for review.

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
from functools import partial
from subprocess import DEVNULL, PIPE, Popen

Progress = Callable[[int, int], None]
Job = Callable[[Progress, Callable[[], bool]], object]
"""It can be pickled, stops when its second argument says so, and may be run again after that."""

SECONDS_ON_A_THREAD = 0.5
# -P keeps the working directory, which may be a clone, off the module path.
_CHILD = (sys.executable, "-P", "-m", "learnboard_tui.ui.live.child")
_POLL_SECONDS = 0.1


def work_off(job: Job, progress: Progress, stopping: threading.Event) -> bool:
    """Run a job here if it is short, and else in a child. True if that was needed.

    The caller meets the child's faults when it next runs the job.
    """
    limit, is_long = time.thread_time() + SECONDS_ON_A_THREAD, False

    def enough() -> bool:
        nonlocal is_long
        is_long = time.thread_time() >= limit
        return is_long or stopping.is_set()

    job(progress, enough)
    if is_long and not stopping.is_set():
        progress(0, 1)
        run_in_child(job, progress, stopping)
    return is_long


def run_in_child(job: Job, progress: Progress, stopping: threading.Event) -> None:
    """Run a job in a child, until it ends or `stopping` is set. The child's faults are not reported."""
    with contextlib.suppress(OSError), Popen(_CHILD, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as child:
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


def call_in_child(
    function: Callable[..., object], *arguments: object, stopping: threading.Event | None = None
) -> None:
    """Wait for a call whose memory the board would never give back. It leaves its results in files."""
    job = partial(_call, partial(function, *arguments))
    run_in_child(job, lambda _done, _total: None, stopping or threading.Event())


def _call(call: Callable[[], object], *_: object) -> None:
    call()


def _serve() -> None:
    latest = b"\n"

    def note(done: int, total: int) -> None:
        nonlocal latest
        latest = b"%d %d\n" % (done, total)

    def speak() -> None:
        """Report the progress, and exit once the board is gone. All that a job writes is atomic."""
        with contextlib.suppress(OSError):
            while os.write(1, latest):
                time.sleep(_POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=speak, daemon=True).start()
    job: Job = pickle.load(sys.stdin.buffer)
    job(note, lambda: False)


if __name__ == "__main__":
    _serve()
