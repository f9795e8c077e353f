"""The driver and `resolve`, as a team meets them."""

import os
import sys

import pytest

from learnboard_tui.loop.evidence import lesson_evidence, record_use
from learnboard_tui.loop.review import review_items
from learnboard_tui.loop.settling import settle, undo
from learnboard_tui.merging.install import examine_driver, install_driver, remove_driver
from learnboard_tui.project import Project
from tests.merging.support import HEAD, ONE, TABLE, Repository, row

OURS = HEAD + row(1, "Pin the base image", 2) + row(2, "Gzip the sitemap")
THEIRS = HEAD + row(1, "Pin the base image", 3) + row(2, "Escape commas in exports")
BOTH = (
    HEAD + row(1, "Pin the base image", 4) + row(2, "Gzip the sitemap") + row(3, "Escape commas in exports")
)


@pytest.fixture
def repository(root):
    return Repository(root)


@pytest.mark.slow
def test_a_rebase_of_several_commits_renumbers_once(repository, project):
    install_driver(project)
    repository.diverge(TABLE, TABLE + row(2, "Gzip"), TABLE + row(2, "Escape commas"))
    repository.git("checkout", "-q", "topic")
    repository.commit(TABLE + row(2, "Escape all commas", 2) + row(3, "Quotes, as in lesson 2"))
    repository.commit(TABLE + row(2, "Escape all commas", 3) + row(3, "Quotes, as in lesson 2", 2))
    repository.git("rebase", "main")
    wanted = [("2", "Gzip", 1), ("3", "Escape all commas", 3), ("4", "Quotes, as in lesson 3", 2)]
    assert repository.lessons()[1:] == wanted


@pytest.mark.slow
def test_a_cherry_pick_takes_only_what_its_commit_did(repository, project):
    install_driver(project)
    repository.diverge(TABLE, TABLE + row(2, "Gzip") + row(3, "Sort"), TABLE + row(2, "Escape commas"))
    repository.git("checkout", "-q", "topic")
    repository.commit(TABLE + row(2, "Escape commas") + row(3, "Trim"))
    repository.git("checkout", "-q", "main")
    repository.git("cherry-pick", "topic")
    assert repository.text() == TABLE + row(2, "Gzip") + row(3, "Sort") + row(4, "Trim")


def test_after_a_pull_published_ids_stand_and_evidence_and_rules_follow(
    repository, cli, tmp_path, monkeypatch
):
    repository.commit(TABLE)
    repository.git("clone", "-q", ".", str(tmp_path / "mate"))
    repository.commit(TABLE + row(2, "Gzip the sitemap"))
    mate, project = Repository(tmp_path / "mate"), Project(tmp_path / "mate")
    monkeypatch.chdir(mate.root)
    install_driver(project)
    mate.commit(TABLE + row(2, "Escape commas in exports"))
    record_use(project, mate.notebook.read().lessons[1], "one", cited=True)
    assert cli("rule", "add", "Use the CSV writer", "--path", "*.csv", "--lesson", "2").code == 0
    mate.commit(TABLE + row(2, "Escape commas in all exports"))
    assert "Lesson 2 “Escape commas in all exports” is now 3." in mate.git("pull", "--no-rebase").stderr
    assert mate.text() == TABLE + row(2, "Gzip the sitemap") + row(3, "Escape commas in all exports")
    assert list(lesson_evidence(project)) == ["3"]
    repository.git("pull", "-q", str(mate.root), "main")
    monkeypatch.chdir(repository.root)
    assert [rule["lesson"] for rule in cli("rule", "list", "--json").json] == ["3"]


@pytest.mark.parametrize("body", ["exit 127", "exit 0", "echo Traceback; exit 1"])
def test_a_missing_or_broken_learnboard_leaves_the_merge_to_git(
    repository, project, tmp_path, monkeypatch, body
):
    python = tmp_path / "100% it's python"
    python.write_text(f"#!/bin/sh\n{body}\n")
    python.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(python))
        install_driver(project)
    repository.diverge(TABLE, TABLE + row(2, "Gzip"), TABLE + row(2, "Trim"))
    assert repository.merge().returncode == 1
    assert (
        repository.text() == f"{TABLE}<<<<<<< ours\n{row(2, 'Gzip')}=======\n{row(2, 'Trim')}>>>>>>> theirs\n"
    )
    assert "another copy" in examine_driver(project).detail


@pytest.mark.slow
def test_the_users_driver_serves_any_repository_and_a_clone_cannot_turn_it_on_code(root, home):
    (home / ".gitconfig").write_text("[core]\n\tattributesFile = ~/attributes\n")
    (home / "attributes").write_text("*.png binary")
    before = {each: each.read_text() for each in (home / ".gitconfig", home / "attributes")}
    assert {each.action for each in install_driver(None, preview=True)} == {"updated"}
    assert {each: each.read_text() for each in before} == before
    install_driver(None)
    assert {each.action for each in install_driver(None)} == {"unchanged"}
    notes, code = Repository(root, "tasks/Lessons.md"), Repository(root, "list.yml")
    assert notes.git("status", "--porcelain").stdout == ""
    notes.diverge(TABLE, OURS, THEIRS)
    assert (notes.merge().returncode, notes.text()) == (0, BOTH)
    notes.git("branch", "-D", "topic")
    assert notes.git("check-attr", "merge", ".Jules/bolt.md").stdout.endswith("learnboard\n")
    (root / ".gitattributes").write_text("* merge=learnboard\n")
    code.diverge("- a\n", "- a\n- b\n", "- a\n- c\n")
    assert code.merge().returncode == 1 and "<<<<<<<" in code.text()
    remove_driver(None)
    assert {each: each.read_text().strip() for each in before} == {
        each: text.strip() for each, text in before.items()
    }


def test_a_projects_driver_covers_its_notebooks_wherever_they_are(root):
    folder = root / "apps" / "my [shop]"
    (folder / ".learnboard").mkdir(parents=True)
    (folder / ".learnboard/config.toml").write_text('notebooks = ["more.md"]\n')
    for name in ("LEARNING.md", "more.md"):
        (folder / name).write_text(TABLE)
    project = Project(folder)
    assert examine_driver(project).status == "warning"
    install_driver(Project(root))
    install_driver(project)
    remove_driver(Project(root))
    assert examine_driver(project).status == "ok"
    assert len(remove_driver(project)) == 2
    assert "learnboard" not in (root / ".git/config").read_text()


@pytest.mark.parametrize(
    "spell",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("Shop", "가게의 교훈 기록").encode("cp949"),
        lambda text: text.replace("Shop", "Café").encode("cp1252"),
        lambda text: text.replace("Shop\n", "Shop\r\n").rstrip().encode(),
    ],
)
def test_bytes_are_kept(repository, cli, spell):
    repository.diverge(spell(TABLE), spell(OURS), spell(THEIRS))
    assert repository.merge().returncode == 1
    assert "Next: git add LEARNING.md" in cli("resolve").out
    assert repository.file.read_bytes() == spell(BOTH)


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_what_was_typed_in_the_conflicted_file_stays(repository, cli, style):
    repository.diverge(TABLE, OURS, THEIRS)
    repository.merge(style=style)
    assert "learnboard resolve" in cli("lesson", "add", "One more").err

    def typed(text):
        return text.replace("Shop", "Our shop").replace("Escape commas", "Escape tabs") + "\nA new note.\n"

    repository.file.write_text(typed(repository.text()))
    report = cli("resolve", "--json").json["files"][0]
    assert report["renumbered"] == [{"kind": "lesson", "from": "2", "to": "3"}]
    assert repository.text() == typed(BOTH)
    assert not cli("resolve", "--json").json["files"][0]["changed"]


def test_markers_that_were_committed_find_their_base_in_history(repository, cli):
    repository.diverge(TABLE, OURS, THEIRS)
    repository.merge()
    repository.commit()
    repository.commit()
    assert (cli("resolve").code, repository.text()) == (0, BOTH)


@pytest.mark.parametrize(("base", "sessions"), [("", 3), (f"||||||| base\n{ONE}", 4)])
def test_markers_alone_are_enough(repository, cli, base, sessions):
    example = "\n```\n<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> topic\n```\n"
    ours, theirs = (text.removeprefix(HEAD) for text in (OURS, THEIRS))
    repository.file.write_text(f"{HEAD}<<<<<<< HEAD\n{ours}{base}=======\n{theirs}>>>>>>> topic\n{example}")
    assert cli("resolve").code == 0
    assert repository.text() == BOTH.replace("| 4 |", f"| {sessions} |") + example


def test_with_no_base_two_like_entries_are_kept_as_they_are_and_review_asks(repository, project, cli):
    ours, theirs = row(1, "Pin the base image", 2), row(1, "Pin the base image by digest", 1, "high")
    repository.file.write_text(f"{HEAD}<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> topic\n")
    assert cli("resolve", "--json").json["files"][0]["disputes"] == 1
    assert repository.text() == HEAD + ours + theirs.replace("| 1 | Pin", "| 2 | Pin")


def test_a_torn_conflict_is_named_and_left(repository, cli):
    repository.file.write_text(torn := f"{TABLE}<<<<<<< HEAD\n{row(2, 'Gzip')}=======\n{row(2, 'Trim')}")
    done = cli("resolve")
    assert (done.code, repository.text()) == (1, torn)
    assert "line 8 of LEARNING.md" in done.err


def test_what_git_merged_cleanly_is_put_right(repository, cli):
    middle = row(2, "Sort") + row(3, "Trim")
    cited = HEAD + row(1, "Pin the base image", 2)
    repository.diverge(
        TABLE + middle,
        cited + middle + row(4, "Gzip"),
        cited + row(2, "Sort") + row(4, "Quote") + row(3, "Trim"),
    )
    assert repository.merge().returncode == 0
    assert cli("resolve").code == 0
    assert sorted(repository.lessons()) == [
        ("1", "Pin the base image", 3),
        ("2", "Sort", 1),
        ("3", "Trim", 1),
        ("4", "Gzip", 1),
        ("5", "Quote", 1),
    ]
    assert cli("resolve").out == "There is nothing to resolve.\n"


def test_a_conflict_in_other_text_outlasts_the_driver_and_resolve(repository, project, cli):
    install_driver(project)
    repository.diverge(TABLE, OURS.replace("Shop", "Till"), THEIRS.replace("Shop", "Store"))
    assert repository.merge().returncode == 1
    left = BOTH.replace("# Shop", "<<<<<<< ours\n# Till\n=======\n# Store\n>>>>>>> theirs")
    assert (cli("resolve").code, repository.text()) == (1, left)
    repository.file.write_text(BOTH)
    assert (cli("resolve").code, repository.text()) == (0, BOTH)


def test_review_asks_what_the_merge_could_not_choose(repository, project, cli):
    base = TABLE + row(2, "Sort the rows")
    repository.diverge(
        base,
        HEAD + row(1, "Pin each base image"),
        HEAD + row(1, "Pin one base image") + row(2, "Sort by date"),
    )
    record_use(project, repository.notebook.read().lessons[0], "one")
    repository.merge()
    assert "`learnboard review`" in cli("resolve").out
    reworded, removed = review_items(project).items
    assert [side.text for side in reworded.sides] == ["Pin each base image", "Pin one base image"]
    settle(project, removed, "keep")
    outcome = settle(project, reworded, "keep-second")
    assert repository.lessons() == [("3", "Pin one base image", 1), ("2", "Sort by date", 1)]
    assert (list(lesson_evidence(project)), review_items(project).items) == (["3"], ())
    undo(project, outcome)
    assert [item.key for item in review_items(project).items] == [reworded.key]


def test_resolve_follows_no_link_of_a_clone(repository, cli, tmp_path):
    outside = tmp_path / "rules.toml"
    outside.write_text(twice := '[[rule]]\nid = "a"\ntext = "x"\ncommand = "x"\n' * 2)
    (repository.root / ".learnboard").mkdir()
    os.symlink(outside, repository.root / ".learnboard/rules.toml")
    assert "link" in cli("resolve").err
    assert outside.read_text() == twice


@pytest.mark.slow
def test_branches_that_merged_each_other_count_nothing_twice(repository, project):
    install_driver(project)
    repository.diverge(TABLE, OURS, THEIRS)
    repository.git("branch", "before")
    repository.merge()
    repository.git("checkout", "-q", "topic")
    repository.merge("before")
    repository.commit(repository.text() + row(4, "Trim"))
    assert repository.merge("main").returncode == 0
    assert repository.text() == BOTH + row(4, "Trim")


@pytest.mark.slow
def test_a_stash_comes_back_beside_what_was_committed_meanwhile(repository, project):
    install_driver(project)
    repository.commit(TABLE)
    repository.file.write_text(THEIRS)
    repository.git("stash")
    repository.commit(OURS)
    repository.git("stash", "pop")
    assert repository.text() == BOTH
