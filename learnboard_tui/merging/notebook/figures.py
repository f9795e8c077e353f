"""The Stats section after a merge: counts add up, and the notebook's own are counted again."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence

from learnboard_tui.merging.notebook.entries import added_up, merged_value
from learnboard_tui.merging.notebook.sides import (
    BASE,
    OURS,
    THEIRS,
    Clash,
    changed,
    ending_like,
    is_contested,
)
from learnboard_tui.merging.notebook.version import Version
from learnboard_tui.merging.notebook.weave import Content
from learnboard_tui.notebook.parsing.stats_section import Figure, own_counts, usual_name, with_value
from learnboard_tui.notebook.parsing.values import parse_count, parse_date, with_count

_COUNT = re.compile(r"\W{0,3}\d[\d,]*(?![.\d])[^\d%]*")
_NO_SUM = re.compile(r"(?i)\b(?:av(?:era)?ge?|mean|median|rate|per|max\w*|longest|version)\b|평균|平均")


def merged_figures(key: Hashable, versions: Sequence[Version], commits: Sequence[Version]) -> list[Content]:
    """One line of the Stats section, merged."""
    figures = [version.figures.get(key, []) for version in versions]
    lines = [[each.lines[own[0].line]] if own else [] for each, own in zip(versions, figures, strict=True)]
    if not (lines[OURS] and lines[THEIRS]):
        kept = lines[OURS] or lines[THEIRS]
        return [kept] if kept not in ([], lines[BASE]) else []
    side = THEIRS if lines[OURS] == lines[BASE] else OURS
    line = lines[side][0]
    committed = [[each.value for each in commit.figures.get(key, [])] for commit in commits[OURS:]]
    for at, figure in enumerate(figures[side]):
        base, ours, theirs = (own[at].value if own else None for own in figures)
        is_twice = all(values[at : at + 1] == [ours] for values in committed)
        value = _merged(figure.name, base, ours or "", theirs or "", is_twice)
        is_wide = figure.column is not None and figure.value not in line
        if value is None or (is_wide and is_contested(*lines)):
            return [Clash(*lines)]
        if value != figure.value and not is_wide:
            line = with_figure(line, figure, value)
    return [[line]]


def recounted(merged: Version, versions: Sequence[Version], commits: Sequence[Version]) -> list[str]:
    """The lines with each figure counted again that a side had kept up to date. One typed since stays."""
    lines, counts = list(merged.lines), own_counts(merged.document.snapshot)
    for key, figures in merged.figures.items():
        for at, figure in enumerate(figures):
            name = usual_name(figure.name)
            if name not in counts:
                continue
            was, *committed = (_count(commit, key, at) for commit in commits)
            truths = (int(own_counts(commit.document.snapshot)[name]) for commit in commits[OURS:])
            is_kept_up = any(was != count == truth for count, truth in zip(committed, truths, strict=True))
            if is_kept_up and all(_count(version, key, at) in committed for version in versions[OURS:]):
                lines[figure.line] = with_figure(lines[figure.line], figure, counts[name], is_count=True)
    return lines


def _merged(name: str, base: str | None, ours: str, theirs: str, is_twice: bool) -> str | None:
    if base in (ours, theirs) or (ours == theirs and not is_twice):
        return changed(base, ours, theirs)
    if all(map(parse_date, (ours, theirs))):
        return merged_value("date", base or "", ours, theirs)
    if all(map(_COUNT.fullmatch, (ours, theirs))) and not _NO_SUM.search(name):
        if base is None:
            return max(ours, theirs, key=lambda value: parse_count(value) or 0)
        return added_up("figure", base, ours, theirs)
    # A rate or an average cannot be worked out from the two, and is no text of the user's.
    return ours if re.sub(r"[\d.,]+", "0", ours) == re.sub(r"[\d.,]+", "0", theirs) else None


def _count(version: Version, key: Hashable, at: int) -> int | None:
    return parse_count(version.figures[key][at].value) if key in version.figures else None


def with_figure(line: str, figure: Figure, value: str, *, is_count: bool = False) -> str:
    """The line with that value. A count keeps the words around it."""
    return ending_like(
        line, with_value(line, figure, lambda old: with_count(old, value) if is_count else value)
    )
