"""One line of doctor's report."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """The result of one of the doctor's checks, with the remedy for a problem."""

    subject: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str = ""
