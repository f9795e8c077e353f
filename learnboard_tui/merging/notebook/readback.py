"""How a file is read rests on all of it, so one side's additions can hide the other's. Hints prevent that."""

from __future__ import annotations

import bisect
from collections.abc import Hashable, Mapping

from learnboard_tui.merging.notebook.layout import Layout
from learnboard_tui.merging.notebook.version import Version
from learnboard_tui.notebook.markdown import hints
from learnboard_tui.notebook.model import Entry


def read_back(
    layout: Layout, like: Version, meant: Mapping[Hashable, Entry]
) -> tuple[Version, dict[Hashable, tuple[Entry, ...]]]:
    """The merged file, and what each entry that was `meant` to be in it has become."""
    plain = Version(layout.lines, like.settings, like.path)
    found = _found(plain, {key: layout.starts.get(key, []) for key in meant})
    hidden = [
        (line, entry)
        for key, entry in meant.items()
        if entry.kind == "lesson" and not found[key]
        for line in layout.starts.get(key, ())
    ]
    wanted = _hints_for(plain, hidden) if hidden and not layout.conflicts else {}
    if not wanted:
        return plain, found
    lines, places = list(layout.lines), sorted(wanted)
    for index in reversed(places):
        lines.insert(index, hints.hint_line(wanted[index]))
    hinted = Version(lines, like.settings, like.path)
    starts = {
        key: [at + bisect.bisect_left(places, at) for at in layout.starts.get(key, ())] for key in meant
    }
    better = _found(hinted, starts)
    return (
        (hinted, better) if sum(map(len, better.values())) > sum(map(len, found.values())) else (plain, found)
    )


def _found(version: Version, starts: Mapping[Hashable, list[int]]) -> dict[Hashable, tuple[Entry, ...]]:
    at = {entry.line: entry for entry in version.readings}
    return {key: tuple(at[line] for line in lines if line in at) for key, lines in starts.items()}


def _hints_for(version: Version, hidden: list[tuple[int, Entry]]) -> dict[int, str]:
    """By the line of the heading that each goes above."""
    sections = [each for each in version.document.root.walk() if each.parent]
    starts = [each.start for each in sections]
    wanted = {}
    for line, entry in hidden:
        if (count := bisect.bisect_left(starts, line)) and not (section := sections[count - 1]).hint:
            wanted[section.start] = hints.ONE if entry.shape == "heading" else hints.SEVERAL
    return wanted
