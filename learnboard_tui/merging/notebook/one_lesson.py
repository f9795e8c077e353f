"""A document that is one lesson: its front matter is merged by field, and the rest by line."""

from __future__ import annotations

import re

from learnboard_tui.merging.notebook.entries import merged_lines, merged_value, settled_value
from learnboard_tui.merging.notebook.markers import Style, marked
from learnboard_tui.merging.notebook.merge import Merged, Versions
from learnboard_tui.merging.notebook.sides import (
    BASE,
    OURS,
    THEIRS,
    Clash,
    UnmergeableError,
    ending_like,
    hunks_between,
)
from learnboard_tui.notebook.parsing.aliases import Aliases

_FIELD = re.compile(r"([^\s:#-][^:]*): +(\S.*)")


def merge_document(texts: Versions, aliases: Aliases, style: Style) -> Merged:
    """Merge one document. It cannot hold two wordings of its lesson, so those stay a conflict."""
    if not texts.base and texts.ours != texts.theirs:
        raise UnmergeableError("Its two sides have no common start; merge it by hand.")
    versions = dict(enumerate(map(list, (texts.base or texts.ours, texts.ours, texts.theirs))))
    _settle_fields(versions, texts.committed, aliases)
    ours, theirs = (merged_lines(versions, side, _FIELD.fullmatch) for side in (OURS, THEIRS))
    if style.favoured:
        return Merged(ours if style.favoured == OURS else theirs)
    clashes, lines = hunks_between(ours, theirs), list(ours)
    for each in reversed(clashes):
        clash = Clash((), ours[each.start : each.end], theirs[each.first : each.last])
        lines[each.start : each.end] = marked(clash, style._replace(shows_base=False))
    return Merged(lines, len(clashes))


def _settle_fields(
    versions: dict[int, list[str]], committed: tuple[list[str], list[str]] | None, aliases: Aliases
) -> None:
    """Each value that can be settled is written into all three, so that no line is contested."""
    fields = {side: _fields(lines) for side, lines in versions.items()}
    for name in fields[OURS].keys() & fields[THEIRS].keys():
        base, ours, theirs = (_value(fields[side], name) for side in (BASE, OURS, THEIRS))
        role = aliases.role(name)
        is_twice = all(_value(_fields(each), name) == ours for each in committed or ())
        if base:
            value = settled_value(role, base, ours, theirs, is_twice=is_twice)
        elif (value := merged_value(role, base, ours, theirs)) is None:
            raise UnmergeableError(f"Both sides added the field {name}; merge it by hand.")
        for side, lines in versions.items():
            if value is not None and name in fields[side]:
                at, own = fields[side][name]
                lines[at] = ending_like(lines[at], lines[at].removesuffix(own) + value)


def _value(fields: dict[str, tuple[int, str]], name: str) -> str:
    _, value = fields.get(name, (0, ""))
    return value


def _fields(lines: list[str]) -> dict[str, tuple[int, str]]:
    """The line and the value of each top-level field."""
    end = lines.index("---", 1) if lines[:1] == ["---"] and "---" in lines[1:] else 0
    return {found[1]: (at, found[2]) for at in range(1, end) if (found := _FIELD.fullmatch(lines[at]))}
