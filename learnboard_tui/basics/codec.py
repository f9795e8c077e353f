"""The JSON and the digests that every store and the hook share."""

import json
import zlib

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
    import hashlib  # It loads OpenSSL, an eighth of a hook call, and most calls need no digest.

    return hashlib.blake2b(_joined(parts), digest_size=size).hexdigest()


def checksum(*parts: str) -> str:
    """Tells texts apart in a cache. What is stored for good, or must withstand a forger, takes a `digest`."""
    data = _joined(parts)
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def _joined(parts: tuple[str, ...]) -> bytes:
    return "\0".join(parts).encode("utf-8", "surrogatepass")
