"""Bringing a store of format 1 to format 2. Format 1 named a check's kind by a guess."""

from __future__ import annotations

import os
import sqlite3

from learnboard_tui.ledger.runs.judge import judge_run
from learnboard_tui.ledger.runs.toolchain import ANY
from learnboard_tui.pitfalls.calls import calls_of
from learnboard_tui.pitfalls.records import SHELL
from learnboard_tui.pitfalls.working import checks_types, is_part


def rename_passes(connection: sqlite3.Connection) -> None:
    """Give each command that passed the kind that its words prove. One that proves none stays, with none."""
    passes = connection.execute("SELECT DISTINCT kind, command FROM passes WHERE kind != ?", (SHELL,))
    renamed = [(_kind_by_words(command), kind, command) for kind, command in passes.fetchall()]
    connection.execute("BEGIN IMMEDIATE")
    connection.executemany("UPDATE OR REPLACE passes SET kind = ? WHERE kind = ? AND command = ?", renamed)
    # The next `learn` reads every session again, and so sees which of them did run tests.
    connection.execute("UPDATE sessions SET learned = NULL")
    connection.execute("PRAGMA user_version = 2")
    connection.execute("COMMIT")


def _kind_by_words(command: str) -> str:
    """The kind of a check whose output is not known; "" if it is no advice, or may run no tests."""
    root = os.path.abspath(os.sep)
    checks = [check for _, check in judge_run(command, 0, "").line_checks.values()]
    if len(checks) != 1 or any(call.writes for call in calls_of(command, root)):
        return ""
    if is_part(check := checks[0]) or (check.kind == "test" and check.toolchain.drives == ANY):
        return ""
    return "typecheck" if checks_types(check) else check.kind
