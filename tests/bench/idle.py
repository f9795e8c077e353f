"""A board that is left open: its use of the processor, and of memory over many reloads. Linux only."""

import os
import tempfile
import time
from pathlib import Path

from learnboard_tui.agents.demo.scratch import copy_sample
from learnboard_tui.sessions.steps import COMMAND, Step
from tests.bench.board import (
    ALONE,
    SIZE,
    at_home,
    megabytes,
    row,
    stat_numbers,
    write_lessons,
    write_session,
)
from tests.bench.figure import Figure
from tests.terminal import Terminal

IDLE_SECONDS = 30
STEP_SECONDS = 10
WARM_UP = 2500
"""Enough new texts to fill the caches of bounded size, which are Rich's and the masking's."""
RELOADS = 10_000


def processor_share(terminal, meanwhile=lambda: None):
    """With what its child processes use."""

    def spent():
        return sum(map(stat_numbers(terminal).get, range(14, 18)))

    time.sleep(5)
    before = spent()
    for _ in range(IDLE_SECONDS // STEP_SECONDS):
        meanwhile()
        time.sleep(STEP_SECONDS)
    return 100 * (spent() - before) / os.sysconf("SC_CLK_TCK") / IDLE_SECONDS


def following(root):
    """On the timeline of a running session, with every tab built: while it waits, and while it works."""
    session = write_session(root, "running", 500, time.time() - 500)

    def step():
        session.add(Step(COMMAND, time.time(), text=f"cat {session.next_id}", output="a line", exit_code=0))

    with Terminal(*at_home(root), size=SIZE, cwd=root) as terminal:
        terminal.sees("● claude")
        terminal.press(*"234567891F")
        terminal.sees("500/500")
        return processor_share(terminal), processor_share(terminal, step)


def growth(root):
    write_lessons(root, 33)
    path = root / "LEARNING.md"
    text, sizes = path.read_text(), []
    with Terminal(*ALONE, size=SIZE, cwd=root) as terminal:
        terminal.sees("first row")
        for number in range(1, WARM_UP + RELOADS + 1):
            path.write_text(text + row(34, f"reload {number} is shown"))
            terminal.sees(f"reload {number} is shown")
            if number in (WARM_UP, WARM_UP + RELOADS):
                sizes.append(megabytes(terminal))
    return sizes


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        waiting, working = following(Path(copy_sample(Path(scratch)).root))
        before, after = growth(Path(scratch, "reloaded"))
    return [
        Figure("Idle, following a running session; share of a core", waiting, "%", 1),
        Figure(f"The same, with a step every {STEP_SECONDS} s", working, "%"),
        # The allocator takes memory from the system a megabyte at a time.
        Figure(
            "Growth over 10,000 reloads", after - before, "MB", 1, detail=f"{before:.1f} MB to {after:.1f} MB"
        ),
    ]
