"""What Claude Code's `NotebookEdit` makes of a Jupyter notebook."""

from __future__ import annotations

import json
from typing import Any

from learnboard_tui.agents.clients.base import text_of
from learnboard_tui.ledger.edits import DoesNotApplyError, FileEdit


def cell_edit(path: str, given: dict[str, Any]) -> FileEdit:
    def apply(text: str | None) -> str:
        try:
            notebook = json.loads(text or "")
            _change(notebook["cells"], given)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise DoesNotApplyError("The notebook has no such cell.") from None
        return json.dumps(notebook, indent=1, ensure_ascii=False)

    return FileEdit(path, apply)


def _change(cells: list[dict[str, Any]], given: dict[str, Any]) -> None:
    mode, name, source = (text_of(given, key) for key in ("edit_mode", "cell_id", "new_source"))
    if mode == "insert":
        # The real cell also gets a random id, so an insertion never equals an earlier one.
        cell: dict[str, Any] = {
            "cell_type": text_of(given, "cell_type") or "code",
            "source": source,
            "metadata": {},
        }
        cells.insert(_position(cells, name) + 1 if name else 0, cell)
    elif mode == "delete":
        del cells[_position(cells, name)]
    else:
        cell = cells[_position(cells, name)]
        cell["source"] = source
        if cell["cell_type"] == "code":
            cell.update(execution_count=None, outputs=[])
        cell["cell_type"] = text_of(given, "cell_type") or cell["cell_type"]


def _position(cells: list[dict[str, Any]], name: str) -> int:
    """A cell without an id is called `cell-N`."""
    ids = [cell.get("id") for cell in cells]
    return ids.index(name) if name in ids else int(name.removeprefix("cell-"))
