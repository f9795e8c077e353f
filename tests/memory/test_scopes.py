import shutil
import subprocess

import pytest

from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.scopes import Scopes
from learnboard_tui.project import Project
from tests.memory.fixtures import add, only_postgres, texts


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


def seen_from(folder):
    with Facts(Project.find(folder)) as facts:
        return texts(facts.list())


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/shop.git",
        "https://example.com/acme/shop/",
        "https://someone:hunter2@example.com/acme/shop.git",
        "ssh://git@example.com:2222/acme/shop",
    ],
)
def test_clones_agree_however_the_remote_is_spelled(root, url):
    git(root, "remote", "add", "origin", url)
    assert Scopes(Project(root)).own == ("project:example.com/acme/shop",)


def test_facts_follow_a_worktree_a_clone_a_move_and_a_new_remote(facts, root):
    add(facts, "Ours")
    git(root, "commit", "--allow-empty", "-m", "start")
    git(root, "worktree", "add", "../second")
    git(root, "clone", ".", "../clone")
    assert seen_from(root.parent / "second") == seen_from(root.parent / "clone") == ["Ours"]
    moved = shutil.move(root, root.parent / "renamed")
    assert seen_from(moved) == ["Ours"]
    git(moved, "remote", "add", "origin", "git@example.com:acme/shop.git")
    with Facts(Project(moved), use_model=False) as later:
        assert not later.remember("Ours").created


def test_projects_of_one_name_stay_apart_even_if_one_commits_the_others_name(facts, root, tmp_path):
    add(facts, "Ours")
    other = tmp_path / "elsewhere" / "shop"
    (other / ".learnboard").mkdir(parents=True)
    git(other, "init")
    shutil.copy(root / ".git" / "learnboard-scopes", other / ".learnboard")
    assert seen_from(other) == []


def test_a_project_without_git_can_move(store, tmp_path):
    (tmp_path / "plain" / ".learnboard").mkdir(parents=True)
    with Facts(Project(tmp_path / "plain"), use_model=False) as facts:
        add(facts, "Ours")
    assert seen_from(shutil.move(tmp_path / "plain", tmp_path / "moved")) == ["Ours"]


def test_a_path_that_exists_is_a_scope(project, root):
    (root / "src" / "api").mkdir(parents=True)
    scopes = Scopes(project)
    for spelling in ("src/api", "./src/api/", str(root / "src" / "api"), "project/src/api"):
        assert scopes.label(*scopes.resolve(spelling)) == "project/src/api"


@only_postgres
def test_a_sandbox_never_touches_the_users_store(facts, root, tmp_path, home):
    with Facts(Project(root, sandbox=str(tmp_path / "box")), use_model=False) as demo:
        add(demo, "Only a demo", scope="global")
    assert facts.list() == []
    assert not (home / "learnboard").exists()


def test_a_global_fact_shows_each_project_only_its_own_neighbours(facts, tmp_path):
    ours = add(facts, "The proxy listens on port 8080")
    shared = add(facts, "The proxy listens on port 9090", scope="global")
    assert [each.fact.id for each in facts.neighbours(shared)] == [ours]
    with Facts(Project(tmp_path / "other")) as other:
        assert other.neighbours(shared) == other.pairs() == []
