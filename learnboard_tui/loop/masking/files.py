"""Masking one of our private files, of text or of JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

from learnboard_tui import codec
from learnboard_tui.files import write_atomic
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.project import keep
from learnboard_tui.secrets import MASK, redact, secrets_in

Job = tuple[str, Callable[[bool], bool]]
"""A store's name, and a call that says whether it holds a secret. Given True, it also masks it."""

# Rows are joined by these, and a client's ids can look random.
_IDS = ("id", "session", "agent", "call")


def replace(
    path: Path,
    mask: Callable[[bytes], bytes],
    apply: bool,
    lock: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    old = path.read_bytes()
    new = mask(old)
    if apply and new != old:
        # Masking a long log takes longer than a hook waits, so the lock covers only what came meanwhile.
        with lock():
            now = path.read_bytes()
            has_grown = old.endswith(b"\n") and now.startswith(old)
            data = new if now == old else new + mask(now[len(old) :]) if has_grown else mask(now)
            write_atomic(path, data, private=True)
            keep(str(path))
    return new != old


def masked_text(data: bytes) -> bytes:
    """In the encoding that it came in. Every other byte stays."""
    decoded = decode(data, "")
    if not decoded.problem:
        masked = redact(decoded.raw)
        return data if masked == decoded.raw else decoded.encode(masked)
    return redact(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")


def masked_lines(data: bytes) -> bytes:
    """A secret that one field gives away is masked in all: a check's key has its arguments sorted."""
    lines = data.split(b"\n")
    texts = {text for line in lines for text in _texts(_parsed(line))}
    holders = {text for text in texts if redact(text) != text}
    found = {secret for text in holders for secret in secrets_in(text) if len(secret) >= 8}
    secrets = sorted(found, key=len, reverse=True)

    @cache
    def mask(text: str) -> str:
        text = redact(text) if text in holders else text
        for secret in secrets:
            text = text.replace(secret, MASK)
        return text

    def masked_line(line: bytes) -> bytes:
        if (row := _parsed(line)) is None:
            return masked_text(line)
        return line if (masked := _masked(row, mask)) == row else codec.encode(masked)

    return b"\n".join(map(masked_line, lines))


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _masked(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: item if key in _IDS else _masked(item, mask) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, mask) for item in value]
    return mask(value) if isinstance(value, str) else value
