"""The export file: JSON Lines, with a header and then one fact a line with its history and edges."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple, get_args

from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.model import Edge, EdgeKind, Evidence, Note, Record, Status
from learnboard_tui.memory.operations.transaction import ID_PATTERN
from learnboard_tui.memory.operations.validation import MAX_BYTES, MAX_ITEMS

NAME = "learnboard-facts"
VERSION = 1
_LATEST_TIME = 32_503_680_000


class Header(NamedTuple):
    """The first line of an export."""

    facts: int
    project: tuple[str, ...]
    """The realms of the project in which the export was made."""


class ExportedFact(NamedTuple):
    """One fact of an export, with its history and its edges."""

    record: Record
    notes: list[Note]
    edges: list[Edge]


def header_line(header: Header) -> bytes:
    return _line({"format": NAME, "version": VERSION, **header._asdict()})


def entry_line(entry: ExportedFact) -> bytes:
    return _line(
        {
            **entry.record._asdict(),
            "evidence": [item._asdict() for item in entry.record.evidence],
            "history": [dict(zip(Note._fields[1:], note[1:], strict=True)) for note in entry.notes],
            "edges": [edge._asdict() for edge in sorted(entry.edges)],
        }
    )


def parse_header(line: str) -> Header:
    data = _object(line)
    if data.get("format") != NAME:
        raise ValueError("it is not the header of an export")
    if (version := _number(data, "version", 1, 1e9)) > VERSION:
        raise FactError(f"This export has a newer format ({version:g}); upgrade learnboard.")
    realms = tuple(_realm(realm) for realm in _list(data, "project", str))
    return Header(int(_number(data, "facts", 0, 1e12)), realms)


def parse_entry(line: str) -> ExportedFact:
    """The fact on one line of an export. A ValueError says which field is wrong."""
    data = _object(line)
    fact_id = _id(data, "id")
    record = Record(
        fact_id,
        _realm(data.get("realm")),
        _text(data, "path", 2000),
        _text(data, "text"),
        _choice(data, "status", Status),
        _text(data, "reason"),
        _number(data, "confidence", 1e-9, 1),
        _number(data, "created", 0, _LATEST_TIME),
        _number(data, "confirmed", 0, _LATEST_TIME),
        _number(data, "updated", 0, _LATEST_TIME),
        _text(data, "author"),
        tuple(_text({"tag": tag}, "tag", 200) for tag in _list(data, "tags", str, MAX_ITEMS)),
        tuple(
            Evidence(*(_text(item, key, 4000) for key in Evidence._fields))
            for item in _list(data, "evidence", dict, MAX_ITEMS)
        ),
    )
    if not record.text.strip():
        raise ValueError("`text` is empty")
    notes = [
        Note(fact_id, _number(item, "at", 0, _LATEST_TIME), *(_text(item, key) for key in Note._fields[2:]))
        for item in _list(data, "history", dict)
    ]
    return ExportedFact(record, notes, [_edge(item, fact_id) for item in _list(data, "edges", dict)])


def _edge(data: dict[str, Any], fact_id: str) -> Edge:
    source, target = _id(data, "source"), _id(data, "target")
    if source == target or fact_id not in (source, target):
        raise ValueError("an edge does not join this fact to another")
    kind = _choice(data, "kind", EdgeKind)
    return Edge(source, target, kind, _number(data, "similarity", 0, 1), data.get("undecided") is True)


def _line(data: object) -> bytes:
    return json.dumps(data, ensure_ascii=False).encode() + b"\n"


def _object(line: str) -> dict[str, Any]:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise ValueError("it is not a JSON object")
    return data


def _text(data: dict[str, Any], key: str, most_bytes: int = MAX_BYTES) -> str:
    value = data.get(key)
    if not isinstance(value, str) or "\0" in value or len(value.encode()) > most_bytes:
        raise ValueError(f"`{key}` is not text of at most {most_bytes:,} bytes")
    return value


def _number(data: dict[str, Any], key: str, least: float, most: float) -> float:
    value = data.get(key)
    if not isinstance(value, int | float) or not least <= value <= most:
        raise ValueError(f"`{key}` is not a number in its range")
    return float(value)


def _list(data: dict[str, Any], key: str, kind: type, most: int = 1 << 30) -> list[Any]:
    value = data.get(key)
    if not isinstance(value, list) or len(value) > most or not all(isinstance(each, kind) for each in value):
        raise ValueError(f"`{key}` is not a list of the right kind and length")
    return value


def _choice(data: dict[str, Any], key: str, choices: object) -> Any:
    if data.get(key) not in get_args(choices):
        raise ValueError(f"`{key}` is not one of {', '.join(get_args(choices))}")
    return data[key]


def _id(data: dict[str, Any], key: str) -> str:
    if not re.fullmatch(ID_PATTERN, _text(data, key)):
        raise ValueError(f"`{key}` is not a fact's id")
    return str(data[key])


def _realm(value: object) -> str:
    realm = _text({"realm": value}, "realm", 2000)
    if realm not in ("global", "user") and not realm.startswith("project:"):
        raise ValueError("`realm` is not global, user or project:NAME")
    return realm
