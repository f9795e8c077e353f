"""The hook's own traces: when it last fired, and why it skipped a call. Writing them never raises."""

from __future__ import annotations

import os
import time

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import PRIVATE_FLAGS, write_atomic
from learnboard_tui.basics.text import one_line
from learnboard_tui.basics.trust.state import is_apart
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.basics.jsonl import Journal

FIRED_NAME = "hook-fired"
FAULTS_NAME = "hook-faults.jsonl"
_MAX_FAULT_BYTES = 128 << 10
_SHAPE = {"ts": float, "client": str, "message": str}
_FLAGS = os.O_WRONLY | os.O_CREAT | PRIVATE_FLAGS


def mark_fired(project: Project) -> None:
    folder = project.shared_dir
    if is_apart(folder) and last_fired(project) is None and (notice := foreign_notice(project)):
        log_fault(project, "", LearnboardError(notice))
    try:
        if not os.path.islink(folder):
            descriptor = os.open(os.path.join(folder, FIRED_NAME), _FLAGS, 0o600)
            try:
                os.write(descriptor, b"\n")
            finally:
                os.close(descriptor)
    except OSError:
        pass


def foreign_notice(project: Project) -> str:
    """What in the project's folder is not used as it came from elsewhere; empty if nothing."""
    from learnboard_tui.basics.trust.inspection import unread_names

    folder = project.shared_dir
    names = unread_names(folder) if is_apart(folder) else []
    if not names:
        return ""
    found = f"Skipped what came with the project in .learnboard ({', '.join(names[:5])})"
    remedy = "to use its ledger, run `learnboard ledger import .learnboard/ledger.jsonl`"
    return f"{found}; {remedy if 'ledger.jsonl' in names else 'your own files are kept apart from it'}."


def last_fired(project: Project) -> float | None:
    try:
        return os.lstat(os.path.join(project.shared_dir, FIRED_NAME)).st_mtime
    except OSError:
        return None


def log_fault(project: Project | None, client: str, error: Exception) -> None:
    """Log in the project, or in the user's cache if the project has no folder that takes it."""
    from learnboard_tui.secrets import redact

    expected = isinstance(error, LearnboardError | OSError)
    message = explain(error) if expected else f"Unexpected {type(error).__name__}: {error}"
    fault = {
        "ts": round(time.time(), 3),
        "client": client[:40],
        "message": one_line(redact(message[:4000]), 400),
    }
    try:
        kept, spare = fault_files(project or Project.find())
        try:
            _append(kept, fault)
        except (OSError, LearnboardError):
            os.makedirs(os.path.dirname(spare), exist_ok=True)
            _append(spare, fault)
    except (OSError, ValueError, LearnboardError):
        pass


def fault_files(project: Project) -> tuple[str, str]:
    spare = os.path.join(project.cache_dir, "hook-faults", f"{codec.digest(project.main_root)}.jsonl")
    return os.path.join(project.shared_dir, FAULTS_NAME), spare


def read_faults(project: Project) -> list[tuple[float, str, str]]:
    """Time, client and message, newest first."""
    faults = [
        (row["ts"], row["client"], row["message"])
        for path in fault_files(project)
        for row in reversed(_journal(path).rows(_SHAPE))
    ]
    return sorted(faults, key=lambda fault: -fault[0])


def _journal(path: str) -> Journal:
    from learnboard_tui.basics.jsonl import Journal

    return Journal(path, 2 * _MAX_FAULT_BYTES, version=None)


def _append(path: str, fault: dict[str, object]) -> None:
    _journal(path).append([fault])
    if os.path.getsize(path) > _MAX_FAULT_BYTES:
        from learnboard_tui.basics.jsonl import last_bytes

        newer_half = last_bytes(path, _MAX_FAULT_BYTES // 2).partition(b"\n")[2]
        write_atomic(path, newer_half, private=True, durable=False)
