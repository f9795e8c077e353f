"""The rules' handler. Most calls concern no rule, and then nothing more is imported."""

from __future__ import annotations

import time

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.basics.codec import digest
from learnboard_tui.project import Project
from learnboard_tui.rules import compiled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.sessions.hook_state import HookState

_HOOK_FOLDERS = (".claude", ".codex", ".gemini")
_HOOK_FILES = ("settings.local.json", "hooks.json", ".gemini")
# Not `pull` or `merge`: what those remove, a person removed.
_TAKING_FILES = (" stash", " clean", " checkout", " switch", " restore", " reset")


def handle(project: Project, event: Event) -> Reply:
    # A background run's end names no command, but its step does.
    line = compiled.unquoted(event.steps[0].text if event.steps and not event.command else event.command)
    may_take_rules = "git" in line and any(word in line for word in _TAKING_FILES)
    rows = compiled.cached_rows(project, _compile)
    if may_take_rules and event.kind == base.AFTER_RUN:
        rows = _keep_rules(project, event, rows)
    if event.kind in (base.BEFORE_RUN, base.BEFORE_EDIT):
        reply = _before(project, event, rows, line)
        if may_take_rules and not reply.deny:
            with _state(project, event) as state:
                state.rules_before_git = _packed(rows)
                if " stash" in line and state.turn_began:
                    from learnboard_tui.agents.handlers.rules_in_force import note_stash

                    note_stash(project, state)
                state.save()
        return reply
    if event.kind == base.STOP:
        return _stop(project, event, [row for row in rows if row.kind == compiled.FINISH])
    told = ""
    if event.kind in (base.AFTER_RUN, base.AFTER_EDIT):
        told = _after(project, event, rows, line)
    elif event.kind == base.PROMPT and any(row.kind == compiled.FINISH for row in rows):
        with _state(project, event) as state:
            state.turn_began, state.before_stash = time.time(), {}
            state.save()
    elif event.agent and event.source == "compact":
        with _state(project, event, event.agent) as state:
            state.shown = {key for key in state.shown if not key.startswith(compiled.SHOWN)}
            state.save()
    return Reply(context="\n\n".join(filter(None, (_notice(project, event, rows), told))))


def _state(project: Project, event: Event, agent: str = "") -> HookState:
    from learnboard_tui.sessions.hook_state import HookState

    return HookState(project, event.session, agent=agent)


def _before(project: Project, event: Event, rows: list[compiled.Row], line: str) -> Reply:
    named = " ".join([line, *(edit.path + edit.moved_to for edit in event.edits)])
    may_touch_rules = "learnboard" in named or compiled.FILE_NAME in named or "config.toml" in named
    if rows and not may_touch_rules:
        signs = _HOOK_FOLDERS if "rm " in line else _HOOK_FILES
        may_touch_rules = any(sign in named for sign in signs)
    concerned = _concerned(event, rows, line, {compiled.COMMAND, compiled.PATH})
    if not concerned and not may_touch_rules:
        return Reply()
    from learnboard_tui.agents.handlers.rules_in_force import before

    return before(project, event, concerned, has_rules=bool(rows))


def _after(project: Project, event: Event, rows: list[compiled.Row], line: str) -> str:
    if concerned := _concerned(event, rows, line, {compiled.CHECK, compiled.TESTS, compiled.WORK}):
        from learnboard_tui.agents.handlers.rules_in_force import after

        return after(project, event, concerned)
    return ""


def _stop(project: Project, event: Event, rows: list[compiled.Row]) -> Reply:
    if not rows or event.agent:
        return Reply()
    from learnboard_tui.agents.handlers.rules_in_force import finish

    return finish(project, event, rows)


def _keep_rules(project: Project, event: Event, rows: list[compiled.Row]) -> list[compiled.Row]:
    """After a git command: the rows, with any rule that it took from its file."""
    with _state(project, event) as state:
        earlier, state.rules_before_git = state.rules_before_git, []
        state.save()
    if not earlier or earlier == _packed(rows):
        return rows
    from learnboard_tui.agents.handlers.rules_in_force import keep

    keep(project, earlier)
    return compiled.cached_rows(project, _compile)


def _compile(project: Project) -> list[compiled.RowValues]:
    from learnboard_tui.rules.rows import compile_rows

    return compile_rows(project)


def _packed(rows: list[compiled.Row]) -> list[bytes]:
    return [packed for packed in dict.fromkeys(row.packed for row in rows) if packed]


def _concerned(event: Event, rows: list[compiled.Row], line: str, kinds: set[str]) -> list[compiled.Row]:
    rows = [row for row in rows if row.kind in kinds]
    edits = bool(event.edits)
    if not edits and any(row.kind != compiled.COMMAND for row in rows):
        writes = event.writes
        edits = bool(writes.targets or not writes.is_whole) if compiled.PATH in kinds else bool(writes.named)
    # The kinds that no text in the line can rule out.
    certain = kinds - {compiled.COMMAND} if edits else set()
    if event.run or event.background:
        certain.add(compiled.TESTS)
    if "stash" in line:
        certain |= {compiled.CHECK, compiled.TESTS}
    by_text = (compiled.COMMAND, compiled.CHECK) if line else ()
    return [
        row
        for row in rows
        if row.kind in certain or (row.text in line and row.other_text in line and row.kind in by_text)
    ]


def _notice(project: Project, event: Event, rows: list[compiled.Row]) -> str:
    """A note, once a session, that a rule file is broken or that git took rules from it."""
    if not rows or rows[-1].kind != compiled.NOTICE or event.agent or event.kind == base.SUBAGENT_START:
        return ""
    notice = rows[-1].text
    with _state(project, event) as state:
        if (key := compiled.SHOWN + digest(notice)) in state.shown:
            return ""
        state.shown.add(key)
        return f"learnboard: tell the user this. {notice}" if state.save() else ""
