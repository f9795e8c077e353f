"""Reading the facts that version 0.1 stored. The hook imports this, so it stays light."""

from __future__ import annotations

from collections.abc import Sequence

from learnboard_tui.keywords.file_names import seem_gone


def gone_without_note(root: str, text: str, evidence: Sequence[Sequence[str]]) -> list[str]:
    """The files that seem gone among those that 0.1 kept no note of: in the text, or as `db.py:connect`."""
    noted = {path for _, path, *_ in evidence}
    places = [given.partition(":")[0] for given, path, *_ in evidence if not path]
    texts = [text, *(place for place in places if " " not in place)]
    return [path for each in texts for path in seem_gone(root, each) if path not in noted]
