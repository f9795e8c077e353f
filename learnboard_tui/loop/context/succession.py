"""Lessons about one matter: a later one may correct an earlier one, or only repeat it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from learnboard_tui.keywords.conflicts import adds_specifics, corrects, plainly_conflict, seem_to_conflict
from learnboard_tui.keywords.likeness import telling_words
from learnboard_tui.keywords.overlap import WordSets
from learnboard_tui.keywords.siblings import are_siblings
from learnboard_tui.loop.context.lines import entry_text, lesson_key, scope_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry

_MAX_COMPARED = 1500
_MAX_TEXT = 400
_CLOSE, _CLOSE_IF_CORRECTING = 0.6, 0.35
# More look-alikes than this were written from one form, and are about as many different things.
_MAX_VERSIONS = 4
_NAMES_ONE = (
    r"(?i)\b(?:supersedes|replaces|corrects|correction (?:to|of))\W{1,5}?(?:lesson\W{1,3}?)?"
    r"([\w./-]{1,200}:[\w/-]+|[\w-]+)"
)


class Succession:
    """Puts a correction before what it corrects, so that no cut leaves the old lesson alone."""

    def __init__(self, newest: Sequence[Entry], wordings: Mapping[str, Collection[str]]) -> None:
        """`newest` has the lessons, the newest first; `wordings`, each one's others by `lesson_key`."""
        self._age = {lesson.id: age for age, lesson in enumerate(newest)}
        self._lessons = newest[:_MAX_COMPARED]
        self._wordings = wordings
        self._by_key = {lesson_key(lesson): lesson for lesson in self._lessons} if wordings else {}
        self._matters = WordSets(map(_matter_of, self._lessons))
        self._replaced_by: dict[str, Entry] = {}
        for lesson in self._lessons:
            for named in re.findall(_NAMES_ONE, lesson.search_text[: 5 * _MAX_TEXT]):
                # A bare id is one of the same notebook.
                named = f"{lesson.notebook}:{named}" if lesson.notebook and ":" not in named else named
                if named != lesson.id:
                    self._replaced_by.setdefault(named, lesson)

    def ordered(self, ranked: Sequence[Entry]) -> Iterator[tuple[Entry, str]]:
        """Each lesson with the id of a later one that differs, or "". Mere repeats are left out."""
        told: dict[str, Entry] = {}
        for lesson in ranked:
            if lesson.id in told:
                continue
            close, reworded = self._close_to(lesson), self._reworded(lesson)
            if self._is_repeat(lesson, close, reworded, told):
                continue
            chain = [lesson]
            while (later := self._correction(chain[-1], close)) and later not in chain:
                chain.append(later)
                if later.id in told or len(chain) > _MAX_VERSIONS:
                    break
                close = self._close_to(later)
            newest = min(reworded, key=self._age_of, default=lesson)
            if newest.id not in told and self._age_of(newest) < self._age_of(lesson) and newest not in chain:
                told[newest.id] = newest
                yield newest, ""
            for each, later_id in reversed(list(zip(chain, [*(e.id for e in chain[1:]), ""], strict=True))):
                if each.id not in told:
                    told[each.id] = each
                    yield each, later_id

    def _age_of(self, lesson: Entry) -> int:
        return self._age[lesson.id]

    def _close_to(self, lesson: Entry) -> list[tuple[Entry, float]]:
        closest = self._matters.closest(_matter_of(lesson), 4 * _MAX_VERSIONS, least_shared=2)
        return [
            (self._lessons[age], likeness)
            for age, likeness in closest
            if self._lessons[age] is not lesson and likeness >= _CLOSE_IF_CORRECTING
        ]

    def _reworded(self, lesson: Entry) -> list[Entry]:
        keys = self._wordings.get(lesson_key(lesson), ()) if self._wordings else ()
        return [self._by_key[key] for key in keys if key in self._by_key]

    def _correction(self, lesson: Entry, close: list[tuple[Entry, float]]) -> Entry | None:
        if lesson.id in self._replaced_by:
            return self._replaced_by[lesson.id]
        is_series = sum(likeness >= _CLOSE for _, likeness in close) > _MAX_VERSIONS
        later = [
            other
            for other, likeness in close
            if self._age_of(other) < self._age_of(lesson)
            and (
                corrects(other.text, lesson.text)
                or (likeness >= _CLOSE and not is_series and _are_at_odds(lesson, other))
            )
        ]
        return min(later, key=self._age_of, default=None)

    def _is_repeat(
        self, lesson: Entry, close: list[tuple[Entry, float]], reworded: list[Entry], told: dict[str, Entry]
    ) -> bool:
        """Whether its words were all told already, or two other wordings were and it names nothing more."""
        alike = [other for other, likeness in close if likeness >= _CLOSE and other.id in told]
        if not alike and not reworded:
            return False
        said = _said(lesson)
        if any(seem_to_conflict(said, _said(other)) for other in alike):
            return False
        if len(said) < _MAX_TEXT and any(_say_the_same(lesson, other) for other in alike):
            return True
        wordings = [other.search_text for other in reworded if other.id in told]
        return len(wordings) >= 2 and not lesson.body and not adds_specifics(said, " ".join(wordings))


def _are_at_odds(lesson: Entry, other: Entry) -> bool:
    scopes = {scope_of(lesson).casefold(), scope_of(other).casefold()} - {""}
    return len(scopes) < 2 and plainly_conflict(_said(lesson), _said(other))


def _say_the_same(lesson: Entry, told: Entry) -> bool:
    said, known = _said(lesson), _said(told)
    is_covered = scope_of(told).casefold() in ("", scope_of(lesson).casefold())
    return is_covered and telling_words(said) == telling_words(known) and not are_siblings(said, known)


def _said(lesson: Entry) -> str:
    """A lesson's text without the dates and other fields, in which any two lessons differ."""
    return entry_text(lesson) if lesson.body or lesson.extras else lesson.text


def _matter_of(lesson: Entry) -> set[str]:
    """What it is about. A heading such as `Fix 3` does not say."""
    found = telling_words(lesson.text[:_MAX_TEXT])
    return found if len(found) >= 3 or not lesson.body else telling_words(_said(lesson))
