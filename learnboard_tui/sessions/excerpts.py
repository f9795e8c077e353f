"""The bounded, masked text that is kept or shown of a step."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from learnboard_tui.basics.redaction import without_secrets_of
from learnboard_tui.project import Project
from learnboard_tui.secrets import redact
from learnboard_tui.sessions.steps import COMMAND, PLAN, PROMPT, REPLY, Step

KEPT = {PROMPT: 20_000, PLAN: 20_000, REPLY: 4000, COMMAND: 8000}
"""Characters of a step's text. Other kinds keep `OTHER`."""
OTHER, TITLE, _ERROR = 2000, 200, 300

# Masking looks this far past a cut, so that it sees a secret whole.
_MARGIN = 600
_LEFT_OUT = "\n… the middle is left out …\n"
_SCANNED = 3000
_ERROR_LINES, _ERROR_TEXT = 6, 600
_ERROR_LINE = re.compile(
    r"\n *+((?:--- FAIL|FAIL|E {3}|[✗✕] |\(fail\)|panic:|fatal:|npm ERR|ERROR|[\w.]*(?:Error|Exception): "
    r"|error[:\[ ]|\S++ (?:- )?error[: ]|(?:ba|z)?sh:)[^\n]*)"
)


@contextmanager
def secrets_of(folder: str) -> Iterator[Project | None]:
    """Keeps the project around a session's folder in use, so that the values in its `.env` are masked too."""
    project = Project.find(folder) if os.path.isabs(folder) and "\0" not in folder else None
    yield project


def kept_texts(step: Step) -> list[str]:
    """What the store keeps of a step's error, text and output."""
    # What the person wants often stands after what they pasted.
    shorten = both_ends if step.kind == PROMPT else start_of
    return [
        start_of(step.error, _ERROR),
        shorten(step.text or step.path, KEPT.get(step.kind, OTHER)),
        error_lines(step) if step.output and step.kind == COMMAND else "",
    ]


def start_of(text: str, limit: int) -> str:
    if not text:
        return ""
    if len(text) <= limit:
        return redact(text)
    masked = redact(text[: limit + _MARGIN])
    return masked[: limit if len(text) <= limit + _MARGIN else max(len(masked) - _MARGIN, 0)] + "…"


def both_ends(text: str, limit: int) -> str:
    """Its start and its end. All is masked first, since a key's block may begin in what is left out."""
    masked = redact(text)
    if len(masked) <= limit:
        return masked
    return masked[: limit // 2] + _LEFT_OUT + masked[-limit // 2 :]


def is_shortened(text: str) -> bool:
    return text.endswith("…") or _LEFT_OUT in text


def error_lines(step: Step) -> str:
    """What went wrong in a command's output. A pipe often hides the exit code, so that is not enough."""
    output = step.output
    if len(output) > 2 * _SCANNED:
        output = output[:_SCANNED].rpartition("\n")[0] + "\n" + output[-_SCANNED:].partition("\n")[2]
    lines = _ERROR_LINE.findall(f"\n{output}")[:_ERROR_LINES]
    if step.exit_code and "PRIVATE KEY" not in step.output:
        every = output.strip().split("\n")
        lines += every[:2] + every[-3:]
    errors = "\n".join(dict.fromkeys(lines))
    return start_of(without_secrets_of(step.text[:_SCANNED], errors), _ERROR_TEXT) if errors else ""
