"""Proposed rules as matters for review, each with its trial on history."""

from __future__ import annotations

from typing import NamedTuple

from learnboard_tui.basics.text import short_id
from learnboard_tui.errors import LearnboardError
from learnboard_tui.merging.links import linked_rules
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Change, Proposal, Rules
from learnboard_tui.rules.trial import PastWork, Trial, load_history

# The id, key and label of each `review.Choice`. The hook refuses these ids to an agent.
CHOICES = (
    ("remind", "a", "Accept as a reminder"),
    ("deny", "d", "Accept as a denial"),
    ("reject-rule", "r", "Reject"),
)
_EXAMPLES = 3


class ProposedRule(NamedTuple):
    """What a review item shows of a proposal."""

    proposal: Proposal
    reason: str
    details: tuple[str, ...]


def proposed_rules(project: Project, history: PastWork | None = None) -> list[ProposedRule]:
    """Those that would have fired most come first. History is read only if any waits."""
    proposals = Rules(project).proposals()
    if not proposals:
        return []
    history = history or _history(project)
    tried = [(each, history.trial(each.trigger) if history else None) for each in proposals]
    tried.sort(key=lambda pair: -len(pair[1].hits) if pair[1] else 0)
    return [_shown(*pair) for pair in tried]


def settle_rule(project: Project, proposal: Proposal, choice: str) -> Change:
    """`choice` is an id from CHOICES. `Rules.undo` takes the result back."""
    rules = linked_rules(project)
    return (
        rules.reject(proposal.id)
        if choice == "reject-rule"
        else rules.accept(proposal.id, deny=choice == "deny")
    )


def _shown(proposal: Proposal, trial: Trial | None) -> ProposedRule:
    outcome = trial.summary if trial else "could not be tried on history"
    hits = trial.hits[:_EXAMPLES] if trial else []
    details = (str(proposal.trigger), *(f"{hit.subject} in session {short_id(hit.session)}" for hit in hits))
    return ProposedRule(proposal, f"Proposed from {proposal.source}. It {outcome}.", details)


def _history(project: Project) -> PastWork | None:
    try:
        return load_history(project)
    except (LearnboardError, OSError):
        return None
