"""The three versions of anything that is merged: their lines and bytes, and what each side did."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import Indel

from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.markdown.encoding import decode

T = TypeVar("T")

BASE, OURS, THEIRS = range(3)


class UnmergeableError(LearnboardError):
    """The versions cannot be merged by entry, so git's own merge has to do."""


class Clash(NamedTuple):
    """Lines that the two sides changed in different ways, for a person to settle."""

    base: Sequence[str]
    ours: Sequence[str]
    theirs: Sequence[str]


class Hunk(NamedTuple):
    """The base's items from `start` to `end` gave way to the side's from `first` to `last`."""

    start: int
    end: int
    first: int
    last: int


def changed(base: T, ours: T, theirs: T) -> T:
    """The version that differs from the base; ours if both do."""
    return theirs if ours == base != theirs else ours


def is_contested(base: object, ours: object, theirs: object) -> bool:
    return base != ours != theirs != base


def hunks_between(base: Sequence[Hashable], side: Sequence[Hashable]) -> list[Hunk]:
    if base == side:
        return []
    numbers: dict[Hashable, int] = {}
    old, new = ([numbers.setdefault(item, len(numbers)) for item in items] for items in (base, side))
    found, start, first = [], 0, 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if (start, first) != (block.a, block.b):
            found.append(Hunk(start, block.a, first, block.b))
        start, first = block.a + block.size, block.b + block.size
    return found


class OddLine(str):
    """A line that does not end as most of its file do."""

    end = ""


class TextFile(NamedTuple):
    """Lines without their ends, and all that it takes to write the same bytes back."""

    lines: list[str]
    encoding: tuple[str, bytes] = ("utf-8", b"")
    """With its byte order mark."""
    end: str = "\n"
    ends_open: bool = False

    def encode(self) -> bytes:
        ends = [line.end if isinstance(line, OddLine) else self.end for line in self.lines]
        if self.ends_open and ends:
            ends[-1] = ""
        name, mark = self.encoding
        try:
            return mark + "".join(map(str.__add__, self.lines, ends)).encode(name, "surrogateescape")
        except UnicodeEncodeError as error:
            raise UnmergeableError(
                f"One side is in {name.upper()}, which has no {error.object[error.start]!r}; "
                "save both as UTF-8."
            ) from None


def read_lines(data: bytes, name: str = "One side") -> TextFile:
    decoded = decode(data, name)
    raw, encoding = decoded.raw, (decoded.encoding, decoded.mark)
    if decoded.mark + raw.encode(decoded.encoding, "replace") != data:
        if b"\0" in data:
            raise UnmergeableError(decoded.problem)
        # Bytes that cannot be read are still carried through.
        raw, encoding = data.decode("utf-8", "surrogateescape"), ("utf-8", b"")
        if raw.startswith("\ufeff"):
            raw, encoding = raw[1:], ("utf-8", data[:3])
    *ended, last = raw.split(decoded.separator)
    usual = "\r\n" if 2 * raw.count("\r\n") > len(ended) else decoded.separator
    if "\r\n" in raw:
        ended = [_without_end(line, usual) for line in ended]
    return TextFile([*ended, last] if last else ended, encoding, usual, bool(last))


def merged_file(lines: list[str], files: Sequence[TextFile]) -> TextFile:
    """The result as a file. Where one side changed the encoding or the line ends, the other follows."""
    base, ours, theirs = (file if file.lines else files[OURS] for file in files)
    return TextFile(
        lines,
        changed(base.encoding, ours.encoding, theirs.encoding),
        changed(base.end, ours.end, theirs.end),
        changed(base.ends_open, ours.ends_open, theirs.ends_open),
    )


def ending_like(old: str, new: str) -> str:
    return _odd(new, old.end) if isinstance(old, OddLine) else new


def _without_end(line: str, usual: str) -> str:
    end = "\r\n" if line.endswith("\r") else "\n"
    return line.removesuffix("\r") if end == usual else _odd(line.removesuffix("\r"), end)


def _odd(text: str, end: str) -> OddLine:
    line = OddLine(text)
    line.end = end
    return line
