"""One entry that both sides have, merged field by field and then line by line."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from learnboard_tui.merging.notebook.fields import COUNTS, added_up, merged_value
from learnboard_tui.merging.notebook.numbering import with_id
from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, hunks
from learnboard_tui.merging.notebook.text_file import ending_like
from learnboard_tui.merging.notebook.version import Version
from learnboard_tui.notebook.editing.set_fields import field_keys
from learnboard_tui.notebook.ids import own_id
from learnboard_tui.notebook.markdown.cells import with_cell
from learnboard_tui.notebook.parsing.entry_parts import label_of
from learnboard_tui.notebook.parsing.values import parse_count, parse_status, spell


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
        values = {}
        for role in ours.keys() | theirs.keys() if is_row else ours.keys() & theirs.keys():
            base = self._fields[BASE].get(role, "") if BASE in self._fields else None
            first, second = ours.get(role, ""), theirs.get(role, "")
            if base is not None and self._adds_up(role, base, first, second):
                value = added_up(role, base, first, second, on_scale=role == "votes" and self._is_on_scale())
            else:
                value = merged_value(role, base, first, second)
            values[role] = self._fields[favoured].get(role, "") if value is None else value
        return values | self._acceptance(values)

    def _adds_up(self, role: str, base: str, ours: str, theirs: str) -> bool:
        """Whether each side changed this count. A conflicted file also shows one side's change on both."""
        if role not in COUNTS or base in (ours, theirs):
            return False
        return ours != theirs or (
            parse_count(ours) is not None
            and all(each and each.value(role) == ours for each in self._committed)
        )

    def _is_on_scale(self) -> bool:
        return self._entries[OURS].vote_form == self._entries[THEIRS].vote_form == "scale"

    def _acceptance(self, values: dict[str, str]) -> dict[str, str]:
        """Votes that only together reach the threshold accept a suggestion, as one more vote would."""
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
        if table := version.table_of(entry):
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


def merged_lines(lines: dict[int, list[str]], favoured: int, is_field: Callable[[str], bool]) -> list[str]:
    """A merge by line in which neither changes to neighbouring lines nor additions at one place clash."""
    base = lines[BASE]
    found = sorted((hunk, side) for side in (OURS, THEIRS) for hunk in hunks(base, lines[side]))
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
