"""Votes and citations that both sides hold, as after a squash or a cherry-pick, so that they count once.

Git keeps no link from a copy to its original, so a copy is known by doing the same to the entries.
Only counts are corrected: a wrong guess can cost a vote, and never any text.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnboard_tui.loop.merging.history import Commit, FileHistory
from learnboard_tui.loop.tracking.entry_identity import EntryRef, locate
from learnboard_tui.notebook.editing.set_fields import revised
from learnboard_tui.notebook.editing.tools_and_stats import own_counts, usual_name
from learnboard_tui.notebook.merging.merge import Versions
from learnboard_tui.notebook.merging.text_file import ending_like, read_lines
from learnboard_tui.notebook.model import KINDS, Entry
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.notebook.parsing.stats_section import with_value
from learnboard_tui.notebook.parsing.values import with_count
from learnboard_tui.notebook.stats import vote_label

_SCALE_NEUTRAL = 3
_WORDING, _FIGURE = "wording", "figure"

Tally = dict[tuple[str, str], int]
"""Each count, by its kind and its entry's text in the base; and how often each wording stands."""


class _Step(NamedTuple):
    """What one commit did."""

    commit: Commit
    before: Tally
    change: Tally
    weight: int
    """A hash of the change, such that those of several changes add up."""


def with_shared_counts(
    texts: Versions, history: FileHistory, tips: Sequence[str], is_replay: bool
) -> Versions:
    """With a base that already has the steps which reached both sides."""
    if texts.base is None or len(tips) < 2:
        return texts
    base = history.parse(texts.base)
    start = _tally(base, base)
    ours, theirs = (
        _tally(history.parse(each), base) for each in texts.committed or (texts.ours, texts.theirs)
    )
    moved_on_both = _less(ours, start).keys() & _less(theirs, start).keys() & start.keys()
    if all(kind == _WORDING for kind, _ in moved_on_both):
        return texts
    tally_of = functools.cache(lambda data: _tally(history.parse(read_lines(data).lines), base))

    def steps(commits: list[Commit]) -> list[_Step]:
        found = []
        for commit in commits:
            before = tally_of(commit.before)
            if change := _less(tally_of(commit.after), before):
                weight = sum(hash(" ".join(key)) * size for key, size in change.items())
                found.append(_Step(commit, before, change, weight))
        return found

    # A cherry-pick or a rebase brings one commit at a time, and the others are not in this merge.
    shared = [
        step.change
        for step in _on_both_sides(*map(steps, history.own_commits(tips)))
        if not is_replay or (step.before, step.change) == (start, _less(theirs, start))
    ]
    return texts._replace(base=_counted_on(texts.base, base, _total(shared[:1] if is_replay else shared)))


def _on_both_sides(ours: list[_Step], theirs: list[_Step]) -> list[_Step]:
    """Those of theirs. Each commit is the copy or the original of one other at most."""
    every = list(theirs)
    # A cherry-pick keeps its author's stamp, which tells it from other commits that did the same.
    for step in every:
        twins = (
            each for each in ours if (each.commit.stamp, each.change) == (step.commit.stamp, step.change)
        )
        if twin := next(twins, None):
            ours.remove(twin)
            theirs.remove(step)
    for copies, originals in ((ours, theirs), (theirs, ours)):
        for copy in list(copies):
            if run := next((run for run in _runs(originals, copy) if _is_squash(copy, run)), None):
                copies.remove(copy)
                originals[:] = [step for step in originals if step not in run]
    return [step for step in every if step not in theirs]


def _runs(steps: list[_Step], copy: _Step) -> Iterator[list[_Step]]:
    """Those in a row that together do what it does."""
    sums = [0, *itertools.accumulate(step.weight for step in steps)]
    for (start, before), (end, after) in itertools.combinations(enumerate(sums), 2):
        if after - before == copy.weight:
            yield steps[start:end]


def _is_squash(copy: _Step, run: list[_Step]) -> bool:
    """Two people's like votes are two votes, and so are those that came with different work."""
    commit = copy.commit
    if not commit.files <= run[0].commit.files_of_side:
        return False
    is_same_work = len(commit.files) > 1 or any(kind == _WORDING for kind, _ in copy.change)
    return is_same_work or any(f"<{step.commit.author}>" in commit.credits for step in run)


def _tally(document: ParsedNotebook, base: ParsedNotebook) -> Tally:
    tally = Counter[tuple[str, str]]()
    for kind in KINDS:
        entries = document.snapshot.entries(kind)
        marks = (EntryRef(each.id, each.text) for each in base.snapshot.entries(kind))
        was = {entry.line: mark.text for mark, entry in sorted(locate(marks, entries).items())}
        for entry in entries:
            # Without its numbers, since a copy may name entries by other ids.
            tally[_WORDING, re.sub(r"\d+", "", f"{entry.text} {entry.confidence}")] += 1
            tally[kind, was.get(entry.line, entry.text)] += _count(entry)
    recounted = own_counts(document.snapshot)
    for figure in document.figures:
        if re.fullmatch(r"[0-9]{1,9}", figure.value) and usual_name(figure.name) not in recounted:
            tally[_FIGURE, figure.name] = int(figure.value)
    return dict(tally)


def _counted_on(lines: list[str], document: ParsedNotebook, steps: Tally) -> list[str]:
    lines = list(lines)
    for entry in (*document.snapshot.lessons, *document.snapshot.suggestions):
        role = "votes" if entry.kind == "suggestion" else "sessions"
        if role in entry.roles and (step := steps.pop((entry.kind, entry.text), 0)):
            count = _count(entry) + step
            spelt = (
                vote_label(count, "tally") if role == "votes" and entry.vote_form == "tally" else str(count)
            )
            source = revised(document, entry, {role: with_count(entry.value(role), spelt)})
            span = slice(entry.line - 1, entry.line + entry.source.count("\n"))
            lines[span] = map(ending_like, lines[span], source.split("\n"))
    for figure in document.figures:
        if figure.value.isdecimal() and (step := steps.get((_FIGURE, figure.name), 0)):
            counted = functools.partial(with_count, spelt=str(int(figure.value) + step))
            lines[figure.line] = ending_like(
                lines[figure.line], with_value(lines[figure.line], figure, counted)
            )
    return lines


def _count(entry: Entry) -> int:
    if entry.kind != "suggestion":
        return entry.sessions or 0
    return _SCALE_NEUTRAL if entry.votes is None and entry.vote_form == "scale" else entry.votes or 0


def _less(one: Tally, other: Tally) -> Tally:
    return {key: rest for key in one | other if (rest := one.get(key, 0) - other.get(key, 0))}


def _total(changes: list[Tally]) -> Tally:
    total = Counter[tuple[str, str]]()
    for change in changes:
        total.update(change)
    return dict(total)
