import json
import os
import random
import re
import subprocess
import sys

import pytest

from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.markdown import blocks
from learnboard_tui.notebook.markdown.blocks import find_blocks
from learnboard_tui.notebook.parsing import entries
from learnboard_tui.notebook.parsing.values import parse_confidence, parse_date
from learnboard_tui.project import Project
from tests.notebook.support import BOARD, FILES, LOG, notebook_with, on_disk, parsed

SAVED_AS = {
    "clean": str.encode,
    "bom-crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "bare-utf-16": lambda text: text.encode("utf-16-be"),
    "blank-lines": lambda text: ("\n" + text.replace("\n\n", "\n \n\n") + "\n\n").encode(),
    "trailing-spaces": lambda text: text.replace("\n", "  \n").encode(),
}
# Each text, and the lessons in it.
TWO_TABLES = (
    "## Lessons\n| ID | Date | Lesson | Confidence |\n|-|-|-|-|\n| L1 | 2026-01-02 | one | high |\n"
    "## {}\n| ID | Date | {} |\n|--|--|--|--|\n"
    "| {}1 | 2026-01-02 | x | {} |\n| {}2 | 2026-01-03 | two | low |\n"
)
SHAPES = {
    TWO_TABLES.format("Suggestions", "Suggestion | Status", "S", "pending", "L"): ["one", "two"],
    TWO_TABLES.format("Risks", "Risk | Severity", "R", "critical", "R"): ["one"],
    "| Date | Lesson |\n|--|--|\n| 2026-01-02 | a |\n## Stats\n| Metric | Value |\n|--|--|\n| Total | 1 |\n"
    "| 2026-01-03 | b |\n": ["a", "b"],
    "| # | Lesson | Confidence |\n|--|--|--|\n| 1 | cut\nin two | low |\n| 2 | b | low |\n": [
        "cut in two",
        "b",
    ],
    "| # | Lesson |\n|--|--|\n| 1 | _Your first lesson goes here_ |\n": [],
    "# L\n\nFormat:\n- **Mistake**: what broke\n- **Rule**: what to do\n": [],
    "# L\n• one\n• two\n## 配布\n・三\n## 构建\n1、四\n2、五\n": ["one", "two", "三", "四", "五"],
    "# L\n##Pin it\nIt floats.\n##Freeze it\nIt ticks.\n": ["Pin it", "Freeze it"],
    "# L\n- 2026-01-02\n  - one\n    - why\n  - two\n- 2026-01-03\n": ["one", "two"],
    "# L\n## Git\n- one\n## Statistics\n- Prefer the median\n": ["one", "Prefer the median"],
    "# L\n## Lessons\n### 2026-01-02 Pin it\nText.\n## Progress\nFewer slips each week.\n": ["Pin it"],
    "# L\n## Why this exists\nWe forget.\n## Pin it\nIt floats.\n": ["Pin it"],
    "# L\n**Git**\n- one\n\n**Docs**\n": ["one"],
    "# L\n## Fields\nWhen a learning is promoted, add:\n\nExample:\n```\nx\n```\n": [],
    "| Date | Lesson |\n|--|--|\n| 2026-01-02 | a |\n## Runs\n| On | By |\n|--|--|\n| 2026-01-03 | b |": [
        "a"
    ],
    "# L\n## Fields\nWhen a learning is promoted, add these.\n## [LRN-1] insight\n### Summary\nDo it.\n": [
        "Do it."
    ],
    "# L\n- Rule: ask\n- Rule: test\n- Mistake: guessed\n": ["Rule: ask", "Rule: test", "Mistake: guessed"],
    "# L\n## Links\n- They break in PDFs\n## References\n- https://example.com\n": ["They break in PDFs"],
    "# L\n- Check the entry point\n## Git\n-\xa0Rebase first\n": ["Check the entry point", "Rebase first"],
    "# L\n\n**2026-01-03: Pin images**\n- a\n- b\n": ["**2026-01-03: Pin images**"],
    "# Lessons\n\n(Will be updated as we go)\n": [],
    "# Notes\n## Mistakes\n<!-- append here -->\n## Preferences\n- (none yet)\n": [],
    "# L\n\nAdd an entry when:\n\n- it hurt\n\nRules:\n\n- be short\n\n## Entries\n\n(none yet)\n": [],
    "# Lessons\n\n## [YYYY-MM-DD] Title\n**Problem**: [what]\n**Rule**: [how]\n": [],
    "# Runbook\n## Curation Rules\n- Sort it.\n## Shell\n1. **Quote it**\n   Do instead: quote.\n": [
        "**Quote it**"
    ],
    "# L\n## Session 2026-02-04: Auth\n### Lesson 1: Pin it\n**Fix**: a\n### Lesson 2: Test\nText.\n": [
        "Pin it",
        "Test",
    ],
    "# L\n## 2026-02-28: 동적 import\n- **증상**: 느림\n## 2026-03-01: 타입\n- 하나\n- 둘\n": [
        "동적 import",
        "타입",
    ],
    "# L\n## 2026-02-28\n### Patterns\n- one\n- two\n### Decisions\n- three\n": ["one", "two", "three"],
    "# L\n## 2026-02-28\n- Mistake: a\n- Rule: b\n- Mistake: c\n- Rule: d\n": ["b", "d"],
    "# L\n## 2026-02-28\n### Mistake\nPushed.\n### Fix\nAsk first.\n": ["Ask first."],
    "# Leçons\n\nFormat : [date] | règle\n\n[2026-10-25] | un\n[2026-10-26] | deux\n": ["un", "deux"],
    "# L\n## Rule 1: Run tests\n- always\n- really\n": ["Run tests"],
    "# a\n# b\n\n---\n\n## 3 — Return 404 (2026-05-29)\n\nProse.\n\n**Scope:** all\n": ["Return 404"],
    "# L\n## Never trust the cached lock file\n- a\n- b\n## Always pin the base image\n- c\n": [
        "Never trust the cached lock file",
        "Always pin the base image",
    ],
    "# L\n## Git\n- Rebase first\n## Tools\n- The linter hangs on files with a BOM in them\n": [
        "Rebase first",
        "The linter hangs on files with a BOM in them",
    ],
    "# L\n## Rules\n- Record at once\n### 2026-04-09 Setup\n#### 1. Anchor it\n**Cause**: x\n": ["Anchor it"],
    "# L\n## Ports\n**Problem**: x\n\n| Issue | Fix |\n|--|--|\n| a | b |\n": ["Ports"],
    "# L\n## CSS\n**Grid gaps collapse.** Use margins.\n\n**Fonts flash.** Preload.\n": [
        "**Grid gaps collapse.** Use margins.",
        "**Fonts flash.** Preload.",
    ],
    "# L\n## Contents\n- [Git](#git)\n## Git\nSome notes:\n- one\n- two\n## CI\n- three\n": [
        "one",
        "two",
        "three",
    ],
    "---\ntitle: Notes\n---\n# Lessons\n- one\n- two\n": ["one", "two"],
    "Lessons\n=======\n\n# | Lesson\n--|--\n1 | one\n2 | a | b\n": ["one", "a | b"],
    "# L\n- one\n\n```\n- two\n": ["one", "two"],
    "# L\n## Lessons Learned\n| # | Lesson |\n|--|--|\n| 1 | one |\n## Workflow\n- read this\n": ["one"],
    "# L\n| Lesson |\n|--|\n| one |\n## Stats\n| Metric | Value |\n|--|--|\n| Total | 1 |\n": ["one"],
}


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
@pytest.mark.parametrize("way", SAVED_AS)
def test_each_shape_reads_however_it_was_saved(root, file, way):
    text = file.read_text(encoding="utf-8")
    expected = json.loads(file.with_suffix(".expect.json").read_text(encoding="utf-8"))
    lessons = notebook_with(root, SAVED_AS[way](text)).read().lessons
    assert len({lesson.id for lesson in lessons}) == len(lessons) == expected["lessons"]
    assert [(each.id, each.text) for each in lessons] == [
        (each.id, each.text) for each in parsed(text).lessons
    ]
    shown = " ".join(lesson.search_text for lesson in lessons)
    assert [words for words in expected["contains"] if words not in shown] == []


@pytest.mark.parametrize("text", SHAPES)
def test_headings_group_lessons_or_are_lessons(text):
    assert [lesson.text for lesson in parsed(text).lessons] == SHAPES[text]


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_both_of_machinas_forms(case):
    board, log = parsed(case(BOARD)), parsed(case(LOG))
    assert [(each.id, each.confidence, each.sessions) for each in board.lessons] == [
        ("1", "high", 3),
        ("2", "low", 1),
    ]
    assert [(each.status, each.votes) for each in board.suggestions] == [("pending", 4), ("in-review", -1)]
    assert [(each.status, each.vote_form) for each in log.suggestions] == [
        ("pending", "scale"),
        ("rejected", "scale"),
        ("accepted", "own"),
        ("accepted", "scale"),
    ]
    assert [each.text for each in (*log.requests, *log.observations)] == [
        case("CSV export"),
        case("Prefers small diffs"),
    ]
    assert log.lessons[0].extras == [(case("Derived from"), case("The linter vote"))]


def test_a_row_appended_under_another_table_goes_to_its_own():
    snapshot = parsed(BOARD + "| 3 | api | Retry on 429 | medium | 1 |\n| 3 | Use a queue | pending | 0 |\n")
    assert (snapshot.lessons[-1].text, snapshot.suggestions[-1].text) == ("Retry on 429", "Use a queue")


def test_config_extends_the_aliases(root):
    text = "# X\n## Pomysły\n| Co | Głosy |\n|--|--|\n| Cache | +2 |\n"
    assert notebook_with(root, text).read().suggestions == ()
    (root / ".learnboard").mkdir()
    config = '[sections]\nsuggestions = ["Pomysły"]\n[columns]\nvotes = "Głosy"\n'
    (root / ".learnboard/config.toml").write_text(config, encoding="utf-8")
    assert [(each.text, each.votes) for each in notebook_with(root, text).read().suggestions] == [
        ("Cache", 2)
    ]


def test_values():
    dates = ["2026.6.4", "2026년 6월 4일", "4 June 2026", "Jun 4th, 2026", "04.06.2026", "2026-06-04T09:00Z"]
    assert {parse_date(date) for date in dates} == {"2026-06-04"}
    assert [parse_date(date) for date in ("04/06/2026", "2026-13-40", "06/24/2026")] == [
        None,
        None,
        "2026-06-24",
    ]
    levels = {
        "9/10": "high",
        "0.6": "medium",
        "30%": "low",
        "🟢 High": "high",
        "확정": "confirmed",
        "?": None,
    }
    assert {text: parse_confidence(text) for text in levels} == levels


def test_discovery_and_that_looking_writes_nothing(root, project):
    notebook = Notebook(project)
    assert (notebook.path, notebook.read().exists) == (str(root / "LEARNING.md"), False)
    (root / "tasks").mkdir()
    (root / "tasks/Lessons.md").write_text("- one\n")
    assert [lesson.text for lesson in notebook.read().lessons] == ["one"]
    assert sorted(os.listdir(root)) == [".git", "tasks"]


@pytest.mark.parametrize(
    ("content", "cause", "count"),
    [
        (b"\x89PNG\r\n\0\0\0\rIHDR\0\0\1", "binary", 0),
        (b"- a\0b\n" + b"- one more lesson\n" * 4, "zero bytes at line 1", 5),
        ("- one\n- 배포".encode()[:-1], "half-written", 2),
        ("- 배포는 금요일\n".encode() + b"- caf\xe9 x\n", "line 2", 2),
        ("- ファイルはいつも閉じる\n".encode("cp932"), "Shift-JIS", 1),
        ("- café au lait\n".encode("cp1252"), "not in UTF-8", 1),
        (b"<<<<<<< HEAD\n- one\n=======\n- two\n>>>>>>> topic\n", "merge markers", 2),
    ],
)
def test_a_damaged_file_is_named_and_never_written(root, content, cause, count):
    notebook = notebook_with(root, content)
    assert (cause in notebook.read().problem, len(notebook.read().lessons)) == (True, count)
    with pytest.raises(LearnboardError, match=cause):
        notebook.add("lesson", {"text": "More"})
    assert on_disk(notebook) == content


def test_a_link_to_something_that_is_not_markdown_is_not_followed(root, home):
    (home / "profile").write_text("- private\n")
    (root / "LEARNING.md").symlink_to(home / "profile")
    notebook = Notebook(Project.find(root))
    assert notebook.read().text == ""
    with pytest.raises(LearnboardError, match="not Markdown"):
        notebook.add("lesson", {"text": "More"})


def test_a_cached_read_loads_no_parser_and_a_broken_cache_is_ignored(root, home):
    first = notebook_with(root, BOARD).read()
    script = (
        "import sys; from learnboard_tui.notebook.library import Library;"
        "from learnboard_tui.project import Project;"
        "assert len(Library(Project.find()).read().lessons) == 2; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"learnboard_tui.notebook.parsing.document", "rapidfuzz", "dataclasses", "click"}.isdisjoint(
        loaded
    )
    next(home.rglob("*.entries")).write_bytes(b"junk")
    assert "mistletoe" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert notebook_with(root, BOARD).read() == first
    assert notebook_with(root, BOARD.replace("Drain", "Empty")).read().lessons[1].text.startswith("Empty")


def test_the_private_copy_of_mistletoe_finds_the_blocks_that_the_package_does():
    import mistletoe

    for file in (FILES[0], FILES[5], FILES[6], FILES[7], FILES[11]):
        lines = file.read_text(encoding="utf-8").split("\n")
        tokens = mistletoe.Document(lines).children
        starts = [
            each.line_number - 1
            for token in tokens
            for each in (token.children if type(token).__name__ == "List" else [token])
        ]
        assert [block.start for block in find_blocks(lines).blocks] == starts


@pytest.mark.slow
def test_the_short_cuts_read_what_the_long_way_reads(monkeypatch):
    pieces = ["- a b", "* **a**: b", "- Fix: x <br> y ", "- a", "## T", "# T #", "Text", "**B**: c"]
    pieces += ["", "", ""]
    pieces += ["  - c", "    d", "---", "===", "- - -", "1. e", "> q", "```", "| a | b |", "|-|-|", "a | b"]
    pieces += ["| Lesson | Date |\n|-|-|", "| Mind the gap before the train leaves | 2026-01-02 |"]
    chance = random.Random(1)
    texts = ["\n".join(chance.choices(pieces, k=8)) for _ in range(300)]

    def readings():
        return [(blocks.find_blocks(text.split("\n")), parsed(text).lessons) for text in texts]

    quick = readings()
    monkeypatch.setattr(blocks, "_plain_block", lambda *_: None)
    monkeypatch.setattr(entries, "_plain_rows", lambda *_: {})
    monkeypatch.setattr(entries, "_BARE_BULLET", re.compile("(?!)"))
    assert readings() == quick
