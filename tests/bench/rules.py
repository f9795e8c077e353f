"""What 200 rules add to a hook call that matches none of them, and the cost of a trial on history."""

import statistics
import subprocess
import sys
import tempfile
import time

from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from learnboard_tui.rules.trial import PastAction, PastWork
from learnboard_tui.sessions.steps import COMMAND, Step
from tests.bench.figure import Figure

ROUNDS = 31
# The handler's first call in a new process, imports included, but for what the ledger does anyway.
CALL = """
import sys, time
import learnboard_tui.agents.hook, learnboard_tui.shell.writes
from learnboard_tui.agents.clients.base import Event
from learnboard_tui.project import Project
project = Project(sys.argv[1], sandbox=sys.argv[1])
event = Event(sys.argv[2], "s", sys.argv[1], command="git status --short && ls -la src | head -20")
learnboard_tui.shell.programs.programs_run(event.command)
started = time.process_time()
from learnboard_tui.agents.handlers import rules
rules.handle(project, event)
print(time.process_time() - started)
"""


def measure():
    with tempfile.TemporaryDirectory() as folder:
        rules = Rules(Project(folder, sandbox=folder))
        for n in range(50):
            for trigger in (
                Trigger(f"git push remote{n}"),
                Trigger(f"tool{n} --force"),
                Trigger(f"deploy{n}", f"make check{n}"),
                Trigger(path=f"gen{n}/**"),
            ):
                rules.add(f"Rule number {n}, in about as many words as people write", trigger)
        figures = [
            Figure(f"200 rules, {when} a command that matches none", _call(folder, f"{when}-run"), "ms", 1)
            for when in ("before", "after")
        ]
    return [*figures, Figure("A trigger tried on 10,000 commands, at a keystroke", _keystroke(), "ms", 100)]


def _call(folder, kind):
    runs = (subprocess.check_output([sys.executable, "-c", CALL, folder, kind]) for _ in range(ROUNDS))
    return statistics.median(map(float, runs)) * 1000


def _keystroke():
    lines = ("git status && git push origin b{}", "cd api && uv run pytest -q t{} | tail", "ls src/{}")
    steps = (Step(COMMAND, n, text=lines[n % 3].format(n)) for n in range(10_000))
    history = PastWork(PastAction("s", "/shop", step) for step in steps)
    history.trial(Trigger("git"))
    started = time.process_time()
    history.trial(Trigger("git push"))
    return (time.process_time() - started) * 1000
