"""The clients' ways to describe an edit, as unified hunks."""

from __future__ import annotations

import re

from learnboard_tui.sessions.readers.fields import Row, first_string
from learnboard_tui.sessions.steps import EDIT, Step

_OLD = ("old_string", "old_str", "oldString")
_NEW = ("new_string", "new_str", "newString", "new_source")
_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_MARK = re.compile(r"^\*\*\* .*\n?", re.MULTILINE)


def edit_diff(arguments: Row) -> str:
    """The diff of a call that replaces some texts with others."""
    return "".join(
        _replaced(first_string(edit, *_OLD), first_string(edit, *_NEW))
        for edit in arguments.get("edits") or [arguments]
    )


def _replaced(old: str, new: str) -> str:
    """One hunk. It has no line numbers, since its place in the file is unknown."""
    before, after = old.splitlines(), new.splitlines()
    shared = min(len(before), len(after))
    start = next((n for n in range(shared) if before[n] != after[n]), shared)
    end = next((n for n in range(shared - start) if before[-1 - n] != after[-1 - n]), shared - start)
    parts = (
        (" ", before[:start]),
        ("-", before[start : len(before) - end]),
        ("+", after[start : len(after) - end]),
        (" ", after[len(after) - end :]),
    )
    return "@@\n" + "".join(f"{sign}{line}\n" for sign, lines in parts for line in lines)


def written(content: str) -> str:
    lines = content.splitlines()
    return f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def hunks(diff: str) -> str:
    """A diff without its file header."""
    start = f"\n{diff}".find("\n@@")
    return diff[start:] if start >= 0 else ""


def patch_steps(patch: str, time: float, cwd: str = "") -> list[Step]:
    """An edit for each file of an `apply_patch`."""
    _, *pieces = _FILE.split(patch.rpartition("*** End Patch")[0] or patch)
    steps = []
    for path, section in zip(pieces[::2], pieces[1::2], strict=True):
        body = _MARK.sub("", section) if "*** " in section else section
        diff = body if body.startswith("@@") else f"@@\n{body}"
        steps.append(Step(EDIT, time, cwd=cwd, path=path.strip(), diff=diff))
    return steps
