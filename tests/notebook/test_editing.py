import difflib
import os

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from learnboard_tui.errors import LearnboardError, SecretError
from learnboard_tui.notebook.backups import list_backups
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.model import ConflictError
from learnboard_tui.notebook.parsing.values import is_placeholder
from tests.notebook.support import BOARD, EXTENSIBLE, FILES, LOG, WRITABLE, notebook_with, on_disk, today

PIECES = [
    *"|\\`*_#-:[]()<>\"'",
    "<br>",
    "\\|",
    " ",
    "word",
    "배포",
    "42",
    "\x1b[2J",
    "\u2028",
    "[/tmp]",
    "<!--",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=10).map(lambda pieces: ("Mind " + "".join(pieces)).strip())
ENCODINGS = st.sampled_from([("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])


def saved(root, file, way):
    return notebook_with(root, file.read_text(encoding="utf-8").replace("\n", way[0]).encode(way[1]))


@settings(max_examples=4 * settings().max_examples)
@given(st.sampled_from(WRITABLE), ENCODINGS, st.integers(0, 5), TEXTS)
def test_an_edit_reads_back_touches_nothing_else_and_can_be_undone(root, file, way, pick, text):
    notebook = saved(root, file, way)
    original, lessons = on_disk(notebook), notebook.read().lessons
    entry = lessons[pick % len(lessons)]
    change = notebook.edit(entry, {"text": text})
    assert [each.text for each in notebook.read().lessons] == [
        text if each is entry else each.text for each in lessons
    ]
    old, new = (each.source.replace("\n", way[0]) for each in (entry, change.entry))
    assert on_disk(notebook) == original.decode(way[1]).replace(old, new).encode(way[1])
    notebook.undo(change)
    assert on_disk(notebook) == original


@settings(max_examples=4 * settings().max_examples)
@given(st.sampled_from(EXTENSIBLE), ENCODINGS, TEXTS, st.sampled_from([{}, {"category": "Money"}]))
def test_an_addition_reads_back_only_inserts_and_can_be_undone(root, file, way, text, more):
    notebook = saved(root, file, way)
    original, before = on_disk(notebook), notebook.read()
    change = notebook.add("lesson", {"text": text, **more})
    after = notebook.read()
    assert (change.entry.text, change.entry.shape) == (text, before.lessons[0].shape)
    assert sorted(each.text for each in after.lessons) == sorted(
        [text, *(each.text for each in before.lessons)]
    )
    steps = difflib.SequenceMatcher(
        None, before.text.split("\n"), after.text.split("\n"), False
    ).get_opcodes()
    assert {step[0] for step in steps} == {"equal", "insert"}
    notebook.undo(change)
    assert on_disk(notebook) == original


@given(st.lists(st.sampled_from([*PIECES, "\n"]), min_size=1, max_size=12).map("".join))
def test_a_cell_holds_any_text(root, text):
    text = "\n".join(line.strip() for line in text.strip().split("\n"))
    assume(not is_placeholder(text))
    notebook = notebook_with(root, BOARD)
    entry = notebook.edit(notebook.read().lessons[0], {"text": text}).entry
    assert entry.values == ("1", "testing", text, "High", "3")


@pytest.mark.parametrize("file", WRITABLE, ids=lambda file: file.stem)
@pytest.mark.slow
def test_every_field_of_a_form_can_be_set_and_every_lesson_removed_and_put_back(root, file):
    notebook = notebook_with(root, file.read_bytes())
    typed = {"confidence": "low", "sessions": "7", "date": "2025-02-03"}
    for position, entry in enumerate(notebook.read().lessons):
        fields = notebook.form("lesson", entry)
        assert notebook.edit(entry, {field.key: field.value for field in fields}).splices == ()
        for field in fields:
            value = (
                f"{field.value}\n\nMore.".strip() if field.key == "body" else typed.get(field.key, "changed")
            )
            change = notebook.edit(entry, {field.key: value})
            now = notebook.read().lessons[position]
            shown = {each.key: each.value for each in notebook.form("lesson", now)}
            assert {**shown, "confidence": now.confidence, "date": now.date}[field.key] == value
            notebook.undo(change)
        removal = notebook.remove(entry)
        assert entry.source not in notebook.read().text
        notebook.undo(notebook.undo(notebook.undo(removal)))
        assert on_disk(notebook) == file.read_bytes()


@pytest.mark.parametrize("file", EXTENSIBLE, ids=lambda file: file.stem)
@pytest.mark.slow
def test_the_other_sections_can_be_added_to_any_file(root, file):
    notebook = notebook_with(root, file.read_bytes())
    lessons = [each.source for each in notebook.read().lessons]
    changes = [
        notebook.add(kind, {"text": "ruff"}) for kind in ("tool", "suggestion", "request", "observation")
    ]
    changes.append(notebook.write_stats({"Sessions": "12"}))
    snapshot = notebook.read()
    assert [each.source for each in snapshot.lessons] == lessons
    assert {("Total lessons", str(len(lessons))), ("Sessions", "12"), ("Last updated", today())} <= set(
        snapshot.stats
    )
    assert notebook.write_stats().splices == ()
    for change in reversed(changes):
        notebook.undo(change)
    assert on_disk(notebook) == file.read_bytes()


def test_a_new_entry_follows_the_files_habits(root):
    def added(file, **values):
        return notebook_with(root, file.read_bytes()).add("lesson", {"text": "New", **values}).entry

    assert added(FILES[3], confidence="high").source == f"| L-006 | {today()} | New | 9/10 |"
    assert added(FILES[4], confidence="high").confidence_raw == "높음"
    assert added(FILES[5], category="frontend").category == "Frontend"
    assert added(FILES[6], category="ci").source == f"### L-004: [ci] New ({today()})\n- **Confidence:** 6/10"
    assert added(FILES[7]).id == f"LRN-{today().replace('-', '')}-001"
    assert (added(FILES[8]).line, added(FILES[8]).date) == (5, today())


def test_the_first_lesson_starts_the_template_and_a_near_duplicate_is_named(project):
    notebook = Notebook(project)
    first = notebook.add("lesson", {"text": "Freeze the clock in date tests"})
    assert first.entry.source == f"| 1 | {today()} |  | Freeze the clock in date tests | medium | 1 |"
    assert notebook.add("lesson", {"text": "Always freeze clocks in the date test"}).similar == (first.entry,)
    assert notebook.create().summary.startswith("Kept")


def test_a_legacy_korean_file_stays_in_its_encoding(root):
    notebook = notebook_with(root, "# 교훈\n- 배포는 금요일에 하지 않는다\n".encode("cp949"))
    notebook.add("lesson", {"text": "백업 먼저"})
    assert on_disk(notebook).decode("cp949").endswith("않는다\n- 백업 먼저\n")
    with pytest.raises(LearnboardError, match="CP949"):
        notebook.add("lesson", {"text": "Ship it 🚀"})


def test_a_changed_entry_is_a_conflict_but_a_moved_one_is_not(root):
    notebook = notebook_with(root, BOARD)
    first, second = notebook.read().lessons
    notebook_with(root, "Intro\n\n" + BOARD.replace("Freeze", "Stop"))
    with pytest.raises(ConflictError) as conflict:
        notebook.edit(first, {"text": "Mine"})
    assert (conflict.value.seen, conflict.value.current.text) == (first, "Stop the clock in date tests")
    notebook.bump_sessions(second)
    assert notebook.bump_sessions(second).entry.sessions == 3


def test_a_change_to_another_field_of_the_same_entry_is_a_conflict(root):
    notebook = notebook_with(root, BOARD)
    seen = notebook.read().lessons[0]
    theirs = Notebook(notebook.project).bump_sessions(seen).entry
    before = on_disk(notebook)
    with pytest.raises(ConflictError) as conflict:
        notebook.edit(seen, {"text": "Mine"})
    assert (conflict.value.current.text, conflict.value.current.source) == (seen.text, theirs.source)
    assert on_disk(notebook) == before


def test_undo_keeps_what_others_wrote_since(root):
    notebook = notebook_with(root, BOARD)
    removal = notebook.remove(notebook.read().lessons[0])
    edit = notebook.replace_source(notebook.read().lessons[0], "| 2 | deploy | Mine | Low | 1 |\n")
    notebook.add("lesson", {"text": "Theirs"})
    notebook.undo(removal)
    assert [each.text[:6] for each in notebook.read().lessons] == ["Freeze", "Mine", "Theirs"]
    notebook.bump_sessions(edit.entry)
    with pytest.raises(ConflictError):
        notebook.undo(edit)


def test_votes(root):
    notebook = notebook_with(root, BOARD)
    first, second = notebook.read().suggestions
    assert notebook.vote(first, 1).entry.source == "| 1 | Cache the price list | accepted | +5 |"
    assert notebook.vote(second, 1).entry.value("votes") == "0"
    assert notebook.reject(second).entry.status == "rejected"
    assert [each.id for each in notebook.read().guidelines] == ["1"]
    three, rejected, own, five = notebook_with(root, LOG).read().suggestions
    assert notebook.vote(three, 1).entry.status == "accepted"
    assert notebook.vote(five, 1).splices == ()
    assert notebook.accept(rejected).entry.value("votes") == "4"
    assert notebook.reject(five).entry.value("votes") == "✗"
    with pytest.raises(LearnboardError, match="own idea"):
        notebook.vote(own, 1)


@pytest.mark.parametrize(
    ("text", "error", "cause"),
    [
        ("Use " + "ghp_" + "a1B2" * 9, SecretError, "GitHub token"),
        ("x" * 17_000, LearnboardError, "16 KB"),
        ("a\0b", LearnboardError, "NUL"),
        (" ", LearnboardError, "needs some text"),
    ],
    ids=["secret", "long", "nul", "blank"],
)
def test_refusals_leave_the_file_alone(root, text, error, cause):
    notebook = notebook_with(root, BOARD)
    with pytest.raises(error, match=cause):
        notebook.add("lesson", {"text": text})
    with pytest.raises(error, match=cause):
        notebook.edit(notebook.read().lessons[0], {"text": text})
    assert on_disk(notebook) == BOARD.encode()


def test_mode_and_link_are_kept_and_backups_rotate(root, project):
    target = root / "notes.md"
    target.write_text(BOARD, encoding="utf-8")
    target.chmod(0o640)
    (root / "LEARNING.md").symlink_to(target)
    notebook = Notebook(project)
    for number in range(25):
        notebook.add("lesson", {"text": f"Lesson number {number}"})
    assert (os.path.islink(notebook.path), target.stat().st_mode & 0o777) == (True, 0o640)
    backups = list_backups(notebook)
    assert (len(backups), backups[0].id) == (20, "25")
    restoring = notebook.restore(backups[-1])
    assert on_disk(notebook) == BOARD.encode()
    notebook.undo(restoring)
    assert len(notebook.read().lessons) == 27


@pytest.mark.parametrize("ending", ["\n---\n\n*Last updated: 2026-01-02*\n", "\n<!-- add more above -->\n"])
def test_removing_the_last_lesson_keeps_the_files_footer(root, ending):
    first = "# L\n\n## L-1: Pin it\nIt floats.\n"
    notebook = notebook_with(root, f"{first}\n## L-2: Freeze it\nIt ticks.\n{ending}")
    notebook.remove(notebook.read().lessons[1])
    assert on_disk(notebook).decode() == first + ending


@pytest.mark.parametrize("position", range(3))
def test_undo_restores_mixed_line_ends(root, position):
    content = b"# L\r\n- one\r\n  more\n- two\n- three\r\n  more"
    notebook = notebook_with(root, content)
    notebook.undo(notebook.remove(notebook.read().lessons[position]))
    assert on_disk(notebook) == content


def test_a_wrapped_row_is_edited_and_removed_whole(root):
    header = "| # | Lesson | Confidence |\n|--|--|--|\n"
    notebook = notebook_with(root, header + "| 1 | cut\nin two | low |\n")
    entry = notebook.edit(notebook.read().lessons[0], {"confidence": "high"}).entry
    assert on_disk(notebook).decode() == header + "| 1 | cut\nin two | high |\n"
    notebook.remove(entry)
    assert on_disk(notebook).decode() == header


@pytest.mark.parametrize(
    "text",
    [
        "# L\n\n**2026-01-02 — Pin it**\nIt floats.\n\n**2026-01-03 — Freeze it**\nIt ticks.\n- a\n",
        "# L\n- 2026-01-02\n  - Pin it\n",
    ],
)
def test_adding_to_a_log_without_headings_dates_the_lesson(root, text):
    entry = notebook_with(root, text).add("lesson", {"text": "Drain first"}).entry
    assert (entry.text, entry.date) == ("Drain first", today())


@pytest.mark.parametrize("bullet", ["- **Mistake**: guessed\n  **Rule**: ask\n", "・先に止める\n"])
def test_a_new_field_stays_inside_its_bullet(root, bullet):
    notebook = notebook_with(root, f"# L\n{bullet}")
    notebook.edit(notebook.read().lessons[0], {"confidence": "low"})
    assert [lesson.confidence for lesson in notebook.read().lessons] == ["low"]


@pytest.mark.parametrize("content", [b"- one\r\n  more\r\n", b"- one\r\n  more", b"- one"])
def test_undo_restores_the_line_ends_of_an_emptied_file(root, content):
    notebook = notebook_with(root, content)
    notebook.undo(notebook.remove(notebook.read().lessons[0]))
    assert on_disk(notebook) == content


def test_undo_restores_the_gap_above_an_unfinished_last_line(root):
    notebook = notebook_with(root, "- one\n\n\n- two")
    notebook.undo(notebook.remove(notebook.read().lessons[1]))
    assert on_disk(notebook) == b"- one\n\n\n- two"


def test_a_row_stranded_in_a_table_of_its_width_survives_an_add(root):
    above = "## Lessons\n| ID | Lesson | Confidence |\n|--|--|--|\n| L1 | one | high |\n"
    below = "## Suggestions\n| ID | Suggestion | Status |\n|--|--|--|\n| S1 | x | open |\n| L2 | b | low |\n"
    notebook = notebook_with(root, above + below)
    notebook.add("lesson", {"text": "three"})
    assert on_disk(notebook).decode() == above + "| L3 | three | medium |\n" + below
