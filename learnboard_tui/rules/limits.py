"""What a denial does with a command that is too large to be read."""

from __future__ import annotations

from learnboard_tui.shell.programs import MAX_COMMAND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.rules.model import Rule
    from learnboard_tui.shell.calls import Calls

MAX_TARGETS = 2000


def is_past_limits(line: Calls, cwd: str) -> bool:
    return not line.is_whole or len(line.targets(cwd)) > MAX_TARGETS


def refusal(rules: list[Rule], text: str) -> str:
    """`rules` are those whose command or path the text seems to name. "" if none of them could deny it."""
    ids = [rule.id for rule in rules if rule.deny and rule.trigger.adds in text]
    if not ids:
        return ""
    return (
        f"learnboard refused this on purpose, and nothing was run or changed. Rule {ids[0]} may forbid it, "
        f"and it is too large to check: the limits are {MAX_COMMAND:,} characters, {MAX_TARGETS:,} files and "
        "five nested shells. Split it into shorter commands, or write the file with your edit tool."
    )
