"""A project's past sessions, in the form that rules are tried on."""

from __future__ import annotations

import os
from functools import cache

from learnboard_tui.loop.rule_judge import judge_of
from learnboard_tui.project import Project
from learnboard_tui.rules.trial import PastAction, PastWork
from learnboard_tui.sessions.store import Sessions


def load_history(project: Project, sessions: Sessions | None = None) -> PastWork:
    """From the index as it is; refresh `judged_sessions` first for the latest. It takes a moment."""

    @cache
    def root_of(cwd: str) -> str:
        if os.path.isdir(cwd):
            return Project.find(cwd).root
        # A folder that is gone was in the project, or was the top of a worktree.
        is_inside = cwd.startswith(os.path.join(project.root, "")) and "worktrees" not in cwd
        return project.root if is_inside or not cwd else cwd

    actions = (sessions or Sessions(project)).actions()
    past = [PastAction(session.parent or session.id, root_of(session.cwd), step) for session, step in actions]
    return PastWork(past, cache(judge_of(project)))
