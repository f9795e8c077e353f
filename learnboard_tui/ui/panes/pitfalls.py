"""The Pitfalls view of the Lessons tab."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.basics.text import ago, counted, one_line
from learnboard_tui.pitfalls.records import ACTIVE, DISMISSED, Pitfall, Rate
from learnboard_tui.ui.frame.strip import LEARNING
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.occasions import Occasion, occasion_lines, open_occasion
from learnboard_tui.ui.panes.rule_text import rule_line, rule_mark
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.state.undo_stack import Done
from learnboard_tui.ui.text.prose import (
    Paragraph,
    guidance,
    inline,
    joined,
    labelled,
    markdown,
    plain,
    section,
)
from learnboard_tui.ui.text.step_text import short_command
from learnboard_tui.ui.text.times import age_cell
from learnboard_tui.ui.widgets.table import Column

if TYPE_CHECKING:
    from learnboard_tui.rules.model import Rule

_ACTIVE, _PAST = "Pitfalls", "Retired and dismissed"
_LEAD = 12


class PitfallsPane(ListPane[Pitfall]):
    """What agents get wrong here again and again."""

    TOPICS = ("pitfalls", "rules")
    VIEWS = (_ACTIVE, _PAST)

    def fetch(self) -> Sequence[Pitfall]:
        if self.view == _ACTIVE:
            return self.memories.active_pitfalls
        past = [each for each in self.memories.pitfalls.all(everything=True) if each.state != ACTIVE]
        return sorted(past, key=lambda each: each.state != DISMISSED)

    def key(self, row: Pitfall) -> str:
        return f"pitfall:{row.id}"

    def signature(self, row: Pitfall) -> object:
        return row.count

    def search_text(self, row: Pitfall) -> str:
        return f"{row.kind} {row.text}"

    def copy_text(self, row: Pitfall) -> str:
        return row.text

    def columns(self) -> list[Column[Pitfall]]:
        first: Column[Pitfall] = Column("Kind", lambda row: plain(row.kind, "primary"), 8, 60)
        return [
            first if self.view == _ACTIVE else Column("State", lambda row: plain(row.state, "muted"), 9),
            Column("Pitfall", self._text, searched=True, lines=3),
            Column("Seen", lambda row: Text(f"{row.count:,}"), 4, right=True),
            Column("Sess", lambda row: Text(f"{len(row.sessions):,}", "muted"), 4, right=True),
            Column("Last", lambda row: age_cell(row.last_seen), 4, 70, right=True),
        ]

    def describe(self, row: Pitfall) -> tuple[str, list[Paragraph]]:
        return f"Pitfall {row.id}", [
            *markdown(row.text),
            *self.gap,
            *labelled([("Seen", plain(row.tally)), *_rates(row)]),
            *map(rule_line, self._rules_of(row)),
            *section("Sightings", occasion_lines(self.board, self._occasions(row)), tight=self.is_low),
        ]

    def narrowed_to(self) -> str:
        """Says that the list is not final while past sessions are read, as one may yet retire a row."""
        return "so far" if self.rows and self.memories.history.learning else ""

    def is_filling(self) -> bool:
        return self.memories.history.learning

    def nothing_yet(self) -> list[Text]:
        if self.view == _PAST:
            return guidance("None yet.", "One success retires a pitfall, and old ones fade.")
        history = self.memories.history
        if history.learning or history.progress is not None:
            return [Text(LEARNING, "muted")]
        if past := sum(not each.parent for each in history.by_id.values()):
            why = f"Nothing is known to fail again and again in {counted(past, 'session')}."
        else:
            why = "What trips your agents again and again shows here."
        return guidance("No pitfalls here.", why, self.board.setup_advice())

    def facets(self) -> Mapping[str, Callable[[Pitfall], str]]:
        return {"kind": lambda row: row.kind}

    def sorts(self) -> Mapping[str, Sort[Pitfall]]:
        return {
            "sessions": Sort(column="Sess"),
            "sightings": Sort(lambda row: row.count, descending=True, column="Seen"),
            "last seen": Sort(lambda row: row.last_seen, descending=True, column="Last"),
        }

    def row_actions(self, row: Pitfall) -> dict[str, str]:
        fate = {"confirm": "restore"} if row.state == DISMISSED else {"reject": "dismiss"}
        return {"to_rule": "enforce", "to_lesson": "to lesson", **fate, "session": "session"}

    async def do_to_rule(self) -> None:
        from learnboard_tui.rules.model import Trigger
        from learnboard_tui.ui.panes.rule_editing import add_rule, edit_rule

        row = self.selected
        if rules := self._rules_of(row):
            await edit_rule(self.board, rules[0])
        else:
            await add_rule(self.board, row.text, Trigger(command=row.trigger), pitfall=row.id)

    async def do_to_lesson(self) -> None:
        from learnboard_tui.ui.panes.new_entry import offer_lesson

        latest = self.selected.sightings[-1]
        await offer_lesson(self.board, self.selected.text, latest.session, latest.time, self.selected.id)

    async def do_reject(self) -> None:
        await self._set_aside("Dismissed", self.memories.pitfalls.dismiss, self.memories.pitfalls.restore)

    async def do_confirm(self) -> None:
        await self._set_aside("Restored", self.memories.pitfalls.restore, self.memories.pitfalls.dismiss)

    async def do_session(self) -> None:
        await open_occasion(self.board, "Open the session of a sighting", self._occasions(self.selected))

    async def _set_aside(
        self, verb: str, do: Callable[[str], Pitfall], undo: Callable[[str], Pitfall]
    ) -> None:
        pitfall = self.selected.id

        def change() -> Done:
            self.stale = True
            return Done(f"{verb} the pitfall {one_line(do(pitfall).subject, 40)}")

        def take_back(_: Done) -> None:
            self.stale = True
            undo(pitfall)

        await self.board.changes.make(change, take_back, "pitfalls")

    def _occasions(self, row: Pitfall) -> list[Occasion]:
        root = self.memories.project.root
        return [
            Occasion(
                each.session, each.time, _around(short_command(each.command or each.error, root), row.subject)
            )
            for each in reversed(row.sightings)
        ]

    def _rules_of(self, row: Pitfall) -> list[Rule]:
        rules = self.memories.rules_in_force
        return [rule for rule in rules if row.trigger and rule.trigger.command == row.trigger]

    def _text(self, row: Pitfall) -> Text:
        marks = [Text.assemble(rule_mark(rule), " ") for rule in self._rules_of(row)[:1]]
        return Text.assemble(*marks, inline(row.text))


def _rates(row: Pitfall) -> list[tuple[str, Text]]:
    """How often it was met before and since agents were told, among all sessions of that time."""
    if not (row.first_told and row.after):
        return [("Told", Text("to no agent yet", "muted"))]

    def rate(each: Rate) -> Text:
        return plain(f"{counted(each.sightings, 'time')} while {counted(each.sessions, 'session')} ran")

    since = rate(row.after) if row.after.sessions else Text("no session yet", "muted")
    return [
        ("Before told", rate(row.before)),
        ("Since told", joined([since, f"first told {ago(time.time() - row.first_told)}"])),
    ]


def _around(command: str, subject: str) -> Text:
    """A long command is shown from just before the word that is at fault."""
    command = one_line(command, len(command))
    start = command.find(subject) - _LEAD
    return plain(one_line(f"…{command[start:]}" if start > _LEAD else command, 100), "code")
