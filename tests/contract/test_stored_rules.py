"""A project that commit f75fc7f wrote opens whole: rules, pitfalls, and what the user's data folder holds."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from learnboard_tui.project import Project
from tests.sessions.transcripts import Claude

pytestmark = pytest.mark.usefixtures("stored_rules")


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def before_command(root, command):
    payload = {"hook_event_name": "PreToolUse", "session_id": "later", "cwd": str(root), "tool_name": "Bash"}
    done = subprocess.run(
        ["learnboard-hook", "claude"],
        input=json.dumps({**payload, "tool_input": {"command": command}}),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {})


def test_the_rules_and_their_firings(cli):
    rules = cli("rule", "list", "--json").json
    assert columns(rules, "id", "text", "command", "requires", "path", "adds", "deny", "lesson", "scope") == [
        ("203852", "Use uv add, never pip", "pip install", "", "", "", True, "1", "project"),
        ("7851de", "Test before you commit", "git commit", "tests", "", "", False, "", "project"),
        ("d901d1", "생성된 파일은 직접 고치지 않는다", "", "", "gen/**", "", True, "", "project"),
        ("872a00", "Use the logger", "", "", "*.py", "print(", False, "", "user"),
    ]
    assert columns(rules[:2], "denied", "reminded", "went_ahead") == [(2, 0, 0), (0, 1, 1)]
    assert columns(rules[0]["firings"], "session", "subject") == [
        ("second", "pip install x"),
        ("first", "pip install x"),
    ]


def test_a_stored_rule_still_denies(root):
    reply = before_command(root, "pip install requests")
    assert reply["permissionDecision"] == "deny"
    assert "Use uv add, never pip" in reply["permissionDecisionReason"]


def test_a_proposal_still_waits_and_a_rejected_one_stays_rejected(cli):
    cli("rule", "propose", "Never rebase", "--command", "git rebase")
    (item,) = cli("review", "list", "--json").json
    assert (item["kind"], item["sides"][0]["text"]) == ("rule", "Use pnpm")
    assert cli("review", "settle", item["key"], "deny").code == 0
    assert ("npm install", True) in columns(cli("rule", "list", "--json").json, "command", "deny")


def test_the_pitfalls(cli):
    found = {each["id"]: each for each in cli("pitfall", "list", "--all", "--json").json}
    python = found["718b40cb"]
    assert (python["subject"], python["worked"], python["count"]) == ("python", "python3", 3)
    assert columns(python["sightings"], "session", "command", "error") == [
        (session, "python app.py", "bash: python: command not found")
        for session in ("first", "second", "third")
    ]
    assert python["first_told"] is not None
    assert (found["02608755"]["subject"], found["02608755"]["state"]) == ("npm run chek", "dismissed")


def test_what_was_told_and_what_was_forgotten(cli, home, root):
    for name in ("third", "unwanted"):
        Claude(home, root, name).prompt("Start the app for me")
    assert [each["id"] for each in cli("session", "list", "--json").json] == ["third"]
    timeline = cli("session", "show", "third", "--json").json["timeline"]
    first, second = [step["text"] for step in timeline if step["kind"] == "told"]
    assert "`python3` worked" in first
    assert "Test before you commit" in second


def test_the_project_list(cli):
    roots = {each["root"] for each in cli("project", "list", "--json").json}
    assert {"/srv/shop", "/srv/blog"} <= roots
    assert "/srv/old" not in roots


@pytest.mark.parametrize("is_marked", [True, False])
def test_the_mark_vouches_for_state_that_looks_unpacked(root, is_marked):
    state = root / ".learnboard"
    os.utime(state / "ledger.jsonl", (1_700_000_000, 1_700_000_000))
    if not is_marked:
        next(state.glob("owner-*")).unlink()
    assert (Path(Project(root).private_dir) == state) == is_marked
