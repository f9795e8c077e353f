"""Prepare for a `git clean`, and afterwards have the agent tell the user what it took."""

from __future__ import annotations

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.basics.codec import digest
from learnboard_tui.loop.tracking.cleaning import expect_hooks, secure, take_news
from learnboard_tui.project import Project
from learnboard_tui.sessions.hook_state import HookState


def handle(project: Project, event: Event) -> Reply:
    secure(project)
    if event.kind == base.BEFORE_RUN:
        return _hold(project, event)
    if event.kind not in (base.AFTER_RUN, base.SESSION_START):
        return Reply()
    news = take_news(project, after_clean="git clean" in event.command)
    return Reply(context=" ".join(["learnboard: tell the user this.", *news]) if news else "")


def _hold(project: Project, event: Event) -> Reply:
    """Hold a call once if it would take our hooks, since nothing of ours runs after that."""
    from learnboard_tui.agents.sweeps import sparing

    taken, advice = sparing(project.root, event.command, event.cwd)
    if not (files := expect_hooks(project, taken)):
        return Reply()
    with HookState(project, event.session, agent=event.agent) as state:
        key = f"sweep {digest(event.command)}"
        is_new = key not in state.shown
        state.shown.add(key)
        if not is_new or not state.save():
            return Reply()
    return Reply(
        deny=f"learnboard held this call once, and none of it was run. It would remove {', '.join(files)}, "
        "and with that the hooks that keep the user's rules and lessons in force. To spare them, add this to "
        f"the git command: {advice}\n"
        "It also goes through unchanged if you make it again. Then run `learnboard init` after a clean, or "
        "pop the stash, and tell the user."
    )
