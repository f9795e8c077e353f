"""Notebooks to test with."""

import datetime
from pathlib import Path

from learnboard_tui.config import Settings
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.project import Project

FILES = sorted((Path(__file__).parent / "files").glob("*.md"))
WRITABLE = [file for file in FILES if "merge" not in file.name]
EXTENSIBLE = [file for file in WRITABLE if "front-matter" not in file.name]

BOARD = """\
# Shop

### 🧠 Lessons Learned

| # | Category | Lesson | Confidence | Sessions |
|---|---|---|---|---|
| 1 | testing | Freeze the clock in date tests | High | 3 |
| 2 | deploy | Drain the queue before a restart | Low | 1 |

### Pending Suggestions

| # | Suggestion | Status | Votes |
|---|---|---|---|
| 1 | Cache the price list | pending | +4 |
| 2 | Split the settings module | in-review | -1 |
"""
LOG = """\
# Shop

## Suggestions Log

| Date | Idea / Tool | Vote | Implemented | Notes |
|---|---|---|---|---|
| 2026-01-02 | Snapshot tests | 3 | no | |
| 2026-01-03 | A second linter | ✗ | no | noisy |
| 2026-01-04 | Dark receipts | — | yes | |
| 2026-01-05 | Seed script | 5 | yes | |

## User Requests

| Date | Tool / Change | Need expressed | Changes vs proposal | Domain |
|---|---|---|---|---|
| 2026-01-06 | CSV export | Monthly books | none | billing |

## AI Observations

| Date | Observation | Practical implication |
|---|---|---|
| 2026-01-07 | Prefers small diffs | Split the work |

## Lessons Learned

| # | Lesson | Derived from |
|---|---|---|
| 1 | Ask before adding a dependency | The linter vote |
"""


def today():
    return datetime.date.today().isoformat()


def parsed(text):
    return ParsedNotebook(text, Settings(), "LEARNING.md").snapshot


def notebook_with(root, content):
    (root / "LEARNING.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    return Notebook(Project.find(root))


def on_disk(notebook):
    return Path(notebook.path).read_bytes()
