"""Text reduced to the words that search compares."""

from __future__ import annotations

import functools
import re
import unicodedata

# Ranges, so that telling the scripts apart costs nothing: Hangul letters, then kana and Han.
_JAMO = "\u1100-\u11ff"
_UNSPACED = "\u3041-\u30ff\u3400-\u9fff"
_ASCII_WORD = re.compile(r"[a-z0-9]+")


@functools.cache
def _word() -> re.Pattern[str]:
    return re.compile(rf"[{_JAMO}]+|[{_UNSPACED}]+|[^\W_{_JAMO}{_UNSPACED}]+")


@functools.cache
def _letters() -> dict[int, str]:
    """Hangul becomes the keys that type it, so a half-typed word is a prefix of the whole one.

    A final consonant equals the initial one, as the keyboard cannot yet know which it is: 뱊 is on the
    way to 배포. Accents and voicing marks go, and katakana becomes hiragana.
    """
    table = dict.fromkeys((*range(0x300, 0x370), 0x3099, 0x309A), "")
    table |= {code: chr(code - 0x60) for code in range(0x30A1, 0x30F7)}
    for code in (*range(0x11A8, 0x11C3), 0x111A, 0x1121):
        keys = unicodedata.name(chr(code)).split()[-1].split("-")
        table[code] = "".join(unicodedata.lookup(f"HANGUL CHOSEONG {key}") for key in keys)
    pairs = {"WA": "O A", "WAE": "O AE", "OE": "O I", "WEO": "U EO", "WE": "U E", "WI": "U I", "YI": "EU I"}
    for vowel, parts in pairs.items():
        first, *keys = (unicodedata.lookup(f"HANGUL JUNGSEONG {name}") for name in (vowel, *parts.split()))
        table[ord(first)] = "".join(keys)
    return table


def fold_text(text: str) -> str:
    return (
        text.lower()
        if text.isascii()
        else unicodedata.normalize("NFKD", text).casefold().translate(_letters())
    )


def word_pattern(folded: str) -> re.Pattern[str]:
    """The pattern of a word. One ends where the script changes, so that `API를` holds `api`."""
    return _ASCII_WORD if folded.isascii() else _word()


def words_of(text: str) -> list[str]:
    folded = fold_text(text)
    return word_pattern(folded).findall(folded)


def is_cjk(word: str) -> bool:
    return "\u1100" <= word[0] <= "\u11ff" or "\u3041" <= word[0] <= "\u9fff"


def syllables(word: str) -> list[str]:
    """A folded CJK word's characters. A Hangul syllable starts at the consonant before a vowel."""
    if word[0] > "\u11ff":
        return list(word)
    return [part for part in re.split("(?=[\u1100-\u1112][\u1161-\u1175])", word) if part]


def pairs_of(word: str) -> list[str]:
    """Each two neighbouring characters, which stand in for words where spaces cannot be relied on."""
    parts = syllables(word)
    return [parts[index] + parts[index + 1] for index in range(len(parts) - 1)]
