"""The log, its index, compaction, and what the board reads."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.basics import codec
from learnboard_tui.errors import LearnboardError, NotFoundError
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.recorder import Recorder
from learnboard_tui.ledger.records import Counts
from learnboard_tui.ledger.storage import compaction, history
from learnboard_tui.ledger.views.tail import Tail
from tests.ledger.agent import Agent, failed
from tests.ledger.story import START, code, play


@pytest.fixture
def ledger(project):
    with Ledger(project) as opened:
        yield opened


@pytest.fixture
def agent(root):
    return play(root)


def append(ledger, data):
    with open(ledger.log.path, "ab") as file:
        file.write(data)


def test_reading_an_absent_ledger_creates_nothing(project, ledger):
    for read in (ledger.attempts, ledger.hits, ledger.files, ledger.walls, ledger.dead_ends, ledger.days):
        assert read() == []
    assert (ledger.counts(), ledger.last_fired()) == (Counts(), None)
    assert Tail(project).poll() == ([], True)
    Agent(project.root).fire("SessionStart", source="startup")
    assert os.listdir(project.root) == [".git"]


def test_queries(agent, ledger):
    every = ledger.attempts()
    assert [each.status for each in every] == ["retired", "fail", "pass", "fail", "fail", "fail"]
    assert ledger.attempts(limit=2, offset=1) == every[1:3]
    assert ledger.attempts(file="src") == ledger.attempts(file=str(agent.root / "src/db.py")) == every[:2]
    assert ledger.attempts(file="sr") == ledger.attempts(search="%") == []
    assert ledger.attempts(search="KEYERROR 배포") == [every[1]]
    assert ledger.attempts(blocking=True) == [every[1], *every[3:]]
    assert ledger.dead_ends() == []  # Their check has passed since.
    assert ledger.attempts(wall=every[3].wall, verdict="fail", session="first") == every[3:]
    assert ledger.attempt(every[2].id[:8]) == every[2]
    assert [each[:4] for each in ledger.files()] == [("src/db.py", 2, 1, 1), ("app.py", 4, 3, 3)]
    assert [(each.tries, each.files) for each in ledger.walls()] == [(4, ("app.py", "src/db.py"))]
    assert [(each.kind, each.cause) for each in ledger.hits(search="401")] == [("deny", every[5])]
    assert ledger.counts() == Counts(6, 4, 0, 1, 1, 4, 0, 1, 0, 0, 0, 2, 0)
    with pytest.raises(NotFoundError):
        ledger.attempt("nope")


def test_sessions_and_days(project, agent, ledger):
    last_week = Recorder(project, "old", "codex", clock=lambda: time.time() - 7 * 86400)
    last_week.after_run("pytest", 1, failed())
    Agent(project.root, session="writer").write("README.md", "Hello")
    outcomes = {name: (each.passed, each.edits > 0) for name, each in ledger.sessions().items()}
    assert outcomes == {
        "old": (False, False),
        "first": (True, True),
        "second": (True, True),
        "writer": (None, True),
    }
    assert list(ledger.sessions(["old", "nobody"])) == ["old"]
    old, *recent = ledger.days()
    assert old[1:] == (1, 0, 1, 0, 0, 0, 0)
    assert [sum(column) for column in list(zip(*recent, strict=True))[1:]] == [3, 2, 5, 1, 0, 1, 5]


def test_unblocking(agent, ledger):
    oldest = ledger.attempts()[-1]
    assert ledger.unblock(attempt=oldest.id) == [oldest]
    assert ledger.attempt(oldest.id).retired.reason == "unblocked"
    assert not agent.write("app.py", code("a.strip()")).denied
    assert agent.write("app.py", code("not a")).denied
    assert len(ledger.unblock(file="app.py")) == 2
    assert not agent.write("app.py", code("not a")).denied


def test_a_held_note_comes_after_the_edit(project):
    agent = Agent(project.root, {"app.py": START})
    agent.tries("app.py", code("a.strip()"))
    agent.write("app.py", START)
    recorder, edits = Recorder(project, "third", "gemini"), [FileEdit.write("app.py", code("a.lower()"))]
    assert recorder.before_edit(edits, hold_note=True).note == ""
    agent.outside("app.py", code("a.lower()"))
    assert "other names" in recorder.after_edit(edits)


def test_torn_and_foreign_lines_cost_nothing_else(agent, ledger):
    before, lines = ledger.attempts(), Path(ledger.log.path).read_bytes().count(b"\n")
    append(ledger, b'<<<<<<< HEAD\n{"v":1,"ts":1,"type":"attempt"}\n' + b"x" * (9 << 20) + b'\n{"v":1,"ts')
    assert ledger.attempts() == before
    assert agent.write("app.py", code("not a")).denied
    assert [each.line - lines for each in ledger.skipped_lines()] == [1, 2, 3, 4]
    assert len(ledger.hits()) == 2


def test_a_newer_format_is_refused_and_left_untouched(agent, ledger):
    append(ledger, b'{"v":2,"ts":1,"type":"attempt"}\n')
    before = Path(ledger.log.path).read_bytes()
    assert agent.tries("app.py", code("not a")).told == ""
    for action in (ledger.attempts, ledger.clear):
        with pytest.raises(LearnboardError, match="newer learnboard"):
            action()
    assert Path(ledger.log.path).read_bytes() == before


def test_a_log_of_the_first_version_still_opens_and_denies(root, ledger):
    stored = (Path(__file__).parent / "ledger_v1.jsonl").read_text(encoding="utf-8")
    agent = Agent(root, {"app.py": START, ".learnboard/ledger.jsonl": stored})
    assert ledger.counts() == Counts(6, 4, 0, 1, 1, 4, 0, 1, 0, 0, 0, 2, 0)
    assert agent.write("app.py", code("not a")).denied


@pytest.mark.parametrize("keep_bytes", [0, 1500, 4000, 10**6])
@pytest.mark.slow
def test_compaction_keeps_what_matters(agent, ledger, keep_bytes):
    def facts():
        return ledger.attempts(blocking=True), ledger.breakthroughs(), ledger.sessions(), ledger.days()

    before = facts()
    compaction.compact(ledger.log, time.time(), keep_bytes)
    assert facts() == before
    assert ledger.skipped_lines() == ledger.walls(standing=True) == []
    assert agent.write("app.py", code("not a")).denied
    agent.tries("app.py", START)
    assert len(ledger.attempts(blocking=True)) == 4


@pytest.mark.slow
def test_the_hook_keeps_the_log_bounded(agent, ledger, monkeypatch):
    monkeypatch.setattr(history, "COMPACT_AT_BYTES", 20_000)
    monkeypatch.setattr(compaction, "KEEP_BYTES", 2000)
    for _ in range(150):
        agent.passes()
    assert os.path.getsize(ledger.log.path) < 25_000
    assert (ledger.counts().blocking, ledger.sessions()["second"].checks) == (4, 153)


def test_threads_share_a_ledger(agent, ledger):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: len(ledger.attempts()), range(40))) == {6}


def test_the_tail(project, agent, ledger):
    tail = Tail(project, backlog=3)
    first = tail.poll()
    assert (len(first.entries), first.restarted, tail.poll()) == (3, True, ([], False))
    agent.write("app.py", code("not a"))
    ((entry,), restarted) = tail.poll()
    assert (entry.summary, entry.attempt, restarted) == (
        "denied app.py: f (the same fix)",
        ledger.hits()[0].cause.id,
        False,
    )
    line = b'{"v":1,"ts":1,"type":"edit","files":["\\u001b[2Ja"]}\n'
    append(ledger, line[:20])
    assert tail.poll().entries == []
    append(ledger, line[20:])
    assert [each.summary for each in tail.poll().entries] == ["edited ␛[2Ja"]
    Path(ledger.log.path).write_bytes(line * 500)
    assert tail.poll().restarted
    ledger.clear()
    assert (tail.poll(), tail.poll()) == (([], True), ([], False))
    agent.passes()
    assert [each.summary for each in tail.poll().entries] == ["passed: pytest -q"]


def test_the_tail_has_words_for_every_event(project, agent):
    kinds = {each.kind for each in Tail(project).poll().entries if each.summary}
    assert kinds == {"session", "edit", "check", "attempt", "wall", "deny", "breakthrough", "retire"}


_SCALARS = (
    st.none() | st.booleans() | st.integers() | st.text() | st.floats(allow_nan=False, allow_infinity=False)
)


@given(
    st.recursive(_SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)
)
def test_the_codec_agrees_with_json(value):
    assert json.loads(codec.encode(value)) == codec.decode(json.dumps(value)) == value
