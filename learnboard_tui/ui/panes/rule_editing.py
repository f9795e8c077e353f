"""Making rules: from the project's instructions, or in a form that tries them on past sessions."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from rich.text import Text
from textual.widget import Widget

from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.notebook.model import Entry, Field
from learnboard_tui.rules.model import PROJECT, USER, Rule, Trigger
from learnboard_tui.rules.moments import MOMENTS
from learnboard_tui.rules.validation import MAX_TEXT, doubt_about, require_usable
from learnboard_tui.rules.wording import triggers_in
from learnboard_tui.ui.dialogs.form import Form, Values
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.rule_text import enforces
from learnboard_tui.ui.text.prose import inline, plain
from learnboard_tui.ui.text.times import age_lead
from learnboard_tui.ui.widgets.line import LineBar

if TYPE_CHECKING:
    from learnboard_tui.rules.book import Change, Proposal
    from learnboard_tui.rules.trial import PastWork, Trial

SCAN_ADVICE = "proposes rules from CLAUDE.md, AGENTS.md and your lessons"

_EFFECTS = ("remind", "deny")
_SCOPES = ("this project", "all my projects")
_LABELS = {
    "command": "At the command",
    "at": "or the moment",
    "requires": "unless passed",
    "edited": "if it edited",
    "path": "Or editing",
    "adds": "to add",
}
_EXAMPLES = {
    "command": "such as: git push --force",
    "at": ", ".join(MOMENTS),
    "requires": "tests, or checks: pytest || make check",
    "edited": "any file, or such as: *.py",
    "path": "such as: migrations/**",
    "adds": "any text",
}
_WHAT_BELONGS = (
    "A rule reminds or stops the agent at a command, a moment or an edit.",
    "Fill in one, and it is tried on past sessions here.",
)
_PAUSE_SECONDS = 0.08
_HITS_SHOWN = 8

_Result = TypeVar("_Result")

Save = Callable[[str, Trigger, bool, bool], "Change"]
"""Gets the text, the trigger, whether it denies, and whether it is for all projects."""


async def enforce_entry(board: Host, entry: Entry) -> None:
    """Open the rule of a lesson or a guideline; if it has none, a new one from its words."""
    lesson, text = entry.id if entry.kind == "lesson" else "", one_line(entry.text, MAX_TEXT)
    for rule in board.memories.rules_in_force:
        if enforces(rule, entry) or rule.text == text:
            await edit_rule(board, rule)
            return
    await add_rule(board, text, next(iter(triggers_in(entry.text)), None), lesson)


async def add_rule(
    board: Host, text: str, trigger: Trigger | None = None, lesson: str = "", pitfall: str = ""
) -> None:
    is_users = lesson.startswith(f"{USER}:")

    def save(text: str, trigger: Trigger, deny: bool, user: bool) -> Change:
        # The id of a project's lesson means nothing in another project.
        tied = lesson if is_users or not user else ""
        return board.memories.rules.add(text, trigger, deny=deny, lesson=tied, user=user)

    rule = Rule("", text, trigger or Trigger(), scope=USER if is_users else PROJECT)
    await board.open(RuleForm(board, "New rule", rule, save, pitfall))


async def edit_rule(board: Host, rule: Rule) -> None:
    def save(text: str, trigger: Trigger, deny: bool, _user: bool) -> Change:
        return board.memories.rules.edit(rule.id, text=text, trigger=trigger, deny=deny)

    await board.open(RuleForm(board, f"Edit rule {rule.id}", rule, save))


async def accept_proposal(board: Host, proposal: Proposal) -> None:
    def save(text: str, trigger: Trigger, deny: bool, _user: bool) -> Change:
        return board.memories.rules.accept(proposal.id, deny=deny, text=text, trigger=trigger)

    await board.open(
        RuleForm(board, "Accept the proposed rule", Rule(proposal.id, proposal.text, proposal.trigger), save)
    )


async def scan_instructions(board: Host) -> None:
    from learnboard_tui.learn.instructions import propose_rules

    files, proposed, problems = await asyncio.to_thread(propose_rules, board.memories.project)
    await board.update("rules")
    for problem in problems:
        board.toast(problem, severity="warning")
    if not files:
        board.flash("There is no CLAUDE.md, AGENTS.md or notebook to read.")
    else:
        found = f"{counted(proposed, 'new rule')} to review" if proposed else "no new rule"
        board.flash(f"Read {counted(len(files), 'file')}: {found}.")


class RuleForm(Form):
    """A form for a rule's text and trigger, with the trial on history below it."""

    def __init__(self, board: Host, title: str, rule: Rule, save: Save, pitfall: str = "") -> None:
        parts = rule.trigger.to_json()
        fields = [
            Field("text", "Tell the agent", rule.text),
            *(Field(key, label, parts[key]) for key, label in _LABELS.items()),
            Field("effect", "Remind or deny", "deny" if rule.deny else "remind", _EFFECTS),
        ]
        if not rule.id:
            fields.append(
                Field("scope", "Applies in", _SCOPES[1] if rule.scope == USER else _SCOPES[0], _SCOPES)
            )
        filled = next((row for row, key in enumerate(_LABELS, 1) if parts[key]), 1)
        start = filled if rule.text else 0
        super().__init__(title, fields, partial(self._keep, save), examples=_EXAMPLES, start=start)
        self._board = board
        self._pitfall = pitfall
        self._shown_trial: list[Text] = []
        self._trial = LineBar(lambda _width: self._shown_trial, id="trial")
        self._tried: Trigger | None = None
        self._past: asyncio.Future[PastWork] | None = None
        self._trying: asyncio.Future[Trial] | None = None

    def body(self) -> list[Widget]:
        return [*super().body(), self._trial]

    def opened(self) -> None:
        super().opened()
        self.edited()

    def edited(self) -> None:
        if (trigger := Trigger.of(self.values)) != self._tried:
            self._tried = trigger
            self._board.spawn(partial(self._try, trigger), replacing="trial")

    async def _keep(self, save: Save, values: Values) -> None:
        deny = _chosen(values["effect"], _EFFECTS)
        user = _chosen(values.get("scope", _SCOPES[0]), _SCOPES)
        change = partial(save, values["text"], Trigger.of(values), deny, user)
        await self._board.changes.promote(self._pitfall, change, self._board.memories.rules.undo, "rules")

    async def _try(self, trigger: Trigger) -> None:
        from learnboard_tui.rules.trial import load_history

        memories = self._board.memories
        if self._past is None:
            # A long history takes seconds, which pass while the text is typed.
            self._past = self._begin(lambda: load_history(memories.project, memories.history.sessions))
        if not any(trigger.values):
            self._show([Text(line, "muted") for line in _WHAT_BELONGS])
            return
        try:
            require_usable(trigger)
            if self._trying is None:
                self._show([Text("Trying it on past sessions…", "muted")])
            past = await asyncio.shield(self._past)
            await asyncio.sleep(_PAUSE_SECONDS)
            # A thread cannot be cancelled, and one for each key would slow them all.
            if self._trying:
                await asyncio.wait([self._trying])
            self._trying = self._begin(partial(past.trial, trigger))
            trial = await asyncio.shield(self._trying)
        except (LearnboardError, OSError) as error:
            self._show(
                list(inline(explain(error), "warn").wrap(self.app.console, max(self._trial.size.width, 30)))
            )
            return
        doubt = doubt_about(trigger, memories.project.root)
        so_far = "" if memories.history.progress is None else " so far"
        summary = plain(
            f"It {trial.summary}{so_far}{doubt and f'; {doubt}'}.", "heading" if trial.hits else "muted"
        )
        hits = [
            Text.assemble(age_lead(hit.time), plain(hit.subject, "code")) for hit in trial.hits[:_HITS_SHOWN]
        ]
        self._show([summary, *hits])

    def _begin(self, work: Callable[[], _Result]) -> asyncio.Future[_Result]:
        """Start work on a thread. Its error goes to whoever waits for it, which may be nobody."""
        future = asyncio.ensure_future(self._board.detached(work))
        future.add_done_callback(lambda done: done.cancelled() or done.exception())
        return future

    def _show(self, lines: list[Text]) -> None:
        self._shown_trial = lines
        self._trial.refresh()


def _chosen(typed: str, choices: tuple[str, str]) -> bool:
    """Whether the second of two choices was typed. The start of either will do."""
    start = typed.strip().casefold()
    if not (start and any(choice.startswith(start) for choice in choices)):
        raise LearnboardError(
            f"“{one_line(typed, 40)}” is not a choice; write “{choices[0]}” or “{choices[1]}”."
        )
    return choices[1].startswith(start)
