"""SQLite's vectors as a matrix in memory, brought up to date by revision before each search."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np

from learnboard_tui.memory.embedding.embedder import Vector
from learnboard_tui.memory.stores.base import ScopeFilter, StoreTransaction, StoreVersion

_PAGE = 4096
_UNUSED = 0


class VectorCache:
    """A store's vectors in memory, for finding the nearest."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reset("", (), 0)

    def nearest(
        self,
        source: StoreTransaction | None,
        model: str,
        vector: Vector,
        reach: ScopeFilter,
        limit: int,
        also: list[str],
    ) -> dict[str, float]:
        with self._lock:
            if source is not None:
                self._catch_up(source, model, reach.realms, len(vector))
            count = len(self._ids)
            if not count or model != self._model:
                return {}
            # Not `@`: BLAS starts threads, which cost more than they save beside the model's.
            pages = [np.einsum("ij,j->i", page, vector) for page in self._filled_pages()]
            cosines = np.concatenate(pages)
            reached = np.zeros(len(self._scope_codes) + 1, dtype=bool)
            for (realm, path), code in self._scope_codes.items():
                reached[code] = realm in reach.realms and (reach.paths is None or path in reach.paths)
            cosines[~reached[self._scopes[:count]]] = -np.inf
            best = np.argpartition(cosines, -limit)[-limit:].tolist() if count > limit else range(count)
            rows = [*best, *(self._rows[fact_id] for fact_id in also if fact_id in self._rows)]
            return {self._ids[row]: float(cosines[row]) for row in rows if cosines[row] > -np.inf}

    def _reset(self, model: str, realms: tuple[str, ...], width: int) -> None:
        self._model, self._realms, self._width = model, realms, width
        self._version = StoreVersion("", 0)
        self._ids: list[str] = []
        self._rows: dict[str, int] = {}
        self._pages: list[Vector] = []
        self._scopes = np.zeros(0, dtype=np.int32)
        self._scope_codes: dict[tuple[str, str], int] = {}

    def _filled_pages(self) -> list[Vector]:
        return [page[: len(self._ids) - index * _PAGE] for index, page in enumerate(self._pages)]

    def _catch_up(self, session: StoreTransaction, model: str, realms: tuple[str, ...], width: int) -> None:
        version = session.version()
        replaced = version.identity != self._version.identity or version.revision < self._version.revision
        if replaced or (model, width) != (self._model, self._width) or not set(realms) <= set(self._realms):
            self._reset(model, tuple({*realms, *self._realms}), width)
        if version == self._version:
            return
        for fact_id in session.erased_since(self._version.revision):
            self._put(fact_id, "", "", None)
        condition, values = session.within(ScopeFilter(self._realms))
        query = (
            "SELECT revision, number, id, realm, path, CASE status WHEN 'active' THEN vector END"
            " FROM facts INDEXED BY facts_revision LEFT JOIN vectors ON fact = id AND model = ?"
            f" WHERE (revision, number) > (?, ?) AND {condition} ORDER BY revision, number LIMIT {_PAGE}"
        )
        position: Any = self._version.revision + 1, 0
        while rows := session.run(query, [model, *position, *values]):
            for row in rows:
                self._put(*row[2:])
            position = rows[-1][:2]
        self._version = version

    def _put(self, fact_id: str, realm: str, path: str, blob: bytes | None) -> None:
        row = self._rows.get(fact_id)
        if blob is None or len(blob) != 2 * self._width:
            if row is not None:
                self._scopes[row] = _UNUSED
            return
        if row is None:
            row = self._rows[fact_id] = len(self._ids)
            self._ids.append(fact_id)
            if row % _PAGE == 0:
                self._pages.append(np.empty((_PAGE, self._width), dtype=np.float32))
                self._scopes = np.concatenate([self._scopes, np.zeros(_PAGE, dtype=np.int32)])
        self._pages[row // _PAGE][row % _PAGE] = np.frombuffer(blob, dtype="<f2")
        self._scopes[row] = self._scope_codes.setdefault((realm, path), len(self._scope_codes) + 1)
