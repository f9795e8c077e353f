"""What an agent found by reflecting, as matters for review: proposals, and lessons that were said again."""

from __future__ import annotations

import time
from collections.abc import Iterator

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.learn.reflect.lessons import by_lesson, shown_instructions
from learnboard_tui.learn.reflect.store import ACCEPTED, REJECTED, WAITING, Instruction, Ruling
from learnboard_tui.loop.decisions.items import Choice, Item, Side
from learnboard_tui.loop.decisions.steps import Decided, Outcome, Steps
from learnboard_tui.merging.links import linked_rules
from learnboard_tui.notebook.entry_identity import mark_of
from learnboard_tui.notebook.model import USER, Entry, Snapshot
from learnboard_tui.project import Project
from learnboard_tui.rules.file import trigger_from
from learnboard_tui.rules.validation import MAX_TEXT

PROPOSAL, REPEAT = "proposal", "repeat"
ACCEPT = Choice("accept", "a", "Accept")
ACCEPT_EVERYWHERE = Choice("accept-user", "g", "Accept for all projects")
ACCEPT_HERE = Choice("accept-project", "p", "Accept for this project only")
WITHOUT_RULE = Choice("to-lesson", "l", "Accept without the reminder")
DENY = Choice("deny", "d", "Accept, and refuse such calls")
REJECT = Choice("reject", "r", "Reject for good")
REMIND = Choice("remind", "a", "Remind at that moment")
LEAVE = Choice("keep", "k", "Leave it as it is")

# For a lesson that was said again, when the agent named no moment.
_MOMENTS = {
    Choice("at-commit", "c", "Remind at a commit"): {"at": "commit"},
    Choice("at-push", "p", "at a push"): {"at": "push"},
    Choice("at-pull-request", "r", "at a pull request"): {"at": "pull-request"},
    Choice("at-release", "v", "at a release"): {"at": "release"},
    Choice("at-finish", "f", "when the work is finished"): {"at": "finish"},
}
# The fewest sessions for each.
_CONFIDENCES = (("confirmed", 5), ("high", 3), ("medium", 2), ("low", 0))


def proposal_items(project: Project, book: Snapshot) -> Iterator[Item]:
    """The proposals with the most sessions first, then the lessons that did not work."""
    instructions = sorted(shown_instructions(project), key=lambda each: -each.sessions)
    yield from (_proposal(each) for each in instructions if each.decision.status == WAITING)
    repeated = by_lesson([each for each in instructions if each.said_again], book.lessons)
    rules = linked_rules(project).read().rules if repeated else []
    for lesson in book.lessons:
        if instruction := repeated.get(lesson.id):
            is_told = any(rule.lesson == lesson.id for rule in rules)
            yield _repeat(instruction, lesson, is_told)


def settle_proposal(steps: Steps, item: Item, seen: Instruction, choice: Choice, text: str | None) -> Outcome:
    """Carry out the choice made on a proposal. `text` stands in for the agent's wording."""
    if text is not None and not text.strip():
        raise LearnboardError("The text is empty; reject the proposal instead.")
    now = steps.instructions.read().get(seen.id)
    if now is None or (now.decision, now.trigger) != (seen.decision, seen.trigger):
        raise LearnboardError("That was settled or changed since it was listed; look at it again.")
    if choice == REJECT:
        steps.record(Decided(seen.id, seen.decision, Ruling(REJECTED, time.time())))
        return steps.outcome("Rejected the proposal for good")
    if item.kind == REPEAT:
        return _settle_repeat(steps, seen, item.sides[0].id, choice, text)
    is_users = choice == ACCEPT_EVERYWHERE or (seen.scope == USER and choice != ACCEPT_HERE)
    text = text or seen.text
    lesson, made = None, []
    if seen.kind == "fact":
        remembered = steps.facts.remember(text, scope=USER if is_users else None, use_model=False)
        steps.take(remembered.change)
        made.append(("fact", remembered.fact.id))
    elif not _is_rule_alone(seen) or choice == WITHOUT_RULE:
        lesson = _add_lesson(steps, text, seen.sessions, USER if is_users else "")
        made.append(("lesson", lesson.id))
    if seen.trigger and choice != WITHOUT_RULE:
        made.append(("rule", _add_rule(steps, text, seen.trigger, lesson, choice == DENY, is_users)))
    _record_accepted(steps, seen, lesson)
    names = " and ".join(" ".join(each) for each in made)
    return steps.outcome(f"Accepted as {names}{', for all your projects' if is_users else ''}", *made[0])


def _proposal(instruction: Instruction) -> Item:
    files = dict.fromkeys(quote.file for quote in instruction.quotes if quote.file)
    reasons = []
    if instruction.sessions:
        reasons.append(f"You said this in {counted(instruction.sessions, 'session')}.")
    if files:
        reasons.append(f"It stands in {', '.join(files)}.")
    kind = "rule" if _is_rule_alone(instruction) else instruction.kind
    details = ["for all your projects"] if instruction.scope == USER else []
    choices = [ACCEPT, ACCEPT_HERE if instruction.scope == USER else ACCEPT_EVERYWHERE]
    if instruction.trigger:
        details.append(_moment(instruction))
        choices += [WITHOUT_RULE, DENY]
    side = Side(kind, instruction.id, instruction.text, tuple(details), instruction, instruction.quotes)
    return Item(PROPOSAL, digest(instruction.id, size=4), " ".join(reasons), (side,), (*choices, REJECT))


def _repeat(instruction: Instruction, lesson: Entry, is_told: bool) -> Item:
    again = instruction.said_again
    reason = f"You had to say this again, in {counted(len({each.session for each in again}), 'session')}."
    details: tuple[str, ...] = ()
    if is_told:
        reason += " Its rule was not enough: reword it, or make it a denial."
        choices: tuple[Choice, ...] = ()
    elif instruction.trigger:
        details, choices = (_moment(instruction),), (REMIND, DENY)
    else:
        choices = tuple(_MOMENTS)
    side = Side("lesson", lesson.id, lesson.text, details, instruction, again)
    return Item(REPEAT, digest(REPEAT, instruction.id, size=4), reason, (side,), (*choices, LEAVE))


def _moment(instruction: Instruction) -> str:
    try:
        trigger = trigger_from(instruction.trigger)
    except LearnboardError as error:
        return f"its trigger is no longer usable: {error}"
    when = str(trigger).removeprefix("--") if trigger.at else f"on {trigger}"
    return f"a reminder {when}, which {instruction.trial}"


def _is_rule_alone(instruction: Instruction) -> bool:
    """Whether it needs a rule but no lesson: it has a trigger, and only an instruction file says it."""
    return bool(instruction.trigger) and not instruction.sessions


def _settle_repeat(
    steps: Steps, seen: Instruction, lesson_id: str, choice: Choice, text: str | None
) -> Outcome:
    book = steps.notebook.read()
    if lesson_id not in by_lesson([seen], book.lessons):
        raise LearnboardError(f"The lesson {lesson_id} has changed since it was listed; look at it again.")
    lesson = book.find("lesson", lesson_id)
    summary = f"Left lesson {lesson.id} as it is"
    if choice != LEAVE:
        trigger = _MOMENTS.get(choice, seen.trigger)
        rule_id = _add_rule(steps, text or lesson.text, trigger, lesson, choice == DENY, lesson.is_personal)
        summary = f"Rule {rule_id} now tells lesson {lesson.id} at its moment"
    _record_accepted(steps, seen, lesson)
    return steps.outcome(summary, "lesson", lesson.id)


def _add_lesson(steps: Steps, text: str, sessions: int, notebook: str) -> Entry:
    confidence = next(name for name, fewest in _CONFIDENCES if sessions >= fewest)
    values = {"text": text, "sessions": str(sessions)} if sessions else {"text": text}
    if sessions and steps.lessons_have("confidence", notebook):
        values["confidence"] = confidence
    added = steps.take(steps.notebook.add("lesson", values, notebook=notebook))
    if added.entry is None:
        raise LearnboardError(f"Not accepted: {added.summary}.")
    return added.entry


def _add_rule(steps: Steps, text: str, trigger: object, lesson: Entry | None, deny: bool, user: bool) -> str:
    rules, lesson_id = linked_rules(steps.project), lesson.id if lesson else ""
    added = rules.add(one_line(text, MAX_TEXT), trigger_from(trigger), deny=deny, lesson=lesson_id, user=user)
    return steps.take(added).id


def _record_accepted(steps: Steps, seen: Instruction, lesson: Entry | None) -> None:
    # A transcript from another machine's clock may be ahead of ours.
    moment = max(time.time(), *(quote.time for quote in seen.quotes))
    steps.record(Decided(seen.id, seen.decision, Ruling(ACCEPTED, moment, lesson and mark_of(lesson))))
