"""How the ledger's rows read. Each shows what tells it from its neighbours: the code, and what came of it."""

from __future__ import annotations

import posixpath
import re
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.text import Text

from learnboard_tui.basics.text import ago, counted, one_line
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.records import Attempt, FileSummary, Hit, Wall
from learnboard_tui.ui.text import diff_text
from learnboard_tui.ui.text.prose import (
    Paragraph,
    figure,
    inline,
    joined,
    labelled,
    plain,
    section,
    spaced,
    stacked,
    verbatim,
)
from learnboard_tui.ui.text.times import age_cell, age_lead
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
_LISTED_IN_DETAIL = 30
_PLACES_NAMED = 6
_FITS_A_LINE = 76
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
    _, tone = LOOKS[attempt.status]
    return Text.assemble(imported, _error(attempt.signature, tone))


def _error(signature: str, tone: str) -> Text:
    message, name = error_parts(signature)
    return joined([plain(message, tone), name])


def _word(row: Attempt | Hit) -> str:
    return HIT_WORDS[row.kind] if isinstance(row, Hit) else row.status


def _change(row: Attempt | Hit, room: int) -> Text:
    attempt = row.cause if isinstance(row, Hit) else row
    return diff_text.diff_gist(attempt.diff if attempt else "", room) or Text("no diff was kept", "faint")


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


def _attempt_columns(first: str, last: str, rows: Sequence[Any]) -> list[Column[Any]]:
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
        return _attempt_columns(*titles, rows)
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


def troubles(ledger: Ledger) -> list[Trouble]:
    found = [
        *((fault.time, f"{fault.client} hook", fault.message) for fault in ledger.faults()),
        *((0.0, "log", f"Line {each.line} was skipped: {each.reason}") for each in ledger.skipped_lines()),
        *((0.0, "imported", problem) for problem in ledger.problems),
    ]
    return [Trouble(f"{when}{message}", when, source, message) for when, source, message in found]


def search_text(row: Row) -> str:
    if isinstance(row, Attempt):
        said = (row.where, row.signature, row.command, row.status, row.imported)
        return " ".join((*said, row.diff[:600]))
    if isinstance(row, Hit):
        cause = search_text(row.cause) if row.cause else ""
        return " ".join((row.where, HIT_WORDS[row.kind], row.why, row.imported, cause))
    if isinstance(row, Wall):
        return " ".join((row.signature, *row.files))
    return row.message if isinstance(row, Trouble) else row.file


def copy_text(row: Row) -> str:
    """The row for the clipboard, with the diff as it was recorded."""
    if isinstance(row, Hit) and row.cause:
        return f"{HIT_WORDS[row.kind]}, as a repeat of this:\n{copy_text(row.cause)}"
    if isinstance(row, Attempt):
        return "\n".join(filter(None, (f"{row.status}: {row.where}", row.command, row.signature, row.diff)))
    return search_text(row)


def describe(row: Row, recent: Sequence[Attempt], mode: str, *, low: bool) -> tuple[str, list[Paragraph]]:
    """A row's title and details. In a `low` area, what was changed comes first."""
    if isinstance(row, Attempt):
        return f"Attempt {row.id}", _attempt(row, mode, low)
    if isinstance(row, Hit):
        return HIT_WORDS[row.kind].capitalize(), _hit(row, mode, low)
    if isinstance(row, Trouble):
        remedy = inline("No edit was held up. `learnboard doctor` names the remedy.", "muted")
        return row.source.capitalize(), [*verbatim(row.message), Paragraph(), Paragraph(remedy)]
    if isinstance(row, Wall):
        state = Text("still unsolved, so the agent is told to rethink", "warn") if row.standing else None
        tries = counted(row.tries, "fix", "different fixes")
        top = [*verbatim(row.signature, "bad"), Paragraph(joined([f"{tries} failed this way", state]))]
        members = [attempt for attempt in recent if attempt.wall == row.wall]
    else:
        counts = [counted(row.attempts, "attempt"), f"{row.failed} failed", f"{row.blocking} blocking"]
        top = [*verbatim(row.file, "bold"), Paragraph(joined(counts))]
        members = [attempt for attempt in recent if row.file in attempt.files]
    lines = [attempt_line(attempt) for attempt in members[:_LISTED_IN_DETAIL]]
    title = "Error" if isinstance(row, Wall) else "File"
    return title, top + (lines if low else section("Attempts", lines))


def attempt_line(attempt: Attempt) -> Paragraph:
    mark, tone = LOOKS[attempt.status]
    body = joined([diff_text.diff_gist(attempt.diff), attempt.where, _imported(attempt)])
    lead = Text.assemble((f"{mark} ", tone), age_lead(attempt.time, 3) if attempt.time else " " * 5)
    return Paragraph(body, lead, wraps=False)


def verdict_lines(attempt: Attempt) -> list[Paragraph]:
    """An attempt's verdict, for the step whose check judged it."""
    blocks = Text("a repeat is stopped", "warn") if attempt.blocks else None
    return [Paragraph(joined([badge(attempt.status), plain(one_line(attempt.where, 120)), blocks]))]


def lesson_from(attempt: Attempt) -> str:
    """Words for a lesson to start from."""
    line = diff_text.telling_line(attempt.diff)
    change = f"`{one_line(line.text, 120)}`" if line else "a change"
    if line and line.sign == "-":
        change = f"removing {change}"
    holders = [hunk.file for hunk in diff_text.parse_diff(attempt.diff) if line in hunk.lines]
    file = next(filter(None, (*holders, *attempt.files)), "")
    name = attempt.places[0][1] if len(attempt.places) == 1 else ""
    place = f"`{name}` of `{file}`" if name else f"`{file}`"
    opening = f"In {place}, {change}" if file else change
    if attempt.verdict == "pass":
        return f"{opening} works: "
    error = one_line(error_parts(attempt.signature)[0], 160)
    return f"{opening} fails with `{error}`; " if error else f"{opening} did not help; "


def _attempt(attempt: Attempt, mode: str, low: bool) -> list[Paragraph]:
    effect = Text("a repeat is denied" if mode == "block" else "a repeat is warned of", "warn")
    receipt = attempt.retired and attempt.retired._replace(command=one_line(attempt.retired.command, 40))
    retired = plain(f"{receipt.why}, {ago(time.time() - receipt.time)}") if receipt else None
    state = [badge(attempt.status), effect if attempt.blocks else None]
    message, name = error_parts(attempt.signature)
    fields = [
        ("Error", plain(message, "bad")),
        ("In", plain(name)),
        ("Failing", plain(f"{attempt.failures:,} tests") if (attempt.failures or 0) > 1 else None),
        ("Check", plain(attempt.command, "code")),
        ("Retired", retired),
    ]
    if not low:
        top = [*_place_lines(attempt), Paragraph(joined([*state, *_origin(attempt)]))]
        return spaced([top, labelled(fields), diff_text.diff(attempt.diff)])
    top = [Paragraph(joined([*state, plain(attempt.where, "bold"), retired]), wraps=False)]
    if attempt.signature:
        top.append(Paragraph(result(attempt), wraps=False))
    if len(attempt.signature) < _FITS_A_LINE:
        # The line above has said the error and its place.
        del fields[:2]
    places = _place_lines(attempt) if len(attempt.places) > 1 else []
    rest = [*places, Paragraph(joined(_origin(attempt))), *labelled(fields)]
    return spaced([top + diff_text.diff(attempt.diff, context=False), rest])


def _place_lines(attempt: Attempt) -> list[Paragraph]:
    """A line for each file."""
    lines = []
    for file in attempt.files[:_PLACES_NAMED]:
        names = ", ".join(name for own, name in attempt.places if own == file and name)
        lines.append(Paragraph(joined([plain(file, "bold"), plain(one_line(names, 80), "code")], ": ")))
    if (more := len(attempt.files) - _PLACES_NAMED) > 0:
        lines.append(Paragraph(f"and {counted(more, 'more file')}", tone="muted"))
    return lines


def _hit(hit: Hit, mode: str, low: bool) -> list[Paragraph]:
    top = [Paragraph(joined([badge(HIT_WORDS[hit.kind]), hit.why, *_origin(hit)]))]
    if hit.cause is None:
        unknown = Paragraph("Its cause is not in this ledger.", tone="muted")
        return [*verbatim(hit.where, "bold"), *top, unknown]
    return [*top, *section("The earlier attempt", _attempt(hit.cause, mode, low), tight=low)]


def _origin(row: Attempt | Hit) -> list[Text | str]:
    return [ago(time.time() - row.time), _imported(row) or row.client, row.branch]


def _imported(row: Attempt | Hit) -> Text:
    return plain(row.imported and f"imported from {row.imported}", "secondary")
