"""JSON and hashes straight from the C modules.

Importing `json` (which brings `re`) and `hashlib` (which brings OpenSSL) would add half to a hook call.
Those modules are private to CPython, so the public ones stand by.
"""

from __future__ import annotations

try:
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _refuse(constant: str) -> None:
    raise ValueError("not JSON")


class _Options:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_constant = staticmethod(_refuse)
    parse_float = float
    parse_int = int


try:
    from _json import encode_basestring, make_scanner

    _scan: Callable[[str, int], tuple[Any, int]] = make_scanner(_Options())  # type: ignore[arg-type]
except (ImportError, AttributeError, TypeError):
    from json import JSONDecoder
    from json.encoder import encode_basestring

    _scan = JSONDecoder(parse_constant=_refuse).raw_decode


def decode(data: bytes | str) -> Any:
    """Like `json.loads`, with a BOM allowed and NaN refused. Raises only ValueError."""
    text = (data if isinstance(data, str) else data.decode("utf-8", "replace")).strip("\ufeff \t\r\n")
    try:
        value, end = _scan(text, 0)
    except (StopIteration, RecursionError, SystemError):
        # The scanner raises SystemError for bad syntax while `json` is not imported.
        raise ValueError("not JSON") from None
    if end != len(text):
        raise ValueError("not JSON")
    return value


def encode(value: object) -> bytes:
    """One line of compact UTF-8 JSON. A lone surrogate becomes a question mark."""
    return _encode(value).encode("utf-8", "replace")


def _encode(value: object) -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, dict):
        return "{" + ",".join([f"{_encode(key)}:{_encode(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join([_encode(item) for item in value]) + "]"
    return "null" if value is None else repr(value).lower()


def digest(*parts: str, size: int = 8) -> str:
    return blake2b("\0".join(parts).encode("utf-8", "surrogatepass"), digest_size=size).hexdigest()
