"""One reader for each client's transcripts. All give the same steps."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from learnboard_tui.sessions.readers.base import Reader


def reader_class(client: str) -> type[Reader]:
    found: type[Reader] = importlib.import_module(f"{__name__}.{client}").READER
    return found
