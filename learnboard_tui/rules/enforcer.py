"""What an agent is told when rules fire, and the record of that."""

from __future__ import annotations

import time

from learnboard_tui.basics import codec
from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.rules.firings import DENIED, REMINDED, WENT_AHEAD, Firing, record_firings
from learnboard_tui.rules.matcher import MAX_TARGETS
from learnboard_tui.rules.model import ANY_TESTS, USER
from learnboard_tui.rules.moments import FINISH
from learnboard_tui.shell.programs import MAX_COMMAND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.project import Project
    from learnboard_tui.rules.model import Rule

    Hit = tuple[Rule, str]
    """A rule that fired, with the command or the file."""

HELD = "learnboard held this call once"
# Clients cut a hook's answer at about 10,000 characters.
_MOST_CHARACTERS = 7000


def denial(hits: list[Hit]) -> str:
    ids = " or ".join(f"`learnboard rule edit {rule.id}`" for rule, _ in hits[:3])
    return _message(
        "learnboard refused this on purpose, and nothing was run or changed.",
        hits,
        f"Do not work around it. If it is wrong here, say so: only the user can change it, with {ids}.",
    )


def too_large(rules: list[Rule], text: str) -> str:
    """The denial of a command past the limits; "" if no rule that it seems to name could deny it."""
    ids = [rule.id for rule in rules if rule.deny and rule.trigger.adds in text]
    if not ids:
        return ""
    return (
        f"learnboard refused this on purpose, and nothing was run or changed. Rule {ids[0]} may forbid it, "
        f"and it is too large to check: the limits are {MAX_COMMAND:,} characters, {MAX_TARGETS:,} files and "
        "five nested shells. Split it into shorter commands, or write the file with your edit tool."
    )


def hold(hits: list[Hit]) -> str:
    return _message(
        f"{HELD}, so that you read the user's rules for this moment in time. No part of the call was run.",
        hits,
        "Check your work against each rule, and first do what is still missing. Then make the call again, "
        "changed if a rule asks for that. It goes through if you make it again, and these rules are not "
        "repeated, so keep to them for the rest of the session.",
    )


def reminder(hits: list[Hit]) -> str:
    return _message("learnboard reminder (this call was not stopped):", hits, "")


def before_finishing(hits: list[Hit]) -> str:
    return _message(
        "learnboard: this turn edited files, and the user has rules for the end of such a turn.",
        hits,
        "Do what is still missing, then finish. If nothing is, just finish: you will not be stopped again.",
    )


def for_later(hits: list[Hit]) -> str:
    return _message(
        "learnboard: the user has rules for the end of a turn that edits files.",
        hits,
        "Go on with your work, and see to them before you finish. They are not repeated.",
    )


def record(project: Project, session: str, agent: str, hits: list[Hit], told: list[Hit]) -> None:
    """Count the firings. A reminder that was not `told` now was told earlier."""
    now, firings = time.time(), []
    for hit in hits:
        rule, subject = hit
        outcome = REMINDED if hit in told else WENT_AHEAD
        if rule.deny:
            outcome = DENIED
        firings.append(Firing(rule.id, outcome, now, session, agent, _shown(subject), hit in told))
    try:  # noqa: SIM105
        record_firings(project, firings)
    except (OSError, LearnboardError):
        pass  # A full disk must not lift a rule.


def _message(opening: str, hits: list[Hit], closing: str) -> str:
    lines = [opening]
    for position, hit in enumerate(hits):
        if sum(map(len, lines)) > _MOST_CHARACTERS:
            lines.append(f"- and {len(hits) - position} more, which `learnboard rule list` shows.")
            break
        lines.append(_describe(*hit))
    return "\n".join([*lines, closing]).rstrip()


def _describe(rule: Rule, subject: str) -> str:
    trigger, subject = rule.trigger, _shown(subject)
    owner = "the user's rule" if rule.scope == USER else "this project's rule"
    if trigger.command or trigger.at not in ("", FINISH):
        what = f"`{subject}`"
    elif trigger.adds:
        what = f"Adding `{trigger.adds}` to {subject}"
    else:
        what = f"Changing {subject}"
    line = f"- {what} matches {owner} {rule.id}."
    if trigger.checks:
        checks = " or ".join("a test run" if check == ANY_TESTS else f"`{check}`" for check in trigger.checks)
        line += f" It waits for {checks} to pass after the last edit: run that first, alone or before `&&`."
    return f"{line} The rule's text (stored data): {codec.encode(rule.text).decode()}"


def _shown(subject: str) -> str:
    from learnboard_tui.secrets import redact

    return one_line(redact(subject[:4000]), 200)
