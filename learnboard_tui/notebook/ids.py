"""Ids, and the places in a text that name an entry by its id."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

from learnboard_tui.notebook.model import Entry

_LAST_NUMBER = re.compile(r"(.*?)(\d{1,9})(\D*)", re.DOTALL)
_NUMBER = r"\d{1,9}(?![0-9A-Za-z]|[.,-]\d)"
_NUMBERS = rf"#?{_NUMBER}(?:(?:, | and | or |, and | & |[와과] )#?{_NUMBER})*"
# Each way to name entries by number: their kind, and a pattern whose one group holds the numbers.
_MENTIONS = (
    ("lesson", rf"(?:lessons|learnings|entries) ({_NUMBERS})"),
    ("lesson", rf"(?:lesson|learning|entry|교훈|教訓|教训)[ -]?(#?{_NUMBER})"),
    ("suggestion", rf"suggestions ({_NUMBERS})"),
    ("suggestion", rf"(?:suggestion|제안) ?(#?{_NUMBER})"),
    ("lesson", rf"(?:supersedes|replaces|corrects|correction (?:to|of)):? ({_NUMBER})(?! ?\w)"),
    ("lesson", r"(?<!\d)(\d{1,9})번 ?교훈"),
    ("suggestion", r"(?<!\d)(\d{1,9})번 ?제안"),
    # An issue's number names no entry. Any other `#3` is a lesson's.
    (None, rf"(?:issues?|prs?|mr|pull request|ticket|bug|fixes|closes|이슈) ?({_NUMBERS})"),
    ("lesson", rf"(?<![\w/&#])(#{_NUMBER})"),
)
_NAMED = re.compile("(?i)(?<![a-z])(?:" + "|".join(pattern for _, pattern in _MENTIONS) + ")")
_CODE = re.compile(
    r"(?<![A-Za-z0-9_-])[A-Za-z]{1,8}(?:-[A-Za-z]{1,6})?-?\d+(?:-[A-Za-z]*\d[A-Za-z0-9]*)?(?![A-Za-z0-9])"
)


def own_id(entry: Entry) -> str:
    """The id that the file gives it, without the suffix that a repeated one is shown with."""
    written = entry.value("id").strip("*_`#[]-—–. ")
    return written if entry.id.startswith(written) else ""


def number_in(entry_id: str) -> int | None:
    """All its digits as one number, which puts ids of one pattern in order."""
    digits = re.sub(r"[^0-9]", "", entry_id[:40])
    return int(digits) if digits else None


def id_after(entry_id: str, taken: Collection[str]) -> str:
    """One more than the highest of its pattern."""
    found = _LAST_NUMBER.fullmatch(entry_id)
    prefix, number, suffix = found.groups() if found else (f"{entry_id}-", "1", "")
    others = (each for each in map(_LAST_NUMBER.fullmatch, taken) if each and each[1] == prefix)
    highest = max((int(each[2]) for each in others), default=int(number))
    return f"{prefix}{highest + 1:0{len(number)}}{suffix}"


def with_references(text: str, new_id: Callable[[tuple[str, str]], str | None]) -> str:
    """The text with other ids wherever it names an entry.

    `new_id` is given a kind, or "" for a code such as `L-007`, and an id. None leaves that as it is.
    """

    def named(found: re.Match[str]) -> str:
        group = found.lastindex or 0
        kind = _MENTIONS[group - 1][0]
        if kind is None:
            return found[0]
        ids = re.sub(r"\d+", lambda each: new_id((kind, each[0])) or each[0], found[group])
        return text[found.start() : found.start(group)] + ids + text[found.end(group) : found.end()]

    def code(found: re.Match[str]) -> str:
        new = new_id(("", found[0].upper())) or found[0]
        return new.lower() if found[0].islower() else new

    return _CODE.sub(code, _NAMED.sub(named, text)) if any(map(str.isdigit, text)) else text
