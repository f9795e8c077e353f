"""What the person said of each lesson, and how often they still repeat themselves."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from learnboard_tui.learn.reflect.store import ACCEPTED, REJECTED, Instruction, Instructions
from learnboard_tui.notebook.entry_identity import locate
from learnboard_tui.notebook.model import Entry
from learnboard_tui.project import Project


def shown_instructions(project: Project) -> list[Instruction]:
    """The instructions, with only the quotes that may be shown. A setting in doubt hides those."""
    instructions = Instructions.of(project).read().values()
    if not instructions:
        return []
    from learnboard_tui.secrets import redact
    from learnboard_tui.sessions.store import Sessions

    quoted = {quote.session for each in instructions for quote in each.quotes}
    sessions = {session.id for session in Sessions(project).every(quoted)}
    shown = []
    for each in instructions:
        if quotes := [quote for quote in each.quotes if quote.file or quote.session in sessions]:
            # Masked again, as a `.env` file may have gained a value since.
            masked = tuple(quote._replace(text=redact(quote.text)) for quote in quotes)
            shown.append(each._replace(text=redact(each.text), quotes=masked))
    return shown


def by_lesson(instructions: Iterable[Instruction], lessons: Sequence[Entry]) -> dict[str, Instruction]:
    """The accepted instructions, by the id that their lesson has today."""
    marked = {
        each.decision.lesson: each
        for each in instructions
        if each.decision.status == ACCEPTED and each.decision.lesson
    }
    found = locate(marked, lessons)
    return {found[mark].id: each for mark, each in marked.items() if mark in found}


def repeated_prompts(instructions: Iterable[Instruction]) -> set[str]:
    """The keys of the prompts that say what an earlier session said, or what a lesson already held."""
    keys = set()
    for each in instructions:
        typed = [quote for quote in each.quotes if quote.session]
        if each.decision.status != REJECTED:
            keys |= {quote.prompt for quote in typed if quote.session != typed[0].session}
            keys |= {quote.prompt for quote in each.said_again}
    return keys
