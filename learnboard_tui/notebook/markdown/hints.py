"""Comments that settle how a part of the file is read, where its structure leaves a doubt."""

from __future__ import annotations

import re

ONE, SEVERAL, BULLETS, NONE = "one lesson", "lessons", "a lesson a bullet", "no lessons"
IDS = "ids "

_HINT = re.compile(rf"<!-- learnboard: ({ONE}|{SEVERAL}|{BULLETS}|{NONE}|{IDS}[A-Z-]+) -->\s*")


def hint_line(hint: str) -> str:
    return f"<!-- learnboard: {hint} -->"


def hint_in(line: str) -> str:
    found = _HINT.fullmatch(line)
    return found[1] if found else ""
