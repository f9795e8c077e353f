"""The process that the hook leaves behind to read sessions."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from learnboard_tui.basics.files import FileLock, LockTimeoutError
from learnboard_tui.loop.keeper import keep_sessions
from learnboard_tui.sessions import database
from learnboard_tui.sessions.keeping import indexer
from learnboard_tui.sessions.store import Sessions
from tests.sessions.test_store import stored
from tests.sessions.transcripts import Claude


def running_lock(project):
    os.makedirs(f"{project.cache_dir}/keeper", exist_ok=True)
    return FileLock(f"{project.cache_dir}/keeper/running")


def turn_off(root):
    (root / ".learnboard").mkdir(exist_ok=True)
    (root / ".learnboard/config.toml").write_text("history = false")


@pytest.mark.parametrize("opts_out", [False, True])
def test_one_waits_for_a_running_one_and_the_rest_leave(opts_out, home, root, project):
    Claude(home, root).prompt("Persimmon")
    with ThreadPoolExecutor(4) as pool, running_lock(project):
        ended = as_completed([pool.submit(keep_sessions, project) for _ in range(4)], 30)
        assert [type(next(ended).exception()) for _ in range(3)] == [LockTimeoutError] * 3
        if opts_out:
            turn_off(root)
    assert next(ended).exception() is None
    assert os.path.exists(database.folder_in(project.data_dir)) != opts_out


def test_it_stops_when_the_user_opts_out_meanwhile(home, root, project, monkeypatch):
    for name in ("s1", "s2"):
        Claude(home, root, name).prompt("Persimmon")
    read, read_on = [], indexer.read_on

    def read_and_opt_out(*arguments):
        read.append(read_on(*arguments))
        turn_off(root)
        return read[-1]

    monkeypatch.setattr(indexer, "read_on", read_and_opt_out)
    keep_sessions(project)
    assert len(read) == 1
    assert b"persimmon" not in stored(home).lower()


@pytest.mark.slow
def test_a_waiting_one_holds_none_of_the_hooks_pipes(home, root, project):
    Claude(home, root).prompt("Persimmon")
    start = (
        "import sys; from learnboard_tui.loop.keeper import Project, start_keeper;"
        "start_keeper(Project(sys.argv[1]), 'claude')"
    )
    with running_lock(project):
        subprocess.run([sys.executable, "-c", start, root], capture_output=True, check=True, timeout=30)
        assert Sessions(project).list() == []
    deadline = time.monotonic() + 60
    while not Sessions(project).list() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert Sessions(project).get("s1").title == "Persimmon"
