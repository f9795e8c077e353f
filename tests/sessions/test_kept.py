"""Sessions outlast their transcripts, unless the user wanted them gone."""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.learn.history import learn_history
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.project import Project
from learnboard_tui.rules.model import Trigger
from learnboard_tui.rules.trial import load_history
from learnboard_tui.sessions import database, excerpts
from learnboard_tui.sessions.keeping.accounts import note_folder
from learnboard_tui.sessions.keeping.clean_up import DAY
from learnboard_tui.sessions.store import Sessions
from tests.sessions.test_opt_outs import git
from tests.sessions.test_readers import codex, opencode, write_codex
from tests.sessions.test_store import TOKEN, fresh, ids, stored
from tests.sessions.transcripts import Claude


def aged(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def store_of(project):
    return Path(database.folder_in(project.data_dir), database.FILE)


@pytest.fixture
def kept(home, root, project):
    """A session that its client has cleaned up."""
    session = Claude(home, root).prompt("Persimmon").edit("a.py", "old", "new")
    aged(session.run("pytest", "FAILED t.py::test_a - assert 1\n=== 1 failed in 0.1s ===", 1).path, 31)
    fresh(project, verdicts=True)
    session.path.unlink()
    assert ids(project) == ["s1"]
    return session


def test_talk_commands_and_verdicts_are_kept_and_outputs_are_not(kept, project):
    shutil.rmtree(project.cache_dir, ignore_errors=True)
    sessions = fresh(project)
    (match,) = sessions.search("persimmon")
    assert (match.session.gone, match.session.outcome, sessions.search("test_a")) == (True, "fail", [])
    _, edit, command = sessions.timeline(match.session)
    assert (edit.diff, command.text, command.verdict, "test_a" in command.output) == (
        "",
        "pytest",
        "fail",
        False,
    )


@pytest.mark.parametrize(("days", "period", "is_kept"), [(2, None, False), (8, 7, True), (40, 90, False)])
def test_a_transcript_that_goes_early_was_deleted_on_purpose(days, period, is_kept, home, root, project):
    path = aged(Claude(home, root).prompt("Persimmon").path, days)
    (home / ".claude/settings.json").write_text(json.dumps({"cleanupPeriodDays": period}))
    fresh(project)
    path.unlink()
    assert bool(ids(project)) == (b"persimmon" in stored(home).lower()) == is_kept


@pytest.mark.parametrize(("days", "before", "after"), [(31, None, 9999), (8, 7, None)])
def test_a_period_that_is_raised_after_the_clean_up_erases_nothing(days, before, after, home, root, project):
    path = aged(Claude(home, root).prompt("Persimmon").path, days)
    (home / ".claude/settings.json").write_text(json.dumps({"cleanupPeriodDays": before}))
    fresh(project)
    path.unlink()
    (home / ".claude/settings.json").write_text(json.dumps({"cleanupPeriodDays": after}))
    assert ids(project) == ["s1"]


def test_another_projects_period_cleans_up_this_one_too(home, root, project):
    other = root.with_name("other")
    write_atomic(other / ".claude/settings.json", b'{"cleanupPeriodDays": 7}')
    Claude(home, other, "s2").prompt("Quince")
    path = aged(Claude(home, root).prompt("Persimmon").path, 8)
    fresh(project)
    path.unlink()
    assert ids(project) == ["s1"]


def test_a_clean_up_under_a_clock_that_ran_ahead_erases_nothing(home, root, project):
    path = Claude(home, root).prompt("Persimmon").path
    fresh(project)
    path.unlink()
    aged(path.parent, -365)
    assert ids(project) == ["s1"]


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_new_file_in_a_transcripts_place_adds_to_what_is_kept(goes_on, home, root, project):
    path = Claude(home, root, time=time.time() - 31 * DAY).prompt("Persimmon").path
    fresh(project)
    path.write_text('{"type": "last-prompt", "sessionId": "s1"}\n')
    if goes_on:
        Claude(home, root, time=time.time()).prompt("Quince", uuid="later")
    sessions = fresh(project)
    texts = [step.text for step in sessions.timeline(sessions.get("s1"))]
    assert texts == (["Persimmon", "Quince"] if goes_on else ["Persimmon"])


def test_pausing_learnboard_everywhere_erases_no_only_copy(kept, root, cli):
    cli("config", "set", "--user", "enabled", "false")
    assert cli("session", "list", "--json").json == []
    cli("config", "set", "--user", "enabled", "true")
    assert ids(Project(root)) == ["s1"]


def test_naming_a_subfolder_does_not_turn_off_its_whole_project(kept, root, cli):
    (root / "vendor").mkdir()
    assert "as a whole" in cli("project", "off", "vendor").err
    assert ids(Project(root)) == ["s1"]


def test_codex_and_opencode_never_clean_up(home, root, project):
    path, shared = aged(codex(home, root), 400), opencode(home, root)
    assert len(ids(project)) == 2
    path.unlink()
    with closing(sqlite3.connect(shared, isolation_level=None)) as opened:
        opened.execute("DELETE FROM session")
    assert ids(project) == []


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_home_that_is_away_is_no_deletion(leaves_mount_point, home, root, project):
    Claude(home, root).run("ls", "a.py")
    fresh(project)
    folder = home / ".claude/projects"
    folder.rename(home / "away")
    if leaves_mount_point:
        folder.mkdir()
    assert ids(project) == ["s1"]
    (home / "away").replace(folder)
    sessions = fresh(project)
    assert [step.output for step in sessions.timeline(*sessions.list())] == ["a.py"]


def test_sessions_follow_a_project_that_moves(kept, root):
    moved = Project(root.rename(root.with_name("renamed")))
    assert ids(moved) == ["s1"]
    assert "s1" in Sessions(moved).editors_of(f"{moved.root}/a.py")


def test_a_removed_worktree_is_known_by_its_remote(home, root, project):
    git("remote", "add", "origin", "git@example.com:acme/shop.git")
    for name in ("shop", "mall"):
        prompt = "event_msg", {"type": "user_message", "message": name}
        address = {"repository_url": f"https://me:hunter22@example.com/acme/{name}"}
        write_codex(home, root.parent / f"gone-{name}", prompt, name=name, git=address)
    assert ids(project) == ["shop"]
    assert b"hunter22" not in stored(home)


def test_a_second_account_is_read_once_a_hook_has_run_there(home, root, project, monkeypatch):
    Claude(home / "work", root).prompt("Go")
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CONFIG_DIR", str(home / "work/.claude"))
        note_folder(project.data_dir, "claude")
    assert ids(project) == ["s1"]


@pytest.mark.slow
def test_a_hook_alone_keeps_a_session(home, root, project):
    Claude(home, root).run("pytest", "=== 1 passed in 0.1s ===")
    payload = json.dumps({"hook_event_name": "Stop", "session_id": "s1", "cwd": str(root)})
    subprocess.run(["learnboard-hook", "claude"], input=payload, text=True, capture_output=True, check=True)
    deadline = time.monotonic() + 60
    while not any(each.outcome for each in Sessions(project).list()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert Sessions(project).get("s1").outcome == "pass"


@pytest.mark.parametrize(
    "words",
    [
        "session forget s1",
        "config set history false",
        "config set --user history false",
        "project off",
        "project off --shared",
    ],
)
def test_the_users_own_command_erases_what_is_kept(words, kept, home, cli):
    assert cli(*words.split()).code == 0
    assert b"persimmon" not in stored(home).lower()


@pytest.mark.parametrize("text", [b"history = false", b"enabled = false"])
def test_a_setting_from_a_pull_hides_what_cannot_be_read_again(text, kept, home, root, project, cli):
    due_soon = aged(Claude(home, root, "s2").prompt("Quince").path, 28)
    Claude(home, root, "s3").prompt("Medlar")
    fresh(project)
    write_atomic(project.config_file, text)
    assert cli("session", "list", "--json").json == []
    cli("config", "set", "--user", "history", "true")
    assert (b"Medlar" in stored(home), b"Quince" in stored(home), due_soon.exists()) == (False, True, True)
    os.remove(project.config_file)
    assert ids(Project(root)) == ["s1", "s2", "s3"]


def test_a_better_detector_masks_the_store_in_place(home, root, project, cli, monkeypatch):
    path = aged(Claude(home, root).prompt(f"Persimmon and {TOKEN}").path, 31)
    with monkeypatch.context() as patch:
        patch.setattr(excerpts, "redact", str)
        fresh(project)
    path.unlink()
    with closing(sqlite3.connect(store_of(project), isolation_level=None)) as opened:
        opened.execute("UPDATE upkeep SET masked_by = 0")
    (found,) = cli("session", "search", "persimmon", "--json").json
    assert found["title"] == "Persimmon and [redacted]"
    assert b"a1b2" not in stored(home).lower()


def test_damage_loses_only_what_it_touches(kept, project):
    with closing(sqlite3.connect(store_of(project), isolation_level=None)) as opened:
        opened.execute("UPDATE words_data SET block = x'ffffffffff' WHERE id > 1")
    assert [each.session.id for each in fresh(project).search("persimmon")] == ["s1"]
    assert "damaged" in fresh(project).problems[0]


def test_a_newer_format_is_left_alone(kept, project, cli):
    with closing(sqlite3.connect(store_of(project))) as opened:
        opened.execute(f"PRAGMA user_version = {database.FORMAT + 1}")
    before = store_of(project).read_bytes()
    assert "upgrade" in cli("session", "list").err
    assert store_of(project).read_bytes() == before


def test_rules_and_pitfalls_read_a_moved_projects_paths_from_its_old_root(home, root, project):
    (root / "web").mkdir()
    for name in ("s1", "s2"):
        session = Claude(home, root / "web", name, time.time() - 99).edit(f"{root}/gen/api.py", "a", "b")
        session.call("Read", file_path=f"{root}/web/gone.py").result("File does not exist.", True)
    fresh(project)
    moved = Project(root.rename(root.with_name("renamed")))
    fresh(moved)
    assert len(load_history(moved).trial(Trigger(path="gen/**")).hits) == 2
    learn_history(moved)
    assert [each.subject for each in Pitfalls(moved).all()] == ["web/gone.py"]
