"""Facts for the hook and the briefing: read-only, with no model, no network and few imports.

With PostgreSQL this reads the local mirror, which is as fresh as the last command, board or MCP
server left it.
"""

from __future__ import annotations

import os
import sqlite3
import time

from learnboard_tui.basics import database
from learnboard_tui.basics.codec import decode
from learnboard_tui.memory.scopes import Scopes
from learnboard_tui.memory.stores import sqlite_common
from learnboard_tui.memory.stores.location import facts_file
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_COLUMNS = "id, text, realm, path, confidence, confirmed, evidence"
_PATIENCE_SECONDS = 1.0
_MAX_TERMS = 48
_MAX_CORRECTIONS = 3
_POSTINGS_BUDGET = 500


class QuickFact:
    """The little that a hook needs of a fact."""

    def __init__(self, fact_id: str, text: str, scope: str, confidence: float) -> None:
        self.id = fact_id
        self.text = text
        """As stored: pass it through `redact` and `one_line` before an agent sees it."""
        self.scope = scope
        self.confidence = confidence
        self.changes: tuple[str, ...] = ()
        """A phrase for each file that it rests on, or names, and that has changed or gone."""
        self.newer = ""
        """From `with_corrections`: the id of a later fact that seems to disagree."""
        self.matched: dict[str, int] = {}
        """From `candidates`: each term shared with the prompt, and how many visible facts hold it."""
        self.term_count = 0
        """From `candidates`: how many different terms the fact has."""

    @property
    def stale(self) -> bool:
        return bool(self.changes)


class HookFactReader:
    """The active facts that a project sees. With no database there are none; a bad one is a `StoreError`."""

    def __init__(self, project: Project, now: float | None = None, *, only_own: bool = False) -> None:
        """`only_own` leaves out the `user` and `global` facts."""
        self._half_life_days = project.settings.half_life_days
        self._now = time.time() if now is None else now
        self._path = facts_file(project)
        self._db: sqlite3.Connection | None = None
        self._totals: tuple[int, int] = 0, 0
        self._realms: tuple[str, ...] = ()
        if not os.path.exists(self._path):
            return
        self._scopes = Scopes(project)
        self._realms = self._scopes.own if only_own else self._scopes.realms
        try:
            db = database.connect(self._path, _PATIENCE_SECONDS, create=False)
            found = db.execute("PRAGMA user_version").fetchone()[0]
        except sqlite3.Error as error:
            raise sqlite_common.unusable(error, self._path) from None
        if found == sqlite_common.FORMAT:
            self._db = db
        else:
            db.close()
            sqlite_common.require_known_format(found, self._path)

    def __enter__(self) -> HookFactReader:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if self._db is not None:
            self._db.close()
        if isinstance(error, sqlite3.Error):
            raise sqlite_common.unusable(error, self._path) from None

    @property
    def view(self) -> object:
        """All that its choice of facts depends on, besides what the database holds."""
        return self._path, self._realms, self._half_life_days

    def totals(self) -> tuple[int, int]:
        """How many facts there are, and how many characters they hold."""
        if self._db and not self._totals[0]:
            query = f"SELECT count(*), coalesce(sum(size), 0) FROM facts WHERE {self._visible}"
            self._totals = self._db.execute(query, self._realms).fetchone()
        return self._totals

    def trusted(self, limit: int) -> list[QuickFact]:
        """The facts with the highest confidence today."""
        # The logarithm of the decayed confidence, less a constant; SQLite may lack pow().
        trust = f"log_confidence + confirmed / {self._half_life_days * 86400.0}"
        order = f"ORDER BY {trust} DESC, number DESC"
        # Any `limit` facts set a floor for the best; the newest set one that spares most of the sorting.
        newest = f"SELECT {trust} FROM facts WHERE status = 'active' AND realm = ?"
        newest += " ORDER BY confirmed DESC LIMIT ?"
        sample = [row[0] for realm in self._realms[:1] for row in self._rows(newest, realm, limit)]
        floor = min(sample) if sample and len(sample) == limit else float("-inf")
        best = f"SELECT number FROM facts WHERE {self._visible} AND {trust} >= ? {order} LIMIT ?"
        query = f"SELECT {_COLUMNS} FROM facts WHERE number IN ({best}) {order}"
        return [self._fact(*row) for row in self._rows(query, *self._realms, floor, limit)]

    def candidates(
        self, prompt_terms: list[str], limit: int = 10, *, synonyms: list[str] | None = None
    ) -> list[QuickFact]:
        """Facts that share terms (see `terms.terms`) with a prompt, by the summed rarity of those terms.

        `sqlite_common.rarity(fact.matched[term], totals()[0])` weighs a term. Of a long prompt, the terms at
        its start and its end are used.
        """
        wanted = list(dict.fromkeys(prompt_terms))
        if self._db is None or not wanted:
            return []
        if len(wanted) > _MAX_TERMS:
            wanted = wanted[: _MAX_TERMS // 2] + wanted[-_MAX_TERMS // 2 :]
        wanted += [term for term in synonyms or () if term not in wanted][: 2 * _MAX_TERMS]
        counts = sqlite_common.frequencies(self._db, wanted, self._realms)
        if not (chosen := sqlite_common.most_selective(counts, _POSTINGS_BUDGET)):
            return []
        newest = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?"
        query = f"SELECT number, terms FROM facts WHERE number IN ({newest})"
        rows = self._rows(query, sqlite_common.match_expression(chosen, self._realms), _POSTINGS_BUDGET)
        total = self.totals()[0]
        weights = {term: sqlite_common.rarity(count, total) for term, count in counts.items()}
        shared = set(weights).intersection

        def rank(row: tuple[int, str]) -> tuple[float, int]:
            _, held = row
            return -sum(map(weights.__getitem__, shared(held.split()))), len(held)

        rows.sort(key=rank)
        found = []
        for number, held in rows[:limit]:
            for row in self._rows(f"SELECT {_COLUMNS} FROM facts WHERE number = ?", number):
                fact = self._fact(*row)
                fact.matched = {term: counts[term] for term in sorted(shared(held.split()))}
                fact.term_count = len(set(held.split()))
                found.append(fact)
        return found

    def with_corrections(self, facts: list[QuickFact]) -> list[QuickFact]:
        """The facts, each after the later one that seems to disagree with it, so that no cut parts them."""
        ordered: dict[str, QuickFact] = {}
        for fact in facts:
            chain = [fact]
            while chain[-1].id not in ordered and len(chain) <= _MAX_CORRECTIONS:
                if not (later := self._rivals(chain[-1].id, "conflicts", "AND created > given_created", 1)):
                    break
                chain[-1].newer = later[0].id
                chain.append(later[0])
            for each in reversed(chain):
                ordered.setdefault(each.id, each)
        return list(ordered.values())

    def look_alikes(self, fact_id: str) -> list[QuickFact]:
        """The facts that seem to say the same, and wait in review; the newest first."""
        return self._rivals(fact_id, "related", "", 20)

    def about_files(self, limit: int) -> list[tuple[str, str, list[str]]]:
        """The id, text and paths (scope and evidence) of the newest facts that could concern a file."""
        query = (
            f"SELECT id, text, realm, path, evidence FROM facts WHERE {self._visible} AND (path <> ''"
            " OR evidence <> '' OR text GLOB '*[./][A-Za-z]*' OR text GLOB '*[A-Z][a-z]*file*')"
            " ORDER BY confirmed DESC LIMIT ?"
        )
        found = []
        for fact_id, text, realm, path, evidence in self._rows(query, *self._realms, limit):
            own = self._scopes.own
            files = [file for given, file, _, owner in decode(evidence or "[]") if given and owner in own]
            if path and realm in own:
                files.insert(0, path)
            found.append((fact_id, text, [file for file in files if file]))
        return found

    def ids(self) -> list[str]:
        return [row[0] for row in self._rows(f"SELECT id FROM facts WHERE {self._visible}", *self._realms)]

    def by_ids(self, ids: list[str]) -> list[QuickFact]:
        query = f"SELECT {_COLUMNS} FROM facts WHERE id IN {sqlite_common.marks(ids)} AND +status = 'active'"
        rows = {row[0]: row for row in self._rows(query, *ids)}
        return [self._fact(*rows[each]) for each in ids if each in rows]

    @property
    def _visible(self) -> str:
        return f"status = 'active' AND realm IN {sqlite_common.marks(self._realms)}"

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._db.execute(query, values).fetchall() if self._db else []

    def _rivals(self, fact_id: str, kind: str, condition: str, limit: int) -> list[QuickFact]:
        query = (
            f"SELECT {_COLUMNS} FROM (SELECT id AS given, created AS given_created FROM facts WHERE id = ?)"
            " CROSS JOIN edges ON source = given OR target = given"
            " CROSS JOIN facts ON id = CASE source WHEN given THEN target ELSE source END"
            f" WHERE +undecided AND +kind = ? AND {self._visible} {condition} ORDER BY created DESC LIMIT ?"
        )
        return [self._fact(*row) for row in self._rows(query, fact_id, kind, *self._realms, limit)]

    def _fact(
        self, fact_id: str, text: str, realm: str, path: str, stored: float, confirmed: float, evidence: str
    ) -> QuickFact:
        confidence = sqlite_common.decayed(stored, self._now - confirmed, self._half_life_days)
        fact = QuickFact(fact_id, text, self._scopes.label(realm, path), confidence)
        if evidence or "/" in text:
            from learnboard_tui.memory.operations.staleness import changes

            fact.changes = changes(self._scopes, realm, text, decode(evidence or "[]"))
        return fact
