from pathlib import Path

import pytest

from learnboard_tui.basics.config_edit import save_setting
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.config import user_config_file
from learnboard_tui.errors import ConfigError
from learnboard_tui.project import Project


def settings_from(project, *, ours="", users=""):
    write_atomic(project.config_file, ours.encode())
    write_atomic(user_config_file(), users.encode())
    return Project(project.root).settings


def test_environment_then_project_then_user(project, monkeypatch):
    monkeypatch.setenv("LEARNBOARD_THEME", "nord")
    settings = settings_from(
        project,
        ours='theme = "a"\naccept_at = 3\n[keys]\nadd = "n"',
        users='theme = "b"\naccept_at = 4\nbackups = 7\n[keys]\nedit = ["i", "e"]',
    )
    assert (settings.theme, settings.accept_at, settings.backups) == ("nord", 3, 7)
    assert settings.keys == {"add": ("n",), "edit": ("i", "e")}
    assert settings.sources["backups"] == "user"


def test_a_flag_beats_the_environment(root, monkeypatch):
    monkeypatch.setenv("LEARNING_FILE", "a.md")
    assert Project(root).settings.file == str(root / "a.md")
    assert Project(root, file="b.md").settings.file == str(root / "b.md")


@pytest.mark.parametrize(
    "line",
    [
        'editor = "sh -c boom"',
        'model = "someone/model"',
        'database_url = "postgresql:///theirs"',
        'file = "../outside.md"',
        'file = "~/notes.md"',
        'file = ".git/config"',
    ],
)
def test_a_cloned_config_is_not_trusted(project, line):
    settings = settings_from(project, ours=line)
    assert settings.sources == {}
    assert "project's config" in settings.problems[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mode = ", "not valid TOML"),
        ('mode = "off"', "block or warn"),
        ("accept_at = true", "whole number"),
        ("brief_budget = 20000", "from 1000 to 10000"),
        ("threshold = nan", "from 0.5 to 1"),
        ("colour = 1", "no setting called 'colour'"),
        ("ignore = [1]", "list of texts"),
        ("keys = 2026-01-01", "must be a table"),
    ],
)
def test_a_bad_value_is_named_and_the_rest_still_applies(project, text, cause):
    settings = settings_from(project, ours=text, users="backups = 3")
    assert settings.sources == {"backups": "user"}
    assert cause in settings.problems[0]


def test_an_edit_is_seen_through_the_cache(project):
    path = Path(project.config_file)
    for votes in (2, 2, 3):
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"accept_at = {votes}")
        assert Project(project.root).settings.accept_at == votes


def test_saving_keeps_comments_bom_and_line_ends(project):
    before = '\ufeff# 내 설정\r\ntheme = "nord"  # easy on the eyes\r\n\r\n[keys]\r\nadd = "n"\r\n'
    write_atomic(user_config_file(), before.encode())
    save_setting(project, "theme", "gruvbox", user=True)
    assert Path(user_config_file()).read_bytes() == before.replace("nord", "gruvbox").encode()
    save_setting(project, "backups", 4, user=True)
    assert (project.settings.theme, project.settings.backups) == ("gruvbox", 4)


def test_broken_toml_is_never_overwritten(project):
    write_atomic(project.config_file, b"[keys")
    with pytest.raises(ConfigError, match="left as it is"):
        save_setting(project, "accept_at", 3)
    assert Path(project.config_file).read_bytes() == b"[keys"
