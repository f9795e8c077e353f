"""Masking every store on request.

Each store is replaced whole or in one transaction, and whatever was derived from it is deleted both before
and after. So a run that is killed loses nothing, and the next one finishes its work.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from learnboard_tui.basics.decoding import text_of
from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.ledger.storage.index import Index
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.loop.block import BEGIN, END, write_block
from learnboard_tui.masking.files import Job, mask_file, masked_text
from learnboard_tui.masking.records import record_jobs, working_file_jobs
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.operations.masking import mask_local
from learnboard_tui.memory.stores.sqlite import SqliteStore
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.editing.safe_write import rewrite
from learnboard_tui.notebook.file import require_trusted
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import MAX_FILE_BYTES
from learnboard_tui.project import Project
from learnboard_tui.rules.compiled import rule_files
from learnboard_tui.secrets import find_secret, redact
from learnboard_tui.sessions.hook_state import state_folder

_UNREACHED = (
    "git's history, and every clone and fork",
    "exports, and copies or backups that you made",
    "the agents' own transcripts",
    "other projects and worktrees: run it in each",
)
_UNREACHED_ON_A_SERVER = "PostgreSQL's logs, backups and rows that await VACUUM, and teammates' `user` facts"


class MaskReport(NamedTuple):
    """What was found, and what could not be done."""

    files: list[str]
    """The stores that hold a secret, or held one."""
    problems: list[str]
    """Why a store could not be read or masked. The others were."""
    unreached: list[str]
    """Where a copy may remain."""


def mask_stored(project: Project, *, apply: bool) -> MaskReport:
    report = MaskReport([], [], list(_UNREACHED))
    if project.settings.database_url:
        report.unreached.append(_UNREACHED_ON_A_SERVER)
    forget: list[Job] = [(project.cache_dir, lambda _: _delete_caches(project))] if apply else []
    stores = (
        _document_jobs(project),
        record_jobs(project, thorough=True),
        working_file_jobs(project),
        _fact_jobs(project),
    )
    for name, mask in chain(forget, *stores, forget):
        try:
            if mask(apply):
                report.files.append(name)
        except (LearnboardError, OSError) as error:
            report.problems.append(f"{name}: {explain(error)}")
    return report


def _fact_jobs(project: Project) -> Iterator[Job]:
    """The stores of facts. Those from before a move to a server are still in the local file."""
    with closing(SqliteStore(os.path.join(project.data_dir, "facts.db"))) as store:
        yield store.location, partial(mask_local, store)
    if project.settings.database_url:
        yield "PostgreSQL", partial(_mask_server, project)


def _mask_server(project: Project, apply: bool) -> bool:
    with Facts(project, use_model=False) as facts:
        return facts.mask_secrets(apply=apply)


def _delete_caches(project: Project) -> bool:
    """Delete the caches whatever was found, as they may hold text that has since left its store."""
    shared = [os.path.join(project.cache_dir, name) for name in ("notebook", "rules", "sessions")]
    for folder in (project.worktree_cache, state_folder(project), *shared):
        shutil.rmtree(folder, ignore_errors=True)
    log = Log(project.shared_dir)
    if os.path.isfile(log.path):
        with log.lock():
            Index(log).delete()
    return False


def _document_jobs(project: Project) -> Iterator[Job]:
    """The files that people read: notebooks with their backups, briefing blocks and rules."""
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
                yield str(backup), partial(mask_file, backup, masked_text)
    for file in sorted(Path(project.root).glob("*.md")):
        yield str(file), partial(_block, project, str(file))
    for path in rule_files(project).values():
        yield path, partial(_rules, path)
    unsaved = Path(project.data_dir, "unsaved.txt")
    yield str(unsaved), partial(mask_file, unsaved, masked_text)


def _notebook(project: Project, path: str, apply: bool) -> bool:
    require_trusted(project, path)
    data = last_bytes(str(Path(path).resolve()), MAX_FILE_BYTES)
    found = masked_text(data) != data
    if apply and found:
        rewrite(project, path, masked_text)
    return found


def _block(project: Project, path: str, apply: bool) -> bool:
    """Mask what `brief --write` put in a file. The rest of the file is not ours."""
    text = text_of(last_bytes(path, MAX_FILE_BYTES)).replace("\r\n", "\n")
    block, end, _ = text.partition(f"{BEGIN}\n")[2].partition(f"\n{END}")
    found = bool(end) and redact(block) != block
    if apply and found:
        write_block(project, path, redact(block))
    return found


def _rules(path: str, _apply: bool) -> bool:
    if kind := find_secret(text_of(last_bytes(path, 1 << 20))):
        raise LearnboardError(
            f"it seems to hold {kind}; edit it, since a mask could change what a rule matches."
        )
    return False
