"""The project's instruction files that a client will not load, or not to their end."""

from __future__ import annotations

import os
from collections.abc import Iterator

from learnboard_tui.agents.install.report import Finding
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.instruction_files import limit_of, loaded_by, read_start, settings_text
from learnboard_tui.loop.block import past_the_limit

_SHARED = "AGENTS.md"
_FOR_ONE_CLIENT = ("CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
# With this setting, Claude Code loads AGENTS.md without naming it.
_CHOOSES_FILES = "instructionFiles"


def unloaded_instructions(root: str, client: str) -> Iterator[Finding]:
    """One client's own file is missed by another only where that has nothing else to read."""
    profile, loaded = PROFILES[client], loaded_by(client, root)
    subject, settings = f"{profile.title} instructions", settings_text(client, root)
    known = {"", *"\n".join(loaded.values()).split("\n")}
    for name in (_SHARED,) if loaded else (_SHARED, *_FOR_ONE_CLIENT):
        path = os.path.realpath(os.path.join(root, name))
        is_copy = known.issuperset(read_start(path).split("\n"))
        if path in loaded or is_copy or name in settings or _CHOOSES_FILES in settings:
            continue
        own = os.path.relpath(next(iter(loaded)), root) if loaded else profile.instructions[0].split("|")[-1]
        if profile.follows_imports:
            remedy = f"Add the line `@{os.path.relpath(name, os.path.dirname(own) or '.')}` to {own}."
        else:
            remedy = f"Put what it should know in {own}."
        yield Finding(subject, "warning", f"It does not load {name}.", remedy)
        break
    for path in loaded:
        if 0 < limit_of(client, root) < os.path.getsize(path):
            yield Finding(subject, "warning", *past_the_limit(root, client, path))
