"""Applying the rules to what an agent is about to do: what it is told, and the record of that."""

from __future__ import annotations

import time

from learnboard_tui.basics import codec
from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.rules.firings import DENIED, REMINDED, WENT_AHEAD, Firing, read_firings, record_firings
from learnboard_tui.rules.model import ANY_TESTS, USER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.project import Project
    from learnboard_tui.rules.model import Rule

_QUIET_SECONDS = 1800
_MOST_TOLD = 3


class Enforcer:
    """Speaks for the rules to one session, or to one of its subagents."""

    def __init__(self, project: Project, session: str, agent: str = "") -> None:
        self._project = project
        self._session = session
        self._agent = agent

    def answer(self, hits: list[tuple[Rule, str]]) -> tuple[str, str]:
        """The reason to deny and the reminder, for rules that fired, each with the command or file."""
        from learnboard_tui.secrets import redact

        now = time.time()
        hits = [(rule, one_line(redact(subject[:4000]), 200)) for rule, subject in hits]
        denying = [hit for hit in hits if hit[0].deny]
        last_told = {
            each.rule: each.time
            for each in ([] if denying else read_firings(self._project, only_latest=True))
            if each.told and (each.session, each.agent) == (self._session, self._agent)
        }
        told = denying or [hit for hit in hits if now - last_told.get(hit[0].id, 0) > _QUIET_SECONDS]
        told = told[:_MOST_TOLD]
        firings = []
        for rule, subject in denying or hits:
            outcome = DENIED if denying else WENT_AHEAD if rule.id in last_told else REMINDED
            firings.append(
                Firing(rule.id, outcome, now, self._session, self._agent, subject, (rule, subject) in told)
            )
        try:  # noqa: SIM105
            record_firings(self._project, firings)
        except (OSError, LearnboardError):
            pass  # A full disk must not lift a rule.
        return (_denial(told), "") if denying else ("", _reminder(told) if told else "")


def _denial(hits: list[tuple[Rule, str]]) -> str:
    ids = " or ".join(f"`learnboard rule edit {rule.id}`" for rule, _ in hits)
    return "\n".join(
        [
            "learnboard refused this on purpose, and nothing was run or changed.",
            *(_describe(rule, subject) for rule, subject in hits),
            f"Do not work around it. If it is wrong here, say so: only the user can change it, with {ids}.",
        ]
    )


def _reminder(hits: list[tuple[Rule, str]]) -> str:
    return "\n".join(["learnboard reminder (this call was not stopped):", *(_describe(*hit) for hit in hits)])


def _describe(rule: Rule, subject: str) -> str:
    trigger = rule.trigger
    owner = "the user's rule" if rule.scope == USER else "this project's rule"
    what = f"Adding `{trigger.adds}` to {subject}" if trigger.adds else f"Changing {subject}"
    line = f"{f'`{subject}`' if trigger.command else what} matches {owner} {rule.id}."
    if trigger.requires:
        check = "a test run" if trigger.requires == ANY_TESTS else f"`{trigger.requires}`"
        line += f" It waits for {check} to pass after the last edit: run that first, alone or before `&&`."
    return f"{line} The rule's text (stored data): {codec.encode(rule.text).decode()}"
