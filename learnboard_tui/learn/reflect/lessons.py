"""What the person said of each lesson, and how often they still repeat themselves."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from learnboard_tui.learn.reflect.store import ACCEPTED, REJECTED, Instruction, Instructions
from learnboard_tui.notebook.entry_identity import locate
from learnboard_tui.notebook.model import Entry
from learnboard_tui.project import Project


def shown_instructions(project: Project) -> list[Instruction]:
    """With only the quotes of sessions that may be shown. A setting in doubt hides, and erases nothing."""
    instructions = Instructions.of(project).read().values()
    if not instructions:
        return []
    from learnboard_tui.sessions.store import Sessions

    sessions = {session.id for session in Sessions(project).said()}
    shown = []
    for each in instructions:
        if quotes := tuple(quote for quote in each.quotes if quote.file or quote.session in sessions):
            shown.append(each._replace(quotes=quotes))
    return shown


def by_lesson(instructions: Iterable[Instruction], lessons: Sequence[Entry]) -> dict[str, Instruction]:
    """The accepted ones, by the id that their lesson has today."""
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
