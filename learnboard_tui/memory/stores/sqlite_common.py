"""The local SQLite file: its errors, and the keyword queries that the hook shares with the store."""

from __future__ import annotations

import math

from learnboard_tui.basics.database import NO_PERMISSION, NO_ROOM
from learnboard_tui.memory.errors import StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

FORMAT = 1
_COMMON = 100


def require_known_format(found: int, location: str) -> None:
    if found > FORMAT:
        raise StoreError(f"The facts in {location} have a newer format ({found}); upgrade learnboard.")


def unusable(error: sqlite3.Error, path: str) -> StoreError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        remedy = "another process keeps it locked; try again"
    elif name.startswith(NO_ROOM):
        remedy = "free some space on the disk and try again"
    elif name.startswith(NO_PERMISSION):
        remedy = "make sure that it and its folder are writable, and that the disk has room"
    else:
        remedy = "it seems damaged and was left as it is; move it aside, then import an export"
    return StoreError(f"Cannot use the fact database {path} ({error}): {remedy}.")


def marks(values: tuple[object, ...] | list[str] | list[int]) -> str:
    """`(?,?,?)`, for IN."""
    return f"({','.join('?' * len(values))})"


def match_expression(wanted: list[str], realms: tuple[str, ...]) -> str:
    """FTS5's query for any of the terms or `prefix*`es. They hold no quote, so none is an operator."""
    any_term = " OR ".join(f'"{term[:-1]}"*' if term[-1] == "*" else f'"{term}"' for term in wanted)
    any_realm = " OR ".join(f'"{realm.encode().hex()}"' for realm in realms)
    return f"terms:({any_term}) AND realm:({any_realm})"


def frequencies(db: sqlite3.Connection, wanted: list[str], realms: tuple[str, ...]) -> dict[str, int]:
    """In how many active facts each term stands. For a common term, other projects' facts count too."""
    counts = dict.fromkeys(wanted, 0)
    query = f"SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT {_COMMON})"
    # A query brings its words in both languages, and most stores have one: a single look rules the other out.
    foreign = " OR ".join(f'"{term}"' for term in wanted if not term.isascii())
    if foreign and not db.execute("SELECT 1 FROM words WHERE words MATCH ? LIMIT 1", (foreign,)).fetchall():
        wanted = [term for term in wanted if term.isascii()]
    for term in wanted:
        counts[term] = db.execute(query, (match_expression([term], realms),)).fetchone()[0]
        if counts[term] == _COMMON:
            # Five times quicker than also testing the realm of each.
            anywhere = db.execute("SELECT count(*) FROM words WHERE words MATCH ?", (f'"{term}"',))
            counts[term] = anywhere.fetchone()[0]
    return counts


def rarity(frequency: int, total: int) -> float:
    """BM25's inverse document frequency, which is never negative."""
    return math.log(1 + (max(total - frequency, 0) + 0.5) / (frequency + 0.5))


def most_selective(counts: dict[str, int], budget: int) -> list[str]:
    """The rarest terms that occur, as many as lead to about `budget` facts, and at least one."""
    chosen: list[str] = []
    for term in sorted((term for term in counts if counts[term]), key=counts.__getitem__):
        budget -= counts[term]
        if chosen and budget < 0:
            break
        chosen.append(term)
    return chosen


def decayed(confidence: float, age: float, half_life_days: int) -> float:
    return confidence * math.pow(0.5, max(age, 0) / (half_life_days * 86400))
