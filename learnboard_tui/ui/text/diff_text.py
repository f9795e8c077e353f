"""A unified diff, for a narrow area: whole, or as the one line that says most about it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from rich.text import Text

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.text import printable
from learnboard_tui.ui.text.prose import Paragraph, plain

_HEADER = re.compile(r"^--- (?:a/(.*)|/dev/null)\n\+\+\+ (?:b/(.*)|.*)$", re.MULTILINE)
_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d{1,9})")
_TOKEN = re.compile(r"\w+|\W")
_ASIDE = re.compile(r"#|//|/?\*|--|<!--|\"\"\"|(?:import|from|use|using)\b|\W*$|\"[^\"]*\",?$")
_TONES = {"+": "added", "-": "removed", " ": "muted"}
_DEEPEST_INDENT = 12
_LONGEST_COMPARED = 1000


class Line(NamedTuple):
    """A line of a hunk."""

    sign: str
    """`+`, `-` or a space; empty for a remark such as "No newline at end of file"."""
    text: str
    other: str = ""
    """The line that it replaces, or that replaces it."""


class DiffHunk(NamedTuple):
    """Changed lines with those around them."""

    file: str
    start: int
    """In the new file; 0 if the diff does not say."""
    lines: list[Line]


@lru_cache(maxsize=256)
def parse_diff(text: str) -> list[DiffHunk]:
    before, *parts = _HEADER.split(text)
    old_names, new_names, bodies = parts[0::3], parts[1::3], parts[2::3]
    named = [(new or old or "", body) for old, new, body in zip(old_names, new_names, bodies, strict=True)]
    found: list[DiffHunk] = []
    for file, body in [("", before), *named]:
        found.append(DiffHunk(file, 0, []))
        for line in filter(str.strip, body.split("\n")):
            if line.startswith("@@"):
                found.append(DiffHunk(file, int(start[1]) if (start := _HUNK.match(line)) else 0, []))
            else:
                sign = line[0] if line[0] in _TONES else ""
                found[-1].lines.append(Line(sign, printable(line[len(sign) :].rstrip())))
    return [hunk._replace(lines=_paired(hunk.lines)) for hunk in found if hunk.lines]


def diff(text: str, *, context: bool = True) -> list[Paragraph]:
    """A diff for the details. Without `context`, only the changed lines show."""
    every, paragraphs, file = parse_diff(text), list[Paragraph](), ""
    several = len({hunk.file for hunk in every}) > 1
    for hunk in every:
        if several and hunk.file != file:
            if paragraphs:
                paragraphs.append(Paragraph())
            file = hunk.file
            paragraphs.append(Paragraph(plain(file, "bold")))
        elif paragraphs:
            paragraphs.append(Paragraph("⋯", tone="faint"))
        paragraphs += _drawn([line for line in hunk.lines if context or line.sign != " "])
    return paragraphs


def size(text: str) -> Text:
    """The count of added and removed lines, as `+3 -1`."""
    signs = [line.sign for hunk in parse_diff(text) for line in hunk.lines]
    tones = {"+": "good", "-": "bad"}
    return Text(" ").join(Text(f"{sign}{signs.count(sign)}", tones[sign]) for sign in tones if sign in signs)


def telling_line(text: str) -> Line | None:
    """The changed line that says most: code before comments and imports, then added before removed."""
    changed = [line for hunk in parse_diff(text) for line in hunk.lines if line.sign in ("+", "-")]
    removed = {line.text.strip() for line in changed if line.sign == "-"}
    moved = removed.intersection(line.text.strip() for line in changed if line.sign == "+")

    def dullness(line: Line) -> tuple[bool, ...]:
        return line.text.strip() in moved, bool(_ASIDE.match(line.text.strip())), line.sign == "-"

    return min(changed, key=dullness, default=None)


@lru_cache(maxsize=256)
def diff_gist(text: str, room: int = 48) -> Text:
    """The telling line, cut at the start if need be, so that its difference falls within `room`."""
    if (line := telling_line(text)) is None:
        return Text()
    body, start = _marked(line)
    if start > room // 2 and len(body) > room:
        edges = (token.start() for token in _TOKEN.finditer(body.plain))
        earliest = min(start - room // 4, len(body) - room + 3)
        body = Text.assemble("…", body[next((edge for edge in edges if edge >= earliest), start) :])
    return Text.assemble((f"{line.sign} ", "good" if line.sign == "+" else "bad"), body[:_LONGEST_COMPARED])


def changed_line(text: str, path: str, file: str = "") -> int:
    """Where the change is in the file at `path`. It may have moved, so its text counts most."""
    hunk = next((each for each in parse_diff(text) if each.file in ("", file)), None)
    if hunk is None:
        return 1
    above = next((number for number, line in enumerate(hunk.lines) if line.sign != " "), 0)
    recorded = max(hunk.start + above, 1) if hunk.start else 1
    present = [line.split() for line in read_text(path, limit=1 << 30).split("\n")]
    # An edit that was refused, or changed again, is found by what it took out or by the line above it.
    added = [line for line in hunk.lines if line.sign == "+" and line.text.strip()]
    removed = [line for line in hunk.lines if line.sign == "-" and line.text.strip()]
    before = [line for line in hunk.lines[:above] if line.text.strip()]
    for clue in added[:1] + removed[:1] + before[-1:]:
        words, below = clue.text.split(), 1 if clue.sign == " " else 0
        if same := [number + below for number, line in enumerate(present, 1) if line == words]:
            return min(same, key=lambda number: abs(number - recorded))
    return recorded


def _paired(lines: list[Line]) -> list[Line]:
    """The lines, each told of its counterpart where some give way to as many others."""
    runs = [list(run) for _, run in groupby(lines, lambda line: line.sign)]
    for number, (old, new) in enumerate(pairwise(runs)):
        if (old[0].sign, new[0].sign) == ("-", "+") and len(old) == len(new):
            runs[number] = [line._replace(other=other.text) for line, other in zip(old, new, strict=True)]
            runs[number + 1] = [line._replace(other=other.text) for line, other in zip(new, old, strict=True)]
    return [line for run in runs for line in run]


def _drawn(lines: list[Line]) -> Iterator[Paragraph]:
    """The lines as shown. Each depth of indentation takes two cells, and a wrapped line hangs there."""
    depths = sorted({_indent(line) for line in lines if line.sign and line.text})
    for line in lines:
        if not line.sign:
            yield Paragraph(line.text, tone="muted")
            continue
        indent = min(2 * depths.index(_indent(line)), _DEEPEST_INDENT) if line.text else 0
        lead = f"{line.sign} {' ' * indent}"
        yield Paragraph(_marked(line)[0], lead, _TONES[line.sign], "↳", wraps=line.sign != " ")


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def _marked(line: Line) -> tuple[Text, int]:
    """A line unindented, with what its counterpart lacks in bold; and where the bold starts."""
    text = Text(line.text.strip())
    if not line.other or max(len(line.text), len(line.other)) > _LONGEST_COMPARED:
        return text, 0
    own, other = _TOKEN.findall(text.plain), _TOKEN.findall(line.other.strip())
    head = _shared(own, other)
    tail = _shared(own[head:][::-1], other[head:][::-1])
    start, end = (len("".join(own[:count])) for count in (head, len(own) - tail))
    if head or tail:
        text.stylize("bold", start, end)
    return text, start if own != other else 0


def _shared(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))
