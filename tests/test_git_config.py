"""Git's answer is kept until one of its sources changes."""

import os

import pytest

from learnboard_tui.basics import git_config
from learnboard_tui.basics.folders import user_dir

REMOTE = '[remote "origin"]\nurl = {}\n'


@pytest.fixture(autouse=True)
def cache_folder(home):
    os.makedirs(user_dir("cache"), exist_ok=True)


def settle(path, text):
    path.write_text(text)
    os.utime(path, (1, 1))


def urls(root):
    return [value for _, value in git_config.read_config(str(root / ".git"))]


def test_git_is_not_asked_twice(root, monkeypatch):
    settle(root / ".git/config", REMOTE.format("git@example.com:a/b"))
    assert urls(root) == ["git@example.com:a/b"] * 2
    monkeypatch.setattr(git_config, "_listing", None)
    assert urls(root) == ["git@example.com:a/b"] * 2


@pytest.mark.parametrize("place", ["included", "global", "variable"])
def test_a_source_that_appears_is_noticed(root, home, monkeypatch, place):
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    settle(root / ".git/config", "[include]\npath = more\n")
    assert urls(root) == []
    file = {"included": root / ".git/more", "global": home / ".gitconfig", "variable": home / "other"}[place]
    settle(file, REMOTE.format("git@example.com:a/b"))
    if place == "variable":
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(file))
    assert "git@example.com:a/b" in urls(root)


def test_a_login_is_never_kept(root, home):
    settle(root / ".git/config", REMOTE.format("https://me:hunter22@example.com/a/b"))
    assert urls(root)
    assert not any(b"hunter22" in each.read_bytes() for each in home.rglob("*") if each.is_file())
