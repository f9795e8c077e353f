"""Finding an entry again after it was edited or renumbered.

An id is not enough: many are made from the text, and a deleted row's number is used again.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from learnboard_tui.basics.tuples import NamedTuple
from learnboard_tui.keywords.likeness import telling_words
from learnboard_tui.keywords.overlap import WordSets, overlap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry


_KEPT_CHARACTERS = 400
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
    found: dict[EntryRef, Entry] = {}
    displaced: dict[EntryRef, Entry | None] = {}
    for mark in wanted:
        namesake = by_id.get(mark.id)
        if namesake and namesake.text[:_KEPT_CHARACTERS] == mark.text:
            found[mark] = namesake
        elif mark.text in by_text:
            found[mark] = by_text[mark.text]
        elif namesake and (likeness := overlap(_words(mark.text), _words(namesake.text))) < _LIKENESS_ALONE:
            displaced[mark] = (
                namesake if likeness >= _LIKENESS_WITH_ID or mark.date == namesake.date else None
            )
        elif namesake:
            found[mark] = namesake
    # Where the id has other words now, a merge may have given it away, and a higher one to this entry.
    lowest = min(((len(mark.id), mark.id) for mark in displaced), default=None)
    closest = _closest(
        set(displaced), [each for each in entries if lowest and (len(each.id), each.id) > lowest]
    )
    for mark, holder in displaced.items():
        if heir := (closest[mark] if mark in closest and _is_later(closest[mark].id, mark.id) else holder):
            found[mark] = heir
    # An id that a text gave changes with it; an entry that has the file's own id would have kept that.
    unnumbered = [entry for entry in entries if not entry.value("id")] if len(found) < len(wanted) else []
    return found | _closest(wanted - found.keys(), unnumbered)


def _is_later(one: str, other: str) -> bool:
    is_alike = one.rstrip("0123456789") == other.rstrip("0123456789")
    return is_alike and (len(one), one) > (len(other), other)


def _closest(marks: set[EntryRef], entries: list[Entry]) -> dict[EntryRef, Entry]:
    if not marks or not entries:
        return {}
    index = WordSets(_words(entry.text) for entry in entries)
    found = {}
    for mark in marks:
        scores = sorted(
            ((likeness, at) for at, likeness in index.closest(_words(mark.text), 8)), reverse=True
        )
        unrivalled = len(scores) == 1 or (len(scores) > 1 and scores[0][0] > scores[1][0])
        if unrivalled and scores[0][0] >= _LIKENESS_ALONE:
            found[mark] = entries[scores[0][1]]
    return found


def _words(text: str) -> set[str]:
    return telling_words(text[:_KEPT_CHARACTERS])
