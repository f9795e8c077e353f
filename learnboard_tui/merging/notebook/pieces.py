"""A file as a tree of pieces, which is what gets merged. It knows nothing of Markdown."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

TEXT, HEADING, TABLE, END = "text", "heading", "table", "end"
NO_LEVEL = 7


@dataclass(eq=False, slots=True)
class Piece:
    """A line of text; a heading or a table's header, with what is under it; or an item, such as an entry."""

    form: str
    """One of the four above, or any name for a look of items. Gaps are alike between pieces of like forms."""
    key: Hashable
    """The same in each version that has the piece. Only those of text may repeat."""
    lines: Sequence[str]
    level: int = NO_LEVEL
    """Of a heading: whatever follows it, up to the next of its level, is read as a part of it."""
    lead: Sequence[str] = ()
    """Comments right above it, which go where it goes."""
    gap: Sequence[str] = ()
    """The blank lines and rules above those."""
    ranks: tuple[int | None, int | None] = (None, None)
    """By its id and by its date: where it belongs among what the other side added at the same place."""
    previous: Piece | None = None
    children: list[Piece] = field(default_factory=list)

    @property
    def is_item(self) -> bool:
        return self.form not in (TEXT, HEADING, TABLE, END)

    def walk(self) -> Iterator[Piece]:
        yield self
        for child in self.children:
            yield from child.walk()

    def written(self) -> list[str]:
        """All its lines and those under it, without its own gap."""
        lines = [line for each in self.walk() for line in (*each.gap, *each.lead, *each.lines)]
        return lines[len(self.gap) :]


class TreeBuilder:
    """Takes a file's pieces in their order."""

    def __init__(self) -> None:
        self.root = Piece(HEADING, (), (), level=0)
        self.gap: list[str] = []
        self.lead: list[str] = []
        self._open = [self.root]
        self._last = self.root

    def add(self, piece: Piece, *, is_row: bool = False) -> None:
        if self._open[-1].form == TABLE and not is_row:
            self._open.pop()
        while piece.level < NO_LEVEL and self._open[-1].level >= piece.level:
            self._open.pop()
        piece.gap, piece.lead, piece.previous = tuple(self.gap), tuple(self.lead), self._last
        self.gap, self.lead, self._last = [], [], piece
        self._open[-1].children.append(piece)
        if piece.form in (HEADING, TABLE):
            self._open.append(piece)

    def finish(self) -> Piece:
        del self._open[1:]
        self.add(Piece(END, (END,), ()))
        return self.root


def name_holders(base: Piece, *sides: Piece) -> None:
    """Make the keys of headings and tables unique, and let one that was renamed or moved keep its key."""
    _name_by_path(base, {}, set())
    owners: dict[Hashable, list[Piece]] = {}
    for holder in base.walk():
        if holder is not base:
            for mark in _contents(holder):
                owners.setdefault(mark, []).append(holder)
    for side in sides:
        _name_by_path(side, owners, set())


def _name_by_path(parent: Piece, owners: dict[Hashable, list[Piece]], taken: set[Hashable]) -> None:
    holders = [child for child in parent.children if child.form in (HEADING, TABLE)]
    seen: dict[Hashable, int] = {}
    for holder in holders:
        count = seen[holder.key] = seen.get(holder.key, 0) + 1
        holder.key = (parent.key, holder.key, count)
    paths = {holder.key for holder in holders}
    for holder in holders:
        former = _former(holder, owners)
        if former and former.key not in taken and (former.key not in paths or _is_namesake(former, holder)):
            holder.key = former.key
        while holder.key in taken:
            holder.key = (holder.key, None, 0)
        taken.add(holder.key)
        _name_by_path(holder, owners, taken)


def _former(holder: Piece, owners: dict[Hashable, list[Piece]]) -> Piece | None:
    """The one of its kind in the base that held most of what it holds."""
    shared: dict[Piece, int] = {}
    for mark in _contents(holder) if owners else ():
        alike = [each for each in owners.get(mark, ()) if each.form == holder.form]
        alike = [each for each in alike if _is_namesake(each, holder)] or [
            each for each in alike if each.level == holder.level
        ]
        if len(alike) == 1:
            shared[alike[0]] = shared.get(alike[0], 0) + 1
    former = max(shared, key=shared.__getitem__, default=None)
    return former if former and 2 * shared[former] >= len(_contents(former)) else None


def _is_namesake(one: Piece, other: Piece) -> bool:
    return one.lines[0].strip("# ") == other.lines[0].strip("# ")


def _contents(holder: Piece) -> set[Hashable]:
    below = (each for child in holder.children for each in child.walk() if each.form != HEADING)
    return {each.lines[0] if each.form == TABLE else each.key for each in below}
