"""An entry's source with some of its fields set."""

from __future__ import annotations

import datetime
from collections.abc import Mapping

from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.markdown.cells import with_cell
from learnboard_tui.notebook.model import Entry
from learnboard_tui.notebook.parsing.aliases import fold
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.notebook.parsing.entries import leading_parts, unwrap
from learnboard_tui.notebook.parsing.entry_parts import Part, dissect, label_of, split_closing
from learnboard_tui.notebook.parsing.tables import MarkdownTable
from learnboard_tui.notebook.parsing.values import parse_date, spell, spell_date

ROLES = ("id", "text", "category", "confidence", "sessions", "date", "status", "votes", "version")


def field_keys(names: tuple[str, ...], roles: tuple[str, ...]) -> list[str]:
    """A key for each column: its role, or else its name, made unique."""
    keys: list[str] = []
    for number, (name, role) in enumerate(zip(names, roles, strict=True), 1):
        keys.append(role or (f"{name} ({number})" if name in keys or name in (*ROLES, "body") else name))
    return keys


def column_of(key: str, names: tuple[str, ...], roles: tuple[str, ...]) -> int | None:
    keys = field_keys(names, roles)
    if key in keys:
        return keys.index(key)
    folded = [fold(name) for name in names]
    return folded.index(fold(key)) if fold(key) in folded else None


def in_house_style(document: ParsedNotebook, kind: str, role: str, value: str) -> str:
    """A confidence, status or ISO date as the other entries spell theirs."""
    if role not in ("confidence", "status", "date") or not value:
        return value
    examples = [written for entry in document.snapshot.entries(kind)[-200:] if (written := entry.value(role))]
    if role != "date":
        return spell(role, value, examples)
    dated = [example for example in examples if parse_date(example[:200])]
    if dated and parse_date(value) == value:
        return spell_date(datetime.date.fromisoformat(value), dated[-1])
    return value


def revised(document: ParsedNotebook, entry: Entry, values: Mapping[str, str]) -> str:
    source, closing = split_closing(entry.source)
    # The body goes first, as it may hold the lines of the other fields.
    for key in sorted(values, key=lambda key: key != "body"):
        value = in_house_style(document, entry.kind, key, values[key])
        if table := document.table_of(entry):
            source = _with_column(table, entry, source, key, value)
        elif key == "body":
            source = _with_body(document, entry.shape, source, value)
        else:
            source = _with_part(document, entry, source, key, value)
    return source + closing


def label_line(document: ParsedNotebook, shape: str, like: str, name: str, value: str) -> str:
    """A `**Name**: value` line in the style of the labels in `like`."""
    anatomy = dissect(shape, like, document.aliases)
    for line in like.split("\n")[1:]:
        label = label_of(line, document.aliases)
        # In a run of fields, the body is the whole entry, and each label is the entry's own.
        is_nested = anatomy.body > 0 and line.startswith(" " * (anatomy.indent + 2))
        if label and line.lstrip()[0] in "*-+" and not is_nested:
            return line[: label[1]].replace(label[0], name, 1).rstrip() + " " + value
    return f"{' ' * anatomy.indent}- {name}: {value}" if shape == "bullet" else f"**{name}**: {value}"


def _with_column(table: MarkdownTable, entry: Entry, line: str, key: str, value: str) -> str:
    column = column_of(key, entry.names, entry.roles)
    if column is None:
        raise LearnboardError(
            f"This table has no {key.capitalize()} column, only {', '.join(table.names)}; add it in the file."
        )
    if key == "text" and entry.text != entry.values[column]:
        column = entry.values.index(entry.text)
    return with_cell(line, table.spans(line), column, value)


def _with_body(document: ParsedNotebook, shape: str, source: str, body: str) -> str:
    anatomy = dissect(shape, source, document.aliases)
    indented = "\n".join(" " * anatomy.indent + line if line else "" for line in body.split("\n"))
    head = source[: anatomy.body]
    if not body:
        return head.rstrip()
    if anatomy.body == len(source):
        is_own_block = body.startswith(("- ", "* ", "```")) or label_of(body, document.aliases)
        head += "\n" if is_own_block and shape in ("bullet", "paragraph") else "\n\n"
    return head + indented


def _with_part(document: ParsedNotebook, entry: Entry, source: str, key: str, value: str) -> str:
    anatomy = dissect(entry.shape, source, document.aliases)
    value = unwrap(value)
    if key == "text":
        return _replaced(entry.shape, source, *anatomy.text, value)
    parts = leading_parts(anatomy.parts)
    part = next((part for part in parts if part.role == key or fold(part.name) == fold(key)), None)
    if part:
        return (
            _replaced(entry.shape, source, part.start, part.end, value) if value else _without(source, part)
        )
    if not value:
        return source
    name = key.capitalize() if key in ROLES else key
    if entry.shape == "file" and source.startswith("---"):
        first, _, rest = source.partition("\n")
        return f"{first}\n{key}: {yaml_scalar(value)}\n{rest}"
    line = label_line(document, entry.shape, source, name, value)
    joins = entry.shape != "heading" or label_of(source.rpartition("\n")[2], document.aliases)
    return source + ("\n" if joins else "\n\n") + line


def _replaced(shape: str, source: str, start: int, end: int, value: str) -> str:
    if shape == "file" and _is_in_front_matter(source, end):
        quote = source[start - 1]
        if quote in "\"'":
            start, end = start - 1, end + 1
        value = yaml_scalar(value, quoted=quote in "\"'")
    gap = " " if start == end and source[start - 1 : start].strip() else ""
    return source[:start] + gap + value + source[end:]


def _is_in_front_matter(source: str, position: int) -> bool:
    return source.startswith("---") and "\n---" in source[position:] and "\n---" not in source[:position]


def yaml_scalar(value: str, *, quoted: bool = False) -> str:
    """A value that is valid YAML in front matter."""
    has_syntax = ": " in value or " #" in value or value.endswith(":")
    if value[:1].isalnum() and not quoted and not has_syntax:
        return value
    return "'" + value.replace("'", "''") + "'" if '"' in value or "\\" in value else f'"{value}"'


def _without(source: str, part: Part) -> str:
    """The source less a label's line, or less a mark in the title with its brackets."""
    if part.labelled and (start := source.rfind("\n", 0, part.start)) >= 0:
        end = source.find("\n", part.end)
        return (source[:start] + (source[end:] if end >= 0 else "")).rstrip()
    bracketed = source[part.start - 1 : part.start] + source[part.end : part.end + 1] in ("[]", "()", "（）")
    before, after = source[: part.start], source[part.end :]
    if bracketed:
        before, after = before[:-1], after[1:]
    rest = after.lstrip(" :：—–")
    return (before + rest) if rest[:1] not in ("", "\n") else before.rstrip(" —–") + rest
