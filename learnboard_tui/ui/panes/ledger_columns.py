"""The ledger's lists. A row shows what tells it from its neighbours: the code, and what came of it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.text import Text

from learnboard_tui.ledger.records import Attempt, FileSummary, Hit, Wall
from learnboard_tui.ui.text import diff_text
from learnboard_tui.ui.text.prose import age_cell, figure, joined, plain, stacked
from learnboard_tui.ui.widgets.table import Column


class Trouble(NamedTuple):
    """A fault of the hook's, or a line that could not be read."""

    id: str
    time: float
    source: str
    message: str


Row = Attempt | Hit | FileSummary | Wall | Trouble

HIT_WORDS = {"deny": "denied", "warn": "would deny", "note": "note"}
LOOKS = {
    "fail": ("✗", "bad"),
    "pass": ("✓", "good"),
    "progress": ("↑", "primary"),
    "retired": ("–", "muted"),
    "pending": ("○", "muted"),
    "denied": ("■", "warn"),
    "would deny": ("□", "warn"),
    "note": ("·", "primary"),
}
_MEASURED = 200
_TELLING_KIND = re.compile(r"(?!.*Assert)[\w.]*(?:Error|Exception)")
_PREAMBLE = re.compile(r"(?:(?:\S+\.\w+[:(][\d:,)]+|[\w.]*Assert\w*(?: \[\w+\])?|[Ee]rror): +)*")


def error_parts(signature: str) -> tuple[str, str]:
    """What went wrong, and in which test or file. The latter comes first, and seldom differs."""
    name, _, message = signature.partition(": ")
    if not message or _TELLING_KIND.fullmatch(name):
        return signature, ""
    return _PREAMBLE.sub("", message, count=1) or message, name


def badge(word: str) -> Text:
    mark, tone = LOOKS[word]
    return Text(f"{mark} {word}", tone)


def result(row: Attempt | Hit) -> Text:
    """What came of an attempt; for a denial, of the attempt that it repeats."""
    attempt = row.cause if isinstance(row, Hit) else row
    imported = Text("imported " if row.imported else "", "secondary")
    if attempt is None or not attempt.signature:
        said = row.why if isinstance(row, Hit) else {"pass": "passed"}.get(row.verdict, "no error was shown")
        return Text.assemble(imported, plain(said, "muted"))
    return Text.assemble(imported, _error(attempt.signature, LOOKS[attempt.status][1]))


def _error(signature: str, tone: str) -> Text:
    message, name = error_parts(signature)
    return joined([plain(message, tone), name])


def _word(row: Attempt | Hit) -> str:
    return HIT_WORDS[row.kind] if isinstance(row, Hit) else row.status


def _change(row: Attempt | Hit, room: int) -> Text:
    attempt = row.cause if isinstance(row, Hit) else row
    return diff_text.gist(attempt.diff if attempt else "", room) or Text("no diff was kept", "faint")


def _size(row: Attempt | Hit) -> Text:
    return Text(f"  {diff_text.size(row.diff)}", "faint") if isinstance(row, Attempt) else Text()


def _file(row: Attempt | Hit, width: int) -> Text:
    files = row.files if isinstance(row, Attempt) else (row.file,)
    more = f" +{len(files) - 1}" if len(files) > 1 else ""
    name = plain(posixpath.basename(files[0]) if files else "")
    name.truncate(width - len(more), overflow="ellipsis")
    return Text.assemble(name, (more, "muted"))


def _place(row: Attempt | Hit) -> Text:
    return plain(", ".join(filter(None, (name for _, name in row.places))), "muted")


def _attempts(first: str, last: str, rows: Sequence[Any]) -> list[Column[Any]]:
    """The columns of attempts or denials: two lines a row where the list is tall, and else one."""

    def pair(
        title: str, above: Callable[[Any], Text], below: Callable[[Any], Text], width: int
    ) -> Column[Any]:
        def cell(row: Attempt | Hit) -> Text:
            return stacked(above(row), below(row))

        return Column(title, cell, width, searched=True, lines=2, tall=True)

    def widest(title: str, most: int, *cells: Callable[[Any], Text]) -> int:
        """The width that the newest rows fill, so that the code gets the rest."""
        used = (cell(row).cell_len for row in rows[:_MEASURED] for cell in cells)
        return min(max([len(title), *used]), most)

    def verdict(row: Attempt | Hit) -> Text:
        return badge(_word(row))

    where = widest("Where", 18, lambda row: _file(row, 18), _place)
    return [
        pair(first, verdict, _size, max(widest(first, 12, verdict), len("  +10 -10"))),
        pair("Where", lambda row: _file(row, where), _place, where),
        pair(f"Change, and {last.lower()}", lambda row: _change(row, 44), result, 0),
        Column("", lambda row: Text(*LOOKS[_word(row)]), 1, tall=False),
        Column("File", lambda row: _file(row, 12), 12, 64, searched=True, tall=False, fit=True),
        Column("Change", lambda row: _change(row, 23), searched=True, tall=False),
        Column(last, result, searched=True, tall=False),
        _AGE,
    ]


def columns_for(kind: type, rows: Sequence[Row]) -> list[Column[Any]]:
    if titles := {Attempt: ("Verdict", "Result"), Hit: ("Edit", "Earlier result")}.get(kind):
        return _attempts(*titles, rows)
    return _COLUMNS[kind]


_AGE: Column[Any] = Column("Age", lambda row: age_cell(row.time), 4, right=True)
_COLUMNS: dict[type, list[Column[Any]]] = {
    FileSummary: [
        Column("File", lambda row: plain(row.file), searched=True, lines=2),
        Column("Tried", lambda row: figure(row.attempts), 5, right=True),
        Column("Failed", lambda row: figure(row.failed, "bad"), 6, right=True),
        Column("Blocking", lambda row: figure(row.blocking, "warn"), 8, right=True),
        _AGE,
    ],
    Wall: [
        Column("", lambda row: Text("■ stuck" if row.standing else "", "warn"), 7),
        Column("Fixes", lambda row: figure(row.tries, "bad"), 5, right=True),
        Column("Error", lambda row: _error(row.signature, ""), searched=True, lines=3),
        _AGE,
    ],
    Trouble: [
        Column("From", lambda row: plain(row.source, "muted"), 12),
        Column("What happened", lambda row: plain(row.message), searched=True, lines=3),
        _AGE,
    ],
}
