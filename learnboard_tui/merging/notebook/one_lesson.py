"""A document that is one lesson: its front matter is merged by field, and the rest by line."""

from __future__ import annotations

import re

from learnboard_tui.merging.notebook.entries import merged_lines
from learnboard_tui.merging.notebook.fields import COUNTS, added_up, merged_value
from learnboard_tui.merging.notebook.markers import Style, marked
from learnboard_tui.merging.notebook.merge import Merged, Versions
from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, Clash, UnmergeableError, hunks
from learnboard_tui.merging.notebook.text_file import ending_like
from learnboard_tui.notebook.parsing.aliases import Aliases

_FIELD = re.compile(r"([^\s:#-][^:]*): +(\S.*)")


def merge_document(texts: Versions, aliases: Aliases, style: Style) -> Merged:
    """Merge one document. It cannot hold two wordings of its lesson, so those stay a conflict."""
    if not texts.base and texts.ours != texts.theirs:
        raise UnmergeableError("Its two sides have no common start; merge it by hand.")
    versions = dict(enumerate(map(list, (texts.base or texts.ours, texts.ours, texts.theirs))))
    _settle_fields(versions, texts.committed, aliases)
    ours, theirs = (merged_lines(versions, side, _is_field) for side in (OURS, THEIRS))
    if style.favoured:
        return Merged(ours if style.favoured == OURS else theirs)
    clashes, lines = hunks(ours, theirs), list(ours)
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
        base, ours, theirs = (fields[side].get(name, (0, ""))[1] for side in (BASE, OURS, THEIRS))
        role = aliases.role(name)
        # In a conflicted file, the sides also agree on a count that one of them, or a person, changed.
        is_each_sides = all(_fields(each).get(name, (0, ""))[1] == ours for each in committed or ())
        if role in COUNTS and base and base not in (ours, theirs) and (ours != theirs or is_each_sides):
            value = added_up(role, base, ours, theirs)
        else:
            value = merged_value(role, base, ours, theirs)
        if value is None and not base:
            raise UnmergeableError(f"Both sides added the field {name}; merge it by hand.")
        for side, lines in versions.items():
            if value is not None and name in fields[side]:
                at, own = fields[side][name]
                lines[at] = ending_like(lines[at], lines[at].removesuffix(own) + value)


def _fields(lines: list[str]) -> dict[str, tuple[int, str]]:
    """The line and the value of each top-level field."""
    end = lines.index("---", 1) if lines[:1] == ["---"] and "---" in lines[1:] else 0
    return {found[1]: (at, found[2]) for at in range(1, end) if (found := _FIELD.fullmatch(lines[at]))}


def _is_field(line: str) -> bool:
    return bool(_FIELD.fullmatch(line))
