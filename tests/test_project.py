import os
import subprocess

import platformdirs
import pytest

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.folders import user_dir
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project, make_private_dir


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def test_the_root_is_found_from_below_and_nothing_is_written(root):
    (root / "a/b").mkdir(parents=True)
    project = Project.find(root / "a/b")
    assert (project.root, project.branch, project.settings.mode) == (str(root), "main", "block")
    assert sorted(os.listdir(root)) == [".git", "a"]


def test_a_nearer_state_folder_wins(root):
    (root / "api/.learnboard").mkdir(parents=True)
    assert Project.find(root / "api").root == str(root / "api")


def test_without_a_marker_the_root_is_the_folder_itself(tmp_path):
    project = Project.find(tmp_path)
    assert (project.root, project.branch) == (str(tmp_path.resolve()), "")


def test_worktrees_share_a_folder_and_keep_their_branch(root):
    git("commit", "--allow-empty", "-m", "start")
    git("worktree", "add", "-b", "topic/x", str(root.parent / "second"))
    second = Project.find(root.parent / "second")
    assert (second.shared_dir, second.branch) == (str(root / ".learnboard"), "topic/x")
    write_atomic(root / ".learnboard/config.toml", b'mode = "warn"\nbackups = 2')
    write_atomic(second.config_file, b"backups = 3")
    assert (second.settings.mode, second.settings.backups) == ("warn", 3)


def test_git_sees_only_the_config_in_the_private_folder(project, root):
    make_private_dir(project.state_dir)
    (root / ".learnboard/ledger.jsonl").touch()
    (root / ".learnboard/config.toml").touch()
    assert git("status", "--porcelain", "-uall") == "?? .learnboard/config.toml\n"


def test_a_linked_private_folder_is_refused(project, root, home):
    (root / ".learnboard").symlink_to(home)
    with pytest.raises(LearnboardError, match="is a link"):
        make_private_dir(project.state_dir)


def test_a_sandbox_leaves_the_users_store_and_notebook_alone(root, tmp_path, monkeypatch):
    monkeypatch.setenv("LEARNBOARD_DATABASE_URL", "postgresql:///team")
    monkeypatch.setenv("LEARNING_FILE", "mine.md")
    project = Project(root, sandbox=str(tmp_path))
    assert (project.settings.database_url, project.settings.file) == ("", "")
    assert project.data_dir == str(tmp_path / "data")


@pytest.mark.parametrize("kind", ["config", "data", "cache"])
def test_user_folders_agree_with_platformdirs(kind, monkeypatch, tmp_path):
    monkeypatch.delenv("LEARNBOARD_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert user_dir(kind) == getattr(platformdirs, f"user_{kind}_dir")("learnboard", appauthor=False)
