"""The prompt hook and the briefing on large memories, through the installed command, against Node."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.project import Project
from tests.bench.facts import fill, sentences
from tests.bench.figure import Figure
from tests.bench.hook import Installed, milliseconds
from tests.loop.books import CASES, write_book

ROUNDS = 51
LESSONS = 2000
FACTS = 10_000
TARGETS = {"Briefing": 2.0}


def measure() -> list[Figure]:
    node = shutil.which("node")
    if node is None:
        raise RuntimeError("The baseline is `node -e ''`; put Node on PATH.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = {"PATH": path, "HOME": str(folder), "LEARNBOARD_HOME": str(folder / "home")}
        installed = Installed(folder / "shop", environment)
        project = Project(installed.root, sandbox=environment["LEARNBOARD_HOME"])
        facts = sentences(FACTS)
        fill(project, facts)
        book = write_book(installed.root, [CASES["lessons"]["cors"], *sentences(LESSONS - 1, seed=2)])
        os.utime(book, (0, 0))  # What is derived from a file written this very moment is not kept.
        asks = f"preflight gets 401 from the CORS middleware when {facts[77]}"
        calls = {
            "Briefing": ("SessionStart", {"source": "startup"}, b"most trusted facts"),
            "Prompt hook, recalling": ("UserPromptSubmit", {"prompt": asks}, b"Facts:"),
            "Prompt hook, small talk": ("UserPromptSubmit", {"prompt": "thanks, go on"}, b""),
            "End of a turn": ("Stop", {}, b""),
        }
        times = {work: [] for work in ("node", *calls)}
        for number in range(ROUNDS):
            times["node"].append(milliseconds([node, "-e", ""], b"", b"", folder, environment))
            for work, (event, fields, expected) in calls.items():
                payload = installed.agent.payload(event, session_id=f"{work} {number}", **fields)
                times[work].append(
                    milliseconds(installed.command, payload, expected, installed.root, environment)
                )
        assert Ledger(project).faults() == []
    baseline = min(times.pop("node"))
    return [
        Figure(
            f"{work}, {LESSONS:,} lessons and {FACTS:,} facts",
            min(each) / baseline,
            "x",
            at_most=TARGETS.get(work, 2.3),
            detail=f"{min(each):.1f} ms against {baseline:.1f} ms; {each[0]:.0f} ms the first time",
        )
        for work, each in times.items()
    ]
