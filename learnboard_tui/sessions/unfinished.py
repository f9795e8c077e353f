"""The briefing's line about work that was left unfinished on this branch.

The keeper notes such sessions, so that the hook has only to look for one small file.
"""

from __future__ import annotations

import time

from learnboard_tui.basics.codec import digest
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
    """Of these, all the project's, note each branch's last if it is unfinished."""
    notes = Signs.unfinished(project.data_dir)
    last: dict[str, Session] = {}
    for session in sorted(sessions, key=lambda each: each.ended):
        if time.time() - session.ended < KEPT_SECONDS and is_plain(session.id):
            last[_name(project, session.branch or Project.find(session.cwd).branch)] = session
    for name, session in last.items():
        reason = session.ending if session.ending in _REASONS else session.outcome
        # Claude Code calls itself busy until the last of its hooks is done.
        sign = Signs(project.data_dir).get(session.id)
        has_stopped = session.state in (IDLE, ENDED) or (sign and sign.state == IDLE)
        if reason in _REASONS and has_stopped:
            place = {"cwd": session.cwd, "root": session.root}
            notes.put(Sign(session=session.id, state=reason, time=session.ended, **place), name)
        else:
            notes.drop(name)


def pointer(project: Project, own_session: str) -> str:
    """Empty unless this branch's last session stopped unfinished within a day."""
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


def _name(project: Project, branch: str) -> str:
    return digest(project.main_root, branch)
