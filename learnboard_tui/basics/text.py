"""Making text from outside safe to show. The hook imports this, so it imports nothing."""

from __future__ import annotations

_REPLACEMENT = 0xFFFD
_BIDI_OVERRIDES = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
_VISIBLE: dict[int, int | str] = {
    # C0 controls become their Unicode pictures, so that ESC shows as ␛ and does nothing.
    **{code: 0x2400 + code for code in range(0x20) if code != 0x0A},
    0x09: "    ",
    0x7F: 0x2421,
    **dict.fromkeys((*range(0x80, 0xA0), *_BIDI_OVERRIDES), _REPLACEMENT),
    **dict.fromkeys((0x2028, 0x2029), " "),
}
_AGE_UNITS = ((365 * 86400, "y"), (30 * 86400, "mo"), (86400, "d"), (3600, "h"), (60, "m"))


def printable(text: str) -> str:
    """The text with its line breaks, and with nothing that a terminal would obey."""
    if text.isprintable():
        return text
    return encodable(text).replace("\r\n", "\n").translate(_VISIBLE)


def encodable(text: str) -> str:
    """The text without lone surrogates, which JSON and argv can carry but UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def one_line(text: str, limit: int | None = None) -> str:
    """The text as one printable line of at most `limit` characters."""
    line = printable(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 lesson`, `2 lessons`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def age(seconds: float) -> str:
    """A span of time in its largest unit: `5m`, `3d`; `now` under a minute."""
    for size, unit in _AGE_UNITS:
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return "now"


def ago(seconds: float) -> str:
    """`5m ago`, or `just now`."""
    span = age(seconds)
    return "just now" if span == "now" else f"{span} ago"


def short_id(session: str) -> str:
    """The end of a session's id, since Codex's ids begin with the time."""
    return session[-8:]
