"""What a plain `sed` does: substitutions of literal text, which GNU and BSD read alike."""

from __future__ import annotations

import re
from collections.abc import Callable

_SUBSTITUTION = re.compile(
    r"(?P<line>\d{0,9})s(?P<mark>[/|#@,!:])(?P<old>(?:\\.|(?!(?P=mark))[^\\\n])+)(?P=mark)"
    r"(?P<new>(?:\\[^\w\n]|(?!(?P=mark))[^\\&\n])*)(?P=mark)(?P<every>g?)"
)
_HARMLESS_FLAG = re.compile(r"-[Er]*i(?:\.\w+)?|-[Ere]|--in-place|--expression")
_EXTENDED_MARKS = "(){}+?|"


def plain_sed(scripts: list[str], flags: list[str]) -> Callable[[str | None], str | None] | None:
    """A function from a file's text to its next text; None for any `sed` that is not plain."""
    if not scripts or not all(map(_HARMLESS_FLAG.fullmatch, flags)):
        return None
    extended = any(re.match("-[Er]", flag) for flag in flags)
    steps = []
    for script in scripts:
        found = _SUBSTITUTION.fullmatch(script)
        pattern = found and _pattern(found["old"], extended)
        if not found or not pattern:
            return None
        new = re.sub(r"\\(.)", r"\1", found["new"]).replace("\\", "\\\\")
        steps.append((int(found["line"] or 0), re.compile(pattern), new, 0 if found["every"] else 1))

    def rewrite(text: str | None) -> str | None:
        if not text:
            return text
        lines = text.removesuffix("\n").split("\n")
        for only, pattern, new, count in steps:
            lines = [
                pattern.sub(new, line, count) if only in (0, number) else line
                for number, line in enumerate(lines, 1)
            ]
        return "\n".join(lines) + ("\n" if text.endswith("\n") else "")

    return rewrite


def _pattern(old: str, extended: bool) -> str:
    """A `sed` pattern in Python's syntax; empty if it holds more than text, dots and anchors at its ends."""
    pieces = re.findall(r"\\.|.", old)
    parts = []
    for position, piece in enumerate(pieces):
        char, is_escaped = piece[-1], len(piece) == 2
        is_operator = char in _EXTENDED_MARKS and is_escaped != extended
        if is_operator or (is_escaped and (char.isalnum() or char in "<>`'")) or piece in ("*", "["):
            return ""
        is_anchor = (piece, position) in (("^", 0), ("$", len(pieces) - 1))
        if piece in "^$" and not is_anchor:
            return ""
        parts.append(piece if is_anchor or piece == "." else re.escape(char))
    return "".join(parts)
