"""Masking one of our private files, of text or of JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.redaction import masked_record
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.project import keep
from learnboard_tui.secrets import redact

Job = tuple[str, Callable[[bool], bool]]
"""A store's name, and a call that says whether it holds a secret. Given True, it also masks it."""


def mask_file(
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
            if now == old:
                data = new
            elif old.endswith(b"\n") and now.startswith(old):
                data = new + mask(now[len(old) :])
            else:
                data = mask(now)
            write_atomic(path, data, private=True)
            keep(str(path))
    return new != old


def masked_text(data: bytes) -> bytes:
    """The text with its secrets masked, in the encoding that it came in. Every other byte stays."""
    decoded = decode(data, "")
    if not decoded.problem:
        masked = redact(decoded.raw)
        return data if masked == decoded.raw else decoded.encode(masked)
    return redact(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")


def masked_lines(data: bytes) -> bytes:
    """Mask JSON Lines. The rows go together, since one may give away a secret that stands in another."""
    lines = data.split(b"\n")
    rows = list(map(_parsed, lines))
    for number, masked in enumerate(masked_record(rows)):
        if masked is None:
            lines[number] = masked_text(lines[number])
        elif masked != rows[number]:
            lines[number] = codec.encode(masked)
    return b"\n".join(lines)


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
