"""From a file's bytes to lines, keeping what it takes to write the same bytes back."""

from __future__ import annotations

import codecs
import os
import stat

from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.model import MAX_FILE_BYTES

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# An encoding, its name for people, the letters typical of it, and the share that they must reach.
_LEGACY = (
    ("cp949", "CP949", ("가", "힣"), 0.8),
    ("cp932", "Shift-JIS", ("ぁ", "ヿ"), 0.2),
    ("gb2312", "GB2312", ("一", "鿿"), 0.8),
)


class Decoded:
    """A file's text. It can be written back only if there is no `problem`."""

    def __init__(self, raw: str, encoding: str = "utf-8", mark: bytes = b"", problem: str = "") -> None:
        self.raw = raw
        self.encoding = encoding
        self.mark = mark
        self.problem = problem
        self.separator = "\r" if "\n" not in raw and "\r" in raw else "\n"

    @property
    def text(self) -> str:
        """With LF line ends."""
        return self.raw.replace("\r\n", "\n").replace(self.separator, "\n")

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
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", _unmarked(data)))
    body = data[len(mark) :]
    if encoding == "utf-8" and 50 * body.rstrip(b"\0").count(0) > len(body):
        return _binary(name)
    try:
        raw = body.decode(encoding)
    except UnicodeDecodeError as error:
        return (
            _binary(name) if encoding == "utf-8" and b"\0" in body else _damaged(body, encoding, error, name)
        )
    if "\0" in raw:
        line = raw.count("\n", 0, raw.index("\0")) + 1
        problem = f"{name} has zero bytes at line {line}, as if half-written; remove them to edit it here."
        return Decoded(raw.rstrip("\0"), problem=problem)
    return Decoded(raw, encoding, mark)


def _unmarked(data: bytes) -> str:
    """UTF-16 without a BOM shows in the zero byte beside each space and line end."""
    head = data[:4096]
    if b"\0" in head:
        for encoding in ("utf-16-le", "utf-16-be"):
            text = head.decode(encoding, "ignore")
            if "\n" in text and "\0" not in text and sum(map(str.isascii, text)) > len(text) / 4:
                return encoding
    return "utf-8"


def _binary(name: str) -> Decoded:
    return Decoded("", problem=f"{name} is binary, not text; restore it, or name another file with --file.")


def _damaged(body: bytes, encoding: str, error: UnicodeDecodeError, name: str) -> Decoded:
    lossy = body.decode(encoding, "replace")
    if error.end == len(body) and ("end of data" in error.reason or "truncated" in error.reason):
        problem = f"{name} ends in mid-character, as if half-written; wait for its writer, or fix its end."
        return Decoded(lossy, problem=problem)
    sample = lossy[:200_000]
    mostly_broken = 2 * sample.count("\ufffd") > sum(not char.isascii() for char in sample)
    if encoding == "utf-8" and mostly_broken:
        return _legacy(body, name)
    line = body[: error.start].decode(encoding).count("\n") + 1
    problem = f"{name} is not valid {encoding.upper()} at line {line}; fix that line to edit the file here."
    return Decoded(lossy, problem=problem)


def _legacy(body: bytes, name: str) -> Decoded:
    remedy = "save it as UTF-8 to edit it here."
    for encoding, label, (first, last), share in _LEGACY:
        try:
            raw = body.decode(encoding)
        except UnicodeDecodeError:
            continue
        letters = [char for char in raw[:200_000] if char.isalpha() and not char.isascii()]
        # A rare syllable takes eight bytes in EUC-KR, and is what other encodings turn into.
        typical = sum(first <= char <= last and len(char.encode("euc-kr", "replace")) < 8 for char in letters)
        if typical > share * len(letters):
            writable = encoding == "cp949" and raw.encode(encoding) == body
            return Decoded(
                raw, encoding, problem="" if writable else f"{name} seems to be in {label}; {remedy}"
            )
    return Decoded(body.decode("cp1252", "replace"), problem=f"{name} is not in UTF-8; {remedy}")
