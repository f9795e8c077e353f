"""The inputs for an entry, in the shape of the file at hand, and checking what is typed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from learnboard_tui.basics.text import encodable
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.editing.new_entry import home_table, model_entry, new_table
from learnboard_tui.notebook.editing.set_fields import field_keys
from learnboard_tui.notebook.model import CONFIDENCES, MAX_ENTRY_BYTES, STATUSES, Entry, Field
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.notebook.parsing.values import is_placeholder
from learnboard_tui.secrets import refuse_secrets

AUTOMATIC = ("id", "date", "sessions", "status", "votes")
_PROSE_ROLES = {"lesson": ("category", "confidence", "sessions", "date"), "suggestion": ("status", "votes")}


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


def blank_fields(document: ParsedNotebook, kind: str) -> list[Field]:
    """Those for a new entry."""
    table = home_table(document, kind)
    if table is None and model_entry(document, kind):
        fields = entry_fields(Entry(kind, "", "", shape="bullet"))
    else:
        table = table or new_table(document, kind)
        fields = _columns(table.names, table.roles, ("",) * len(table.names))
    return [field for field in fields if field.key not in AUTOMATIC]


def _columns(names: tuple[str, ...], roles: tuple[str, ...], values: tuple[str, ...]) -> list[Field]:
    columns = zip(field_keys(names, roles), names, roles, values, strict=True)
    fields = [
        Field(key, name, value, multiline=role == "text" or "\n" in value or len(value) > 60)
        for key, name, role, value in columns
        if role != "id"
    ]
    return sorted(fields, key=lambda field: field.key != "text")


def checked(values: Mapping[str, str], known: str = "") -> dict[str, str]:
    """The values, tidied. Lines that are `known`, being in the file already, are not refused."""
    tidy = {}
    for key, value in values.items():
        value = encodable(value).replace("\r\n", "\n").replace("\r", "\n")
        tidy[key] = value.strip("\n").rstrip() if key == "body" else value.strip()
    old = {line.strip() for line in known.split("\n")}
    new = "\n".join(
        line for value in tidy.values() for line in value.split("\n") if line.strip() not in old or not line
    )
    if len(new.encode()) > MAX_ENTRY_BYTES:
        raise LearnboardError("Not saved: an entry may take 16 KB at most; shorten it, or link to a file.")
    if "\0" in new:
        raise LearnboardError("Not saved: the text holds a NUL character, which would make the file binary.")
    refuse_secrets(
        new, *(f"{key}: {value}" for key, value in tidy.items() if key not in known and value in new)
    )
    return tidy


def new_values(kind: str, values: Mapping[str, str]) -> dict[str, str]:
    """Those that a new entry is given, checked and without the empty ones."""
    given = {key: value for key, value in checked(values).items() if value}
    require_text(kind, given.get("text", ""))
    return given


def require_text(kind: str, text: str) -> None:
    if is_placeholder(text):
        raise LearnboardError(f"Not saved: a {kind} needs some text, and {text!r} reads as a blank.")
