"""From a file's bytes to lines, keeping what it takes to write the same bytes back."""

from __future__ import annotations

import os
import stat

from learnboard_tui.basics.decoding import BOM, GUESSED, UNKNOWN, encoding_of
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.model import MAX_FILE_BYTES


class Decoded:
    """A file's text. It can be written back only if there is no `problem`."""

    def __init__(self, raw: str, encoding: str = "utf-8", mark: bytes = b"", problem: str = "") -> None:
        self.raw = raw
        self.encoding = encoding
        self.mark = mark
        self.problem = problem
        self.separator = "\r" if "\n" not in raw and "\r" in raw else "\n"
        self.text = raw.replace("\r\n", "\n").replace(self.separator, "\n")
        """With LF line ends."""

    def encode(self, raw: str) -> bytes:
        try:
            return self.mark + raw.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise LearnboardError(
                f"The notebook is in {self.encoding.upper()}, which has no {raw[error.start]!r}; "
                "save the file as UTF-8, or leave that character out."
            ) from None


def open_notebook(path: str) -> int:
    """A descriptor for reading. Opening a pipe or a device in the file's place must not hang."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise LearnboardError(f"{path} is not a file; name a Markdown file with --file.")
    return descriptor


def read_bytes(path: str) -> bytes:
    descriptor = open_notebook(path)
    try:
        return read_all(descriptor, path)
    finally:
        os.close(descriptor)


def read_all(descriptor: int, path: str) -> bytes:
    require_size(os.fstat(descriptor).st_size, path)
    with open(descriptor, "rb", closefd=False) as file:
        file.seek(0)
        return file.read()


def require_size(size: int, path: str) -> None:
    if size > MAX_FILE_BYTES:
        name = os.path.basename(path)
        raise LearnboardError(f"{name} is over the limit of 50 MB; move old entries to another file.")


def decode(data: bytes, name: str) -> Decoded:
    """As much of the file as can be read. Only sound Unicode and CP949 can be written back."""
    encoding = encoding_of(data) or "utf-8"
    if encoding == "utf-8" and 50 * data.rstrip(b"\0").count(0) > len(data):
        return _binary(name)
    try:
        raw = data.decode(encoding)
    except UnicodeDecodeError as error:
        return _binary(name) if b"\0" in data else _damaged(data, encoding, error, name)
    mark = BOM.encode(encoding) if raw.startswith(BOM) else b""
    raw = raw.removeprefix(BOM)
    if "\0" in raw:
        line = raw.count("\n", 0, raw.index("\0")) + 1
        problem = f"{name} has zero bytes at line {line}, as if half-written; remove them to edit it here."
        return Decoded(raw.rstrip("\0"), problem=problem)
    if encoding in GUESSED and not (encoding == "cp949" and _is_korean(raw)):
        problem = f"{name} is not in UTF-8, but seems to be {GUESSED[encoding]}; save it as UTF-8 to edit it."
        return Decoded(raw, encoding, problem=problem)
    return Decoded(raw, encoding, mark)


def _is_korean(raw: str) -> bool:
    """Whether its letters are mostly common Hangul, so that a wrong guess of CP949 changes no file."""
    letters = [char for char in raw if not char.isascii() and char.isalpha()]
    # A rare syllable takes eight bytes in EUC-KR, and is what other encodings turn into.
    common = [char for char in letters if "가" <= char <= "힣" and len(char.encode("euc-kr")) == 2]
    return len(common) > 0.8 * len(letters)


def _binary(name: str) -> Decoded:
    return Decoded("", problem=f"{name} is binary, not text; restore it, or name another file with --file.")


def _damaged(data: bytes, encoding: str, error: UnicodeDecodeError, name: str) -> Decoded:
    if error.reason == "unexpected end of data":
        problem = f"{name} ends in mid-character, as if half-written; wait for its writer, or fix its end."
    else:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"{name} {UNKNOWN} at line {line}; fix that line, or save the file as UTF-8."
    return Decoded(data.decode(encoding, "replace").removeprefix(BOM), problem=problem)
