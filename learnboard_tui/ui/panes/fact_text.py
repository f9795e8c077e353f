"""How a fact is shown, with the tree of its neighbours."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from learnboard_tui.basics.text import ago
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.model import Event, Fact, Neighbour
from learnboard_tui.ui.text.prose import (
    Paragraph,
    inline,
    joined,
    meter,
    particulars,
    plain,
    section,
    stacked,
)
from learnboard_tui.ui.text.times import age_lead

_STATES = {
    "active": "good",
    "stale": "warn",
    "decayed": "warn",
    "invalidated": "bad",
    "superseded": "muted",
}
_MAX_BRANCHES = 30
_MAX_TWIGS = 3
_LINK_TONES = {"conflicts": "bad", "supersedes": "warn", "related": "muted"}


def status(fact: Fact) -> Text:
    return Text(fact.state, _STATES[fact.state])


def trust(fact: Fact) -> Text:
    tone = "good" if fact.confidence >= 0.5 else "warn"
    return meter(round(fact.confidence * 5), 5, tone if fact.status == "active" else "faint")


def claim(fact: Fact) -> Text:
    if fact.status == "active":
        return inline(fact.text)
    text = Text(inline(fact.text).plain, "muted")
    text.stylize("strike")
    return text


def short_scope(fact: Fact) -> str:
    """The scope for a column: of a path, only the last folder."""
    return f"{fact.scope.rpartition('/')[2]}/" if "/" in fact.scope else fact.scope


def details(fact: Fact, history: Sequence[Event], *, low: bool) -> list[Paragraph]:
    confidence, confirmed = f"{fact.confidence:.0%}", ago(time.time() - fact.confirmed)
    main = {
        "Status": status(fact),
        "Confidence": Text(f"{confidence} confidence", "muted")
        if low
        else joined([trust(fact), confidence], " "),
        "Scope": plain(fact.scope, "primary"),
        "Confirmed": Text(f"confirmed {confirmed}" if low else confirmed, "muted"),
    }
    more = [
        ("Reason", plain(fact.reason, "bad" if fact.status == "invalidated" else "")),
        *(("Stale", plain(phrase, "warn")) for phrase in fact.stale),
        *(
            ("" if place else "Evidence", plain(item.text, "code"))
            for place, item in enumerate(fact.evidence)
        ),
        ("Tags", plain(", ".join(fact.tags))),
    ]
    events = [
        Paragraph(joined([Text(event.action), event.author, event.detail]), age_lead(event.at))
        for event in reversed(history)
    ]
    return [*particulars(fact.text, main, more, low=low), *section("History", events, tight=low)]


class Branch(NamedTuple):
    """One row in the tree of a fact's neighbours."""

    guide: str
    parent: str
    neighbour: Neighbour

    @property
    def fact(self) -> Fact:
        return self.neighbour.fact


def grow(facts: Facts, fact_id: str) -> list[Branch]:
    """The rows of a fact's tree: two levels of neighbours, with each fact once."""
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


def branch_text(branch: Branch, *, low: bool) -> Text:
    """The relation and the fact: on one line in a `low` area, and else on two."""
    relation = Text.assemble(
        (branch.guide, "faint"), (f"{branch.neighbour.relation} ", _LINK_TONES[branch.neighbour.kind])
    )
    if low:
        return stacked(relation + claim(branch.fact))
    stem = branch.guide.replace("├", "│").replace("└", " ")
    return stacked(relation, Text.assemble((stem, "faint"), claim(branch.fact)))
