"""The briefing's line about work that was left unfinished on this branch.

The keeper notes such sessions, so that the hook has only to look for one small file.
"""

from __future__ import annotations

import time

from learnboard_tui.project import Project
from learnboard_tui.sessions.signs import ENDED, IDLE, KEPT_SECONDS, WORKING, Sign, Signs, is_plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.sessions.records import Session

_REASONS = {
    "interrupted": "was interrupted",
    "limited": "was cut off by a usage limit",
    "fail": "stopped on a failing check",
}


def note_unfinished(project: Project, sessions: list[Session]) -> None:
    """Given all of a project's recent sessions, note each branch's last if it is unfinished."""
    notes = Signs.unfinished(project.data_dir)
    recent = [each for each in sessions if time.time() - each.ended < KEPT_SECONDS and is_plain(each.id)]
    for branch, session in last_of_each_branch(recent).items():
        name, reason = _name(project, branch), _reason(session)
        # Claude Code calls itself busy until the last of its hooks is done.
        sign = Signs(project.data_dir).get(session.id)
        has_stopped = session.state in (IDLE, ENDED) or (sign and sign.state == IDLE)
        if reason in _REASONS and has_stopped:
            place = {"cwd": session.cwd, "root": session.root}
            notes.put(Sign(session=session.id, state=reason, time=session.ended, **place), name)
        else:
            notes.drop(name)


def last_of_each_branch(sessions: list[Session]) -> dict[str, Session]:
    """The latest session by branch. One that records no branch counts for the one that its folder is on."""
    by_age = sorted(sessions, key=lambda each: each.ended)
    return {each.branch or Project.find(each.cwd).branch: each for each in by_age}


def why_unfinished(session: Session) -> str:
    """Such as `was interrupted`; empty if it stopped in good order."""
    return _REASONS.get(_reason(session), "")


def pointer(project: Project, own_session: str) -> str:
    """The briefing's line; empty unless this branch's last session stopped unfinished within a day."""
    note = Signs.unfinished(project.data_dir).get(_name(project, project.branch))
    if not note or note.session == own_session or note.state not in _REASONS or not project.settings.history:
        return ""
    since = Signs(project.data_dir).get(note.session)
    has_gone_on = since and since.state == WORKING and since.time > note.time
    if has_gone_on or time.time() - note.time > KEPT_SECONDS:
        return ""
    return (
        f"The last session on this branch {_REASONS[note.state]}. If you are asked to go on with it,"
        f" read `learnboard session handoff {note.session}`, or call `handoff` with that id."
    )


def _reason(session: Session) -> str:
    return session.ending if session.ending in _REASONS else session.outcome


def _name(project: Project, branch: str) -> str:
    return project.key_of(project.main_root, branch)
