"""The shape of a matter that waits for the person's decision."""

from __future__ import annotations

from typing import NamedTuple

from learnboard_tui.learn.reflect.store import Instruction, Quote
from learnboard_tui.memory.model import Fact
from learnboard_tui.notebook.model import Entry
from learnboard_tui.rules.book import Proposal


class Choice(NamedTuple):
    """One way to settle a review item."""

    id: str
    key: str
    """What `learnboard review` takes at a terminal: unique among an item's choices, and never q, s or u."""
    label: str


class Side(NamedTuple):
    """A lesson, suggestion, fact or proposed rule that a review item is about."""

    kind: str
    """`lesson`, `suggestion`, `fact` or `rule`."""
    id: str
    text: str
    details: tuple[str, ...]
    """Short phrases about it, such as `high confidence` and `5 sessions`."""
    subject: Entry | Fact | Proposal | Instruction
    """As it was read."""
    quotes: tuple[Quote, ...] = ()
    """The person's words that it rests on."""


class Item(NamedTuple):
    """One matter that waits for the user's decision."""

    kind: str
    """One of `review.KINDS`."""
    key: str
    """The same for as long as the item waits."""
    reason: str
    sides: tuple[Side, ...]
    """One, or two with the older first."""
    choices: tuple[Choice, ...]

    def to_json(self) -> dict[str, object]:
        sides = [{"kind": s.kind, "id": s.id, "text": s.text, "details": s.details} for s in self.sides]
        data = self._asdict() | {"sides": sides, "choices": [choice.id for choice in self.choices]}
        first = self.sides[0]
        if isinstance(first.subject, Instruction):
            data |= {"text": first.text, "quotes": [quote.to_json() for quote in first.quotes]}
            data |= {"sessions": first.subject.sessions, "trigger": first.subject.trigger or None}
        return data
