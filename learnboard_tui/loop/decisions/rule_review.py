"""Proposed rules as matters for review, each with its trial on history."""

from __future__ import annotations

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import short_id
from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop.decisions.items import Choice, Item, Side
from learnboard_tui.loop.decisions.steps import Outcome, Steps
from learnboard_tui.merging.links import linked_rules
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Proposal, Rules
from learnboard_tui.rules.trial import Trial, load_history

_REMIND = Choice("remind", "a", "Accept as a reminder")
_DENY = Choice("deny", "d", "Accept as a denial")
_REJECT = Choice("reject-rule", "r", "Reject")
_EXAMPLES = 3


def rule_items(project: Project) -> list[Item]:
    """The proposed rules, those that would have fired most first. History is read only if any waits."""
    proposals = Rules(project).proposals()
    if not proposals:
        return []
    try:
        history = load_history(project)
    except (LearnboardError, OSError):
        return [_item(each, None) for each in proposals]
    tried = [(each, history.trial(each.trigger)) for each in proposals]
    return [_item(*pair) for pair in sorted(tried, key=lambda pair: -len(pair[1].hits))]


def settle_rule(steps: Steps, proposal: Proposal, choice: Choice) -> Outcome:
    rules = linked_rules(steps.project)
    if choice == _REJECT:
        change = steps.take(rules.reject(proposal.id))
    else:
        change = steps.take(rules.accept(proposal.id, deny=choice == _DENY))
    return steps.outcome(change.summary, "rule", change.id)


def _item(proposal: Proposal, trial: Trial | None) -> Item:
    outcome = trial.summary if trial else "could not be tried on history"
    hits = trial.hits[:_EXAMPLES] if trial else []
    details = (str(proposal.trigger), *(f"{hit.subject} in session {short_id(hit.session)}" for hit in hits))
    side = Side("rule", proposal.id, proposal.text, details, proposal)
    reason = f"Proposed from {proposal.source}. It {outcome}."
    return Item("rule", digest("rule", proposal.id, size=4), reason, (side,), (_REMIND, _DENY, _REJECT))
