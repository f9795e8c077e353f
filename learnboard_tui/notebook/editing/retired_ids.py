"""The ids of removed entries, which no new one takes: other branches and records still mean the old entry."""

from __future__ import annotations

import contextlib
import os
import re

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.git import ask_git, read_blobs
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.ids import id_after, own_id
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.notebook.model import Entry
from learnboard_tui.notebook.parsing.cache import slot_for
from learnboard_tui.notebook.parsing.document import ParsedNotebook

_COMMITS = 20
_KEPT = 200
_TIMEOUT_SECONDS = 5


def retire_id(notebook: NotebookFile, entry: Entry) -> None:
    """Note a removed entry's id, for as long as no commit shows it."""
    if own_id(entry):
        text = "\n".join([*_noted(notebook, entry.kind), own_id(entry)][-_KEPT:])
        with contextlib.suppress(OSError):
            write_atomic(_slot(notebook, entry.kind), text.encode(), private=True, durable=False)


def unused_id(notebook: NotebookFile, document: ParsedNotebook, new: Entry) -> str | None:
    """The id to give in place of the one that `new` has; None if no entry has had that."""
    if not (wanted := own_id(new)):
        return None
    taken = set(_noted(notebook, new.kind))
    present = set(document.lines)
    opening = re.compile(rf".{{0,40}}(?<![\w-]){re.escape(wanted)}(?![\w-])")
    for text in _committed(notebook):
        if any(map(opening.match, set(text.split("\n")) - present)):
            earlier = ParsedNotebook(text, notebook.project.settings, notebook.path)
            taken.update(map(own_id, earlier.snapshot.entries(new.kind)))
    return id_after(wanted, taken) if wanted in taken else None


def _committed(notebook: NotebookFile) -> list[str]:
    """The file's latest versions, which show what was removed by hand or by a teammate."""
    if notebook.project.git_common_dir is None:
        return []
    folder, name = os.path.split(os.path.realpath(notebook.path))
    asked = ("--literal-pathspecs", "rev-list", f"-{_COMMITS}", "HEAD", "--", name)
    commits = (ask_git(folder, *asked, timeout=_TIMEOUT_SECONDS) or b"").decode().split()
    blobs = read_blobs(folder, [f"{commit}:./{name}" for commit in commits], timeout=_TIMEOUT_SECONDS)
    return [decode(data, name).text for data in blobs if data]


def _noted(notebook: NotebookFile, kind: str) -> list[str]:
    try:
        with open(_slot(notebook, kind), encoding="utf-8", errors="replace") as file:
            return file.read().split("\n")
    except OSError:
        return []


def _slot(notebook: NotebookFile, kind: str) -> str:
    return slot_for(notebook.project, notebook.path, f"retired-{kind}s-1")
