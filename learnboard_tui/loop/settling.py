"""Carrying out a person's decision. Each is all or nothing, and a refusal is a LearnboardError.

Text is always added before the text that it replaces is removed, so that a crash loses none.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from learnboard_tui.basics.text import counted
from learnboard_tui.errors import LearnboardError
from learnboard_tui.learn.reflect.store import Instruction
from learnboard_tui.loop import journal, review
from learnboard_tui.loop.context.ranking import weight
from learnboard_tui.loop.decisions import proposals
from learnboard_tui.loop.decisions.rule_review import settle_rule
from learnboard_tui.loop.decisions.steps import EvidenceMerged, Kept, Outcome, Steps, all_or_nothing
from learnboard_tui.loop.drafts import is_private
from learnboard_tui.loop.review import Choice, Item, Side
from learnboard_tui.memory.model import Fact
from learnboard_tui.merging.disputes import is_dispute
from learnboard_tui.notebook.entry_identity import mark_of
from learnboard_tui.notebook.model import CONFIDENCES, Entry
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Proposal

if TYPE_CHECKING:
    from learnboard_tui.memory.facts import Facts

__all__ = ["Outcome", "accept_all", "settle", "suggestion_to_fact", "suggestion_to_lesson", "undo"]

_UNDID = "Undid: "


def settle(
    project: Project, item: Item, choice: Choice | str, facts: Facts | None = None, *, text: str | None = None
) -> Outcome:
    """Carry out one of `item.choices`, or its id. Refused if a side has changed since it was read.

    A proposal is accepted in the words of `text`, if that is given.
    """
    chosen = next((each for each in item.choices if choice in (each, each.id)), None)
    if chosen is None:
        allowed = ", ".join(each.id for each in item.choices)
        raise LearnboardError(f"That choice does not apply to this item; choose one of {allowed}.")
    with all_or_nothing(project, facts) as steps:
        subject = item.sides[0].subject
        if isinstance(subject, Instruction):
            with steps.instructions.lock():
                return proposals.settle_proposal(steps, item, subject, chosen, text)
        if text is not None:
            raise LearnboardError("Only a proposal from `reflect` can be reworded as it is accepted.")
        if is_dispute(item.key):
            return _settle_dispute(steps, item, chosen)
        if len(item.sides) == 2:
            return _settle_pair(steps, item, chosen)
        if isinstance(subject, Proposal):
            return settle_rule(steps, subject, chosen)
        if isinstance(subject, Fact):
            return _settle_fact(steps, subject, item.reason, chosen)
        if subject.kind == "lesson":
            return _settle_lesson(steps, item, subject, chosen)
        return _settle_suggestion(steps, subject, chosen)


def accept_all(project: Project, items: Iterable[Item], facts: Facts | None = None) -> Outcome:
    """Accept the proposals among these items, as one decision."""
    waiting = [item for item in items if item.kind == proposals.PROPOSAL]
    if not waiting:
        raise LearnboardError("No proposal waits; `learnboard reflect` has an agent make some.")
    with all_or_nothing(project, facts) as steps:
        for item in waiting:
            steps.taken += settle(project, item, proposals.ACCEPT, steps.facts).steps
        return steps.outcome(f"Accepted {counted(len(waiting), 'proposal')}")


def suggestion_to_lesson(project: Project, suggestion: Entry) -> Outcome:
    """Move any suggestion into the lessons."""
    with all_or_nothing(project, None) as steps:
        return _settle_suggestion(steps, suggestion, review.TO_LESSON)


def suggestion_to_fact(project: Project, suggestion: Entry, facts: Facts | None = None) -> Outcome:
    """Move any suggestion into the facts. No model is loaded; its vector is filled in later."""
    with all_or_nothing(project, facts) as steps:
        return _settle_suggestion(steps, suggestion, review.TO_FACT)


def undo(project: Project, outcome: Outcome, facts: Facts | None = None) -> Outcome:
    """Take a decision back, keeping whatever else was written since. Undoing the result redoes it."""
    with all_or_nothing(project, facts) as steps:
        for step in reversed(outcome.steps):
            steps.invert(step)
        redone = outcome.summary.startswith(_UNDID)
        return steps.outcome(outcome.summary.removeprefix(_UNDID) if redone else _UNDID + outcome.summary)


def _settle_draft(steps: Steps, draft: Entry, choice: Choice) -> Outcome:
    """Accept or reject a draft. Only here does its text leave the private journal."""
    key = review.draft_key(draft)
    if key in journal.settled(steps.project):
        raise LearnboardError("That draft was settled meanwhile.")
    if choice == review.REJECT:
        summary, kind, new_id = "Rejected the draft", "", ""
    elif choice == review.ACCEPT:
        added = steps.take(steps.notebook.add("suggestion", {"text": draft.text}))
        entry = cast("Entry", added.entry)
        steps.take(steps.notebook.accept(entry))
        summary, kind, new_id = f"Accepted the draft as suggestion {entry.id}", "suggestion", entry.id
    else:
        kind, new_id = _copy(steps, draft, choice)
        summary = f"The draft is now {kind} {new_id}"
    steps.record(Kept(key, True))
    return steps.outcome(summary, kind, new_id)


def _settle_suggestion(steps: Steps, entry: Entry, choice: Choice) -> Outcome:
    if is_private(entry):
        return _settle_draft(steps, entry, choice)
    notebook = steps.notebook
    if choice in (review.ACCEPT, review.REJECT):
        change = steps.take(notebook.accept(entry) if choice == review.ACCEPT else notebook.reject(entry))
        return steps.outcome(change.summary, "suggestion", entry.id)
    kind, new_id = _copy(steps, entry, choice)
    steps.take(notebook.remove(entry))
    return steps.outcome(f"Suggestion {entry.id} is now {kind} {new_id}", kind, new_id)


def _copy(steps: Steps, entry: Entry, choice: Choice) -> tuple[str, str]:
    """Make a lesson or a fact of a suggestion's text. Returns the new one's kind and id."""
    parts = [entry.text, *(value for _, value in entry.extras), " ".join(entry.body.split())]
    text = " — ".join(filter(None, parts))
    if choice == review.TO_LESSON:
        has_category = entry.category and steps.lessons_have("category", entry.notebook)
        category = {"category": entry.category} if has_category else {}
        added = steps.take(steps.notebook.add("lesson", {"text": text, **category}, notebook=entry.notebook))
        return "lesson", added.entry.id if added.entry else ""
    remembered = steps.facts.remember(text, use_model=False)
    steps.take(remembered.change)
    return "fact", remembered.fact.id


def _settle_fact(steps: Steps, fact: Fact, reason: str, choice: Choice) -> Outcome:
    if choice == review.CONFIRM:
        change = steps.take(steps.facts.confirm(fact.id))
    else:
        change = steps.take(steps.facts.invalidate(fact.id, f"In review. {reason}"))
    return steps.outcome(change.summary, "fact", fact.id)


def _settle_lesson(steps: Steps, item: Item, lesson: Entry, choice: Choice) -> Outcome:
    if choice == review.CONFIRM:
        steps.record(Kept(item.key, True))
        return steps.outcome(f"Kept lesson {lesson.id}", "lesson", lesson.id)
    steps.take(steps.notebook.remove(lesson))
    return steps.outcome(f"Removed lesson {lesson.id}")


def _settle_pair(steps: Steps, item: Item, choice: Choice) -> Outcome:
    first, second = item.sides
    if choice == review.KEEP_BOTH:
        if first.kind == "fact":
            steps.take(steps.facts.keep_both(first.id, second.id))
        else:
            steps.record(Kept(item.key, True))
        return steps.outcome(f"Kept both {first.kind} {first.id} and {second.kind} {second.id}")
    for side in item.sides:
        _require_unchanged(steps, side)
    kept, dropped = first, second
    if choice == review.KEEP_SECOND or (choice == review.MERGE and _standing(second) > _standing(first)):
        kept, dropped = second, first
    if choice == review.MERGE:
        _merge(steps, _paired(kept), _paired(dropped))
        summary = f"Merged {dropped.kind} {dropped.id} into {kept.id}"
    else:
        summary = f"Kept {kept.kind} {kept.id}, and {_drop(steps, dropped, kept)} {dropped.kind} {dropped.id}"
    return steps.outcome(summary, kept.kind, kept.id)


def _settle_dispute(steps: Steps, item: Item, choice: Choice) -> Outcome:
    """Carry out a choice on a merge's dispute. Its counts are summed already, so only evidence moves."""
    entries = [cast("Entry", side.subject) for side in item.sides]
    kind = entries[0].kind
    if choice in (review.KEEP, review.KEEP_BOTH):
        steps.record(Kept(item.key, True))
        return steps.outcome(f"Kept {kind} {' and '.join(each.id for each in entries)}", kind, entries[0].id)
    for side in item.sides:
        _require_unchanged(steps, side)
    dropped = entries.pop(1 if choice == review.KEEP_FIRST else 0)
    steps.take(steps.notebook.remove(dropped))
    if not entries:
        return steps.outcome(f"Removed {kind} {dropped.id}")
    if kind == "lesson":
        steps.record(EvidenceMerged(mark_of(dropped), mark_of(entries[0]), True))
    return steps.outcome(f"Kept {kind} {entries[0].id}, and removed {kind} {dropped.id}", kind, entries[0].id)


def _paired(side: Side) -> Entry | Fact:
    """The entry or fact on one side of a pair. A proposed rule is never in a pair."""
    return cast("Entry | Fact", side.subject)


def _require_unchanged(steps: Steps, side: Side) -> None:
    """Refuse a side that has changed: keeping one that has gone meanwhile would leave neither."""
    subject = _paired(side)
    if isinstance(subject, Fact):
        unchanged = steps.facts.get(side.id).status == "active"
    else:
        unchanged = any(
            each.search_text == subject.search_text and each.id == side.id
            for each in steps.notebook.read().entries(subject.kind)
        )
    if not unchanged:
        raise LearnboardError(f"The {side.kind} {side.id} has changed since it was listed; look at it again.")


def _standing(side: Side) -> float:
    subject = _paired(side)
    return subject.confidence if isinstance(subject, Fact) else weight(subject.confidence, subject.sessions)


def _drop(steps: Steps, dropped: Side, kept: Side) -> str:
    if isinstance(dropped.subject, Entry):
        steps.take(steps.notebook.remove(dropped.subject))
        return "removed"
    if kept.kind == "fact":
        steps.take(steps.facts.supersede(dropped.id, kept.id))
        return "superseded"
    steps.take(steps.facts.invalidate(dropped.id, f"In review, lesson {kept.id} was kept instead."))
    return "invalidated"


def _merge(steps: Steps, kept: Entry | Fact, dropped: Entry | Fact) -> None:
    if isinstance(kept, Fact) or isinstance(dropped, Fact):
        steps.take(steps.facts.merge(kept.id, dropped.id))
        return
    notebook = steps.notebook
    fields = {field.key: field.value for field in notebook.form("lesson", kept)}
    if values := _merged_values(kept, dropped, fields):
        steps.take(notebook.edit(kept, values))
    steps.take(notebook.remove(dropped))
    steps.record(EvidenceMerged(mark_of(dropped), mark_of(kept), True))


def _merged_values(kept: Entry, dropped: Entry, fields: dict[str, str]) -> dict[str, str]:
    """The sum of the sessions, the higher confidence, and whatever only the dropped lesson says."""
    values = {}
    if dropped.sessions:
        values["sessions"] = str((kept.sessions or 0) + dropped.sessions)
    levels = (None, *CONFIDENCES)
    if levels.index(dropped.confidence) > levels.index(kept.confidence):
        values["confidence"] = dropped.confidence_raw or str(dropped.confidence)
    if dropped.category and not kept.category:
        values["category"] = dropped.category
    for name, value in dropped.extras:
        if value not in fields.get(name, value):
            values[name] = "; ".join(filter(None, (fields[name], value)))
    own = {line.strip() for line in kept.body.split("\n")}
    labelled = {name for name, role in zip(dropped.names, dropped.roles, strict=True) if role}
    more = [
        line
        for line in dropped.body.split("\n")
        if line.strip()
        and line.strip() not in own
        and line.replace("*", "").strip(" -").partition(":")[0] not in labelled
    ]
    if more:
        values["body"] = "\n\n".join(filter(None, (fields.get("body", ""), "\n".join(more))))
    return {key: value for key, value in values.items() if key in fields}
