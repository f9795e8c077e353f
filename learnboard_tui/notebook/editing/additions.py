"""What the latest additions wrote, so that a removal can tell our headings and gaps from the user's.

It is a cache. Without it, a removal leaves every heading.
"""

from __future__ import annotations

import contextlib
import marshal
from collections.abc import Iterable

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.model import Splice
from learnboard_tui.notebook.parsing.cache import slot_for

_FORMAT = 1
_KEPT = 60


def recent_additions(notebook: NotebookFile) -> list[Splice]:
    try:
        with open(slot_for(notebook.project, notebook.path, "additions"), "rb") as file:
            version, splices = marshal.loads(file.read())
        return list(map(Splice._make, splices)) if version == _FORMAT else []
    except (OSError, EOFError, ValueError, TypeError):
        return []


def note_additions(notebook: NotebookFile, splices: Iterable[Splice]) -> None:
    kept = [tuple(splice) for splice in (*recent_additions(notebook), *splices)][-_KEPT:]
    slot = slot_for(notebook.project, notebook.path, "additions")
    with contextlib.suppress(OSError):
        write_atomic(slot, marshal.dumps((_FORMAT, kept)), private=True, durable=False)
