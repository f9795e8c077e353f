"""New entries in a file's own shape, and where they go."""

from __future__ import annotations

import datetime
import itertools
import operator
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.editing import template
from learnboard_tui.notebook.editing.set_fields import ROLES, column_of, in_house_style, label_line
from learnboard_tui.notebook.editing.transaction import Transaction, readings
from learnboard_tui.notebook.markdown.cells import join_row
from learnboard_tui.notebook.markdown.hints import as_literal, hint_in
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.model import Entry
from learnboard_tui.notebook.parsing.aliases import fold
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.notebook.parsing.entries import inherited, leading_parts, unwrap, vote_form
from learnboard_tui.notebook.parsing.entry_parts import (
    dissect,
    heading_span,
    item_indent,
    marker_end,
    split_title,
    summary_span,
)
from learnboard_tui.notebook.parsing.tables import MarkdownTable
from learnboard_tui.notebook.parsing.values import next_id, spell_date
from learnboard_tui.notebook.parsing.vocabulary import GENERAL

Values = Mapping[str, str]

_DATE_OF = operator.attrgetter("date")
_FIRST_VALUES = {"confidence": "medium", "sessions": "1", "status": "pending", "votes": "0"}


class Insertion(NamedTuple):
    """The lines that would add an entry, and where they go."""

    at: int
    lines: list[str]
    scaffold: tuple[str, ...] = ()
    """A heading or a table's header, to go before the lines."""
    dropped: tuple[str, ...] = ()
    """The fields that were given, and that the table has no column for."""


def home_table(document: ParsedNotebook, kind: str, category: str = "") -> MarkdownTable | None:
    """The table that takes new entries; None if there is none, or if this file writes them as prose."""
    entries = document.snapshot.entries(kind)
    tables = [table for table in document.tables if table.kind == kind]
    if not tables or (entries and not any(entry.shape == "row" for entry in entries)):
        return None

    def merit(table: MarkdownTable) -> tuple[bool, ...]:
        is_closed = re.search(r"(?i)archiv|retired|obsolete|accepted|rejected", table.section.title[:200])
        is_match = bool(category) and fold(table.section.title) == fold(category)
        is_in_its_section = table.section.kind == kind
        return is_match, not is_closed, is_in_its_section, kind in table.texts, "status" in table.roles

    return max(reversed(tables), key=merit)


def model_entry(document: ParsedNotebook, kind: str) -> Entry | None:
    """The newest entry of the commonest shape, for a new one to imitate."""
    entries = [entry for entry in document.snapshot.entries(kind) if entry.shape != "row"]
    if not entries:
        return None
    shape = Counter(entry.shape for entry in entries).most_common(1)[0][0]
    alike = [entry for entry in entries if entry.shape == shape]
    return alike[0] if _is_newest_first(alike) else alike[-1]


def new_table(document: ParsedNotebook, kind: str) -> MarkdownTable:
    table = MarkdownTable(document.root, 0, list(template.COLUMNS[kind]), document.aliases)
    table.hold(kind, [], document.aliases)
    return table


def insert(transaction: Transaction, kind: str, values: Values) -> tuple[Entry, tuple[str, ...]]:
    """Add an entry in the first way that leaves the others alone. Returns it, and the fields dropped."""
    document, start = transaction.reread(), transaction.draft
    if any(entry.shape == "file" for entry in document.snapshot.lessons):
        raise LearnboardError(
            "This file is a single lesson with front matter; name another with --file to add to."
        )
    before = readings(document.snapshot)
    for insertion in _insertions(document, kind, values):
        transaction.draft = start.copy()
        at = insertion.at
        # A hint stays on the line above its heading.
        if 0 < at < len(document.lines) and document.lines[at] and hint_in(document.lines[at - 1]):
            at -= 1
        transaction.draft.splice(at, at, insertion.scaffold, scaffold=True)
        at += len(insertion.scaffold)
        transaction.draft.splice(at, at, insertion.lines)
        entry = transaction.entry_within(kind, at, at + len(insertion.lines))
        # An entry that took in a line of the user's would take it along when it is removed.
        if entry is None or entry.last_line > at + len(insertion.lines):
            continue
        if _is_as_typed(entry, values) and readings(transaction.reread().snapshot, entry) == before:
            return entry, insertion.dropped
    raise LearnboardError(
        f"Not saved: that would not read back as one {kind}; reword it, or edit the file itself."
    )


def _is_as_typed(entry: Entry, values: Values) -> bool:
    """What follows a blank line may stand below the text. A row's text takes fields that have no column."""
    typed = values["text"]
    if entry.shape == "row":
        return entry.text.startswith(typed)
    first, _, rest = typed.partition("\n\n")
    return entry.text == typed or (entry.text == first and rest in entry.body)


def _insertions(document: ParsedNotebook, kind: str, values: Values) -> Iterator[Insertion]:
    """Ways to add the entry, the best first."""
    table = home_table(document, kind, values.get("category", ""))
    model = model_entry(document, kind)
    if table:
        yield _row(document, table, values)
    elif model:
        for prose in _spellings(values):
            yield from _prose(document, model, prose)
    at, scaffold = place_for_table(document, kind)
    row = _row(document, new_table(document, kind), values)
    yield row._replace(at=at, scaffold=scaffold)
    heading = f"## {template.TITLES[kind]}"
    yield row._replace(at=len(document.lines), scaffold=("", heading, "", *template.header(kind)))


def _spellings(values: Values) -> Iterator[Values]:
    """The text as it is, with all after a blank line as its body; then as a literal."""
    text, body = values["text"], values.get("body", "")
    first, _, rest = text.partition("\n\n")
    below = "\n\n".join(filter(None, (rest, body)))
    if "\n" not in first:
        yield {**values, "text": first, "body": below}
    if rest and "```" not in first and "~~~" not in first:
        yield {**values, "text": as_literal(first), "body": below}
    yield {**values, "text": as_literal(text), "body": body}


def _prose(document: ParsedNotebook, model: Entry, values: Values) -> Iterator[Insertion]:
    if model.shape == "heading":
        yield _heading(document, model, values)
        yield _heading(document, model, {"date": _today(), **values}, label_date=True)
        return
    if unmarked := _unmarked(document, model, values):
        yield _beside(document, model, unmarked, is_spaced=True)
    yield _bullet(document, model, values)
    yield _bullet(document, model, {"date": _today(), **values})
    yield _dated_paragraph(document, model, values)
    # Where a new heading would not be read as a category, as in a guide.
    item = _item(document, model, values, set())
    yield _beside(document, model, item, is_spaced=_is_loose(document, model))


def _unmarked(document: ParsedNotebook, model: Entry, values: Values) -> list[str]:
    """A `<details>` element, a quote or a bare paragraph, if the model is one."""
    if model.shape != "paragraph":
        return []
    labels = _labels(document, model._replace(source=values["text"]), values, set())
    body = _body(values)
    if summary_span(model.source):
        inside = [*_blank_if(labels), *labels, *body]
        return ["<details>", f"<summary>{values['text']}</summary>", *inside, "", "</details>"]
    if model.source.startswith(">"):
        return [f"> {line}".rstrip() for line in (values["text"], *_blank_if(labels), *labels, *body)]
    return [] if model.names or model.source.startswith("**") else [values["text"], *labels, *body]


def place_for_table(document: ParsedNotebook, kind: str) -> tuple[int, tuple[str, ...]]:
    """Where a first table of that kind goes, and its header: in its section, or in a new one before Stats."""
    header = template.header(kind)
    for section in document.sections(kind):
        if not section.is_title or not section.children:
            return _own_end(section), ("", *header)
    known = [each for each in document.root.walk() if each.kind in template.TITLES and not each.is_title]
    heading = f"{'#' * (known[0].level if known else 2)} {template.TITLES[kind]}"
    last = known[-1] if known else None
    at = len(document.lines)
    if last and last.kind == "stats" and last.end == document.root.end:
        at = last.start
    while at and not document.lines[at - 1].strip():
        at -= 1
    return at, (*_blank_if(at), heading, "", *header)


def _row(document: ParsedNotebook, table: MarkdownTable, values: Values) -> Insertion:
    own = _held_by(document, table, table.kind)
    cells = [_first_value(document, table.kind, role, own) for role in table.roles]
    if "votes" in table.roles and vote_form(table, document.lines) == "scale":
        cells[table.roles.index("votes")] = ""
    dropped, more = [], []
    for key, value in values.items():
        column = column_of(key, table.names, table.roles)
        if column is not None:
            cells[column] = in_house_style(document, table.kind, table.roles[column], value)
        elif key == "version":
            more.append(f" {value}")
        elif key not in ROLES:
            more.append(f" — {value}")
        elif key != "category" or fold(value) != fold(table.section.title):
            dropped.append(key)
    cells[table.roles.index("text")] += "".join(more)
    at = min(table.end, own[0].line - 1) if _is_newest_first(own) else table.end
    return Insertion(at, [join_row(cells, document.lines[table.line])], dropped=tuple(dropped))


def _first_value(document: ParsedNotebook, kind: str, role: str, neighbours: list[Entry]) -> str:
    if role == "id":
        entries = document.snapshot.entries(kind)
        ids = [entry.value("id").strip("*_`") for entry in (*entries, *neighbours[-1:])]
        return next_id([each for each in ids if each], datetime.date.today())
    if role == "status" and kind not in ("suggestion", "lesson"):
        return ""
    if role == "status" and kind == "lesson":
        return next((each.status for each in neighbours if each.status.lower() in ("pending", "active")), "")
    return in_house_style(document, kind, role, _today() if role == "date" else _FIRST_VALUES.get(role, ""))


def _heading(
    document: ParsedNotebook, model: Entry, values: Values, *, label_date: bool = False
) -> Insertion:
    first = model.source.partition("\n")[0]
    title = split_title(first, *heading_span(first), heading=True, id_prefixes=document.aliases.id_prefixes)
    anatomy = dissect("heading", model.source, document.aliases)
    holder = next((part for part in anatomy.parts if part.labelled and part.start == anatomy.text[0]), None)
    section = document.section_of(model)
    lead = model.source.count("\n", 0, anatomy.text[0])
    words = values["text"] if not holder else "insight" if title.start < title.end else ""
    gap = ": " if words and title.start == title.end else ""
    spans = [
        (mark.start, mark.end, _value(document, model, values, mark.role) or "general")
        for mark in title.marks
    ]
    line = _substituted(first, [*spans, (title.start, title.end, gap + words)])
    is_atx = first.lstrip().startswith("#")
    line = re.sub(r"^#+(?=[^#\s\w])", r"\g<0> ", line) if is_atx else line
    lines = [line if is_atx else ("# " if "\n==" in model.source else "## ") + line]
    shown = {mark.role for mark in title.marks} - ({"date"} if label_date else set())
    if inherited(section)[1] not in (None, _today()):
        values = {"date": _today(), **values}
    labels = _labels(document, model, values, shown)
    if holder:
        source = model.source.split("\n")
        opening = next(index for index in range(lead, -1, -1) if holder.name in source[index] or not index)
        start = len("\n".join(source[:opening])) + 1
        text = model.source[start : holder.start] + values["text"]
        labels += [*_blank_if(labels and text.startswith("#")), *text.split("\n")]
    is_tight = is_atx and any(model.source.split("\n")[1:2])
    for block in filter(None, (labels, _body(values)[1:])):
        lines += block if is_tight and len(lines) == 1 else ["", *block]
    return _beside(document, model, lines, is_spaced=True)


def _bullet(document: ParsedNotebook, model: Entry, values: Values) -> Insertion:
    section = document.section_of(model)
    category = values.get("category", "")
    dated = next((each for each in section.lineage() if each.is_dated and not each.is_title), None)
    is_topic = not (section.is_title or section.kind or dated)
    if is_topic and (category or not document.aliases.is_group(section.title)):
        return _bullet_in_category(document, model, section, values)
    if dated and dated.date != values.get("date", _today()):
        day = spell_date(datetime.date.fromisoformat(_today()), dated.heading)
        heading = f"{'#' * dated.level} {values.get('date', day)}"
        lines = _item(document, model, values, {"date"}, restart=True)
        is_first = _is_newest_first(list(document.snapshot.entries(model.kind)))
        return _under_new_heading(document, dated, heading, lines, before=is_first)
    lines = _item(document, model, values, {"date"} if dated else set())
    return _beside(document, model, lines, is_spaced=_is_loose(document, model), at_end=bool(dated))


def _dated_paragraph(document: ParsedNotebook, model: Entry, values: Values) -> Insertion:
    """For where a bullet would read as a part of the paragraph above it."""
    first = f"[{values.get('date', _today())}] {values['text']}"
    labels = _labels(document, model._replace(source=first, shape="paragraph"), values, {"date"})
    body = _body(values)
    return _beside(document, model, [first, *labels, *body], is_spaced=True)


def _bullet_in_category(document: ParsedNotebook, model: Entry, beside: Section, values: Values) -> Insertion:
    name = unwrap(values.get("category") or _general(beside.title))
    first = _item(document, model, values, {"category"}, restart=True)
    for section in document.root.walk():
        if not section.is_title and not section.kind and fold(inherited(section)[0]) == fold(name):
            if own := _held_by(document, section, model.kind):
                lines = _item(document, own[-1], values, {"category"})
                return _beside(document, own[-1], lines, is_spaced=_is_loose(document, own[-1]), at_end=True)
            return Insertion(_own_end(section), ["", *first])
    return _under_new_heading(document, beside, f"{'#' * beside.level} {name}", first, before=False)


def _general(beside: str) -> str:
    """The heading for lessons without a category, in the script of its neighbour."""
    names = (("[가-힣]", "기타"), ("[ぁ-ヿ]", "その他"), ("[一-鿿]", "其他"))
    return next((name for letters, name in names if re.search(letters, beside)), GENERAL)


def _item(
    document: ParsedNotebook, model: Entry, values: Values, shown: set[str], *, restart: bool = False
) -> list[str]:
    first = model.source.partition("\n")[0]
    start = marker_end(first) if model.shape == "bullet" else 0
    title = split_title(first, start, len(first), heading=False, id_prefixes=document.aliases.id_prefixes)
    marker = re.sub(r"\[[xX]\]", "[ ]", first[:start]) if start or title.marks else "- "
    marker = re.sub(r"\d+", lambda number: "1" if restart else str(int(number[0]) + 1), marker)
    marks = [
        mark
        for mark in title.marks
        if mark.start < title.start and (mark.role != "category" or "category" in values)
    ]
    opening = ""
    # One numbered bullet among plain ones is no habit of the file.
    others = document.snapshot.entries(model.kind)
    if 2 * sum("id" in each.roles for each in others) < len(others):
        marks = [mark for mark in marks if mark.role != "id"]
    if marks and len(marks) == sum(mark.start < title.start for mark in title.marks):
        spans = [(mark.start, mark.end, _value(document, model, values, mark.role)) for mark in marks]
        opening = _substituted(first[: title.start], spans)[start:].rstrip() + " "
        shown = shown | {mark.role for mark in marks}
    if "date" not in shown and ("date" in values or model.date or model.value("date")):
        opening = f"[{_value(document, model, values, 'date')}] {opening}"
    if "category" not in shown and re.fullmatch(r"[^\[\]\n]{2,40}", values.get("category", "")):
        opening, shown = f"{opening}[{values['category']}] ", shown | {"category"}
    indent = " " * item_indent(marker)
    body = [indent + line if line else "" for line in _body(values)]
    line = marker + opening + values["text"]
    like = model._replace(source=line, shape="bullet" if marker else "paragraph")
    labels = _labels(document, like, values, shown | {"date"})
    return [line, *labels, *body]


def _labels(document: ParsedNotebook, model: Entry, values: Values, shown: set[str]) -> list[str]:
    """A labelled line for each field that the model has or that was given, unless it is `shown` already."""
    parts = leading_parts(dissect(model.shape, model.source, document.aliases).parts)
    names = {part.role: part.name for part in parts if part.labelled and part.role}
    keys = [key for key in dict.fromkeys((*names, *values)) if key not in (*shown, "text", "body")]
    named = ((names.get(key) or (key.capitalize() if key in ROLES else key), key) for key in keys)
    filled = ((name, unwrap(_value(document, model, values, key))) for name, key in named)
    return [label_line(document, model.shape, model.source, name, value) for name, value in filled if value]


def _value(document: ParsedNotebook, model: Entry, values: Values, role: str) -> str:
    if role in values:
        return in_house_style(document, model.kind, role, values[role])
    return _first_value(document, model.kind, role, [model])


def _beside(
    document: ParsedNotebook, model: Entry, lines: list[str], *, is_spaced: bool, at_end: bool = False
) -> Insertion:
    """Above the model if the newest come first; else below it, with the rule that separates the others."""
    entries = [entry for entry in document.snapshot.entries(model.kind) if entry.shape == model.shape]
    start, end = model.line - 1, model.last_line
    around = document.lines[end : end + 2]
    if len(entries) > 1:
        around += document.lines[max(0, start - 2) : start]
    has_rule = model.shape == "heading" and any(line.strip() == "---" for line in around)
    gap = ["", "---", ""] if has_rule else _blank_if(is_spaced)
    if _is_newest_first(entries) and not at_end and not lines[0][:1].isdigit():
        return Insertion(start, [*lines, *gap])
    last = [entry for entry in entries if document.homes[entry.line] is document.homes[model.line]][-1]
    end = last.last_line
    is_crowded = model.shape == "heading" and any(map(str.strip, document.lines[end : end + 1]))
    return Insertion(end, [*gap, *lines, *_blank_if(is_crowded)])


def _under_new_heading(
    document: ParsedNotebook, beside: Section, heading: str, lines: list[str], *, before: bool
) -> Insertion:
    at = beside.start if before else beside.end
    while before and at and not document.lines[at - 1].strip():
        at -= 1
    is_crowded = any(map(str.strip, document.lines[at : at + 1]))
    return Insertion(at, [*lines, *_blank_if(is_crowded)], (*_blank_if(at), heading, ""))


def _is_loose(document: ParsedNotebook, model: Entry) -> bool:
    """Whether blank lines stand between the items."""
    ends = {entry.last_line for entry in document.snapshot.entries(model.kind)}
    after = model.last_line + 2
    starts_after = after in document.homes and not document.lines[after - 2].strip()
    return (model.line - 2 in ends and model.line - 1 not in ends) or starts_after


def _is_newest_first(entries: list[Entry]) -> bool:
    dates = [date for date, _ in itertools.groupby(filter(None, map(_DATE_OF, entries)))]
    steps = [later < earlier for earlier, later in itertools.pairwise(dates)]
    return 2 * sum(steps) > len(steps)


def _held_by(document: ParsedNotebook, home: Section | MarkdownTable, kind: str) -> list[Entry]:
    return [entry for entry in document.snapshot.entries(kind) if document.homes[entry.line] is home]


def _own_end(section: Section) -> int:
    """After what stands between its heading and its first sub-section."""
    ends = [block.end for block in section.blocks if block.kind != "rule"]
    return ends[-1] if ends else section.heading_end


def _substituted(line: str, spans: list[tuple[int, int, str]]) -> str:
    for start, end, value in sorted(spans, reverse=True):
        line = line[:start] + value + line[end:]
    return line


def _body(values: Values) -> list[str]:
    """Its lines, below a blank one."""
    return ["", *values["body"].split("\n")] if values["body"] else []


def _blank_if(is_needed: object) -> list[str]:
    return [""] if is_needed else []


def _today() -> str:
    return datetime.date.today().isoformat()
