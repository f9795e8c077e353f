"""A new document in the manner of its neighbours: its file name, and its text."""

from __future__ import annotations

import datetime
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from learnboard_tui.notebook.editing.set_fields import ROLES, yaml_scalar
from learnboard_tui.notebook.model import Entry

MEMORY_TYPES = ("feedback", "user", "project", "reference")
_LONGEST_NAME = 48
_MAX_KEYS = 8
_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d[-_]")
_OWN_KEYS = ("title", "description", "name", "type", "metadata")


def new_id(values: Mapping[str, str], others: Sequence[Entry]) -> str:
    """In its category's sub-folder, if the others are sorted so."""
    names = [os.path.basename(each.id) for each in others]
    name = _slug(values["text"]) or "lesson"
    if sum("_" in each for each in names) > sum("-" in each for each in names):
        name = name.replace("-", "_")
    if 2 * sum(bool(_DATED_NAME.match(each)) for each in names) > len(names):
        name = f"{datetime.date.today()}-{name}"
    folders = {_slug(each.category): each.id.rpartition("/")[0] for each in others if "/" in each.id}
    category = _slug(values.get("category", ""))
    if category and 2 * sum("/" in each.id for each in others) > len(others):
        return f"{folders.get(category, category)}/{name}"
    return name


def usual_keys(others: Sequence[Entry]) -> list[tuple[str, str]]:
    """The name and role of each field that at least half of the others have in their front matter."""
    counts = Counter(
        pair
        for each in others
        if each.shape == "file"
        for pair in dict.fromkeys(zip(each.names, each.roles, strict=True))
    )
    usual = [pair for pair, count in counts.items() if 2 * count >= len(others)]
    keys = [(name, role) for name, role in usual if name not in _OWN_KEYS and role not in ("id", "text")]
    return keys[:_MAX_KEYS]


def composed(lesson_id: str, values: Mapping[str, str], others: Sequence[Entry], *, is_memory: bool) -> str:
    """The first paragraph of the text is its title, and the rest stands below with the details."""
    first, _, rest = values["text"].partition("\n\n")
    title, body = " ".join(first.split()), "\n\n".join(filter(None, (rest, values.get("body"))))
    fields = {key: " ".join(value.split()) for key, value in values.items() if key not in ("text", "body")}
    if not is_memory and 2 * sum(not each.source.startswith("---") for each in others) > len(others):
        labels = "\n".join(
            f"**{key.capitalize() if key in ROLES else key}**: {fields[key]}" for key in fields
        )
        return "\n\n".join(filter(None, (f"# {title}", labels, body))) + "\n"
    if is_memory:
        kind = fields.pop("category") if fields.get("category") in MEMORY_TYPES else MEMORY_TYPES[0]
        matter = {"name": os.path.basename(lesson_id), "description": title, "type": kind}
        body = "\n\n".join(filter(None, (first, body)))
    else:
        described = sum("description" in each.names and "title" not in each.names for each in others)
        matter = {"description" if 2 * described > len(others) else "title": title}
        usual = usual_keys(others) if others else [("date", "date")]
        for name, role in usual:
            first_value = {"date": str(datetime.date.today()), "sessions": "1"}.get(role, "")
            matter[name] = fields.pop(role or name, first_value)
        if 2 * sum(each.body.startswith("# ") for each in others) >= len(others):
            body = "\n\n".join(filter(None, (f"# {title}", body)))
    lines = (f"{_key(key)}: {yaml_scalar(value)}\n" for key, value in (matter | fields).items() if value)
    return f"---\n{''.join(lines)}---\n" + (f"\n{body}\n" if body else "")


def _key(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)[:40]


def _slug(text: str) -> str:
    """Whole words, in any script."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text.partition("\n")[0].replace("'", "")))
    slug = "-".join(words).lower()
    return slug if len(slug) <= _LONGEST_NAME else slug[: _LONGEST_NAME + 1].rsplit("-", 1)[0][:_LONGEST_NAME]
