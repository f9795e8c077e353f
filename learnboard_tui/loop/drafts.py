"""From verdict to suggestion: what broke through a wall is put to the user's vote."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING

from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.records import Attempt, Breakthrough
from learnboard_tui.loop import journal
from learnboard_tui.loop.context.lines import data_line
from learnboard_tui.loop.tracking.entry_identity import EntryRef, locate, mark_of
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry, Snapshot

_DRAFT = {"breakthrough": str, "id": str, "text": str}
_RECENT_SECONDS = 14 * 86400
_MAX_AT_ONCE = 5
_MAX_FAILURES = 3


def draft_breakthroughs(project: Project, now: float | None = None) -> list[Entry]:
    """Add a pending suggestion for each recent breakthrough that never had one, and return those.

    If the notebook cannot be written this raises, and the next call tries again.
    """
    with Ledger(project, budget=1.5) as ledger:
        if not os.path.exists(ledger.log.path):
            return []
        since = (time.time() if now is None else now) - _RECENT_SECONDS
        recent = [each for each in ledger.breakthroughs(limit=_MAX_AT_ONCE) if each.time > since]
    if not _undrafted(project, recent):
        return []
    from learnboard_tui.notebook.book import Notebook

    notebook, made = Notebook(project), []
    with journal.lock(project, journal.DECISIONS, timeout=2):
        for breakthrough in reversed(_undrafted(project, recent)):
            text = draft_text(breakthrough)
            # It is there already if we were killed before recording it, or the same wall fell the same way.
            entry = next((each for each in notebook.read().suggestions if each.text == text), None)
            if entry is None and (entry := notebook.add("suggestion", {"text": text}).entry):
                made.append(entry)
            mark = mark_of(entry) if entry else EntryRef("", text)
            row = {"breakthrough": breakthrough.id, "id": mark.id, "text": mark.text}
            journal.append(project, journal.DECISIONS, [row])
    return made


def waiting_drafts(project: Project, snapshot: Snapshot) -> list[Entry]:
    """The drafts that the user has neither accepted nor rejected, in the file's order."""
    marks = (EntryRef(row["id"], row["text"]) for row in journal.read(project, journal.DECISIONS, _DRAFT))
    drafts = {entry.id for entry in locate(marks, snapshot.suggestions).values()}
    return [
        each for each in snapshot.suggestions if each.id in drafts and each.status in ("pending", "in-review")
    ]


def draft_text(breakthrough: Breakthrough) -> str:
    """What worked comes before what failed, as the end is what a small briefing cuts."""
    error = f"When {_code(breakthrough.command, 50)} fails with {_code(breakthrough.signature, 120)}"
    if breakthrough.worked:
        place = data_line(breakthrough.worked.where, 70)
        fix = f"what worked was {_change(breakthrough.worked, 110)} in {place}"
    else:
        fix = "the cause was elsewhere: it passed with no further edit that the ledger saw"
    failures = list(dict.fromkeys(_change(attempt, 50) for attempt in breakthrough.failed))
    more = f" and {len(failures) - _MAX_FAILURES} more" if len(failures) > _MAX_FAILURES else ""
    failed = f" These did not: {', '.join(failures[:_MAX_FAILURES])}{more}." if failures else ""
    return f"{error}, {fix}.{failed if breakthrough.worked else failed.replace('did not', 'did not help', 1)}"


def _undrafted(project: Project, breakthroughs: list[Breakthrough]) -> list[Breakthrough]:
    if not breakthroughs:
        return []
    drafted = {row["breakthrough"] for row in journal.read(project, journal.DECISIONS, _DRAFT)}
    return [each for each in breakthroughs if each.id not in drafted]


def _change(attempt: Attempt, limit: int) -> str:
    """The lines that an attempt added; failing that, those that it removed."""
    changed = [line for line in attempt.diff.split("\n") if not line.startswith(("+++ ", "--- "))]
    for sign, verb in (("+", ""), ("-", "removing ")):
        if lines := [line[1:].strip() for line in changed if line.startswith(sign) and line[1:].strip()]:
            return verb + _code("; ".join(lines), limit)
    return f"an edit to {data_line(attempt.where, limit)}"


def _code(text: str, limit: int) -> str:
    """A code span, so that output of a test is never read as Markdown."""
    return "`" + data_line(text.replace("`", "'"), limit) + "`"
