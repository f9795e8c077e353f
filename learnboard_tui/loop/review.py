"""What waits for a person's decision, across the memories."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import ago, counted
from learnboard_tui.keywords.conflicts import seem_to_conflict
from learnboard_tui.keywords.likeness import likeness
from learnboard_tui.keywords.siblings import are_siblings, differ_in_numbers
from learnboard_tui.loop import journal
from learnboard_tui.loop.context.gone_files import GoneFiles, review_key
from learnboard_tui.loop.context.lines import about_this_project, is_retired
from learnboard_tui.loop.context.meanings import CompareApart, meaning_pairs
from learnboard_tui.loop.context.sources import Missing, UnavailableSources, opened
from learnboard_tui.loop.decisions.items import Choice, Item, Side
from learnboard_tui.loop.decisions.proposals import proposal_items
from learnboard_tui.loop.decisions.rule_review import rule_items
from learnboard_tui.loop.drafts import all_drafts, is_private
from learnboard_tui.memory.model import Fact
from learnboard_tui.merging.disputes import Dispute, open_disputes
from learnboard_tui.notebook.model import Entry, Snapshot
from learnboard_tui.notebook.similar import close_pairs
from learnboard_tui.notebook.stats import vote_label
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.memory.facts import Facts

__all__ = ["KINDS", "Choice", "Item", "Review", "Side", "review_items"]

KINDS = ("proposal", "repeat", "rule", "draft", "conflict", "duplicate", "stale", "decayed")

_MAX_PAIRS = 500


KEEP_FIRST = Choice("keep-first", "1", "Keep the first")
KEEP_SECOND = Choice("keep-second", "2", "Keep the second")
KEEP_BOTH = Choice("keep-both", "b", "Keep both")
MERGE = Choice("merge", "m", "Merge")
CONFIRM = Choice("confirm", "c", "Still true")
INVALIDATE = Choice("invalidate", "i", "No longer true")
ACCEPT = Choice("accept", "a", "Accept as a guideline")
TO_LESSON = Choice("to-lesson", "l", "Make it a lesson")
TO_FACT = Choice("to-fact", "f", "Make it a fact")
REJECT = Choice("reject", "r", "Reject")
KEEP = Choice("keep", "k", "Keep it")
REMOVE = Choice("remove", "r", "Remove it")


class Review(NamedTuple):
    """All that waits for a decision, and the memories that could not be read."""

    items: tuple[Item, ...]
    """In the order of KINDS."""
    missing: tuple[Missing, ...]


class Pairing:
    """The close pairs among some texts, kept between reviews.

    A decision takes a text away and an undo brings it back; neither makes a pair of two other texts.
    """

    def __init__(self) -> None:
        self._last: tuple[Counter[str], set[str]] = Counter(), set()
        """The texts that were last compared in full, and those of them that were in a pair."""

    def pairs(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        """The pairs as (earlier position, later position), the closest first."""
        present = Counter(texts)
        compared, paired = self._last
        if present <= compared:
            places = [place for place, text in enumerate(texts) if text in paired]
            return [
                (places[one], places[other]) for one, other, _ in close_pairs([texts[at] for at in places])
            ]
        found = [(one, other) for one, other, _ in close_pairs(texts)]
        self._last = present, {texts[place] for pair in found for place in pair}
        return found


_pairing = Pairing()


def review_items(
    project: Project,
    snapshot: Snapshot | None = None,
    facts: Facts | None = None,
    *,
    now: float | None = None,
    compare_apart: CompareApart | None = None,
) -> Review:
    """What waits for a decision. It compares all lessons and facts, so keep it off the UI thread."""
    now = time.time() if now is None else now
    gaps = UnavailableSources()
    book = gaps.notebook(project, snapshot)
    with opened(project, facts) as store:
        fact_items = gaps.read("facts", lambda: list(_fact_items(store, now))) or []
        active = gaps.read("facts", store.list) if book.lessons and not gaps.missing else None
    settled = journal.settled(project)
    disputes = open_disputes(project, book)
    disputed = [set(each.entries) for each in disputes]
    pairs = gaps.read(
        "notebook", lambda: list(_lesson_pairs(project, book, active or (), now, compare_apart))
    )
    items = [
        *(gaps.read("proposals", lambda: list(proposal_items(project, book))) or ()),
        *(gaps.read("rules", lambda: rule_items(project)) or ()),
        *(_draft(each) for each in all_drafts(project, book) if draft_key(each) not in settled),
        *(_dispute(each, now) for each in disputes),
        *(
            pair
            for pair in pairs or ()
            if {each.subject for each in pair.sides if each.kind != "fact"} not in disputed
        ),
        *_stale_lessons(project, book, now),
        *fact_items,
    ]
    return Review(tuple(sorted(items, key=lambda item: KINDS.index(item.kind))), gaps.missing)


def draft_key(draft: Entry) -> str:
    return _key("draft", draft.id if is_private(draft) else draft.text)


def _draft(entry: Entry) -> Item:
    vote = vote_label(entry.votes, entry.vote_form)
    details = (entry.status, f"vote {vote}") if vote else (entry.status,)
    side = Side("suggestion", entry.id, entry.text, details, entry)
    reason = "Drafted when a check passed after several failed fixes."
    return Item("draft", draft_key(entry), reason, (side,), (ACCEPT, TO_LESSON, TO_FACT, REJECT))


def _dispute(dispute: Dispute, now: float) -> Item:
    sides = tuple(_side(entry, now) for entry in dispute.entries)
    choices = (KEEP_FIRST, KEEP_SECOND, KEEP_BOTH) if len(sides) == 2 else (KEEP, REMOVE)
    return Item("conflict", dispute.key, dispute.reason, sides, choices)


def _fact_items(store: Facts, now: float) -> Iterator[Item]:
    for pair in store.pairs(_MAX_PAIRS):
        key = _key("facts", pair.older.id, pair.newer.id)
        yield _pair(key, _side(pair.older, now), _side(pair.newer, now), pair.conflict)
    stale = {fact.id: fact for fact in store.stale()}
    for fact in stale.values():
        reason = f"Its evidence is not what it was: {'; '.join(fact.stale)}."
        yield _in_doubt("stale", _key("stale", fact.id), reason, _side(fact, now))
    for fact in store.decayed():
        if fact.id not in stale:
            reason = f"Its confidence has decayed to {fact.confidence:.0%} for want of confirmation."
            yield _in_doubt("decayed", _key("decayed", fact.id), reason, _side(fact, now))


def _lesson_pairs(
    project: Project, book: Snapshot, facts: Sequence[Fact], now: float, compare_apart: CompareApart | None
) -> Iterator[Item]:
    settled = journal.settled(project)
    subjects: list[Entry | Fact] = [*(lesson for lesson in book.lessons if not is_retired(lesson)), *facts]
    seen: set[str] = set()
    for first, second, conflict in _alike(project, book, subjects, compare_apart):
        key = _key("lessons", first.text, second.text)
        if key in settled or key in seen:
            continue
        seen.add(key)
        yield _pair(key, _side(first, now), _side(second, now), conflict)
        if len(seen) == _MAX_PAIRS:
            return


def _alike(
    project: Project, book: Snapshot, subjects: list[Entry | Fact], compare_apart: CompareApart | None
) -> Iterator[tuple[Entry, Entry | Fact, bool]]:
    """Pairs that are close in their words, then in meaning; each with whether they seem to disagree."""
    for one, other in _pairing.pairs([subject.text for subject in subjects]):
        first, second = subjects[one], subjects[other]
        if isinstance(first, Entry) and not (
            _differ_below(first, second) or are_siblings(first.text, second.text)
        ):
            yield first, second, seem_to_conflict(first.text, second.text)
    if len(book.lessons) > 1:
        for first, second in meaning_pairs(project, book.lessons, compare_apart):
            # In other words, a negation shows nothing: "never delete" is "always keep".
            if not _differ_below(first, second):
                yield first, second, differ_in_numbers(first.text, second.text)


def _stale_lessons(project: Project, book: Snapshot, now: float) -> Iterator[Item]:
    with GoneFiles(project) as files:
        for lesson in book.lessons:
            if not is_retired(lesson) and (gone := files.of(about_this_project(lesson))):
                reason = f"It names a file that is gone: {', '.join(gone)}."
                yield _in_doubt("stale", review_key(lesson.search_text, gone), reason, _side(lesson, now))


def _in_doubt(kind: str, key: str, reason: str, side: Side) -> Item:
    return Item(kind, key, reason, (side,), (CONFIRM, INVALIDATE))


def _differ_below(first: Entry, second: Entry | Fact) -> bool:
    """Whether two lessons are unlike under their headings, which may be as alike as `Fix 3` and `Fix 4`."""
    if isinstance(second, Fact) or not (first.body and second.body):
        return False
    return likeness(first.search_text, second.search_text) < 0.5


def _pair(key: str, first: Side, second: Side, conflict: bool) -> Item:
    alike = first.kind == second.kind
    subject = f"These {first.kind}s" if alike else "This lesson and this fact"
    reason = f"{subject} seem to {'disagree' if conflict else 'say the same'}."
    # Either way, a merge would take a lesson from the team or from the user's other projects.
    owners = {side.subject.is_personal for side in (first, second) if isinstance(side.subject, Entry)}
    can_merge = alike and not conflict and len(owners) < 2
    choices = (
        (KEEP_FIRST, KEEP_SECOND, MERGE, KEEP_BOTH) if can_merge else (KEEP_FIRST, KEEP_SECOND, KEEP_BOTH)
    )
    return Item("conflict" if conflict else "duplicate", key, reason, (first, second), choices)


def _side(subject: Entry | Fact, now: float) -> Side:
    if isinstance(subject, Fact):
        confirmed = f"confirmed {ago(now - subject.confirmed)}"
        about = (f"{subject.confidence:.0%} confidence", confirmed, subject.scope, subject.author)
        return Side("fact", subject.id, subject.text, tuple(filter(None, about)), subject)
    confidence = f"{subject.confidence} confidence" if subject.confidence else ""
    sessions = "" if subject.sessions is None else counted(subject.sessions, "session")
    details = [confidence, sessions, subject.value("version"), subject.category, subject.date]
    if subject.kind == "suggestion":
        details.append(subject.status)
    if subject.is_personal:
        details.append("in all your projects")
    text = "\n\n".join([subject.text, *(f"{name}: {value}" for name, value in subject.extras), subject.body])
    return Side(subject.kind, subject.id, text.strip(), tuple(filter(None, details)), subject)


def _key(kind: str, *parts: str) -> str:
    return digest(kind, *sorted(parts), size=4)
