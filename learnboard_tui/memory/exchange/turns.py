"""Letting other writers in during a long import."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

_TURN_SECONDS = 0.6
# SQLite has no queue: a writer that waits looks again every 100 ms, and misses any shorter gap.
_PAUSE_SECONDS = 0.11


def in_turns(items: Iterable[T], most: int) -> Iterator[list[T]]:
    """Batches to write one transaction each, sized to fit a turn, with a pause after each turn."""
    source, size, started = iter(items), min(most, 20), time.monotonic()
    while batch := list(islice(source, size)):
        if time.monotonic() - started > _TURN_SECONDS:
            time.sleep(_PAUSE_SECONDS)
            started = time.monotonic()
        before = time.monotonic()
        yield batch
        is_slow = time.monotonic() - before > _TURN_SECONDS / 2
        size = max(size // 2, 1) if is_slow else min(size * 2, most)
