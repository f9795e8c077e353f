"""Doubtful secrets: a word that looks like a password or a key, on a line that speaks of one."""

from __future__ import annotations

import re

from learnboard_tui.secrets.values import MIXED, Span, grade
from learnboard_tui.secrets.words import ABOUT_KEYS, ABOUT_LOGINS

_REACH = 70
_EDGE = r"""(?<![^\s"'`(,:=])"""
_END = r"""(?=[\s"'`),;&가-힣]|\.(?!\S)|$)"""
# What people do to a word so that a form accepts it. Names in code have their digits before a capital.
_CHOSEN = (
    rf"{_EDGE}(?=[^\s\"'`]{{0,30}}?(?:[A-Za-z][0-57][a-z]|[a-z]_?\d\d|[A-Za-z\d][!#$@]))"
    rf"(?=[a-z\d!#$@]{{0,30}}[A-Z!#$@])(?=[A-Z\d!#$@]{{0,30}}[a-z])"
    rf"[A-Za-z\d](?:[A-Za-z\d!#$@]|_(?=\d)){{7,30}}+{_END}"
)
# The lengths of a commit's id and of a digest are left out.
_ISSUED = rf"{_EDGE}(?:[0-9a-f]{{24,39}}|[0-9a-f]{{41,63}}){_END}"
_PATTERNS = dict.fromkeys(ABOUT_LOGINS, _CHOSEN) | dict.fromkeys(ABOUT_KEYS, _ISSUED)


def near_words(text: str, lowered: str, hints: list[str]) -> list[Span]:
    spans: list[Span] = []
    for hint in filter(_PATTERNS.__contains__, hints):
        end = 0
        while (at := lowered.find(hint, end)) >= 0:
            first = max(at - _REACH, 0)
            start = text.rfind("\n", first, at) + 1 or first
            end = at + len(hint) + _REACH
            end = line_end if (line_end := text.find("\n", at, end)) >= 0 else end
            spans += [
                (*found.span(), "")
                # A little past the reach, so that no word is judged by a part of it.
                for found in re.compile(_PATTERNS[hint]).finditer(text, start, end + 64)
                if found.start() < end and _is_odd_one_out(found[0])
            ]
    return spans


def _is_odd_one_out(word: str) -> bool:
    is_name = re.fullmatch(r"Test\w+|[a-z]+(?:[A-Z][a-z]+)+\d*|\w+@[a-z\d]+|[a-z]+#\d+|[A-Za-z]+!", word)
    return not is_name and grade(word, literal=True) >= MIXED
