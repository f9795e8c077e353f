import json
import os
import subprocess
import sys
import time

import pytest

from learnboard_tui.agents import hook
from learnboard_tui.agents.clients import base
from learnboard_tui.rules.model import Trigger

FAILED = "FAILED test_a.py::test_x - assert 1 == 2\n=== 1 failed in 0.01s ===\n"
PASSED = "=== 3 passed in 0.01s ===\n"


@pytest.mark.parametrize(
    ("client", "event", "tool"),
    [
        ("claude", "PreToolUse", "Bash"),
        ("codex", "PreToolUse", "Bash"),
        ("gemini", "BeforeTool", "run_shell_command"),
    ],
)
def test_each_client_is_told_of_a_denial(rules, root, client, event, tool):
    rule = rules.add('Use "uv add"', Trigger("pip install"), deny=True).id
    payload = {"session_id": "s", "cwd": str(root), "hook_event_name": event, "tool_name": tool}
    answer = hook.respond(client, json.dumps(payload | {"tool_input": {"command": "pip install a"}}).encode())
    for part in ('"deny"', "on purpose", "stored data", "uv add", f"learnboard rule edit {rule}"):
        assert part in answer.decode()
    assert [(each.outcome, each.session, each.subject) for each in rules.firings(rule)] == [
        ("denied", "s", "pip install a")
    ]


def test_a_reminder_on_an_edit_waits_for_a_client_that_would_drop_it(rules, agent):
    rules.add("Tell the team", Trigger(path="api/**"))
    agent.notes_before_edit = False
    reply = agent.writes("api/a.py")
    assert (reply.deny, reply.context) == ("", "")
    assert "Tell the team" in agent.writes("api/a.py", kind=base.AFTER_EDIT).context
    assert agent.writes("api/a.py", kind=base.AFTER_EDIT).context == ""


def test_a_path_rule_holds_for_tools_links_and_the_shell(rules, agent, root):
    (root / "gen").mkdir()
    (root / "gen/a.py").write_text("a")
    (root / "alias").symlink_to("gen")
    rules.add("Generated", Trigger(path="gen/**"), deny=True)
    assert agent.writes("alias/a.py").deny and agent.writes("src/../gen/b.py").deny
    for command in ("cd gen && echo a > b.py", "rm -rf gen", "cp x gen/", "sed -i s/a/b/ */a.py"):
        assert agent.asks(command).deny, command
    for command in ("cp gen/a.py b.py", "cat gen/a.py > /tmp/gen", "echo 'a > gen/b'", "make gen"):
        assert not agent.asks(command).deny, command


def test_only_added_lines_count(rules, agent, root):
    (root / "a.py").write_text("breakpoint()\nx = 1\n")
    rules.add("No breakpoints", Trigger(path="*.py", adds="breakpoint("), deny=True)
    assert not agent.writes("a.py", "if x:\n    breakpoint()\n").deny
    assert agent.writes("a.py", "breakpoint()\nbreakpoint()\n").deny
    assert not agent.writes("a.md", "breakpoint()").deny
    assert agent.asks("cat >> a.py <<'E'\nbreakpoint()\nE").deny
    assert agent.asks("sed -i 's/x = 1/breakpoint()/' a.py").deny
    assert not agent.asks("sed -i 's/x = 1/x = 2/' a.py").deny


@pytest.mark.parametrize("check", ["pytest", "tests"])
@pytest.mark.parametrize(
    ("runs", "has_passed"),
    [
        ([], False),
        ([("uv run pytest -q", 0, PASSED)], True),
        ([("pytest | tail", 0, PASSED)], True),
        ([("pytest", None, PASSED)], True),
        ([("pytest > /dev/null", 0, "")], True),
        ([("pytest && false", 1, PASSED)], True),
        ([("pytest | tail", 0, FAILED)], False),
        ([("pytest", 0, FAILED)], False),
        ([("pytest > /dev/null; true", 0, "")], False),
        ([("pytest --version", 0, "")], False),
        ([("echo pytest", 0, PASSED)], False),
        ([("pytest", 0, PASSED), ("pytest", 1, FAILED)], False),
        ([("pytest", 0, PASSED), ("sed -i s/a/b/ a.py", 0, "")], False),
        ([("pytest && echo a > a.py", 0, PASSED)], False),
        ([("echo a > a.py && pytest 2>&1 | tee run.log", 0, PASSED)], True),
        ([("pytest", 0, PASSED), ("echo a > ../message", 0, "")], True),
        ([("pytest 2>&1 | tee results.txt", 0, PASSED)], True),
        ([("pytest | tail > results.txt", 0, PASSED)], True),
        ([("pytest > results.txt", 0, "")], True),
        ([("pytest", 0, PASSED), ("ruff check | tee lint.txt", 0, "")], True),
        ([("pytest", 0, PASSED), ("echo a >> LEARNING.md", 0, "")], True),
        ([("pytest", 0, PASSED), ("echo a >> tasks/lessons.md", 0, "")], True),
        ([("pytest", 0, PASSED), ("echo a | tee a.py", 0, "")], False),
        ([("pytest", 0, PASSED), ("cd src && echo a > a.py", 0, "")], False),
        ([("pytest", 0, PASSED), ("cd /elsewhere && echo a > a.py", 0, "")], True),
        ([("git stash -q && pytest; git stash pop -q", 0, PASSED)], False),
        ([("git stash", 0, ""), ("pytest", 0, PASSED), ("git stash apply", 0, "")], False),
        ([("git checkout main && pytest; git checkout -", 0, PASSED)], False),
        ([("git stash pop && pytest", 0, PASSED)], True),
        ([("pytest", 0, PASSED), ("git stash list; git switch -c topic", 0, "")], True),
    ],
)
def test_a_required_check(rules, agent, check, runs, has_passed):
    rules.add("Test first", Trigger("git commit", check), deny=True)
    for run in runs:
        agent.ran(*run)
    assert bool(agent.asks("git commit -m a").deny) is not has_passed


def test_a_check_and_an_edit_in_the_same_line(rules, agent):
    rules.add("Test first", Trigger("git commit", "pytest"), deny=True)
    assert not agent.asks("echo a > a.py && pytest && git add . && git commit").deny
    assert agent.asks("pytest; git commit").deny
    assert agent.asks("pytest && echo a > a.py && git commit").deny
    agent.ran("pytest", 0, PASSED)
    assert agent.asks("echo a > a.py; git commit").deny
    assert not agent.asks("git commit; echo a > a.py").deny
    agent.writes("a.py", kind=base.AFTER_EDIT)
    assert agent.asks("git commit").deny


def test_an_edit_that_no_hook_saw_counts_but_the_notebook_does_not(rules, agent, root):
    for name in ("a.py", "LEARNING.md"):
        (root / name).write_text("a")
    subprocess.run("git add . && git commit -qm a", shell=True, check=True)
    rules.add("Test first", Trigger("git commit", "pytest"), deny=True)
    agent.ran("pytest", 0, PASSED)
    for name, is_edit in (("LEARNING.md", False), ("a.py", True)):
        (root / name).write_text("bb")
        os.utime(root / name, (time.time(), time.time()))
        assert bool(agent.asks("git commit -a").deny) is is_edit


def test_an_agent_cannot_change_rules(rules, agent):
    rule = rules.add("a", Trigger("pip"), deny=True).id
    rules.add("b", Trigger("npm"), user=True)
    assert "propose" in agent.writes(".learnboard/rules.toml").deny
    assert agent.writes(rules.watched_files()[1]).deny
    for command in (
        f"learnboard rule rm {rule}",
        f"uv run learnboard --file a.md rule edit {rule} --remind",
        "python -m learnboard_tui rule add a --command b",
        "learnboard review settle 1a2b deny",
        "learnboard review settle 1a2b accept",
        "uv run learnboard review --json settle -- 1a2b to-lesson",
        "python -m learnboard_tui review accept-all",
        'c=accept; learnboard review settle 1a2b "$c"',
        "echo 1a2b accept | xargs learnboard review settle",
        "learnboard review settle 1a2b accept --text --help",
        "for k in a b; do learnboard review settle $k accept-user; done",
        "learnboard reflect --with=gemini",
        "cd .learnboard && sed -i /deny/d rules.toml",
        "rm -r .learnboard",
        "rm .learnboard/*.toml",
        "git rm .learnboard/rules.toml",
        "python -c \"open('.learnboard/rules.toml', 'w')\"",
    ):
        assert agent.asks(command).deny, command
    for command in (
        "learnboard rule list",
        "learnboard rule add --help",
        "learnboard rule propose add --command rm",
        "learnboard lesson add 'rule add'",
        "cat .learnboard/rules.toml",
        "git add .learnboard/rules.toml",
        "cp a .learnboard/",
        "echo a > docs/rules.toml",
        "sed -i s/learnboard/a/ *.toml",
    ):
        assert not agent.asks(command).deny, command


def test_a_person_settles_a_proposal_and_only_a_person_undoes_that(rules, agent, cli):
    rules.propose("Use uv", Trigger("pip"), "a test")
    for allowed in ("review", "review list --json", "review settle 1a2b merge", "reflect propose < p.json"):
        assert not agent.asks(f"learnboard {allowed}").deny
    cli("review", "settle", cli("review", "list", "--json").json[0]["key"], "deny")
    assert agent.asks("pip").deny and agent.asks("learnboard review undo").deny
    assert cli("review", "undo").code == 0
    assert not agent.asks("pip").deny and len(rules.proposals()) == 1


def test_a_changed_file_or_a_damaged_cache_is_read_anew(rules, agent, project):
    rule = rules.add("a", Trigger("pip"), deny=True).id
    assert agent.asks("pip").deny
    for entry in os.scandir(os.path.join(project.cache_dir, "rules")):
        with open(entry.path, "wb") as file:
            file.write(b"\x00junk")
    assert agent.asks("pip").deny
    rules.remove(rule)
    assert not agent.asks("pip").deny


def test_a_command_that_matches_nothing_imports_no_matcher(rules, agent):
    rules.add("a", Trigger("git push"), deny=True)
    rules.add("b", Trigger(path="gen/**"))
    agent.asks("ls")
    code = (
        "import sys\nfrom learnboard_tui.agents.handlers.rules import *\n"
        "handle(Project('.'), Event(base.BEFORE_RUN, 's', '.', command='git status'))\n"
        "print([name for name in sys.modules if '.rules.' in name or name == 'tomllib'])"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed == "['learnboard_tui.rules.compiled']\n"


@pytest.mark.parametrize("prompt", ["No, use pnpm, not npm.", "npm 말고 pnpm 써"])
def test_a_rule_is_drafted_only_for_what_the_agent_just_ran(rules, agent, prompt):
    agent.ran("echo npm")
    assert "add_lesson" in agent.send(base.PROMPT, text=prompt).context
    assert rules.proposals() == []
    agent.ran("cd web && npm install")
    agent.send(base.PROMPT, text=prompt)
    assert [(each.text, each.trigger) for each in rules.proposals()] == [(prompt, Trigger("npm"))]
    assert rules.read().rules == []
