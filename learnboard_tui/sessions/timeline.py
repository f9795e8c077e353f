"""One session's steps: as the store keeps them, or made whole again from the transcript's rows."""

from __future__ import annotations

import sqlite3
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from learnboard_tui.basics.redaction import without
from learnboard_tui.secrets import MASK, secrets_in
from learnboard_tui.sessions.database import OWN, SHIFT, WITHIN, column, span
from learnboard_tui.sessions.excerpts import KEPT, both_ends, is_shortened
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, READ, TALK, Step

PAGE = 200
_SHOWN = 20_000
_OUTPUT_END = 50_000
_NOT_KEPT = "(The output went with the transcript.)"
"""An empty output would read as a linter's silence, which is a pass."""


def kept_steps(database: sqlite3.Connection, where: str, *values: object) -> dict[int, Step]:
    """The steps that `where` picks, by row id: masked, with error lines for an output, and no diffs."""
    rows = database.execute(
        "SELECT number, kind, time, id, agent, cwd, text, exit_code, error, error_lines, pending, verdict,"
        f" commits FROM steps WHERE {where} ORDER BY number",
        values,
    )
    steps = {}
    for number, kind, time, call, agent, cwd, text, code, error, lines, pending, verdict, commits in rows:
        step = Step(kind, time, id=call, agent=agent, cwd=cwd, exit_code=code, error=error, output=lines)
        step.text, step.path = ("", text) if kind in (READ, EDIT) else (text, "")
        step.pending, step.verdict, step.commits = bool(pending), verdict or "", commits
        steps[number] = step
    return steps


def whole_steps(database: sqlite3.Connection, numbers: Sequence[int]) -> dict[int, Step]:
    """Some steps of one transcript, NOT masked. If it has changed or gone, they have only what was kept."""
    steps, made = kept_steps(database, _among(numbers)), dict(_made_again(database, numbers))
    for number, kept in steps.items():
        if step := made.get(number):
            step.kind, step.time = kept.kind, kept.time
            step.verdict, step.commits = kept.verdict, kept.commits
            if step.kind in TALK and not is_shortened(kept.text):
                step.text = kept.text  # It lacks even the secrets that have since left a `.env` file.
            steps[number] = step
        elif kept.kind == COMMAND:
            kept.output = kept.output or _NOT_KEPT
    return steps


def shown_steps(database: sqlite3.Connection, numbers: Sequence[int]) -> dict[int, Step]:
    """As `whole_steps`, but masked, and short enough to be shown."""
    steps = whole_steps(database, numbers)
    secrets = secrets_given_away(database, numbers[0] >> SHIFT) if steps else set()
    for step in steps.values():
        repeated = {*secrets, *secrets_in(step.text)} if step.output or step.error else secrets
        for name in ("text", "path", "diff", "output", "error"):
            setattr(step, name, both_ends(without(repeated, getattr(step, name)), _SHOWN))
    return steps


def family_of(database: sqlite3.Connection, transcript: int) -> list[int]:
    """The transcripts of a session and its subagents, given any one of them."""
    top = "(SELECT iif(parent = '', id, parent) FROM transcripts WHERE number = ?1)"
    return column(database, f"SELECT number FROM transcripts WHERE id = {top} OR parent = {top}", transcript)


def secrets_given_away(database: sqlite3.Connection, transcript: int) -> set[str]:
    """The secrets that were masked in a session or its subagents, which a later step may repeat bare.

    The store has only the masks, so their steps are read again from the transcripts.
    """
    query = f"SELECT number FROM steps WHERE {WITHIN} AND places != '' AND instr(text, ?)"
    return {
        secret
        for each in family_of(database, transcript)
        for _, step in _made_again(database, column(database, query, *span(each), MASK))
        for secret in secrets_in(step.text[: KEPT[PROMPT]])
    }


def own_numbers(database: sqlite3.Connection, transcript: int, kinds: Collection[str] = ()) -> list[int]:
    """The row ids of its own steps, or of those of some kinds."""
    only = f"AND kind IN ({', '.join('?' for _ in kinds)})" if kinds else ""
    return column(database, f"SELECT number FROM steps WHERE {OWN} {only}", *span(transcript), *kinds)


def in_order(database: sqlite3.Connection, transcript: int, told: list[Step]) -> list[int | Step]:
    """A timeline, with its steps as row ids. What was told of a call follows it; the rest goes by time."""
    order: list[int | Step] = [*own_numbers(database, transcript)]
    if not told:
        return order
    rows = database.execute(f"SELECT time, id FROM steps WHERE {OWN}", span(transcript)).fetchall()
    times = list(accumulate((time for time, _ in rows), max))
    after_call = {call: index for index, (_, call) in enumerate(rows, 1) if call}
    places = [after_call.get(step.id) or bisect_right(times, step.time) for step in told]
    for index in sorted(range(len(told)), key=lambda each: (places[each], each), reverse=True):
        order.insert(places[index], told[index])
    return order


def find_step(database: sqlite3.Connection, transcript: int, step: int, call: str, time: float) -> int:
    """The row id of that step, or of that call, or else of the last step up to a time; 0 for none."""
    found = database.execute(
        f"SELECT number FROM steps WHERE {OWN} AND (number = ?3 OR id = ?4 OR time <= ?5)"
        " ORDER BY number = ?3 DESC, id = ?4 DESC, number DESC",
        (*span(transcript), step, call or None, time),
    ).fetchone()
    return found[0] if found else 0


def own_steps(database: sqlite3.Connection, transcript: int) -> list[Step]:
    return [*kept_steps(database, OWN, *span(transcript)).values()]


def last_step(database: sqlite3.Connection, transcript: int) -> Step | None:
    last = f"number = (SELECT number FROM steps WHERE {OWN} ORDER BY number DESC LIMIT 1)"
    return next(iter(kept_steps(database, last, *span(transcript)).values()), None)


def actions(database: sqlite3.Connection, transcript: int) -> list[Step]:
    """Its commands and edits as they are kept. One that was kept only in part is made whole, NOT masked."""
    steps = kept_steps(database, f"{OWN} AND kind IN (?, ?)", *span(transcript), COMMAND, EDIT)
    if cut := [number for number, step in steps.items() if step.text.endswith("…")]:
        steps |= whole_steps(database, cut)
    return [*steps.values()]


def _among(numbers: Sequence[int]) -> str:
    return f"number IN ({', '.join(map(str, numbers))})"


def _made_again(database: sqlite3.Connection, numbers: Sequence[int]) -> Iterator[tuple[int, Step]]:
    """Those of one transcript's steps that it still has. A call comes again with its result."""
    if not numbers:
        return
    from learnboard_tui.sessions.readers import reader_class
    from learnboard_tui.sessions.readers.base import STORED, About, key_of

    rows = database.execute(f"SELECT number, key, places FROM steps WHERE {_among(numbers)}").fetchall()
    places = sorted({int(place) for _, _, each in rows for place in each.split()})
    query = f"SELECT client, path, {STORED} FROM transcripts WHERE number = ?"
    transcript = database.execute(query, (numbers[0] >> SHIFT,)).fetchone()
    if not (places and transcript):
        return
    client, path, *about = transcript
    reader = reader_class(client)(About(*about))
    wanted = {key: number for number, key, _ in rows}
    with suppress(OSError):
        for row in reader.rows(path).at(places):
            reader.feed([row])
            while reader.found:
                name, found = reader.found.popitem()
                if (key := key_of(name)) in wanted:
                    found.step.output = _bounded(found.step.output)
                    yield wanted[key], found.step


def _bounded(output: str) -> str:
    """The two ends of a huge output, so that a page of them fits in memory."""
    if len(output) <= 3 * _OUTPUT_END:
        return output
    return f"{output[:_OUTPUT_END]}\n…\n{output[-_OUTPUT_END:]}"
