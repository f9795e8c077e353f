"""Git's conflict markers: writing them, and taking a file that has them apart into its sides."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from learnboard_tui.errors import LearnboardError
from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, Clash

_MARKER = re.compile(r"(<{7,}|\|{7,}|={7,}|>{7,})(?: (.*))?")


class Style(NamedTuple):
    """How a conflict is written."""

    size: int = 7
    labels: tuple[str, str, str] = ("base", "ours", "theirs")
    shows_base: bool = False
    favoured: int | None = None
    """The side that wins in place of any conflict, by `-X ours` or `-X theirs`."""


class Conflict(NamedTuple):
    """The lines from one opening marker to its closing one."""

    start: int
    end: int
    clash: Clash
    style: Style


def marked(clash: Clash, style: Style) -> list[str]:
    def marker(char: str, side: int) -> str:
        return f"{char * style.size} {style.labels[side]}".rstrip()

    if style.favoured:
        return list(clash[style.favoured])
    base = [marker("|", BASE), *clash.base] if style.shows_base else []
    return [marker("<", OURS), *clash.ours, *base, "=" * style.size, *clash.theirs, marker(">", THEIRS)]


def find_conflicts(lines: list[str], name: str, is_example: Callable[[int, int], bool]) -> list[Conflict]:
    """The marked conflicts. `is_example` tells whether a range of lines only shows one, as text."""
    conflicts, index = [], 0
    while index < len(lines):
        found = _MARKER.fullmatch(lines[index])
        conflict = _read(lines, index) if found and found[1][0] == "<" else None
        is_stray = found and not conflict and found[1] in ("<" * 7, ">" * 7)
        if is_stray and not is_example(index, index + 1):
            raise LearnboardError(
                f"The marker at line {index + 1} of {name} lacks its fellows; finish that conflict by hand."
            )
        if conflict and not is_example(index, conflict.end):
            conflicts.append(conflict)
        index = conflict.end if conflict else index + 1
    return conflicts


def side_of(lines: list[str], conflicts: Sequence[Conflict], side: int) -> list[str]:
    """The file with that side of each conflict. All else, typed by hand or not, is in every side."""
    result, at = [], 0
    for conflict, following in zip(conflicts, (*conflicts[1:], None), strict=False):
        above, own = lines[at : conflict.start], list(conflict.clash[side])
        if side == BASE:
            own = _less_repeats(above, own, lines[conflict.end : following.start if following else None])
        result += [*above, *own]
        at = conflict.end
    return [*result, *lines[at:]]


def _read(lines: list[str], start: int) -> Conflict | None:
    size = len(lines[start].partition(" ")[0])
    at: dict[str, int] = {"<": start}
    for index in range(start + 1, len(lines)):
        found = _MARKER.fullmatch(lines[index])
        char = found[1][0] if found and len(found[1]) == size else ""
        if char == "<":
            return None
        if char == ">" and "=" in at:
            at[char] = index
            break
        # A heading may be underlined with as many signs as the marker has.
        if char == "=" and "=" in at and lines[at["="] - 1].strip() and len(lines[at["="] - 1]) == size:
            at[char] = index
        elif char == "|" and char not in at:
            at = {"<": start, "|": index}
        elif char == "=":
            at.setdefault(char, index)
    else:
        return None
    middle = at.get("|", at["="])
    clash = Clash(lines[middle + 1 : at["="]], lines[start + 1 : middle], lines[at["="] + 1 : at[">"]])
    base, ours, theirs = (lines[index][size + 1 :] for index in (middle, start, at[">"]))
    return Conflict(start, at[">"] + 1, clash, Style(size, (base, ours, theirs), "|" in at))


def _less_repeats(above: list[str], base: list[str], below: list[str]) -> list[str]:
    """A conflict's base without the lines around it, which the style zdiff3 repeats there."""
    head = next((size for size in range(len(base), 0, -1) if above[-size:] == base[:size]), 0)
    base = base[head:]
    tail = next((size for size in range(len(base), 0, -1) if below[:size] == base[-size:]), 0)
    return base[: len(base) - tail]
