"""Looking a setting up in a client's files. One that cannot be read says nothing."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from learnboard_tui.agents.install.jsonc import JsoncDocument
from learnboard_tui.agents.install.toml_document import TomlDocument
from learnboard_tui.basics.decoding import read_text

_MAX_BYTES = 256 << 20


def setting(path: str, *keys: str) -> Any:
    """The value under these keys in a JSON or TOML file, or None."""
    try:
        text = read_text(path, _MAX_BYTES)
        value = (TomlDocument if path.endswith(".toml") else JsoncDocument)(text).value
    except ValueError:
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(path: str, *keys: str) -> list[str]:
    values = setting(path, *keys)
    return [each for each in values if isinstance(each, str)] if isinstance(values, list) else []


def set_to(wanted: bool, nearest_first: Iterable[str], *keys: str) -> str:
    """The first file that has this switch, if it has it at `wanted`; else empty."""
    for path in nearest_first:
        if isinstance(value := setting(path, *keys), bool):
            return path if value is wanted else ""
    return ""
