"""Each way in which git comes to merge: copies of commits, `-X`, merges that are given up, and worktrees."""

import pytest

from learnboard_tui.loop.review import review_items
from learnboard_tui.merging.install import install_driver
from learnboard_tui.project import Project
from tests.merging.support import HEAD, TABLE, Repository, row
from tests.merging.test_documents import document

pytestmark = pytest.mark.slow

IDEAS = "\n## Suggestions\n\n| # | Suggestion | Status | Votes |\n|-|-|-|-|\n| 1 | {} | {} | {} |\n"


def book(votes=0, rows=""):
    lessons = HEAD + row(1, "Pin the base image", 1 + votes) + rows
    stats = f"\n## Stats\n\n- Sessions: {10 + votes}\n"
    return lessons + IDEAS.format("Cache it", "pending", f"+{votes}" if votes else 0) + stats


@pytest.fixture
def repository(root, project):
    install_driver(project)
    return Repository(root)


def run(repository, commands):
    for command in commands.split("; "):
        repository.git(*command.split())


@pytest.mark.parametrize("copy", ["merge --squash topic; commit -m all", "cherry-pick topic~ topic"])
@pytest.mark.parametrize(
    "join",
    [
        "merge topic",
        "rebase main topic",
        "merge --squash topic",
        "cherry-pick topic",
        "pull --no-rebase . topic",
    ],
)
def test_counts_that_reached_both_sides_are_counted_once(repository, copy, join):
    repository.diverge(book(), book(rows=row(2, "Gzip")), book(1))
    run(repository, "checkout topic")
    repository.commit(book(3))
    run(repository, f"checkout main; {copy}; checkout topic")
    repository.commit(book(4))
    run(repository, f"checkout main; {join}")
    assert repository.text() == book(4, row(2, "Gzip"))


@pytest.mark.parametrize("join", ["merge topic", "rebase main topic"])
def test_entries_that_were_squashed_follow_what_the_branch_did_to_them_later(repository, join):
    repository.diverge(TABLE, TABLE + row(2, "Gzip"), TABLE + row(2, "Escape commas", 2) + row(3, "Trim"))
    run(repository, "merge --squash topic; commit -m all")
    repository.commit(repository.text().replace("commas | medium | 2", "commas | medium | 3"))
    run(repository, "checkout topic")
    repository.commit(TABLE + row(2, "Escape all commas", 4))
    run(repository, f"checkout main; {join}")
    assert repository.text() == TABLE + row(2, "Gzip") + row(4, "Escape all commas", 5)


def test_resolve_does_not_count_a_squash_again(root, cli):
    repository = Repository(root)
    repository.diverge(book(), book(), book(3))
    run(repository, "merge --squash topic; commit -m all; merge topic")
    assert (cli("resolve").code, repository.text()) == (0, book(3))


def test_a_stash_that_was_applied_and_committed_adds_nothing_again(repository):
    repository.commit(book())
    repository.file.write_text(book(2))
    run(repository, "stash; stash apply; commit -am votes")
    repository.commit(book(2, row(2, "Gzip")))
    run(repository, "stash pop")
    assert repository.text() == book(2, row(2, "Gzip"))


@pytest.mark.parametrize("difference", ["author", "work", "work on topic", "nothing"])
def test_like_votes_that_are_no_copies_add_up(repository, difference):
    repository.commit(book())
    for branch in ("topic", "other"):
        run(repository, f"checkout -b {branch} main")
        repository.file.write_text(book(1))
        if difference in ("work", f"work on {branch}"):
            (repository.root / branch).write_text("code")
        author = branch if difference == "author" else "kim"
        run(repository, f"add -A; commit -m {branch} --author=Kim<{author}@example.com>")
    repository.commit(book(1, row(2, "Gzip")))
    run(repository, "merge topic")
    assert repository.text() == book(2, row(2, "Gzip"))


@pytest.mark.parametrize("message", [["--no-edit"], ["-m", "work (#12)"], ["-m", "Ideas\n\n* work"]])
def test_one_vote_counts_once_if_its_squash_quotes_it(repository, message):
    repository.diverge(book(), book(rows=row(2, "Gzip")), book(1))
    run(repository, "merge --squash topic")
    repository.git("commit", *message)
    run(repository, "merge topic")
    assert repository.text() == book(1, row(2, "Gzip"))


def test_each_of_several_like_commits_is_replayed(repository):
    repository.diverge(book(), book(rows=row(2, "Gzip")), book(1))
    run(repository, "checkout topic")
    repository.commit(book(2))
    repository.commit(book(3))
    run(repository, "rebase main")
    assert repository.text() == book(3, row(2, "Gzip"))


def test_a_squashed_citation_of_a_document_counts_once(root):
    (root / ".learnboard").mkdir(exist_ok=True)
    (root / ".learnboard/config.toml").write_text('notebooks = ["solutions"]\n')
    repository = Repository(root, "solutions/stream.md")
    repository.diverge(document(), document(more="\nMore.\n"), document(sessions=3))
    install_driver(Project(root))
    run(repository, "merge --squash topic; commit -m all; merge topic")
    assert repository.text() == document(sessions=3, more="\nMore.\n")


@pytest.mark.parametrize(
    ("command", "winner"),
    [
        ("merge -X theirs topic", "topic"),
        ("-C . merge -Xours topic", "main"),
        ("pull --no-rebase --strategy-option=theirs . topic", "topic"),
        ("config branch.main.mergeOptions -Xtheirs; merge topic", "topic"),
        ("cherry-pick -X theirs topic", "topic"),
        ("rebase -X ours main topic", "main"),
        (
            "config sequence.editor ../pause; rebase -i -X theirs main topic; rebase --continue",
            "topic",
        ),
    ],
)
def test_a_favoured_side_wins_what_is_contested_and_nothing_else(repository, project, command, winner):
    def rule(name):
        return f'[[rule]]\nid = "a"\ntext = "Ask {name}"\ncommand = "make"\n'

    def opening(name):
        return HEAD.replace("Shop", name) + row(1, f"Pin the {name} image")

    rules = repository.root / ".learnboard/rules.toml"
    rules.parent.mkdir(exist_ok=True)
    for name, rows in (("base", ""), ("topic", row(2, "Trim")), ("main", row(2, "Gzip"))):
        if name != "base":
            run(repository, "checkout -b topic" if name == "topic" else "checkout main")
        rules.write_text(rule(name))
        repository.commit(opening(name) + rows)
    pause = repository.root.parent / "pause"
    pause.write_text('#!/bin/sh\nsteps=$(cat "$1"); printf "break\\n%s\\n" "$steps" >"$1"\n')
    pause.chmod(0o755)
    run(repository, command)
    assert repository.text() == opening(winner) + row(2, "Gzip") + row(3, "Trim")
    assert rules.read_text() == rule(winner)
    assert not [item for item in review_items(project).items if item.key.startswith("merge-")]


KEPT = HEAD + row(1, "Pin the base image by digest") + row(2, "Gzip")


@pytest.mark.parametrize("sides", [(KEPT, HEAD + row(2, "Gzip")), (HEAD + row(2, "Gzip"), KEPT)])
@pytest.mark.parametrize(
    ("commands", "questions"),
    [
        ("merge --no-commit topic", 1),
        ("merge --no-commit topic; merge --abort; commit --allow-empty -m later", 0),
        ("merge --no-commit topic; merge --abort; merge topic", 1),
        ("merge topic; reset --hard ORIG_HEAD", 0),
        ("merge --squash topic; commit --allow-empty -m all", 1),
        ("merge --squash topic; reset --hard", 0),
        ("merge-tree --write-tree main topic", 0),
        ("cherry-pick -n topic; reset --merge; commit --allow-empty -m later", 0),
        ("rebase main topic", 1),
        ("rebase -x false main topic; rebase --abort", 0),
    ],
)
def test_review_asks_only_about_a_merge_that_was_kept(repository, project, sides, commands, questions):
    repository.diverge(TABLE + row(2, "Gzip"), *sides)
    for command in commands.split("; "):
        repository.git(*command.split(), check="false" not in command)
    assert len(review_items(project).items) == questions


@pytest.mark.parametrize("name", ["lessons.md", "LEARNING.md", "tasks/lessons.md"])
def test_the_users_driver_leaves_a_file_that_is_no_notebook_to_git(root, name):
    install_driver(None)
    course = Repository(root, name)
    plan = "# Pottery\n\n## Lessons\n\n- Wedging\n- Centring {}\n"
    course.diverge(*map(plan.format, ("clay", "wet clay", "dry clay")))
    assert course.merge().returncode == 1 and "<<<<<<<" in course.text()
    run(course, "merge --abort; merge -X theirs topic")
    assert course.text() == plan.format("dry clay")
    assert not (root / ".learnboard").exists()


@pytest.mark.parametrize("trunk", ["main", "trunk"])
def test_in_a_worktree_the_main_checkouts_lesson_keeps_its_id(root, tmp_path, trunk):
    (root / "shop/.learnboard").mkdir(parents=True)
    main = Repository(root, "shop/LEARNING.md")
    main.diverge(TABLE, TABLE + row(2, "Gzip"), TABLE + row(2, "Trim"))
    install_driver(Project(root / "shop"))
    main.git("branch", "-M", trunk)
    main.git("worktree", "add", str(tmp_path / "task"), "topic")
    task = Repository(tmp_path / "task", "shop/LEARNING.md")
    task.git("merge", trunk)
    assert task.text() == TABLE + row(2, "Gzip") + row(3, "Trim")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (TABLE + row(2, "Gzip"), "3"),
        ("# Lessons\n\n## L-001: Pin it\n\nUse a digest.\n\n## L-002: Gzip\n\nIt is large.\n", "L-003"),
        ("# Lessons\n\n- [001] Pin it\n- [002] Gzip\n", "003"),
        ("# Lessons\n\n- **L-1**: Pin it\n- **L-2**: Gzip\n", "L-3"),
    ],
)
@pytest.mark.parametrize("where", ["here", "in a clone"])
def test_a_removed_entrys_id_is_not_given_again(root, tmp_path, text, wanted, where):
    repository = Repository(root)
    repository.file.write_text(text)
    if where != "here":
        repository.commit()
    repository.notebook.remove(repository.notebook.read().lessons[1])
    if where != "here":
        repository.commit()
        repository.git("clone", ".", str(tmp_path / "mate"))
        repository = Repository(tmp_path / "mate")
    added = repository.notebook.add("lesson", {"text": "Trim names"}).entry
    assert (added.id, added.source.count(wanted)) == (wanted, 1)
    assert repository.notebook.add("suggestion", {"text": "Cache it"}).entry.id == "1"


def test_a_suggestion_typed_in_a_removed_ones_place_is_not_accepted_with_it(repository):
    states = [("Cache it", "pending", 0), ("Cache it", "accepted", 0), ("Drop old tables", "pending", 0)]
    repository.diverge(*(TABLE + IDEAS.format(*each) for each in states))
    run(repository, "merge topic")
    found = {each.text: each.status for each in repository.notebook.read().suggestions}
    assert found == {"Cache it": "accepted", "Drop old tables": "pending"}
