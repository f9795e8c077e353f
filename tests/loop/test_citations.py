"""A citation counts at once, and reaches the file with its next change."""

import subprocess

import pytest

from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop.briefing import build_briefing
from learnboard_tui.loop.evidence import cite_lesson
from learnboard_tui.loop.stats import write_stats
from learnboard_tui.notebook.library import Library
from learnboard_tui.project import Project

ROWS = "| 1 | Quote every path | 2 |\n| 2 | Pin node | 0 |\n"
TABLE = f"# Lessons\n\n| # | Lesson | Sessions |\n|---|---|---|\n{ROWS}"
HEADINGS = "# Lessons\n\n## Quote every path\n\n**Sessions**: 2\n\n**Why**: spaces\n"


@pytest.fixture
def book(root):
    (root / "LEARNING.md").write_text(TABLE)
    return root / "LEARNING.md"


def first(project):
    return Library(project).read().lessons[0]


def git(folder, *words):
    who = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    return subprocess.run(["git", *who, *words], cwd=folder, check=True, capture_output=True).stdout


def test_it_counts_everywhere_and_leaves_the_file_alone(project, book, cli):
    build_briefing(project)
    cite_lesson(project, "1", "a")
    assert book.read_text() == TABLE
    assert cli("lesson", "list", "--json").json[0]["fields"]["Sessions"] == "3"
    assert "(3 sessions) Quote" in build_briefing(project).text


@pytest.mark.parametrize(
    "change",
    [
        lambda project: Library(project).add("lesson", {"text": "Close the pool"}),
        lambda project: Library(project).edit(first(project), {"text": "Something else entirely"}),
        lambda project: Library(project).remove(Library(project).read().lessons[1]),
        write_stats,
    ],
)
def test_the_next_change_writes_it_once(project, book, change):
    cite_lesson(project, "1", "a")
    change(project)
    assert "| 3 |" in book.read_text().split("\n")[4]
    Library(project).add("lesson", {"text": "Flush before a fork"})
    assert first(project).sessions == 3


def test_what_changes_nothing_writes_nothing_and_an_undo_keeps_the_count(project, book):
    library = Library(project)
    cite_lesson(project, "1", "a")
    library.edit(first(project), {"text": "Quote every path"})
    with pytest.raises(LearnboardError):
        library.edit(first(project), {"text": ""})
    assert book.read_text() == TABLE
    library.undo(library.edit(first(project), {"text": "Quote all paths"}))
    assert (book.read_text(), first(project).sessions) == (TABLE.replace("path | 2", "path | 3"), 3)


def test_a_count_that_the_user_types_stands(project, book):
    cite_lesson(project, "1", "a")
    Library(project).edit(first(project), {"sessions": "2"})
    assert first(project).sessions == 2


def test_it_outlasts_edits_of_the_lessons_own_lines(project, book):
    book.write_text(HEADINGS)
    cite_lesson(project, first(project).id, "a")
    library = Library(project)
    library.edit(first(project), {"body": first(project).body.replace("spaces", "tabs")})
    library.replace_source(first(project), first(project).source.replace("tabs", "blanks"))
    book.write_text(book.read_text().replace("every path", "every long path"))
    assert first(project).sessions == 3


def test_a_document_in_a_folder_waits_too(root):
    (root / ".learnboard").mkdir()
    (root / ".learnboard/config.toml").write_text('notebooks = ["notes"]\n')
    (root / "notes").mkdir()
    document = root / "notes/quoting.md"
    document.write_text("---\ndescription: Quote every path\nsessions: 2\n---\n\nSpaces break it.\n")
    project = Project(root)
    cite_lesson(project, "notes:quoting", "a")
    assert (first(project).sessions, "sessions: 2" in document.read_text()) == (3, True)
    write_stats(project)
    assert (first(project).sessions, "sessions: 3" in document.read_text()) == (3, True)


@pytest.mark.slow
def test_two_worktrees_and_their_merge_count_each_citation_once(project, root, book, cli):
    cli("init", "--agent", "claude")
    git(root, "add", "LEARNING.md")
    git(root, "commit", "-m", "base")
    git(root, "worktree", "add", "../side")
    side = Project.find(root.parent / "side")
    cite_lesson(side, "1", "a")
    assert first(project).sessions == first(side).sessions == 3
    Library(side).add("lesson", {"text": "Close the pool"})
    cite_lesson(project, "1", "b")
    Library(project).add("lesson", {"text": "Flush before a fork"})
    for folder in (side.root, root):
        git(folder, "commit", "-m", "more", "LEARNING.md")
    git(root, "merge", "side", "-m", "merge")
    assert first(project).sessions == 4
