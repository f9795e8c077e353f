import io
import sys

import pytest

from learnboard_tui.cli.fact_output import progress_bar
from tests.memory.fixtures import TOKEN, database_url, store

__all__ = ["database_url", "store"]


@pytest.fixture
def fact(cli):
    return lambda *arguments, **options: cli("fact", *arguments, **options)


def listed(fact, *options):
    return [each["text"] for each in fact("list", *options, "--json").json]


def test_a_facts_life(store, fact):
    old = fact("remember", "Staging uses port 5432", "--tag", "db", "--json").json
    new = fact("remember", "Staging uses port 5433", "--json").json
    assert (new["created"], [each["id"] for each in new["related"]]) == (True, [old["id"]])
    assert fact("link", new["id"], old["id"], "--type", "supersedes").code == 0
    assert [each["id"] for each in fact("search", "staging port", "--limit", 3, "--json").json] == [new["id"]]
    assert fact("confirm", new["id"], "--json").json["confidence"] == 0.76
    assert fact("invalidate", new["id"], "--reason", "moved").out == f"Invalidated {new['id']}\n"
    assert (listed(fact), len(listed(fact, "--status", "all"))) == ([], 2)
    assert "invalidated: moved" in fact("show", new["id"]).out
    assert fact("restore", old["id"], "--json").json["status"] == "active"
    shown = fact("show", old["id"], "--json").json
    assert [event["action"] for event in shown["history"]] == ["remembered", "superseded", "restored"]
    assert fact("unlink", old["id"], new["id"]).code == fact("forget", new["id"]).code == 0
    third = fact("remember", "5432 is the port of staging", "--json").json
    assert fact("merge", third["id"], old["id"], "--json").json["tags"] == ["db"]
    assert listed(fact, "--tag", "db") == [third["text"]]


def test_paths_are_read_from_the_working_directory(fact, root, monkeypatch):
    (root / "api").mkdir()
    (root / "api" / "db.py").write_text("1")
    monkeypatch.chdir(root / "api")
    made = fact("remember", "The pool is small", "--scope", ".", "--evidence", "db.py:1", "--json").json
    assert (made["scope"], made["evidence"], listed(fact, "--stale")) == ("project/api", ["api/db.py:1"], [])
    (root / "api" / "db.py").write_text("22")
    assert "stale" in fact("list", "--stale").out


def test_text_stays_text_on_the_terminal(fact):
    made = fact("remember", "red \x1b[31m\nline", "--tag", "\x1b]0;x\x07", "--no-model", "--json").json
    for arguments in (["list"], ["show", made["id"]], ["search", "red"]):
        printed = fact(*arguments).out
        assert "red ␛[31m" in printed and "\x1b" not in printed


@pytest.mark.parametrize("form", [["out.jsonl"], [], ["--json"]])
def test_export_and_import(fact, root, form):
    made = fact("remember", "배포는 금요일에 금지", "--no-model", "--json").json
    printed = fact("export", *form).out
    fact("forget", made["id"])
    source = form if form == ["out.jsonl"] else []
    assert "Would import 1 new fact" in fact("import", *source, "--preview", stdin=printed).out
    assert listed(fact) == []
    assert fact("import", *source, "--no-model", "--json", stdin=printed).json["new"] == 1
    assert listed(fact) == [made["text"]]
    assert [fact("embed", "--json").json["embedded"] for _ in range(2)] == [1, 0]


@pytest.mark.slow
def test_a_search_first_embeds_a_long_backlog(fact, root):
    (root / "notes.md").write_text("".join(f"- Note {n}\n" for n in range(205)) + "- The car is red\n")
    assert "Imported 206 new facts" in fact("import", "notes.md", "--no-model").out
    outcome = fact("search", "automobile", "--limit", 1, "--json")
    assert ([each["text"] for each in outcome.json], outcome.err) == (["The car is red"], "")


@pytest.mark.parametrize(
    "arguments",
    [
        ["remember", ""],
        ["remember", f"use {TOKEN}"],
        ["remember", "x", "--scope", "galaxy"],
        ["search", "x", "--limit", "0"],
        ["show", "zzzz"],
        ["confirm", "zzzz"],
        ["invalidate", "zzzz"],
        ["import", "missing.md"],
    ],
)
def test_a_mistake_gets_one_line(fact, arguments):
    outcome = fact(*arguments)
    assert outcome.code and outcome.out == ""
    assert outcome.err.count("\n") == 1 and TOKEN not in outcome.err


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "reports", "last"),
    [
        (Terminal, [(1, 4), (4, 4), (4, 4)], "100%"),
        (Terminal, [(1, 4)], "25%"),
        (Terminal, [], ""),
        (io.StringIO, [(1, 4), (4, 4)], ""),
    ],
)
def test_progress_shows_at_a_terminal_and_gives_the_cursor_back(monkeypatch, stream, reports, last):
    monkeypatch.setattr(sys, "stderr", stream())
    with progress_bar("Working") as progress:
        for report in reports:
            progress(*report)
    shown = sys.stderr.getvalue()
    assert (last in shown, shown.count("\n")) == (True, 1) if last else shown == ""
    assert shown.rfind("\x1b[?25h") >= shown.rfind("\x1b[?25l")
