"""Full-text search of the indexed steps."""

from __future__ import annotations

import re
import sqlite3
import unicodedata
from bisect import bisect_left
from collections.abc import Callable

from learnboard_tui.basics.text import one_line
from learnboard_tui.sessions.database import SHIFT, WITHIN, column, span
from learnboard_tui.sessions.steps import PROMPT

# Korean, Chinese and Japanese join words without spaces. Each syllable is indexed as a word, and a
# query is a phrase of them, which finds it anywhere.
_JOINED = "([\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3])"
_PARTICLE = "(?<=..)(?:에서|으로|에게|부터|까지|[은는이가을를에의로와과도])$"
_PUNCTUATION = "\"'`()[]{}<>*,.:;!?"
_MAX_WORDS = 24
_MENDED_LENGTHS = range(5, 25)
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_ADD = "INSERT INTO words (rowid, prompt, other) VALUES (?, ?, ?)"
_REMOVE = "INSERT INTO words (words, rowid, prompt, other) VALUES ('delete', ?, ?, ?)"
_BEFORE, _PASSAGE = 40, 200


def update(database: sqlite3.Connection, where: str, values: tuple[object, ...], *, remove: bool) -> None:
    """Add or remove the words of the steps that `where` picks. Copies have none."""
    steps = database.execute(
        f"SELECT number, kind, text || ' ' || error || ' ' || error_lines FROM steps"
        f" WHERE {where} AND NOT copied_from ORDER BY number",
        values,
    )
    database.executemany(
        _REMOVE if remove else _ADD,
        ((n, _split(text), "") if kind == PROMPT else (n, "", _split(text)) for n, kind, text in steps),
    )


def update_all(database: sqlite3.Connection, transcript: int, *, remove: bool) -> None:
    """As `update`, for a transcript's steps and its name, which stands in its last row id."""
    update(database, WITHIN, span(transcript), remove=remove)
    if name := _name_of(database, transcript):
        database.execute(_REMOVE if remove else _ADD, (span(transcript)[1], _split(name), ""))


def rename(database: sqlite3.Connection, transcript: int, name: str) -> None:
    if (before := _name_of(database, transcript)) != name:
        database.execute("UPDATE transcripts SET name = ? WHERE number = ?", (name, transcript))
        for statement, text in ((_REMOVE, before), (_ADD, name)):
            if text:
                database.execute(statement, (span(transcript)[1], _split(text), ""))


def _name_of(database: sqlite3.Connection, transcript: int) -> str:
    return str(database.execute("SELECT name FROM transcripts WHERE number = ?", (transcript,)).fetchone()[0])


def terms_of(query: str) -> list[str]:
    words = [word.strip(_PUNCTUATION) for word in unicodedata.normalize("NFC", one_line(query)).split()]
    terms = [word if word.isascii() else re.sub(_PARTICLE, "", word) for word in words]
    return [term for term in dict.fromkeys(terms) if any(map(str.isalnum, term))][:_MAX_WORDS]


def best_steps(
    database: sqlite3.Connection, terms: list[list[str]], is_shown: Callable[[int], bool], limit: int
) -> list[int]:
    """A step of each transcript that has all the terms, each in one of its spellings, the best first.

    Together in a prompt beats together in another step, which beats spread over the session. Whole words
    beat beginnings, then more hits beat fewer, and newer beats older.
    """
    if not all(occurs(database, spellings, is_shown) for spellings in terms):
        return []

    def hits(match: str) -> dict[int, tuple[int, int]]:
        rows = database.execute(
            f"SELECT rowid >> {SHIFT}, count(*), min(rowid) FROM words WHERE words MATCH ? GROUP BY 1",
            (match,),
        )
        return {transcript: (count, step) for transcript, count, step in rows}

    best: dict[int, int] = {}
    by_age = "SELECT number FROM transcripts INDEXED BY transcripts_by_age ORDER BY started DESC"
    newest_first = column(database, by_age)

    def take(found: dict[int, tuple[int, int]]) -> bool:
        for each in sorted(filter(found.__contains__, newest_first), key=lambda n: -found[n][0].bit_length()):
            if each not in best and is_shown(each):
                best[each] = found[each][1]
                if len(best) >= limit:
                    return True
        return False

    whole = " AND ".join(_any_of(spellings) for spellings in terms)
    beginnings = [_any_of(spellings, "*") for spellings in terms]
    tiers = (f"prompt: ({whole})", whole, " AND ".join(beginnings)) if terms else ()
    if not any(take(hits(match)) for match in tiers) and len(terms) > 1:
        rarest, *others = sorted(map(hits, beginnings), key=len)
        take({each: hit for each, hit in rarest.items() if all(each in other for other in others)})
    return list(best.values())


def spellings_of(database: sqlite3.Connection, term: str) -> list[str]:
    """The stored words that are one slip of the fingers away."""
    if not (term.isascii() and term.isalpha() and len(term) in _MENDED_LENGTHS):
        return []
    cuts = [(term[:at].lower(), term[at:].lower()) for at in range(len(term) + 1)]
    near = {
        start + letter + end[skip:] for start, end in cuts for letter in ("", *_LETTERS) for skip in (0, 1)
    }
    near |= {start + end[1::-1] + end[2:] for start, end in cuts}
    return _stored_among(database, sorted(near))


def _stored_among(database: sqlite3.Connection, candidates: list[str]) -> list[str]:
    """Those of the sorted candidates that are stored. Each look rules out all before the next word."""
    database.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab (main, words, instance)")
    stored, at = [], 0
    while at < len(candidates):
        row = database.execute("SELECT term FROM terms WHERE term >= ? LIMIT 1", (candidates[at],)).fetchone()
        if not row:
            break
        at = bisect_left(candidates, row[0], at)
        if row[0] in candidates[at : at + 1]:
            stored.append(row[0])
            at += 1
    return stored


def occurs(database: sqlite3.Connection, spellings: list[str], is_shown: Callable[[int], bool]) -> bool:
    """Whether a shown session has the term. Whole words are tried first, as a beginning is slow."""
    query = f"SELECT DISTINCT rowid >> {SHIFT} FROM words WHERE words MATCH ?"
    matches = (_any_of(spellings), _any_of(spellings, "*"))
    return any(is_shown(number) for match in matches for (number,) in database.execute(query, (match,)))


def _any_of(spellings: list[str], end: str = "") -> str:
    phrases = (_split(each).replace('"', '""') for each in spellings)
    return "({})".format(" OR ".join(f'"{phrase}"{end}' for phrase in phrases))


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
