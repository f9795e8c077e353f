"""One tree from three, and its lines. Items never conflict over their place; text does where git's would."""

from __future__ import annotations

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from learnboard_tui.merging.notebook.markers import Style, marked
from learnboard_tui.merging.notebook.pieces import END, NO_LEVEL, TEXT, Piece
from learnboard_tui.merging.notebook.sides import (
    BASE,
    OURS,
    THEIRS,
    Clash,
    Hunk,
    UnmergeableError,
    changed,
    ending_like,
    hunks_between,
    is_contested,
)

Variants = Sequence[Piece | None]
"""A piece in the base, in ours and in theirs."""
Content = Sequence[str] | Clash
Settle = Callable[[Variants], list[Content]]
"""What an item becomes: nothing, one item, or one for each side."""

# At one place, items come first, then a change to the text, then the items that followed that text.
_BEFORE, _TEXT, _AFTER = range(3)
_Additions = dict[int, dict[tuple[int, int], list[Piece]]]
"""By their place in the base, and then by phase and side."""
LIST_NUMBER = re.compile(r" {0,12}(\d{1,9})(?=[.)] |、)")

_TIGHT = {("row", "row"), ("table", "row"), ("bullet", "bullet"), ("figure", "figure")}


class Woven(NamedTuple):
    """A piece of the result."""

    piece: Piece
    variants: Variants
    content: Content


class _Addition(NamedTuple):
    level: int
    side: int
    piece: Piece


class _Edit(NamedTuple):
    """What one side did to the text from `start` to `end` of the base."""

    start: int
    end: int
    side: int
    removed: tuple[int, ...]
    added: list[Piece]


def weave(roots: Sequence[Piece], settle: Settle) -> list[Woven]:
    return _Loom(roots, settle).run()


class _Loom:
    def __init__(self, roots: Sequence[Piece], settle: Settle) -> None:
        self._roots = roots
        self._variants: dict[Hashable, list[Piece | None]] = defaultdict(lambda: [None] * 3)
        parents: dict[Hashable, list[Hashable]] = defaultdict(lambda: [None] * 3)
        self._holds_items: set[Hashable] = set()
        for side, root in enumerate(roots):
            for parent in reversed(list(root.walk())):
                for child in parent.children:
                    if child.form != TEXT:
                        self._variants[child.key][side], parents[child.key][side] = child, parent.key
                    if child.is_item or child.key in self._holds_items:
                        self._holds_items.add(parent.key)
        self._homes = {
            key: changed(base, base if ours is None else ours, base if theirs is None else theirs)
            for key, (base, ours, theirs) in parents.items()
        }
        self._items = {key: settle(each) for key, each in self._variants.items() if _any(each).is_item}
        self._done: set[Hashable] = set()

    def run(self) -> list[Woven]:
        woven = self._children((), self._roots)
        if any(contents and key not in self._done for key, contents in self._items.items()):
            raise UnmergeableError("The two sides moved sections into each other; merge them by hand.")
        return woven

    def _children(self, key: Hashable, parents: Variants) -> list[Woven]:
        lists = [
            [each for each in parent.children if each.form == TEXT or self._homes[each.key] == key]
            if parent
            else []
            for parent in parents
        ]
        base = lists[BASE]
        kept: list[list[Piece | None]] = [[each, None, None] for each in base]
        added: _Additions = defaultdict(dict)
        edits: list[_Edit] = []
        for side in (OURS, THEIRS):
            found = hunks_between([each.key for each in base], [each.key for each in lists[side]])
            _mark_kept(kept, side, lists[side], found)
            for hunk in found:
                edits += self._place(base, side, hunk, lists[side][hunk.first : hunk.last], added)
        moved = {each.key for runs in added.values() for run in runs.values() for each in run}
        clashes = self._clashes(base, kept, edits, added)
        woven: list[Woven] = []
        for index in range(len(base) + 1):
            if index in added:
                woven += self._added(added[index], clashes.get(index))
            if index < len(base) and (
                all(kept[index]) or not (base[index].form == TEXT or base[index].key in moved)
            ):
                woven += self._piece(kept[index])
        return woven

    def _place(
        self, base: list[Piece], side: int, hunk: Hunk, run: list[Piece], added: _Additions
    ) -> list[_Edit]:
        removed = tuple(index for index in range(hunk.start, hunk.end) if base[index].form == TEXT)
        prose = [index for index, each in enumerate(run) if self._is_prose(each)]
        # A heading that this side removed may be kept after all, and must not take in what it added.
        above = (at for at in range(hunk.start, hunk.end) if run and base[at].level < run[0].level)
        spot = next(above, hunk.end)
        start, end = (removed[0], removed[-1] + 1) if removed else (spot, spot)
        first, last = (prose[0], prose[-1] + 1) if prose else (len(run), len(run))
        added[start][_BEFORE, side] = run[:first]
        added[start][_TEXT, side] = run[first:last]
        added[hunk.end][_AFTER if start == hunk.end else _BEFORE, side] = run[last:]
        return [_Edit(start, end, side, removed, run[first:last])] if removed or prose else []

    def _is_prose(self, piece: Piece) -> bool:
        """Whether a piece is text, or a new section that has nothing else."""
        if piece.form == TEXT:
            return True
        is_new = self._variants[piece.key][BASE] is None
        return is_new and not (piece.is_item or piece.form == END or piece.key in self._holds_items)

    def _clashes(
        self, base: list[Piece], kept: list[list[Piece | None]], edits: list[_Edit], added: _Additions
    ) -> dict[int, Woven]:
        """Take the text that both sides changed out of `kept` and `added`. A like change is made once."""
        clashes = {}
        for group in _touching(base, edits):
            if len({edit.side for edit in group}) == 1:
                continue
            span = range(group[0].start, max(edit.end for edit in group))
            texts = [index for index in span if base[index].form == TEXT]
            runs = [[base[index] for index in texts]]
            for side in (OURS, THEIRS):
                own = [(edit.start, 0, edit.added) for edit in group if edit.side == side]
                own += [(index, 1, [each]) for index in texts if (each := kept[index][side])]
                runs.append([each for *_, run in sorted(own, key=lambda part: part[:2]) for each in run])
            ours, theirs = ([each.written() for each in run if self._is_prose(each)] for run in runs[OURS:])
            for edit in group:
                if ours != theirs:
                    added[edit.start][_TEXT, edit.side] = []
                elif edit.side == THEIRS:
                    added[edit.start][_TEXT, THEIRS] = [
                        each for each in edit.added if not self._is_prose(each)
                    ]
            if ours != theirs:
                for index in texts:
                    kept[index][OURS] = None
                first = (runs[OURS] or runs[THEIRS])[0]
                was = [line for each in runs[BASE] for line in (*each.gap, *each.lines)]
                clash = Clash(was[len(runs[BASE][0].gap) if was else 0 :], *map(self._lines, runs[OURS:]))
                clashes[span.start] = Woven(first, (None, first, None), clash)
        return clashes

    def _lines(self, run: list[Piece]) -> list[str]:
        """One side of a clash."""
        lines: list[str] = []
        for each in run:
            if self._is_prose(each):
                lines += [*(each.gap if lines else ()), *each.written()]
                continue
            for woven in self._piece((None, each, None)):
                if isinstance(woven.content, Clash):
                    raise UnmergeableError("One conflict lies within another; merge them by hand.")
                lines += [*woven.piece.gap, *woven.piece.lead, *woven.content]
        return lines

    def _added(self, runs: dict[tuple[int, int], list[Piece]], clash: Woven | None) -> list[Woven]:
        """What the sides put at one place. Nothing may come to stand under the other's new heading."""
        blocks: list[tuple[int, list[Woven]]] = []
        levels = {OURS: NO_LEVEL, THEIRS: NO_LEVEL}
        for phase in (_BEFORE, _TEXT, _AFTER):
            both = [(side, each) for side in levels for each in runs.get((phase, side), ())]
            ranked = []
            for side, each in both:
                levels[side] = min(levels[side], each.level)
                ranked.append(_Addition(levels[side], side, each))
            if phase != _TEXT:
                ranked = _in_order(ranked)
            for level, side, each in ranked:
                blocks.append((level, self._piece([each if at == side else None for at in range(3)])))
            if phase == _TEXT and clash:
                blocks.append((min(clash.piece.level, *levels.values()), [clash]))
        return [each for _, block in sorted(blocks, key=lambda block: -block[0]) for each in block]

    def _piece(self, variants: Variants) -> list[Woven]:
        piece = _any(variants)
        if piece.form == TEXT:
            return [Woven(piece, variants, piece.lines)]
        if piece.key in self._done:
            return []
        self._done.add(piece.key)
        variants = self._variants[piece.key]
        piece = _any(variants)
        if piece.is_item:
            return [Woven(piece, variants, content) for content in self._items[piece.key]]
        below = self._children(piece.key, variants)
        base = was.lines if (was := variants[BASE]) else None
        ours, theirs = (each.lines if each else base for each in variants[OURS:])
        lines = changed(base, ours, theirs)
        if base is not None and not all(variants) and not below and lines == base:
            return []
        if base and ours and theirs and is_contested(*(_words(each) for each in (base, ours, theirs))):
            return [Woven(piece, variants, Clash(base, ours, theirs)), *below]
        return [Woven(piece, variants, lines or ()), *below]


def _any(variants: Variants) -> Piece:
    return next(each for side in (OURS, THEIRS, BASE) if (each := variants[side]))


def _words(lines: Sequence[str]) -> list[str]:
    """The words of a heading or a header, less the padding and the line below it."""
    return lines[0].split()


def _mark_kept(kept: list[list[Piece | None]], side: int, pieces: list[Piece], found: list[Hunk]) -> None:
    start = first = 0
    for hunk in (*found, Hunk(len(kept), 0, 0, 0)):
        for offset in range(hunk.start - start):
            kept[start + offset][side] = pieces[first + offset]
        start, first = hunk.end, hunk.last


def _touching(base: list[Piece], edits: list[_Edit]) -> list[list[_Edit]]:
    """Edits that overlap, or that follow each other with no blank line between."""
    groups: list[list[_Edit]] = []
    end = -1
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end, edit.side)):
        is_apart = base[edit.start].gap if edit.removed else edit.added[0].gap
        is_same_spot = bool(groups) and (groups[-1][-1].start, groups[-1][-1].end) == (edit.start, edit.end)
        if edit.start < end or is_same_spot or (edit.start == end and not is_apart):
            groups[-1].append(edit)
        else:
            groups.append([edit])
        end = max(end, edit.end)
    return groups


def _in_order(ranked: list[_Addition]) -> list[_Addition]:
    """Sort additions by id or date within a level. A side that has all of the other's keeps its order."""
    keys = {each.piece.key for each in ranked}
    for side in (OURS, THEIRS):
        own = [each for each in ranked if each.side == side]
        if len(own) == len(keys):
            return own
    ordered = []
    for _, group in itertools.groupby(sorted(ranked, key=lambda each: -each.level), lambda each: each.level):
        run = list(group)
        by = next((at for at in (0, 1) if all(each.piece.ranks[at] is not None for each in run)), None)
        ordered += run if by is None else sorted(run, key=lambda each: each.piece.ranks[by] or 0)
    return ordered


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
    """An item's lines, renumbered so that a list to which both sides added goes on rising."""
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
