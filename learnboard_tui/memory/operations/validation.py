"""Checking what is about to be stored."""

from __future__ import annotations

from collections.abc import Iterable

from learnboard_tui.basics.text import encodable
from learnboard_tui.memory.errors import FactError
from learnboard_tui.secrets import refuse_secrets

MAX_BYTES = 16 * 1024
MAX_ITEMS = 50


def clean_text(text: str, what: str = "fact", most_bytes: int = MAX_BYTES) -> str:
    """The text as it will be stored: trimmed, and without what a database cannot hold."""
    text = encodable(text.strip()[: most_bytes + 1]).replace("\0", "␀")
    if not text.strip("\u200b\ufeff"):
        raise FactError(f"The {what} is empty; give some text.")
    if len(text.encode()) > most_bytes:
        raise FactError(f"The {what} is longer than {most_bytes:,} bytes; shorten or split it.")
    refuse_secrets(text)
    return text


def clean_list(items: Iterable[str], what: str, most_bytes: int) -> tuple[str, ...]:
    given = [item for item in dict.fromkeys(items) if item.strip()]
    if len(given) > MAX_ITEMS:
        raise FactError(f"The {what} list has more than {MAX_ITEMS} entries; give fewer.")
    return tuple(dict.fromkeys(clean_text(item, what, most_bytes) for item in given))
