"""Whole steps, made again from the rows of the transcript that the store points to."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from learnboard_tui.basics.redaction import without_secrets_of
from learnboard_tui.sessions.database import SHIFT
from learnboard_tui.sessions.steps import COMMAND, EDIT, READ, TALK, Step

PAGE = 200
_SHOWN = 20_000
_OUTPUT_END = 50_000
_NOT_KEPT = "(The output went with the transcript.)"
"""An empty output would read as a linter's silence, which is a pass."""


def whole_steps(database: sqlite3.Connection, numbers: Sequence[int]) -> list[Step]:
    """Of one transcript, unmasked. If it has changed or gone, they have only what the store kept."""
    rows = indexed_steps(database, numbers) if numbers else []
    if not rows:
        return []
    from learnboard_tui.sessions.excerpts import is_shortened
    from learnboard_tui.sessions.keeping.indexer import about_of, key_of
    from learnboard_tui.sessions.readers import reader_class

    transcript = numbers[0] >> SHIFT
    client, path = database.execute(
        "SELECT client, path FROM transcripts WHERE number = ?", (transcript,)
    ).fetchone()
    kind = reader_class(client)
    reader = kind(about_of(database, transcript))
    made = {}
    places = sorted({int(at) for _, each, _ in rows for at in each.split()})
    with suppress(OSError):
        for row in kind.rows(path).at(places) if places else ():
            reader.feed([row])
            while reader.found:
                _, found = reader.found.popitem()
                found.step.output = _bounded(found.step.output)
                made[key_of(found.key)] = found.step
    steps = []
    for key, _, kept in rows:
        step = made.get(key, kept)
        step.kind, step.time, step.verdict, step.commits = kept.kind, kept.time, kept.verdict, kept.commits
        if step.kind in TALK and not is_shortened(kept.text):
            step.text = kept.text  # It lacks even the secrets that only other steps give away.
        if step is kept and step.kind == COMMAND:
            step.output = step.output or _NOT_KEPT
        steps.append(step)
    return steps


def indexed_steps(database: sqlite3.Connection, numbers: Sequence[int]) -> list[tuple[int, str, Step]]:
    """Each one's key, places, and the step as far as the store has it."""
    rows = database.execute(
        "SELECT key, places, kind, time, id, agent, cwd, text, exit_code, error, pending, error_lines,"
        f" verdict, commits FROM steps WHERE number IN ({', '.join(map(str, numbers))}) ORDER BY number"
    )
    steps = []
    for (
        key,
        places,
        kind,
        time,
        call,
        agent,
        cwd,
        text,
        code,
        error,
        pending,
        lines,
        verdict,
        commits,
    ) in rows:
        step = Step(kind, time, id=call, agent=agent, cwd=cwd, exit_code=code, error=error, output=lines)
        step.text, step.path = ("", text) if kind in (READ, EDIT) else (text, "")
        step.pending, step.verdict, step.commits = bool(pending), verdict or "", commits
        steps.append((key, places, step))
    return steps


def masked(step: Step) -> Step:
    """Fit to be shown."""
    from learnboard_tui.sessions.excerpts import both_ends

    if step.output:
        step.output = without_secrets_of(step.text, step.output)
    if step.error:
        step.error = without_secrets_of(step.text, step.error)
    for name in ("text", "path", "diff", "output", "error"):
        setattr(step, name, both_ends(getattr(step, name), _SHOWN))
    return step


def _bounded(output: str) -> str:
    """So that a page of huge outputs fits in memory."""
    if len(output) <= 3 * _OUTPUT_END:
        return output
    return f"{output[:_OUTPUT_END]}\n…\n{output[-_OUTPUT_END:]}"
