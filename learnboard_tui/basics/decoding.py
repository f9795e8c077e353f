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
    if not is_wide and _is_mostly_utf8(data):
        return "utf-8"
    from charset_normalizer import from_bytes

    # Among pages of English, one Korean word would weigh nothing, so only such words are judged.
    sample = data if is_wide else b" ".join(re.findall(_FOREIGN_WORD, data)) + b" "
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


def _is_mostly_utf8(data: bytes) -> bool:
    """The library would take UTF-8 with one broken character for Windows-1252."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    return not broken or text.startswith(BOM) or 2 * broken <= len(text) - len(text.encode("ascii", "ignore"))
