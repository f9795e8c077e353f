"""What the hooks last said of each session: a small file, and one more while it asks.

The hook writes them, so this stays light.
"""

from __future__ import annotations

import os
import time

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import erase, write_atomic
from learnboard_tui.basics.folders import ASKS_FOLDER, SIGNS_FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

WORKING, ASKING, IDLE, ENDED = "working", "asking", "idle", "ended"
KEPT_SECONDS = 86400


class Sign:
    """One hook's word on a session. The fields from `question` on are for one that asks."""

    session = ""
    client = ""
    cwd = ""
    root = ""
    state = ""
    time = 0.0
    process = 0
    """The client's, if it is known."""
    machine = ""
    """Where `process` has a meaning."""
    status_file = ""
    """Where the client itself says what it is doing."""
    question = ""
    """Masked."""
    agent = ""
    command = ""
    """A digest of the command that it asks to run; empty if it asks something else."""
    hook_start = 0.0
    """By the system's clock for processes, which may be a second off."""
    transcript = ""
    position = 0
    """The transcript's size when it asked."""

    def __init__(self, **fields: object) -> None:
        for name, value in fields.items():
            if type(value) is type(vars(Sign).get(name)):
                setattr(self, name, value)


def this_machine() -> str:
    """A name for where process ids mean the same. A container or a sandbox numbers its own anew."""
    if not hasattr(os, "uname"):
        return os.environ.get("COMPUTERNAME", "")
    return f"{os.uname().nodename} {os.path.basename(os.path.realpath('/proc/self/ns/pid'))}"


class Signs:
    """One folder of signs, for all projects."""

    def __init__(self, data_dir: str, name: str = SIGNS_FOLDER) -> None:
        self.folder = os.path.join(data_dir, name)

    @classmethod
    def asks(cls, data_dir: str) -> Signs:
        return cls(data_dir, ASKS_FOLDER)

    @classmethod
    def unfinished(cls, data_dir: str) -> Signs:
        """The signs of unfinished work, named after a branch. Their `state` says how the session stopped."""
        return cls(data_dir, "unfinished-1")

    def names(self) -> list[str]:
        try:
            return [name for name in os.listdir(self.folder) if not name.startswith(".")]
        except OSError:
            return []

    def __iter__(self) -> Iterator[Sign]:
        return filter(None, map(self.get, self.names()))

    def get(self, name: str) -> Sign | None:
        try:
            with open(self._path(name), "rb") as file:
                sign = Sign(**codec.decode(file.read()))
        except (OSError, ValueError, TypeError):
            return None
        return sign if is_plain(sign.session) else None

    def put(self, sign: Sign, name: str = "") -> None:
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        write_atomic(self._path(name or sign.session), codec.encode(vars(sign)), private=True, durable=False)

    def drop(self, name: str) -> None:
        try:
            erase(self._path(name))
        except FileNotFoundError:
            return

    def _path(self, name: str) -> str:
        if not is_plain(name):
            raise FileNotFoundError(name)
        return os.path.join(self.folder, name)


def sweep(data_dir: str, is_refused: Callable[[str, str, str, str], bool]) -> None:
    """Erase the signs that are refused, old or damaged."""
    for signs in (Signs(data_dir), Signs.asks(data_dir), Signs.unfinished(data_dir)):
        for name in signs.names():
            sign = signs.get(name)
            is_old = sign is None or time.time() - sign.time > KEPT_SECONDS
            if is_old or (sign and is_refused(sign.session, "", sign.cwd, sign.root)):
                signs.drop(name)


def is_plain(session: str) -> bool:
    """Whether an id can be a file's name, as every client's can."""
    return len(session) < 120 and session.isascii() and session.replace("-", "").replace("_", "").isalnum()
