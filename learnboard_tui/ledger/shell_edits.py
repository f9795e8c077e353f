"""Edits made through the shell, learned from the files before and after the command.

Only the files that the command mentions are looked at, so the cost does not grow with the project.
"""

from __future__ import annotations

import os
import re
from itertools import islice

from learnboard_tui.ledger.edits import FileEdit, NotSourceError, read_source
from learnboard_tui.ledger.recorder import Decision, Recorder
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.shell.paths import on_this_system
from learnboard_tui.shell.writes import Writes, may_write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.project import Project

# A change to more files than this is a mechanical one, and no fix.
_MAX_FILES = 60
_STATUS_TIMEOUT_SECONDS = 0.5
_PATH = r"(?<![\w./@+*-])(?:[ab]/(?=\S))?([\w./@+*-]{0,200}[\w*]\.[A-Za-z]\w{0,7})(?![\w(])"
_WINDOWS_PATH = r"(?<![\w.\\:-])(?:[A-Za-z]:)?[\w.\\/-]{1,200}\.[A-Za-z]\w{0,7}(?![\w(])"
_WALKS = ("glob", "walk", "readdir", "listdir", "iterdir", "argv")


class ShellEdits:
    """One command of one session. `key` joins its start to its end."""

    def __init__(self, recorder: Recorder, key: str) -> None:
        self._recorder, self._project, self._key = recorder, recorder.project, key

    def before(self, writes: Writes) -> Decision:
        """Deny a repeat that can be foreseen; else put aside the text of the files that may change."""
        files, is_open_ended = _candidates(self._project, writes)
        if writes.is_foreseen and not writes.sets_up:
            edits = [FileEdit(each.path, each.rewrite) for each in writes.named if each.rewrite]
            if (decision := self._recorder.judge_edits(edits, notes=False)).deny:
                return decision
        # Beside git or a formatter, a file that is not named may have been changed by either.
        listed = self._uncommitted() if is_open_ended and not writes.brings_code else None
        files = list(dict.fromkeys([*files, *(listed or ())]))
        texts = _texts(self._project.root, files) if len(files) <= _MAX_FILES else {}
        self._recorder.scratch.watch(
            self._key, texts, sees_all=listed is not None and len(files) <= _MAX_FILES
        )
        return Decision()

    def after(self) -> str:
        """Record what changed. Returns a note if that repeats a failed fix."""
        watched = self._recorder.scratch.unwatch(self._key)
        if watched is None:
            return ""
        before, sees_all = watched
        if sees_all and (new := [file for file in self._uncommitted() or () if file not in before]):
            from learnboard_tui.ledger.source.working_tree import committed_texts

            if len(new) <= _MAX_FILES:
                before |= dict.fromkeys(new) | committed_texts(self._project.root, new)
        after = _texts(self._project.root, list(before))
        texts = {file: (before[file], text) for file, text in after.items() if text != before[file]}
        return self._recorder.observe(texts, run=self._key)

    def _uncommitted(self) -> list[str] | None:
        from learnboard_tui.ledger.source.listing import uncommitted

        status = uncommitted(self._project, _STATUS_TIMEOUT_SECONDS)
        return status and [file for file in status[1] if tracked_files.is_followed(self._project, file)]


def _candidates(project: Project, writes: Writes) -> tuple[list[str], bool]:
    """The followed files that the line names or its programs mention, and whether it may write others."""
    paths, is_open_ended = [each.path for each in writes.named], writes.is_open_ended
    programs = list(writes.programs)
    for script, directory in writes.scripts:
        text = _texts("", [script]).get(script) or ""
        if may_write(text) or "\n+++ " in text:
            programs.append((text, directory))
    for code, directory in programs:
        named = dict.fromkeys(re.findall(_PATH, code))
        if os.name == "nt":
            named |= dict.fromkeys(re.findall(_WINDOWS_PATH, code))
        found = [on_this_system(directory, path) for path in named]
        # A word such as `os.path` is no file, but a new file has a suffix that we know.
        mentioned = [path for path in found[:400] if tracked_files.is_code(path) or os.path.isfile(path)]
        if not any(map(os.path.isfile, mentioned)) or any(word in code for word in _WALKS):
            is_open_ended = True
        paths += mentioned
    files: list[str] = []
    for path in paths:
        if "*" in path and "**" not in path:
            from glob import iglob

            files += islice(iglob(path), _MAX_FILES + 1)
        else:
            is_open_ended = is_open_ended or "*" in path
            files.append(path)
    relative = (tracked_files.relative(project, path) for path in files)
    return [file for file in relative if file and _is_work(project, file)], is_open_ended


def _is_work(project: Project, file: str) -> bool:
    """A command's output that is sent to a file is no edit."""
    is_output = tracked_files.suffix_of(file) in (".out", ".err", ".tmp", ".diff", ".patch")
    return tracked_files.is_followed(project, file) and not tracked_files.is_litter(file) and not is_output


def _texts(root: str, files: list[str]) -> dict[str, str | None]:
    """The text of each that is a source file, or None if it is absent."""
    texts = {}
    for file in files:
        try:
            texts[file] = read_source(os.path.join(root, file))
        except (NotSourceError, OSError, ValueError):
            continue
    return texts
