"""Full-text search of the indexed steps."""

from __future__ import annotations

import re
import sqlite3
import unicodedata
from collections.abc import Collection

from learnboard_tui.basics.text import one_line
from learnboard_tui.sessions.database import SHIFT
from learnboard_tui.sessions.steps import PROMPT

# Korean, Chinese and Japanese join words without spaces. Each syllable is indexed as a word, and a
# query is a phrase of them, which finds it anywhere.
_JOINED = "([\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3])"
_PARTICLE = "(?<=..)(?:에서|으로|에게|부터|까지|[은는이가을를에의로와과도])$"
_PUNCTUATION = "\"'`()[]{}<>*,.:;!?"
_MAX_WORDS = 24
_BEFORE, _PASSAGE = 40, 200


def update(database: sqlite3.Connection, where: str, values: tuple[object, ...], *, remove: bool) -> None:
    """Add or remove the words of the steps that `where` picks. Copies have none."""
    steps = database.execute(
        f"SELECT number, kind, text || ' ' || error || ' ' || error_lines FROM steps"
        f" WHERE {where} AND NOT copied_from ORDER BY number",
        values,
    )
    database.executemany(
        "INSERT INTO words (words, rowid, prompt, other) VALUES ('delete', ?, ?, ?)"
        if remove
        else "INSERT INTO words (rowid, prompt, other) VALUES (?, ?, ?)",
        ((n, _split(text), "") if kind == PROMPT else (n, "", _split(text)) for n, kind, text in steps),
    )


def terms_of(query: str) -> list[str]:
    words = [word.strip(_PUNCTUATION) for word in unicodedata.normalize("NFC", one_line(query)).split()]
    terms = [word if word.isascii() else re.sub(_PARTICLE, "", word) for word in words]
    return [term for term in dict.fromkeys(terms) if any(map(str.isalnum, term))][:_MAX_WORDS]


def best_steps(
    database: sqlite3.Connection, terms: list[str], newest_first: Collection[int], limit: int
) -> list[int]:
    """A step of each of the given transcripts that has all the terms, the best first.

    Together in a prompt beats together in another step, which beats spread over the session. Whole words
    beat beginnings, then more hits beat fewer, and newer beats older.
    """

    def hits(match: str) -> dict[int, tuple[int, int]]:
        rows = database.execute(
            f"SELECT rowid >> {SHIFT}, count(*), min(rowid) FROM words WHERE words MATCH ? GROUP BY 1",
            (match,),
        )
        return {transcript: (count, step) for transcript, count, step in rows}

    best: dict[int, int] = {}

    def take(found: dict[int, tuple[int, int]]) -> bool:
        for each in sorted(filter(found.__contains__, newest_first), key=lambda n: -found[n][0].bit_length()):
            best.setdefault(each, found[each][1])
        return len(best) >= limit

    phrases = ['"{}"'.format(_split(term).replace('"', '""')) for term in terms]
    whole, begun = " ".join(phrases), " ".join(f"{phrase}*" for phrase in phrases)
    tiers = (f"prompt: ({whole})", whole, begun) if terms else ()
    if not any(take(hits(match)) for match in tiers) and len(terms) > 1:
        rarest, *others = sorted((hits(f"{phrase}*") for phrase in phrases), key=len)
        take({each: hit for each, hit in rarest.items() if all(each in other for other in others)})
    return list(best.values())[:limit]


def passage(text: str, terms: list[str]) -> str:
    """The stretch of the text that has the most terms."""
    flat = " ".join(unicodedata.normalize("NFC", text).split())
    lowered, wanted = flat.lower(), [term.lower() for term in terms]
    starts = sorted(max(at - _BEFORE, 0) for term in wanted for at in _ends(lowered, term) if at >= 0) or [0]
    start = max(starts, key=lambda at: sum(term in lowered[at : at + _PASSAGE] for term in wanted))
    if start:
        start = flat.find(" ", start, start + _BEFORE) + 1 or start
    return one_line(("…" if start else "") + flat[start : start + 2 * _PASSAGE], _PASSAGE)


def _ends(text: str, term: str) -> tuple[int, int]:
    return text.find(term), text.rfind(term)


def _split(text: str) -> str:
    return text if text.isascii() else " ".join(re.split(_JOINED, unicodedata.normalize("NFC", text)))
