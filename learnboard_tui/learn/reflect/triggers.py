"""A proposal's trigger, read as a rule's is."""

from __future__ import annotations

from learnboard_tui.basics.text import one_line
from learnboard_tui.rules.file import rule_from
from learnboard_tui.rules.model import PROJECT, TRIGGER_KEYS, RuleError, Trigger
from learnboard_tui.secrets import redact


def trigger_from(fields: object) -> Trigger:
    """Raises a LearnboardError if it is unusable."""
    if not isinstance(fields, dict):
        raise RuleError(f"It must be an object with some of {', '.join(TRIGGER_KEYS)}.")
    for key in fields.keys() - TRIGGER_KEYS:
        raise RuleError(f"It has no `{one_line(redact(key), 40)}`; it takes {', '.join(TRIGGER_KEYS)}.")
    given = {key: value for key, value in fields.items() if value}
    return rule_from({**given, "text": "proposed"}, "", PROJECT).trigger
