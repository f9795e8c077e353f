"""An edit to one file, as a function from its text to its next text.

Text here always has LF line ends and no BOM; None stands for a file that does not exist.
"""

from __future__ import annotations

import os
import stat

from learnboard_tui.errors import LearnboardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Texts = dict[str, tuple[str | None, str | None]]
    """For each file of one tool call, its text before and after."""

MAX_SOURCE_BYTES = 2 << 20


class DoesNotApplyError(LearnboardError):
    """The edit's result cannot be foreseen, so it is let through."""


class NotSourceError(LearnboardError):
    """The file is binary, too large or no regular file, so the ledger leaves it alone."""


class FileEdit:
    """One change to one file. `path` is absolute, or relative to the project's root, as is `moved_to`.

    `apply` is given the file's text (None if there is no file), and returns the new text (None to
    delete the file) or raises `DoesNotApplyError`. It is called only before the edit.
    """

    def __init__(self, path: str, apply: Callable[[str | None], str | None], moved_to: str = "") -> None:
        self.path = path
        self.apply = apply
        self.moved_to = moved_to
        self.earlier: str | None = None
        """After the edit: the text it replaced, if the client says. Else the ledger uses its own copy."""

    @classmethod
    def write(cls, path: str, content: str) -> FileEdit:
        """Create or overwrite a file."""
        return cls(path, lambda _: plain(content))

    @classmethod
    def delete(cls, path: str) -> FileEdit:
        return cls(path, lambda _: None)

    @classmethod
    def replace(cls, path: str, old: str, new: str, *, every: bool = False) -> FileEdit:
        """Replace the first `old`, or `every` one. An empty `old` fills a new or empty file."""

        def apply(text: str | None) -> str:
            if not old and not text:
                return plain(new)
            if not old or text is None or plain(old) not in text:
                raise DoesNotApplyError("The text to replace is not in the file.")
            return text.replace(plain(old), plain(new), -1 if every else 1)

        return cls(path, apply)


def plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def from_bytes(data: bytes) -> str:
    """Bytes that are not UTF-8 stay distinct, so a file in another encoding is still compared."""
    return plain(data.decode("utf-8", "surrogateescape"))


def read_source(path: str) -> str | None:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(status.st_mode):
        raise NotSourceError(f"{path} is not a regular file, so it is not followed.")
    with open(path, "rb") as file:
        return require_source(path, from_bytes(file.read(MAX_SOURCE_BYTES + 1)), status.st_size)


def require_source(path: str, text: str | None, size: int = 0) -> str | None:
    if text and max(size, len(text)) > MAX_SOURCE_BYTES:
        raise NotSourceError(f"{path} is over 2 MB, so it is not followed.")
    if text and "\0" in text:
        raise NotSourceError(f"{path} is binary, so it is not followed.")
    return text
