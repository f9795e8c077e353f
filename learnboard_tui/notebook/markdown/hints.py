"""Marks that settle how a part of the file is read, where its structure leaves a doubt.

A hint is a comment above a heading. A literal is text that would be taken for structure: it opens with
an entity that renders as nothing, and is then written like a table's cell, on one line.
"""

from __future__ import annotations

import re

from learnboard_tui.notebook.markdown.cells import join_lines, split_lines

ONE, SEVERAL, BULLETS, NONE = "one lesson", "lessons", "a lesson a bullet", "no lessons"
IDS = "ids "

_HINT = re.compile(rf"<!-- learnboard: ({ONE}|{SEVERAL}|{BULLETS}|{NONE}|{IDS}[A-Z-]+) -->\s*")
_GUARD = "&zwnj;"


def hint_line(hint: str) -> str:
    return f"<!-- learnboard: {hint} -->"


def hint_in(line: str) -> str:
    found = _HINT.fullmatch(line)
    return found[1] if found else ""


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
