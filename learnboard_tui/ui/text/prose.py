"""Stored text as styled text. All of it comes through here, so none becomes markup or a control code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from learnboard_tui.basics.text import one_line, printable

# Only what cannot be mistaken: `__init__`, `**/*.py` and `a * b` stay as they are written.
_EMPHASIS = re.compile(
    r"(?<!`)`(?P<code>[^`\n]{1,300})`(?!`)|(?<![^\s(])\*\*(?P<bold>[^\s*/](?:[^*\n]{0,300}[^\s*/])?)\*\*"
)
_LINK = re.compile(r"(?<!\S)\[([^\]]+)\]\((?:https?://[^\s)]+|[^\s)]+\.md)\)")
_BULLET = re.compile(r"( {0,12})(?:[-*+]|(\d{1,3}[.)])) +")
_HEADING = re.compile(r"#{1,6} +")
_WIDEST_CELL = 400


class Paragraph(NamedTuple):
    """One line before wrapping. Its `lead` hangs to the left of the wrapped body."""

    body: Text | str = ""
    lead: Text | str = ""
    tone: str = ""
    """For a body that is a string, and for the rest of the row."""
    continued: str = ""
    """Stands in the lead's place on the rows after the first."""
    wraps: bool = True
    """If not, it is cut at the edge."""


def plain(text: str, tone: str = "") -> Text:
    """One line, exactly as written."""
    return Text(_start_of(text), tone)


def inline(text: str, tone: str = "") -> Text:
    """One line for a list, with code spans and bold type shown as such, and links by their titles."""
    return _emphasised(_LINK.sub(r"\1", _start_of(text)), tone)


def stacked(*lines: Text) -> Text:
    """Texts as the lines of one cell, each of which is cut rather than wrapped."""
    return Text("\n", no_wrap=True).join(lines)


def joined(parts: Iterable[Text | str | None], separator: str = " · ") -> Text:
    """The parts that are not empty; strings are muted."""
    texts = [plain(part, "muted") if isinstance(part, str) else part for part in parts if part]
    return Text.assemble((separator, "faint")).join(texts)


def markdown(text: str, tone: str = "") -> list[Paragraph]:
    """A body of text, with its lists hanging and its fences set off."""
    return list(_markdown(printable(text).strip("\n").split("\n"), tone)) if text.strip() else []


def verbatim(text: str, tone: str = "", lead: Text | str = "") -> list[Paragraph]:
    return [Paragraph(line, lead, tone) for line in printable(text).rstrip("\n").split("\n")]


def section(title: str, lines: Iterable[Paragraph], *, tight: bool = False) -> list[Paragraph]:
    """The lines under a title, after a blank line unless it is `tight`. Without lines, nothing."""
    if not (lines := list(lines)):
        return []
    heading = Paragraph(plain(title, "heading"))
    return [heading, *lines] if tight else [Paragraph(), heading, *lines]


def guidance(title: str, why: str = "", *advice: Text) -> list[Text]:
    """The text of an empty list: what is so, why, and what to do about it."""
    lines = [plain(title, "bold"), *(inline(line, "muted") for line in why.splitlines())]
    return [*lines, Text(), *advice] if advice else lines


def spaced(parts: Iterable[list[Paragraph]]) -> list[Paragraph]:
    """The parts that are not empty, with a blank line between each two."""
    return [line for part in parts if part for line in (Paragraph(), *part)][1:]


def figure(number: int, tone: str = "") -> Text:
    """A count for a column. A zero is faint."""
    return Text(f"{number:,}", tone if number else "faint")


def labelled(pairs: Iterable[tuple[str, Text | str | None]]) -> list[Paragraph]:
    """Values beside their labels, aligned. Empty values are left out."""
    rows = [(one_line(label, 22), value) for label, value in pairs if value]
    width = max((cell_len(label) for label, _ in rows), default=0) + 2
    paragraphs = []
    for label, value in rows:
        for index, line in enumerate(markdown(value) if isinstance(value, str) else [Paragraph(value)]):
            lead = Text.assemble((set_cell_size("" if index else label, width), "muted"), line.lead)
            paragraphs.append(line._replace(lead=lead))
    return paragraphs


def particulars(
    text: str, main: Mapping[str, Text], more: Iterable[tuple[str, Text | str]], *, low: bool
) -> list[Paragraph]:
    """A text with its labelled values. In a `low` area, the `main` ones share a line without labels."""
    if low:
        return [*markdown(text), Paragraph(joined(main.values())), *labelled(more)]
    return spaced([markdown(text), labelled([*main.items(), *more])])


def meter(filled: int, size: int, tone: str) -> Text:
    """Dots that can be counted without colour."""
    return Text.assemble(("●" * filled, tone), ("○" * (size - filled), "faint"))


def _start_of(text: str) -> str:
    return one_line(text[:_WIDEST_CELL]) + ("…" if len(text) > _WIDEST_CELL else "")


def _markdown(lines: list[str], tone: str) -> Iterator[Paragraph]:
    fenced = False
    for line in lines:
        if line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2:
            fenced = not fenced
        elif fenced:
            yield Paragraph(Text(line, "code"), Text("│ ", "faint"))
        elif bullet := _BULLET.match(line):
            lead = Text(f"{bullet[1]}{bullet[2] or '•'} ", "muted")
            yield Paragraph(_emphasised(line[bullet.end() :], tone), lead)
        elif title := _HEADING.match(line):
            yield Paragraph(_emphasised(line[title.end() :], "heading"))
        else:
            yield Paragraph(_emphasised(line, tone))


def _emphasised(line: str, tone: str) -> Text:
    text, position = Text(style=tone), 0
    for found in _EMPHASIS.finditer(line):
        text.append(line[position : found.start()])
        if found["code"]:
            text.append(found["code"], "code")
        else:
            text.append_text(_emphasised(found["bold"], "bold"))
        position = found.end()
    return text.append(line[position:])
