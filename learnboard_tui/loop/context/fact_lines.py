"""The facts for a briefing."""

from __future__ import annotations

from learnboard_tui.loop.context.loaded_text import LoadedText
from learnboard_tui.memory.stores.hook_reader import HookFactReader, QuickFact
from learnboard_tui.project import Project

_MAX_FACTS = 60
_MAX_WORDINGS = 2


def briefed_facts(
    project: Project, now: float, loaded: LoadedText, only_own: bool
) -> tuple[list[QuickFact], int, int]:
    """The facts to tell, the best first; and how many there are to tell, with their characters."""
    with HookFactReader(project, now, only_own=only_own) as store:
        count, size = store.totals()
        trusted = store.trusted(_MAX_FACTS * (4 if loaded.text else 1))
        fresh = [fact for fact in trusted if not loaded.holds(fact.text)]
        told: dict[str, QuickFact] = {}
        for fact in fresh[:_MAX_FACTS]:
            if not _is_repeat(store, fact, told):
                told[fact.id] = fact
        return store.with_corrections(list(told.values())), count - len(trusted) + len(fresh), size


def _is_repeat(store: HookFactReader, fact: QuickFact, told: dict[str, QuickFact]) -> bool:
    wordings = [other.text for other in store.look_alikes(fact.id) if other.id in told]
    if len(wordings) < _MAX_WORDINGS:
        return False
    from learnboard_tui.memory.search.duplicates import adds_specifics

    return not adds_specifics(fact.text, " ".join(wordings))
