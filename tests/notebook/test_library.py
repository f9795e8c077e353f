"""Several notebooks in one project: where they are found, and that each is edited in its own shape."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from learnboard_tui.errors import LearnboardError, NotFoundError, SecretError
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import ConflictError
from learnboard_tui.project import Project

SOLUTION = """\
---
title: "Stream large exports"
module: exporter
date: 2026-05-02
tags:
  - memory
---

# Stream large exports

## Guidance

Write each row as it is read.
"""
JOURNAL = "## 2026-03-01 - Batch the queries\n**Learning:** The cart made one for each row.\n"
MEMORY = (
    "---\nname: one-image\ndescription: Renew one image at a time\ntype: feedback\n---\n\nLook at each.\n"
)
INDEX = "# Memory\n\n- [One image](one_image.md) — renew singly\n- The staging host sleeps at night\n"
STREAM = "docs/solutions:speed/stream"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def markdown_in(*folders):
    files = (path for folder in folders for path in folder.rglob("*.md"))
    return {path: path.read_bytes() for path in files if "backups" not in path.parts}


def library_of(root, *patterns):
    write(root, {".learnboard/config.toml": f"notebooks = {list(patterns)}\n"})
    return Library(Project(root))


def memory_of(home, root):
    return home / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(root)) / "memory"


def ids(library):
    return [lesson.id for lesson in library.read().lessons]


def lesson(library, wanted):
    return library.read().find("lesson", wanted)


def fill(root, home):
    write(home, {"learnboard/config/config.toml": 'notebooks = ["claude-memory"]\n'})
    write(memory_of(home, root), {"one_image.md": MEMORY, "MEMORY.md": INDEX})
    files = {
        "docs/solutions/speed/stream.md": SOLUTION,
        "docs/solutions/README.md": "# About\n\nOne file for each.\n",
        "docs/notes/clock.md": b"\xef\xbb\xbf# Pin the clock\r\n\r\n- Freeze it\r\n- Thaw it\r\n",
        "docs/notes/bare.md": "Never deploy on a Friday.\n\nNobody is in.",
        ".jules/bolt.md": JOURNAL,
    }
    write(root, files)
    library = library_of(root, "docs/solutions", "docs/notes/", ".jules/*.md")
    library.add("lesson", {"text": "Use uv"})
    library.add("lesson", {"text": "Answer in Korean"}, notebook="user")
    return library


@pytest.fixture
def library(root, home):
    return fill(root, home)


def test_each_notebook_is_read_in_its_shape(library):
    snapshot = library.read()
    assert [(each.notebook, each.text) for each in snapshot.lessons] == [
        ("", "Use uv"),
        ("claude-memory", "Renew one image at a time"),
        ("claude-memory/MEMORY", "The staging host sleeps at night"),
        ("docs/solutions", "Stream large exports"),
        ("docs/notes", "Never deploy on a Friday."),
        ("docs/notes", "Pin the clock"),
        (".jules/bolt", "Batch the queries"),
        ("user", "Answer in Korean"),
    ]
    assert {"1", "user:1", STREAM, "claude-memory:one_image"} < set(ids(library))
    assert (lesson(library, STREAM).category, snapshot.warnings) == ("speed", ())


@pytest.mark.slow
def test_every_edit_is_undone_to_the_byte_and_redone(library, root, home):
    start = markdown_in(root, home)
    lessons = library.read().lessons
    text = '배포: it\'s "first" #1'
    edits = [
        *(lambda each=each: library.edit(each, {"text": text}) for each in lessons),
        *(lambda each=each: library.edit(each, {"confidence": "high"}) for each in lessons),
        *(lambda each=each: library.remove(each) for each in lessons),
        *(
            lambda each=each: library.add("lesson", {"text": text}, notebook=each.notebook)
            for each in lessons
        ),
    ]
    for edit in edits:
        change = edit()
        changed = markdown_in(root, home)
        assert changed != start
        assert (change.before or change.entry).id in change.summary
        if change.entry:
            read = lesson(library, change.entry.id)
            assert read.text == text or read.confidence == "high"
        undone = library.undo(change)
        assert markdown_in(root, home) == start, change.summary
        redone = library.undo(undone)
        assert markdown_in(root, home) == changed, change.summary
        library.undo(redone)


def test_a_new_document_is_like_its_neighbours(library, root):
    values = {
        "text": "Index the orders\n\nBy date.",
        "category": "Speed",
        "module": "shop",
        "date": "2026-06-01",
    }
    assert (
        library.add("lesson", values, notebook="solutions").entry.id
        == "docs/solutions:speed/index-the-orders"
    )
    assert (root / "docs/solutions/speed/index-the-orders.md").read_text() == (
        "---\ntitle: Index the orders\nmodule: shop\ndate: 2026-06-01\ncategory: Speed\n---\n\n"
        "# Index the orders\n\nBy date.\n"
    )
    again = library.add("lesson", values, notebook="docs/solutions")
    assert again.entry.id.endswith("orders-2")
    assert [each.id for each in again.similar] == ["docs/solutions:speed/index-the-orders"]
    library.add("lesson", {"text": "README"}, notebook="docs/notes")
    assert (root / "docs/notes/readme-2.md").read_text() == "# README\n"


def test_a_document_keeps_its_id_and_both_titles_change(library, root):
    assert library.edit(lesson(library, STREAM), {"text": "Stream it"}).entry.id == STREAM
    assert (root / "docs/solutions/speed/stream.md").read_text() == SOLUTION.replace("large exports", "it")


def test_a_document_that_changed_meanwhile_is_not_removed(library, root):
    seen = lesson(library, STREAM)
    write(root, {"docs/solutions/speed/stream.md": SOLUTION + "\nMore.\n"})
    with pytest.raises(ConflictError, match=STREAM) as caught:
        library.remove(seen)
    assert library.remove(caught.value.current).before.body.endswith("More.")


def test_undo_leaves_a_document_that_took_the_name(library, root):
    change = library.remove(lesson(library, STREAM))
    write(root, {"docs/solutions/speed/stream.md": "# Another\n"})
    with pytest.raises(ConflictError):
        library.undo(change)
    assert lesson(library, STREAM).text == "Another"


def test_a_folder_refuses_secrets_and_other_kinds(library):
    with pytest.raises(SecretError):
        library.add("lesson", {"text": "Use ghp_" + "a1B2" * 9}, notebook="docs/notes")
    with pytest.raises(LearnboardError, match="folder of lessons"):
        library.add("suggestion", {"text": "Try it"}, notebook="docs/notes")
    with pytest.raises(NotFoundError, match="there are main, "):
        library.add("lesson", {"text": "Try it"}, notebook="elsewhere")


def test_the_memory_index_follows_each_edit(library, root, home):
    index = memory_of(home, root) / "MEMORY.md"
    added = library.add("lesson", {"text": "Ask first"}, notebook="claude-memory")
    assert index.read_text() == INDEX + "- [Ask first](ask_first.md) — Ask first\n"
    assert "name: ask_first\ndescription: Ask first\ntype: feedback\n" in added.entry.source
    edited = library.edit(lesson(library, "claude-memory:one_image"), {"text": "Renew none"})
    assert "- [One image](one_image.md) — Renew none\n" in index.read_text()
    index.write_text(index.read_text().replace("Renew none", "reworded by its agent"))
    library.undo(edited)
    assert "(one_image.md) — Renew one image at a time\n" in index.read_text()
    library.remove(lesson(library, "claude-memory:one_image"))
    assert "one_image" not in index.read_text()
    assert "staging host" in index.read_text()


def test_the_memory_is_where_the_users_claude_settings_put_it(library, home):
    moved = {"notes/far.md": MEMORY, ".claude/settings.json": '{"autoMemoryDirectory": "~/notes"}'}
    write(home, moved)
    assert [each for each in ids(library) if "memory" in each] == ["claude-memory:far"]


def test_a_removed_memory_comes_back_from_its_backup(library, root, home, cli):
    hint = cli("lesson", "rm", "claude-memory:one_image").out.split("learnboard ")[1]
    assert cli(*hint.split()).code == 0
    assert (memory_of(home, root) / "one_image.md").read_text() == MEMORY
    assert "(one_image.md)" in (memory_of(home, root) / "MEMORY.md").read_text()
    assert not list((root / ".learnboard").rglob("one_image*"))


def test_the_contents_decide_between_documents_and_lists(root):
    write(root, {"docs/solutions/speed/stream.md": SOLUTION, ".jules/bolt.md": JOURNAL})
    library = library_of(root, "docs/solutions/**/*.md", ".jules")
    for each in library.read().lessons:
        library.undo(library.remove(each))
    found = ids(library)
    assert (found[0], found[1].partition(":")[0]) == (STREAM, ".jules/bolt")


def test_a_folder_of_lists_is_known_in_utf16_too(root):
    write(root, {".jules/bolt.md": JOURNAL.encode("utf-16")})
    assert ids(library_of(root, ".jules"))[0].startswith(".jules/bolt:")


def test_ids_do_not_depend_on_the_order_and_no_file_counts_twice(root):
    table = "| # | Lesson |\n|---|---|\n| 1 | Be brief |\n"
    write(root, dict.fromkeys(("LEARNING.md", "user.md", "a/LEARNING.md", "b/LEARNING.md"), table))
    expected = {"1", "./user:1", "a/LEARNING:1", "b/LEARNING:1"}
    for patterns in (("b/LEARNING.md", "*/LEARNING.md", "*.md"), ("**/*.md",)):
        assert sorted(ids(library_of(root, *patterns))) == sorted(expected)


@pytest.mark.parametrize(
    "pattern", ["../other", "{outside}", "~/other", "claude-memory", ".git/*.md", "docs/../../other", "C:/x"]
)
def test_a_projects_config_names_nothing_outside_it(root, home, pattern):
    for folder in (root.parent / "other", home / "other", root / ".git", memory_of(home, root)):
        write(folder, {"private.md": SOLUTION})
    library = library_of(root, pattern.format(outside=(home / "other").as_posix()))
    assert ids(library) == []
    assert "notebooks" in library.project.settings.problems[0]


def test_links_that_came_with_a_clone_are_not_followed(root, home, monkeypatch):
    write(home, {"other/private.md": SOLUTION, "mine.md": ""})
    write(root, {"docs/own.md": "# Ours\n"})
    library_of(root, "linked", "linked/new.md", "docs", "*/*.md", "file.md")
    (root / "linked").symlink_to(home / "other")
    (root / "docs/deeper").symlink_to(home / "other")
    for link in ("docs/private.md", "file.md"):
        (root / link).symlink_to(home / "other/private.md")
    for command in (["add", "-A"], ["commit", "-qm", "links"], ["clone", "-q", ".", "../clone"]):
        subprocess.run(["git", *command], cwd=root, check=True)
    # That the user names a main notebook vouches for no other.
    monkeypatch.setenv("LEARNING_FILE", str(home / "mine.md"))
    library, before = Library(Project(root.parent / "clone")), markdown_in(home)
    assert ids(library) == ["docs:own"]
    assert "came with the project" in library.read().warnings[0]
    for notebook in ("linked", "linked/new", "file"):
        with pytest.raises(LearnboardError):
            library.add("lesson", {"text": "Planted"}, notebook=notebook)
    assert markdown_in(home) == before


def test_a_projects_settings_do_not_hide_the_users_lessons(library, root):
    write(root, {".learnboard/config.toml": '[sections]\nignore = ["Lessons Learned"]\n'})
    assert "user:1" in ids(Library(Project(root)))


def test_a_broken_notebook_costs_only_itself(library, root):
    write(
        root, {".jules/bolt.md": b"\0\1\2" * 50, "docs/notes/empty.md": "", "docs/notes/x.md": b"\0\1" * 50}
    )
    if hasattr(os, "mkfifo"):
        os.mkfifo(root / "docs/notes/pipe.md")
    snapshot = library.read()
    assert len(snapshot.lessons) == 7
    assert sum("is binary" in warning for warning in snapshot.warnings) == 2


def test_a_hook_reads_only_the_newest_of_a_huge_folder(root):
    for number in range(12):
        write(root, {f"docs/{number}.md": f"# Lesson number {number}\n\n{'word ' * 90_000}\n"})
        os.utime(root / f"docs/{number}.md", (number, number))
    library = library_of(root, "docs")
    skimmed = library.skim()
    assert {each.id for each in skimmed.lessons} == {f"docs:{number}" for number in range(4, 12)}
    assert (skimmed.is_excerpt, len(ids(library))) == (True, 12)


def test_a_worktree_borrows_the_notebooks_that_it_lacks(library, root):
    def git(*words):
        subprocess.run(["git", *words], cwd=root, check=True, capture_output=True)

    git("commit", "--allow-empty", "-m", "start")
    git("worktree", "add", "../tree")
    tree = Library(Project(root.parent / "tree"))
    assert ids(tree) == ids(library)
    tree.add("lesson", {"text": "From the worktree"})
    tree.undo(tree.remove(lesson(tree, STREAM)))
    assert ("2" in ids(library), markdown_in(root.parent / "tree")) == (True, {})

    git("add", "-A")
    git("commit", "-m", "notebooks")
    committed = markdown_in(root)
    for wanted in ("1", STREAM):
        with pytest.raises(LearnboardError, match="merge that branch"):
            tree.remove(lesson(tree, wanted))
    assert tree.add("lesson", {"text": "On its own branch"}).entry.id == "3"
    assert (markdown_in(root), Path(tree.path).parent.name) == (committed, "tree")
