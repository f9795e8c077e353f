"""Tell the lessons and facts about a file that the agent edits."""

from __future__ import annotations

from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.loop.context.memory_map import MemoryMap
from learnboard_tui.project import Project


def handle(project: Project, event: Event) -> Reply:
    if not project.settings.recall:
        return Reply()
    paths = [edit.moved_to or edit.path for edit in event.edits]
    if not (found := MemoryMap(project).about(paths)):
        return Reply()
    from learnboard_tui.loop.tracking.hook_state import HookState

    # A subagent's context is its own.
    session = HookState(project, event.session, agent=event.agent)
    if not (unseen := {key: path for key, path in found.items() if key not in session.shown}):
        return Reply()
    from learnboard_tui.agents.handlers.session import count_uses
    from learnboard_tui.loop.context.memory_map import notes_about

    notes = notes_about(project, unseen)
    session.shown.update(notes.keys)
    # A note that cannot be recorded would come at every edit.
    if not session.save():
        return Reply()
    count_uses(project, notes.lessons, event.session)
    return Reply(context=notes.text)
