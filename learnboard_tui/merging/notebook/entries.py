"""One entry that both sides have, merged field by field and then line by line."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence

from learnboard_tui.merging.notebook.numbering import with_id
from learnboard_tui.merging.notebook.sides import (
    BASE,
    OURS,
    THEIRS,
    changed,
    ending_like,
    hunks_between,
    is_contested,
)
from learnboard_tui.merging.notebook.version import Version
from learnboard_tui.notebook.editing.set_fields import field_keys
from learnboard_tui.notebook.ids import own_id
from learnboard_tui.notebook.markdown.cells import with_cell
from learnboard_tui.notebook.model import CONFIDENCES
from learnboard_tui.notebook.parsing.entry_parts import label_of
from learnboard_tui.notebook.parsing.values import (
    SCALE_NEUTRAL,
    parse_confidence,
    parse_count,
    parse_date,
    parse_status,
    spell,
    with_count,
)
from learnboard_tui.notebook.stats import vote_label

_COUNTS = ("sessions", "votes")

_PROGRESS = {"pending": 0, "in-review": 1, "accepted": 2, "rejected": 2}


class EntryMerge:
    """One entry's merge. `lines(OURS)` and `lines(THEIRS)` differ only where a person has to choose."""

    def __init__(self, key: Hashable, versions: Sequence[Version], commits: Sequence[Version]) -> None:
        self._versions = versions
        self._entries = {side: each.entries[key] for side, each in enumerate(versions) if key in each.entries}
        self._committed = [each.entries.get(key) for each in commits[OURS:]]
        self._fields = {side: self._fields_of(side) for side in self._entries}

    def lines(self, favoured: int, new_id: str = "") -> list[str]:
        entry = self._entries[favoured]
        if len({each.shape == "row" for each in self._entries.values()}) > 1:
            return self.own_lines(favoured, new_id)
        values = self._values(favoured) | self._id(favoured, new_id)
        written = {side: self._written(side, values) for side in self._entries}
        if entry.shape == "row":
            sources = [self._entries[side].source if side in written else "" for side in range(3)]
            widest = max(
                (OURS, THEIRS), key=lambda side: (len(self._fields[side]), sources[side] != sources[BASE])
            )
            return written[widest]
        if BASE not in written:
            fuller = max((favoured, OURS, THEIRS), key=lambda side: len(written[side]))
            return written[fuller if _holds(written[fuller], written[OURS + THEIRS - fuller]) else favoured]
        return merged_lines(written, favoured, self._is_field)

    def own_lines(self, side: int, new_id: str = "") -> list[str]:
        """One side's lines, with nothing of the other's."""
        return self._written(side, self._id(side, new_id))

    def _id(self, side: int, new_id: str) -> dict[str, str]:
        written = self._fields[side].get("id")
        return {"id": with_id(written, own_id(self._entries[side]), new_id)} if written and new_id else {}

    def _fields_of(self, side: int) -> dict[str, str]:
        entry = self._entries[side]
        if entry.shape == "row":
            return dict(zip(field_keys(entry.names, entry.roles), entry.values, strict=True))
        return {role: entry.source[slice(*span)] for role, span in self._versions[side].spans(entry).items()}

    def _values(self, favoured: int) -> dict[str, str]:
        ours, theirs = self._fields[OURS], self._fields[THEIRS]
        is_row = self._entries[OURS].shape == "row"
        is_rated = self._entries[OURS].vote_form == self._entries[THEIRS].vote_form == "scale"
        values = {}
        for role in ours.keys() | theirs.keys() if is_row else ours.keys() & theirs.keys():
            base = self._fields[BASE].get(role, "") if BASE in self._fields else None
            first, second = ours.get(role, ""), theirs.get(role, "")
            is_twice = all(each and each.value(role) == first for each in self._committed)
            value = settled_value(
                role, base, first, second, is_twice=is_twice, on_scale=is_rated and role == "votes"
            )
            values[role] = self._fields[favoured].get(role, "") if value is None else value
        return values | self._acceptance(values)

    def _acceptance(self, values: dict[str, str]) -> dict[str, str]:
        """The status to set if the votes of both sides reach the threshold only when added up."""
        threshold = self._versions[OURS].settings.accept_at
        sides = [self._entries[OURS], self._entries[THEIRS]]
        is_open = parse_status(values.get("status", "")[:60]) in ("pending", "in-review")
        is_reached = (parse_count(values.get("votes", "")) or 0) >= threshold
        is_undecided = all(each.vote_form == "tally" and each.status != "accepted" for each in sides)
        if is_open and is_reached and is_undecided:
            return {"status": spell("status", "accepted", [values["status"]])}
        return {}

    def _written(self, side: int, values: dict[str, str]) -> list[str]:
        """That side's lines, with those values."""
        version, entry, own = self._versions[side], self._entries[side], self._fields[side]
        source = entry.source
        if table := version.document.table_of(entry):
            for column, (role, value) in enumerate(own.items()):
                if values.get(role, value) != value:
                    source = with_cell(source, table.spans(source), column, values[role])
        else:
            last_first = sorted(version.spans(entry).items(), key=lambda pair: pair[1], reverse=True)
            for role, (start, end) in last_first:
                source = source[:start] + values.get(role, own[role]) + source[end:]
        old, new = version.lines_of(entry), source.split("\n")
        return list(map(ending_like, old, new)) if len(old) == len(new) else new

    def _is_field(self, line: str) -> bool:
        aliases = self._versions[OURS].document.aliases
        label = label_of(line, aliases)
        return bool(label and aliases.role(label[0]))


def merged_lines(lines: dict[int, list[str]], favoured: int, is_field: Callable[[str], object]) -> list[str]:
    """A merge by line in which neither changes to neighbouring lines nor additions at one place clash."""
    base = lines[BASE]
    found = sorted((hunk, side) for side in (OURS, THEIRS) for hunk in hunks_between(base, lines[side]))
    merged, at = [], 0
    shifts = {OURS: 0, THEIRS: 0}
    while found:
        start, end = found[0][0][:2]
        firsts = {side: start + shift for side, shift in shifts.items()}
        sides: set[int] = set()
        while found and (not sides or found[0][0].start < end or found[0][0][:2] == (start, end)):
            hunk, side = found.pop(0)
            end, shifts[side] = max(end, hunk.end), hunk.last - hunk.end
            sides.add(side)
        own = {side: lines[side][firsts[side] : end + shifts[side]] for side in shifts}
        merged += base[at:start]
        fuller = max(own, key=lambda side: len(own[side]))
        if len(sides) == 1:
            merged += own[sides.pop()]
        elif start < end:
            merged += own[favoured]
        elif _holds(own[fuller], own[OURS + THEIRS - fuller]):
            merged += own[fuller]
        else:
            merged += own[OURS] + [line for line in own[THEIRS] if not (line in own[OURS] and is_field(line))]
        at = end
    return merged + base[at:]


def _holds(whole: list[str], part: list[str]) -> bool:
    rest = iter(whole)
    return all(line in rest for line in part)


def settled_value(
    role: str, base: str | None, ours: str, theirs: str, *, is_twice: bool, on_scale: bool = False
) -> str | None:
    """A field's merged value; None if only a person can choose.

    `is_twice` says that each side committed a like change. A conflicted file also shows one side's on both.
    """
    is_two_changes = ours != theirs or (is_twice and parse_count(ours) is not None)
    if role in _COUNTS and base is not None and base not in (ours, theirs) and is_two_changes:
        return added_up(role, base, ours, theirs, on_scale=on_scale)
    return merged_value(role, base, ours, theirs)


def merged_value(role: str, base: str | None, ours: str, theirs: str) -> str | None:
    """The value to keep; None if only a person can choose. `base` is None if unknown or absent."""
    if not is_contested(base or "", ours, theirs):
        return changed(base or "", ours, theirs)
    if role in ("id", "number"):
        return ours
    was, first, second = (_rank(role, each) for each in (base or "", ours, theirs))
    if first is None or second is None:
        return None
    if role == "status" and first == second and parse_status(ours) != parse_status(theirs):
        return None
    if role == "confidence" and was is not None and min(first, second) < was:
        _, lower = min((first, ours), (second, theirs))
        return lower if max(first, second) < was else None
    takes_theirs = second < first if role == "date" and base is None else second > first
    return theirs if takes_theirs else ours


def added_up(role: str, base: str, ours: str, theirs: str, *, on_scale: bool = False) -> str | None:
    """The base's count with each side's steps. None if a side has no number, or their remarks differ."""
    was, first, second = map(parse_count, (base, ours, theirs))
    remarks = (re.sub(r"[-+−]?[\d,]+", "", each).strip() for each in (base, ours, theirs))
    if first is None or second is None or is_contested(*remarks):
        return None
    if was is None:
        was = SCALE_NEUTRAL if on_scale else 0
    total = first + second - was
    like = theirs if with_count(ours, "0") == with_count(base, "0") else ours
    if on_scale:
        return with_count(like, str(min(5, max(1, total))))
    if role == "votes" and (total < 0 or re.search(r"[-+−]\d", ours + theirs)):
        return with_count(like, vote_label(total, "tally"))
    total = max(0, total)
    return with_count(like, f"{total:,}" if re.search(r"[0-9],[0-9]", like) else str(total))


def _rank(role: str, value: str) -> tuple[int, ...] | None:
    if role == "confidence" and (level := parse_confidence(value[:60])):
        return (CONFIDENCES.index(level),)
    if role == "status" and (status := parse_status(value[:60])):
        return (_PROGRESS[status],)
    if role == "date" and (date := parse_date(value[:200])):
        return tuple(map(int, date.split("-")))
    if role in _COUNTS and re.fullmatch(r"[-+−]?\d{1,9}(?:/5)?", value):
        return (parse_count(value) or 0,)
    if role == "version" and re.fullmatch(r"\W{0,3}v?\d{1,9}(?:\.\d{1,9})*", value):
        return tuple(map(int, re.findall(r"\d+", value)))
    return None
