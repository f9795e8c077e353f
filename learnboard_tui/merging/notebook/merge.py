"""Merging three versions of a notebook. The driver and `resolve` both come here."""

from __future__ import annotations

import bisect
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from learnboard_tui.config import Settings
from learnboard_tui.merging.notebook.entries import EntryMerge
from learnboard_tui.merging.notebook.figures import merged_figures, recounted
from learnboard_tui.merging.notebook.identity import Identities
from learnboard_tui.merging.notebook.markers import Style
from learnboard_tui.merging.notebook.numbering import Numbering, Seniority
from learnboard_tui.merging.notebook.pieces import name_holders
from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, changed, hunks_between
from learnboard_tui.merging.notebook.version import Version, direction_of, with_same_columns
from learnboard_tui.merging.notebook.weave import Content, Layout, Variants, lay_out, weave
from learnboard_tui.notebook.markdown import hints
from learnboard_tui.notebook.model import Entry


class Versions(NamedTuple):
    """The lines that are to be merged."""

    base: list[str] | None
    """None where it is not known."""
    ours: list[str]
    theirs: list[str]
    committed: tuple[list[str], list[str]] | None = None
    """If the two were taken from a conflicted file: ours and theirs as they were before git merged them."""


class Merged(NamedTuple):
    """The result of a merge, and what a person should hear of it."""

    lines: list[str]
    conflicts: int = 0
    """Those that are left in the lines, between markers."""
    renumbered: Sequence[tuple[str, Entry]] = ()
    """Each with its former id."""
    disputes: Sequence[tuple[Entry, ...]] = ()
    """Two wordings of one entry; or one entry that a side removed and the other changed."""
    notes: Sequence[str] = ()


def merge_notebook(
    texts: Versions,
    settings: Settings,
    path: str,
    *,
    style: Style = Style(),  # noqa: B008
    seniority: Seniority = lambda _: 0,
    mends: bool = False,
) -> Merged:
    """Merge by entry. With `mends`, ids that were doubled before this merge are made unique too."""
    return _Merge(texts, settings, path, seniority, style).run(mends)


class _Merge:
    def __init__(
        self, texts: Versions, settings: Settings, path: str, seniority: Seniority, style: Style
    ) -> None:
        self._style = style
        sides = [Version(lines, settings, path) for lines in (texts.ours, texts.theirs)]
        committed = [Version(lines, settings, path) for lines in texts.committed or ()]
        base = None if texts.base is None else Version(texts.base, settings, path)
        self._identities = Identities([base, *sides] if base else sides)
        self._identities.assign(base, [*sides, *committed])
        self._versions = [base or _common_part(*sides), *sides]
        self._commits = [self._versions[BASE], *(committed or sides)]
        self._numbering = Numbering(self._versions, self._commits, seniority)
        self._disputed: list[Hashable] = []

    def run(self, mends: bool) -> Merged:
        base, ours, theirs = self._versions
        self._survivors = dict.fromkeys(filter(self._survives, ours.entries | theirs.entries))
        self._numbering.settle(list(self._survivors), mends=mends)
        self._versions = with_same_columns([self._numbering.applied(side) for side in range(3)])
        direction = direction_of(self._versions[OURS:])
        roots = [version.tree(direction) for version in self._versions]
        name_holders(*roots)
        layout = lay_out(weave(roots, self._settle), roots, self._style)
        meant = {
            key: entry for key, entry in (theirs.entries | ours.entries).items() if key in self._survivors
        }
        merged, found = _read_back(layout, base, meant)
        return Merged(
            recounted(merged, self._versions, self._commits),
            layout.conflicts,
            [(former, found[key][0]) for key, former in self._numbering.former.items() if found[key]],
            [found[key] for key in self._disputed if found[key]],
        )

    def _survives(self, key: Hashable) -> bool:
        """Whether the entry is in the result. A removal holds unless the other side changed the entry."""
        base, ours, theirs = (version.entries.get(key) for version in self._versions)
        kept = ours or theirs
        if base is None or kept is None or (ours and theirs):
            return kept is not None
        if self._style.favoured and key not in self._versions[self._style.favoured].entries:
            return False
        return self._identities.essence(kept) != self._identities.essence(base)

    def _settle(self, variants: Variants) -> list[Content]:
        key = next(each.key for each in variants if each)
        if any(key in version.figures for version in self._versions):
            return merged_figures(key, self._versions, self._commits)
        base, ours, theirs = variants
        if key not in self._survivors:
            return []
        if not (ours and theirs):
            if base and not self._style.favoured:
                self._disputed.append(key)
            return [each.lines for each in (ours, theirs) if each]
        if base and base.lines in (ours.lines, theirs.lines):
            return [changed(base.lines, ours.lines, theirs.lines)]
        merge = EntryMerge(key, self._versions, self._commits)
        lines = {side: merge.lines(side) for side in (OURS, THEIRS)}
        if lines[OURS] == lines[THEIRS] or self._style.favoured:
            return [lines[self._style.favoured or OURS]]
        self._disputed.append(key)
        entries = [self._versions[side].entries[key] for side in (THEIRS, OURS)]
        first, second = (THEIRS, OURS) if self._numbering.is_senior(*entries) else (OURS, THEIRS)
        twin = self._numbering.for_twin(key)
        if base is None:
            return [merge.own_lines(first), merge.own_lines(second, twin)]
        return [lines[first], merge.lines(second, twin)]


def _common_part(ours: Version, theirs: Version) -> Version:
    """A stand-in for the base: the text and the entries that the sides have alike."""
    lines: list[str] = []
    keys: dict[int, Hashable] = {}
    starts = {entry.line - 1: (key, entry) for key, entry in ours.entries.items()}
    hunks = hunks_between(ours.lines, theirs.lines)
    only_ours = {index for hunk in hunks for index in range(hunk.start, hunk.end)}
    index = 0
    while index < len(ours.lines):
        key, entry = starts.get(index, (None, None))
        own = ours.lines_of(entry) if entry else [ours.lines[index]]
        if entry and key in theirs.entries and theirs.entries[key].source == entry.source:
            keys[len(lines) + 1] = key
            lines += own
        elif not entry and index not in only_ours:
            lines += own
        index += len(own)
    common = Version(lines, ours.settings, ours.path)
    common.entries = {keys[entry.line]: entry for entry in common.readings if entry.line in keys}
    return common


def _read_back(
    layout: Layout, like: Version, meant: Mapping[Hashable, Entry]
) -> tuple[Version, dict[Hashable, tuple[Entry, ...]]]:
    """The merged file, and what each entry that was `meant` to be in it has become.

    How a file is read rests on all of it, so one side's additions can hide the other's. Hints prevent that.
    """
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
    has_more = sum(map(len, better.values())) > sum(map(len, found.values()))
    return (hinted, better) if has_more else (plain, found)


def _found(version: Version, starts: Mapping[Hashable, list[int]]) -> dict[Hashable, tuple[Entry, ...]]:
    at = {entry.line: entry for entry in version.readings}
    return {key: tuple(at[line] for line in lines if line in at) for key, lines in starts.items()}


def _hints_for(version: Version, hidden: list[tuple[int, Entry]]) -> dict[int, str]:
    """The hints that make the `hidden` entries readable, by the line of the heading that each goes above."""
    sections = [each for each in version.document.root.walk() if each.parent]
    starts = [each.start for each in sections]
    wanted = {}
    for line, entry in hidden:
        if (count := bisect.bisect_left(starts, line)) and not (section := sections[count - 1]).hint:
            wanted[section.start] = hints.ONE if entry.shape == "heading" else hints.SEVERAL
    return wanted
