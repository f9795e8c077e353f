"""What git takes, a lock holds or damage spoils costs nothing else, and is told."""

import json
import os
import socket
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from learnboard_tui.basics import redaction
from learnboard_tui.memory.facts import Facts
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from learnboard_tui.sessions.database import FILE, connected, folder_in
from tests.trust.test_keeping import hook
from tests.ui.driver import NOTEBOOK, open_board

HOOKS = ".claude/settings.local.json"


def shell(root, command):
    subprocess.run(command, shell=True, check=True, cwd=root, capture_output=True)


@pytest.fixture
def installed(root, cli):
    cli("init", "--agent", "claude")
    shell(root, "mkdir src && echo a > src/a && git add -A && git commit -qm Start && echo junk > junk")
    return root


@pytest.mark.parametrize(
    "command",
    [
        "git clean -fdx",
        "git clean -fdX",
        "git stash -a",
        "git stash push --all -m wip",
        "cd src && git -C .. clean -xdf",
    ],
)
def test_a_call_that_takes_the_hooks_is_held_once_and_the_advice_works(installed, command):
    reason = json.loads(hook(installed, "PreToolUse", command))["hookSpecificOutput"][
        "permissionDecisionReason"
    ]
    assert hook(installed, "PreToolUse", command) == ""
    advice = reason.partition("git command: ")[2].splitlines()[0]
    shell(installed, f"{command} {advice}")
    assert (installed / HOOKS).exists()
    assert (installed / "junk").exists() == ("X" in command)


def test_a_call_that_leaves_them_is_not_held(installed):
    for command in (
        *("git clean -fd", "git clean -ndx", "git clean -fdx src", "cd src && git clean -fdx"),
        *(f"git clean -fdx -e {HOOKS}", "git clean --help", "echo git clean -fdx", "git stash -u"),
        *("git stash -a && make; git stash pop", "git stash -m -a", "git stash list --all"),
    ):
        assert hook(installed, "PreToolUse", command) == "", command
    assert (installed / HOOKS).exists() and (installed / "junk").exists()


@pytest.mark.slow
async def test_lost_hooks_are_told_everywhere_until_init(installed, cli):
    hook(installed, "PreToolUse", "git clean -fdx")
    assert HOOKS not in cli("lesson", "list").err
    shell(installed, "git clean -fdx")
    assert HOOKS in cli("lesson", "list").err
    assert "Git removed" in cli("doctor").out
    server = StdioServerParameters(command="learnboard", args=["mcp"], cwd=installed, env=dict(os.environ))
    async with Client(server) as client:
        assert HOOKS in (await client.call_tool("tried", {})).content[0].text
    async with open_board(Project.find(installed), (100, 30)) as user:
        await user.sees("Git removed learnboard's hooks")
    cli("init", "--agent", "claude")
    cli("uninstall")
    assert HOOKS not in cli("lesson", "list").err


def test_a_locked_store_of_sessions_does_not_cost_the_briefing(root, project, cli, tmp_path_factory):
    cli("lesson", "add", "Pin the compiler")
    cli("config", "set", "--user", "skip", str(tmp_path_factory.mktemp("private")))
    assert Project.find(root).settings.has_opt_outs
    folder = folder_in(project.data_dir)
    with connected(folder):
        pass
    payload = {"session_id": "one", "cwd": str(root), "hook_event_name": "SessionStart", "source": "startup"}
    with closing(sqlite3.connect(Path(folder, FILE))) as other:
        other.execute("BEGIN EXCLUSIVE")
        done = subprocess.run(
            ["learnboard-hook", "claude"], input=json.dumps(payload), capture_output=True, text=True
        )
    assert "Pin the compiler" in done.stdout


@pytest.mark.slow
async def test_the_board_alone_masks_old_records(root, project):
    (root / ".learnboard").mkdir()
    mark = Path(project.cache_dir, f"masked-{redaction.GENERATION}", project.key_of(project.main_root))
    async with open_board(Project.find(root), (100, 30)) as user:
        await user.until(mark.exists)


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["damaged", "away", "misspelt"])
async def test_suggestions_are_listed_without_the_facts(root, project, monkeypatch, fault):
    (root / "LEARNING.md").write_text(NOTEBOOK)
    Rules(project).propose("Never use yarn", Trigger("yarn"), "AGENTS.md")
    with Facts(project, use_model=False) as facts:
        facts.remember("The queue lives in Redis")
        file = Path(facts.location)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        if fault == "damaged":
            file.write_bytes(b"no database" * 500)
        else:
            scheme = "postgresql" if fault == "away" else "postgress"
            monkeypatch.setenv(
                "LEARNBOARD_DATABASE_URL", f"{scheme}://127.0.0.1:{unheard.getsockname()[1]}/team"
            )
        async with open_board(Project.find(root), (100, 30)) as user:
            await user.press("r")
            await user.sees("Never use yarn", "○ pending", "Facts are unavailable")
