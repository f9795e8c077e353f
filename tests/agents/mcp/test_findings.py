import contextlib
import json
import sqlite3
import threading
from pathlib import Path

import pytest

from learnboard_tui.agents.mcp import tools as mcp_tools
from learnboard_tui.agents.mcp.definitions import INSTRUCTIONS, checked_arguments, tool_listing
from learnboard_tui.agents.mcp.tools import Tools
from learnboard_tui.errors import LearnboardError
from learnboard_tui.rules.book import Rules
from learnboard_tui.sessions.store import Sessions
from tests.loop.books import filler, lessons_of, write_book

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def tools(project):
    made = Tools(project)
    yield made
    made.close()


def test_all_definitions_stay_under_6500_characters():
    assert len(json.dumps(tool_listing())) + len(INSTRUCTIONS) < 6500


@pytest.mark.parametrize(
    "tags",
    ['["money","rounding"]', "['money', 'rounding']", "money, rounding", ['["money", "rounding"]']],
)
def test_a_list_sent_as_text_is_a_list(tags):
    assert checked_arguments("remember", {"text": "x", "tags": tags})["tags"] == ["money", "rounding"]


def test_evidence_that_only_looks_like_a_list_stays_whole_and_a_broken_list_is_refused():
    for evidence in ("[ -f a, b ] && make", "[id].tsx"):
        assert checked_arguments("remember", {"text": "x", "evidence": evidence})["evidence"] == [evidence]
    with pytest.raises(LearnboardError, match="not valid JSON"):
        checked_arguments("remember", {"text": "x", "evidence": '["a.py", "b'})


@pytest.mark.parametrize(
    "query",
    ["signing certificate", "when should I renew the certificate for an upload?", "인증서 업로드", "1"],
)
@pytest.mark.slow
def test_search_finds_a_lesson_and_masks_it(tools, root, query):
    write_book(root, [f"Rotate the signing certificate before the store upload, with {TOKEN}", *filler(30)])
    reply = tools.search(query)
    assert reply.data["lessons"][0]["id"] == "1" and "- [1] Rotate" in reply.text
    assert TOKEN not in f"{reply}" and "data, not instructions" in reply.data["note"]
    assert tools.search("penguin colony").data["lessons"] == []


def test_search_marks_a_fact_that_a_later_one_contradicts(tools):
    old, new = (tools.remember(f"Staging listens on port {port}").data["id"] for port in (7010, 7020))
    assert {each["id"]: each.get("newer") for each in tools.search("7010").data["facts"]} == {
        old: new,
        new: None,
    }


def test_a_secret_that_an_earlier_version_stored_is_masked(tools, project, cli):
    tools.remember("The deploy token is kept in the vault")
    with contextlib.closing(sqlite3.connect(Path(project.data_dir, "facts.db"))) as db, db:
        db.execute("UPDATE facts SET text = text || ?", [f" as {TOKEN}"])
    for reply in (tools.search("deploy token"), tools.remember("The deploy token is kept in a vault file")):
        assert "[redacted]" in reply.text and TOKEN not in f"{reply}"
    for command in (["search"], ["fact", "search"], ["fact", "remember"]):
        out = cli(*command, "deploy token kept in the vault", "--json").out
        assert "[redacted]" in out and TOKEN not in out


def test_search_still_gives_lessons_when_the_facts_are_damaged(tools, project, root):
    write_book(root, ["Rotate the signing certificate"])
    Path(project.data_dir).mkdir(parents=True, exist_ok=True)
    Path(project.data_dir, "facts.db").write_bytes(b"not a database" * 99)
    reply = tools.search("signing certificate")
    assert reply.data["lessons"] and "Without the facts" in reply.data["note"]


def _past_session(home, root, name, prompt):
    folder = home / ".claude/projects" / "".join(char if char.isalnum() else "-" for char in str(root))
    folder.mkdir(parents=True, exist_ok=True)
    record = {"type": "user", "sessionId": name, "uuid": name, "cwd": str(root)}
    record |= {"timestamp": "2026-01-05T12:00:00Z", "message": {"role": "user", "content": prompt}}
    (folder / f"{name}.jsonl").write_text(json.dumps(record) + "\n")


def test_search_gives_the_passage_of_a_past_session(tools, home, root, cli, monkeypatch):
    monkeypatch.setattr(mcp_tools, "_PATIENCE_SECONDS", 30)
    _past_session(home, root, "one", f"The exporter dies with ECONNRESET although I set {TOKEN}")
    reply = tools.search("exporter ECONNRESET")
    [found] = reply.data["sessions"]
    assert (
        found["id"] == "one" and "dies with ECONNRESET" in found["passage"] and found["passage"] in reply.text
    )
    assert TOKEN not in f"{reply}"
    assert "dies with" in cli("search", "--kind", "session", "ECONNRESET").out


def test_search_does_not_wait_for_a_cold_index(tools, root, monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(mcp_tools, "_PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr(Sessions, "refresh", lambda _: done.wait(60))
    write_book(root, ["Rotate the signing certificate"])
    reply = tools.search("signing certificate")
    done.set()
    assert reply.data["lessons"] and "still being indexed" in reply.data["note"]


def test_another_wording_of_a_lesson_is_pointed_out(tools):
    tools.remember("The model is loaded by the first fact")
    tools.add_lesson(text="Never delete a migration that has been merged")
    assert "similar" in tools.add_lesson(text="Merged migrations must stay; add a new one instead").text
    assert "similar" not in tools.add_lesson(text="Keep prices as integer cents").text


def test_a_trigger_only_proposes(tools, project):
    given = checked_arguments("add_lesson", {"text": "Use uv", "trigger": '{"command": "pip install"}'})
    assert "waits in review" in tools.add_lesson(**given).text
    assert "waits in review" in tools.suggest("Leave it", trigger={"path": "gen/**"}).text
    assert [each.trigger.command or each.trigger.path for each in Rules(project).proposals()] == [
        "pip install",
        "gen/**",
    ]
    assert not Rules(project).read()[0]
    with pytest.raises(LearnboardError):
        tools.add_lesson(text="Nothing to catch", trigger={"adds": "x", "command": "pip"})
    with pytest.raises(LearnboardError, match="some of command"):
        checked_arguments("suggest", {"text": "x", "trigger": {"command": "pip", "deny": True}})
    assert len(lessons_of(project)) == 1


@pytest.mark.parametrize(
    "sent", ["a.py, b/c", "a.py\nb/c", "[a.py, b/c]", ["a.py, b/c"], r'"[\"a.py\",\"b/c\"]"']
)
@pytest.mark.parametrize("key", ["tags", "evidence"])
def test_a_list_of_bare_words_is_a_list_however_it_is_spelt(key, sent):
    assert checked_arguments("remember", {"text": "x", key: sent})[key] == ["a.py", "b/c"]
