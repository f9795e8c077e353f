"""How a fact is shown."""

from __future__ import annotations

import time
from collections.abc import Sequence

from rich.text import Text

from learnboard_tui.basics.text import age, ago
from learnboard_tui.memory.model import Event, Fact
from learnboard_tui.ui.text.prose import Paragraph, heading, inline, joined, labelled, markdown, meter, plain

_STATES = {
    "active": "good",
    "stale": "warn",
    "decayed": "warn",
    "invalidated": "bad",
    "superseded": "muted",
}


def status(fact: Fact) -> Text:
    return Text(fact.state, _STATES[fact.state])


def trust(fact: Fact) -> Text:
    tone = "faint" if fact.status != "active" else "good" if fact.confidence >= 0.5 else "warn"
    return meter(round(fact.confidence * 5), 5, tone)


def claim(fact: Fact) -> Text:
    if fact.status == "active":
        return inline(fact.text)
    text = Text(inline(fact.text).plain, "muted")
    text.stylize("strike")
    return text


def short_scope(fact: Fact) -> str:
    """A path's last folder says more than the `project/` that they all start with."""
    return f"{fact.scope.rpartition('/')[2]}/" if "/" in fact.scope else fact.scope


def details(fact: Fact, history: Sequence[Event]) -> list[Paragraph]:
    now = time.time()
    summary = joined(
        [
            status(fact),
            f"{fact.confidence:.0%} confidence",
            plain(fact.scope, "primary"),
            f"confirmed {ago(now - fact.confirmed)}",
        ]
    )
    fields = labelled(
        [
            ("Reason", plain(fact.reason, "bad" if fact.status == "invalidated" else "")),
            *(("Stale", plain(phrase, "warn")) for phrase in fact.stale),
            *(("Evidence", plain(item.text, "code")) for item in fact.evidence),
            ("Tags", plain(", ".join(fact.tags))),
        ]
    )
    events = [
        Paragraph(
            joined([Text(event.action), event.author, event.detail]),
            Text(f"{age(now - event.at):>4}  ", "muted"),
        )
        for event in reversed(history)
    ]
    return [
        *markdown(fact.text),
        Paragraph(summary),
        *([Paragraph(), *fields] if fields else []),
        *([*heading("History"), *events] if events else []),
    ]
