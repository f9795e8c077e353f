"""Parsing TOML that may have come with a clone."""

from __future__ import annotations

import re
import tomllib
from typing import Any

_DEEP_KEY = r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){40}"""


def parse_toml(text: str) -> dict[str, Any]:
    """The text's table. Whatever is wrong with it raises ValueError, and soon."""
    # The parser's time grows with the square of a dotted key's length.
    if re.search(_DEEP_KEY, text):
        raise ValueError("a key is too long, with over 40 parts")
    try:
        table = tomllib.loads(text)
        fits = _fits(table)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except ValueError as error:
        if isinstance(error, tomllib.TOMLDecodeError):
            raise
        fits = False
    if not fits:
        raise ValueError("a number is too large")
    return table


def _fits(value: object) -> bool:
    """Whether each integer has TOML's 64 bits. Python reads longer ones, which it then cannot print."""
    if isinstance(value, dict | list):
        return all(map(_fits, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, int) or value.bit_length() <= 64
