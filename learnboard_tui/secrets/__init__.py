"""Finding keys, tokens and passwords: to refuse them in memories, and to mask them elsewhere.

Refusing asks for strong evidence, as a wrong refusal costs the user a lesson. Masking also takes
the doubtful cases. Every repetition is bounded, so that the time is linear in the text, and a
pattern is compiled only once a plain search has found a hint of it, since the hook comes here.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse

from learnboard_tui.errors import SecretError
from learnboard_tui.secrets import words
from learnboard_tui.secrets.known import by_value, look_again
from learnboard_tui.secrets.names import after_names
from learnboard_tui.secrets.places import PLACES, in_places, in_tables, near_words
from learnboard_tui.secrets.shapes import by_shape
from learnboard_tui.secrets.values import Span

MASK = "[redacted]"

_LETTERS_ONLY = bytes(code if 97 <= code <= 122 else 32 for code in range(256))
_MOST_WORDS, _LONGEST_WORD = 100_000, 40


def find_secret(text: str) -> str | None:
    """The kind of the first secret in the text, such as "a GitHub token"."""
    return _first_kind(_spans(text))


def refuse_secrets(*texts: str) -> None:
    """Raise an error that names the kind of secret, and never its value."""
    look_again()
    for text in texts:
        _refuse(_spans(text))


def refuse_evident_secrets(*texts: str) -> None:
    """Refuse by the text alone, for what must stay in force whatever a `.env` file comes to hold."""
    for text in texts:
        _refuse(by_pattern(text))


def _refuse(spans: list[Span]) -> None:
    if kind := _first_kind(spans):
        raise SecretError(f"Not saved: the text seems to hold {kind}. Say where it is kept instead.")


def _first_kind(spans: list[Span]) -> str | None:
    in_order = sorted(spans, key=lambda span: span[0])
    return next((kind for _, _, kind in in_order if kind), None)


def redact(text: str) -> str:
    """The text with each secret, and whatever may be one, masked."""
    return _masked_from(text, 0)


def secrets_in(text: str) -> list[str]:
    """The values of the sure secrets in a text, so that they can be masked wherever else they stand."""
    return [text[start:end] for start, end, kind in _spans(text) if kind]


def mask_line(line: str, above: str) -> str:
    """Mask one line of code, given the line above it, which may name its value."""
    above = above[-200:]
    return _masked_from(f"{above}\n{line}", len(above) + 1)


def _masked_from(text: str, position: int) -> str:
    pieces, masked_to = [], -1
    for start, end, _ in sorted(_spans(text)):
        if end > position:
            if start > masked_to:
                pieces += [text[position:start], MASK]
            position = masked_to = end
    return "".join(pieces) + text[position:]


def _spans(text: str) -> list[Span]:
    """Where the secrets in a text are. Those from the finders that name a kind best come first."""
    # Paths and short commands come again and again.
    return [*(_remembered(text) if len(text) < 200 else by_pattern(text)), *by_value(text)]


def by_pattern(text: str) -> list[Span]:
    """The secrets that the text alone gives away, whatever any `.env` file holds."""
    lowered = text.replace("İ", "I").lower()  # That one letter would grow, and move all that follows.
    hints = _HINTS.within(lowered)
    return [
        *by_shape(text),
        *in_places(text, lowered, hints),
        *after_names(text, lowered, hints),
        *in_tables(text),
        *near_words(text, lowered, hints),
    ]


class Hints:
    """Tells which of these lower-case strings a text holds, without searching it for each.

    A hint's core is its longest run of Latin letters. Words that hold no core are remembered, as most recur.
    """

    def __init__(self, hints: Iterable[str]) -> None:
        self._by_core: dict[str, list[str]] = {}
        self._coreless: list[str] = []
        self._plain: set[str] = set()
        for hint in dict.fromkeys(hints):
            core = max(_words_of(hint), key=len, default="")
            if len(core) > 1:
                self._by_core.setdefault(core, []).append(hint)
            else:
                self._coreless.append(hint)
        self._in_ascii = [hint for hint in self._coreless if hint.isascii()]

    def within(self, lowered: str) -> list[str]:
        possible = self._in_ascii if lowered.isascii() else self._coreless
        if unseen := set(filterfalse(self._plain.__contains__, _words_of(lowered))):
            joined = " ".join(unseen)
            for core in [core for core in self._by_core if core in joined]:
                possible = possible + self._by_core[core]
                unseen = {word for word in unseen if core not in word}
            if len(self._plain) < _MOST_WORDS:
                self._plain.update([word for word in unseen if len(word) < _LONGEST_WORD])
        return [hint for hint in possible if hint in lowered]


def _words_of(lowered: str) -> list[str]:
    return lowered.encode("ascii", "replace").translate(_LETTERS_ONLY).decode().split()


_HINTS = Hints([*PLACES, *words.HINTS, *words.ABOUT_LOGINS, *words.ABOUT_KEYS])
_remembered = lru_cache(2048)(by_pattern)
