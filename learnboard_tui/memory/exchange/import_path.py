"""`fact import`: telling what a path holds, and storing what is new in it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from learnboard_tui.basics.text import encodable
from learnboard_tui.errors import SecretError
from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.exchange import export_import, sources
from learnboard_tui.memory.exchange.sources import FoundFact
from learnboard_tui.memory.exchange.turns import in_turns
from learnboard_tui.memory.model import ImportReport, Record
from learnboard_tui.memory.operations import lifecycle, remember
from learnboard_tui.memory.operations.context import FactContext
from learnboard_tui.memory.operations.transaction import Edit
from learnboard_tui.memory.stores.base import ScopeFilter, StoreTransaction, fingerprint
from learnboard_tui.secrets import find_secret

MAX_IMPORT_BYTES = 500 * 1024 * 1024
_MAX_STATEMENTS = 20_000
_MAX_CHARACTERS = 20_000_000
_BATCH = 100


def import_path(graph: FactContext, path: str, scope: str | None, preview: bool) -> ImportReport:
    if os.path.basename(path) == sources.INDEX and os.path.isfile(path) and _is_memory_folder(path):
        path = os.path.dirname(os.path.abspath(path))
    if os.path.isdir(path):
        with os.scandir(path) as entries:
            require_importable(
                sum(e.stat().st_size for e in entries if e.name.endswith(".md") and e.is_file())
            )
        return _import_text(graph, sources.read_folder(path), ImportReport("auto-memory"), scope, preview)
    if not os.path.isfile(path):
        raise FactError(f"{path} is not a file or folder; name an export, Markdown or an auto-memory folder.")
    require_importable(os.path.getsize(path))
    with sources.open_text(path) as file:
        is_json = re.match(r'[\s\[]*\{\s*"', file.read(200))
    if is_json or path.endswith((".json", ".jsonl")):
        return export_import.import_export(graph, path, scope, preview)
    return _import_text(graph, sources.read_file(path), ImportReport("markdown"), scope, preview)


def require_importable(size: int) -> None:
    if size > MAX_IMPORT_BYTES:
        raise FactError("An import can be at most 500 MB; split it.")


def _is_memory_folder(index: str) -> bool:
    """Whether a MEMORY.md is the index of an auto-memory folder, and not a file on its own."""
    return os.path.basename(os.path.dirname(os.path.abspath(index))) == "memory"


def _import_text(
    graph: FactContext, source: Iterator[FoundFact], report: ImportReport, scope: str | None, preview: bool
) -> ImportReport:
    realm, path = graph.scopes.resolve("project" if scope is None else scope)
    reach = ScopeFilter(graph.scopes.same(realm), (path,))
    for batch in in_turns(_checked(graph, source, scope, report), _BATCH):
        with graph.store.reading() as session:
            news = _unknown(session, batch, reach, report)
        if news and not preview:
            with graph.editing() as edit:
                for found, record, earlier in news:
                    _store(graph, edit, found, record, earlier)
    return report


def _checked(
    graph: FactContext, source: Iterator[FoundFact], scope: str | None, report: ImportReport
) -> list[tuple[FoundFact, Record]]:
    """The facts of a source that can be stored. All is read first, so that a bad file changes nothing."""
    accepted: dict[str, tuple[FoundFact, Record]] = {}
    characters = 0
    for count, found in enumerate(source, 1):
        characters += len(found.text)
        if count > _MAX_STATEMENTS or characters > _MAX_CHARACTERS:
            raise FactError(
                f"Nothing was imported: that is over {_MAX_STATEMENTS:,} facts or 20 MB; split it."
            )
        problem = found.problem
        if not problem:
            try:
                record = remember.unsaved(graph, found.text, scope, found.tags)
                accepted.setdefault(fingerprint(record.text), (found, record))
            except SecretError:
                problem = f"it seems to hold {find_secret(found.text) or 'a secret'}"
            except FactError as error:
                problem = str(error)
        if problem:
            report.skipped.append(f"{found.place}: {problem}")
    return list(accepted.values())


def _unknown(
    session: StoreTransaction, batch: list[tuple[FoundFact, Record]], reach: ScopeFilter, report: ImportReport
) -> list[tuple[FoundFact, Record, str | None]]:
    """What is not stored yet, each with the fact that an earlier version of its file became."""
    condition, values = session.within(reach)
    query = (
        "SELECT detail, id FROM facts JOIN history ON fact = id"
        f" WHERE status = 'active' AND action = 'remembered' AND detail <> '' AND {condition}"
    )
    origins = dict(session.run(query, values)) if any(found.whole_file for found, _ in batch) else {}
    news = []
    for found, record in batch:
        # A twin of any status counts: what was invalidated must not return with the next import.
        if session.twins(record.text, reach):
            report.known += 1
            continue
        earlier = origins.get(_origin(found)) if found.whole_file else None
        if earlier:
            report.updated += 1
        else:
            report.new += 1
        report.texts.append(record.text)
        news.append((found, record, earlier))
    return news


def _store(graph: FactContext, edit: Edit, found: FoundFact, record: Record, earlier: str | None) -> None:
    if edit.twins(record):
        return
    fact_id = remember.add(graph, edit, record, None, None, _origin(found))
    if earlier and (old := edit.session.record(earlier)) and old.status == "active":
        lifecycle.supersede(edit, earlier, fact_id)


def _origin(found: FoundFact) -> str:
    return encodable(f"imported from {found.place}")
