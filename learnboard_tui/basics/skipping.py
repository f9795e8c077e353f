"""Matching a project against the user's `skip` list."""

from __future__ import annotations

import os

from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.folders import birth_of
from learnboard_tui.basics.trust.state import read_small

NOTES = "opted-out-1"
"""In the user's data: see `basics/opt_outs.py`."""


def skipped_as(skip: tuple[str, ...], root: str, main_root: str, data_dir: str) -> str:
    """The entry that holds the project, or held it before that folder was moved."""
    for folder in skip:
        path = skipped_path(folder)
        if is_inside(root, path) or is_inside(main_root, path):
            return folder
        if not os.path.isdir(path) and read_small(birth_note(data_dir, main_root)) == os.fsencode(folder):
            return folder
    return ""


def skipped_path(folder: str) -> str:
    """An entry's path. A relative one lies in the home folder, and an empty one names nothing."""
    written = os.path.expandvars(os.path.expanduser(folder.replace("\0", "")))
    return os.path.join(os.path.expanduser("~"), written or NOTES)


def birth_note(data_dir: str, root: str) -> str:
    """The file that names a project's entry, wherever the project is now."""
    birth = birth_of(root)
    return os.path.join(data_dir, NOTES, f"born-{birth}") if birth else ""
