"""The Lessons tab, which also shows User Requests and AI Observations."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Never

from rich.text import Text

from learnboard_tui.basics.text import counted
from learnboard_tui.notebook.model import CONFIDENCES, MAIN, USER, Entry
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.entries import EntryPane, entry_column
from learnboard_tui.ui.panes.listing import READING
from learnboard_tui.ui.panes.occasions import open_quote, quote_lines
from learnboard_tui.ui.panes.rule_text import rule_line
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.text.prose import Paragraph, guidance, inline, joined, meter, plain, section
from learnboard_tui.ui.text.times import age_lead
from learnboard_tui.ui.widgets.table import Column

if TYPE_CHECKING:
    from learnboard_tui.learn.reflect.store import Instruction
    from learnboard_tui.loop.evidence import Evidence
    from learnboard_tui.loop.tracking.lesson_uses import Use

LEVEL_TONES = {"low": "muted", "medium": "warn", "high": "primary", "confirmed": "good"}
_BELOW_CUT = "▾"
_SAID_AGAIN = "↻"
_SESSIONS_LISTED = 20


class LessonsPane(EntryPane[Never]):
    """The tab of lessons, user requests and AI observations."""

    KINDS: ClassVar[dict[str, str]] = {
        "Lessons": "lesson",
        "Requests": "request",
        "Observations": "observation",
    }

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self._evidence: dict[str, Evidence] = {}
        self._uses: dict[str, list[Use]] = {}
        self._said: dict[str, Instruction] = {}
        self._below_cut: frozenset[str] = frozenset()

    def row_actions(self, row: Entry) -> dict[str, str]:
        offered = super().row_actions(row)
        if row.kind == "lesson":
            move = "to this project" if row.notebook == USER else "to all projects"
            offered |= {"to_rule": "enforce", "move": move}
        return offered | {"session": "session"}

    async def annotate(self) -> None:
        await asyncio.to_thread(self._measure)
        self.set_class(self.has_brief_details(), "-brief")
        await super().annotate()

    def has_brief_details(self) -> bool:
        return super().has_brief_details() and not self._said

    def columns(self) -> list[Column[Entry]]:
        return [
            self.id_column(),
            entry_column("Conf", _confidence, 4),
            self.source_column(),
            entry_column("Category", _category, 14, 92 if self.has_sources else 52, searched=True),
            Column(self.view.removesuffix("s"), self._text, searched=True, lines=4),
            entry_column("Sess", _sessions, 5, right=True),
            entry_column("Date", lambda row: Text(row.date or "", "muted"), 10, 112),
        ]

    def describe(self, row: Entry) -> tuple[str, list[Paragraph]]:
        level = row.confidence_raw or row.confidence or ""
        sessions = "" if row.sessions is None else counted(row.sessions, "session")
        facts = {
            "Confidence": joined([_confidence(row), level], " "),
            "Category": _category(row),
            "File says": plain(f"{sessions} in the file" if sessions and self.is_low else sessions, "muted"),
            "Date": plain(row.date or "", "muted"),
            "Status": plain(row.status, "muted"),
        }
        return f"{row.kind.capitalize()} {row.id}", [*self.whole_entry(row, facts), *self._measured(row)]

    def nothing_yet(self) -> list[Text]:
        snapshot, name = self.memories.snapshot, self.memories.notebook_name()
        if not snapshot.digest and snapshot.exists:
            return READING
        return guidance(
            f"No lessons in {name} yet." if snapshot.exists else f"There is no {name} here yet.",
            "Lessons appear here as your agent writes them.",
            *self._from_history(),
            self.board.advice("add", "adds the first one"),
            self.board.setup_advice(),
        )

    def facets(self) -> Mapping[str, Callable[[Entry], str]]:
        return {
            **super().facets(),
            "said": lambda row: "said again" if self._is_said_again(row) else "",
            "rule": lambda row: "enforced" if self.rules_of(row) else "",
            "confidence": lambda row: row.confidence or "",
            "category": lambda row: row.category,
        }

    def sorts(self) -> Mapping[str, Sort[Entry]]:
        return {
            "newest": Sort(lambda row: row.date or "", descending=True, column="Date"),
            "confidence": Sort(lambda row: (_level(row), row.sessions or 0), descending=True, column="Conf"),
            "sessions": Sort(lambda row: row.sessions or 0, descending=True, column="Sess"),
            "category": Sort(lambda row: (not row.category, row.category.casefold()), column="Category"),
            "file order": Sort(column="#"),
        }

    async def do_session(self) -> None:
        if (said := self._said_of(self.entry)) and said.sessions:
            await open_quote(self.board, said.quotes)
        else:
            await super().do_session()

    async def do_move(self) -> None:
        from learnboard_tui.loop.decisions.moving import move_lesson

        lesson, memories = self.selected, self.memories
        target = MAIN if lesson.notebook == USER else USER
        moved = await self.board.changes.settle(
            partial(move_lesson, memories.project, lesson, target, memories.facts)
        )
        await self.reveal(f"lesson:{moved.id}")

    def _from_history(self) -> list[Text]:
        advice, lesson_key = self.board.advice, self.board.keymap.shown("to_lesson")
        if waiting := self.board.review.count:
            return [advice("review", f"shows the {waiting:,} waiting for your decision")]
        if offer := self.board.reflection_advice():
            return offer
        if pitfalls := len(self.memories.active_pitfalls):
            found = f"shows {counted(pitfalls, 'pitfall')} from past sessions"
            return [advice("pitfalls", f"{found}; {lesson_key} there makes a lesson")]
        if self.memories.history.by_id:
            return [advice("sessions", f"shows past sessions; {lesson_key} on a step makes a lesson")]
        return []

    def _text(self, row: Entry) -> Text:
        again = (f"{_SAID_AGAIN} ", "warn") if self._is_said_again(row) else ""
        cut = (f"{_BELOW_CUT} ", "muted") if row.kind == "lesson" and row.id in self._below_cut else ""
        return self.marked(row, Text.assemble(again, cut, inline(row.text)))

    def _said_of(self, row: Entry) -> Instruction | None:
        return self._said.get(row.id) if row.kind == "lesson" else None

    def _is_said_again(self, row: Entry) -> bool:
        return bool((said := self._said_of(row)) and said.said_again)

    def _quoted(self, row: Entry) -> list[Paragraph]:
        if (said := self._said_of(row)) is None:
            return []
        lines = section("In your words", quote_lines(said.quotes), tight=self.is_low)
        if not said.said_again:
            return lines
        offer = self.board.advice("review", "offers to tell it at its moment")
        again = Text.assemble(("You had to say this again. ", "warn"), offer)
        return [*self.gap, Paragraph(again, f"{_SAID_AGAIN} ", "warn"), *lines]

    def _measure(self) -> None:
        from learnboard_tui.learn.reflect.lessons import by_lesson, shown_instructions
        from learnboard_tui.loop.briefing import below_cut
        from learnboard_tui.loop.evidence import lesson_evidence
        from learnboard_tui.loop.tracking.lesson_uses import read_uses, uses_by_lesson

        project, snapshot = self.memories.project, self.memories.snapshot
        self._uses = uses_by_lesson(project, snapshot.lessons, read_uses(project))
        self._said = by_lesson(shown_instructions(project), snapshot.lessons)
        self._evidence = lesson_evidence(project, snapshot)
        self._below_cut = below_cut(project, snapshot)

    def _measured(self, row: Entry) -> list[Paragraph]:
        """How a lesson reaches the agent, and what came of that."""
        reach = [rule_line(rule) for rule in self.rules_of(row)]
        if row.kind == "lesson" and row.id in self._below_cut:
            why = "It is below the cut of the briefing; the agent gets it when a prompt matches it."
            reach.append(Paragraph(why, f"{_BELOW_CUT} ", "muted"))
        notes = [*self.gap, *reach] if reach else []
        if row.kind == "lesson" and (evidence := self._evidence.get(row.id)):
            from learnboard_tui.loop.evidence import CAVEAT

            notes += [*self.gap, Paragraph(_used(evidence), tone="good")]
            if evidence.with_outcome:
                notes.append(Paragraph(CAVEAT, tone="muted"))
        return [*notes, *self._quoted(row), *self._sessions_that_used(row)]

    def _sessions_that_used(self, row: Entry) -> list[Paragraph]:
        known = self.memories.history.by_id
        uses = self._uses.get(row.id, ()) if row.kind == "lesson" else ()
        latest = {use.session: use.at for use in uses if use.session in known}
        lines = [
            Paragraph(inline(known[session].title), age_lead(at), wraps=False)
            for session, at in sorted(latest.items(), key=lambda item: -item[1])[:_SESSIONS_LISTED]
        ]
        return section("Used in", lines)


def _used(evidence: Evidence) -> str:
    """How often it was used on this machine. The file's own count also holds other sessions."""
    used = f"On this machine, {counted(evidence.sessions, 'session')} used it"
    if not evidence.with_outcome:
        return f"{used}."
    some = "" if evidence.with_outcome == evidence.sessions else " that ran a check"
    return f"{used}; {evidence.green:,} of {evidence.with_outcome:,}{some} ended green."


def _level(row: Entry) -> int:
    return CONFIDENCES.index(row.confidence) + 1 if row.confidence else 0


def _confidence(row: Entry) -> Text:
    return meter(_level(row), len(CONFIDENCES), LEVEL_TONES[row.confidence]) if row.confidence else Text()


def _sessions(row: Entry) -> Text:
    return Text("" if row.sessions is None else str(row.sessions), "muted")


def _category(row: Entry) -> Text:
    return plain(row.category, "primary")
