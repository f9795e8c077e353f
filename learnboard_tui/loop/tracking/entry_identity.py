"""Finding an entry again after it was edited or renumbered.

An id is not enough: many are made from the text, and a deleted row's number is used again.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.keywords.overlap import overlap, overlap_of_counts

if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry


_KEPT_CHARACTERS = 400
_WORD = re.compile(r"\w+")
_LIKENESS_WITH_ID = 0.4
_LIKENESS_ALONE = 0.65


class EntryRef(NamedTuple):
    """What is recorded of an entry."""

    id: str
    text: str
    date: str = ""
    """Set if the entry was written before the day of the record; a row that reuses its id is dated later."""


def mark_of(entry: Entry, today: str = "") -> EntryRef:
    from learnboard_tui.secrets import redact

    date = entry.date if entry.date and entry.date < today else ""
    return EntryRef(entry.id, redact(entry.text)[:_KEPT_CHARACTERS], date)


def locate(marks: Iterable[EntryRef], entries: Sequence[Entry]) -> dict[EntryRef, Entry]:
    """The entry that each mark stands for today. One that was deleted or wholly rewritten is left out."""
    wanted = set(marks)
    if not wanted:
        return {}
    by_id = {entry.id: entry for entry in entries}
    by_text = {entry.text[:_KEPT_CHARACTERS]: entry for entry in reversed(entries)}
    found = {}
    for mark in wanted:
        namesake = by_id.get(mark.id)
        if namesake and namesake.text[:_KEPT_CHARACTERS] == mark.text:
            found[mark] = namesake
        elif mark.text in by_text:
            found[mark] = by_text[mark.text]
        elif namesake and _is_edit_of(mark, namesake):
            found[mark] = namesake
    # An id that a text gave changes with it; an entry that has the file's own id would have kept that.
    unnumbered = [entry for entry in entries if not entry.value("id")] if len(found) < len(wanted) else []
    return found | _closest(wanted - found.keys(), unnumbered)


def _is_edit_of(mark: EntryRef, entry: Entry) -> bool:
    if mark.date and mark.date == entry.date:
        return True
    return overlap(_words(mark.text), _words(entry.text)) >= _LIKENESS_WITH_ID


def _closest(marks: set[EntryRef], entries: list[Entry]) -> dict[EntryRef, Entry]:
    if not marks or not entries:
        return {}
    sought = {mark: _words(mark.text) for mark in marks}
    holders: dict[str, list[int]] = {word: [] for words in sought.values() for word in words}
    sizes = []
    for position, entry in enumerate(entries):
        words = _words(entry.text)
        sizes.append(len(words))
        for word in words & holders.keys():
            holders[word].append(position)
    found = {}
    for mark, words in sought.items():
        shared: Counter[int] = Counter()
        for word in words:
            shared.update(holders[word])
        scores = sorted(
            ((overlap_of_counts(n, len(words), sizes[at]), at) for at, n in shared.most_common(8)),
            reverse=True,
        )
        unrivalled = len(scores) == 1 or (len(scores) > 1 and scores[0][0] > scores[1][0])
        if unrivalled and scores[0][0] >= _LIKENESS_ALONE:
            found[mark] = entries[scores[0][1]]
    return found


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text[:_KEPT_CHARACTERS].casefold()))


Mark = EntryRef  # Its name in 0.1.
