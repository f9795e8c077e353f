"""How a rule and its trigger are put into words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.notebook.model import USER
from learnboard_tui.ui.text.prose import Paragraph, plain

if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry
    from learnboard_tui.rules.model import Rule, Trigger


def enforces(rule: Rule, entry: Entry) -> bool:
    """Whether the rule is that entry's. A user's rule names no project, so its text must match too."""
    if not rule.lesson:
        return rule.text == entry.text
    named = entry.kind == "lesson" and rule.lesson == entry.id
    return named and (rule.scope != USER or entry.notebook == USER or rule.text in entry.search_text)


def rule_mark(rule: Rule) -> Text:
    return Text("■", "warn") if rule.deny else Text("◆", "primary")


def effect(rule: Rule) -> Text:
    return Text.assemble(rule_mark(rule), (" denies", "warn") if rule.deny else (" reminds", "primary"))


def trigger_text(trigger: Trigger) -> Text:
    """`git push unless tests`, or `edits of *.py that add print(`."""
    if not trigger.path:
        text = Text.assemble(plain(trigger.command or trigger.at, "code"))
        if trigger.edited:
            text = Text.assemble(text, (" after edits of ", "muted"), plain(trigger.edited, "code"))
        if trigger.checks:
            checks = Text(" or ", "muted").join(plain(check, "code") for check in trigger.checks)
            text = Text.assemble(text, (" unless ", "muted"), checks, (" passed", "muted"))
        return text
    adding = [(" that add ", "muted"), plain(trigger.adds, "code")]
    return Text.assemble(
        ("edits of ", "muted"), plain(trigger.path, "code"), *(adding if trigger.adds else ())
    )


def rule_line(rule: Rule) -> Paragraph:
    """A line that says what the rule does, for the details of what it enforces."""
    verb = "A rule denies " if rule.deny else "A rule reminds at "
    return Paragraph(Text.assemble(verb, trigger_text(rule.trigger)), Text.assemble(rule_mark(rule), " "))
