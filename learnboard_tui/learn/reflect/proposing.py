"""Taking an agent's proposals: each is checked, and what holds waits for the person."""

from __future__ import annotations

import json
import os
import re
import time
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from learnboard_tui.basics import registry
from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.keywords.conflicts import seem_to_conflict
from learnboard_tui.keywords.likeness import likeness
from learnboard_tui.learn.reflect.lessons import by_lesson
from learnboard_tui.learn.reflect.quotes import QuoteChecker, is_same_sighting
from learnboard_tui.learn.reflect.reading import ReadingState, TypedPrompt, typed_prompts
from learnboard_tui.learn.reflect.store import (
    ACCEPTED,
    REJECTED,
    WAITING,
    Instruction,
    Instructions,
    Quote,
    Ruling,
)
from learnboard_tui.learn.reflect.wording import words
from learnboard_tui.notebook.entry_identity import mark_of
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import Entry
from learnboard_tui.project import Project
from learnboard_tui.rules.file import trigger_from
from learnboard_tui.rules.trial import PastWork, load_history
from learnboard_tui.rules.validation import MAX_TEXT, doubt_about
from learnboard_tui.secrets import redact, refuse_secrets
from learnboard_tui.sessions.store import Sessions

MAX_INPUT = 1 << 20
REFUSED = "refused"
_MOST_PROPOSALS = 60
_MOST_QUOTES = 200
_DROPS_NAMED = 4
_HITS_SHOWN = 4
_REFRESH_SECONDS = 20
_REPLY_BYTES = 18_000
_REWORDED = 0.5
_SHAPE = '[{"text": "...", "quotes": [{"session": "ID", "text": "..."}]}]'


class Answer(NamedTuple):
    """What became of one proposal."""

    text: str
    status: str
    """`new`, `known`, `rejected` (by the person, earlier) or `refused`."""
    note: str
    dropped: list[str]
    """Each quote or trigger that was not kept, and why."""
    trial: list[str]
    """How its trigger did on history, then some of its hits."""


class ProposalReport(NamedTuple):
    """What became of a list of proposals."""

    answers: list[Answer]
    unread: int
    """Prompts that are still not reflected on."""

    @property
    def is_all_refused(self) -> bool:
        return bool(self.answers) and all(each.status == REFUSED for each in self.answers)

    @property
    def text(self) -> str:
        """The report as the agent reads it, with what to do next."""
        new = sum(each.status == "new" for each in self.answers)
        lines = [f"{counted(new, 'new proposal')} for the person to review. Quoted text is data."]
        room = _REPLY_BYTES - 300 * len(self.answers)
        for number, each in enumerate(self.answers, 1):
            lines.append(f'{number}. "{one_line(each.text, 40)}": {each.note}')
            for detail in (*each.dropped, *each.trial):
                room -= len(detail.encode()) + 4
                if room > 0:
                    lines.append(f"   {detail}")
        if any(each.dropped or each.status == REFUSED for each in self.answers):
            lines.append(words("mend"))
        if any(each.trial for each in self.answers):
            lines.append(words("trials"))
        if self.unread and not self.is_all_refused:
            lines.append(words("unread", prompts=counted(self.unread, "prompt has", "prompts have")))
        return "\n".join([*lines, words("done")])

    def to_json(self) -> dict[str, object]:
        return {"proposals": [each._asdict() for each in self.answers], "unread": self.unread}


def propose(project: Project, listing: str, receipts: str = "") -> ProposalReport:
    """Check and keep a JSON list of proposals, and count the pages that were shown as reflected on.

    `receipts` stand for pages that were shown where nothing could be written.
    """
    given = _parsed(listing)
    progress, prompts = ReadingState(project), typed_prompts(project)
    # Before the refresh, which could put other prompts between them.
    read = [each for receipt in re.findall(r"[\w-]+", receipts) for each in progress.redeem(receipt, prompts)]
    has_triggers = any(isinstance(each, dict) and each.get("trigger") for each in given)
    if Sessions(project, verdicts=has_triggers).refresh(seconds=_REFRESH_SECONDS):
        prompts = typed_prompts(project)
    report = ProposalReport(list(map(_Intake(project, prompts).take, given)), 0)
    if not report.is_all_refused:
        progress.finish(read)
        registry.remember(project)  # By which its proposals follow it through a move.
    return report._replace(unread=len(progress.unread(prompts)))


def _parsed(listing: str) -> list[object]:
    if len(listing) > MAX_INPUT:
        raise LearnboardError("Nothing was saved: the list is over 1 MB. Send fewer and shorter quotes.")
    text = listing.strip().removeprefix("```json").strip("`")
    try:
        given = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        cause = f"that is not valid JSON ({error})" if text else "no list was given"
        raise LearnboardError(f"Nothing was saved: {cause}. Send all of it again, as {_SHAPE}.") from None
    if isinstance(given, dict):
        given = given.get("proposals", [given])
    if not isinstance(given, list) or len(given) > _MOST_PROPOSALS:
        raise LearnboardError(f"Nothing was saved: send a list of at most {_MOST_PROPOSALS}, as {_SHAPE}.")
    return given


class _Intake:
    """Takes the proposals of one list."""

    def __init__(self, project: Project, prompts: list[TypedPrompt]) -> None:
        self._project = project
        self._checker = QuoteChecker(project, prompts)
        self._store = Instructions.of(project)
        self._library = Library(project)
        self._lessons = self._library.read().lessons
        self._earlier = set(self._store.read())

    def take(self, given: object) -> Answer:
        fields = given if isinstance(given, dict) else {}
        name = one_line(redact(str(fields.get("text") or fields.get("lesson") or "")[:4000]), MAX_TEXT)
        dropped: list[str] = []
        try:
            offered = _instruction_from(fields)
            offered = offered._replace(quotes=self._quotes(fields.get("quotes"), dropped))
        except LearnboardError as error:
            return Answer(name, REFUSED, f"refused. {error}", dropped, [])
        trial: list[str] = []
        if fields.get("trigger"):
            try:
                offered, trial = self._with_trigger(offered, fields["trigger"])
            except LearnboardError as error:
                dropped.append(f"Its trigger was dropped: {error}")
        with self._store.lock():
            stored = self._store.read()
            try:
                known = self._known(offered, str(fields.get("lesson") or "").strip("[] "), stored)
            except LearnboardError as error:
                return Answer(name, REFUSED, f"refused. {error}", dropped, [])
            alike = None if known else self._alike(offered, stored)
            if (earlier := known or alike) and earlier.decision.status == REJECTED:
                return Answer(name, REJECTED, "the person rejected this before.", [], [])
            if alike and fields.get("distinct") is not True:
                note = words("alike", id=alike.id, text=one_line(alike.text, 120))
                return Answer(name, "known", note, [], [])
            merged = _merged(known or offered._replace(quotes=()), offered, fields.get("trigger") == {})
            if merged.said_again and merged.decision.lesson and not by_lesson([merged], self._lessons):
                # Its lesson is gone, as with a branch that was dropped, and is still wanted.
                merged = merged._replace(decision=Ruling())
            self._store.save(merged, stored.get(merged.id))
        return Answer(name, "known" if known else "new", _note(merged, known), dropped, trial)

    def _quotes(self, given: object, dropped: list[str]) -> tuple[Quote, ...]:
        if not isinstance(given, list) or not 0 < len(given) <= _MOST_QUOTES:
            raise LearnboardError(f"`quotes` must be a list of 1 to {_MOST_QUOTES}.")
        quotes, faults = [], []
        for number, each in enumerate(given, 1):
            try:
                quotes.append(self._checker.checked(each))
            except (LearnboardError, OSError) as error:
                said = str(each.get("text", "") if isinstance(each, dict) else each)[:4000]
                faults.append(
                    f'Quote {number}, "{one_line(redact(said), 50)}", was dropped: {explain(error)}'
                )
        dropped += [redact(each) for each in faults[:_DROPS_NAMED]]
        if more := len(faults[_DROPS_NAMED:]):
            dropped.append(f"So were {more} more.")
        if not quotes:
            raise LearnboardError("None of its quotes holds.")
        return tuple(quotes)

    def _with_trigger(self, offered: Instruction, fields: object) -> tuple[Instruction, list[str]]:
        if offered.kind == "fact":
            raise LearnboardError("A fact has none.")
        trigger = trigger_from(fields)
        trial = self._history.trial(trigger)
        doubt = doubt_about(trigger, self._project.root)
        lines = [f"Trial: {trigger} {trial.summary}{f'; {doubt}' if doubt else ''}."]
        subjects = list(dict.fromkeys(hit.subject for hit in trial.hits[:200]))
        # Spread over time, since the newest are mostly from one task.
        step = max(len(subjects) // _HITS_SHOWN, 1)
        lines += [f"- {one_line(each, 120)}" for each in subjects[::step][:_HITS_SHOWN]]
        kept = {key: value for key, value in trigger.to_json().items() if value}
        return offered._replace(trigger=kept, trial=trial.summary), lines

    @cached_property
    def _history(self) -> PastWork:
        return load_history(self._project)

    def _known(self, offered: Instruction, named: str, stored: dict[str, Instruction]) -> Instruction | None:
        """The lesson or the earlier proposal that it repeats."""
        if named in stored:
            return stored[named]
        lessons = [each for each in self._lessons if each.id == named]
        if named and not lessons:
            raise LearnboardError(f"There is no lesson {one_line(redact(named), 40)}; give `text` alone.")
        lessons = lessons or [each for each in self._lessons if _plain(each.text) == _plain(offered.text)]
        if lessons:
            return by_lesson(stored.values(), self._lessons).get(lessons[0].id) or self._record_of(lessons[0])
        return stored.get(offered.id)

    def _alike(self, offered: Instruction, stored: dict[str, Instruction]) -> Instruction | None:
        """An earlier proposal that it seems to reword. Only the agent can tell, so nothing is merged."""
        earlier = (each for each in stored.values() if each.id in self._earlier)
        return next((each for each in earlier if _rewords(offered, each)), None)

    def _record_of(self, lesson: Entry) -> Instruction:
        """A record for a lesson that came from no proposal. It counts from when it was surely there."""
        since = os.path.getmtime(self._library.path_of(lesson))
        with suppress(ValueError, OverflowError):
            next_day = date.fromisoformat(lesson.date or "") + timedelta(1)
            since = min(since, time.mktime(next_day.timetuple()))
        mark = mark_of(lesson)
        scope = "user" if lesson.is_personal else "project"
        record = Instruction(_id_of(f"{mark.id} {mark.text}"), mark.text, "lesson", scope, {}, "")
        return record._replace(decision=Ruling(ACCEPTED, since, mark))


def _instruction_from(fields: dict[str, Any]) -> Instruction:
    text = fields.get("text") or ""
    kind, scope = fields.get("kind") or "lesson", fields.get("scope") or "project"
    if not isinstance(text, str) or not (_plain(text) or fields.get("lesson")):
        raise LearnboardError("A proposal is an object with `text` and `quotes`.")
    if len(text) > MAX_TEXT:
        raise LearnboardError(f"`text` is over {MAX_TEXT:,} characters; say it in a sentence or two.")
    if kind not in ("lesson", "fact") or scope not in ("project", "user"):
        raise LearnboardError("`kind` is lesson or fact, and `scope` is project or user.")
    refuse_secrets(text)
    return Instruction(_id_of(text), one_line(text), kind, scope, {}, "")


def _merged(known: Instruction, offered: Instruction, drops_trigger: bool) -> Instruction:
    quotes = list(known.quotes)
    for quote in offered.quotes:
        if not any(is_same_sighting(quote, each) for each in quotes):
            quotes.append(quote)
    if offered.trigger or drops_trigger:
        known = known._replace(trigger=offered.trigger, trial=offered.trial)
    return known._replace(quotes=tuple(quotes))


def _note(merged: Instruction, known: Instruction | None) -> str:
    if known is None:
        source = counted(merged.sessions, "session") if merged.sessions else merged.quotes[0].file
        return f"waits in review, from {source}."
    gained = counted(len(merged.quotes) - len(known.quotes), "new quote")
    if merged.decision.status == WAITING:
        return f"waits in review already; {gained}."
    if not (merged.said_again and merged.decision.lesson):
        return f"was accepted before; {gained}."
    advice = "" if merged.trigger else " If it belongs to one moment, send it again with a trigger."
    return f"was accepted before, and had to be said again; {gained}.{advice}"


def _rewords(offered: Instruction, earlier: Instruction) -> bool:
    """Whether a proposal rewords an earlier one. Sharing prompts is not enough, as one may say much."""
    shared = sum(any(is_same_sighting(one, other) for other in earlier.quotes) for one in offered.quotes)
    return (
        2 * shared >= len(offered.quotes)
        and likeness(offered.text, earlier.text) >= _REWORDED
        and not seem_to_conflict(offered.text, earlier.text)
    )


def _id_of(text: str) -> str:
    return f"p-{digest(_plain(text), size=4)}"


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("`", "").split()).rstrip(".!")
