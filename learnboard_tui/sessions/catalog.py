"""Queries over the stored sessions in a scope. `Sessions` says what each gives."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterable
from operator import add

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.text import one_line
from learnboard_tui.project import Project
from learnboard_tui.sessions import timeline
from learnboard_tui.sessions.database import OWN, SHIFT, column, span
from learnboard_tui.sessions.records import Said, Session, Tokens
from learnboard_tui.sessions.scope import Scope
from learnboard_tui.sessions.signs import ENDED
from learnboard_tui.sessions.state import States
from learnboard_tui.sessions.steps import EDIT, PROMPT, Step

_QUERY = """
SELECT number, id, client, started, ended, cwd, branch, name, parent, prompts, commands, edits, checks,
    outcome, steps, skipped, waiting, path, goal, root, tree, automated, gone, pull_request, ending,
    ending_at, question, commits, input, cache_read, cache_write, output, asked
FROM transcripts WHERE steps AND ({}) ORDER BY started DESC, ended DESC, id
"""
_AMONG = "id IN (SELECT value FROM json_each(?1)) OR parent IN (SELECT value FROM json_each(?1))"


class Catalog:
    """A snapshot of the sessions, with subagents counted under the sessions that started them."""

    def __init__(self, database: sqlite3.Connection, scope: Scope, ids: Iterable[str] | None = None) -> None:
        """With `ids`, only those and their subagents."""
        self.sessions: dict[int, Session] = {}
        """By transcript, newest first."""
        only, values = ("1", []) if ids is None else (_AMONG, [json.dumps([*ids])])
        for number, *row, asked in database.execute(_QUERY.format(only), values):
            commits = tuple(dict.fromkeys(row[-5].split()))
            session = Session._make([*row[:-5], commits, Tokens(*row[-4:]), 0, ENDED])
            if scope.holds(session.id, session.parent, session.cwd, session.root):
                self.sessions[number] = session._replace(
                    title=_title(session.title, session.goal or one_line(asked)),
                    parent="" if session.parent == session.id else session.parent,
                    automated=bool(session.automated),
                    gone=bool(session.gone),
                )
        self._numbers = {session.id: number for number, session in self.sessions.items()}
        for session in [each for each in self.sessions.values() if each.parent in self._numbers]:
            number = self._numbers[session.parent]
            self.sessions[number] = _with_subagent(self.sessions[number], session)
        states = States(scope.consent.project.data_dir)
        for number, session in self.sessions.items():
            state, question = states.of(session)
            if state != ENDED:
                self.sessions[number] = session._replace(state=state, question=question)

    def under(self, parent: str) -> list[Session]:
        """A session's subagents, or for "" the sessions. A subagent whose session is gone is one itself."""
        return [
            session
            for session in self.sessions.values()
            if (session.parent if session.parent in self._numbers else "") == parent
        ]


def number_of(database: sqlite3.Connection, session: Session) -> int:
    """The number of a session's transcript; 0 if it is no longer kept."""
    return max(column(database, "SELECT number FROM transcripts WHERE path = ?", session.path), default=0)


def said(database: sqlite3.Connection, scope: Scope) -> dict[Session, list[Said]]:
    typed: dict[int, list[Said]] = {}
    for row in database.execute(
        "SELECT time, text, number FROM steps INDEXED BY steps_typed"
        f" WHERE kind = '{PROMPT}' AND NOT copied_from AND (text NOT LIKE '/%' OR text LIKE '% %')"
    ):
        typed.setdefault(row[2] >> SHIFT, []).append(Said(*row))
    sessions = reversed(Catalog(database, scope).sessions.items())
    return {session: typed[number] for number, session in sessions if number in typed}


def actions(database: sqlite3.Connection, scope: Scope) -> dict[Session, list[Step]]:
    sessions = reversed(Catalog(database, scope).sessions.items())
    return {session: timeline.actions(database, number) for number, session in sessions}


def editors_of(database: sqlite3.Connection, scope: Scope, path: str) -> set[str]:
    path = os.path.realpath(path)
    owner = Project.find(path)
    inner, checkouts = os.path.relpath(path, owner.root), owner.worktrees(deleted=True)
    query = f"SELECT DISTINCT text FROM steps WHERE {OWN} AND kind = ? AND NOT pending AND error = ''"
    found = set()
    for number, session in Catalog(database, scope).sessions.items():
        trees = {session.tree, *checkouts} if session.root == owner.main_root else {owner.root}
        wanted = tuple(os.path.normpath(os.path.join(tree, inner)) + os.sep for tree in trees)
        if any(f"{each}{os.sep}".startswith(wanted) for each in column(database, query, *span(number), EDIT)):
            found |= {session.id, session.parent}
    return found


def step_keys(database: sqlite3.Connection, scope: Scope, session: str) -> dict[str, list[int]]:
    """The keys of a session's own steps, and of those of its subagents however deep, by id."""
    sessions = Catalog(database, scope).sessions
    keys: dict[str, list[int]] = {session: []}
    while more := {each.id for each in sessions.values() if each.parent in keys} - keys.keys():
        keys |= {each: [] for each in more}
    for number, each in sessions.items():
        if each.id in keys:
            keys[each.id] += column(database, f"SELECT key FROM steps WHERE {OWN}", *span(number))
    return keys


def active_since(database: sqlite3.Connection, scope: Scope, moment: float) -> list[Session]:
    ids = column(database, "SELECT iif(parent = '', id, parent) FROM transcripts WHERE ended >= ?", moment)
    return [each for each in Catalog(database, scope, ids).under("") if not each.automated]


def named(database: sqlite3.Connection, scope: Scope, part: str) -> list[Session]:
    """The session with that id, or else those whose id starts or ends so."""
    ids = column(database, "SELECT id FROM transcripts WHERE instr(id, ?)", one_line(part)) if part else []
    every = [*Catalog(database, scope, ids).sessions.values()]
    exact = [each for each in every if each.id == part]
    return exact[-1:] or [each for each in every if each.id.startswith(part) or each.id.endswith(part)]


def starts(database: sqlite3.Connection, scope: Scope) -> dict[str, float]:
    query = "SELECT id, parent, cwd, root, max(started, ended) AS used FROM transcripts ORDER BY used"
    rows = database.execute(query)
    return {cwd: used for session, parent, cwd, root, used in rows if scope.holds(session, parent, cwd, root)}


def _title(name: str, goal: str) -> str:
    """Its name, or else its goal. A name of a word or two says too little without the goal."""
    if name and goal and len(name.split()) < 3 and name != goal:
        return f"{name}: {goal}"
    return name or goal


def _with_subagent(session: Session, subagent: Session) -> Session:
    session = session._replace(subagents=session.subagents + 1, ended=max(session.ended, subagent.ended))
    if PROFILES[session.client].subagents_stand_alone:
        return session
    return session._replace(
        commands=session.commands + subagent.commands,
        edits=session.edits + subagent.edits,
        commits=session.commits + subagent.commits,
        tokens=Tokens(*map(add, session.tokens, subagent.tokens)),
    )
