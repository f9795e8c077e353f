"""The stored sessions in a scope, with subagents under the sessions that started them."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from operator import add

from learnboard_tui.basics.text import one_line
from learnboard_tui.sessions.records import Session, Tokens
from learnboard_tui.sessions.scope import Scope
from learnboard_tui.sessions.signs import ENDED
from learnboard_tui.sessions.state import States

_QUERY = """
SELECT number, id, client, started, ended, cwd, branch, name, parent, prompts, commands, edits, checks,
    outcome, steps, skipped, waiting, path, goal, root, tree, automated, gone, pull_request, ending,
    ending_at, question, commits, input, cache_read, cache_write, output, asked
FROM transcripts WHERE steps AND ({}) ORDER BY started DESC, ended DESC, id
"""


class Catalog:
    """A snapshot of the store's sessions."""

    def __init__(self, database: sqlite3.Connection, scope: Scope, ids: Sequence[str] | None = None) -> None:
        """With `ids`, only those and their subagents."""
        self.sessions: dict[int, Session] = {}
        """By transcript, newest first."""
        slots = ", ".join(f"?{each}" for each in range(1, len(ids or ()) + 1))
        only = "1" if ids is None else f"id IN ({slots}) OR parent IN ({slots})"
        for number, *row, asked in database.execute(_QUERY.format(only), ids or ()):
            commits = tuple(dict.fromkeys(row[-5].split()))
            session = Session._make([*row[:-5], commits, Tokens(*row[-4:]), 0, ENDED])
            if scope.holds(session.id, session.parent, session.cwd, session.root):
                self.sessions[number] = session._replace(
                    title=session.title or session.goal or one_line(asked),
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
        """A subagent whose session is gone stands by itself."""
        return [
            session
            for session in self.sessions.values()
            if (session.parent if session.parent in self._numbers else "") == parent
        ]

    def named(self, part: str) -> list[Session]:
        if part in self._numbers:
            return [self.sessions[self._numbers[part]]]
        every = self.sessions.values() if part else ()
        return [each for each in every if each.id.startswith(part) or each.id.endswith(part)]

    def family(self, session: str) -> dict[int, Session]:
        """It and its subagents, however deep."""
        ids = {session}
        while more := {each.id for each in self.sessions.values() if each.parent in ids} - ids:
            ids |= more
        return {number: each for number, each in self.sessions.items() if each.id in ids}


def _with_subagent(session: Session, subagent: Session) -> Session:
    session = session._replace(subagents=session.subagents + 1, ended=max(session.ended, subagent.ended))
    if session.client == "codex":  # Its subagents are threads that are resumed and counted by themselves.
        return session
    return session._replace(
        commands=session.commands + subagent.commands,
        edits=session.edits + subagent.edits,
        commits=session.commits + subagent.commits,
        tokens=Tokens(*map(add, session.tokens, subagent.tokens)),
    )
