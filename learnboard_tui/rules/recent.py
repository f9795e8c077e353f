"""Which programs a session ran lately, as hashes, so that a correction can be tied to what the agent did."""

from __future__ import annotations

import os

from learnboard_tui.basics.codec import digest
from learnboard_tui.shell.programs import programs_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.project import Project

_LATELY = 20
_MAX_BYTES = 32 << 10
_FILES = 16


def note_programs(project: Project, session: str, command: str) -> None:
    marks = [digest(*words[:size], size=4) for words in programs_run(command)[:20] for size in (1, 2)]
    path = _path(project, session)
    try:
        if not os.path.exists(path):
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(path, "ab", buffering=0) as file:
            if file.tell() > _MAX_BYTES:
                file.truncate(0)
            file.write(" ".join([digest(session), *marks, "\n"]).encode())
    except OSError:
        pass  # It costs at most one drafted rule.


def ran_lately(project: Project, session: str, pattern: str) -> bool:
    """By the pattern's program and the word after it."""
    try:
        with open(_path(project, session), encoding="ascii", errors="replace") as file:
            lines = [line.split() for line in file if line.startswith(digest(session))]
    except OSError:
        return False
    return any(
        digest(*words[:2], size=4) in line for words in programs_run(pattern)[:1] for line in lines[-_LATELY:]
    )


def _path(project: Project, session: str) -> str:
    """Sessions share a few files, so that none has to be cleared away."""
    return os.path.join(project.cache_dir, "rules", f"ran-{int(digest(session), 16) % _FILES}")
