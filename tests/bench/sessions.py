"""Indexing and searching sessions: on generated transcripts, or on the home folder in BENCH_SESSIONS_HOME."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from learnboard_tui.project import Project
from learnboard_tui.sessions.database import folder_in
from learnboard_tui.sessions.store import Sessions
from tests.bench.figure import Figure, ratio
from tests.sessions.transcripts import START, Claude

_PROGRAM = str(Path(sys.executable).with_name("learnboard"))
_CLIENT_VARIABLES = ("CLAUDE_", "CODEX_", "GEMINI_", "COPILOT_", "XDG_")


def measure():
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, LEARNBOARD_HOME=folder):
        scratch = Path(folder).resolve()
        root, many, long = scratch / "shop", scratch / "many", scratch / "long"
        (root / ".git").mkdir(parents=True)
        for number in range(250):
            _work(Claude(many, root, f"s{number}", START + number * 1000), 20)
        home = Path(os.environ.get("BENCH_SESSIONS_HOME", many))
        yield from _cold(home, root)
        yield from _trial(home, root)
        yield from _search(scratch / "kept", root)
        yield from _long(long, root)


def _cold(home, root):
    shutil.rmtree(_store(root), ignore_errors=True)
    ours, memory = _run(home, root, "session", "list", "--all-projects")
    start = time.process_time()
    for pattern in (".claude/projects/**/*.jsonl", ".codex/sessions/**/*.jsonl"):
        for path in home.glob(pattern):
            with path.open("rb") as file:
                sum(bool(json.loads(line)) for line in file if line.endswith(b"}\n"))
    yield ratio("Cold index, to `json.loads` of each line", ours, time.process_time() - start, at_most=2.5)
    yield Figure("Memory of a cold index", memory, "MB", at_most=200)
    count = len(Sessions(Project(root), all_projects=True).list(automated=True))
    yield Figure(
        "A kept session", sum(each.stat().st_size for each in _store(root).iterdir()) / count / 1e3, "kB", 100
    )


def _trial(home, root):
    """In the project that has the most commands."""
    commands = Counter()
    for each in Sessions(Project(root), all_projects=True).list():
        commands[each.root] += each.commands
    busiest = next(folder for folder, _ in commands.most_common() if os.path.isdir(folder))
    work = f"A rule's first trial on {commands[busiest]:,} commands"
    yield _to_version(work, home, busiest, ("rule", "test", "--command", "git push"), 3)


def _search(home, root):
    """Claude Code has cleaned up all but the last month's."""
    shutil.rmtree(_store(root))
    paths = [
        _work(Claude(home, root, f"s{number}", START + number * 1000), 1, 3).path for number in range(10_000)
    ]
    for path in paths[:-300]:
        os.utime(path, (START, START))
    _run(home, root, "session", "list")
    for path in paths[:-300]:
        path.unlink()
    _run(home, root, "session", "list")
    yield _to_version("Search 10,000 kept sessions", home, root, ("session", "search", "w12 w40"), 1.5)
    yield _to_version("A handoff among them", home, root, ("session", "handoff", "s5000"), 1.5)


def _to_version(work, home, root, command, at_most):
    times = [[_run(home, root, *each)[0] for each in (command, ("--version",))] for _ in range(9)]
    return ratio(f"{work}, to `--version`", *map(min, zip(*times, strict=True)), at_most=at_most)


def _store(root):
    return Path(folder_in(Project(root).data_dir))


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


def _work(session, turns, lines=250):
    """Turns of six steps, with about the sizes that real ones have."""
    chance = random.Random(session.name)

    def words(count):
        return " ".join(f"w{int(chance.paretovariate(0.4)) % 20_000}" for _ in range(count))

    code = "".join(f'\tvalue{line} := compute("{words(4)}")\n' for line in range(lines))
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
