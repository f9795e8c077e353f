"""Woven pieces as lines, with the gaps that the file has between such pieces."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from learnboard_tui.merging.notebook.markers import Style, marked
from learnboard_tui.merging.notebook.pieces import END, TEXT, Piece
from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, Clash, changed, is_contested
from learnboard_tui.merging.notebook.text_file import ending_like
from learnboard_tui.merging.notebook.weave import Variants, Woven

LIST_NUMBER = re.compile(r" {0,12}(\d{1,9})(?=[.)] |、)")

_TIGHT = {("row", "row"), ("table", "row"), ("bullet", "bullet"), ("figure", "figure")}


class Layout(NamedTuple):
    """The merged file."""

    lines: list[str]
    starts: dict[Hashable, list[int]]
    """By an item's key, the first line of each item that it became, from 1."""
    conflicts: int


def lay_out(woven: list[Woven], roots: Sequence[Piece], style: Style) -> Layout:
    usual = _usual_gaps(roots)
    lines: list[str] = []
    starts: dict[Hashable, list[int]] = defaultdict(list)
    previous, number, conflicts = roots[OURS], None, 0
    for piece, variants, content in woven:
        if isinstance(content, Clash) and style.favoured and not content[style.favoured]:
            continue
        lines += _gap(previous, piece, variants, usual)
        if isinstance(content, Clash):
            lines += [*(piece.lead if piece.is_item else ()), *marked(content, style)]
            conflicts, number = conflicts + 1, None
        else:
            lines += _lead(variants)
            starts[piece.key].append(len(lines) + 1)
            content = _counted_on(piece, content, number, previous)
            number = _number(content) if piece.form == "bullet" else None
            lines += content
        previous = piece
    return Layout(lines, starts, 0 if style.favoured else conflicts)


def _usual_gaps(roots: Sequence[Piece]) -> dict[tuple[str, str], Sequence[str]]:
    seen: dict[tuple[str, str], Counter[tuple[str, ...]]] = defaultdict(Counter)
    for root in roots[OURS:]:
        for piece in root.walk():
            if piece.previous:
                seen[piece.previous.form, piece.form][tuple(piece.gap)] += 1
    return {forms: gaps.most_common(1)[0][0] for forms, gaps in seen.items()}


def _gap(
    previous: Piece, piece: Piece, variants: Variants, usual: dict[tuple[str, str], Sequence[str]]
) -> Sequence[str]:
    """The gap above a piece: the one it had below this very piece, or below one like it, or the usual."""
    above = [each.previous if each else None for each in variants]
    for fits in (
        [each is not None and each.key == previous.key for each in above],
        [each is not None and each.form == previous.form for each in above],
        [piece.form in (TEXT, END) and not previous.is_item] * 3,
    ):
        gaps = [each.gap if each and fit else None for each, fit in zip(variants, fits, strict=True)]
        base = gaps[BASE]
        gap = changed(base, *(base if each is None else each for each in gaps[OURS:]))
        if gap is not None:
            return gap
    forms = previous.form, piece.form
    return usual.get(forms, () if forms in _TIGHT or piece.form == END or not previous.lines else ("",))


def _lead(variants: Variants) -> Sequence[str]:
    base = was.lead if (was := variants[BASE]) else ()
    ours, theirs = (each.lead if each else base for each in (variants[OURS], variants[THEIRS]))
    if is_contested(base, ours, theirs):
        return [*ours, *(line for line in theirs if line not in ours and line not in base)]
    return changed(base, ours, theirs)


def _counted_on(piece: Piece, lines: Sequence[str], above: int | None, previous: Piece) -> Sequence[str]:
    """In a numbered list to which both sides added, the numbers go on rising."""
    number = _number(lines) if piece.form == "bullet" else None
    if number is None or above is None or number > above:
        return lines
    formerly = _number(piece.previous.lines) if piece.previous and piece.previous.form == "bullet" else None
    if previous is not piece and formerly is not None and formerly >= (_number(piece.lines) or 0):
        return lines
    return [ending_like(lines[0], lines[0].replace(str(number), str(above + 1), 1)), *lines[1:]]


def _number(lines: Sequence[str]) -> int | None:
    found = LIST_NUMBER.match(lines[0]) if lines else None
    return int(found[1]) if found else None
