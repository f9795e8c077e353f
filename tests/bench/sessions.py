"""Indexing and searching sessions: on generated transcripts, or on the home folder in BENCH_SESSIONS_HOME."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from learnboard_tui.project import Project
from learnboard_tui.sessions.store import Sessions
from tests.bench.figure import Figure, ratio
from tests.sessions.transcripts import START, Claude

_PROGRAM = str(Path(sys.executable).with_name("learnboard"))
_CLIENT_VARIABLES = ("CLAUDE_", "CODEX_", "GEMINI_", "COPILOT_", "XDG_")


def measure():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        root, many, long = scratch / "shop", scratch / "many", scratch / "long"
        (root / ".git").mkdir(parents=True)
        for number in range(1000):
            _work(Claude(many, root, f"s{number}", START + number * 1000), 5)
        yield from _cold(Path(os.environ.get("BENCH_SESSIONS_HOME", many)), root)
        _run(many, root, "session", "list")
        commands = (("session", "search", "w12 w40"), ("--version",))
        times = [[_run(many, root, *command)[0] for command in commands] for _ in range(9)]
        yield ratio("Search 1,000 sessions, to `--version`", *map(min, zip(*times, strict=True)), at_most=1.5)
        yield from _long(long, root)


def _cold(home, root):
    shutil.rmtree(Project(root).cache_dir, ignore_errors=True)
    ours, memory = _run(home, root, "session", "list", "--all-projects")
    start = time.process_time()
    for pattern in (".claude/projects/**/*.jsonl", ".codex/sessions/**/*.jsonl"):
        for path in home.glob(pattern):
            with path.open("rb") as file:
                sum(bool(json.loads(line)) for line in file if line.endswith(b"}\n"))
    yield ratio("Cold index, to `json.loads` of each line", ours, time.process_time() - start, at_most=3)
    yield Figure("Memory of a cold index", memory, "MB", at_most=200)


def _long(home, root):
    _work(Claude(home, root, "short"), 8)
    session = _work(Claude(home, root, "long"), 800)
    while session.path.stat().st_size < 500e6:
        session.run("cat log", "a line of a long log\n" * 50_000)
    yield Figure("Memory for a 500 MB transcript", _run(home, root, "session", "list")[1], "MB", at_most=200)
    sessions = Sessions(Project(root), home=str(home))
    pages = [min(_page_time(sessions, name) for _ in range(9)) for name in ("long", "short")]
    yield ratio("Open 5,000 steps, to 50", *pages, at_most=2)
    if os.path.exists("/proc/self/io"):
        session.prompt("One more turn").run("ls")
        before = _bytes_read()
        sessions.refresh()
        yield Figure(
            "Read after a new turn of that transcript, with the index", _bytes_read() - before, "MB", 5
        )


def _work(session, turns):
    """Turns of six steps, with about the sizes that real ones have."""
    chance = random.Random(session.name)

    def words(count):
        return " ".join(f"w{int(chance.paretovariate(0.4)) % 20_000}" for _ in range(count))

    code = "".join(f'\tvalue{line} := compute("{words(4)}")\n' for line in range(250))
    for _ in range(turns):
        session.prompt(words(25)).call("Read", file_path="a.go").result(code, file={"content": code})
        session.call("Edit", file_path="a.go", old_string=words(40), new_string=words(60))
        session.result("Updated", originalFile=code)
        session.run(f"rg {words(12)}", code[:3000]).run("go test ./...", "--- FAIL: TestA\n" + code[:500], 1)
        session.reply(words(60))
    return session


def _run(home, root, *arguments):
    """The processor time and the peak megabytes of a fresh process."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(_CLIENT_VARIABLES)
    }
    with subprocess.Popen(
        [_PROGRAM, *arguments], cwd=root, env={**environment, "HOME": str(home)}, stdout=subprocess.DEVNULL
    ) as process:
        _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    return used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def _page_time(sessions, name):
    start = time.process_time()
    assert len(sessions.timeline(sessions.get(name), 0, 40)) == 40
    return time.process_time() - start


def _bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1]) / 1e6
