"""The ledger's part of a briefing: dead ends and walls, one line each."""

from __future__ import annotations

import time

from learnboard_tui.basics.text import ago, one_line
from learnboard_tui.ledger.records import Attempt, Wall
from learnboard_tui.ledger.verdicts.messages import gist, quoted


def wall_line(wall: Wall) -> str:
    return (
        f"Wall: {wall.tries} different fixes in {one_line(', '.join(wall.files), 120)} all ended in"
        f" {quoted(wall.signature)}. Test the diagnosis before another patch."
    )


def dead_end_line(attempt: Attempt) -> str:
    label = f", imported from {one_line(attempt.imported, 40)}" if attempt.imported else ""
    change = f" {gist(attempt.diff, 120)}" if attempt.diff else " a fix"
    return (
        f"{one_line(attempt.where, 120)} ({ago(time.time() - attempt.time)}{label}):{change}"
        f" failed with {quoted(attempt.signature)}"
    )
