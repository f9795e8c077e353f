"""Settling what git's own merge left: conflict markers, doubled ids, and counts that it took once.

A file that is as git left it is merged anew from the commits, since a merge by line can splice one entry
into another. Once someone has typed in it, its own two sides are merged, so that the typing stays.
"""

from __future__ import annotations

import os
from collections.abc import Sequence

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.errors import LearnboardError
from learnboard_tui.merging.disputes import witness_now
from learnboard_tui.merging.files import RULES_FILE, document_files, is_rules_file, notebook_files
from learnboard_tui.merging.history import Commits, FileHistory, merged_by_line
from learnboard_tui.merging.notebook.markers import Conflict, Style, find_conflicts, side_of
from learnboard_tui.merging.notebook.merge import Merged, Versions
from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, merged_file, read_lines
from learnboard_tui.merging.outcome import Resolution, conclude, merge_file
from learnboard_tui.notebook.editing.safe_write import rewrite
from learnboard_tui.notebook.markdown.blocks import find_blocks
from learnboard_tui.notebook.markdown.encoding import read_bytes
from learnboard_tui.notebook.places import is_markdown
from learnboard_tui.project import Project

Lines = list[str]
_DOCUMENT_BYTES = 1 << 20


def files_to_resolve(project: Project) -> list[str]:
    paths = [*notebook_files(project), os.path.join(project.root, *RULES_FILE.split("/"))]
    return [*filter(os.path.exists, paths), *filter(_has_marker, document_files(project))]


def _has_marker(path: str) -> bool:
    """Whether a line opens a conflict. Asking git about each document would take too long."""
    return b"\n<<<<<<<" in b"\n" + last_bytes(path, _DOCUMENT_BYTES)


def resolve_file(project: Project, path: str) -> Resolution:
    """Settle one file, after a backup if it is a notebook. It is safe to repeat, and stages nothing."""
    if not (is_markdown(path) or is_rules_file(path) or path in notebook_files(project)):
        raise LearnboardError("It is neither a notebook nor a file of rules; merge it by hand.")
    history = FileHistory(project, os.path.realpath(path))
    unmerged = history.unmerged()
    merged, is_changed = Merged([]), False

    def revise(data: bytes) -> bytes:
        nonlocal merged, is_changed
        merged, revised = _resolved(project, path, data, history, unmerged)
        is_changed = revised != data
        return revised

    if not is_rules_file(path):
        rewrite(project, path, revise)
    elif os.path.realpath(path) != path:
        raise LearnboardError(
            f"{path} is behind a link, which could lead out of the project; make it a file."
        )
    elif (revised := revise(data := read_bytes(path))) != data:
        write_atomic(path, revised)
    witness = None
    if unmerged and merged.disputes:
        witness = witness_now(project, history.ask("rev-parse", "-q", "--verify", "MERGE_HEAD"))
    done = conclude(project, path, merged, witness)
    return done._replace(changed=is_changed, is_unmerged=unmerged is not None)


def _resolved(
    project: Project, path: str, data: bytes, history: FileHistory, unmerged: Commits | None
) -> tuple[Merged, bytes]:
    is_replay = unmerged is not None and history.is_replaying()
    if unmerged and data == unmerged.ours and b"\0" in data:
        # Git takes UTF-16 for binary, and leaves our side with no markers.
        files = unmerged.files()
        texts = Versions(files[BASE].lines, files[OURS].lines, files[THEIRS].lines)
        merged = merge_file(project, path, texts, Style(), is_replay=is_replay, tips=unmerged.tips)
        return merged, merged_file(merged.lines, files).encode()
    name = os.path.basename(path)
    file = read_lines(data, name)
    lines = file.lines
    merge = unmerged
    conflicts = _conflicts(lines, name, merge.lines() if merge else [])
    if conflicts and not merge:
        found = filter(None, history.recent_merges())
        merge = next((each for each in found if _led_to(each.lines(), lines, conflicts)), None)
    elif not merge:
        merge = history.latest_merge()
    commits, tips = (merge.lines(), merge.tips) if merge else ([], ())
    ours, theirs = (side_of(lines, conflicts, side) for side in (OURS, THEIRS))
    if commits and _is_as_git_left_it(lines, conflicts, commits, history, is_open=unmerged is not None):
        texts = Versions(commits[BASE], commits[OURS], commits[THEIRS])
    elif commits:
        texts = Versions(commits[BASE], ours, theirs, (commits[OURS], commits[THEIRS]))
    else:
        shows_base = all(each.style.shows_base for each in conflicts)
        texts = Versions(side_of(lines, conflicts, BASE) if shows_base else None, ours, theirs)
    style = conflicts[0].style if conflicts else Style()
    # In the midst of a merge, an id that was doubled before it is none of its business.
    merged = merge_file(project, path, texts, style, is_replay=is_replay, tips=tips, mends=unmerged is None)
    # Git ends a closing marker's line even where neither side ends its last one.
    ends_open = file.ends_open
    if unmerged and conflicts and conflicts[-1].end == len(lines) and not merged.conflicts:
        ends_open = merged_file([], unmerged.files()).ends_open
    return merged, file._replace(lines=merged.lines, ends_open=ends_open).encode()


def _is_as_git_left_it(
    lines: Lines, conflicts: list[Conflict], commits: Sequence[Lines], history: FileHistory, *, is_open: bool
) -> bool:
    if is_open and (left := history.as_git_left_it()) and read_lines(left).lines == lines:
        return True
    again = merged_by_line(commits, conflicts[0].style if conflicts else Style(), len(conflicts))
    return again is not None and read_lines(again).lines == lines


def _conflicts(lines: Lines, name: str, commits: Sequence[Lines]) -> list[Conflict]:
    """The conflicts, less markers that a side committed or, with no sides to ask, that are in a fence."""
    texts = ["\n".join(["", *each, ""]) for each in commits[OURS:]]
    fences = [] if commits else [block for block in find_blocks(lines).blocks if block.kind == "code"]

    def is_example(start: int, end: int) -> bool:
        is_committed = any("\n".join(["", *lines[start:end], ""]) in each for each in texts)
        return is_committed or any(each.start < start < end < each.end for each in fences)

    return find_conflicts(lines, name, is_example)


def _led_to(commits: Sequence[Lines], lines: Lines, conflicts: list[Conflict]) -> bool:
    """Whether this merge made these conflicts. With another's base, entries could seem removed."""
    known = [set(each) for each in commits]
    return all(
        known[side].issuperset(conflict.clash[side]) and lines[conflict.start] not in known[side]
        for conflict in conflicts
        for side in (OURS, THEIRS)
    )
