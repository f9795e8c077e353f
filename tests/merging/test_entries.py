"""What a merge by entry makes of each kind of change."""

import pytest

from learnboard_tui.merging.notebook.sides import UnmergeableError
from tests.merging.support import HEAD, ONE, TABLE, merged, row
from tests.notebook.support import parsed

VOTES = "## Suggestions\n\n| # | Suggestion | Status | Votes |\n|-|-|-|-|\n| 1 | Cache it | {} | {} |\n"
SCALE = "## Suggestions Log\n\n| Date | Idea | Vote |\n|---|---|---|\n| 2026-01-02 | Snapshots | {} |\n"
CARD = "# Lessons\n\n## L-001: Pin the image\n\n**Sessions**: {}\n**Fix**: Use a digest.\n{}"


def test_additions_are_kept_and_only_a_doubled_id_changes():
    result = merged(TABLE, TABLE + row(2, "Gzip"), TABLE + row(2, "Escape commas") + row(3, "Trim names"))
    assert result.lines == TABLE + row(2, "Gzip") + row(3, "Trim names") + row(4, "Escape commas")
    assert [(former, entry.id) for former, entry in result.renumbered] == [("2", "4")]


def test_what_both_sides_added_is_there_once():
    result = merged(TABLE, TABLE + row(2, "Gzip") + row(3, "Trim", 2), TABLE + row(2, "Trim"))
    assert result.lines == TABLE + row(2, "Gzip") + row(3, "Trim", 2)


def test_a_renumbering_never_takes_the_id_of_a_removed_entry():
    base = TABLE + row(9, "Old")
    result = merged(base, TABLE + row(2, "Gzip"), TABLE + row(2, "Trim"))
    assert result.lines == TABLE + row(2, "Gzip") + row(10, "Trim")


@pytest.mark.parametrize(
    ("old", "new", "naming"),
    [
        ("2", "3", "See lesson {}, not issue #2 or 2 tests"),
        ("2", "3", "Supersedes #{}; lessons 1 and {} agree"),
        ("2", "3", "{}번 교훈과 교훈 {}을 보라"),
        ("L-002", "L-003", "Unlike {}, and XL-002 or L-0021"),
        ("LRN-20260102-001", "LRN-20260102-002", "See Also: {}"),
    ],
)
def test_references_follow_on_the_side_that_made_them(old, new, naming):
    ours = TABLE + row(old, "Gzip") + "\nOurs: " + naming.replace("{}", old) + "\n"
    theirs = "Theirs: " + naming.replace("{}", old) + "\n\n" + TABLE + row(old, "Trim")
    result = merged(TABLE, ours, theirs).lines
    assert row(old, "Gzip") + row(new, "Trim") in result
    assert "Ours: " + naming.replace("{}", old) in result
    assert "Theirs: " + naming.replace("{}", new) in result


@pytest.mark.parametrize(
    ("form", "base", "ours", "theirs", "wanted"),
    [
        (VOTES, ("pending", "0"), ("pending", "+1"), ("pending", "+1"), ("pending", "+2")),
        (VOTES, ("pending", "+1"), ("pending", "+2"), ("pending", "-1"), ("pending", "0")),
        (VOTES, ("Pending", "+3"), ("Pending", "+4"), ("Pending", "+4"), ("Accepted", "+5")),
        (VOTES, ("pending", "0"), ("rejected", "0"), ("in-review", "+1"), ("rejected", "+1")),
        (SCALE, ("3",), ("5",), ("4",), ("5",)),
        (SCALE, ("",), ("2",), ("2",), ("1",)),
        (CARD, ("1", ""), ("2", ""), ("4 (last week)", ""), ("5 (last week)", "")),
        (CARD, ("1", ""), ("2", "- a\n"), ("2", "- b\n"), ("3", "- a\n- b\n")),
    ],
)
def test_counts_add_up(form, base, ours, theirs, wanted):
    result = merged(*(form.format(*values) for values in (base, ours, theirs)))
    assert (result.lines, result.disputes) == (form.format(*wanted), [])


def test_changes_to_different_fields_both_hold():
    result = merged(TABLE, HEAD + row(1, "Use digests", 1), HEAD + row(1, "Pin the base image", 2, "high"))
    assert (result.lines, result.disputes) == (HEAD + row(1, "Use digests", 2, "high"), [])


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "wanted"),
    [
        (TABLE, HEAD + row(1, "Use digests", 2), HEAD + row(1, "No tags", 2), ["Use digests", "No tags"]),
        (TABLE, HEAD, HEAD + row(1, "Pin every image"), ["Pin every image"]),
        (TABLE, HEAD + row(1, "Pin the base image", 2), HEAD, ["Pin the base image"]),
        (
            "- Pin the image\n",
            "- Pin the base image\n",
            "- Pin each image\n",
            ["Pin the base image", "Pin each image"],
        ),
        (
            VOTES.format("pending", 0),
            VOTES.format("accepted", 0),
            VOTES.format("rejected", 0),
            ["Cache it"] * 2,
        ),
    ],
)
def test_what_only_a_person_can_choose_is_kept(base, ours, theirs, wanted):
    result = merged(base, ours, theirs)
    assert not result.conflicts
    assert [[entry.text for entry in each] for each in result.disputes] == [wanted]
    assert len({entry.id for entry in result.disputes[0]}) == len(wanted)


def test_a_removal_holds_though_the_other_side_padded_the_table():
    assert merged(TABLE, HEAD, HEAD + ONE.replace(" |", "    |")).lines == HEAD


def test_a_newcomer_with_a_removed_entrys_id_gets_none_of_its_sessions():
    base = HEAD + row(1, "Pin the base image", 3)
    result = merged(base, HEAD + row(1, "Trim names"), HEAD + row(1, "Pin the base image", 4))
    assert sorted(each[1:] for each in lessons(result)) == [("Pin the base image", 4), ("Trim names", 1)]


def lessons(result):
    return [(each.id, each.text, each.sessions) for each in parsed(result.lines).lessons]


def test_the_stats_add_up_and_the_notebooks_own_are_counted_again():
    def book(rows, total, sessions, day):
        return (
            f"{TABLE}{rows}\n## Stats\n\n- Total lessons: {total}\n- Sessions: {sessions}\n- Updated: {day}\n"
        )

    result = merged(
        book("", 1, 10, "2026-01-01"),
        book(row(2, "Gzip") + row(3, "Trim"), 3, 12, "2026-01-05"),
        book(row(2, "Trim") + row(3, "Sort"), 3, 12, "2026-02-01"),
    )
    assert result.lines == book(row(2, "Gzip") + row(3, "Trim") + row(4, "Sort"), 4, 14, "2026-02-01")


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "wanted"),
    [
        # One new heading for both; and nothing slips under the other side's.
        (
            "## Git\n- a\n",
            "## Git\n- a\n\n## CI\n- b\n",
            "## Git\n- a\n- c\n\n## CI\n- d\n",
            "## Git\n- a\n- c\n\n## CI\n- b\n- d\n",
        ),
        # The newest day first.
        (
            "## 2026-01-02\n- b\n\n## 2026-01-01\n- a\n",
            "## 2026-01-03\n- c\n\n## 2026-01-02\n- b\n\n## 2026-01-01\n- a\n",
            "## 2026-01-04\n- d\n\n## 2026-01-02\n- b\n\n## 2026-01-01\n- a\n",
            "## 2026-01-04\n- d\n\n## 2026-01-03\n- c\n\n## 2026-01-02\n- b\n\n## 2026-01-01\n- a\n",
        ),
        # A section that was emptied and removed, renamed, or moved.
        (
            "## Git\n- a\n## CI\n- b\n",
            "## Git\n- a\n",
            "## Git\n- a\n## CI\n- b\n- c\n",
            "## Git\n- a\n## CI\n- c\n",
        ),
        ("## Git\n- a\n", "## Repos\n- a\n", "## Git\n- a\n- b\n", "## Repos\n- a\n- b\n"),
        (
            "## Git\n- a\n## CI\n- b\n",
            "## CI\n- b\n## Git\n- a\n",
            "## Git\n- a\n- c\n## CI\n- b\n- d\n",
            "## CI\n- b\n- d\n## Git\n- a\n- c\n",
        ),
        # An entry that was moved, and edited where it was.
        (
            "## Git\n- a\n- pin it\n## CI\n- b\n",
            "## Git\n- a\n## CI\n- b\n- pin it\n",
            "## Git\n- a\n- pin it well\n## CI\n- b\n",
            "## Git\n- a\n## CI\n- b\n- pin it well\n",
        ),
        (
            "# Lessons\n1. a\n",
            "# Lessons\n1. a\n2. b\n",
            "# Lessons\n1. a\n2. c\n3. d\n",
            "# Lessons\n1. a\n2. b\n3. c\n4. d\n",
        ),
        ("# Lessons\n\n_None yet._\n", "# Lessons\n\n- b\n", "# Lessons\n\n- c\n", "# Lessons\n\n- b\n- c\n"),
        ("", TABLE, HEAD + row(1, "Trim"), TABLE + row(2, "Trim")),
        # Numbers that start again under each heading.
        (
            "## Git\n- [1] a\n- [2] b\n## CI\n- [1] c\n",
            "## Git\n- [1] a\n- [2] b\n- [3] d\n## CI\n- [1] c\n- [2] e\n",
            "## Git\n- [1] a\n- [2] b\n## CI\n- [1] c\n- [2] f\n",
            "## Git\n- [1] a\n- [2] b\n- [3] d\n## CI\n- [1] c\n- [2] e\n- [3] f\n",
        ),
    ],
)
def test_each_entry_stays_in_its_place(base, ours, theirs, wanted):
    assert merged(base, ours, theirs).lines == wanted


def test_a_new_table_does_not_hide_the_other_sides_bullets():
    base = "# Drag\n\n## Git\n\n- one\n"
    result = merged(base, base + "- two\n", "# Drag\n\n" + TABLE.removeprefix("# Shop\n\n"))
    assert sorted(text for _, text, _ in lessons(result)) == ["Pin the base image", "two"]


def test_rows_follow_a_table_whose_columns_changed():
    wide = "# Shop\n\n## Lessons Learned\n\n| # | Area | Lesson | Sessions |\n|---|---|---|---|\n"
    theirs = HEAD + row(1, "Pin the base image", 2) + row(2, "Trim")
    result = merged(TABLE, wide + "| 1 | ci | Pin the base image | 1 |\n", theirs)
    assert result.lines == wide + "| 1 | ci | Pin the base image | 2 |\n| 2 |  | Trim | 1 |\n"


def test_text_in_a_column_that_was_dropped_is_left_to_a_person():
    noted = "## Lessons\n\n| Lesson | Notes |\n|---|---|\n| Pin | |\n"
    with pytest.raises(UnmergeableError, match="column"):
        merged(noted, "## Lessons\n\n| Lesson |\n|---|\n| Pin |\n", noted + "| Trim | Matters |\n")


def test_a_conflict_in_other_text_stays_and_the_entries_are_merged_around_it():
    def book(words, rows=""):
        return TABLE.replace("\n\n", f"\n\n{words}\n\n", 1) + rows

    result = merged(book("Read me."), book("Read it.", row(2, "Gzip")), book("Skim me.", row(2, "Trim")))
    conflict = "<<<<<<< ours\nRead it.\n=======\nSkim me.\n>>>>>>> theirs"
    assert (result.lines, result.conflicts) == (book(conflict, row(2, "Gzip") + row(3, "Trim")), 1)


def test_a_file_that_is_one_lesson_is_merged_as_text():
    page = "---\ndescription: {}\ntype: feedback\n---\n\nBody.\n"
    assert merged(page.format("Pin it"), page.format("Pin all"), page.format("Pin none")).conflicts == 1


def test_a_removed_entry_that_is_kept_does_not_take_in_what_replaced_it():
    entry = "## [LRN-20250101-001] insight\n\n### Summary\n\nPage the exports\n"
    table = TABLE.partition("Learned\n\n")[2]
    reworded = entry.replace("exports", "exports always")
    result = merged(*(f"# Learnings\n\n{each}" for each in (entry, table, reworded)))
    assert result.lines == f"# Learnings\n\n{table}\n{reworded}"
