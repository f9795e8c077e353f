"""The JSON and the digests that every store and the hook share."""

import json
from hashlib import blake2b

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


_DECODER = json.JSONDecoder(parse_constant=_refuse)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def decode(data: bytes | str) -> "Any":
    """Like `json.loads`, with a BOM allowed and NaN refused. Raises only ValueError."""
    text = data if isinstance(data, str) else data.decode("utf-8", "replace")
    try:
        return _DECODER.decode(text.strip("\ufeff \t\r\n"))
    except RecursionError:
        raise ValueError("JSON is nested too deeply") from None


def encode(value: object) -> bytes:
    """One line of compact UTF-8 JSON. A lone surrogate becomes a question mark."""
    return _ENCODER.encode(value).encode("utf-8", "replace")


def digest(*parts: str, size: int = 8) -> str:
    return blake2b("\0".join(parts).encode("utf-8", "surrogatepass"), digest_size=size).hexdigest()
