import json
import re

import pytest

from learnboard_tui.loop.review import review_items
from learnboard_tui.loop.settling import settle
from learnboard_tui.rules.book import Rules

PASSED = "=== 3 passed in 0.01s ==="


@pytest.fixture
def past(home, root):
    """Two sessions, as Claude Code keeps them."""

    def shell(command):
        return "Bash", {"command": command}

    edit = "Edit", {"file_path": str(root / "a.py"), "old_string": "x", "new_string": "print(x)"}
    sessions = {
        "first": [shell("pip install a"), shell("echo 'pip install'"), edit, shell("git commit -am a")],
        "second": [shell("sudo pip install b"), shell("pytest | tail -1"), shell("git commit -am b")],
    }
    folder = home / ".claude/projects" / re.sub(r"\W", "-", str(root))
    folder.mkdir(parents=True)
    for day, (session, calls) in enumerate(sessions.items(), 1):
        messages = [("user", "go on")]
        for number, (tool, given) in enumerate(calls):
            call = f"{session}-{number}"
            messages.append(("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}]))
            messages.append(("user", [{"type": "tool_result", "tool_use_id": call, "content": PASSED}]))
        rows = [
            {"type": role, "sessionId": session, "uuid": f"{session}{n}", "cwd": str(root)}
            | {"timestamp": f"2026-01-0{day}T00:00:{n:02}Z", "message": {"role": role, "content": content}}
            for n, (role, content) in enumerate(messages)
        ]
        (folder / f"{session}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_add_shows_the_trial(cli, past):
    printed = cli("rule", "add", "Use uv", "--command", "pip install").out
    assert "would have fired 2 times in 2 sessions" in printed and "pip install b" in printed


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--command", "git commit", "--requires", "pytest"), [("first", "git commit -am a")]),
        (("--command", "git commit", "--requires", "tests"), [("first", "git commit -am a")]),
        (("--path", "*.py", "--adds", "print("), [("first", "a.py")]),
        (("--path", "*.py", "--adds", "breakpoint("), []),
    ],
)
def test_a_trigger_is_tried_without_being_saved(cli, past, options, expected):
    trial = cli("rule", "test", *options, "--json").json
    assert [(hit["session"], hit["subject"]) for hit in trial["hits"]] == expected
    assert (trial["sessions_read"], cli("rule", "list", "--json").json) == (2, [])


def test_a_rules_life(cli):
    rule = cli("rule", "add", "a", "--command", "git commit", "--requires", "tests", "--json").json["id"]
    edited = cli("rule", "edit", rule, "--deny", "--requires", "", "--json").json
    assert (edited["command"], edited["requires"], edited["deny"]) == ("git commit", "", True)
    cli("rule", "edit", rule, "--path", "*.lock", "--text", "[b]Locked")
    assert re.search(rf"{rule} +project +deny +0 +0 +--path '\*.lock' +\[b\]Locked", cli("rule", "list").out)
    assert cli("rule", "rm", rule).code == 0
    assert "There is no rule" in cli("rule", "rm", rule).err


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (("never use pip here",), "such as --command pip"),
        (("a", "--command", "a", "--path", "b"), "give just one"),
        (("a", "--command", "a", "--adds", "b"), "goes with a path"),
        (("a", "--command", "a && b"), "not one command"),
        ((" ", "--command", "a"), "needs a text"),
    ],
)
def test_a_bad_rule_is_refused(cli, root, arguments, says):
    outcome = cli("rule", "add", *arguments)
    assert outcome.code and says in outcome.err
    assert not (root / ".learnboard/rules.toml").exists()


def test_a_proposal_comes_to_review_with_its_trial(cli, project, past):
    cli("rule", "test")
    cli("rule", "propose", "No yarn", "--command", "yarn")
    cli("rule", "propose", "Use uv", "--command", "pip install")
    first, second = review_items(project).items
    assert "would have fired 2 times in 2 sessions" in first.reason and "would not have" in second.reason
    settle(project, first, "deny")
    settle(project, second, "reject-rule")
    assert [(rule.text, rule.deny) for rule in Rules(project).read().rules] == [("Use uv", True)]
    assert not review_items(project).items
