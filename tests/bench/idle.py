"""A board that is left open: its use of the processor, and of memory over many reloads. Linux only."""

import os
import tempfile
import time
from pathlib import Path

from learnboard_tui.agents.demo.scratch import copy_sample
from tests.bench.board import (
    LEARNBOARD,
    SIZE,
    at_home,
    megabytes,
    process_file,
    row,
    write_lessons,
    write_session,
)
from tests.bench.figure import Figure
from tests.terminal import Terminal

IDLE_SECONDS = 40
WARM_UP = 1000
RELOADS = 10_000


def processor_share(root):
    def spent():
        user, system = process_file(terminal, "stat").rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    write_session(root, "running", 50, time.time() - 50)
    with Terminal(*at_home(root), size=SIZE, cwd=root) as terminal:
        terminal.sees("● claude")
        terminal.press(*"234567891/")
        time.sleep(5)
        before = spent()
        time.sleep(IDLE_SECONDS)
        return 100 * (spent() - before) / IDLE_SECONDS


def growth(root):
    write_lessons(root, 33)
    path = root / "LEARNING.md"
    text, sizes = path.read_text(), []
    with Terminal(LEARNBOARD, size=SIZE, cwd=root) as terminal:
        terminal.sees("first row")
        for number in range(1, WARM_UP + RELOADS + 1):
            path.write_text(text + row(34, f"reload {number} is shown"))
            terminal.sees(f"reload {number} is shown")
            if number in (WARM_UP, WARM_UP + RELOADS):
                sizes.append(megabytes(terminal))
    return sizes


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        share = processor_share(Path(copy_sample(Path(scratch)).root))
        before, after = growth(Path(scratch, "reloaded"))
    return [
        Figure("Idle board, share of a core", share, "%", 1),
        # The allocator takes memory from the system a megabyte at a time.
        Figure(
            "Growth over 10,000 reloads", after - before, "MB", 1, detail=f"{before:.1f} MB to {after:.1f} MB"
        ),
    ]
