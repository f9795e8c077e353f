"""Secrets that only their position gives away: after a command's flag, or apart from their name in code."""

from __future__ import annotations

import re

from learnboard_tui.secrets import MASK, redact

_HINTS = ("pass", "secret", "token", "key")
_NAME = r"(?i:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private)[_-]?key)"
_WORD = r"""(?:'[^'\n]{1,512}'|"[^"\n]{1,512}"|[^\s'"|;&<>()$-][^\s|;&<>()]{0,512})"""
_FLAG = rf"(?<!\S)(--(?!no-)[\w-]{{0,30}}{_NAME}[ =]){_WORD}"
_DEFAULT = (
    rf"""(\((["'])[A-Z_]{{0,40}}(?=[A-Z]{{3}}){_NAME}\2(?:, ?|\) or |\) \?\? |\) \|\| ))"""
    r"""(["'])[^"'\n]{4,512}\3"""
)
_AWAITS_VALUE = rf"""{_NAME}["']? ?(?:[=:] ?[(\\|>]?-?)$|\bname: .{{0,60}}{_NAME}["']?$"""
_VALUE = r"""^(\s*+(?:value: (?=\S)|(?=["'][^"']*+["'][,;)]*$))).+"""


def mask_command(command: str) -> str:
    if any(hint in command.lower() for hint in _HINTS):
        command = re.sub(_FLAG, rf"\1{MASK}", command)
    return redact(command)


def mask_line(line: str, above: str) -> str:
    """One line of code, given the line above it."""
    if any(hint in above.lower() for hint in _HINTS) and re.search(_AWAITS_VALUE, above.rstrip()[-200:]):
        line = re.sub(_VALUE, rf"\1{MASK}", line)
    if any(hint.upper() in line for hint in _HINTS):
        line = re.sub(_DEFAULT, rf"\1\3{MASK}\3", line)
    return redact(line)
