"""One line of doctor's report."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    subject: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str = ""
