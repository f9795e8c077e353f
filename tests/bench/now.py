"""The board with 50 projects: its launch on Now, its idling there, and switching. Linux only."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from learnboard_tui.basics import registry
from learnboard_tui.project import Project
from learnboard_tui.sessions.steps import COMMAND, Step
from tests.bench.board import (
    BASELINE,
    LEARNBOARD,
    ROUNDS,
    SIZE,
    launch,
    megabytes,
    stat_numbers,
    write_lessons,
    write_session,
)
from tests.bench.figure import Figure, ratio
from tests.bench.idle import STEP_SECONDS, processor_share
from tests.terminal import Terminal

PROJECTS = 50
RUNNING = 5


def make_projects(folder):
    """Each has 34 lessons and 4 sessions, which are in `home` beside them."""
    for number in range(PROJECTS):
        root = folder / f"project-{number:02}"
        write_lessons(root, 34)
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
        for each in range(4):
            write_session(root, f"{number}-{each}", 20, time.time() - 1e5 - 100 * number)
        registry.remember(Project(root), seen=time.time() - 100 * number)


def wait_for_counts(terminal):
    """Child processes count what waits for review in each project, once."""
    before = None
    while before != (spent := stat_numbers(terminal)[16]):
        before = spent
        time.sleep(6)


def idling(terminal, folder):
    """The share of a core while the sessions wait, and while each of them works."""
    roots = sorted(folder.glob("project-*"))[:RUNNING]
    sessions = [write_session(root, f"running-{root.name}", 20, time.time() - 20) for root in roots]

    def step():
        for each in sessions:
            each.add(Step(COMMAND, time.time(), text=f"cat {each.next_id}", output="a line", exit_code=0))

    terminal.until(lambda: terminal.tmux("capture-pane", "-p").count("● working") == RUNNING, 60)
    return processor_share(terminal), processor_share(terminal, step)


def switching(terminal):
    """Seconds for a switch; megabytes and threads after one round of the projects, and after three."""
    times, held = [], []
    terminal.press("]")
    terminal.sees("first row")
    for _ in range(3):
        for number in range(1, PROJECTS + 1):
            started = time.perf_counter()
            terminal.press("]")
            terminal.sees(f" project-{number % PROJECTS:02} ")
            times.append(time.perf_counter() - started)
            time.sleep(0.15)
        time.sleep(3)
        held.append((megabytes(terminal), stat_numbers(terminal)[20]))
    return statistics.median(times), held[0], held[-1]


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.path.realpath(scratch))
        make_projects(folder)
        home = folder / "home"
        command = ["env", f"HOME={home}", LEARNBOARD]
        with Terminal(*command, size=SIZE, cwd=home) as terminal:
            terminal.sees("project-00")
            terminal.sees("to reflect on")
            wait_for_counts(terminal)
            waiting, working = idling(terminal, folder)
            memory = megabytes(terminal)
            switch, first, last = switching(terminal)
        kinds = ((BASELINE,), (command, home, "project-00"), (command, folder / "project-00"))
        rounds = [[launch(*kind)[0] for kind in kinds] for _ in range(ROUNDS)]
        bare, now, inside = map(min, zip(*rounds, strict=True))
        settled = launch(*kinds[1], settle=4)[1]
    return [
        ratio(f"Launch on Now with {PROJECTS} projects", now, bare, 1.2),
        Figure("Memory once settled there", settled, "MB", 50),
        ratio("Launch on Lessons in one of them", inside, bare, 1.2),
        Figure(f"Memory on Now after following {RUNNING} sessions", memory, "MB"),
        Figure(f"Idle on Now with {RUNNING} sessions running; share of a core", waiting, "%", 1),
        Figure(f"The same, with a step in each every {STEP_SECONDS} s", working, "%"),
        ratio("A switch of project, against a bare launch", switch, bare, 1),
        Figure(
            "Growth over 100 switches",
            last[0] - first[0],
            "MB",
            3,
            detail=f"{first[0]:.1f} MB to {last[0]:.1f} MB",
        ),
        Figure("Threads gained over them", last[1] - first[1], "", 2, detail=f"{first[1]} to {last[1]}"),
    ]
