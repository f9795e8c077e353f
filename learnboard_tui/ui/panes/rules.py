"""The Rules view of the Lessons tab."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from rich.text import Text

from learnboard_tui.rules.compiled import rule_files
from learnboard_tui.rules.firings import DENIED, REMINDED, WENT_AHEAD, Counts, Firing
from learnboard_tui.rules.model import PROJECT, USER, Rule
from learnboard_tui.rules.validation import doubt_about
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.occasions import Occasion, occasion_lines, open_occasion
from learnboard_tui.ui.panes.rule_editing import SCAN_ADVICE, add_rule, edit_rule, scan_instructions
from learnboard_tui.ui.panes.rule_text import effect, rule_line, trigger_text
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.text.prose import Paragraph, figure, guidance, inline, joined, markdown, plain, section
from learnboard_tui.ui.text.times import age_cell
from learnboard_tui.ui.widgets.table import Column

_OUTCOMES = {
    DENIED: ("■ denied", "warn"),
    REMINDED: ("◆ reminded", "primary"),
    WENT_AHEAD: ("✗ went ahead", "bad"),
}


class RulesPane(ListPane[Rule]):
    """The rules in force, and when they fired."""

    TOPICS = ("rules", "hook")
    VIEWS = ("Rules",)

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self._counts: dict[str, Counts] = {}
        self._proposed = 0

    def fetch(self) -> Sequence[Rule]:
        self._counts = self.memories.rules.counts()
        self._proposed = len(self.memories.rules.proposals())
        return self.memories.rules_in_force

    def key(self, row: Rule) -> str:
        return f"rule:{row.id}"

    def signature(self, row: Rule) -> object:
        return row.to_json(), self._count(row).fired

    def search_text(self, row: Rule) -> str:
        return f"{row.text} {' '.join(row.trigger.values)}"

    def copy_text(self, row: Rule) -> str:
        return f"{row.text}\n{row.trigger}"

    def narrowed_to(self) -> str:
        key = self.board.keymap.shown("review")
        return f"{self._proposed} proposed: {key} to review" if self._proposed else ""

    def columns(self) -> list[Column[Rule]]:
        return [
            Column("Effect", effect, 9),
            Column("When", lambda row: trigger_text(row.trigger), 20, searched=True, lines=3, fit=True),
            Column("Rule", lambda row: inline(row.text), searched=True, lines=3),
            Column("Fired", lambda row: figure(self._count(row).fired), 5, right=True),
            Column("Ignored", lambda row: figure(self._count(row).went_ahead, "bad"), 7, 88, right=True),
            Column("Last", lambda row: age_cell(self._count(row).last_fired), 4, 70, right=True),
        ]

    def describe(self, row: Rule) -> tuple[str, list[Paragraph]]:
        counts = self._count(row)
        tally = [
            Text(f"{number:,} {words}", tone)
            for number, words, tone in (
                (counts.denied, "denied", "warn"),
                (counts.reminded, "reminded", "primary"),
                (counts.went_ahead, "went ahead anyway", "bad"),
            )
            if number
        ]
        about = [
            "in all your projects" if row.scope == USER else "",
            row.lesson and f"enforces lesson {row.lesson}",
        ]
        text = [*markdown(row.text), *self.gap, rule_line(row)]
        if doubt := doubt_about(row.trigger, self.memories.project.root):
            text.append(Paragraph(plain(f"It may never match: {doubt}."), "! ", "warn"))
        text.append(Paragraph(joined([*(tally or [Text("It has not fired yet", "muted")]), *about])))
        if self.memories.has_read("hook") and self.memories.last_fired is None and not counts.fired:
            text.append(
                Paragraph(Text.assemble("It needs the hooks. ", self.board.setup_advice()), "! ", "warn")
            )
        text += section("When it fired", occasion_lines(self.board, self._occasions(row)), tight=self.is_low)
        return f"Rule {row.id}", text

    def nothing_yet(self) -> list[Text]:
        advice = self.board.advice
        if self.memories.rule_problems:
            title = "No rule is in force, as the file cannot be used."
            return guidance(title, "", advice("editor", "opens it in your editor"))
        return guidance(
            "No rules yet.",
            "A rule reminds or stops the agent at the moment of a command or an edit.",
            advice("to_rule", "on a lesson or a pitfall enforces it"),
            advice("scan", SCAN_ADVICE),
            advice("add", "adds one here"),
            *([advice("review", f"shows the {self._proposed} proposed")] if self._proposed else []),
        )

    def facets(self) -> Mapping[str, Callable[[Rule], str]]:
        return {"effect": lambda row: "denies" if row.deny else "reminds", "scope": lambda row: row.scope}

    def sorts(self) -> Mapping[str, Sort[Rule]]:
        return {
            "file order": Sort(),
            "fired": Sort(lambda row: self._count(row).fired, descending=True, column="Fired"),
            "went ahead": Sort(lambda row: self._count(row).went_ahead, descending=True, column="Ignored"),
            "last fired": Sort(lambda row: self._count(row).last_fired or 0, descending=True, column="Last"),
        }

    def row_actions(self, row: Rule) -> dict[str, str]:
        session = "session" if self._count(row).fired else ""
        return {"add": "add", "edit": "edit", "delete": "delete", "session": session}

    def list_actions(self) -> dict[str, str]:
        return {"add": "add"}

    def actions(self) -> dict[str, str]:
        editor = {"editor": "$EDITOR"} if self.rows or self.memories.rule_problems else {}
        return super().actions() | {"scan": "propose"} | editor

    async def do_add(self) -> None:
        await add_rule(self.board, "")

    async def do_edit(self) -> None:
        await edit_rule(self.board, self.selected)

    async def do_scan(self) -> None:
        await scan_instructions(self.board)

    async def do_editor(self) -> None:
        """Open the rule file that cannot be used, or else the selected rule's."""
        files, row = rule_files(self.memories.project), self.table.selected
        broken = [
            path for path in files.values() if any(path in each for each in self.memories.rule_problems)
        ]
        scope = row.scope if row else PROJECT
        self.board.edit_file(broken[0] if broken else files[scope])
        await self.board.update("rules")

    async def do_delete(self) -> None:
        rule, rules = self.selected, self.memories.rules
        remove = partial(self.board.changes.make, partial(rules.remove, rule.id), rules.undo, "rules")
        text = [*markdown(rule.text), rule_line(rule)]
        await self.board.confirm(f"Delete rule {rule.id}?", text, "delete", remove)

    async def do_session(self) -> None:
        await open_occasion(self.board, "Open the session in which it fired", self._occasions(self.selected))

    def _count(self, row: Rule) -> Counts:
        return self._counts.get(row.id) or Counts([])

    def _occasions(self, row: Rule) -> list[Occasion]:
        return [
            Occasion(each.session, each.time, _fired(each))
            for each in self.memories.firings
            if each.rule == row.id
        ]


def _fired(firing: Firing) -> Text:
    words, tone = _OUTCOMES.get(firing.outcome, ("fired", ""))
    return Text.assemble((f"{words} ", tone), plain(firing.subject))
