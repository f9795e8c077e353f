"""The commands and patches in a script that Codex's model wrote. It is only scanned for literals."""

from __future__ import annotations

import re

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_LITERAL = re.compile(rf"""(?:["']?\b(cmd|workdir)["']?\s*:\s*)?({_STRING})""", re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def script_calls(source: str) -> list[tuple[bool, str, str]]:
    """For each call in order: whether it is a patch, its text, and a command's folder."""
    calls = []
    for name, literal in _LITERAL.findall(source):
        if name == "cmd" or literal.startswith("*** Begin Patch", 1):
            calls.append((name != "cmd", _unquoted(literal), ""))
        elif name == "workdir" and calls:
            calls[-1] = (*calls[-1][:2], _unquoted(literal))
    return calls


def _unquoted(literal: str) -> str:
    text = _ESCAPE.sub(_unescaped, literal[1:-1])
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPES.get(code, code)
