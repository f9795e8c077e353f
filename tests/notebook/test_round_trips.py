"""What must hold of every shape: a new lesson reads as typed, and no edit disturbs the others."""

import random

import pytest

from tests.notebook.shapes import STRUCTURES
from tests.notebook.support import BOARD, EXTENSIBLE, notebook_with, on_disk, parsed
from tests.notebook.test_reading import SHAPES

TEXTS = [*(file.read_text(encoding="utf-8") for file in EXTENSIBLE), *SHAPES, *STRUCTURES]
every_shape = pytest.mark.parametrize("number", range(len(TEXTS)))
OPENINGS = [
    *("CVE-2024-3094 ", "E501: ", "L-009: ", "[007] ", "[ci] ", "[x] ", "2026-01-02: ", "Lesson 4: ", "3. "),
    *("Fix: ", "**Rule**: ", "Date: ", "- ", "# ", "> ", "| ", "```", "<!-- ", "---", "&zwnj;", "배포 ", ""),
]
PIECES = [
    *("\n", "\n  ", "\n ", "\n\t", " \n", "\n\n", "\n\n    ", "\n- ", "\n## ", "\n```\n", "\nFix: "),
    *("|", "\\", "`", "<br>", "&#32;", "&amp;#32;", "&zwnj;", "  ", " word", "</summary>", " this file"),
]
ENDINGS = ["end", " (2026-01-02)", " #", "end:", "end\\"]


def typed(chance):
    middle = "".join(chance.choices(PIECES, k=chance.choice([0, 0, 2, 5])))
    return f"{chance.choice(OPENINGS)}mind{middle}{chance.choice(ENDINGS)}"


def read(notebook):
    return [(each.id, each.text, each.body, each.category, each.date) for each in notebook.read().lessons]


@pytest.mark.parametrize("text", STRUCTURES)
def test_structure_decides_what_is_a_lesson(text):
    assert [lesson.text for lesson in parsed(text).lessons] == STRUCTURES[text]


@every_shape
@pytest.mark.slow
def test_a_new_lesson_reads_as_typed_and_its_removal_leaves_no_trace(root, number):
    chance, notebook = random.Random(number), notebook_with(root, TEXTS[number])
    original, before = on_disk(notebook), read(notebook)
    for _ in range(4):
        text = typed(chance)
        entry = notebook.add("lesson", {"text": text, **chance.choice([{}, {"category": "Money"}])}).entry
        first, _, rest = text.partition("\n\n")
        assert entry.text == text or (entry.text == first and entry.body.endswith(rest))
        assert [each for each in read(notebook) if each[0] != entry.id] == before
        notebook.remove(entry)
        assert on_disk(notebook) == original


@every_shape
def test_a_removal_leaves_the_others_as_they_were(root, number):
    chance, notebook = random.Random(number), notebook_with(root, TEXTS[number])
    while lessons := notebook.read().lessons:
        position, before, original = chance.randrange(len(lessons)), read(notebook), on_disk(notebook)
        change = notebook.remove(lessons[position])
        del before[position]
        # A repeated id loses its suffix with its twin.
        repeats = len({each.value("id") or each.id for each in lessons}) < len(lessons)
        assert [each[repeats:] for each in read(notebook)] == [each[repeats:] for each in before]
        undoing = notebook.undo(change)
        assert on_disk(notebook) == original
        notebook.undo(undoing)


@every_shape
@pytest.mark.slow
def test_undo_does_not_double_what_came_back_from_outside(root, number):
    notebook = notebook_with(root, TEXTS[number])
    for entry in notebook.read().lessons[-1:]:
        change = notebook.remove(entry)
        notebook_with(root, TEXTS[number])
        assert "back already" in notebook.undo(change).summary
    assert on_disk(notebook).decode() == TEXTS[number]


def test_undo_brings_back_one_of_two_equal_lessons(root):
    notebook = notebook_with(root, "- one\n- one\n")
    notebook.undo(notebook.remove(notebook.read().lessons[0]))
    assert on_disk(notebook) == b"- one\n- one\n"


@pytest.mark.parametrize("text", [BOARD, "# L\n- one\n", "# L\n## Pin it\nIt floats.\n"])
def test_an_edited_text_reads_as_typed(root, text):
    chance, notebook = random.Random(1), notebook_with(root, text)
    for _ in range(25):
        wanted = typed(chance)
        assert notebook.edit(notebook.read().lessons[0], {"text": wanted}).entry.text == wanted


def test_a_heading_goes_with_its_last_lesson_only_if_an_addition_made_it(root):
    text = "# 배운 점\n\n## 화면\n- 스무 개씩\n\n## 서버\n- UTC로\n"
    notebook = notebook_with(root, text)
    added = [notebook.add("lesson", {"text": words}).entry for words in ("하나", "둘")]
    assert [each.category for each in added] == ["기타", "기타"]
    for entry in added:
        notebook.remove(entry)
    assert on_disk(notebook).decode() == text
    notebook.remove(notebook.read().lessons[-1])
    assert "## 서버" in on_disk(notebook).decode()


def test_a_code_starts_no_series_and_a_boxed_number_does(root):
    notebook = notebook_with(root, "# L\n- one\n")
    for text in ("CVE-2024-3094 is in xz", "Quote paths"):
        notebook.add("lesson", {"text": text})
    assert on_disk(notebook) == b"# L\n- one\n- CVE-2024-3094 is in xz\n- Quote paths\n"
    notebook = notebook_with(root, "# L\n## [009] Coupons\nAdd up.\n")
    assert notebook.add("lesson", {"text": "Count stock"}).entry.source == "## [010] Count stock"


def test_a_write_up_of_one_solution_is_one_lesson():
    text = "---\ntitle: Stream it\n---\n# Stream it\n## Context\nIt was big.\n## Guidance\nWrite rows.\n"
    assert [(each.text, each.shape) for each in parsed(text).lessons] == [("Stream it", "file")]


def test_a_folded_lesson_is_edited_inside_its_element(root):
    notebook = notebook_with(
        root, "# L\n\n<details>\n<summary>Pin it</summary>\n\nIt floats.\n\n</details>\n"
    )
    entry = notebook.edit(notebook.read().lessons[0], {"body": "It drifts.", "confidence": "low"}).entry
    assert entry.source.endswith("</summary>\n\nIt drifts.\n**Confidence**: low\n\n</details>")
    assert (entry.text, entry.confidence) == ("Pin it", "low")
