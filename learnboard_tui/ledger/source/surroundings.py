"""What was around a fix when it failed, and which files are no longer as they were then.

Recording is cheap, since every failed fix pays for it: a commit, and hashes of what differed from it.
Comparing may be slow, since a fix is seldom repeated.
"""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import stamp
from learnboard_tui.ledger.fingerprints.parts import parts_of
from learnboard_tui.ledger.fingerprints.places import Code
from learnboard_tui.ledger.source import listing, tracked_files
from learnboard_tui.ledger.source.working_tree import WorkingTree, committed_texts
from learnboard_tui.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from learnboard_tui.ledger.storage.event_types import AttemptEvent, FileState, Surroundings
    from learnboard_tui.project import Project

    Parts = dict[str, str]
    """The name of each part, by its fingerprint."""

_STATUS_TIMEOUT_SECONDS = 0.5
_TIMEOUT_SECONDS = 1.0
_MAX_FILES = 200
_MAX_TAKEN_APART = 6
_MAX_PARTS = 300
_MAX_DATA_FILES = 30
_QUOTED_PATH = r"""["']([\w./-]{1,200}\.[A-Za-z]\w{0,9})["']"""
_SETTINGS_FILES = (".env", ".env.local", ".env.test")


def record(project: Project, tree: WorkingTree, central: list[str], script: str) -> Surroundings:
    """What is around a fix now. `central`, the files of the fix and its error, go part by part."""
    status = listing.uncommitted(project, _STATUS_TIMEOUT_SECONDS)
    commit, differing = status if status and len(status[1]) <= _MAX_FILES else ("", None)
    central = list(dict.fromkeys(central))
    # What git ignores is known only where the code names it.
    files = dict.fromkeys([*central, *(differing or ()), *_data_files(project, tree, central)])
    taken_apart = [file for file in central if differing is None or file in differing][:_MAX_TAKEN_APART]
    states: list[FileState] = [
        {
            "file": file,
            "hash": _hash(tree, file),
            "parts": _parts_text(tree, file) if file in taken_apart else "",
        }
        for file in files
        if redact(file) == file
    ]
    return {
        "commit": commit,
        "listed": differing is not None,
        "files": states,
        "script": script,
        "packages": packages(project, central, script),
    }


def packages(project: Project, files: Iterable[str], script: str) -> str:
    """A hash of what is installed for these files, and of a repro script that lies outside the project."""
    folders = [os.environ.get("VIRTUAL_ENV", ""), os.environ.get("CONDA_PREFIX", "")]
    listings = [_names_in(folder) for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    for parent in sorted(_parents(files)):
        base = os.path.join(project.root, parent)
        folders += [os.path.join(base, name) for name in (".venv", "venv")]
        listings += [_names_in(os.path.join(base, name)) for name in ("node_modules", "node_modules/.pnpm")]
        listings.append(str((stamp(os.path.join(base, "node_modules/.package-lock.json")) or (0, ""))[1]))
    for folder in filter(None, folders):
        pythons = _names_in(os.path.join(folder, "lib")).split("\0")
        inner = ["Lib", *(f"lib/{name}" for name in pythons if name.startswith("python"))]
        listings += [_names_in(os.path.join(folder, each, "site-packages")) for each in inner]
    return digest(*sorted(set(filter(None, listings))), str(stamp(script) if "\0" not in script else ""))


def changed_since(
    project: Project, tree: WorkingTree, attempt: AttemptEvent
) -> dict[str, Parts | None] | None:
    """Each file that differs from when the attempt failed, with its parts then if they are known.

    None if that cannot be told.
    """
    recorded = {state["file"]: state for state in attempt["files"]}
    if not attempt["listed"]:
        others = listing.touched_since(project, attempt["ts"], _TIMEOUT_SECONDS)
    elif attempt["commit"]:
        others = listing.differing_from(project, attempt["commit"], _TIMEOUT_SECONDS)
    else:
        status = listing.uncommitted(project, _TIMEOUT_SECONDS)
        has_commit = status is not None and status[0]
        others = listing.touched_since(project, 0, _TIMEOUT_SECONDS) if has_commit else status and status[1]
    if others is None or len(others) > 2 * _MAX_FILES:
        return None
    changed = [
        file
        for file in dict.fromkeys([*recorded, *others, *tree.given])
        if file not in recorded or recorded[file]["hash"] != _hash(tree, file)
    ]
    return with_earlier_parts(project, changed, attempt["commit"], recorded, was_listed=attempt["listed"])


def with_earlier_parts(
    project: Project, files: list[str], commit: str, recorded: dict[str, FileState], *, was_listed: bool
) -> dict[str, Parts | None]:
    """Each file's parts at that time. With `was_listed`, one neither recorded nor committed was absent."""
    committed = committed_texts(project.root, files, commit) if commit else {}
    found: dict[str, Parts | None] = {}
    for file in files:
        text, state = committed.get(file), recorded.get(file)
        if state and state["parts"]:
            found[file] = dict(line.partition(" ")[::2] for line in state["parts"].split("\n"))
        elif (state and state["hash"] != _text_hash(text)) or (not state and not was_listed):
            found[file] = None
        else:
            found[file] = fingerprints(Code(file, text))
    return found


def fingerprints(code: Code) -> Parts:
    """The parts of a file. One that cannot be taken apart is one part."""
    parts = parts_of(code)
    return {code.whole_fingerprint: "*"} if parts is None else {part.fingerprint: part.name for part in parts}


def _parts_text(tree: WorkingTree, file: str) -> str:
    code = tree.code(file)
    parts = fingerprints(code) if code else {}
    names = "\n".join(parts.values())
    if len(parts) > _MAX_PARTS or names.count("\n") >= len(parts) or redact(names) != names:
        return ""
    return "\n".join(f"{fingerprint} {name}" for fingerprint, name in parts.items())


def _hash(tree: WorkingTree, file: str) -> str:
    text = tree.text(file)
    if text is None and file not in tree.given and tracked_files.is_plain_relative(file):
        # It may be binary or huge.
        found = stamp(os.path.join(tree.root, file))
        return digest(str(found[1:]), size=6) if found else ""
    return _text_hash(text)


def _text_hash(text: str | None) -> str:
    return "" if text is None else digest(text, size=6)


def _data_files(project: Project, tree: WorkingTree, central: list[str]) -> list[str]:
    named = [os.path.join(parent, name) for parent in _parents(central) for name in _SETTINGS_FILES]
    found = [file for file in named if os.path.isfile(os.path.join(project.root, file))]
    for file in central[:_MAX_TAKEN_APART]:
        for path in list(dict.fromkeys(re.findall(_QUOTED_PATH, tree.text(file) or "")))[:_MAX_DATA_FILES]:
            for base in ("", os.path.dirname(file)):
                if os.path.isfile(os.path.join(project.root, base, path)):
                    found.append(tracked_files.relative(project, os.path.join(base, path)))
    return [file for file in found if file and not tracked_files.is_litter(file)][:_MAX_DATA_FILES]


def _parents(files: Iterable[str]) -> set[str]:
    split = [file.split("/")[:-1] for file in files]
    return {"", *("/".join(parts[:end]) for parts in split for end in range(1, len(parts) + 1))}


def _names_in(folder: str) -> str:
    try:
        return "\0".join(sorted(name for name in os.listdir(folder) if not name.startswith((".", "__"))))
    except (OSError, ValueError):
        return ""
