"""Finding and reading a project's `.env` files. They may come with a clone, so every step is bounded."""

from __future__ import annotations

import os
import re
from itertools import islice

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.secrets import words

MAX_BYTES = 128 << 10
_DEPTH, _FOLDERS, _ENTRIES, _FILES = 3, 200, 1000, 40
_SETTING = (
    r"""(?m)^[ \t#]*+(?:export +)?([\w.-]{1,80}+)[ \t]*+(?:=|: )[ \t]*+"""
    r"""(?:"((?:[^"\\]|\\.){0,8192}+)"(?!\w)|'([^']{0,8192}+)'(?!\w)|`([^`\n]*+)`|([^\n]*))"""
)


def env_files(root: str, *, below: bool) -> list[str]:
    """Those in `root`, and with `below` those of its nearest subfolders, the shallowest first."""
    files, folders = [], [(root, 0)]
    for folder, depth in islice(folders, _FOLDERS):
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in islice(listing, _ENTRIES)}
            names = entries.keys() if len(entries) < _ENTRIES else {*entries, ".env", ".env.local", ".envrc"}
            files += [os.path.join(folder, name) for name in sorted(filter(_is_env_file, names))]
            is_code = depth > 0 and ("__init__.py" in entries or "pyvenv.cfg" in entries)
            if below and depth < _DEPTH and not is_code:
                inner = [name for name, entry in entries.items() if entry.is_dir(follow_symlinks=False)]
                folders += [(entries[name].path, depth + 1) for name in sorted(inner) if _may_hold_one(name)]
        except OSError:
            continue
    return files[:_FILES]


def _is_env_file(name: str) -> bool:
    return name.startswith((".env", ".dev.vars")) or name.endswith(".env")


def _may_hold_one(folder: str) -> bool:
    return folder not in words.FOREIGN_FOLDERS and (folder[0] != "." or folder in words.SETUP_FOLDERS)


def is_template(path: str) -> bool:
    """Such as `.env.example`, whose values are for everybody to see."""
    return not words.TEMPLATES.isdisjoint(re.split("[._-]", os.path.basename(path).lower()))


def text_of(path: str) -> str:
    return read_text(path, MAX_BYTES)


def settings_in(text: str) -> list[tuple[str, str]]:
    """Each name with its value, also where the line is commented out, as an old password often is."""
    settings = []
    for name, escaped, quoted, ticked, bare in re.findall(_SETTING, text):
        value = quoted or ticked or bare.replace("\t", " ").partition(" #")[0].strip()
        if escaped:
            value = re.sub(r"""\\([\\"$`])""", r"\1", escaped)
        if value.startswith("${") and ":-" in value:
            value = value.partition(":-")[2].removesuffix("}")
        if bare.startswith("#") or not value:
            continue
        settings.append((name, value))
    return settings
