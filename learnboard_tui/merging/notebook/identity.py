"""Which entries of different versions are the same one, though edited, moved or renumbered."""

from __future__ import annotations

import operator
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from learnboard_tui.merging.notebook.numbering import with_references
from learnboard_tui.merging.notebook.version import Version
from learnboard_tui.merging.notebook.weave import LIST_NUMBER
from learnboard_tui.notebook.ids import own_id
from learnboard_tui.notebook.model import Entry
from learnboard_tui.notebook.similar import THRESHOLD, similar_to

# How alike two texts must be, where something else already suggests that they are one entry.
_LIKENESS_IN_PLACE = 0.25
_LIKENESS_WITHOUT_IDS = 0.5
_SAME_ID_BONUS = 0.3
_MAX_COMPARISONS = 250_000

Pairs = dict[int, Entry]
"""By the line of an entry, the one that it is in the other version."""


class Identities:
    """Gives each version its `entries`, under keys that they share."""

    def __init__(self, versions: Sequence[Version]) -> None:
        self._versions = versions
        self._codes = {own_id(entry).upper() for version in versions for entry in version.readings}

    def assign(self, base: Version | None, others: Sequence[Version]) -> None:
        old = self._steady(base) if base else []
        if base:
            base.entries = {entry.line: entry for entry in old}
        additions: dict[Hashable, Entry] = {}
        for version in others:
            entries = self._steady(version)
            keys: dict[int, Hashable] = {line: was.line for line, was in self._pairs(old, entries).items()}
            keys |= self._added([entry for entry in entries if entry.line not in keys], additions)
            version.entries = {keys[entry.line]: entry for entry in entries}
        if base is None:
            _join_rewordings(*others)

    def essence(self, entry: Entry) -> Hashable:
        """All that it says, whatever its id, the ids that it names, its padding and the order of columns."""
        if entry.shape == "row":
            cells = zip(entry.roles, entry.values, strict=True)
            return tuple(sorted(self._masked(value) for role, value in cells if value and role != "id"))
        source = LIST_NUMBER.sub("", entry.source, 1) if LIST_NUMBER.match(entry.source) else entry.source
        return self._masked(source.replace(entry.value("id"), "", 1))

    def _masked(self, text: str) -> str:
        masked = with_references(text, lambda named: "#" if named[0] or named[1] in self._codes else None)
        return " ".join(masked.split())

    def _steady(self, version: Version) -> list[Entry]:
        """Its entries, less those that another version has and reads in another way, which merge as text."""
        entries = version.readings
        for other in self._versions:
            if other is version:
                continue
            text = "\n".join(["", *other.lines, ""])
            openings = {(each.shape, each.source.partition("\n")[0]) for each in other.readings}
            entries = [
                each
                for each in entries
                if (each.shape, first := each.source.partition("\n")[0]) in openings
                or first not in other.line_set
                or f"\n{each.source}\n" not in text
            ]
        return entries

    def _pairs(self, old: list[Entry], new: list[Entry]) -> Pairs:
        pairs: Pairs = {}

        def left() -> tuple[list[Entry], list[Entry]]:
            taken = {each.line for each in pairs.values()}
            unmatched = [each for each in new if each.line not in pairs]
            return [each for each in old if each.line not in taken], unmatched

        marks: tuple[Callable[[Entry], Hashable], ...] = (
            operator.attrgetter("source", "category", "date"),
            operator.attrgetter("source"),
            self.essence,
            lambda entry: (entry.text, own_id(entry), entry.category, entry.date),
            lambda entry: (entry.text, entry.date),
        )
        for mark in marks:
            pairs |= _equal(*left(), mark)
        pairs |= _alike(*left())
        at = {entry.line: entry for entry in new}
        namesakes = _equal(*left(), lambda entry: own_id(entry) or object())
        pairs |= {line: was for line, was in namesakes.items() if not _took_the_id_of(was, at[line])}
        return pairs | _in_place(old, new, pairs)

    def _added(self, entries: list[Entry], known: dict[Hashable, Entry]) -> dict[int, Hashable]:
        """Keys for new entries. Both sides share one after a cherry-pick, or if they learned the same."""
        keys: dict[int, Hashable] = {}
        used: set[Hashable] = set()
        for entry in entries:
            # The same line under another day's heading is another entry.
            mark = entry.kind, self._masked(entry.text), None if entry.value("date") else entry.date
            count = 0
            while (key := (mark, count)) in used or not _says_the_same(known.setdefault(key, entry), entry):
                count += 1
            keys[entry.line] = key
            used.add(key)
        return keys


def _join_rewordings(ours: Version, theirs: Version) -> None:
    """Give like entries one key where no base says whether they were one, so that a person is asked."""
    own = {entry.line: key for key, entry in ours.entries.items() if key not in theirs.entries}
    others = [entry for key, entry in theirs.entries.items() if key not in ours.entries]
    pairs = _alike([ours.entries[key] for key in own.values()], others)
    keys = {
        entry.line: own[was.line]
        for entry in others
        if (was := pairs.get(entry.line)) and own_id(was) == own_id(entry)
    }
    theirs.entries = {keys.get(entry.line, key): entry for key, entry in theirs.entries.items()}


def _equal(old: list[Entry], new: list[Entry], mark: Callable[[Entry], Hashable]) -> Pairs:
    if not (old and new):
        return {}
    waiting: dict[Hashable, deque[Entry]] = defaultdict(deque)
    for entry in old:
        waiting[entry.kind, mark(entry)].append(entry)
    return {entry.line: queue.popleft() for entry in new if (queue := waiting[entry.kind, mark(entry)])}


def _alike(old: list[Entry], new: list[Entry]) -> Pairs:
    """Pair entries by the likeness of their words, the closest first."""
    if len(old) * len(new) > _MAX_COMPARISONS:
        return {}
    scored = []
    for was in old:
        rivals = [each for each in new if (each.kind, each.shape) == (was.kind, was.shape)]
        for at, likeness in similar_to(_words(was), list(map(_words, rivals)), threshold=_LIKENESS_IN_PLACE):
            ids = own_id(was), own_id(rivals[at])
            score = likeness + _SAME_ID_BONUS if all(ids) and ids[0] == ids[1] else likeness
            if score >= (THRESHOLD if all(ids) else _LIKENESS_WITHOUT_IDS) or was.text == rivals[at].text:
                scored.append((-score, rivals[at].line, was.line, was))
    pairs: Pairs = {}
    taken = set()
    for _, line, former, was in sorted(scored):
        if line not in pairs and former not in taken:
            pairs[line] = was
            taken.add(former)
    return pairs


def _in_place(old: list[Entry], new: list[Entry], pairs: Pairs) -> Pairs:
    """Pair each entry without an id with one that has gone from its place and shares some of its words."""
    kept = {each.line for each in pairs.values()}
    gone: dict[int, list[Entry]] = defaultdict(list)
    above = 0
    for entry in old:
        if entry.line in kept:
            above = entry.line
        else:
            gone[above].append(entry)
    found: Pairs = {}
    above = 0
    for entry in new:
        if entry.line in pairs:
            above = pairs[entry.line].line
            continue
        was = next((each for each in gone[above][:20] if _may_have_become(each, entry)), None)
        if was:
            found[entry.line] = was
            gone[above].remove(was)
    return found


def _may_have_become(was: Entry, entry: Entry) -> bool:
    is_like = (was.kind, was.shape) == (entry.kind, entry.shape) and not (own_id(was) and own_id(entry))
    return is_like and entry.kind != "tool" and _is_close(was, entry, _LIKENESS_IN_PLACE)


def _took_the_id_of(was: Entry, entry: Entry) -> bool:
    """Whether it is a new entry under a reused id: it has other words, and a new date or count."""
    is_unvoted = entry.kind == "suggestion" and not entry.votes
    starts_anew = is_unvoted or (entry.sessions or 0) < (was.sessions or 0)
    return (starts_anew or was.date != entry.date) and not _is_close(was, entry, _LIKENESS_IN_PLACE)


def _says_the_same(one: Entry, other: Entry) -> bool:
    """Whether two with one text have like bodies. The text may be as general as `Session notes`."""
    if not (one.body and other.body) or one.body == other.body:
        return True
    return bool(similar_to(one.body, [other.body], threshold=_LIKENESS_WITHOUT_IDS))


def _is_close(one: Entry, other: Entry, threshold: float) -> bool:
    return bool(similar_to(_words(one), [_words(other)], threshold=threshold))


def _words(entry: Entry) -> str:
    """What an entry says, without the labels and the values that most entries share."""
    if entry.kind == "tool":
        return entry.text
    words = " ".join([entry.text, *(value for _, value in entry.extras), entry.body])
    for name, role, value in zip(entry.names, entry.roles, entry.values, strict=True) if entry.body else ():
        words = words.replace(name, " ", 1).replace(value, " ", 1) if role else words.replace(name, " ", 1)
    return words
