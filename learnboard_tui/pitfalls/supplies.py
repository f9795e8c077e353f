"""Whether the program that refused a command, or was missing, may have been installed or extended since."""

from __future__ import annotations

import glob
import os
import re
import shutil
from contextlib import suppress

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.pitfalls.calls import HARMLESS
from learnboard_tui.pitfalls.forms import FLAG, PROGRAM, SUBCOMMAND
from learnboard_tui.pitfalls.records import Pitfall

# The files that list or lock a language's packages, and where their programs are put.
_PYTHON = r"pyproject\.toml|requirements.*\.txt|(?:uv|poetry|pdm)\.lock", ".venv/bin"
_JAVASCRIPT = r"package(?:-lock)?\.json|pnpm-lock\.yaml|(?:yarn|bun)\.lockb?", "node_modules/.bin"


def may_be_supplied(root: str, pitfall: Pitfall) -> bool:
    mistake, since = pitfall.mistake, pitfall.last_seen
    was_there = mistake.form in (FLAG, SUBCOMMAND)
    program = mistake.caller.partition(" ")[0] if was_there else mistake.word
    # A plugin is named after its program and what it adds: `cargo-nextest`, `git-lfs`, `pytest-cov`.
    wanted = {program, f"{program}-{mistake.word.strip('-').partition('-')[0]}"}
    sought = {*wanted, f"{program}-{mistake.word}"} if was_there else {program}
    installed = filter(None, map(shutil.which, sought))
    # A transcript may be from another machine, but what a hook saw is from this one.
    if pitfall.was_seen_live and any(os.lstat(path).st_ctime > since for path in installed):
        return True
    if mistake.form == PROGRAM and pitfall.worked:
        return False  # `uv run pytest` or `python3` is right whatever the project asks for.
    if program in HARMLESS:
        return False  # The system's own, whatever package shares its name.
    # Neither a shell nor `npm run` looks for a missing program among JavaScript's packages.
    languages = [_PYTHON, _JAVASCRIPT] if was_there else [_PYTHON]
    for folder in [root, *(each.path for each in os.scandir(root) if each.is_dir() and each.name[0] != ".")]:
        for pattern, programs in languages:
            with suppress(OSError, ValueError):
                files = [each for each in os.scandir(folder) if re.fullmatch(pattern, each.name)]
                is_changed = any(each.stat().st_mtime > since for each in files)
                is_installed = was_there and os.path.exists(os.path.join(folder, programs, program))
                if is_installed and _gained_packages(os.path.join(folder, programs), since):
                    return True
                if is_changed and (is_installed or wanted & _declared(files)):
                    return True
    return False


def _gained_packages(programs: str, since: float) -> bool:
    """Whether the environment around this folder of programs has changed, as by a bare `pip install`."""
    top = os.path.dirname(programs)
    inner = glob.glob("lib/python*/site-packages", root_dir=top)
    return any(os.path.getmtime(os.path.join(top, each)) > since for each in inner or ["."])


def _declared(files: list[os.DirEntry[str]]) -> set[str]:
    """The packages that these files ask for. `@playwright/test` goes by its scope."""
    from learnboard_tui.basics.manifests import READERS

    names = set()
    for file in files:
        if read := READERS.get("requirements.txt" if file.name.endswith(".txt") else file.name):
            found = read(read_text(file.path))
            names |= {each.name for each in found if each.category in ("library", "development")}
    return {name.lower().replace("_", "-").lstrip("@").partition("/")[0] for name in names}
