"""Taking values out of a transcript's rows. No format is documented, so a value may be of any type."""

from __future__ import annotations

import re
from datetime import datetime
from typing import Any

from jiter import from_json

Row = dict[str, Any]

_ESCAPE = rb"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f].."


def parsed(data: bytes | str) -> Row | None:
    """The JSON object, or None if it is anything else."""
    data = data.encode() if isinstance(data, str) else data
    try:
        row = from_json(data, cache_mode="keys")
    except ValueError:
        # Clients cut text in the middle of a character.
        whole = data.decode("utf-8-sig", "replace").encode()
        try:
            row = from_json(re.sub(_ESCAPE, lambda escape: escape[1] or b"?", whole))
        except ValueError:
            return None
    return row if type(row) is dict else None


def table(value: Any) -> Row:
    return value if type(value) is dict else {}


def string(value: Any) -> str:
    return value if type(value) is str else ""


def first_string(row: Row, *names: str) -> str:
    """The text under the first of these names that has any."""
    for name in names:
        if value := row.get(name):
            return string(value)
    return ""


def number(value: Any) -> int | None:
    return value if type(value) is int and abs(value) < 1 << 40 else None


def text_of(content: Any) -> str:
    """The text of a string, or of a list of blocks."""
    if type(content) is list:
        return "\n".join([text for block in content if (text := string(table(block).get("text")))])
    return string(content)


def seconds(stamp: Any) -> float:
    try:
        return max(datetime.fromisoformat(stamp).timestamp(), 0)
    except (TypeError, ValueError, OverflowError, OSError):
        return 0
