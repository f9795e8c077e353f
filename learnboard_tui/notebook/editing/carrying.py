"""All that a lesson says, as values to add to a notebook of another shape."""

from __future__ import annotations

import re

from learnboard_tui.notebook.model import Entry, Field

_NOT_CONTENT = ("name", "modified", "originSessionId", "node_type")


def carried_values(lesson: Entry, form: list[Field]) -> dict[str, str]:
    """`form` is the other notebook's, for a new lesson. What it has no field for goes below the text."""
    keys = {field.key for field in form}
    has_body = "body" in keys
    values = {
        "category": lesson.category,
        "confidence": lesson.confidence or lesson.confidence_raw,
        "date": lesson.date or lesson.value("date"),
        "sessions": "" if lesson.sessions is None else str(lesson.sessions),
    }
    labels = [*lesson.extras, *_front_matter(lesson)]
    labels += [("Status", lesson.status)] if lesson.status and lesson.status not in lesson.body else []
    if not has_body:
        labels += [
            (key.capitalize(), values.pop(key)) for key in ("category", "confidence") if key not in keys
        ]
    elif lesson.sessions is None:
        del values["sessions"]
    below = [_body(lesson, values), "\n".join(f"**{name}**: {value}" for name, value in labels if value)]
    rest = "\n\n".join(filter(None, below))
    if has_body:
        return {"text": lesson.text, **values, "body": rest}
    return {"text": "\n\n".join(filter(None, (lesson.text, rest))), **values}


def _body(lesson: Entry, carried: dict[str, str]) -> str:
    """Less a repeat of the title, and the labelled lines that become fields."""
    fields = zip(lesson.names, lesson.roles, lesson.values, strict=True)
    moved = [
        rf"\W*{re.escape(name)}\W+{re.escape(value)}\s*"
        for name, role, value in fields
        if carried.get(role) == value
    ]
    dropped = re.compile("|".join([rf"(?:# )?{re.escape(lesson.text)}", *moved]))
    return "\n".join(line for line in lesson.body.split("\n") if not dropped.fullmatch(line)).strip("\n")


def _front_matter(lesson: Entry) -> list[tuple[str, str]]:
    """Each key that is no field of ours, with its list or block on one line."""
    if lesson.shape != "file" or not lesson.source.startswith("---"):
        return []
    matter = re.split(r"\n(?:---|\.\.\.)", lesson.source, maxsplit=1)[0]
    known = {name for name, role in zip(lesson.names, lesson.roles, strict=True) if role and role != "id"}
    pairs = (
        (found[1], " ".join(re.sub(r"\n *- ", ", ", found[2]).split()).lstrip(",>|- "))
        for found in re.finditer(r"(?m)^([\w-]+):(.*(?:\n[ -].*)*)", matter)
    )
    return [
        (name, value)
        for name, value in pairs
        if name not in (*known, *_NOT_CONTENT) and value.strip("\"'").replace("''", "'") != lesson.text
    ]
