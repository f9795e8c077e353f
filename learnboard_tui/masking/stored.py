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

from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.ledger.storage.index import Index
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.loop.tracking.hook_state import cache_folder
from learnboard_tui.masking.documents import document_jobs
from learnboard_tui.masking.files import Job
from learnboard_tui.masking.records import record_jobs, working_file_jobs
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.operations.masking import mask_local
from learnboard_tui.memory.stores.sqlite import SqliteStore
from learnboard_tui.project import Project
from learnboard_tui.sessions.database import discard

_UNREACHED = (
    "git's history, and every clone and fork",
    "exports, and copies or backups that you made",
    "the agents' own transcripts",
    "other projects and worktrees: run it in each",
)
_UNREACHED_ON_A_SERVER = "PostgreSQL's logs, backups and rows that await VACUUM, and teammates' `user` facts"


class Report(NamedTuple):
    """What was found, and what could not be done."""

    files: list[str]
    """The stores that hold a secret, or held one."""
    problems: list[str]
    """Why a store could not be read or masked. The others were."""
    unreached: list[str]
    """Where a copy may remain."""


def mask_stored(project: Project, *, apply: bool) -> Report:
    report = Report([], [], list(_UNREACHED))
    if project.settings.database_url:
        report.unreached.append(_UNREACHED_ON_A_SERVER)
    forget: list[Job] = [(project.cache_dir, lambda _: _delete_caches(project))] if apply else []
    stores = (document_jobs(project), record_jobs(project), working_file_jobs(project), _fact_jobs(project))
    for name, mask in chain(forget, *stores, forget):
        try:
            if mask(apply):
                report.files.append(name)
        except (LearnboardError, OSError) as error:
            report.problems.append(f"{name}: {explain(error)}")
    return report


def _fact_jobs(project: Project) -> Iterator[Job]:
    """Facts from before a move to a server are still in the local file."""
    with closing(SqliteStore(os.path.join(project.data_dir, "facts.db"))) as store:
        yield store.location, partial(mask_local, store)
    if project.settings.database_url:
        yield "PostgreSQL", partial(_mask_server, project)


def _mask_server(project: Project, apply: bool) -> bool:
    with Facts(project, use_model=False) as facts:
        return facts.mask_secrets(apply=apply)


def _delete_caches(project: Project) -> bool:
    """They may hold text that has since left its store, so they go whatever was found."""
    cache = Path(project.cache_dir)
    for folder in (Path(cache_folder(project)), cache / "notebook", cache / "rules"):
        shutil.rmtree(folder, ignore_errors=True)
    discard(str(cache / "sessions"))
    log = Log(project.shared_dir)
    if os.path.isfile(log.path):
        with log.lock():
            Index(log).delete()
    return False
