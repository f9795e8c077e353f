"""The instruction files that each client loads by itself. The hook asks, so this stays light."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from learnboard_tui.basics.clients import PROFILES, client_home
from learnboard_tui.basics.files import is_inside

_MAX_FILES = 40
_MAX_BYTES = 256 << 10
_MAX_IMPORT_DEPTH = 4
_NOT_PROSE = r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]+`|<!--.*?(?:-->|\Z)"


def loaded_by(client: str, root: str) -> dict[str, str]:
    """The project's files that a client loads at its start, by real path, each as far as it loads it."""
    profile = PROFILES[client]
    paths = _present(root, profile.instructions) or _present(root, profile.fallback_instructions)
    return _with_imports(client, paths, root, limit_of(client, root) or _MAX_BYTES)


def loaded_from_home(client: str) -> dict[str, str]:
    """The same for the user's own files."""
    home = client_home(client)
    return _with_imports(client, _present(home, PROFILES[client].user_instructions), home, _MAX_BYTES)


def limit_of(client: str, root: str) -> int:
    """The bytes of a project's instructions after which a client stops reading; 0 if it reads them all."""
    if (limit := PROFILES[client].instruction_limit) is None:
        return 0
    setting, default = limit
    found = re.search(rf"(?m)^\s*{setting}\s*=\s*(\d[\d_]{{0,12}})", settings_text(client, root))
    return max(int(found[1].replace("_", "")), 1) if found else default


def settings_text(client: str, root: str) -> str:
    """A client's settings that can change which files it loads, the project's first."""
    profile = PROFILES[client]
    paths = [os.path.join(root, name) for name in profile.settings]
    paths += [os.path.join(client_home(client), os.path.basename(name)) for name in profile.settings]
    return "\n".join(map(read_start, paths))


def read_start(path: str, limit: int = _MAX_BYTES) -> str:
    """The first bytes of a file, as a client reads them; empty if there is none."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            data = file.read(min(limit, _MAX_BYTES))
    except OSError:
        return ""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _present(folder: str, names: tuple[str, ...]) -> list[str]:
    """The named files that are there. Of `A|B`, a client loads only the first."""
    choices = ([os.path.join(folder, name) for name in each.split("|")] for each in names)
    return list(filter(None, (next(filter(os.path.isfile, paths), "") for paths in choices)))


def _with_imports(client: str, paths: list[str], top: str, limit: int) -> dict[str, str]:
    texts: dict[str, str] = {}
    waiting = [(os.path.realpath(path), 0) for path in paths]
    for path, depth in waiting:
        if path in texts or len(texts) == _MAX_FILES:
            continue
        texts[path] = read_start(path, limit)
        if PROFILES[client].follows_imports and depth < _MAX_IMPORT_DEPTH:
            waiting += [(each, depth + 1) for each in imports_of(path, texts[path], top)]
    return texts


def imports_of(path: str, text: str, top: str) -> Iterator[str]:
    """The files that a text names with `@`. Only those below `top`: a client asks before it loads another."""
    names = re.findall(r"(?<!\S)@([\w./-]*\w)", re.sub(_NOT_PROSE, "", text)) if "@" in text else []
    for name in names[:_MAX_FILES]:
        file = os.path.realpath(os.path.join(os.path.dirname(path), name))
        if os.path.isfile(file) and is_inside(file, top):
            yield file
