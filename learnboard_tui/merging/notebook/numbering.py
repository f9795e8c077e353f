"""The id that each entry has after the merge, and each version rewritten to use those."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, changed, ending_like
from learnboard_tui.merging.notebook.version import Version
from learnboard_tui.notebook.ids import id_after, number_in, own_id
from learnboard_tui.notebook.model import Entry

Seniority = Callable[[Entry], int]
"""The lower, the more widely an entry is known under its id."""
Series = tuple[str, tuple[str, ...]]
"""A kind of entry; with a place, if the file starts counting anew under each heading."""

_NUMBER = r"\d{1,9}(?![0-9A-Za-z]|[.,-]\d)"
_NUMBERS = rf"#?{_NUMBER}(?:(?:, | and | or |, and | & |[와과] )#?{_NUMBER})*"
# Each way to name entries by number: their kind, and a pattern whose one group holds the numbers.
_MENTIONS = (
    ("lesson", rf"(?:lessons|learnings|entries) ({_NUMBERS})"),
    ("lesson", rf"(?:lesson|learning|entry|교훈|教訓|教训)[ -]?(#?{_NUMBER})"),
    ("suggestion", rf"suggestions ({_NUMBERS})"),
    ("suggestion", rf"(?:suggestion|제안) ?(#?{_NUMBER})"),
    ("lesson", rf"(?:supersedes|replaces|corrects|correction (?:to|of)):? ({_NUMBER})(?! ?\w)"),
    ("lesson", r"(?<!\d)(\d{1,9})번 ?교훈"),
    ("suggestion", r"(?<!\d)(\d{1,9})번 ?제안"),
    # An issue's number names no entry. Any other `#3` is a lesson's.
    (None, rf"(?:issues?|prs?|mr|pull request|ticket|bug|fixes|closes|이슈) ?({_NUMBERS})"),
    ("lesson", rf"(?<![\w/&#])(#{_NUMBER})"),
)
_NAMED = re.compile("(?i)(?<![a-z])(?:" + "|".join(pattern for _, pattern in _MENTIONS) + ")")
_CODE = re.compile(
    r"(?<![A-Za-z0-9_-])[A-Za-z]{1,8}(?:-[A-Za-z]{1,6})?-?\d+(?:-[A-Za-z]*\d[A-Za-z0-9]*)?(?![A-Za-z0-9])"
)


class Numbering:
    """Of two entries that want one id, the one that more people know by it keeps it."""

    def __init__(self, versions: Sequence[Version], commits: Sequence[Version], seniority: Seniority) -> None:
        """`commits` are the base and the two sides as they were committed."""
        self._versions, self._commits, self._seniority = versions, commits, seniority
        self._restarts = {kind for version in commits for kind in _restarting(version)}
        self._taken: dict[Series, set[str]] = defaultdict(set)
        for version in dict.fromkeys((*versions, *commits)):
            for entry in version.entries.values():
                self._taken[self._series(version, entry)].add(own_id(entry))
        self.ids: dict[Hashable, str] = {}
        self.former: dict[Hashable, str] = {}
        """The id that each entry had to give up."""

    def settle(self, survivors: Sequence[Hashable], *, mends: bool) -> None:
        """Give each entry its id. One that a side has doubled by itself stays so, unless this `mends`."""
        rivals: dict[tuple[Series, str], list[Hashable]] = defaultdict(list)
        for key in survivors:
            version, entry = self._holder(key)
            if wanted := own_id(entry):
                self.ids[key] = wanted
                rivals[self._series(version, entry), wanted].append(key)
        for (series, wanted), keys in rivals.items():
            keeper = min(keys, key=self._claim) if len(keys) > 1 else keys[0]
            for key in keys:
                if key != keeper and (mends or not self._stood_together(keeper, key, wanted)):
                    self.former[key], self.ids[key] = wanted, self._fresh(series, wanted)

    def for_twin(self, key: Hashable) -> str:
        version, entry = self._holder(key)
        return self._fresh(self._series(version, entry), self.ids[key]) if key in self.ids else ""

    def is_senior(self, one: Entry, other: Entry) -> bool:
        return self._seniority(one) < self._seniority(other)

    def applied(self, side: int) -> Version:
        """That version, with the new ids on its entries and wherever it names them."""
        version = self._versions[side]
        renamings = [self._renaming(each) for each in self._commits]
        renamed = {old for renaming in renamings for _, old in renaming}
        # An entry's own id is no reference, so it is written apart from the rest of its line.
        own: dict[int, tuple[int, int, str]] = {}
        for key, entry in version.entries.items():
            old = own_id(entry)
            if old and ((new := self.ids.get(key, old)) != old or old.upper() in renamed):
                start, end = version.spans(entry).get("id", (0, 0))
                index = entry.line - 1 + entry.source.count("\n", 0, start)
                offset = entry.source.rfind("\n", 0, start) + 1
                own[index] = start - offset, end - offset, with_id(entry.source[start:end], old, new)
        if not (own or any(renamings)):
            return version
        lines = []
        for index, line in enumerate(version.lines):
            start, end, written = own.get(index, (0, 0, ""))
            parts = [line[:start], line[end:]]
            author = self._author(line, side)
            if author is not None and (renaming := renamings[author]):
                parts = [with_references(part, renaming.get) for part in parts]
            lines.append(ending_like(line, written.join(parts)))
        return version.rewritten(lines)

    def _author(self, line: str, side: int) -> int | None:
        """By whose numbering a line names entries. None if it is older than both, or was typed since."""
        has = [line in commit.line_set for commit in self._commits]
        return None if all(has) else next((each for each in (BASE, side, OURS, THEIRS) if has[each]), None)

    def _renaming(self, version: Version) -> dict[tuple[str, str], str]:
        uses = Counter((entry.kind, own_id(entry)) for entry in version.entries.values())
        renaming = {}
        for key, entry in version.entries.items():
            old = own_id(entry)
            if old and self.ids.get(key, old) != old and uses[entry.kind, old] == 1:
                renaming["" if old[0].isalpha() else entry.kind, old.upper()] = self.ids[key]
        return renaming

    def _holder(self, key: Hashable) -> tuple[Version, Entry]:
        """The version whose id for the entry holds."""
        base, ours, theirs = (version.entries.get(key) for version in self._versions)
        side = OURS if ours else THEIRS
        if ours and theirs and own_id(ours) != own_id(theirs):
            ids = [own_id(each) if each else None for each in (base, ours, theirs)]
            follows = changed(*ids) == ids[THEIRS] or (
                ids[BASE] != ids[THEIRS] and self.is_senior(theirs, ours)
            )
            side = THEIRS if follows else OURS
        return self._versions[side], self._versions[side].entries[key]

    def _claim(self, key: Hashable) -> tuple[object, ...]:
        entry = self._holder(key)[1]
        held = [key in each.entries and own_id(each.entries[key]) == own_id(entry) for each in self._commits]
        return self._seniority(entry), not held[OURS], not held[BASE], entry.line

    def _stood_together(self, one: Hashable, other: Hashable, entry_id: str) -> bool:
        return any(
            all(key in commit.entries and own_id(commit.entries[key]) == entry_id for key in (one, other))
            for commit in self._commits
        )

    def _series(self, version: Version, entry: Entry) -> Series:
        return entry.kind, version.place_of(entry) if entry.kind in self._restarts else ()

    def _fresh(self, series: Series, like: str) -> str:
        fresh = id_after(like, self._taken[series])
        self._taken[series].add(fresh)
        return fresh


def with_id(written: str, old: str, new: str) -> str:
    """An id's field with the new id in it, its emphasis and its padding kept."""
    result = written.replace(old, new, 1)
    return re.sub(rf"(?<= ) {{0,{max(0, len(new) - len(old))}}}$", "", result)


def with_references(text: str, new_id: Callable[[tuple[str, str]], str | None]) -> str:
    """The text with other ids wherever it names an entry.

    `new_id` is given a kind, or "" for a code such as `L-007`, and an id. None leaves that as it is.
    """

    def named(found: re.Match[str]) -> str:
        group = found.lastindex or 0
        kind = _MENTIONS[group - 1][0]
        if kind is None:
            return found[0]
        ids = re.sub(r"\d+", lambda each: new_id((kind, each[0])) or each[0], found[group])
        return text[found.start() : found.start(group)] + ids + text[found.end(group) : found.end()]

    def code(found: re.Match[str]) -> str:
        new = new_id(("", found[0].upper())) or found[0]
        return new.lower() if found[0].islower() else new

    return _CODE.sub(code, _NAMED.sub(named, text)) if any(map(str.isdigit, text)) else text


def _restarting(version: Version) -> set[str]:
    """The kinds whose ids start again under several headings."""
    series: dict[Series, list[str]] = defaultdict(list)
    for entry in version.entries.values():
        if own_id(entry):
            series[entry.kind, version.place_of(entry)].append(own_id(entry))
    firsts = Counter((kind, ids[0]) for (kind, _), ids in series.items())
    return {
        kind
        for (kind, _), ids in series.items()
        if len(ids) > 1 and firsts[kind, ids[0]] > 1 and number_in(ids[0]) == 1
    }
