"""What people already have: Markdown files, and Claude Code's auto-memory folder."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, TextIO

from learnboard_tui.basics.decoding import BOM, UNKNOWN, encoding_of
from learnboard_tui.basics.files import is_inside
from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.exchange.markdown import statements
from learnboard_tui.memory.operations.validation import MAX_BYTES

INDEX = "MEMORY.md"
_MAX_FRONT_MATTER_LINES = 100
_TELLING_BYTES = 20 << 20
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\((?:\./)?([^()\s]{1,300}\.md)\)")


class FoundFact(NamedTuple):
    """A text to import as a fact, or the reason why a file gave none."""

    place: str
    """A file's name, and for part of a file its line."""
    text: str
    tags: tuple[str, ...] = ()
    whole_file: bool = False
    problem: str = ""


def read_folder(folder: str) -> Iterator[FoundFact]:
    names = sorted(name for name in os.listdir(folder) if name.lower().endswith((".md", ".markdown")))
    if not names:
        raise FactError(f"{folder} holds no Markdown file; name an auto-memory folder, a file or an export.")
    for name in names:
        path = os.path.join(folder, name)
        if not os.path.isfile(path) or not is_inside(path, folder):
            yield FoundFact(name, "", problem="it is not a file inside the folder")
            continue
        try:
            for found in read_file(path):
                link = _LINK.search(found.text) if name == INDEX else None
                # A line of the index only repeats its file, unless that file is gone.
                if link is None or link[2] not in names:
                    yield found._replace(text=_LINK.sub(r"\1", found.text)) if link else found
        except (FactError, OSError) as error:
            yield FoundFact(name, "", problem=getattr(error, "strerror", None) or f"it {UNKNOWN}")


def read_file(path: str) -> Iterator[FoundFact]:
    name = os.path.basename(path)
    fields, skipped = _front_matter(path)
    body = itertools.islice(_lines(path), skipped, None)
    if "type" in fields and ("name" in fields or "description" in fields):
        text = _start_of(body)
        summary = fields.get("description", "")
        text = text if summary.rstrip(".").casefold() in text.casefold() else f"{summary}\n\n{text}"
        yield FoundFact(name, text, (fields["type"][:50],), whole_file=True)
        return
    for statement in statements(body):
        yield FoundFact(f"{name}:{statement.line + skipped}", statement.text, (statement.heading[:50],))


def _start_of(lines: Iterator[str]) -> str:
    """The start of a text: enough to show whether it is too long for a fact."""
    text = ""
    for line in lines:
        text += f"{line}\n"
        if len(text) > 2 * MAX_BYTES:
            break
    return text.strip()


def _front_matter(path: str) -> tuple[dict[str, str], int]:
    """The front matter's keys at any depth with their values as text, and how many lines it takes."""
    lines = list(itertools.islice(_lines(path), _MAX_FRONT_MATTER_LINES))
    if lines[:1] != ["---"] or "---" not in lines[1:] or not re.match(r"[\w-]+:|#", lines[1]):
        return {}, 0
    end = lines.index("---", 1)
    fields: dict[str, str] = {}
    key = ""
    for line in lines[1:end]:
        found = re.match(r"\s*+([\w-]++):(?:\s++|$)", line)
        if found and not (key == "description" and line[0].isspace()):
            key, value = found[1], line[found.end() :]
            fields[key] = "" if value in (">", "|", ">-", "|-") else value
        elif key:
            fields[key] = f"{fields[key]} {line.strip()}".strip()
    return {key: _unquoted(value) for key, value in fields.items()}, end + 1


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return value[1:-1].replace("''", "'") if value[0] == "'" else value[1:-1].replace('\\"', '"')
    return value


@contextmanager
def open_text(path: str) -> Iterator[TextIO]:
    """The file as text with LF line ends, past any BOM."""
    with open(path, "rb") as raw:
        encoding = encoding_of(raw.read(_TELLING_BYTES)) or "utf-8"
    try:
        with open(path, encoding=encoding) as file:
            if file.read(1) != BOM:
                file.seek(0)
            yield file
    except UnicodeError:
        raise FactError(f"{path} {UNKNOWN}; save it as UTF-8.") from None


def _lines(path: str) -> Iterator[str]:
    """The lines without their ends. One too long for a fact is cut to a length that is still too long."""
    with open_text(path) as file:
        while line := file.readline(2 * MAX_BYTES):
            rest = line
            while rest and not rest.endswith("\n"):
                rest = file.readline(1 << 20)
            if "\0" in line:
                raise FactError(f"{path} holds a NUL, so it is not text; save it as UTF-8.")
            yield line.rstrip()
