"""The indexed sessions in a scope, with subagents under the sessions that started them."""

from __future__ import annotations

import sqlite3

from learnboard_tui.basics.text import one_line
from learnboard_tui.sessions.records import Session
from learnboard_tui.sessions.scope import Scope

_QUERY = """
SELECT number, root, id, client, started, ended, cwd, branch, title, parent, prompts, commands, edits, checks,
    outcome, steps, skipped, waiting, path, 0, asked
FROM transcripts WHERE steps ORDER BY started DESC, ended DESC, id
"""


class Catalog:
    """A snapshot of the index's sessions."""

    def __init__(self, database: sqlite3.Connection, scope: Scope) -> None:
        self.sessions: dict[int, Session] = {}
        """By transcript, newest first."""
        for row in database.execute(_QUERY):
            session = Session._make(row[2:-1])
            if session.parent == session.id:
                session = session._replace(parent="")
            if scope.holds(session.id, session.parent, session.cwd, row[1]):
                self.sessions[row[0]] = (
                    session if session.title else session._replace(title=one_line(row[-1]))
                )
        self._numbers = {session.id: number for number, session in self.sessions.items()}
        for session in [each for each in self.sessions.values() if each.parent in self._numbers]:
            number = self._numbers[session.parent]
            self.sessions[number] = _with_subagent(self.sessions[number], session)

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
        commands=session.commands + subagent.commands, edits=session.edits + subagent.edits
    )
