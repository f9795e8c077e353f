"""Where a session's work stands, from the store alone: what was asked, said, changed and checked."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Callable
from typing import NamedTuple

from learnboard_tui.basics.path_names import relative_to
from learnboard_tui.sessions.database import span
from learnboard_tui.sessions.loading import indexed_steps, masked, whole_steps
from learnboard_tui.sessions.records import FAILED, PASSED, Session
from learnboard_tui.sessions.steps import CHOICE, COMMAND, EDIT, PLAN, PROMPT, QUESTION, REPLY, SCRIPT, Step

GONE, CHANGED = "gone", "changed since"
_SLACK_SECONDS = 5
_LAST_PROMPTS, _LAST_COMMANDS = 3, 4
_LAST_COMMITS, _CHECKS_SEARCHED = 4, 30
_TELLING_WORDS = 4
_SHORT_REPLY = 200
_BARE_BYTES = 15
_COMMIT = re.compile(r"(?m)^\[[^\]\n]{1,200} ([\da-f]{7,40})\] (.*)")
_THEN = ", then: "
# A bare slash command may have been for the client, as /exit is.
_IS_FOR_AGENT = "(text NOT LIKE '/%' OR text LIKE '% %')"
SHORT_REQUEST = 100
"""Words of fewer characters may lean on what the agent said before them."""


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
    plan: Step | None
    """The last, unless it is the goal."""
    talk: list[Step]
    """The last that the person and the agent said, in order."""
    actions: list[Step]
    """The edits and the last commands, with their outputs, since the person last spoke."""
    last: Step | None
    """Of all its steps."""
    commits: list[str]
    """The last that it made, each with its subject while the transcript has that."""
    committed_at: float
    files: list[File]
    """Those that it or its subagents edited in the checkout, the latest first."""
    uncommitted: list[str]
    """Those of them that it edited after its last commit, if it made one."""
    check: Step | None
    """The last with a clear result."""
    edits_after_check: int
    test: Step | None
    """The last test run with a clear result, if that check is no test."""
    edits_after_test: int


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

    talk = _last_talk(numbers, bool(session.parent))
    goal = _goal(session, texts(numbers(f"kind IN ('{PROMPT}', '{PLAN}', '{SCRIPT}')", "ASC", 20)))
    checks = steps(numbers(f"verdict IN ('{PASSED}', '{FAILED}')", limit=_CHECKS_SEARCHED))[::-1]
    check, test = next(iter(checks), None), next(filter(_is_test, checks), None)
    is_commit = "(commits != '' OR (exit_code = 0 AND text LIKE '%git commit%'))"
    commit = next(iter(steps(numbers(is_commit))), None)
    edits = _edits(database, family)
    names = {path: relative_to(session.tree, path) for path in dict.fromkeys(path for _, path in edits)}

    def edited_after(last: Step | None) -> list[str]:
        return [name for when, path in edits if last and when > last.time and (name := names[path])]

    asked = max(numbers(f"kind IN ('{PROMPT}', '{SCRIPT}') AND {_IS_FOR_AGENT}"), default=0)
    ran = numbers(f"kind = '{COMMAND}' AND number > {asked}", limit=_LAST_COMMANDS)
    edited = numbers(f"kind = '{EDIT}' AND number > {asked}", limit=50)
    made = numbers("commits != ''", limit=_LAST_COMMITS)
    outputs = _outputs(database, session, sorted({*ran, *made}))
    acted = sorted(ran + edited)
    actions = steps(acted)
    for each, step in zip(acted, actions, strict=False):
        step.output = outputs.get(each, step.output)
    subjects = {id[:7]: subject for each in made for id, subject in _COMMIT.findall(outputs.get(each, ""))}
    return Summary(
        session,
        goal,
        next((step for step in steps(numbers(f"kind = '{PLAN}'")) if step.text != goal), None),
        [
            step
            for step in steps(talk)
            if step.kind == REPLY or step.text not in (goal, goal.partition(_THEN)[2])
        ],
        actions,
        next(iter(steps(numbers(f"(kind != '{PROMPT}' OR {_IS_FOR_AGENT})"))), None),
        [f"{id[:8]} {subjects.get(id[:7], '')}".strip() for id in session.commits[-_LAST_COMMITS:]],
        commit.time if commit else 0,
        files_now(session, [*names]),
        list(dict.fromkeys(edited_after(commit))),
        check,
        len(edited_after(check)),
        None if test is check else test,
        len(edited_after(test)),
    )


def _is_test(step: Step) -> bool:
    from learnboard_tui.ledger.runs.gate import kind_of_check
    from learnboard_tui.shell.programs import unwrapped

    return any(kind_of_check(words) == "test" for _, words, _ in unwrapped(step.text))


def _outputs(database: sqlite3.Connection, session: Session, commands: list[int]) -> dict[int, str]:
    """Masked, by step. Only the transcript has them."""
    if session.gone or not commands:
        return {}
    from learnboard_tui.sessions.excerpts import secrets_of

    with secrets_of(session.cwd):
        outputs = [masked(step).output for step in whole_steps(database, commands)]
    return dict(zip(commands, outputs, strict=False))


def _goal(session: Session, requests: list[str]) -> str:
    """The request that its title was cut from. After a bare slash command, also the first in words."""
    start = session.goal.removesuffix("…").split()[:3]
    goal = next((text for text in requests if text.lstrip("# ").split()[:3] == start), session.title)
    if len(start) == 1:
        return _THEN.join([goal, *[text for text in requests if len(text.split()) > 2][:1]])
    return goal


def _last_talk(numbers: Callable[..., list[int]], is_subagent: bool) -> list[int]:
    """Words as short as "yes" or "Committed." come with what the agent said in the turn before."""
    spoken = f"kind IN ('{REPLY}', '{QUESTION}') AND (agent = '' OR {is_subagent})"
    reply = numbers(spoken)
    is_for_agent = f"({_IS_FOR_AGENT} OR number < {max(reply, default=0)})"
    typed = f"kind IN ('{PROMPT}', '{SCRIPT}', '{CHOICE}') AND {is_for_agent}"
    words = "length(text) - length(replace(text, ' ', '')) + 1"
    said = numbers(typed)
    # An earlier "commit" or "go on" tells nothing. Bytes count, since Korean says more in a letter.
    earlier = numbers(f"{typed} AND length(CAST(text AS BLOB)) > {_BARE_BYTES}", limit=_LAST_PROMPTS)
    telling = numbers(f"{typed} AND {words} >= {_TELLING_WORDS}", limit=2)
    talk = {*sorted({*earlier, *said})[-_LAST_PROMPTS:], *telling, *reply}
    long_reply = numbers(f"{spoken} AND length(text) > {_SHORT_REPLY}")
    if said and (said != numbers(f"{typed} AND length(text) >= {SHORT_REQUEST}") or reply != long_reply):
        talk.update(numbers(f"{spoken} AND number < {said[-1]}"))
    return sorted(talk)


def _edits(database: sqlite3.Connection, transcripts: list[int]) -> list[tuple[float, str]]:
    """Time and path, the latest first."""
    query = (
        "SELECT time, text FROM steps WHERE number BETWEEN ? AND ? AND kind = ?"
        " AND NOT pending AND error = '' ORDER BY number DESC"
    )
    found = [row for each in transcripts for row in database.execute(query, (*span(each), EDIT))]
    return sorted(found, key=lambda row: -row[0])
