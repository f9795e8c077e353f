"""How the ledger's rows are shown."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.text import Text

from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.records import Attempt, FileSummary, Hit, Wall
from learnboard_tui.text import age, ago, counted
from learnboard_tui.ui.prose import Paragraph, diff, heading, joined, labelled, plain, verbatim
from learnboard_tui.ui.widgets.table import Column


class Trouble(NamedTuple):
    """A fault of the hook's, or a line that could not be read."""

    id: str
    time: float
    source: str
    message: str


Row = Attempt | Hit | FileSummary | Wall | Trouble

HIT_WORDS = {"deny": "denied", "warn": "would deny", "note": "note"}
_LOOKS = {
    "fail": ("✗", "bad"),
    "pass": ("✓", "good"),
    "progress": ("↑", "primary"),
    "retired": ("–", "muted"),
    "pending": ("○", "muted"),
    "denied": ("■", "warn"),
    "would deny": ("□", "warn"),
    "note": ("·", "primary"),
}
_LISTED_IN_DETAIL = 30


def troubles(ledger: Ledger) -> list[Trouble]:
    found = [
        *((fault.time, f"{fault.client} hook", fault.message) for fault in ledger.faults()),
        *((0.0, "log", f"Line {each.line} was skipped: {each.reason}") for each in ledger.skipped_lines()),
        *((0.0, "imported", problem) for problem in ledger.problems),
    ]
    return [Trouble(f"{when}{message}", when, source, message) for when, source, message in found]


def search_text(row: Row) -> str:
    if isinstance(row, Attempt):
        return " ".join((row.where, row.signature, row.command, row.status, row.imported, row.diff[:600]))
    if isinstance(row, Hit):
        return " ".join((row.where, HIT_WORDS[row.kind], row.why, row.imported, _hit_error(row).plain))
    if isinstance(row, Wall):
        return " ".join((row.signature, *row.files))
    return row.file if isinstance(row, FileSummary) else row.message


def describe(row: Row, recent: Sequence[Attempt], mode: str) -> tuple[str, list[Paragraph]]:
    if isinstance(row, Attempt):
        return f"Attempt {row.id}", _attempt(row, mode)
    if isinstance(row, Hit):
        return HIT_WORDS[row.kind].capitalize(), _hit(row, mode)
    if isinstance(row, Trouble):
        remedy = Paragraph("No edit was held up. `learnboard doctor` names the remedy.", tone="muted")
        return row.source.capitalize(), [*verbatim(row.message), Paragraph(), remedy]
    if isinstance(row, Wall):
        state = Text("a wall: the agent is told to rethink", "warn") if row.standing else None
        top = [
            *verbatim(row.signature, "bad"),
            Paragraph(joined([counted(row.tries, "fix", "fixes"), state])),
        ]
        members = [attempt for attempt in recent if attempt.wall == row.wall]
    else:
        counts = [counted(row.attempts, "attempt"), f"{row.failed} failed", f"{row.blocking} blocking"]
        top = [*verbatim(row.file, "bold"), Paragraph(joined(counts))]
        members = [attempt for attempt in recent if row.file in attempt.files]
    lines = [attempt_line(attempt) for attempt in members[:_LISTED_IN_DETAIL]]
    return "Error" if isinstance(row, Wall) else "File", [
        *top,
        *(heading("Attempts") if lines else []),
        *lines,
    ]


def attempt_line(attempt: Attempt) -> Paragraph:
    mark, tone = _LOOKS[attempt.status]
    added = next((line[1:] for line in attempt.diff.split("\n") if line[:1] == "+" != line[1:2]), "")
    body = joined([plain(attempt.where), plain(added, "code"), _imported(attempt)])
    return Paragraph(body, Text.assemble((f"{mark} ", tone), (f"{_age(attempt).plain:>3}  ", "muted")))


def verdict_lines(attempt: Attempt) -> list[Paragraph]:
    """For the step whose check judged it."""
    blocks = Text("a repeat is stopped", "warn") if attempt.blocks else None
    return [Paragraph(joined([_badge(attempt.status), plain(attempt.where), blocks]))]


def _attempt(attempt: Attempt, mode: str) -> list[Paragraph]:
    effect = Text("a repeat is denied" if mode == "block" else "a repeat is warned of", "warn")
    summary = [_badge(attempt.status), effect if attempt.blocks else None, *_origin(attempt)]
    receipt = attempt.retired
    why = receipt and (
        "unblocked" if receipt.reason == "unblocked" else f"in place when {receipt.command} passed"
    )
    fields: list[tuple[str, Text | str]] = [
        ("Error", plain(attempt.signature, "bad")),
        ("Command", plain(attempt.command, "code")),
        (
            "Failing",
            counted(attempt.failures, "test") if (attempt.failures or 0) > 1 and attempt.failures else "",
        ),
        ("Retired", plain(f"{ago(time.time() - receipt.time)}: {why}") if receipt else ""),
    ]
    return [
        *verbatim(attempt.where, "bold"),
        Paragraph(joined(summary)),
        *labelled(fields),
        *([Paragraph(), *diff(attempt.diff)] if attempt.diff else []),
    ]


def _hit(hit: Hit, mode: str) -> list[Paragraph]:
    top = [Paragraph(joined([_badge(HIT_WORDS[hit.kind]), hit.why, *_origin(hit)]))]
    if hit.cause is None:
        return [
            *verbatim(hit.where, "bold"),
            *top,
            Paragraph("Its cause is not in this ledger.", tone="muted"),
        ]
    return [*top, *heading("The earlier attempt"), *_attempt(hit.cause, mode)]


def _origin(row: Attempt | Hit) -> list[Text | str]:
    return [ago(time.time() - row.time), _imported(row) or row.client, row.branch]


def _imported(row: Attempt | Hit) -> Text:
    return plain(row.imported and f"imported from {row.imported}", "secondary")


def _badge(word: str) -> Text:
    mark, tone = _LOOKS[word]
    return Text(f"{mark} {word}", tone)


def _age(row: Row) -> Text:
    return Text(age(time.time() - row.time) if row.time else "", "muted")


def _ending(path: str, width: int) -> str:
    """A path's end tells more than its start."""
    return path if len(path) <= width else "…" + path[1 - width :]


def _file(row: Attempt | Hit) -> Text:
    files = row.files if isinstance(row, Attempt) else (row.file,)
    more = f" +{len(files) - 1}" if len(files) > 1 else ""
    return Text.assemble(plain(_ending(files[0], 18 - len(more))) if files else "", (more, "muted"))


def _place(row: Attempt | Hit) -> Text:
    return plain(", ".join(filter(None, (name for _, name in row.places))), "code")


def _error(row: Attempt) -> Text:
    said = plain(row.signature) if row.signature else plain(row.command, "muted")
    return Text.assemble(("imported " if row.imported else "", "secondary"), said)


def _hit_error(row: Hit) -> Text:
    return Text.assemble(
        ("imported " if row.imported else "", "secondary"),
        plain(row.cause.signature if row.cause else row.why),
    )


def _count(number: int, tone: str) -> Text:
    return Text(f"{number:,}", tone if number else "faint")


_AGE: Column[Any] = Column("Age", _age, 4, right=True)
_WHERE: list[Column[Any]] = [
    Column("File", _file, 18, searched=True),
    Column("Place", _place, 13, needs=72, searched=True),
]
COLUMNS: dict[type, list[Column[Any]]] = {
    Attempt: [
        Column("Verdict", lambda row: _badge(row.status), 10),
        *_WHERE,
        Column("Error", _error, searched=True),
        _AGE,
    ],
    Hit: [
        Column("Edit", lambda row: _badge(HIT_WORDS[row.kind]), 12),
        *_WHERE,
        Column("Earlier error", _hit_error, searched=True),
        _AGE,
    ],
    FileSummary: [
        Column("File", lambda row: plain(row.file), searched=True),
        Column("Tried", lambda row: _count(row.attempts, ""), 5, right=True),
        Column("Failed", lambda row: _count(row.failed, "bad"), 6, right=True),
        Column("Blocking", lambda row: _count(row.blocking, "warn"), 8, right=True),
        _AGE,
    ],
    Wall: [
        Column("", lambda row: Text("■ wall" if row.standing else "", "warn"), 6),
        Column("Fixes", lambda row: _count(row.tries, "bad"), 5, right=True),
        Column("Error", lambda row: plain(row.signature), searched=True),
        _AGE,
    ],
    Trouble: [
        Column("From", lambda row: plain(row.source, "muted"), 12),
        Column("What happened", lambda row: plain(row.message), searched=True),
        _AGE,
    ],
}
