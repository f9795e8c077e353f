"""The three versions of anything that is merged, and what each side did to a sequence."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import Indel

from learnboard_tui.errors import LearnboardError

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


def hunks(base: Sequence[Hashable], side: Sequence[Hashable]) -> list[Hunk]:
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
