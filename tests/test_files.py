import os

import pytest

from learnboard_tui.basics.files import FileLock, LockTimeoutError, is_inside, write_atomic


def test_a_users_file_keeps_its_mode_and_its_link(tmp_path):
    (target := tmp_path / "real.md").write_text("old")
    target.chmod(0o640)
    (link := tmp_path / "link.md").symlink_to(target)
    write_atomic(link, b"new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o640)
    assert sorted(os.listdir(tmp_path)) == ["link.md", "real.md"]


def test_a_private_file_replaces_a_planted_link(tmp_path):
    (victim := tmp_path / "victim").write_text("mine")
    (link := tmp_path / "state").symlink_to(victim)
    write_atomic(link, b"state", private=True)
    assert victim.read_text() == "mine"
    assert (link.is_symlink(), link.stat().st_mode & 0o777) == (False, 0o600)


def test_a_lock_excludes_until_released(tmp_path):
    path = tmp_path / "lock"
    with FileLock(path), pytest.raises(LockTimeoutError), FileLock(path, timeout=0.01):
        pass
    with FileLock(path, timeout=0):
        assert path.exists()


def test_inside_follows_links_and_whole_names(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/out").symlink_to(tmp_path)
    folder = str(tmp_path / "app")
    assert is_inside(f"{folder}/docs/a.md", folder)
    assert not is_inside(f"{folder}/out/a.md", folder)
    assert not is_inside(f"{folder}le/a.md", folder)
