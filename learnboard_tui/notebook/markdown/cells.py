"""The cells of a table row, by position, so that one can be replaced and the rest left alone."""

from __future__ import annotations

import itertools
import re

Span = tuple[int, int]

_PIPE = re.compile(r"(?<!\\)\|")
_BACKTICKS = re.compile(r"`+")
_BREAK = re.compile(r"(?<![\\`])<br ?/?>", re.IGNORECASE)
_LITERAL_BREAK = re.compile(r"(?<!`)(<br ?/?>)", re.IGNORECASE)
_SPACE_ENTITY = re.compile(r"&((?:amp;)*)#(9|32|160|12288);")
_ESCAPED_BREAK = re.compile(r"\\(<br ?/?>)", re.IGNORECASE)


def cell_spans(line: str, width: int = 0) -> list[Span]:
    """Where each cell lies. In a row wider than `width`, a pipe inside a code span is taken as text."""
    pipes = [found.start() for found in _PIPE.finditer(line)]
    spans = _between(line, pipes)
    if len(spans) > width > 0 and "`" in line:
        return _between(line, _outside_code(line, pipes))
    return spans


def split_row(line: str, width: int = 0) -> list[str]:
    if "\\" not in line and "<" not in line and line.startswith("|") and line.endswith("|"):
        cells = line[1:-1].split("|")
        if len(cells) == width:
            return list(map(str.strip, cells))
    return [unescape(line[start:end]) for start, end in cell_spans(line, width)]


def unescape(cell: str) -> str:
    return split_lines(cell.strip().replace("\\|", "|"))


def escape(text: str) -> str:
    return join_lines(text.strip()).replace("|", "\\|")


def split_lines(text: str) -> str:
    """A `<br>` ends a line. One space after it is padding, and more are indentation."""
    if "<" not in text:
        return text
    lines = [line.rstrip() for line in _BREAK.split(text)]
    if len(lines) > 1:
        lines = [line[1:] if line[:1] == " " and not line[1:2].isspace() else line for line in lines]
        lines = [_SPACE_ENTITY.sub(_unprotected, line) for line in lines]
    return _ESCAPED_BREAK.sub(r"\1", "\n".join(lines))


def join_lines(text: str) -> str:
    *lines, last = (_LITERAL_BREAK.sub(r"\\\1", line) for line in text.split("\n"))
    if lines:
        *lines, last = map(_protected, (*lines, last))
    return "".join(line + (" <br>" if line.endswith(("\\", "`")) else "<br>") for line in lines) + last


def _protected(line: str) -> str:
    """With an entity for each space that would be read as padding."""
    line = _SPACE_ENTITY.sub(lambda found: "&amp;" + found[0][1:], line)
    line = line[:-1] + f"&#{ord(line[-1])};" if line[-1:] in (" ", "\t", "\xa0", "\u3000") else line
    return "&#32;" + line[1:] if line[:1] == " " and not line[1:2].isspace() else line


def _unprotected(found: re.Match[str]) -> str:
    return "&" + found[0][5:] if found[1] else chr(int(found[2]))


def join_row(values: list[str], like: str = "") -> str:
    """A row, padded to the columns of `like` if that one is."""
    widths = [end - start - 2 for start, end in cell_spans(like)] if "  |" in like else []
    padded = (
        escape(value).ljust(width)
        for value, width in zip(values, [*widths, *[0] * len(values)], strict=False)
    )
    return "| " + " | ".join(padded) + " |"


def with_cell(line: str, spans: list[Span], column: int, value: str) -> str:
    """The row with one cell set. A short row grows; an aligned one stays aligned if the value fits."""
    if column >= len(spans):
        return line[: spans[-1][1]].rstrip() + " |" + "  |" * (column - len(spans)) + f" {escape(value)} |"
    start, end = spans[column]
    old, new = line[start:end], escape(value)
    if not old.strip():
        cell = f" {new} ".ljust(len(old) if len(old) > 2 else 0)
    else:
        left, right = old[: len(old) - len(old.lstrip())], old[len(old.rstrip()) :]
        cell = (left + new + " ").ljust(len(old)) if len(right) > 1 else left + new + right
    # An outer cell without its pipe would vanish when empty, or begin a heading or a list.
    opening = "| " if start == 0 else ""
    closing = "|" if end == len(line) and not new else ""
    if not cell or cell.endswith("\\"):
        cell += " "
    return line[:start] + opening + cell + closing + line[end:]


def _between(line: str, pipes: list[int]) -> list[Span]:
    spans = [(left + 1, right) for left, right in itertools.pairwise([-1, *pipes, len(line)])]
    if len(spans) > 1 and not line[: spans[0][1]].strip():
        del spans[0]
    if len(spans) > 1 and not line[spans[-1][0] :].strip():
        del spans[-1]
    return spans


def _outside_code(line: str, pipes: list[int]) -> list[int]:
    runs = [found.span() for found in _BACKTICKS.finditer(line)]
    following: dict[int, int] = {}
    closers: dict[int, int | None] = {}
    for index in reversed(range(len(runs))):
        length = runs[index][1] - runs[index][0]
        closers[index], following[length] = following.get(length), index
    inside = bytearray(len(line))
    index = 0
    while index < len(runs):
        if (closer := closers[index]) is not None:
            start, end = runs[index][0], runs[closer][1]
            inside[start:end] = b"\1" * (end - start)
            index = closer
        index += 1
    return [pipe for pipe in pipes if not inside[pipe]]
