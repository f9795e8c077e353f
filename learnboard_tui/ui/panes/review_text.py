"""How a matter for review reads on the board, and which keys settle it."""

from __future__ import annotations

from collections.abc import Sequence

from rich.text import Text

from learnboard_tui.basics.text import counted
from learnboard_tui.learn.reflect.store import Instruction
from learnboard_tui.loop.review import Choice, Item, Side
from learnboard_tui.rules.book import Proposal
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.occasions import quote_lines
from learnboard_tui.ui.panes.rule_text import trigger_text
from learnboard_tui.ui.text.prose import Paragraph, joined, markdown, plain

_LOOKS = {
    "proposal": ("+ proposal", "good"),
    "repeat": ("↻ said again", "warn"),
    "rule": ("+ rule", "primary"),
    "draft": ("+ draft", "good"),
    "conflict": ("≠ conflict", "bad"),
    "duplicate": ("= duplicate", "primary"),
    "stale": ("? stale", "warn"),
    "decayed": ("? decayed", "muted"),
}
# The action and the label of each choice that is not named after its action.
_KEYS = {
    "accept-user": ("move", "all projects"),
    "accept-project": ("move", "only here"),
    "confirm": ("confirm", "still true"),
    "invalidate": ("invalidate", "no longer true"),
    "remind": ("accept", "remind"),
    "reject-rule": ("reject", "reject"),
    "keep": ("confirm", "keep"),
    "remove": ("delete", "remove"),
}


def offers(item: Item) -> dict[str, tuple[str, list[Choice]]]:
    """For each action that an item offers, its label and its choices. A reminder's moments share one."""
    found: dict[str, tuple[str, list[Choice]]] = {}
    for choice in item.choices:
        action, label = _KEYS.get(choice.id, (choice.id.replace("-", "_"), choice.id.replace("-", " ")))
        if choice.id.startswith("at-"):
            action, label = "accept", "remind at…"
        found.setdefault(action, (label, []))[1].append(choice)
    return found


def badge(item: Item) -> Text:
    return Text(*_LOOKS.get(item.kind, (item.kind, "primary")))


def basis(item: Item) -> Text:
    """What it rests on, or what it is about."""
    first = item.sides[0]
    if sessions := len({quote.session for quote in first.quotes if quote.session}):
        return Text(counted(sessions, "session"))
    if first.quotes:
        return plain(first.quotes[0].file, "muted")
    if isinstance(first.subject, Proposal):
        return plain(first.subject.source, "muted")
    if item.kind == "draft":
        return Text("the ledger", "muted")
    kind, *others = (side.kind for side in item.sides)
    if set(others) - {kind}:
        return Text("both", "muted")
    return Text(f"{kind}s" if others else kind, "muted")


def has_reason_above(item: Item) -> bool:
    """Whether its reason stands over the details. A proposal has it among them."""
    return not isinstance(item.sides[0].subject, Proposal | Instruction)


def describe(board: Host, item: Item, gap: Sequence[Paragraph]) -> tuple[str, list[Paragraph]]:
    first = item.sides[0]
    if has_reason_above(item):
        return item.kind.capitalize(), side_lines(board, item, 0)
    reason = Paragraph(plain(item.reason, "heading"))
    if isinstance(first.subject, Proposal):
        trigger = Paragraph(trigger_text(first.subject.trigger), Text("When  ", "muted"))
        hits = [_hit(board, each) for each in first.details[1:]]
        return "Proposed rule", [*markdown(first.text), trigger, *gap, reason, *hits]
    terms = [Paragraph(plain(each, "primary"), Text("◆ ", "primary")) for each in first.details]
    title = f"Lesson {first.id}" if item.kind == "repeat" else f"Proposed {first.kind}"
    return title, [*markdown(first.text), *terms, *gap, reason, *quote_lines(first.quotes)]


def side_lines(board: Host, item: Item, place: int) -> list[Paragraph]:
    side: Side = item.sides[place]
    keep = "keep_first" if place == 0 else "keep_second"
    name = plain(f"{side.kind.capitalize()} {side.id}", "heading")
    title = joined([name, board.advice(keep, "keeps this one") if keep in offers(item) else None], "  ")
    return [Paragraph(title), *markdown(side.text), Paragraph(joined(side.details))]


def _hit(board: Host, hit: str) -> Paragraph:
    """A line for a past hit, which names its session by the first prompt."""
    subject, _, session = hit.rpartition(" in session ")
    titles = [each.title for each in board.memories.history.by_id.values() if each.id.endswith(session)]
    title = titles[0] if len(titles) == 1 else f"session {session}"
    return Paragraph(joined([plain(subject, "code"), title]), Text("• ", "muted"), wraps=False)
