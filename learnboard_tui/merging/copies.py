"""What both sides hold after a squash or a cherry-pick, so that a merge takes it once.

Git keeps no link from a copy to its original, so a copy is known by doing the same to the entries.
The base gains only their counts and new entries, so a wrong guess can cost a vote, but no wording.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnboard_tui.merging.history import Commit, FileHistory
from learnboard_tui.merging.notebook.figures import with_figure
from learnboard_tui.merging.notebook.merge import Versions, merge_notebook
from learnboard_tui.merging.notebook.sides import ending_like, read_lines
from learnboard_tui.notebook.editing.set_fields import revised
from learnboard_tui.notebook.entry_identity import EntryRef, locate
from learnboard_tui.notebook.model import KINDS, Entry
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.notebook.parsing.stats_section import own_counts, usual_name
from learnboard_tui.notebook.parsing.values import SCALE_NEUTRAL, with_count
from learnboard_tui.notebook.stats import vote_label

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

    @property
    def mark(self) -> object:
        """What a cherry-pick keeps, which tells it from other commits that did the same."""
        return self.commit.author, self.commit.time, self.commit.subject, self.change


def with_shared_changes(
    texts: Versions, history: FileHistory, tips: Sequence[str], is_replay: bool
) -> Versions:
    """The versions, with a base that already has the steps which reached both sides."""
    if texts.base is None or len(tips) < 2:
        return texts
    base = history.parse(texts.base)
    start = _tally(base, base)
    commits = history.own_commits(tips)
    if not all(commits):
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

    shared = _on_both_sides(*map(steps, commits))
    if is_replay:
        # It brings one commit at a time, and the others are not in this merge.
        theirs = history.parse(texts.committed[1] if texts.committed else texts.theirs)
        picked = _less(_tally(theirs, base), start)
        shared = [step for step in shared if (step.before, step.change) == (start, picked)][:1]
    if not shared:
        return texts
    total = Counter[tuple[str, str]]()
    for step in shared:
        total.update(step.change)
    after = history.parse(read_lines(shared[-1].commit.after).lines)
    added = [entry for key, entry in _named(after, base) if key not in start and total[_wording(entry)] > 0]
    lines = _counted_on(texts.base, base, dict(total))
    return texts._replace(base=_with_entries(lines, after, added, history) if added else lines)


def _on_both_sides(ours: list[_Step], theirs: list[_Step]) -> list[_Step]:
    """Their steps that we have too. Each commit is the copy or the original of one other at most."""
    every = list(theirs)
    for step in every:
        if twin := next((each for each in ours if each.mark == step.mark), None):
            ours.remove(twin)
            theirs.remove(step)
    for copies, originals in ((ours, theirs), (theirs, ours)):
        for copy in list(copies):
            if run := next((run for run in _runs(originals, copy) if _is_squash(copy, run)), None):
                copies.remove(copy)
                originals[:] = [step for step in originals if step not in run]
    return [step for step in every if step not in theirs]


def _runs(steps: list[_Step], copy: _Step) -> Iterator[list[_Step]]:
    """Each row of consecutive steps that together do what `copy` does."""
    sums = [0, *itertools.accumulate(step.weight for step in steps)]
    for (start, before), (end, after) in itertools.combinations(enumerate(sums), 2):
        if after - before == copy.weight:
            yield steps[start:end]


def _is_squash(copy: _Step, run: list[_Step]) -> bool:
    """Whether `copy` squashes `run`. Like votes by two people, or with different work, are two votes."""
    commit = copy.commit
    if not commit.files <= run[0].commit.files_of_side:
        return False
    if len(commit.files) > 1 or any(kind == _WORDING for kind, _ in copy.change):
        return True
    if len(run) == 1 and all(abs(size) == 1 for size in copy.change.values()):
        # One person may well vote once on each branch. Git and the forges quote the subject in a squash.
        subject = re.escape(run[0].commit.subject)
        return re.search(rf"(?m)^[ *]+{subject}$|^{subject} \([#!]\d+\)", commit.message) is not None
    is_bare = all(step.commit.files == commit.files for step in run)
    return is_bare and any(f"<{step.commit.author}>" in f"<{commit.author}> {commit.message}" for step in run)


def _named(document: ParsedNotebook, base: ParsedNotebook) -> Iterator[tuple[tuple[str, str], Entry]]:
    """Each entry, under its kind and the text that it has in the base."""
    for kind in KINDS:
        entries = document.snapshot.entries(kind)
        marks = (EntryRef(each.id, each.text) for each in base.snapshot.entries(kind))
        was = {entry.line: mark.text for mark, entry in sorted(locate(marks, entries).items())}
        yield from (((kind, was.get(entry.line, entry.text)), entry) for entry in entries)


def _wording(entry: Entry) -> tuple[str, str]:
    """An entry's words without its numbers, since a copy may have other counts and ids."""
    said = f"{entry.text} {entry.category} {entry.confidence} {entry.extras} {entry.body}"
    return _WORDING, re.sub(r"[-+]?\d+", "", said)


def _tally(document: ParsedNotebook, base: ParsedNotebook) -> Tally:
    tally = Counter[tuple[str, str]]()
    for key, entry in _named(document, base):
        tally[_wording(entry)] += 1
        tally[key] += _count(entry)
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
            spelt = vote_label(count, "tally") if entry.vote_form == "tally" else str(count)
            source = revised(document, entry, {role: with_count(entry.value(role), spelt)})
            span = slice(entry.line - 1, entry.last_line)
            lines[span] = map(ending_like, lines[span], source.split("\n"))
    for figure in document.figures:
        if figure.value.isdecimal() and (step := steps.get((_FIGURE, figure.name), 0)):
            total = str(int(figure.value) + step)
            lines[figure.line] = with_figure(lines[figure.line], figure, total, is_count=True)
    return lines


def _with_entries(
    lines: list[str], source: ParsedNotebook, entries: list[Entry], history: FileHistory
) -> list[str]:
    """The lines with those entries of `source`, each in its place."""
    own = {at for entry in entries for at in range(entry.line - 1, entry.last_line)}
    without = [line for at, line in enumerate(source.lines) if at not in own]
    merged = merge_notebook(Versions(without, lines, source.lines), history.project.settings, history.path)
    return lines if merged.conflicts or merged.disputes else merged.lines


def _count(entry: Entry) -> int:
    if entry.kind != "suggestion":
        return entry.sessions or 0
    return SCALE_NEUTRAL if entry.votes is None and entry.vote_form == "scale" else entry.votes or 0


def _less(one: Tally, other: Tally) -> Tally:
    return {key: rest for key in one | other if (rest := one.get(key, 0) - other.get(key, 0))}
