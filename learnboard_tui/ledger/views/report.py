"""A report to pass around: Markdown, one HTML file that loads nothing, or data."""

from __future__ import annotations

import html
import re
import time
from typing import Any, NamedTuple

from learnboard_tui.basics.text import one_line, printable
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.records import Attempt, as_json

_ROWS = 100
_HIT_WORDS = {"deny": "denied", "warn": "would deny", "note": "note"}
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse } th, td { text-align: left; vertical-align: top; padding: .3rem .8rem }
td { border-top: 1px solid #8884; overflow-wrap: anywhere }
pre { background: #8882; padding: .8rem; overflow-x: auto }
ins { background: #2a43; text-decoration: none } del { background: #e443; text-decoration: none }
"""


class _Table(NamedTuple):
    title: str
    headers: tuple[str, ...]
    rows: list[tuple[object, ...]]


def data(ledger: Ledger) -> dict[str, Any]:
    """The report's records, ready for JSON."""
    parts = {
        "summary": ledger.counts(),
        "walls": ledger.walls(standing=True, limit=_ROWS),
        "breakthroughs": ledger.breakthroughs(limit=_ROWS),
        "hits": ledger.hits(limit=_ROWS),
        "files": ledger.files(_ROWS),
        "dead_ends": ledger.dead_ends(_ROWS, settled=True),
    }
    return {"project": ledger.project.name, **{name: as_json(part) for name, part in parts.items()}}


def markdown(ledger: Ledger) -> str:
    lines = [f"# Ledger of {_escaped(ledger.project.name)}"]
    for table in _tables(ledger):
        lines += ["", f"## {table.title}", ""]
        rows = [table.headers, ("---",) * len(table.headers), *table.rows]
        lines += ["| " + " | ".join(_escaped(cell) for cell in row) + " |" for row in rows]
    dead_ends = ledger.dead_ends(_ROWS, settled=True)
    lines += ["", "## Dead ends"] if dead_ends else []
    for attempt in dead_ends:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", attempt.diff))])
        lines += ["", f"### {_escaped(attempt.where)}", "", _escaped(_caption(attempt))]
        lines += ["", f"{fence}diff", printable(attempt.diff), fence] if attempt.diff else []
    return "\n".join(lines) + "\n"


def html_page(ledger: Ledger) -> str:
    def tagged(tag: str, value: object) -> str:
        return f"<{tag}>{html.escape(one_line(str(value)))}</{tag}>"

    title = f"Ledger of {ledger.project.name}"
    parts = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        tagged("title", title),
        f"<style>{_STYLE}</style>",
        tagged("h1", title),
    ]
    for table in _tables(ledger):
        parts += [tagged("h2", table.title), "<table>"]
        for tag, row in [("th", table.headers), *(("td", row) for row in table.rows)]:
            parts.append(f"<tr>{''.join(tagged(tag, cell) for cell in row)}</tr>")
        parts.append("</table>")
    dead_ends = ledger.dead_ends(_ROWS, settled=True)
    parts += ["<h2>Dead ends</h2>"] if dead_ends else []
    for attempt in dead_ends:
        parts += [tagged("h3", attempt.where), tagged("p", _caption(attempt))]
        lines = [_diff_line(line) for line in printable(attempt.diff).splitlines()]
        parts += ["<pre>" + "\n".join(lines) + "</pre>"] if lines else []
    return "\n".join([*parts, "</html>\n"])


def _tables(ledger: Ledger) -> list[_Table]:
    counts = ledger.counts()
    totals = (counts.attempts, counts.failed, counts.blocking, counts.passed, counts.retired)
    tables = [
        _Table(
            "Summary",
            ("Attempts", "Failed", "Blocking", "Passed", "Retired", "Denials", "Would-be denials", "Notes"),
            [(*totals, counts.denials, counts.warnings, counts.notes)],
        ),
        _Table(
            "Walls",
            ("Last hit", "Different fixes", "Files", "Error"),
            [
                (_when(wall.time), wall.tries, ", ".join(wall.files), wall.signature)
                for wall in ledger.walls(standing=True, limit=_ROWS)
            ],
        ),
        _Table(
            "Breakthroughs",
            ("When", "Error", "Failed fixes", "What worked"),
            [
                (
                    _when(each.time),
                    each.signature,
                    len(each.failed),
                    each.worked.where if each.worked else "not seen",
                )
                for each in ledger.breakthroughs(limit=_ROWS)
            ],
        ),
        _Table(
            "Denials and notes",
            ("When", "Outcome", "Where", "Earlier error"),
            [
                (
                    _when(hit.time),
                    _HIT_WORDS[hit.kind] + _label(hit.imported or (hit.cause.imported if hit.cause else "")),
                    hit.where,
                    hit.cause.signature if hit.cause else "",
                )
                for hit in ledger.hits(limit=_ROWS)
            ],
        ),
        _Table(
            "Files",
            ("File", "Attempts", "Failed", "Blocking"),
            [(each.file, each.attempts, each.failed, each.blocking) for each in ledger.files(_ROWS)],
        ),
    ]
    return [
        table._replace(title=f"{table.title} (newest {_ROWS})") if len(table.rows) == _ROWS else table
        for table in tables
        if table.rows
    ]


def _caption(attempt: Attempt) -> str:
    command = f"{attempt.command} failed" if attempt.command else "Failed"
    return f"{_when(attempt.time)}{_label(attempt.imported)}. {command}: {attempt.signature}"


def _label(imported: str) -> str:
    return f" (imported from {imported})" if imported else ""


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def _escaped(value: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", one_line(str(value)))


def _diff_line(line: str) -> str:
    tag = "" if line.startswith(("+++ ", "--- ")) else {"+": "ins", "-": "del"}.get(line[:1], "")
    return f"<{tag}>{html.escape(line)}</{tag}>" if tag else html.escape(line)
