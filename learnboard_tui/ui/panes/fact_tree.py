"""A fact's neighbours, and theirs, as the rows of a tree."""

from __future__ import annotations

from typing import NamedTuple

from rich.text import Text

from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.model import Fact, Neighbour
from learnboard_tui.ui.panes.fact_text import claim

_MAX_BRANCHES = 30
_MAX_TWIGS = 3
_TONES = {"conflicts": "bad", "supersedes": "warn", "related": "muted"}


class Branch(NamedTuple):
    """One row in the tree of a fact's neighbours."""

    guide: str
    parent: str
    neighbour: Neighbour

    @property
    def fact(self) -> Fact:
        return self.neighbour.fact


def grow(facts: Facts, fact_id: str) -> list[Branch]:
    """Two levels, with each fact once."""
    near = facts.neighbours(fact_id)[:_MAX_BRANCHES]
    seen = {fact_id, *(neighbour.fact.id for neighbour in near)}
    rows = []
    for neighbour in near:
        last = neighbour is near[-1]
        rows.append(Branch("└ " if last else "├ ", fact_id, neighbour))
        twigs = [far for far in facts.neighbours(neighbour.fact.id) if far.fact.id not in seen][:_MAX_TWIGS]
        seen.update(twig.fact.id for twig in twigs)
        rows += [
            Branch(("  " if last else "│ ") + ("└ " if twig is twigs[-1] else "├ "), neighbour.fact.id, twig)
            for twig in twigs
        ]
    return rows


def branch_text(branch: Branch) -> Text:
    relation = (f"{branch.neighbour.relation} ", _TONES[branch.neighbour.kind])
    return Text.assemble((branch.guide, "faint"), relation, claim(branch.fact))
