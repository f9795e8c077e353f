"""The inputs that a dialog offers for an entry, in the shape of the file at hand."""

from __future__ import annotations

from collections import Counter

from learnboard_tui.notebook.editing.new_entry import home_table, model_entry, new_table
from learnboard_tui.notebook.editing.set_fields import field_keys
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.model import CONFIDENCES, STATUSES, Entry, Field
from learnboard_tui.notebook.parsing.document import ParsedNotebook

AUTOMATIC = ("id", "date", "sessions", "status", "votes")
_PROSE_ROLES = {"lesson": ("category", "confidence", "sessions", "date"), "suggestion": ("status", "votes")}


def form(notebook: NotebookFile, kind: str, entry: Entry | None) -> list[Field]:
    snapshot = notebook.read()
    entries = snapshot.entries(kind)
    if entry:
        fields = entry_fields(entry)
    else:
        document = ParsedNotebook(snapshot.text, notebook.project.settings, snapshot.path)
        fields = [field for field in _blank_fields(document, kind) if field.key not in AUTOMATIC]
    return with_choices(fields, kind, entries)


def with_choices(fields: list[Field], kind: str, entries: tuple[Entry, ...]) -> list[Field]:
    categories = Counter(each.category for each in entries if each.category)
    choices = {
        "category": tuple(name for name, _ in categories.most_common(30)),
        "confidence": CONFIDENCES,
        "status": STATUSES if kind == "suggestion" else (),
    }
    return [field._replace(choices=choices.get(field.key, ())) for field in fields]


def entry_fields(entry: Entry) -> list[Field]:
    if entry.shape == "row":
        fields = _columns(entry.names, entry.roles, entry.values)
        return [fields[0]._replace(value=entry.text), *fields[1:]]
    names = dict(zip(entry.roles, entry.names, strict=True))
    roles = dict.fromkeys((*_PROSE_ROLES.get(entry.kind, ()), *filter(None, entry.roles)))
    around = {"category": entry.category, "date": entry.date or ""}
    return [
        Field("text", entry.kind.capitalize(), entry.text, multiline=True),
        *(
            Field(role, names.get(role, role.capitalize()), entry.value(role) or around.get(role, ""))
            for role in roles
            if role != "id"
        ),
        Field("body", "Details", entry.body, multiline=True),
    ]


def _blank_fields(document: ParsedNotebook, kind: str) -> list[Field]:
    table = home_table(document, kind)
    if table is None and model_entry(document, kind):
        return entry_fields(Entry(kind, "", "", shape="bullet"))
    table = table or new_table(document, kind)
    return _columns(table.names, table.roles, ("",) * len(table.names))


def _columns(names: tuple[str, ...], roles: tuple[str, ...], values: tuple[str, ...]) -> list[Field]:
    columns = zip(field_keys(names, roles), names, roles, values, strict=True)
    fields = [
        Field(key, name, value, multiline=role == "text" or "\n" in value or len(value) > 60)
        for key, name, role, value in columns
        if role != "id"
    ]
    return sorted(fields, key=lambda field: field.key != "text")
