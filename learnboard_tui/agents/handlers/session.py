"""The handler of lessons and facts: the briefing, recall, notes on a file, and the reminder to remember.

Each kind of event imports only what it needs.
"""

from __future__ import annotations

import os
import time

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.basics import hook_faults
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.errors import LearnboardError, NotFoundError
from learnboard_tui.project import Project
from learnboard_tui.sessions.hook_state import HookState, forget_old_sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from learnboard_tui.loop.context.sources import Missing
    from learnboard_tui.notebook.model import Entry

REMINDER = (
    "learnboard: this session edited files and remembered nothing. If you learned something that a later "
    "session would need, save it now with `remember` or `add_lesson`. If not, just finish; "
    "you will not be asked again."
)

_REMEMBERING_TOOLS = ("remember", "confirm", "invalidate", "add_lesson", "suggest")
_REMEMBERING_COMMANDS = ("fact remember", "fact confirm", "fact invalidate", "lesson add", "suggestion add")


def handle(project: Project, event: Event) -> Reply:
    """Brief, recall or remind, as the event calls for. At STOP, any text makes the agent go on."""
    if event.kind == base.AFTER_EDIT:
        return Reply(context=_file_notes(project, event))
    answers = {
        base.SESSION_START: _start,
        base.SUBAGENT_START: _brief,
        base.PROMPT: _prompt,
        base.STOP: _stop,
        base.OWN_TOOL: _own_tool,
        base.AFTER_RUN: _own_command,
    }
    # A subagent's context is its own, so what it is shown says nothing about the main agent's.
    agent = (event.agent or "subagent") if event.kind == base.SUBAGENT_START else ""
    with HookState(project, event.session, agent=agent) as session:
        told = answers[event.kind](project, event, session)
        session.heard[project.root] = time.time()
        # A reminder that cannot be recorded would come at every stop.
        return Reply(context=told if session.save() or event.kind != base.STOP else "")


def _file_notes(project: Project, event: Event) -> str:
    """The lessons and facts about the edited files that the agent has not been shown."""
    from learnboard_tui.loop.context.memory_map import MemoryMap, notes_about

    paths = [edit.moved_to or edit.path for edit in event.edits]
    if not project.settings.recall or not (found := MemoryMap(project).about(paths)):
        return ""
    with HookState(project, event.session, agent=event.agent) as session:
        if not (unseen := {key: path for key, path in found.items() if key not in session.shown}):
            return ""
        notes = notes_about(project, unseen)
        session.shown.update(notes.keys)
        # A note that cannot be recorded would come at every edit.
        if not session.save():
            return ""
    _count_uses(project, notes.lessons, event.session)
    return notes.text


def _start(project: Project, event: Event, session: HookState) -> str:
    from learnboard_tui.masking.remasking import remask_once

    if event.source != "resume" or not PROFILES[event.client].resumes_with_briefing:
        session.shown.clear()
        session.briefed = []
    forget_old_sessions(project)
    _aside(project, lambda: remask_once(project, hurried=True))
    draft_suggestions(project)
    return _brief(project, event, session)


def _brief(project: Project, event: Event, session: HookState) -> str:
    from learnboard_tui.loop.briefing import build_briefing
    from learnboard_tui.loop.context.news import line_keys, what_is_new

    # Not every subagent is given the client's own files.
    client = "" if event.kind == base.SUBAGENT_START else event.client
    briefing = build_briefing(project, client=client, sandboxed=event.sandboxed)
    _log_missing(project, briefing.missing)
    if briefing.included["pitfall"]:
        from learnboard_tui.pitfalls.catalog import Pitfalls

        _aside(project, lambda: Pitfalls(project).mark_briefed(briefing.text))
    # A session that starts afresh has been shown nothing, and so is told it all.
    text = what_is_new(briefing.text, session.briefed) if event.source == "resume" else briefing.text
    session.shown.update(briefing.shown)
    session.briefed = line_keys(briefing.text)
    session.prompts = 0
    if session.lessons_at_start is None:
        session.lessons_at_start = len(briefing.lessons) + len(briefing.below_cut)
    return text


def _prompt(project: Project, event: Event, session: HookState) -> str:
    from learnboard_tui.loop.context.memory_map import MemoryMap

    told = []
    session.prompts += 1
    if 0 < event.prompts_per_briefing < session.prompts:
        session.shown.clear()
        told.append(_brief(project, event, session))
    if project.settings.recall and MemoryMap(project).has_more_than(session.shown):
        from learnboard_tui.loop.recall import recall

        recalled = recall(project, event.text, session.shown)
        session.shown.update(recalled.keys)
        told.append(recalled.text)
        _count_uses(project, recalled.lessons, session.id)
    return "\n\n".join(filter(None, told))


def _count_uses(project: Project, lessons: Sequence[Entry], session_id: str) -> None:
    """Note that a session was reminded of these lessons. Never raises."""
    if lessons and session_id and os.path.isdir(project.shared_dir):
        from learnboard_tui.loop.tracking.lesson_uses import RECALLED, record_uses

        _aside(project, lambda: record_uses(project, lessons, session_id, RECALLED, time.time()))


def _stop(project: Project, event: Event, session: HookState) -> str:
    draft_suggestions(project)
    if not project.settings.remind or not session.needs_reminder or event.continued:
        return ""
    from learnboard_tui.loop.context.sources import has_edited
    from learnboard_tui.notebook.library import Library

    if not has_edited(project, session.id):
        return ""
    session.needs_reminder = False
    # The agent may have written a lesson with its own editing tool.
    before = session.lessons_at_start
    return "" if before is not None and len(Library(project).skim().lessons) > before else REMINDER


def _own_tool(project: Project, event: Event, session: HookState) -> str:
    if event.tool in _REMEMBERING_TOOLS:
        session.needs_reminder = False
    elif event.tool == "use_lesson":
        _cite(project, str(event.arguments.get("id", "")).strip("[]"), session)
    return ""


def _own_command(project: Project, event: Event, session: HookState) -> str:
    from learnboard_tui.shell.programs import programs_run

    for program, *words in programs_run(event.command):
        if program not in ("learnboard", "learnboard_tui"):
            continue
        file = ""
        if words and words[0].startswith("--file"):
            file, *words = [words[0].partition("=")[2], *words[1:]] if "=" in words[0] else words[1:] or [""]
        command, words = " ".join(words[:2]), words[2:]
        if "--help" in words or "-h" in words:
            continue
        if command in _REMEMBERING_COMMANDS:
            session.needs_reminder = False
        elif command == "lesson used":
            named = Project(project.root, file=os.path.join(event.cwd, file)) if file else project
            _cite(named, next((word for word in words if word[:1] != "-"), ""), session)
    return ""


def _cite(project: Project, lesson_id: str, session: HookState) -> None:
    """Credit a lesson's use to this session. The command or tool could only guess which it was."""
    import contextlib

    from learnboard_tui.loop.evidence import cite_lesson

    if lesson_id and session.id:
        with contextlib.suppress(NotFoundError):
            cite_lesson(project, lesson_id, session.id)


def draft_suggestions(project: Project) -> None:
    """Put a draft in review for each new breakthrough. Never raises."""

    def draft() -> None:
        from learnboard_tui.loop.drafts import draft_breakthroughs

        draft_breakthroughs(project)

    from learnboard_tui.ledger.storage.log_watch import from_log

    _aside(project, lambda: from_log(project, ("breakthrough",), draft))


def _aside(project: Project, work: Callable[[], object]) -> None:
    """Do work whose failure is only logged, since it must not cost the agent its answer."""
    try:
        work()
    except Exception as error:
        hook_faults.log_fault(project, "", error)


def _log_missing(project: Project, missing: Iterable[Missing]) -> None:
    for gap in missing:
        hook_faults.log_fault(
            project, "", LearnboardError(f"The briefing went without the {gap.memory}: {gap.reason}")
        )
