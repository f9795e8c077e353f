"""The details of the ledger's rows."""

from __future__ import annotations

import time
from collections.abc import Sequence

from rich.text import Text

from learnboard_tui.basics.text import ago, counted, one_line
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.records import Attempt, Hit, Wall
from learnboard_tui.ui.panes.ledger_columns import HIT_WORDS, LOOKS, Row, Trouble, badge, error_parts, result
from learnboard_tui.ui.text import diff_text
from learnboard_tui.ui.text.prose import (
    Paragraph,
    age_lead,
    inline,
    joined,
    labelled,
    plain,
    section,
    spaced,
    verbatim,
)

_LISTED_IN_DETAIL = 30
_PLACES_NAMED = 6
_FITS_A_LINE = 76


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
    body = joined([diff_text.gist(attempt.diff), attempt.where, _imported(attempt)])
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
    holders = [hunk.file for hunk in diff_text.hunks(attempt.diff) if line in hunk.lines]
    file = next(filter(None, (*holders, *attempt.files)), "")
    name = attempt.places[0][1] if len(attempt.places) == 1 else ""
    opening = f"In {f'`{name}` of ' if name else ''}`{file}`, {change}" if file else change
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
        top = [*_places(attempt), Paragraph(joined([*state, *_origin(attempt)]))]
        return spaced([top, labelled(fields), diff_text.diff(attempt.diff)])
    top = [Paragraph(joined([*state, plain(attempt.where, "bold"), retired]), wraps=False)]
    if attempt.signature:
        top.append(Paragraph(result(attempt), wraps=False))
    if len(attempt.signature) < _FITS_A_LINE:
        # The line above has said the error and its place.
        del fields[:2]
    places = _places(attempt) if len(attempt.places) > 1 else []
    rest = [*places, Paragraph(joined(_origin(attempt))), *labelled(fields)]
    return spaced([top + diff_text.diff(attempt.diff, context=False), rest])


def _places(attempt: Attempt) -> list[Paragraph]:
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
