"""Moving facts between stores, with their history and edges. Vectors are made anew."""

from __future__ import annotations

import graphlib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import BinaryIO

from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.exchange import export_format
from learnboard_tui.memory.exchange.export_format import ExportedFact, Header
from learnboard_tui.memory.exchange.sources import open_text
from learnboard_tui.memory.exchange.turns import in_turns
from learnboard_tui.memory.model import Edge, ImportReport, Note
from learnboard_tui.memory.operations.context import FactContext
from learnboard_tui.memory.stores.base import ScopeFilter, StoreTransaction, batches
from learnboard_tui.memory.stores.sqlite_common import marks
from learnboard_tui.secrets import find_secret

_MAX_LINE = 16 << 20
_BATCH = 250
_TEXTS_SHOWN = 20


def export(graph: FactContext, file: BinaryIO, all_projects: bool) -> int:
    with graph.store.reading_at_length() as session:
        condition, values = session.within(ScopeFilter(graph.scopes.own))
        if all_projects:
            condition, values = "substr(realm, 1, 5) <> 'user:' OR realm = ?", [session.user_realm]
        ids = [
            row[0] for row in session.run(f"SELECT id FROM facts WHERE {condition} ORDER BY number", values)
        ]
        exported = set(ids)
        file.write(export_format.header_line(Header(len(ids), graph.scopes.own)))
        for batch in batches(ids, _BATCH):
            records, notes = session.by_ids(batch), _notes_by_fact(session, batch)
            edges: dict[str, list[Edge]] = defaultdict(list)
            for edge in session.edges(f"source IN {marks(batch)} OR target IN {marks(batch)}", batch * 2):
                if exported.issuperset(edge.ends):
                    edges[edge.source].append(edge)
                    edges[edge.target].append(edge)
            for each in batch:
                file.write(export_format.entry_line(ExportedFact(records[each], notes[each], edges[each])))
    return len(ids)


def import_export(graph: FactContext, path: str, scope: str | None, preview: bool) -> ImportReport:
    """Import an export file. All of it is checked before anything is written."""
    if scope is not None and graph.scopes.resolve(scope) != (graph.scopes.own[0], ""):
        raise FactError("An export's facts have their scopes; only `--scope project` can be given.")
    header = _check(path)
    adopted = header.project if scope or _is_this_project_elsewhere(graph, header) else ()
    report = ImportReport("export")
    entries = _storable(graph, path, adopted, report)
    # In batches, so that agents can write in between. An import that is cut short can be repeated.
    for batch in in_turns(entries, _BATCH):
        with graph.store.reading() if preview else graph.store.writing() as session:
            _merge(session, batch, adopted, report, preview)
    if not preview:
        graph.written()
    return report


def _lines(path: str) -> Iterator[tuple[int, str]]:
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE), ""), 1):
            # `export --json` puts the same lines in an array.
            if (content := line.strip(", \t\n")) not in ("", "[", "]"):
                yield number, content


def _check(path: str) -> Header:
    header, count = None, 0
    successions: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for number, line in _lines(path):
        try:
            if header is None:
                header = export_format.parse_header(line)
                continue
            edges = export_format.parse_entry(line).edges
        except ValueError as error:
            raise FactError(
                f"Nothing was imported: in line {number} of {path}, {error}. Export again."
            ) from None
        count += 1
        for edge in edges:
            if edge.kind == "supersedes":
                successions.add(edge.source, edge.target)
    if header is None or count < header.facts:
        raise FactError(f"Nothing was imported: {path} is cut short. Export again.")
    try:
        successions.prepare()
    except graphlib.CycleError as error:
        raise FactError(
            f"Nothing was imported: in {path}, {error.args[1][0]} supersedes itself in a cycle. Export again."
        ) from None
    return header


def _is_this_project_elsewhere(graph: FactContext, header: Header) -> bool:
    """Whether it is an export of this project at another path, which names one that has no remote."""
    folder = re.escape(graph.project.name)
    return any(re.fullmatch(f"project:{folder}-[0-9a-f]{{8}}", realm) for realm in header.project[:1])


def _storable(
    graph: FactContext, path: str, adopted: tuple[str, ...], report: ImportReport
) -> Iterator[ExportedFact]:
    own = graph.scopes.own[0]
    for number, line in itertools.islice(_lines(path), 1, None):
        entry = export_format.parse_entry(line)
        record = entry.record
        details = (note.detail for note in entry.notes)
        texts = (record.text, record.reason, *record.tags, *(item.text for item in record.evidence), *details)
        if kind := next(filter(None, map(find_secret, filter(None, texts))), None):
            report.skipped.append(f"line {number}: it seems to hold {kind}")
            continue
        items = tuple(item._replace(realm=own) if item.realm in adopted else item for item in record.evidence)
        record = record._replace(realm=own if record.realm in adopted else record.realm, evidence=items)
        if record.realm not in graph.scopes.realms:
            report.elsewhere += 1
        yield entry._replace(record=record)


def _merge(
    session: StoreTransaction,
    batch: list[ExportedFact],
    adopted: tuple[str, ...],
    report: ImportReport,
    preview: bool,
) -> None:
    """Store a batch of exported facts. Of two versions the later wins, and their histories are joined."""
    entries = {entry.record.id: entry for entry in batch}
    ids = list(entries)
    stored, stored_notes = session.by_ids(ids), _notes_by_fact(session, ids)
    taken = {row[0] for row in session.run(f"SELECT id FROM facts WHERE id IN {marks(ids)}", ids)}
    for record, notes, edges in entries.values():
        ours, our_notes = stored.get(record.id), stored_notes[record.id]
        if record.id in taken and (ours is None or ours.text != record.text):
            report.skipped.append(f"{record.id}: another fact has that id")
            continue
        is_later = ours is None or _last(record.updated, notes) > _last(ours.updated, our_notes)
        unheard = notes if ours is None else [note for note in notes if note not in our_notes]
        if ours and not is_later:
            record = ours._replace(realm=record.realm) if ours.realm in adopted else ours
        if record == ours and not unheard:
            report.known += 1
            continue
        if ours:
            report.updated += 1
        else:
            report.new += 1
            if len(report.texts) < _TEXTS_SHOWN:
                report.texts.append(record.text)
        if not preview:
            _write(session, ExportedFact(record, unheard, edges if is_later else []))


def _write(session: StoreTransaction, entry: ExportedFact) -> None:
    session.save(entry.record)
    for note in entry.notes:
        session.add_note(note)
    # Both ends list an edge, so it is made when the second of them arrives.
    present = session.by_ids([edge.other(entry.record.id) for edge in entry.edges])
    for edge in entry.edges:
        if edge.other(entry.record.id) in present:
            session.set_edge(edge.source, edge.target, edge)


def _last(updated: float, notes: list[Note]) -> float:
    return max([updated, *(note.at for note in notes)])


def _notes_by_fact(session: StoreTransaction, ids: list[str]) -> dict[str, list[Note]]:
    notes = defaultdict(list)
    for note in session.notes(ids):
        notes[note.fact].append(note)
    return notes
