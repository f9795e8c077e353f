"""What `git clean` can take from a project: copying it in time, and telling the user what is gone."""

from __future__ import annotations

import os

from learnboard_tui.basics.cache import load_record, save_record
from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.files import discard
from learnboard_tui.basics.trust.last_copies import copy_of, save_copy
from learnboard_tui.basics.trust.state import SWEPT
from learnboard_tui.notebook.location import main_candidates
from learnboard_tui.project import Project, keep

_RESTORED = (
    "The private files in .learnboard were deleted, as by `git clean`, and learnboard has put them back. "
    "If the agents' hook settings went too, `learnboard init` writes them again."
)


def secure(project: Project) -> None:
    """Copy what `git clean` could take, also if it was written by hand or by an earlier version."""
    for path in _users_files(project):
        if os.path.exists(path):
            save_copy(project, path)
    for folder in {project.private_dir, project.shared_dir}:
        keep(folder)


def take_news(project: Project, *, after_clean: bool = False) -> list[str]:
    """What the user has yet to be told. A clean without `-x` leaves no sign, hence `after_clean`."""
    try:
        sign = os.path.join(project.private_dir, SWEPT)
    except OSError:
        return []  # Whatever needs that folder reports it.
    was_swept = os.path.exists(sign)
    if not was_swept and not after_clean:
        return []
    discard(sign)
    news = [_RESTORED] if was_swept else []
    gone = {copy_of(project, path): path for path in reversed(_users_files(project))}
    present = {copy_of(project, path) for path in _users_files(project) if os.path.lexists(path)}
    for copy, path in gone.items():
        if copy not in present and os.path.isfile(copy):
            name, spare = (os.path.relpath(each, project.root) for each in (path, copy))
            news.append(f"{name} is gone; its last copy is {spare}.")
    return news


def expect_hooks(project: Project, names: list[str]) -> list[str]:
    """Note which of these files hold our hooks, so that their loss can be told, and return those."""
    files = [name for name in names if "learnboard-hook" in read_text(os.path.join(project.root, name))]
    if files:
        save_record(_expected(project), load_record(_expected(project)) | dict.fromkeys(files))
    return files


def forget_hooks(project: Project) -> None:
    """Expect no files of hooks any more, since the user has just chosen which clients have them."""
    discard(_expected(project))


def lost_hooks(project: Project) -> str:
    """What to tell the user for as long as a file of hooks that git took is gone."""
    expected = load_record(_expected(project))
    if gone := [name for name in expected if not os.path.exists(os.path.join(project.root, name))]:
        return (
            f"Git removed learnboard's hooks with {', '.join(gone)}, so no rule holds for that agent; "
            "run `learnboard init` to bring them back, or pop the stash if one took them."
        )
    return ""


def _expected(project: Project) -> str:
    return os.path.join(project.worktree_cache, "hook-files")


def _users_files(project: Project) -> list[str]:
    return [project.config_file, os.path.join(project.state_dir, "rules.toml"), *main_candidates(project)]
