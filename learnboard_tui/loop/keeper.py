"""Keeping a project's sessions from the hook: a process of its own reads what is new, and exits.

The hook imports this, so it is light.
"""

from __future__ import annotations

import os
import sys
import time

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import FileLock, LockTimeoutError
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project
from learnboard_tui.sessions.keeping.accounts import note_folder

_NICENESS = 10
_READING_SECONDS = 120
"""What is left of a long first reading waits for the next turn."""
_WAIT_SECONDS = 300
_LIFE_SECONDS = 900


def start_keeper(project: Project, client: str) -> None:
    """Start the keeper and return at once. It shares no pipe with the hook, as the client waits on those."""
    if not project.settings.history or not os.path.exists(note_folder(project.data_dir, client)):
        return
    import subprocess

    # With -P, a file in the project cannot stand in for a module.
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, project.root],
        cwd=os.path.dirname(sys.executable),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def keep_sessions(project: Project) -> None:
    """Read the project's new sessions. One keeper runs at a time, and one more per project may wait."""
    from contextlib import ExitStack

    locks = os.path.join(project.cache_dir, "keeper")
    os.makedirs(locks, mode=0o700, exist_ok=True)
    with ExitStack() as running:
        with FileLock(os.path.join(locks, digest(project.main_root)), 0):
            running.enter_context(FileLock(os.path.join(locks, "running"), _WAIT_SECONDS))
        _read(project)


def _read(project: Project) -> None:
    """Read and judge what is new. The user may opt out meanwhile."""
    from learnboard_tui.masking.remasking import remask_for_env_files, remask_once
    from learnboard_tui.sessions.signs import KEPT_SECONDS
    from learnboard_tui.sessions.store import Sessions
    from learnboard_tui.sessions.unfinished import note_unfinished

    sessions = Sessions(project, verdicts=True)
    if os.path.isdir(project.root) and sessions.enabled:
        remask_once(project)
        sessions.refresh(cancelled=lambda: not sessions.enabled, seconds=_READING_SECONDS)
        note_unfinished(project, sessions.active_since(time.time() - KEPT_SECONDS))
        remask_for_env_files(project)


def main() -> None:
    from learnboard_tui.basics.deadline import exit_after
    from learnboard_tui.basics.hook_faults import log_fault

    exit_after(_LIFE_SECONDS, lambda: log_fault(None, "sessions", TimeoutError("Reading them got stuck.")))
    if sys.platform != "win32":
        os.nice(_NICENESS)
    if not os.path.isdir(sys.argv[1]):
        return
    project = Project(sys.argv[1])
    try:
        keep_sessions(project)
    except LockTimeoutError:
        return  # The one that waits will read what this one came for.
    except (LearnboardError, OSError) as error:
        log_fault(None, "sessions", error)


if __name__ == "__main__":
    main()
