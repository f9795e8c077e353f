"""Where a session's work stands, from the store alone: what was asked, said, changed and checked."""

from __future__ import annotations

import os
import sqlite3
from typing import NamedTuple

from learnboard_tui.basics.path_names import relative_to
from learnboard_tui.sessions.database import span
from learnboard_tui.sessions.loading import indexed_steps
from learnboard_tui.sessions.records import FAILED, PASSED, Session
from learnboard_tui.sessions.steps import CHOICE, COMMAND, EDIT, PLAN, PROMPT, QUESTION, REPLY, SCRIPT, Step

GONE, CHANGED = "gone", "changed since"
_SLACK_SECONDS = 5
_LAST_PROMPTS, _LAST_ACTIONS = 3, 3
_TELLING_WORDS = 5
_SHORT_REPLY = 200


class File(NamedTuple):
    """A file that a session named."""

    name: str
    """From the top of its checkout."""
    since: str
    """GONE or CHANGED, if that happened after the session; else empty."""


class Summary(NamedTuple):
    """Its text is masked."""

    session: Session
    goal: str
    plan: str
    said: list[str]
    """The person's last words, the oldest first."""
    agreed_to: str
    """What the agent said before those, if the last is as short as "yes"."""
    replies: list[str]
    """The agent's last reply or question, after the one before it if it says little."""
    is_answered: bool
    """Whether the agent replied after the person's last words."""
    actions: list[Step]
    """The last commands and edits after all that was said."""
    files: list[File]
    """Those that it or its subagents edited in the checkout, the latest first."""
    check: Step | None
    """The last with a clear result."""
    edits_after_check: int


def checkout_of(session: Session) -> str:
    """Where its files are today, after a move of the project or the removal of a worktree."""
    return session.tree if os.path.isdir(session.tree) else session.root


def files_now(session: Session, paths: list[str]) -> list[File]:
    """Those of the paths that are in its checkout, each with what has become of it."""
    checkout, files = checkout_of(session), []
    for name in dict.fromkeys(relative_to(session.tree, path) for path in paths):
        if not name:
            continue
        try:
            changed = os.lstat(os.path.join(checkout, name)).st_mtime
        except (OSError, ValueError):
            files.append(File(name, GONE))
        else:
            files.append(File(name, CHANGED if changed > session.ended + _SLACK_SECONDS else ""))
    return files


def summarize(database: sqlite3.Connection, session: Session, number: int, family: list[int]) -> Summary:
    """`number` is its transcript's, and `family` also has those of its subagents."""

    def numbers(condition: str, order: str = "DESC", limit: int = 1) -> list[int]:
        # What a fork copied counts too: it is the history that this session worked from.
        query = f"SELECT number FROM steps WHERE number BETWEEN ? AND ? AND {condition}"
        rows = database.execute(f"{query} ORDER BY number {order} LIMIT {limit}", span(number))
        return sorted(step for (step,) in rows)

    def steps(wanted: list[int]) -> list[Step]:
        return [step for _, _, step in indexed_steps(database, wanted)]

    def texts(wanted: list[int]) -> list[str]:
        return [step.text for step in steps(wanted)]

    typed = f"kind IN ('{PROMPT}', '{SCRIPT}', '{CHOICE}') AND (text NOT LIKE '/%' OR text LIKE '% %')"
    telling = f"{typed} AND length(text) - length(replace(text, ' ', '')) >= {_TELLING_WORDS - 1}"
    spoken = f"kind IN ('{REPLY}', '{QUESTION}') AND (agent = '' OR {bool(session.parent)})"
    said = sorted({*numbers(typed, limit=_LAST_PROMPTS), *numbers(telling, limit=2)})
    last_said = max(said, default=0)
    replies = numbers(spoken)
    if replies and len(texts(replies)[0]) < _SHORT_REPLY:
        replies = sorted({*replies, *numbers(f"{spoken} AND length(text) >= {_SHORT_REPLY}")})
    is_terse = bool(said) and last_said not in numbers(telling)
    agreed_to = [each for each in numbers(f"{spoken} AND number < {last_said}") if each not in replies]
    last_talk = max([last_said, *replies])
    checks = steps(numbers(f"verdict IN ('{PASSED}', '{FAILED}')"))
    edits = _edits(database, family)
    paths = list(dict.fromkeys(path for _, path in edits))
    inside = {path for path in paths if relative_to(session.tree, path)}
    requests = texts(numbers(f"kind IN ('{PROMPT}', '{PLAN}', '{SCRIPT}')", "ASC", 20))
    start = session.goal.removesuffix("…").split()[:3]
    goal = next((text for text in requests if text.lstrip("# ").split()[:3] == start), session.goal)
    return Summary(
        session,
        goal or session.title,
        "".join(text for text in texts(numbers(f"kind = '{PLAN}'")) if text != goal),
        [text for text in texts(said) if text != goal],
        "".join(texts(agreed_to)) if is_terse else "",
        texts(replies),
        max(replies, default=0) > last_said,
        steps(numbers(f"kind IN ('{COMMAND}', '{EDIT}') AND number > {last_talk}", limit=_LAST_ACTIONS)),
        files_now(session, paths),
        checks[0] if checks else None,
        sum(when > checks[0].time for when, path in edits if path in inside) if checks else 0,
    )


def _edits(database: sqlite3.Connection, transcripts: list[int]) -> list[tuple[float, str]]:
    """Time and path, the latest first."""
    query = (
        "SELECT time, text FROM steps WHERE number BETWEEN ? AND ? AND kind = ?"
        " AND NOT pending AND error = '' ORDER BY number DESC"
    )
    found = [row for each in transcripts for row in database.execute(query, (*span(each), EDIT))]
    return sorted(found, key=lambda row: -row[0])
