"""Hooks that are installed for the user: in projects never set up, outside any, opted out, and twice."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from learnboard_tui.agents import doubles
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.project import Project
from tests.ledger.agent import HOOK, read_answer
from tests.loop.books import Talker
from tests.projects.repositories import (
    FIX,
    FOR_PROJECT,
    FOR_USER,
    START,
    Installed,
    fail_a_fix,
    git,
    repository,
    start,
    worktree,
)

PIP = {"tool_name": "Bash", "tool_input": {"command": "pip install x"}}


@pytest.fixture
def no_pip(cli):
    assert cli("rule", "add", "Use uv", "--command", "pip install", "--deny", "--user").code == 0


def stumble(folder):
    for session in ("one", "two"):
        Installed(folder, session=session).run("pyhton a.py", 127, "bash: pyhton: command not found")


def test_a_project_that_was_never_set_up_gets_it_all_and_git_shows_nothing(root, no_pip):
    agent = fail_a_fix(Installed(repository(root)))
    stumble(root)
    assert agent.write("a.py", FIX).denied
    assert agent.fire("PreToolUse", **PIP).denied
    assert "pyhton" in start(root)
    assert git(root, "status", "--porcelain", "-uall") == ""


def test_a_breakthrough_makes_no_notebook_in_a_project_that_was_never_set_up(root):
    start(root)
    agent = Talker(root)
    agent.hits_a_wall()
    agent.breaks_through()
    assert Ledger(Project(root)).breakthroughs()
    assert not (root / "LEARNING.md").exists()


def test_pitfalls_follow_a_project_that_moves(root):
    start(root)
    stumble(root)
    moved = root.rename(root.with_name("moved"))
    assert "pyhton" in start(moved)


@pytest.mark.parametrize("place", ["", "Downloads", "dotfiles"])
def test_a_folder_that_is_no_project_has_a_ledger_and_no_litter(home, tmp_path, monkeypatch, place):
    monkeypatch.setenv("LEARNBOARD_HOME", str(tmp_path))
    folder = repository(home) if place == "dotfiles" else home / place
    agent = Installed(folder, {"a.py": START})
    before = sorted(os.listdir(folder))
    start(folder)
    assert fail_a_fix(agent).write("a.py", FIX).denied
    assert sorted(os.listdir(folder)) == before
    assert Ledger(Project.find(folder)).counts().denials == 1


@pytest.mark.parametrize("stands_in", ["code", "code/other"])
def test_a_session_that_started_elsewhere_serves_the_project_that_it_edits(tmp_path, monkeypatch, stands_in):
    app, other = repository(tmp_path / "code/app"), repository(tmp_path / "code/other")
    agent = Installed(app)
    agent.cwd = tmp_path / stands_in
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(agent.cwd))
    assert fail_a_fix(agent, f"cd {app} && pytest -q").write("a.py", FIX).denied
    assert [each.files for each in Ledger(Project(app)).attempts()] == [("a.py",)]
    assert not (tmp_path / "code/.learnboard").exists() and not (other / ".learnboard").exists()


def test_a_projects_own_hooks_leave_other_projects_alone(root, tmp_path):
    agent = Installed(other := repository(tmp_path / "other"))
    agent.cwd, agent.senders = root, [FOR_PROJECT]
    fail_a_fix(agent, f"cd {other} && pytest -q")
    assert not (other / ".learnboard").exists()


def test_a_cd_is_no_way_around_a_rule(root, tmp_path, cli):
    cli("rule", "add", "Use uv", "--command", "pip install", "--deny")
    other = repository(tmp_path / "other")
    cli("project", "off", other)
    assert Installed(root).sh(f"pip install --help; cd {other}; ls; pip install x").denied


@pytest.mark.parametrize("how", [["."], [".", "--shared"], [".."]])
def test_a_project_that_opted_out_is_left_alone(root, tmp_path_factory, cli, no_pip, how):
    task = worktree(repository(root), tmp_path_factory.mktemp("far") / "task")
    assert cli("project", "off", *how).code == 0
    before = sorted(root.rglob("*"))
    for folder in (root, task):
        agent = fail_a_fix(Installed(folder))
        assert start(folder) == agent.write("a.py", FIX).told == agent.fire("PreToolUse", **PIP).told == ""
    assert sorted(root.rglob("*")) == before
    assert ("--shared" in how) == ("config.toml" in git(root, "status", "--porcelain", "-uall"))
    assert cli("project", "on", task).code == (1 if how == [".."] else 0)
    assert cli("project", "on", how[0]).code == 0
    assert Installed(task).fire("PreToolUse", **PIP).denied


@pytest.mark.parametrize(
    "words",
    ["project off", "config set enabled false", "config set --user skip .", "config set history false"],
)
def test_an_agent_cannot_opt_out_of_the_rules(root, words):
    assert Installed(root).sh(f"learnboard {words}").denied


@pytest.mark.parametrize("order", [(FOR_USER, FOR_PROJECT), (FOR_PROJECT, FOR_USER)])
def test_hooks_installed_twice_act_once_for_each_real_call(root, cli, order):
    cli("lesson", "add", "Mind the quokka")
    doubles.expect()
    agent = Installed(repository(root))
    agent.senders = order
    fail_a_fix(agent)
    for _ in range(3):
        agent.write("a.py", FIX)
        assert [each.outcome for each in agent.answers] == ["deny", "silent"]
    for _ in range(2):
        agent.fire("SessionStart", source="compact")
        assert ["quokka" in each.told for each in agent.answers] == [True, False]
    counts = Ledger(Project(root)).counts()
    assert (counts.attempts, counts.denials) == (1, 3)


def test_one_installation_is_never_taken_for_two(root, no_pip):
    agent = Installed(root)
    assert all(agent.fire("PreToolUse", **PIP, tool_use_id=given).denied for given in ("", "", "t1", "t1"))


def test_two_processes_at_once(root, no_pip):
    doubles.expect()
    payload = Installed(root).payload("PreToolUse", **PIP)

    def run(flags):
        return read_answer(subprocess.run([*HOOK, *flags], input=payload, capture_output=True).stdout).denied

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(run, [[], ["--user"]])) == [False, True]


def test_the_second_copy_steps_in_when_the_first_dies(root, no_pip):
    agent = Installed(root)
    payload = json.loads(agent.payload("PreToolUse", **PIP))
    dies = f"import os, learnboard_tui.agents.doubles as d; d.once({payload!r}, 'other', lambda: os._exit(9))"
    assert subprocess.run([sys.executable, "-c", dies]).returncode == 9
    assert agent.fire("PreToolUse", **PIP).denied


def test_a_cache_that_cannot_be_used_costs_no_denial(root, home, no_pip):
    (home / "learnboard/cache").mkdir(exist_ok=True)
    (home / "learnboard/cache/hook-calls-1").write_text("in the way")
    assert Installed(root).fire("PreToolUse", **PIP).denied
