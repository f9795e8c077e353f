"""An opt-out holds through mistakes and moves, and leaves no text behind."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from learnboard_tui.agents.hook import respond
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.config import user_config_file
from learnboard_tui.project import Project
from learnboard_tui.sessions import database, told
from learnboard_tui.sessions.keeping import purging
from tests.sessions.test_store import ids, stored
from tests.sessions.transcripts import Claude


def git(*words):
    subprocess.run(["git", *map(str, words)], check=True, capture_output=True)


def start_session(folder):
    payload = {
        "hook_event_name": "SessionStart",
        "session_id": "live",
        "cwd": str(folder),
        "source": "startup",
    }
    return respond("claude", json.dumps(payload).encode())


def users(text):
    write_atomic(user_config_file(), text if isinstance(text, bytes) else text.encode())


@pytest.fixture
def other(root):
    git("init", root.parent / "other")
    return Project(root.parent / "other")


@pytest.fixture
def learned(home, root, project, other, cli):
    """A private session that every store has seen, beside one of another project."""
    session = Claude(home, root).prompt("Persimmon")
    for _ in range(2):
        session.run("persimmon --ripe", "bash: persimmon: command not found", 127)
    Claude(home, other.root, "s2").prompt("Quince")
    told.record(project, "s1", "claude", "", "prompt", "Persimmon", False)
    cli("learn")
    assert ids(other) == ["s2"]
    assert b"persimmon" in next(Path(project.data_dir).rglob("pitfalls.db")).read_bytes()
    return session


@pytest.mark.parametrize("whose", ["user", "project"])
@pytest.mark.parametrize(
    "text",
    [
        b"history = false\ntheme = nord\n",
        b"[keys\nhistory = false\n",
        b'[keys]\nadd = "n"\nhistory = false\n',
        b'theme = "nord"history = false',
        b"history = False",
        b'history = "false"',
        b"history: no",
        b"histroy = false",
        b"History = 0",
        b"<<<<<<< a\nhistory = true\n=======\nhistory = false\n>>>>>>> b\n",
        "history = false\r\n".encode("utf-16"),
        "# 내 설정\nhistory = false".encode("cp949"),
        b"\0" * 16,
        b"#" * (1 << 20) + b"\nhistory = false",
    ],
    ids=lambda text: repr(text[:24]),
)
def test_history_stays_off_in_a_config_that_was_never_seen_whole(whose, text, home, root, project, cli):
    Claude(home, root).prompt("Persimmon")
    write_atomic(user_config_file() if whose == "user" else project.config_file, text)
    for _ in ("parsed", "cached"):
        outcome = cli("session", "list", "--json")
        assert outcome.json == []
        assert ("config.toml" in outcome.err) != text.startswith((b"\xff\xfe", "# 내".encode("cp949")))
    assert ids(Project(home), all_projects=True) == []


@pytest.mark.parametrize(
    ("text", "others_act"),
    [
        ("skip = [\n  'ROOT',\n]\ntheme = nord", True),
        ("skip = ['ROOT'\ntheme = 'nord'", True),
        ("skip = ROOT", True),
        ("skip = ['ROOT', 3]", True),
        ("skips = ['ROOT']", True),
        ("[keys]\nskip = ['ROOT']", True),
        ("skip = ['/']\nskip = ['ROOT']", False),
        ("skip = ['/cut/sho", False),
        ("enable = false", False),
    ],
)
def test_a_project_stays_off(text, others_act, root, other):
    users(text.replace("ROOT", str(root)))
    assert Project(root).opted_out and Project(root).settings.problems
    assert (not Project(other.root).opted_out) == others_act


@pytest.mark.parametrize(
    "text",
    ["# history = false\ntheme = nord", "history = true\nmode =", "checks = ['x --skip'", "histroy = true"],
)
def test_a_mistake_elsewhere_turns_nothing_off(text, root):
    users(f"backups = 3\n{text}")
    settings = Project(root).settings
    assert (settings.has_opt_outs, settings.backups) == (False, 3)


def test_a_config_that_cannot_be_opened_turns_all_off_and_the_hook_says_so(root):
    Path(user_config_file()).parent.mkdir(parents=True)
    Path(user_config_file()).symlink_to("unmounted/config.toml")
    assert "config.toml" in Project(root).opted_out
    assert list(json.loads(start_session(root))) == ["systemMessage"]


def test_a_doubt_hides_sessions_and_erases_nothing(learned, home, project, cli):
    users("histroy = false")
    assert cli("session", "list", "--json").json == []
    assert told.steps(project, "s1")


@pytest.mark.parametrize(
    "words",
    [
        "session forget s1",
        "config set history false",
        "project off",
        "project off --shared",
        "project off ..",
    ],
)
def test_a_command_leaves_no_text(words, learned, home, project, other, cli):
    store = Path(project.data_dir, "sessions", database.FILE)
    for copy in (Path(project.cache_dir, "sessions/index-3.db"), store.with_suffix(".db.damaged-1")):
        write_atomic(copy, store.read_bytes())
    assert cli(*words.split()).code == 0
    assert b"persimmon" not in stored(home).lower()
    assert cli("session", "list", "--json").json == []
    assert ids(Project(other.root)) == ([] if ".." in words else ["s2"])
    assert b"persimmon" not in stored(home).lower()


@pytest.mark.parametrize("next_use", ["command", "hook"])
@pytest.mark.parametrize("text", ["history = false", "skip = ['ROOT']\ntheme = nord"])
def test_an_edit_by_hand_leaves_no_text_and_can_be_undone(text, next_use, learned, home, root, cli):
    users(text.replace("ROOT", str(root)))
    if next_use == "hook":
        start_session(root)
    else:
        cli("lesson", "list")
    assert b"persimmon" not in stored(home).lower()
    users("")
    assert ids(Project(root)) == ["s1"]


def test_a_purge_that_was_cut_short_is_finished(learned, home, project, cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(purging, "scrub", lambda *_: None)
        cli("session", "forget", "s1")
    ids(project)
    assert b"persimmon" not in stored(home).lower()


def test_a_fork_keeps_no_copy_of_a_forgotten_session(learned, home, root, project, cli):
    fork = Claude(home, root, "s3", learned.time + 60)
    shutil.copy(learned.path, fork.path)
    fork.prompt("Hazel")
    cli("session", "forget", "s1")
    for _ in ("indexed before", "indexed anew"):
        assert [each["title"] for each in cli("session", "list", "--json").json] == ["Hazel"]
        assert b"persimmon" not in stored(home).lower()
        shutil.rmtree(Path(project.data_dir, "sessions"))


@pytest.mark.parametrize("data", [b"\xef\xbb\xbfs1 \r\n", "s1\r\n".encode("utf-16"), b"\0\0\0", b"\xfe\x81"])
def test_a_damaged_list_brings_no_session_back(data, learned, project, cli):
    cli("session", "forget", "s1")
    listed = Path(project.data_dir, "forgotten-sessions-1.txt")
    listed.write_bytes(data)
    assert ids(project) == []
    listed.write_bytes(b"")
    assert ids(project) == ["s1"]


@pytest.mark.parametrize("how", [["project", "off"], ["project", "off", "--shared"]])
@pytest.mark.parametrize("gone", ["early worktree", "late worktree", "project", "moved"])
def test_sessions_stay_out_once_their_folder_is_gone(how, gone, home, root, other, cli, monkeypatch):
    tree = root.parent / "tree"
    git("commit", "--allow-empty", "-m", "x")
    if gone != "late worktree":
        git("worktree", "add", tree)
    cli(*how)
    if gone == "late worktree":
        git("worktree", "add", tree)
    for name, folder in {"tree": tree / "src", "sub": root / "src", "s2": other.root}.items():
        Claude(home, folder, name).prompt("Words")
    git("worktree", "remove", tree)
    monkeypatch.chdir(other.root)
    if gone == "project":
        shutil.rmtree(root)
    elif gone == "moved":
        assert Project(root.rename(root.with_name("renamed"))).opted_out
    shutil.rmtree(Path(other.data_dir, "sessions"), ignore_errors=True)
    assert ids(Project(other.root), all_projects=True) == ["s2"]


def test_a_moved_project_can_be_turned_on(root, cli, monkeypatch):
    cli("project", "off")
    monkeypatch.chdir(root.rename(root.with_name("renamed")))
    assert cli("project", "on").code == 0
    assert not Project.find().opted_out
