"""The list of projects, its figures, and the search across them."""

import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from learnboard_tui.basics import registry
from learnboard_tui.overview.figures import Overview
from learnboard_tui.overview.search import AllProjects
from learnboard_tui.project import Project
from learnboard_tui.sessions.store import Sessions
from tests.ledger.agent import Agent
from tests.projects.repositories import repository, start
from tests.sessions.transcripts import Claude


def listed():
    return [(each.name, each.state, each.moved_to) for each in registry.known_projects()]


def test_a_session_lists_its_project_once_and_no_other_folder(root, home, cli):
    (root / "src").mkdir()
    for folder in (root, root / "src", home):
        start(folder)
    assert [each["root"] for each in cli("project", "list", "--json").json] == [str(root)]


def test_forgetting_lasts_until_the_project_is_used_again(root, home, cli):
    Claude(home, root).prompt("hello")
    assert "shop" in cli("project", "list").out
    active = registry.known_projects()[0].active
    assert cli("project", "forget", ".").code == 0
    assert cli("project", "list", "--json").json == []
    assert "No project is known" in cli("project", "forget", root).err
    registry.restore(str(root))
    assert registry.known_projects()[0].active == pytest.approx(active)
    registry.forget(str(root))
    start(root)
    assert listed() == [("shop", "here", "")]


@pytest.mark.parametrize("target", ["work/renamed", "play/app"])
def test_a_renamed_project_or_parent_is_found(tmp_path, target):
    registry.remember(Project(repository(tmp_path / "work/app")))
    if target == "play/app":
        (tmp_path / "work").rename(tmp_path / "play")
    else:
        (tmp_path / "work/app").rename(tmp_path / target)
    assert listed() == [("app", "moved", str(tmp_path.resolve() / target))]


def test_a_project_that_went_far_is_gone_until_it_is_used_there(tmp_path, home):
    registry.remember(Project(repository(tmp_path / "app")))
    shutil.move(tmp_path / "app", home / "far")
    repository(tmp_path / "unrelated")
    assert listed() == [("app", "gone", "")]
    start(home / "far")
    assert listed() == [("far", "here", ""), ("app", "moved", str(home.resolve() / "far"))]
    registry.forget(str(tmp_path / "app"))
    assert listed() == [("far", "here", "")]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_any_name_is_kept_and_a_damaged_entry_is_passed_over(tmp_path, cli):
    folder = repository(tmp_path.resolve() / os.fsdecode("가게\n".encode() + b"\xff"))
    registry.remember(Project(folder))
    for number, text in enumerate([b"", b"[1]", b'{"root": 3}', b'{"root": "\xea\xb0\x80"}']):
        Path(registry.registry_folder(), str(number)).write_bytes(text)
    assert [each.root for each in registry.known_projects()] == [str(folder)]
    assert "가게" in cli("project", "list").out


def test_the_figures(root, home, tmp_path, cli):
    agent = Agent(root, {"a.py": "def f():\n    return 1\n"})
    agent.tries("a.py", "def f():\n    return g()\n")
    agent.write("a.py", "def f():\n    return 1\n")
    agent.write("a.py", "def f():\n    return g()\n")
    cli("rule", "propose", "Use uv", "--command", "pip install")
    Claude(home, root, "now", time.time() - 5).prompt("hello")
    Claude(home, repository(tmp_path / "idle"), "then").prompt("hello")
    rows = cli("project", "list", "--json").json
    figures = [(each["name"], each["running"], each["denials"], each["review"]) for each in rows]
    assert figures == [("shop", 1, 1, 1), ("idle", 0, 0, 0)]
    assert sorted(os.listdir(tmp_path / "idle")) == [".git", "a.py"]


def test_projects_are_known_before_their_sessions_are_read(root, home, tmp_path):
    Claude(home, root).prompt("hello")
    Claude(home, home, "idle").prompt("hello")
    assert [each.name for each in Overview(Project(tmp_path)).refresh(seconds=0)] == ["shop"]
    Sessions(Project(root)).refresh()
    assert [each.title for each in Sessions(Project(root)).list()] == ["hello"]


def test_search_spans_the_projects_that_have_not_opted_out(root, home, tmp_path, cli, monkeypatch):
    cli("fact", "remember", "Every ferry is late", "--scope", "global", "--no-model")
    for name in ("north", "south", "private"):
        monkeypatch.chdir(repository(tmp_path / name))
        cli("lesson", "add", f"The ferry of the {name} leaves at nine")
        Claude(home, tmp_path / name, name).prompt(f"book the ferry {name}")
    cli("project", "off")
    hits = AllProjects(Project(root)).search("ferry")
    assert sorted((hit.kind, hit.project) for hit in hits) == [
        ("fact", "shop"),
        *((kind, name) for kind in ("lesson", "session") for name in ("north", "south")),
    ]
