"""Which folder holds this user's private state. The hook asks on every call, so this stays light.

It is `.learnboard/` itself as long as nothing foreign lies there. A mark that bears the user's random
token records that verdict, and holds until git's index changes. Otherwise it is a folder inside, named
by the token, which no clone can guess; the foreign files stay where they are, unread.
"""

from __future__ import annotations

import os

from learnboard_tui.basics.cache import cached_digest
from learnboard_tui.basics.files import PRIVATE_FLAGS, stamp
from learnboard_tui.basics.folders import user_dir

MARK = "owner-"
APART = "private-"
SWEPT = "hook-swept"
"""In a private folder whose files were put back, until the user is told."""
STASHED = "hook-stashed"
"""In the spare folder, while it stands in for one that is in a stash."""
FORMAT = "2"
GITIGNORE = b"# All but the settings and the rules is private to you.\n*\n!config.toml\n!rules.toml\n"


def token_file() -> str:
    return os.path.join(user_dir("data"), "owner")


def user_token() -> str:
    """The user's random token; empty until their learnboard first writes in a project."""
    token = read_small(token_file())
    return token.decode() if len(token) == 16 and token.isalnum() else ""


def known_folder(folder: str, git_dir: str | None) -> str | None:
    """Where the private files of the `.learnboard` at `folder` are; None if it must be inspected."""
    if os.path.islink(folder) or not os.path.isdir(folder):
        return folder
    if token := user_token():
        if os.path.isdir(apart := os.path.join(folder, APART + token)):
            return apart
        if read_small(os.path.join(folder, MARK + token)) == mark_text(folder, git_dir):
            return folder
    return None


def spare_folder(folder: str, top: str, git_dir: str | None) -> str:
    """Where `keeping.py` keeps the private files of the `.learnboard` at `folder`; empty without git."""
    if git_dir is None:
        return ""
    key = cached_digest(user_dir("cache"), folder.removeprefix(top).replace(os.sep, "/"))
    return os.path.join(git_dir, f"learnboard-spare-{key}")


def mark_text(folder: str, git_dir: str | None) -> bytes:
    """The format, the folder's place on the disk, and the state of git's index."""
    found = stamp(os.path.join(git_dir, "index")) if git_dir else None
    index = "-".join(map(str, found)) if found else "none"
    return f"{FORMAT} {os.stat(folder).st_ino} {index}".encode()


def is_apart(folder: str) -> bool:
    return os.path.basename(folder).startswith(APART)


def read_small(path: str) -> bytes:
    """The start of a file; empty if it cannot be read. It follows no link and waits for no pipe."""
    try:
        descriptor = os.open(path, os.O_RDONLY | PRIVATE_FLAGS)
        try:
            return os.read(descriptor, 4096)
        finally:
            os.close(descriptor)
    except OSError:
        return b""
