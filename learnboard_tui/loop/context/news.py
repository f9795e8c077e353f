"""The part of a briefing that a resumed session has not been told."""

from __future__ import annotations

import re
from collections.abc import Container

from learnboard_tui.basics.codec import checksum

# These change from one briefing to the next, and are no news.
_COUNT_OR_AGE = r"\d[\d,]* sessions?\b|\([^()\n]{0,20}(?:ago|just now)\b"
_NEWS = "This is new or has changed since the earlier briefing."


def line_keys(briefing: str) -> list[str]:
    """For each line, a key that its counts and ages do not change."""
    steady = re.sub(_COUNT_OR_AGE, "", briefing).replace("(", " ").replace(")", " ").replace(",", " ")
    return [checksum("line", " ".join(line.split())) for line in steady.split("\n")]


def what_is_new(briefing: str, told: Container[str]) -> str:
    """The entries whose keys were not `told`, under their headings. All of it if there was no briefing."""
    title, *blocks = briefing.split("\n\n")
    if _key(title) not in told:
        return briefing
    news = []
    for heading, *lines in (block.split("\n") for block in blocks):
        if fresh := [line for line in lines if line.startswith("- ") and _key(line) not in told]:
            news.append("\n".join([heading, *fresh]))
    return "\n\n".join([f"{title} {_NEWS}", *news]) if news else ""


def _key(line: str) -> str:
    return line_keys(line)[0]
