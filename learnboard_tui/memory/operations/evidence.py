"""What a fact rests on. Evidence that names a file of the project is watched for change."""

from __future__ import annotations

import os
import posixpath
import re

from learnboard_tui.keywords.file_names import is_there, names_in, seem_gone
from learnboard_tui.memory.model import Evidence, Record
from learnboard_tui.memory.operations.staleness import file_digest
from learnboard_tui.memory.operations.validation import MAX_ITEMS
from learnboard_tui.memory.scopes import Scopes

# What may follow a path: a symbol, an anchor, a bracket, or lines in any words. A drive's colon is none.
_PLACE_IN_FILE = r"(?<=..):(?!//)|#|\s*\(.*\)$|,?\s+(?:[^\W\d]++\s*){0,2}\d[\d\s,–~-]*[^\W\d]*(?: 줄)?$"
# First, or after a word or a mark that places it. Elsewhere it is a command's argument.
_FILE_IN_PROSE = r"(?i)(?:^|\b(?:in|of|at|see) |: |\()`?([\w./@-]*\.[a-z0-9_]+)"


def observe(text: str, scopes: Scopes) -> Evidence:
    """Evidence for a command, a link, a file, or a place in one, such as `src/db.py:connect`."""
    root = scopes.root
    place = re.search(_PLACE_IN_FILE, text[:1000])
    path_part = text[: place.start()] if place else text
    in_prose = re.findall(_FILE_IN_PROSE, text[:1000])
    for name in filter(None, (text, path_part.strip("`\"' "), *in_prose)):
        file = os.path.realpath(name) if os.path.isabs(name) else os.path.normpath(os.path.join(root, name))
        if file.startswith(os.path.join(root, "")):
            path = os.path.relpath(file, root).replace(os.sep, "/")
            if digest := file_digest(root, path):
                return Evidence(text, path, digest, scopes.own[0])
    return Evidence(text)


def renewed(items: tuple[Evidence, ...], scopes: Scopes) -> tuple[Evidence, ...]:
    """The evidence with its files as they are now, also those that were not known when it was stored."""
    known = (item if item.path else observe(item.text, scopes) for item in items)
    return tuple(
        item._replace(digest=file_digest(scopes.root, item.path)) if item.realm in scopes.own else item
        for item in known
    )


def with_named_files(record: Record, scopes: Scopes) -> Record:
    """The record with a note of whether each file that its text names is there, so that its going shows."""
    if record.realm not in scopes.own:
        return record
    root, folders = scopes.root, dict.fromkeys((record.path, ""))
    places = (posixpath.join(folder, name) for name in names_in(record.text, root) for folder in folders)
    paths = [*(path for path in places if is_there(root, path)), *seem_gone(root, record.text)]
    noted = {item.path for item in record.evidence}
    named = [
        Evidence("", path, file_digest(root, path), scopes.own[0]) for path in paths if path not in noted
    ]
    return record._replace(evidence=(*record.evidence, *named)[:MAX_ITEMS])


def combined(first: tuple[Evidence, ...], second: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
    """Both lists of evidence, less the files that only the second fact's text names."""
    known = {"", *(item.text for item in first)}
    return (*first, *(item for item in second if item.text not in known))
