"""Reading the facts that version 0.1 stored. The hook imports this, so it stays light."""

from __future__ import annotations

from learnboard_tui.keywords.file_names import seem_gone


def gone_without_note(root: str, text: str, noted: set[str]) -> list[str]:
    """The files that a fact's text names and that seem gone. Version 0.1 kept no note of such files."""
    return [path for path in seem_gone(root, text) if path not in noted]
