"""Where a session stands, and its last words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.sessions import records, signs
from learnboard_tui.sessions.handoff import ENDINGS
from learnboard_tui.sessions.records import Session
from learnboard_tui.sessions.steps import QUESTION, REPLY
from learnboard_tui.ui.text.prose import Paragraph, inline, joined, markdown, plain, section, verbatim
from learnboard_tui.ui.text.step_text import result, step_line

if TYPE_CHECKING:
    from learnboard_tui.sessions.summary import Summary

LIVE = {
    signs.ASKING: ("? asking", "warn"),
    signs.WORKING: ("● working", "heading"),
    signs.IDLE: ("○ idle", "primary"),
}
_STOPS = {
    records.INTERRUPTED: ("■ stopped", "muted"),
    records.LIMITED: ("■ limit", "warn"),
    records.BROKEN: ("■ error", "warn"),
}
_OUTCOMES = {records.PASSED: ("✓ passed", "good"), records.FAILED: ("✗ failed", "bad")}
_SPOKEN = (REPLY, QUESTION)


def state(session: Session) -> Text:
    """What it does now, or else how it ended."""
    look = LIVE.get(session.state) or _STOPS.get(session.ending) or _OUTCOMES.get(session.outcome)
    return Text(*look) if look else Text()


def how_it_ended(session: Session) -> str:
    return ENDINGS.get(session.ending, "") if session.state == signs.ENDED else ""


def last_words(summary: Summary) -> Text:
    """The last that was said or done, on one line."""
    steps = [*summary.talk, *summary.actions]
    return step_line(steps[-1], summary.session.cwd) if steps else Text()


def question_lines(question: str, *, low: bool) -> list[Paragraph]:
    lines = verbatim(question, "warn") if question else []
    lines.append(Paragraph("Answer in its own window.", tone="muted"))
    return lines if low else section("It asks", lines)


def ending(summary: Summary, *, low: bool) -> list[Paragraph]:
    """The last exchange, the last check and the files. In a `low` area each takes one line."""
    session, check = summary.session, summary.check
    typed = [step for step in summary.talk if step.kind not in _SPOKEN][-1:]
    spoken = [step for step in summary.talk if step.kind in _SPOKEN][-1:]
    talk: list[Paragraph] = []
    for step in (each for each in summary.talk if each in (*typed, *spoken)):
        if step in typed:
            talk.append(Paragraph(inline(step.text, "bold"), Text("❯ ", "heading"), wraps=not low))
        elif low:
            talk.append(Paragraph(inline(step.text), Text("· ", "muted")))
        else:
            talk += markdown(step.text)
    talk = talk or [Paragraph(inline(summary.goal, "bold"), Text("❯ ", "heading"))]
    steps = [Paragraph(step_line(step, session.cwd), wraps=False) for step in summary.actions]
    checked = []
    if check:
        lead = Text.assemble(result(check), " ")
        checked = [Paragraph(step_line(check, session.cwd), lead, wraps=False)]
    if low:
        return [*checked, *talk, *steps]
    if check and check.verdict == records.FAILED and check.output:
        checked += verbatim(check.output, "bad")[:4]
    files = [Paragraph(joined([plain(file.name, "code"), file.since])) for file in summary.files[:8]]
    return [
        *section("Last check", checked),
        *section("Last words", talk + steps),
        *section("Files edited", files),
    ]
