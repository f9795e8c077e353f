"""Where a session's work stands, from the store alone: what was asked, said, changed and checked."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from learnboard_tui.basics.path_names import relative_to
from learnboard_tui.errors import NotFoundError
from learnboard_tui.sessions.catalog import Catalog, number_of
from learnboard_tui.sessions.database import WITHIN, span
from learnboard_tui.sessions.excerpts import secrets_of
from learnboard_tui.sessions.records import FAILED, PASSED, Session
from learnboard_tui.sessions.scope import Scope
from learnboard_tui.sessions.steps import (
    CHOICE,
    COMMAND,
    COMMIT_LINE,
    EDIT,
    PLAN,
    PROMPT,
    QUESTION,
    REPLY,
    SCRIPT,
    Step,
)
from learnboard_tui.sessions.timeline import kept_steps, shown_steps

GONE, CHANGED = "gone", "changed since"
_SLACK_SECONDS = 5
_LAST_PROMPTS, _LAST_COMMANDS, _LAST_EDITS = 3, 4, 50
_LAST_COMMITS, _CHECKS_SEARCHED = 4, 30
_TELLING_WORDS = 4
_SHORT_REPLY = 200
_BARE_BYTES = 15
_THEN = ", then: "
SHORT_REQUEST = 100
"""Words of fewer characters may lean on what the agent said before them."""


class File(NamedTuple):
    """A file that a session named."""

    name: str
    """From the top of its checkout."""
    since: str
    """GONE or CHANGED, if that happened after the session; else empty."""


class Summary(NamedTuple):
    """Where a session's work stands. Its text is masked."""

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


def summarize(database: sqlite3.Connection, scope: Scope, session: Session) -> Summary:
    family, number = Catalog(database, scope, [session.id]).sessions, number_of(database, session)
    if number not in family:
        raise NotFoundError(f"Session {session.id} is no longer kept.")
    session = family[number]
    # What a fork copied counts too: it is the history that this session worked from.
    kept = kept_steps(database, WITHIN, *span(number))
    steps = [*kept.values()]
    goal = _goal(session, [step.text for step in steps if step.kind in (PROMPT, PLAN, SCRIPT)][:20])
    plan = _last(step for step in steps if step.kind == PLAN)
    talk = _last_talk(steps, bool(session.parent))
    checks = [step for step in steps if step.verdict in (PASSED, FAILED)][-_CHECKS_SEARCHED:]
    check, test = _last(checks), next(filter(_is_test, reversed(checks)), None)
    commit = _last(
        step for step in steps if step.commits or (step.exit_code == 0 and "git commit" in step.text)
    )
    edits = _edits(database, [*family])
    names = {path: relative_to(session.tree, path) for path in dict.fromkeys(path for _, path in edits)}

    def edited_after(last: Step | None) -> list[str]:
        return [name for when, path in edits if last and when > last.time and (name := names[path])]

    actions, commits = _actions_and_commits(database, session, kept)
    return Summary(
        session=session,
        goal=goal,
        plan=plan if plan and plan.text != goal else None,
        talk=[
            step for step in talk if step.kind == REPLY or step.text not in (goal, goal.partition(_THEN)[2])
        ],
        actions=actions,
        last=_last(step for step in steps if step.kind != PROMPT or _is_for_agent(step)),
        commits=commits,
        committed_at=commit.time if commit else 0,
        files=files_now(session, [*names]),
        uncommitted=list(dict.fromkeys(edited_after(commit))),
        check=check,
        edits_after_check=len(edited_after(check)),
        test=None if test is check else test,
        edits_after_test=len(edited_after(test)),
    )


def _last(steps: Iterable[Step]) -> Step | None:
    return [None, *steps][-1]


def _is_for_agent(step: Step) -> bool:
    """Whether it is more than a bare slash command, which may have been for the client, as /exit is."""
    return not step.text.startswith("/") or " " in step.text


def _is_test(step: Step) -> bool:
    from learnboard_tui.ledger.runs.gate import kind_of_check
    from learnboard_tui.shell.programs import unwrapped

    return any(kind_of_check(words) == "test" for _, words, _ in unwrapped(step.text))


def _actions_and_commits(
    database: sqlite3.Connection, session: Session, kept: dict[int, Step]
) -> tuple[list[Step], list[str]]:
    """Those two parts of a summary. Only the transcript has the outputs and the commits' subjects."""
    requests = [
        number for number, step in kept.items() if step.kind in (PROMPT, SCRIPT) and _is_for_agent(step)
    ]
    asked = max(requests, default=0)
    turn = [number for number in kept if number > asked]
    ran = [number for number in turn if kept[number].kind == COMMAND][-_LAST_COMMANDS:]
    edited = [number for number in turn if kept[number].kind == EDIT][-_LAST_EDITS:]
    committed = [number for number, step in kept.items() if step.commits][-_LAST_COMMITS:]
    with secrets_of(session.cwd):
        shown = {} if session.gone else shown_steps(database, ran + committed)
    outputs = "\n".join(shown[number].output for number in committed if number in shown)
    subjects = {id[:7]: subject for id, subject in re.findall(COMMIT_LINE, outputs)}
    commits = [f"{id[:8]} {subjects.get(id[:7], '')}".strip() for id in session.commits[-_LAST_COMMITS:]]
    return [shown.get(number, kept[number]) for number in sorted(ran + edited)], commits


def _goal(session: Session, requests: list[str]) -> str:
    """The request that its title was cut from. After a bare slash command, also the first in words."""
    start = session.goal.removesuffix("…").split()[:3]
    goal = next((text for text in requests if text.lstrip("# ").split()[:3] == start), session.title)
    if len(start) == 1:
        return _THEN.join([goal, *[text for text in requests if len(text.split()) > 2][:1]])
    return goal


def _last_talk(steps: list[Step], is_subagent: bool) -> list[Step]:
    """The last that each side said, and the last requests that tell what the work was."""
    spoken = [step for step in steps if step.kind in (REPLY, QUESTION) and (is_subagent or not step.agent)]
    place = {step: index for index, step in enumerate(steps)}
    answered = place[spoken[-1]] if spoken else 0
    said = [step for step in steps if step.kind in (PROMPT, SCRIPT, CHOICE)]
    said = [step for step in said if _is_for_agent(step) or place[step] < answered]
    # An earlier "commit" or "go on" tells nothing. Bytes count, since Korean says more in a letter.
    latest = [step for step in said[:-1] if len(step.text.encode()) > _BARE_BYTES] + said[-1:]
    # A picked option is not the person's own words, and what was pasted twice tells once.
    telling = [step for step in said if step.kind != CHOICE and len(step.text.split()) >= _TELLING_WORDS]
    telling = [*{step.text[:SHORT_REQUEST]: step for step in telling}.values()]
    talk = {*latest[-_LAST_PROMPTS:], *sorted(telling, key=place.__getitem__)[-_LAST_PROMPTS:], *spoken[-1:]}
    # Words as short as "yes" or "Committed." come with what the agent said in the turn before.
    if said and spoken and (len(said[-1].text) < SHORT_REQUEST or len(spoken[-1].text) <= _SHORT_REPLY):
        talk.update([step for step in spoken if place[step] < place[said[-1]]][-1:])
    return [step for step in steps if step in talk]


def _edits(database: sqlite3.Connection, transcripts: list[int]) -> list[tuple[float, str]]:
    """The time and path of each edit, the latest first."""
    went_through = "kind = ? AND NOT pending AND error = ''"
    query = f"SELECT time, text FROM steps WHERE {WITHIN} AND {went_through} ORDER BY number DESC"
    found = [row for each in transcripts for row in database.execute(query, (*span(each), EDIT))]
    return sorted(found, key=lambda row: -row[0])
