"""Masking again, unasked, what was recorded with an older detector. Light, since every command asks.

What the user wrote is left to `learnboard mask`, as a wrong mask there would lose their text.
"""

from __future__ import annotations

import os
import time

from learnboard_tui.basics import codec, jsonl, redaction
from learnboard_tui.basics.cache import cached
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project

_HURRIED_SECONDS = 1.0
_HURRIED_BYTES = 1 << 20


def remask_once(project: Project, *, hurried: bool = False) -> bool:
    """Mask the records, once for each detector. True if work is left, as a `hurried` call leaves the slow."""
    folder = os.path.join(project.cache_dir, f"masked-{redaction.GENERATION}")
    mark = os.path.join(folder, project.key_of(project.main_root))
    if os.path.exists(mark) or not any(map(os.path.isdir, (project.data_dir, project.shared_dir))):
        return False
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        if not _mask_the_rest(project, os.path.join(folder, "stores"), hurried):
            return True
        jsonl.append_lines(mark, b"")
    except (LearnboardError, OSError):
        pass  # In a sandbox or on a full disk. The next call tries again.
    return False


def remask_for_env_files(project: Project) -> None:
    """Mask the records again if a `.env` file has changed, since they may hold a value that it gained."""
    from learnboard_tui.masking.records import record_jobs
    from learnboard_tui.secrets.known import env_stamps

    if stamps := env_stamps(project):
        slot = os.path.join(project.cache_dir, "env-masked", f"records-{project.worktree_key}")
        cached(
            slot, stamps, lambda: [mask(True) for path, mask in record_jobs(project) if os.path.exists(path)]
        )


def _mask_the_rest(project: Project, done_file: str, hurried: bool) -> bool:
    """Whether all is done. Projects share some stores, so `done_file` lists those that are."""
    from learnboard_tui.masking.records import record_jobs

    jsonl.append_lines(done_file, b"")  # Where this is refused, the work would be repeated at every call.
    done = set(jsonl.last_bytes(done_file, 64 << 20).split())
    deadline = time.monotonic() + _HURRIED_SECONDS
    is_complete = True
    for path, mask in record_jobs(project):
        name = codec.digest(path).encode()
        if name in done or not os.path.exists(path):
            continue
        if hurried and (time.monotonic() > deadline or os.path.getsize(path) > _HURRIED_BYTES):
            is_complete = False
            continue
        try:
            mask(True)
        except (LearnboardError, OSError):
            is_complete = False
        else:
            jsonl.append_lines(done_file, name + b"\n")
    return is_complete
