"""Masking the files that people read: notebooks with their backups, briefing blocks and rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop.block import BEGIN, END, write_block
from learnboard_tui.masking.files import Job, masked_text, replace
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.editing.safe_write import rewrite
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import MAX_FILE_BYTES
from learnboard_tui.notebook.parsing.cache import require_trusted
from learnboard_tui.project import Project
from learnboard_tui.rules.compiled import rule_files
from learnboard_tui.secrets import find_secret, redact


def document_jobs(project: Project) -> Iterator[Job]:
    library = Library(project)
    private_folders = {project.private_dir: None}
    for info in library.read().notebooks:
        book = library.book(info.name)
        private_folders[book.project.private_dir] = None
        names = [""] if isinstance(book, Notebook) else book.files
        for path in (str(Path(book.path, name)) for name in names):
            yield path, partial(_notebook, book.project, path)
    # After the notebooks, since that edit takes a backup too.
    for folder in private_folders:
        for backup in sorted(Path(folder).glob("backups/*/*")):
            if backup.resolve() == backup:
                yield str(backup), partial(replace, backup, masked_text)
    for file in sorted(Path(project.root).glob("*.md")):
        yield str(file), partial(_block, project, str(file))
    for path in rule_files(project).values():
        yield path, partial(_rules, path)
    unsaved = Path(project.data_dir, "unsaved.txt")
    yield str(unsaved), partial(replace, unsaved, masked_text)


def _notebook(project: Project, path: str, apply: bool) -> bool:
    require_trusted(project, path)
    data = last_bytes(str(Path(path).resolve()), MAX_FILE_BYTES)
    found = masked_text(data) != data
    if apply and found:
        rewrite(project, path, masked_text)
    return found


def _block(project: Project, path: str, apply: bool) -> bool:
    """What `brief --write` put there. The rest of the file is not ours."""
    text = last_bytes(path, MAX_FILE_BYTES).decode("utf-8", "replace").replace("\r\n", "\n")
    block, end, _ = text.partition(f"{BEGIN}\n")[2].partition(f"\n{END}")
    found = bool(end) and redact(block) != block
    if apply and found:
        write_block(project, path, redact(block))
    return found


def _rules(path: str, _apply: bool) -> bool:
    if kind := find_secret(last_bytes(path, 1 << 20).decode("utf-8", "replace")):
        raise LearnboardError(
            f"it seems to hold {kind}; edit it, since a mask could change what a rule matches."
        )
    return False
