"""No secret stays in the kept sessions."""

import shutil
import subprocess
import sys

import pytest

from learnboard_tui.basics import redaction
from learnboard_tui.sessions import database
from learnboard_tui.sessions.keeping.salvage import salvage
from learnboard_tui.sessions.store import Sessions
from tests.sessions.test_opt_outs import git
from tests.sessions.test_store import fresh
from tests.sessions.transcripts import Claude
from tests.trust.planting import holders, leaks, secret
from tests.trust.test_masking import blind


def repeat_a_password(home, root):
    session = Claude(home, root).prompt(f"Try {secret('a')} there")
    session.call("Bash", command=f"publish --password {secret('a')}").result(f"No: {secret('a')}", True)
    session.run(f"{'true; ' * 600}publish --password {secret('b')}", f"error: {secret('b')} is wrong", 1)
    return session.reply(f"So {secret('a')} is stale")


def test_a_password_is_masked_where_other_steps_repeat_it(home, root, project):
    session = repeat_a_password(home, root)
    sessions = fresh(project)
    assert holders(home, but=[session.path]) == {}
    shown = sessions.timeline(sessions.get("s1"))
    assert leaks(" ".join(step.text + step.error + step.output for step in shown)) == []


@pytest.mark.parametrize("is_salvaged", [False, True])
def test_a_better_detector_masks_repeats_and_a_forks_copies(is_salvaged, home, root, project, monkeypatch):
    path = repeat_a_password(home, root).path
    fork = path.with_stem("s2")
    fork.write_bytes(path.read_bytes())
    with blind():
        fresh(project)
    assert holders(home, but=[path, fork]) != {}
    monkeypatch.setattr(redaction, "GENERATION", 99)
    if is_salvaged:
        newer = database._SCHEMA + "UPDATE upkeep SET masked_by = 99;"
        monkeypatch.setattr(database, "_SCHEMA", newer)
        salvage(database.folder_in(project.data_dir))
    assert Sessions(project).remask(True, only_if_older=True)
    assert holders(home, but=[path, fork]) == {}


def shown_of(sessions, name="s1"):
    steps = sessions.timeline(sessions.get(name))
    return " ".join(step.text + step.error + step.output for step in steps)


@pytest.mark.parametrize("is_bare_first", [False, True])
def test_a_password_is_masked_in_a_turn_that_is_read_apart(is_bare_first, home, root, project):
    def name_it():
        session.prompt(f"The password is {secret('a')}")

    def repeat_it():
        session.prompt(f"Try {secret('a')} again").run(f"unseal {secret('a')}", f"error: {secret('a')}", 1)

    session = Claude(home, root)
    for turn in (repeat_it, name_it) if is_bare_first else (name_it, repeat_it):
        turn()
        sessions = fresh(project)
    assert holders(home, but=[session.path]) == {}
    assert "again" in shown_of(sessions)
    assert leaks(shown_of(sessions)) == []


@pytest.mark.parametrize("is_read_apart", [False, True])
def test_a_password_is_masked_where_a_subagent_repeats_it(is_read_apart, home, root, project):
    session = Claude(home, root).prompt(f"The password is {secret('a')}")
    if is_read_apart:
        fresh(project)
    helper = Claude(home, root, "agent-a1")
    helper.path = session.path.parent / "s1/subagents/agent-a1.jsonl"
    helper.prompt(f"Unseal it with {secret('a')}").run(f"unseal {secret('a')}")
    assert fresh(project).get("s1").subagents == 1
    assert holders(home, but=[session.path, helper.path]) == {}


@pytest.mark.parametrize("is_gone", [False, True])
def test_a_value_that_reaches_an_env_file_later_is_masked_in_the_store(is_gone, home, root, project):
    session = Claude(home, root).prompt(f"Unseal the vault with {secret('a')}")
    (root / ".env").write_text("PORT=80\n")
    assert leaks(fresh(project).get("s1").title) != []
    if is_gone:
        shutil.rmtree(home / ".claude")
    (root / ".env").write_text(f"PORT=80\nVAULT_PASSWORD={secret('a')}\n")
    assert fresh(project).get("s1").title == "Unseal the vault with [redacted]"
    assert holders(home, but=[session.path, root / ".env"]) == {}


@pytest.mark.slow
def test_a_removed_worktrees_session_is_masked_by_its_projects_env_file(home, root, project, tmp_path):
    (root / ".env").write_text(f"VAULT_PASSWORD={secret('a')}\n")
    git("init", str(root))
    git("-C", str(root), "commit", "--allow-empty", "-m", "Start")
    git("-C", str(root), "worktree", "add", tmp_path / "side")
    session = Claude(home, tmp_path / "side").prompt("Open the vault")
    command = [sys.executable, "-m", "learnboard_tui", "session", "list", "--all-projects"]
    subprocess.run(command, cwd=home, check=True, capture_output=True)
    subprocess.run(command, cwd=home, check=True, capture_output=True)
    git("-C", str(root), "worktree", "remove", tmp_path / "side")
    session.prompt(f"Unseal it with {secret('a')}")
    subprocess.run(command, cwd=home, check=True, capture_output=True)
    assert holders(home, but=[session.path, root / ".env"]) == {}
    assert fresh(project).get("s1").prompts == 2
