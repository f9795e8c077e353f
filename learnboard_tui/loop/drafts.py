"""From verdict to draft: what broke through a wall waits in review.

A draft quotes a session's code and errors, so it stays in the private journal until the user accepts it.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable

from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.records import Attempt, Breakthrough
from learnboard_tui.ledger.source.in_place import changed_code
from learnboard_tui.loop import journal
from learnboard_tui.loop.context.lines import data_line
from learnboard_tui.notebook.entry_identity import EntryRef, locate
from learnboard_tui.notebook.model import Entry, Snapshot
from learnboard_tui.project import Project

_DRAFT = {"breakthrough": str, "id": str, "text": str}
_RECENT_SECONDS = 14 * 86400
_MAX_AT_ONCE = 5
_MAX_FAILURES = 3
_MAX_LINE = 70


def draft_breakthroughs(project: Project, now: float | None = None) -> list[Entry]:
    """Put a draft in review for each recent breakthrough that never had one, and return those.

    They are pending suggestions that no notebook holds yet.
    """
    with Ledger(project, budget=1.5) as ledger:
        if not os.path.exists(ledger.log.path):
            return []
        since = (time.time() if now is None else now) - _RECENT_SECONDS
        recent = [each for each in ledger.breakthroughs(limit=_MAX_AT_ONCE) if each.time > since]
    # Without a fix or a set-up command to name, there is nothing to advise.
    recent = [each for each in recent if each.worked or each.setup]
    if not _undrafted(project, recent):
        return []
    with journal.lock(project, journal.DECISIONS, timeout=2):
        known = set(_private_drafts(project))
        rows = [
            {"breakthrough": each.id, "id": "", "text": draft_text(each), "private": True}
            for each in reversed(_undrafted(project, recent))
        ]
        journal.append(project, journal.DECISIONS, rows)
        return [each for each in _private_drafts(project) if each not in known]


def all_drafts(project: Project, snapshot: Snapshot) -> list[Entry]:
    """The private drafts, settled or not; before them, those of 0.1 that still wait in the notebook."""
    rows = journal.read(project, journal.DECISIONS, _DRAFT)
    marks = (EntryRef(row["id"], row["text"]) for row in rows if not row.get("private"))
    written = locate(marks, snapshot.suggestions).values()
    waiting = [
        each for each in snapshot.suggestions if each in written and each.status in ("pending", "in-review")
    ]
    return [*waiting, *_private_drafts(project)]


def is_private(draft: Entry) -> bool:
    """Whether no notebook holds it."""
    return not draft.source


def draft_text(breakthrough: Breakthrough) -> str:
    """A draft's wording: "When X fails, use Y; Z did not help." Only short lines of code are quoted."""
    test, _, error = breakthrough.signature.partition(": ")
    if error and re.fullmatch(r"\S*[Tt]est\S*", test):
        error = re.sub(r"^\S+:\d+: ", "", error)
        when = f"When {_code(test, 80)} fails with {_code(error, 70)}"
    else:
        when = f"When {_code(breakthrough.command, 50)} fails with {_code(breakthrough.signature, 90)}"
    worked, failed = breakthrough.worked, breakthrough.failed
    elsewhere = _places(
        each for attempt in failed for each in attempt.places if not worked or each not in worked.places
    )
    if worked is None:
        return f"{when}, run {_code(breakthrough.setup, 70)} first; changing the code did not help."
    line, place = _one_line(worked), _places(worked.places)
    advice = f"use {line} in {place}" if line else f"fix it in {place}{_brought_in(worked, failed)}"
    tried = list(dict.fromkeys(filter(None, map(_one_line, failed))))[:_MAX_FAILURES]
    if elsewhere:
        return f"{when}, {advice}; changing {elsewhere} did not help."
    return f"{when}, {advice}; {_listed(tried)} did not help." if line and tried else f"{when}, {advice}."


def _private_drafts(project: Project) -> list[Entry]:
    """The journal's drafts, one for each text, since the same wall may fall the same way twice."""
    drafts: dict[str, Entry] = {}
    for row in journal.read(project, journal.DECISIONS, _DRAFT):
        if row.get("private"):
            draft = Entry("suggestion", f"draft-{row['breakthrough']}", row["text"], status="pending")
            drafts.setdefault(draft.text, draft)
    return list(drafts.values())


def _undrafted(project: Project, breakthroughs: list[Breakthrough]) -> list[Breakthrough]:
    if not breakthroughs:
        return []
    drafted = {row["breakthrough"] for row in journal.read(project, journal.DECISIONS, _DRAFT)}
    return [each for each in breakthroughs if each.id not in drafted]


def _one_line(attempt: Attempt) -> str:
    """What an attempt added, if that is a single short line."""
    added = changed_code(attempt.diff)[0]
    return _code(added[0], _MAX_LINE) if len(added) == 1 and len(added[0]) <= _MAX_LINE else ""


def _places(places: Iterable[tuple[str, str]]) -> str:
    """Up to two edited places in words, such as "`parse` (app.py)". Functions come before bare files."""
    by_file: dict[str, list[str]] = {}
    for file, name in sorted(dict.fromkeys(places), key=lambda place: not place[1])[:2]:
        by_file.setdefault(data_line(file, 60), []).extend([_code(name, 50)] if name else [])
    return _listed([f"{_listed(names)} ({file})" if names else file for file, names in by_file.items()])


def _brought_in(worked: Attempt, failed: Iterable[Attempt]) -> str:
    """The calls that only the fix that worked makes."""
    added, removed = changed_code(worked.diff)
    known = " ".join([*removed, *(each.diff for each in failed)])
    calls = dict.fromkeys(
        re.findall(r"(?<![\w.])([A-Za-z_][\w.]{2,40})\(", re.sub(r'"[^"]*"', "", " ".join(added)))
    )
    own = {name.rpartition(".")[2] for _, name in worked.places} | {"func", "function", "len", "for", "while"}
    new = [_code(call, 40) for call in calls if f"{call}(" not in known and call not in own]
    return f", by calling {_listed(new[:2])}" if new else ""


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def _code(text: str, limit: int) -> str:
    """A code span, so that output of a test is never read as Markdown."""
    return "`" + data_line(text.replace("`", "'"), limit) + "`"
