"""The masking that every record of a session passes on its way to disk. Light, for the hook."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from typing import Any

GENERATION = 2
"""Raise it when the detector learns to find more. What is stored is then masked again, once."""

IDS = ("id", "session", "agent", "call")
"""Rows are joined by these, and a client's ids can look random."""

_SHORTEST_SPREAD = 6
# A password such as `postgres` also names programs and files.
_SHORTEST_SPREAD_WORD = 12


def masked_record(record: Any, exact: Collection[str] = IDS) -> Any:
    """Lists and dicts with all their texts masked, but for what stands under the `exact` keys.

    A secret that one text gives away is masked in all, as when an error repeats a command's password.
    """
    texts: dict[str, str] = {}
    _mapped(record, exact, lambda text: texts.setdefault(text, text))
    return _mapped(record, exact, _masked_together(texts).__getitem__) if any(texts) else record


def without_secrets_of(command: str, output: str) -> str:
    """A command's output may repeat its password, with nothing there to give it away."""
    from learnboard_tui.secrets import secrets_in

    return without(secrets_in(command), output)


def _masked_together(texts: Iterable[str]) -> dict[str, str]:
    from learnboard_tui.secrets import redact, secrets_in

    masked = {text: redact(text) for text in texts}
    found = {secret for text in masked if masked[text] != text for secret in secrets_in(text)}
    return {text: without(found, each) for text, each in masked.items()} if found else masked


def without(secrets: Iterable[str], text: str) -> str:
    """The text with these secrets masked wherever they stand."""
    from learnboard_tui.secrets import MASK

    for secret in sorted([each for each in secrets if each in text], key=len, reverse=True):
        if len(secret) >= (_SHORTEST_SPREAD_WORD if secret.isalpha() else _SHORTEST_SPREAD):
            text = text.replace(secret, MASK)
    return text


def _mapped(value: Any, exact: Collection[str], change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: item if key in exact else _mapped(item, exact, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(item, exact, change) for item in value]
    return change(value) if isinstance(value, str) else value
