"""Version 0.1 added lessons to parts of a file that no longer count. They are all still found."""

from pathlib import Path

import pytest

from learnboard_tui.notebook.backup_files import backup_folder
from learnboard_tui.notebook.book import Notebook

GUIDE = """\
# CLAUDE.md

## Commands

- `make test` runs the tests
{}
## Gotchas

- The dev database resets at midnight

## Code style

- Two spaces
{}"""
PLAIN_GUIDE = (
    "# CLAUDE.md\n\n## Architecture\n\n### Backend\n\nIt is in api/.\n{}\n## Commands\n\nRun make.\n"
)
STEPS = """\
# Lessons Learned

This file grows with the project.

When something surprises you:
1. Tell the user
2. Write it down below
{}
## Patterns
"""
WRITE_UP = """\
---
problem_type: best_practice
---
# Stream exports

## Context

Memory ran out.

## Guidance

Write each row.

## When to Apply

Always.
{}"""
TEXT = "Freeze the clock in date tests"
MARKED = [
    (GUIDE, (f"- {TEXT}\n  - Confidence: high\n", "")),
    (PLAIN_GUIDE, (f"\n### {TEXT}\n",)),
    (PLAIN_GUIDE, (f"\n### {TEXT}\n\n**Category**: testing\n",)),
    (GUIDE, ("", f"\n## testing\n\n- {TEXT}\n")),
    (STEPS, (f"3. {TEXT}\n",)),
    (WRITE_UP, (f"\n## {TEXT}\n",)),
]
UNMARKED = [
    (GUIDE, (f"- {TEXT}\n", "")),
    (GUIDE, ("", f"\n## Testing\n\n- {TEXT}\n")),
    (PLAIN_GUIDE, (f"\n### {TEXT}\n\nAt midnight they fail.\n",)),
    (STEPS, (f"3. {TEXT}\n4. Tell the user of each lesson\n",)),
]


def texts(notebook):
    return [lesson.text for lesson in notebook.read().lessons]


@pytest.mark.parametrize(("form", "added"), MARKED)
def test_its_marks_are_enough_in_a_clone(project, form, added):
    notebook = Notebook(project)
    Path(notebook.path).write_text(form.format(*added))
    assert TEXT in texts(notebook)


@pytest.mark.parametrize(("form", "added"), UNMARKED)
def test_its_backups_tell_the_others_which_stay_editable(project, form, added):
    notebook = Notebook(project)
    Path(notebook.path).write_text(form.format("", ""))
    others = texts(notebook)
    folder = Path(backup_folder(project, notebook.path))
    folder.mkdir(parents=True)
    (folder / "1.md").write_text(form.format("", ""))
    Path(notebook.path).write_text(form.format(*added))
    found = texts(notebook)
    assert {*others, TEXT} <= set(found)
    assert not any("make test" in text or "Two spaces" in text or "Write it" in text for text in found)

    notebook.add("lesson", {"text": "Use uv"})
    lesson = next(each for each in notebook.read().lessons if each.text == TEXT)
    edited = notebook.edit(lesson, {"text": "Note the clock"}).entry
    assert sorted(texts(notebook)) == sorted({*found, "Use uv", "Note the clock"} - {TEXT})
    notebook.remove(edited)
    assert len(texts(notebook)) == len(found)


def test_this_versions_backups_make_no_lesson_of_a_command(project):
    notebook = Notebook(project)
    Path(notebook.path).write_text(GUIDE.format("", ""))
    notebook.add("lesson", {"text": TEXT})
    Path(notebook.path).write_text(notebook.read().text.replace("tests\n", "tests\n- `make lint` lints\n", 1))
    assert len(texts(notebook)) == 2
