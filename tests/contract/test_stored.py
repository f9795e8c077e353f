"""A project that version 0.1 wrote opens whole."""

import json
import subprocess

import pytest

from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.loop.evidence import lesson_evidence


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_the_notebook(stored, cli):
    lessons = cli("lesson", "list", "--json").json
    assert columns(lessons, "id", "date", "category", "text", "confidence", "sessions") == [
        ("1", "2026-12-25", "shell", "Split on `a | b`, never on spaces", "high", 2),
        ("2", "2026-12-25", "deploy", "배포는 금요일에 하지 않는다", "confirmed", 1),
    ]
    suggestions = cli("suggestion", "list", "--json").json
    assert columns(suggestions, "status", "votes") == [("pending", 1), ("pending", 0)]
    assert suggestions[0]["text"] == "Write the test first"
    assert columns(cli("tool", "list", "--json").json, "text", "version") == [("ruff", "0.9")]


def test_the_config(stored, cli):
    shown = cli("config", "--json")
    values = dict(columns(shown.json, "key", "value"))
    assert (values["accept_at"], values["ignore"], values["keys"]) == (4, ["vendor/**"], {"delete": ["x"]})
    assert shown.err == ""


def test_the_evidence_and_the_waiting_draft(stored, cli):
    assert {name: each.cited for name, each in lesson_evidence(stored).items()} == {"1": 1}
    drafts = [item for item in cli("review", "list", "--json").json if item["kind"] == "draft"]
    assert len(drafts) == 1
    assert "what worked was `return order.get('rate', 0)`" in drafts[0]["sides"][0]["text"]


def test_the_facts(stored, cli):
    facts = cli("fact", "list", "--status", "all", "--json").json
    assert sorted(columns(facts, "text", "status", "scope", "tags", "author")) == [
        ("Invoices are sent by fax", "invalidated", "project", [], "test"),
        ("Staging uses port 5432", "superseded", "project", [], "test"),
        ("Staging uses port 5433", "active", "project", ["db"], "test"),
        ("결제는 자정 전에 정산한다", "active", "global", [], "test"),
    ]
    shown = cli("fact", "show", "agt5c7ne", "--json").json
    assert (shown["evidence"], shown["stale"]) == (["ports.txt"], [])
    assert sorted(each["text"] for each in shown["related"]) == [
        "Staging uses port 5432",
        "결제는 자정 전에 정산한다",
    ]
    assert [each["action"] for each in shown["history"]] == [
        "remembered",
        "supersedes",
        "confirmed",
        "linked",
    ]
    for query, text in (
        ("staging port", "Staging uses port 5433"),
        ("결제 정산", "결제는 자정 전에 정산한다"),
    ):
        assert cli("fact", "search", query, "--no-model", "--json").json[0]["text"] == text


def test_the_ledger(stored, cli):
    attempts = cli("ledger", "show", "--json").json
    assert columns(attempts, "files", "verdict", "signature") == [
        *[(["calc.py"], "fail", "test_add: assert 6 == 5")] * 3,
        (["tax.py"], "pass", ""),
        *[(["tax.py"], "fail", "test_tax: KeyError: 'rate'")] * 3,
    ]
    assert set(columns(attempts, "session", "client", "branch", "command")) == {
        ("first", "claude", "main", "pytest -q")
    }
    assert "+    return a // b" in attempts[0]["diff"]
    assert columns(cli("ledger", "show", "--hits", "--json").json, "kind", "file") == [
        ("deny", "calc.py"),
        ("note", "tax.py"),
    ]
    with Ledger(stored) as ledger:
        assert ledger.skipped_lines() == []
        assert [len(each.failed) for each in ledger.breakthroughs()] == [3]
        assert [(each.session, each.checks) for each in ledger.sessions().values()] == [("first", 7)]


@pytest.mark.parametrize(("fix", "denied"), [("a * b", True), ("a % b", True), ("a + b", False)])
def test_a_stored_failed_fix_is_still_denied(stored, root, fix, denied):
    payload = {
        "hook_event_name": "PreToolUse",
        "session_id": "second",
        "cwd": str(root),
        "tool_name": "Edit",
        "tool_input": {"file_path": str(root / "calc.py"), "old_string": "a - b", "new_string": fix},
    }
    done = subprocess.run(
        ["learnboard-hook", "claude"],
        input=json.dumps(payload),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    reply = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
    assert (reply.get("permissionDecision") == "deny") == denied
    if denied:
        assert "assert 6 == 5" in reply["permissionDecisionReason"]
