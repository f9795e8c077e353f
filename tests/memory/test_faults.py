import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from learnboard_tui.memory.errors import StoreError
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.stores.hook_reader import HookFactReader
from learnboard_tui.project import Project
from tests.memory.fixtures import LONG, add, edges, found, only_sqlite, texts

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, limits and permissions")
OPEN = """
import itertools, os, sys
from learnboard_tui.errors import LearnboardError
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.stores.hook_reader import HookFactReader
from learnboard_tui.project import Project
facts = Facts(Project("."), use_model=False, author="test")
"""


def start(code, *arguments, before=()):
    command = [*before, sys.executable, "-c", OPEN + code, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def output(process):
    printed = process.communicate(timeout=120)[0]
    assert process.returncode == 0
    return printed.splitlines()


@pytest.mark.slow
def test_eight_processes_write_at_once_from_no_database(facts):
    code = """
print(flush=True), input()
for number in range(15):
    facts.remember(f"Writer {sys.argv[1]} wrote note {number}")
    facts.remember(f"Everyone knows thing {number}")
"""
    writers = [start(code, name) for name in range(8)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        print(file=writer.stdin, flush=True)
    list(map(output, writers))
    stored = facts.list()
    assert len(stored) == len(set(texts(stored))) == 8 * 15 + 15
    assert {len(facts.history(fact.id)) for fact in stored if "Everyone" in fact.text} == {8}


def test_threads_share_one_facade(facts):
    def work(number):
        add(facts, f"Thread note {number}", use_model=True)
        return found(facts, f"note {number}", use_model=True)[0]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(24))) == [f"Thread note {number}" for number in range(24)]


@posix
@pytest.mark.slow
def test_a_killed_writer_loses_no_acknowledged_write_and_leaves_no_half(facts):
    code = """
print(flush=True)
last = None
for number in itertools.count():
    last = facts.remember(f"Round {sys.argv[1]} is at step {number}", supersedes=last).fact.id
    print(last, flush=True)
"""
    chance, acknowledged = random.Random(1), set()
    for turn in range(200 if LONG else 6):
        writer = start(code, turn)
        for _ in range(min(turn, 2) + 1):
            acknowledged.update(writer.stdout.readline().split())
        time.sleep(chance.uniform(0, 0.05))
        writer.send_signal(signal.SIGKILL)
        acknowledged.update(writer.communicate()[0].split())
        stored = facts.list(status=None)
        assert acknowledged <= {fact.id for fact in stored}
        chain = [fact.status for fact in stored if fact.text.startswith(f"Round {turn} ")]
        assert chain.count("active") == bool(chain)
    assert acknowledged


@posix
@only_sqlite
def test_a_full_disk_refuses_the_write_and_keeps_the_rest(facts):
    add(facts, "Written before")
    facts.close()
    code = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]), resource.RLIM_INFINITY))
try:
    for number in itertools.count():
        print(facts.remember(f"Note {number} " + "padding " * 500).fact.id)
except LearnboardError as error:
    print(error)
print(facts.search("written").hits[0].fact.text)
resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
print(facts.remember(f"Room again after {sys.argv[1]}").fact.id)
"""
    for room in (0, 400_000):
        *acknowledged, error, readable, later = output(start(code, room))
        assert "disk" in error and readable == "Written before"
        assert {*acknowledged, later} <= {fact.id for fact in facts.list()}
        facts.close()


@posix
def test_read_only_folders_can_still_be_searched(facts, store, home, root):
    add(facts, "Written before")
    facts.close()
    (root / ".git" / "learnboard-scopes").unlink()
    code = """
print(facts.search("written").hits[0].fact.text, HookFactReader(Project(".")).totals())
try:
    print(facts.remember("More").created)
except LearnboardError as error:
    print(error)
"""
    # Root would ignore the permissions.
    as_plain_user = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    subprocess.run(["chmod", "-R", "a-w", home, root], check=True)
    try:
        read, written = output(start(code, before=as_plain_user))
    finally:
        subprocess.run(["chmod", "-R", "u+w", home, root], check=True)
    assert read == "Written before (1, 14)"
    assert "writable" in written if store == "sqlite" else written == "True"


def set_format(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")


def make_foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE theirs (x)")


@only_sqlite
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b"not a database" * 500), "damaged and was left as it is"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged and was left as it is"),
        (set_format, r"newer format \(99\); upgrade"),
        (make_foreign, "another program's"),
    ],
)
def test_a_bad_database_is_named_and_left_untouched(facts, root, spoil, message):
    add(facts, "one")
    facts.close()
    path = Path(facts.location)
    spoil(path)
    before = path.read_bytes()
    for attempt in (facts.list, lambda: facts.remember("two"), lambda: facts.search("one")):
        with pytest.raises(StoreError, match=message):
            attempt()
    if spoil is not make_foreign:
        with pytest.raises(StoreError, match=message), HookFactReader(Project(root)) as quick:
            quick.trusted(1)
    assert path.read_bytes() == before


@posix
@only_sqlite
def test_a_database_deleted_under_a_running_program_starts_anew(facts, root):
    add(facts, "The car is red", use_model=True)
    assert found(facts, "automobile", use_model=True)
    version = facts.version()
    os.unlink(facts.location)
    assert facts.list() == []
    add(facts, "The boat is blue", use_model=True)
    assert facts.version() != version
    with Facts(Project(root)) as other:
        assert found(other, "ship") == found(facts, "ship", use_model=True) == ["The boat is blue"]
    assert os.stat(facts.location).st_mode & 0o077 == 0


def test_the_first_formats_still_open_whole(root, tmp_path):
    cases = Path(__file__).parent / "cases"
    (tmp_path / "old" / "data").mkdir(parents=True)
    (tmp_path / "old" / "data" / "facts.db").write_bytes((cases / "format-1.db").read_bytes())
    subprocess.run(["git", "remote", "add", "origin", "https://example.com/acme/shop"], check=True)
    for name in ("old", "imported"):
        with Facts(Project(root, sandbox=str(tmp_path / name)), use_model=False) as facts:
            if name == "imported":
                facts.import_path(str(cases / "format-1.jsonl"))
            assert facts.counts() == {"active": 3, "invalidated": 1, "superseded": 1}
            assert found(facts, "배포") == ["금요일에는 배포하지 않는다"]
            [hit] = facts.search("staging ports").hits
            assert (hit.fact.tags, hit.fact.stale) == (("db",), ("db.py is gone",))
            assert [relation for relation, _ in edges(facts, hit.fact.id)] == ["supersedes"]
            assert [event.action for event in facts.history(hit.fact.id)][-1] == "confirmed"
            assert not facts.remember("the staging database uses port 5433.").created
