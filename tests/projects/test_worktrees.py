"""A repository's worktrees share what was learned, and each file belongs to the one that holds it."""

import subprocess

import pytest

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.places import Places
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.project import Project
from tests.ledger.agent import Agent
from tests.projects.repositories import FIX, START, Installed, fail_a_fix, git, repository, worktree


@pytest.fixture
def main(root):
    return repository(root)


def places_in_ledger(folder):
    return [(each.files, each.branch, each.verdict) for each in Ledger(Project(folder)).attempts()]


@pytest.mark.parametrize("place", ["../task", ".claude/worktrees/task"])
@pytest.mark.parametrize("check", ["cd {} && pytest -q", "(cd {}; pytest -q)", "env -C {} pytest"])
def test_an_edit_in_a_worktree_counts_though_the_session_stands_in_main(main, place, check):
    task = worktree(main, main / place)
    agent = Agent(task)
    agent.cwd = main
    fail_a_fix(agent, check.format(task))
    assert places_in_ledger(main) == [(("a.py",), "task", "fail")]
    assert agent.write("a.py", FIX).denied
    assert agent.sh(f"printf 'def f():\\n    return g()\\n' > {task}/a.py").denied


def test_a_check_in_main_says_nothing_of_an_edit_in_a_worktree(main):
    task = worktree(main, main / ".claude/worktrees/task")
    agent = Agent(task)
    agent.cwd = main
    fail_a_fix(agent, f"git -C {task} status; pytest -q")
    assert places_in_ledger(main) == []


def test_a_background_check_ends_in_the_worktree_where_it_started(main):
    task = worktree(main, main / "../task")
    agent = Agent(task)
    agent.cwd = main
    agent.write("a.py", FIX)
    call = {"tool_name": "Bash", "tool_input": {"command": "cd ../task && pytest"}, "tool_use_id": "b1"}
    agent.fire("PreToolUse", **call)
    end = base.Event(base.AFTER_RUN, agent.session, str(main), call_id="b1")
    assert Places(Project(main), False).split(end)[0][0].root == str(task)


def test_one_patch_is_split_between_its_worktrees(main):
    task = worktree(main, main / "../task")
    edits = [FileEdit.write(str(each), "") for each in (main / "a.py", task / "new/b.py", main / "c.py")]
    parts = Places(Project(main), False).split(base.Event(base.BEFORE_EDIT, "s", str(main), edits=edits))
    assert [(each.root, part.edits) for each, part in parts] == [
        (str(main), [edits[0], edits[2]]),
        (str(task), [edits[1]]),
    ]


def test_uncommitted_rules_hold_in_a_fresh_worktree(main, cli):
    cli("rule", "add", "Leave a.py alone", "--path", "a.py", "--deny")
    agent = Agent(worktree(main, main / ".claude/worktrees/task"))
    for folder in (agent.root, main):
        agent.cwd = folder
        assert "Leave a.py alone" in agent.write("a.py", FIX).told
    assert agent.read("a.py") == START


def submodule(folder):
    outer = repository(folder / "outer")
    git(outer, "submodule", "add", repository(folder / "source"), "lib")
    return outer / "lib"


def separate(folder):
    return repository(folder / "work", "--separate-git-dir", folder / "elsewhere.git")


def bare(folder, name="shop.git"):
    git(folder, "clone", "--bare", repository(folder / "source"), name)
    return worktree(folder / name, folder / "first")


def hidden_bare(folder):
    (folder / "all").mkdir()
    (folder / "all/.git").write_text("gitdir: ./.bare\n")
    return bare(folder, "all/.bare")


@pytest.mark.parametrize("layout", [submodule, separate, bare, hidden_bare])
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.slow
def test_the_worktrees_of_any_layout_share_a_ledger(tmp_path, layout, first):
    one = layout(tmp_path.resolve())
    checkouts = [one, worktree(one, tmp_path / "second")]
    fail_a_fix(Installed(checkouts[first]))
    assert Installed(checkouts[1 - first], session="later").write("a.py", FIX).denied
    assert len({Project(each).shared_dir for each in checkouts}) == 1
    assert set(map(str, checkouts)) <= set(Project(checkouts[1]).worktrees())
    assert [git(each, "status", "--porcelain") for each in checkouts] == ["", ""]


def test_a_ledger_that_a_submodules_worktree_kept_apart_is_taken_in_once(tmp_path, monkeypatch):
    lib = submodule(tmp_path.resolve())
    second = worktree(lib, tmp_path / "second")
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr("learnboard_tui.basics.checkouts.main_checkout", lambda common: common)
        fail_a_fix(Agent(second))
    assert not (lib / ".learnboard").exists()
    assert places_in_ledger(second) == places_in_ledger(lib) == [(("a.py",), "second", "fail")]


def test_a_git_folder_cannot_name_a_stranger_as_its_main_checkout(tmp_path):
    work = separate(tmp_path.resolve())
    second = worktree(work, tmp_path / "second")
    git(work, "config", "core.worktree", repository(tmp_path / "other"))
    assert Project(second).main_root == str(tmp_path.resolve() / "elsewhere.git")


def test_a_project_inside_a_repository_is_one_in_each_worktree(main):
    (main / "api/.learnboard").mkdir(parents=True)
    task = worktree(main, main / "../task")
    (task / "api/src").mkdir(parents=True)
    found = Project.find(task / "api/src")
    assert (found.root, found.shared_dir) == (str(task / "api"), str(main / "api/.learnboard"))


def test_the_branch_of_a_reftable_repository(tmp_path):
    try:
        main = repository(tmp_path / "new", "--ref-format=reftable")
    except subprocess.CalledProcessError:
        pytest.skip("needs git 2.45")
    task = worktree(main, tmp_path / "task")
    assert [Project(each).branch for each in (main, task, main)] == ["main", "task", "main"]
    git(task, "switch", "-c", "topic/한글")
    git(main, "switch", "--detach")
    assert [Project(each).branch for each in (main, task)] == [git(main, "rev-parse", "@")[:8], "topic/한글"]
