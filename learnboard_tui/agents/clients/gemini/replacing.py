"""What Gemini CLI's `replace` makes of a file. It looks for the old text ever more loosely."""

from __future__ import annotations

import re

from learnboard_tui.agents.clients.loose_lines import loose_spans
from learnboard_tui.ledger.edits import DoesNotApplyError

_TOKEN = re.compile(r"[():\[\]{}<>=]|[^\s():\[\]{}<>=]+")


def replaced(text: str, old: str, new: str, *, many: bool) -> str:
    """Its last resorts, a near match and asking a model, cannot be foreseen."""
    if old in text:
        _require(text.count(old), many)
        return text.replace(old, new)
    by_lines = loose_spans(text, old.split("\n"))
    spans = by_lines or _spaced_spans(text, old)
    _require(len(spans), many)
    pieces, copied = [], 0
    for start, end in spans:
        block = _indented(new, _indent_of(text[start:end]))
        pieces += [text[copied:start], block]
        # Whole lines go with their line break, if nothing replaces them or the new text brings one.
        copied = end + bool(by_lines and (not new or block.endswith("\n")))
    return "".join(pieces) + text[copied:]


def _require(matches: int, many: bool) -> None:
    if not matches or (matches > 1 and not many):
        raise DoesNotApplyError("The text to replace is not in the file exactly once.")


def _spaced_spans(text: str, old: str) -> list[tuple[int, int]]:
    """From the start of a line, with any space between words and brackets."""
    tokens = r"\s*".join(map(re.escape, _TOKEN.findall(old)))
    return [found.span() for found in re.finditer(rf"(?m)^[ \t]*{tokens}", text)] if tokens else []


def _indented(block: str, indent: str) -> str:
    """With its first line moved to `indent`, and the others along with it."""
    own = _indent_of(block)
    bare = (line.removeprefix(own) if line.startswith(own) else line.lstrip() for line in block.split("\n"))
    return "\n".join(indent + line if line.strip() else "" for line in bare)


def _indent_of(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]
