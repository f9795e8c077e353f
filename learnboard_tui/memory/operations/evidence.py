"""What a fact rests on. Evidence that names a file of the project is watched for change."""

from __future__ import annotations

import os
import re

from learnboard_tui.memory.operations.file_digest import file_digest
from learnboard_tui.memory.records import Evidence
from learnboard_tui.memory.scopes import Scopes


def observe(text: str, root: str, scopes: Scopes) -> Evidence:
    """Evidence for a command, a link, or a path such as `src/db.py`, `src/db.py:12` or `a.py::test_b`."""
    for name in (text, re.split(r"::|:\d|#", text, maxsplit=1)[0]):
        file = os.path.realpath(name) if os.path.isabs(name) else os.path.normpath(os.path.join(root, name))
        if file.startswith(os.path.join(root, "")):
            path = os.path.relpath(file, root).replace(os.sep, "/")
            if digest := file_digest(root, path):
                return Evidence(text, path, digest, scopes.own[0])
    return Evidence(text)


def renewed(items: tuple[Evidence, ...], root: str, scopes: Scopes) -> tuple[Evidence, ...]:
    """The evidence with its files as they are now."""
    return tuple(
        item._replace(digest=file_digest(root, item.path)) if item.realm in scopes.own else item
        for item in items
    )


def changes(items: tuple[Evidence, ...], root: str, scopes: Scopes) -> tuple[str, ...]:
    """A phrase for each file that is no longer as it was. Another project's files cannot be judged."""
    return tuple(
        f"{now.path} {'has changed' if now.digest else 'is gone'}"
        for then, now in zip(items, renewed(items, root, scopes), strict=True)
        if now != then
    )


def joined(first: tuple[Evidence, ...], second: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
    known = {item.text for item in first}
    return (*first, *(item for item in second if item.text not in known))
