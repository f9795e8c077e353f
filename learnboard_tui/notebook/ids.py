"""The ids that a file gives its entries."""

from __future__ import annotations

import re
from collections.abc import Collection

from learnboard_tui.notebook.model import Entry

_LAST_NUMBER = re.compile(r"(.*?)(\d{1,9})(\D*)", re.DOTALL)


def own_id(entry: Entry) -> str:
    """The id that the file gives it, without the suffix that a repeated one is shown with."""
    written = entry.value("id").strip("*_`#[]-—–. ")
    return written if entry.id.startswith(written) else ""


def number_in(entry_id: str) -> int | None:
    """All its digits as one number, which puts ids of one pattern in order."""
    digits = re.sub(r"[^0-9]", "", entry_id[:40])
    return int(digits) if digits else None


def id_after(entry_id: str, taken: Collection[str]) -> str:
    """One more than the highest of its pattern."""
    found = _LAST_NUMBER.fullmatch(entry_id)
    prefix, number, suffix = found.groups() if found else (f"{entry_id}-", "1", "")
    others = (each for each in map(_LAST_NUMBER.fullmatch, taken) if each and each[1] == prefix)
    highest = max((int(each[2]) for each in others), default=int(number))
    return f"{prefix}{highest + 1:0{len(number)}}{suffix}"
