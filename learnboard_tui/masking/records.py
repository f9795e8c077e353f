"""Masking what learnboard records by itself: logs, pitfalls, and the hook's working files."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from learnboard_tui.basics.hook_faults import fault_files
from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.learn.reflect.store import Instructions
from learnboard_tui.ledger.storage.index import Index
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.ledger.storage.session_files import SCRATCH_NAME
from learnboard_tui.loop import journal
from learnboard_tui.masking.files import Job, mask_file, masked_lines, masked_text
from learnboard_tui.notebook import citations
from learnboard_tui.pitfalls import erasing
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.pitfalls.store import Store
from learnboard_tui.project import Project
from learnboard_tui.rules.compiled import private_folder
from learnboard_tui.sessions import database as kept
from learnboard_tui.sessions import told
from learnboard_tui.sessions.hook_state import state_folder

_LOCK_SECONDS = 3.0
_LARGEST_WORKING_FILE = 64 << 20


def record_jobs(project: Project, *, thorough: bool = False) -> Iterator[Job]:
    """This project's logs, and those of all projects that are in the user's data folder."""
    states = Path(state_folder(project))
    # Earlier versions kept what a session had tried beside its pitfalls.
    for outdated in (*states.parent.glob("*"), *Path(project.data_dir).glob("pitfalls/*/trails-*")):
        if outdated != states:
            yield str(outdated), partial(_outdated_states, outdated)
    for folder in Folder.of_all_projects(project):
        yield folder.database, partial(_pitfalls, folder)
    yield os.path.join(kept.folder_in(project.data_dir), kept.FILE), partial(_sessions, project, thorough)
    log = Log(project.shared_dir, _LOCK_SECONDS)
    yield log.path, partial(mask_file, Path(log.path), masked_lines, lock=partial(_without_index, log))
    for name in (journal.USES, journal.DECISIONS, journal.ORIGINS, citations.NAME):
        path, lock = Path(project.shared_dir, name), partial(journal.lock, project, name, _LOCK_SECONDS)
        yield str(path), partial(mask_file, path, masked_lines, lock=lock)
    for store in Instructions.of_all_projects(project):
        yield store.path, partial(mask_file, Path(store.path), masked_lines, lock=store.lock)
    rules = Path(private_folder(project)).parent
    logs = [
        *rules.glob("*/*.jsonl"),
        *rules.glob("*/last-good-*"),
        *Path(told.folder_of(project)).glob("*.jsonl*"),
    ]
    for path in (*map(Path, fault_files(project)), *sorted(logs)):
        yield str(path), partial(mask_file, path, masked_lines)


def working_file_jobs(project: Project) -> Iterator[Job]:
    state, rules = Path(project.shared_dir), Path(private_folder(project))
    for path in sorted([*state.glob(f"{SCRATCH_NAME}/*"), *state.glob(".*.tmp"), *rules.glob("held-*")]):
        yield str(path), partial(_working_files, path)


@contextmanager
def _without_index(log: Log) -> Iterator[None]:
    """Lock the log and erase its index: first in case we are killed, and last if a reader rebuilt it."""
    with log.lock():
        Index(log).erase()
        yield
        Index(log).erase()


def _pitfalls(folder: Folder, apply: bool) -> bool:
    with Store(folder, patience=_LOCK_SECONDS) as store:
        return erasing.mask_again(store, apply=apply)


def _outdated_states(folder: Path, apply: bool) -> bool:
    """Delete sessions' old states. They hold commands word by word, where a secret is hard to tell."""
    if apply:
        shutil.rmtree(folder)
    return True


def _sessions(project: Project, thorough: bool, apply: bool) -> bool:
    """Mask the sessions. They are many, so unasked they are gone through only for a better detector."""
    from learnboard_tui.sessions.store import Sessions

    return Sessions(project).remask(apply, only_if_older=not thorough)


def _working_files(path: Path, apply: bool) -> bool:
    """Delete those with a secret, as masked ones are useless. A session's last edits then go unjudged."""
    if path.parent.is_symlink() or path.is_symlink():
        return False
    files = path.iterdir() if path.is_dir() else [path]
    contents = (last_bytes(str(file), _LARGEST_WORKING_FILE) for file in files)
    found = any(masked_text(data) != data for data in contents)
    if apply and found:
        (shutil.rmtree if path.is_dir() else os.unlink)(path)
    return found
