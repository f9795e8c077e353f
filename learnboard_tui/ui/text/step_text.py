"""How a session and its steps are shown, in the lists and in the strip."""

from __future__ import annotations

import os
import re
from functools import lru_cache

from rich.text import Text

from learnboard_tui.basics.text import one_line
from learnboard_tui.sessions.excerpts import error_lines
from learnboard_tui.sessions.records import FAILED, PASSED
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, READ, REPLY, TALK, TOLD, TOOL, Step
from learnboard_tui.ui.text import diff_text
from learnboard_tui.ui.text.prose import (
    Paragraph,
    inline,
    joined,
    markdown,
    plain,
    section,
    stacked,
    verbatim,
)
from learnboard_tui.ui.text.times import when

_PLACE = re.compile(
    r'File "([^"\n]{1,300})", line (\d{1,7})|(?<![\w./@-])([\w./@-]{1,300}\.\w{1,8})[:(](\d{1,7})'
)
_ONLY_A_NAME = re.compile(r"\W*(?:$|FAIL|ERROR: test|Traceback|\(fail\))")
_LOOKS = {
    PROMPT: ("❯", "heading"),
    REPLY: ("·", "muted"),
    READ: ("→", "muted"),
    EDIT: ("±", "secondary"),
    COMMAND: ("$", "primary"),
    TOOL: ("◆", "primary"),
    TOLD: ("◆", "warn"),
}


def mark(step: Step) -> Text:
    return Text(*_LOOKS.get(step.kind, _LOOKS[REPLY]))


def step_gist(step: Step, root: str) -> Text:
    """What the step was, on one line."""
    if step.kind in (READ, EDIT):
        return plain(short_path(step.path, root), "muted" if step.kind == READ else "")
    if step.kind == COMMAND:
        return plain(short_command(step.text, root))
    if step.kind == TOLD:
        # Every denial opens with the same sentence.
        reason = step.text.partition("\n")[2] if step.error else ""
        return inline(reason or step.text.removeprefix("learnboard: "), "warn")
    return inline(step.text, "bold" if step.kind == PROMPT else "muted")


def fuller_gist(step: Step, root: str) -> Text:
    """For a tall list: words wrap, and a command has its error under it, an edit its code."""
    first = step_gist(step, root)
    if step.kind in (*TALK, TOLD):
        return first
    if (step.error or step.exit_code or step.verdict == FAILED) and "learnboard refused" not in step.error:
        below = plain(_error_of(step), "bad")
    else:
        below = Text.assemble(diff_text.diff_gist(step.diff), style="muted")
    return stacked(first, below) if below else stacked(first)


def result(step: Step) -> Text:
    """What came of it, in a word or two."""
    if step.kind == TOLD:
        return Text("■ denied" if step.error else "told", "warn")
    if step.verdict in (PASSED, FAILED):
        return Text("✓ passed", "good") if step.verdict == PASSED else Text("✗ failed", "bad")
    if step.exit_code:
        return Text(f"✗ exit {step.exit_code}", "bad")
    if step.error or step.pending:
        return Text("✗ not done", "bad") if step.error else Text("…", "muted")
    if step.exit_code == 0:
        return Text("exit 0", "faint")
    return diff_text.size(step.diff)


def step_line(step: Step, root: str) -> Text:
    return Text.assemble(mark(step), " ", step_gist(step, root))


def whole_step(step: Step, root: str, verdicts: list[Paragraph]) -> list[Paragraph]:
    facts = Paragraph(joined([result(step), when(step.time), "by a subagent" if step.agent else ""]))
    if step.kind == TOLD:
        return [facts, Paragraph(), *verbatim(step.text)]
    if step.kind in TALK:
        return [*markdown(step.text), Paragraph(), facts]
    if step.kind in (COMMAND, TOOL):
        what = verbatim(step.text, "code")
    else:
        what = verbatim(short_path(step.path, root), "bold")
    return [
        *what,
        facts,
        *(verbatim(step.error, "bad") if step.error else []),
        *section("The ledger's verdict", verdicts),
        *([Paragraph(), *diff_text.diff(step.diff)] if step.diff else []),
        *section("Output", verbatim(_uncoloured(step.output)) if step.output.strip() else []),
    ]


def lesson_from(step: Step, root: str) -> str:
    """Words for a lesson to start from."""
    if step.kind in (READ, EDIT):
        return f"In `{short_path(step.path, root)}`, "
    if step.kind != COMMAND:
        return one_line(step.text, 400)
    command = f"`{one_line(step_gist(step, root).plain, 120)}`"
    if not (step.exit_code or step.error or step.verdict == FAILED):
        return f"{command} "
    error = _error_of(step)
    return f"{command} fails with `{error}`; " if error else f"{command} fails; "


def short_path(path: str, root: str) -> str:
    return path.removeprefix(root + os.sep)


def short_command(command: str, root: str) -> str:
    """A command without its opening `cd` to the root, and with paths named from there."""
    going_there = rf"""^cd (['"]?){re.escape(root)}/?\1 *(?:&&|;|\n)\s*"""
    return re.sub(going_there, "", command).replace(f"{root}/", "")


def file_and_line(step: Step, root: str) -> tuple[str, int] | None:
    """The file and line that a step is about; for a command, the first in the project that it prints."""
    if step.kind in (READ, EDIT):
        return step.path, diff_text.changed_line(step.diff, step.path)
    for found in _PLACE.finditer(_uncoloured(step.output)):
        path = os.path.normpath(os.path.join(step.cwd or root, found[1] or found[3]))
        if path.startswith(root + os.sep) and os.path.isfile(path):
            return path, int(found[2] or found[4])
    return None


@lru_cache(maxsize=128)
def _error_of(step: Step) -> str:
    """What went wrong, on one line. One that only names the failing test is the last resort."""
    lines = [step.error] if step.error else _uncoloured(error_lines(step)).split("\n")
    return one_line(min(lines, key=lambda line: bool(_ONLY_A_NAME.match(line))), 160)


def _uncoloured(output: str) -> str:
    return re.sub(r"\x1b\[[\d;]*[mK]", "", output)
