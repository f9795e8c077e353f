"""Cutting a Markdown file such as CLAUDE.md into statements that can each stand alone.

It reads line by line, in linear time and bounded memory, on any thread.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from learnboard_tui.memory.operations.validation import MAX_BYTES

_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]+|$)")
_ITEM = re.compile(r"( *+)(?:[-*+]|\d{1,9}[.)])(?:[ \t]++(?:\[[ xX]\] )?|$)")
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,}+)")
_RULE = re.compile(r"[-=*_ ]{3,}+")
_TABLE_RULE = re.compile(r"[-:| \t]++")
_WARNING = re.compile(
    r"(?i)\b(?:not|never|avoid|don['’]?ts?|forbidden|prohibited|banned|deprecated|wrong|bad|anti-?patterns?)\b"
    r"|금지|말 것|말아야|禁止|不要"
)
_INVISIBLE = "[\u200b\u2060\ufeff]"
_GAP = rf"(?:\s|{_INVISIBLE})"
_LEAD = re.compile(rf"{_GAP}*+(?:(?:[-*+>]|#{{1,6}}|\d{{1,9}}[.)]){_GAP}++(?:\[[\sxX]\]\s)?)?")
_GENERATED = re.compile(r"<!-- learnboard:(begin|end)\b")


class Statement(NamedTuple):
    """A piece of a Markdown file that could be a fact."""

    line: int
    text: str
    heading: str = ""


class _Block(NamedTuple):
    kind: str
    """heading, paragraph, item, code or row."""
    line: int
    lines: list[str]


def statements(lines: Iterable[str]) -> Iterator[Statement]:
    """Each top-level list item, paragraph and table row. Code stays with the text above it."""
    heading = ""
    lead_in: Statement | None = None
    led = False
    for kind, line, text in _with_code_attached(_Blocks().read(lines)):
        if lead_in and kind != "item":
            yield from () if led else (lead_in,)
            lead_in = None
        if kind == "heading":
            heading = text[:200]
        elif kind == "paragraph" and len(text) < 200 and text.rstrip("*_").endswith((":", "：")):
            lead_in, led = Statement(line, text, heading), False
        elif any(map(str.isalnum, text)) and not re.fullmatch(r"@\S+", text):
            # "Never:" above a list is half of what each item says.
            if lead_in:
                text, led = f"{lead_in.text} {text}", True
            yield Statement(line, _with_heading(text, heading), heading)
    if lead_in and not led:
        yield lead_in


def _with_heading(text: str, heading: str) -> str:
    """A few words mean little alone, and under "Forbidden" they mean the opposite."""
    is_short = len(text.encode()) < 25
    return f"{heading}: {text}" if heading and (is_short or _WARNING.search(heading)) else text


def _with_code_attached(blocks: Iterator[_Block]) -> Iterator[tuple[str, int, str]]:
    held: tuple[str, int, str] | None = None
    for block in blocks:
        text = "\n".join(block.lines).strip()
        if block.kind == "code" and held and held[0] in ("paragraph", "item") and len(held[2]) < MAX_BYTES:
            held = held[0], held[1], f"{held[2]}\n{text}"
            continue
        if held:
            yield held
        held = block.kind, block.line, text
    if held:
        yield held


class _Blocks:
    def __init__(self) -> None:
        self._open: _Block | None = None
        self._size = 0
        self._indent = 0
        self._after_blank = False
        self._fence = ""
        self._in_comment = False
        self._generated = False
        self._columns: list[str] = []

    def read(self, lines: Iterable[str]) -> Iterator[_Block]:
        for number, line in enumerate(lines, 1):
            previous = self._open
            self._take(number, line.rstrip() if self._fence else _plainly_spaced(line.rstrip()))
            if previous and previous is not self._open and previous.lines:
                yield previous
        if self._open and self._open.lines:
            yield self._open

    def _take(self, number: int, line: str) -> None:
        if self._fence:
            self._extend(line)
            if line.strip().startswith(self._fence) and not line.strip().strip(self._fence[0]):
                self._fence = ""
        elif not self._is_hidden(line):
            if line:
                self._take_text(number, line, line.expandtabs(4))
            else:
                self._columns = []
            self._after_blank = not line

    def _is_hidden(self, line: str) -> bool:
        """Comments, and the block that `learnboard brief --write` keeps, which came from here."""
        if marker := _GENERATED.match(line):
            self._generated = marker[1] == "begin"
        if self._in_comment or line.lstrip().startswith("<!--"):
            self._in_comment = "-->" not in line
            self._after_blank = True
            return True
        return self._generated

    def _take_text(self, number: int, line: str, spaced: str) -> None:
        kind = self._open.kind if self._open else ""
        nested = kind == "item" and len(spaced) - len(spaced.lstrip()) > self._indent + 1
        if fence := _FENCE.match(line):
            self._fence = fence[1]
            self._start("code", number, line.strip())
        elif nested:
            self._extend(line)
        elif found := _HEADING.match(line):
            self._start("heading", number, line[found.end() :].rstrip("# ").strip("*_ "))
        elif self._open and kind == "paragraph" and not self._after_blank and self._underlines(number, line):
            return
        elif _RULE.fullmatch(line):
            self._open = None
        elif self._columns and "|" in line:
            cells = zip([*self._columns, *[""] * line.count("|")], _cells(line), strict=False)
            self._start("row", number, "; ".join(f"{n}: {cell}" if n else cell for n, cell in cells if cell))
        elif item := _ITEM.match(spaced):
            self._indent = len(item[1])
            self._start("item", number, spaced[item.end() :])
        elif kind in ("paragraph", "item") and not self._after_blank:
            self._extend(line.lstrip("> "))
        else:
            self._start("paragraph", number, line.lstrip("> "))

    def _underlines(self, number: int, line: str) -> bool:
        """Whether the line makes the one above a heading or a table's header."""
        above = self._open.lines if self._open else []
        if "|" in line and "-" in line and "|" in above[-1] and _TABLE_RULE.fullmatch(line):
            self._columns = _cells(above.pop())
            self._open = None
            return True
        if len(above) == 1 and len(line) > 2 and (not line.strip("=") or not line.strip("-")):
            self._start("heading", number - 1, above.pop())
            return True
        return False

    def _start(self, kind: str, number: int, line: str) -> None:
        self._open, self._size = _Block(kind, number, []), 0
        self._extend(line)

    def _extend(self, line: str) -> None:
        # Past the size of a fact the block will be refused, so the rest need not be held.
        if self._open and self._size <= 2 * MAX_BYTES:
            self._open.lines.append(line)
            self._size += len(line) + 1


def _plainly_spaced(line: str) -> str:
    """Editors and web pages put other spaces around a bullet or a heading's mark. Those in the text stay."""
    if line.isascii() or not (lead := _LEAD.match(line)):
        return line
    return re.sub(r"[^\S\t]", " ", re.sub(_INVISIBLE, "", lead[0])) + line[lead.end() :]


def _cells(line: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]
