"""Text that must read back as typed, in a place where it would be taken for structure.

It opens with an entity that renders as nothing, and is then written like a table's cell, on one line.
"""

from __future__ import annotations

from learnboard_tui.notebook.markdown.cells import join_lines, split_lines

_GUARD = "&zwnj;"


def is_literal(written: str) -> bool:
    return written.startswith(_GUARD)


def holds_literal(line: str) -> bool:
    return _GUARD in line


def as_literal(text: str) -> str:
    # A date or a `#` at the end of a heading is structure too.
    needs_end = text[-1:] in "#)）]0123456789" or text.endswith(_GUARD)
    return _GUARD + join_lines(text) + (_GUARD if needs_end else "")


def from_literal(written: str) -> str:
    return split_lines(written.removeprefix(_GUARD).removesuffix(_GUARD)) if is_literal(written) else written
