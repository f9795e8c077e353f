import itertools
import random

import pytest

from learnboard_tui.keywords.overlap import overlap
from learnboard_tui.notebook.parsing import excerpt
from learnboard_tui.notebook.similar import close_pairs
from tests.notebook.support import BOARD, notebook_with, parsed

LONG = {
    "headings": ("# L\n\n", "## L-{0}: Pin image {0}\n\n**Problem**: it floats\n**Fix**: pin it\n\n"),
    "bullets": ("# L\n\n## Images\n", "- Pin image {0}\n  as it floats\n"),
    "rows": ("# L\n\n## Lessons\n\n| # | Lesson |\n|--|--|\n", "| {0} | Pin image {0} |\n"),
}


@pytest.fixture
def short_limits(monkeypatch):
    monkeypatch.setattr(excerpt, "_WHOLE_LINES", 200)
    monkeypatch.setattr(excerpt, "_END_LINES", 41)


@pytest.mark.parametrize("shape", LONG)
def test_skimming_gives_whole_entries_from_both_ends(root, short_limits, shape):
    head, entry = LONG[shape]
    notebook = notebook_with(root, head + "".join(map(entry.format, range(300))))
    skimmed, whole = notebook.skim(), notebook.read()
    assert (skimmed.is_excerpt, whole.is_excerpt, len(whole.lessons)) == (True, False, 300)
    assert {whole.lessons[0], whole.lessons[-1]} < set(skimmed.lessons) < set(whole.lessons)
    assert notebook.skim() == skimmed


def test_a_table_that_starts_in_the_skipped_middle_keeps_its_header(root, short_limits):
    head, row = LONG["rows"]
    rows = "".join(map(row.format, range(150)))
    text = f"{head}{rows}\n## Suggestions\n\n| # | Suggestion |\n|--|--|\n{rows}"
    notebook = notebook_with(root, text)
    assert notebook.skim().suggestions[-1] == notebook.read().suggestions[-1]


def test_a_short_file_is_skimmed_whole(root):
    notebook = notebook_with(root, BOARD)
    assert notebook.skim() == notebook.read()


def test_close_pairs_are_those_that_comparing_all_would_find():
    chance = random.Random(1)
    words = [f"w{number}" for number in range(400)]
    sets = [set(chance.sample(words, chance.randint(1, 16))) for _ in range(100)]
    sets += [set(sorted(each)[1:]) | {chance.choice(words)} for each in sets]
    wanted = {
        (one, other)
        for one, other in itertools.combinations(range(len(sets)), 2)
        if overlap(sets[one], sets[other]) >= 0.65
    }
    assert len(wanted) > 50
    assert {pair[:2] for pair in close_pairs([" ".join(each) for each in sets])} == wanted


def test_rows_read_alike_together_and_alone():
    chance, header = random.Random(3), "| # | Date | Lesson | Confidence | Notes |\n|--|--|--|--|--|\n"
    texts = ["Freeze the clock in all the date tests", "Short", "Pipe it to `a | b` and then \\| on<br>again"]
    rows = [
        f"| **{number}** | 2026-01-0{chance.randint(1, 2)} | {chance.choice(texts)} | low | n{number} |\n"
        for number in range(30)
    ]
    together = [entry._replace(line=3) for entry in parsed(header + "".join(rows)).lessons]
    assert together == [parsed(header + row).lessons[0] for row in rows]
