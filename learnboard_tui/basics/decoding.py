"""Turning a user's file into text, for every reader. The hook imports this, so it stays light."""

import codecs
import os
import re

BOM = "\ufeff"
UNKNOWN = "is not text in a known encoding"

# Each further encoding is one more for a short file to be mistaken for.
GUESSED = {"cp949": "CP949", "cp932": "Shift-JIS", "gb2312": "GB2312", "cp1252": "Windows-1252"}
_WIDE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# The second byte of a Korean or Japanese character can be any from 0x40 on.
_FOREIGN_WORD = rb"[A-Za-z]{0,8}+[\x80-\xff][\x40-\xff]*+"


def encoding_of(data: bytes) -> str | None:
    """The codec of these bytes, which may be damaged; None if it is no known one. It keeps a BOM."""
    # UTF-16 has a zero beside each space and ASCII letter. A few, or a run at the end, are damage.
    has_zeros = data.rstrip(b"\0").count(0) > 2 + len(data) / 10
    is_wide = has_zeros or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    sample = data
    if not is_wide:
        if data.startswith(codecs.BOM_UTF8) or _is_utf8(data):
            return "utf-8"
        # Given whole files, the library misreads one CP949 file in four, as the English outweighs the Korean.
        words = [word + b" " for word in re.findall(_FOREIGN_WORD, data)]
        # UTF-8 with a broken character would be taken for Windows-1252.
        if 2 * sum(map(_is_utf8, words)) >= len(words):
            return "utf-8"
        sample = b"".join(words)
    from charset_normalizer import from_bytes

    known = _WIDE if is_wide else list(GUESSED)
    found = from_bytes(sample, cp_isolation=known, threshold=0.5, preemptive_behaviour=False).best()
    name = codecs.lookup(found.encoding).name if found else None
    if name in ("utf-16", "utf-32"):
        return f"{name}-le" if data.startswith(codecs.BOM_UTF16_LE) else f"{name}-be"
    return name


def text_of(data: bytes) -> str:
    """The text, without a BOM. What cannot be read becomes U+FFFD."""
    return data.decode(encoding_of(data) or "utf-8", "replace").removeprefix(BOM)


def read_text(path: str, limit: int = 1 << 20) -> str:
    """The text in a file's first `limit` bytes, with LF line ends; empty if it cannot be read.

    A pipe or a device is not even opened, since that could wait for ever.
    """
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            data = file.read(min(limit, os.path.getsize(path)))
    except OSError:
        return ""
    return text_of(data).replace("\r\n", "\n").replace("\r", "\n")


def _is_utf8(data: bytes) -> bool:
    """Whether it is UTF-8, though it may end in mid-character, as the start of a file does."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data)
    except UnicodeDecodeError:
        return False
    return True
