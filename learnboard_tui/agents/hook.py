"""`learnboard-hook CLIENT`: what the agents call, with a payload on stdin.

It always exits 0 and never answers "allow". Whatever goes wrong lets the tool run, and is logged.
An agent waits for it on every edit and command, so each import here and below is counted.
"""

from __future__ import annotations

import gc
import os
import sys

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, PayloadError, Reply
from learnboard_tui.basics import codec, hook_faults
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.deadline import exit_after
from learnboard_tui.basics.folders import ASKS_FOLDER, DOUBLES_MARK, user_dir
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

USER_FLAG = "--user"
"""Ends the command line of hooks that are installed for all of a user's projects."""
MAX_PAYLOAD_BYTES = 32 << 20
DEADLINE_SECONDS = 8.0
"""Under the timeout that is installed with each hook."""
_TOO_SLOW = f"The hook took over {DEADLINE_SECONDS:g} s, so the call was skipped."
_ARRIVALS = (base.SESSION_START, base.PROMPT)
_BEFORE = (base.BEFORE_EDIT, base.BEFORE_RUN)
_AFTER = (base.AFTER_EDIT, base.AFTER_RUN, base.AFTER_READ)
_SIGNALS = (*_ARRIVALS, base.STOP, base.ASK, base.ANSWERED, base.HALT, base.SESSION_END)
_CALLS_HELD = 20
_ERASING_SECONDS = 2.0
# Modules in `handlers/`, one for each memory, each with `handle(project, event) -> Reply`.
# They are names, so that a call imports only those it needs.
HANDLERS = {
    base.SESSION_START: ("ledger", "session", "rules", "cleaning", "keeping"),
    base.SUBAGENT_START: ("session", "rules"),
    base.PROMPT: ("session", "rules", "corrections"),
    base.STOP: ("rules", "session", "cleaning", "keeping"),
    base.ASK: (),
    base.ANSWERED: (),
    base.HALT: ("keeping",),
    base.SESSION_END: ("keeping",),
    base.OWN_TOOL: ("session",),
    base.AFTER_READ: ("pitfalls",),
    base.BEFORE_EDIT: ("rules", "ledger"),
    base.AFTER_EDIT: ("ledger", "rules", "pitfalls", "session"),
    base.BEFORE_RUN: ("rules", "ledger", "pitfalls"),
    base.AFTER_RUN: ("ledger", "rules", "pitfalls", "corrections"),
}


def main() -> None:
    try:
        client = sys.argv[1] if len(sys.argv) > 1 else ""
        exit_after(DEADLINE_SECONDS, lambda: hook_faults.log_fault(None, client, TimeoutError(_TOO_SLOW)))
        gc.disable()  # The process is too short-lived for a collection to pay.
        answer = respond(client, _read_payload(), sender=sys.argv)
        sys.stdout.buffer.write(answer)
        sys.stdout.buffer.flush()
    finally:
        # Also skips the interpreter's teardown, a tenth of a call.
        os._exit(0)


def respond(client: str, payload: bytes, *, sender: list[str] | None = None) -> bytes:
    """What to print for one payload; usually nothing. Never raises. `sender` is the hook's command line."""
    try:
        if client not in base.CLIENTS:
            raise PayloadError(f"There is no client called {client[:40]!r}; run `learnboard init` again.")
        decoded = _decode(payload)
        for_user = USER_FLAG in (sender or ())
        if not (for_user or decoded.get("hook_event_name") == "SessionStart" or _expects_doubles()):
            return _answer(client, decoded, for_user)[0]
        from learnboard_tui.agents import doubles

        if for_user:
            doubles.expect()
        return doubles.once(decoded, repr(sender), lambda: _answer(client, decoded, for_user))
    except Exception as error:
        hook_faults.log_fault(None, client, error)
        return b""


def _expects_doubles() -> bool:
    """Whether hooks may be installed twice. Asked without importing `doubles`, which leaves this mark."""
    return os.access(os.path.join(user_dir("cache"), DOUBLES_MARK), os.F_OK)


def _answer(client: str, payload: dict[str, object], for_user: bool) -> tuple[bytes, bool]:
    """What to print, and whether it is a denial."""
    project = None
    try:
        adapter = __import__(f"learnboard_tui.agents.clients.{client}", fromlist=["parse"])
        event = adapter.parse(payload)
        if event is None:
            return b"", False
        if event.kind == base.BEFORE_RUN:
            event.transcript = str(payload.get("transcript_path") or "")
        project = _find_project(event)
        notice = {}
        if event.kind == base.SESSION_START and project.settings.has_opt_outs:
            notice = _follow_opt_outs(project, client)
        if project.opted_out:
            return codec.encode(notice) if notice else b"", False
        if not project.is_marked:
            project.keep_state_away()
        replies = []
        for each in (*event.missed, event):
            each.client, each.notes_before_edit = client, adapter.NOTES_BEFORE_EDIT
            replies.append(_joined(_replies(project, each, for_user)))
        reply = _joined(replies)
        if event.kind in _SIGNALS or (event.kind in _AFTER and _has_asked(project, event)):
            from learnboard_tui.agents.signals import note_state

            note_state(project, event, reply)
        answer = adapter.render(event, reply) if reply.deny or reply.context else None
        if not answer:
            return codec.encode(notice) if notice else b"", False
        from learnboard_tui.sessions.told import record

        told, denied = reply.deny or reply.context, bool(reply.deny)
        record(project, event.session, client, event.call_id, event.kind, told, denied)
        return codec.encode(answer | notice), denied
    except Exception as error:
        hook_faults.log_fault(project, client, error)
        return b"", False


def _has_asked(project: Project, event: Event) -> bool:
    return os.path.exists(f"{project.data_dir}/{ASKS_FOLDER}/{event.session}")


def _follow_opt_outs(project: Project, client: str) -> dict[str, str]:
    """Erase what the settings refuse. Gives a line for the user if a broken config turned us off."""
    import threading

    from learnboard_tui.masking.purge import follow_settings

    # A locked store must not cost the briefing. What is cut short, the next command or session does.
    erasing = threading.Thread(target=follow_settings, args=(project,), daemon=True)
    erasing.start()
    erasing.join(_ERASING_SECONDS)
    if not project.settings.doubts or not PROFILES[client].shows_messages:
        return {}
    return {
        "systemMessage": "learnboard is partly or wholly off, by a broken config; run `learnboard doctor`."
    }


def _read_payload() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        return b""
    payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(payload) > MAX_PAYLOAD_BYTES:
        # The client would report a broken pipe as the hook's failure.
        for _ in range(1024):
            if not sys.stdin.buffer.read(1 << 20):
                break
    return payload


def _decode(payload: bytes) -> dict[str, object]:
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise PayloadError("The payload is over 32 MB, so it was skipped.")
    try:
        decoded = codec.decode(payload)
    except ValueError:
        decoded = None
    if not isinstance(decoded, dict):
        raise PayloadError("The payload is not a JSON object." if payload else "The payload is empty.")
    return decoded


def _find_project(event: Event) -> Project:
    """The project around `cwd`, unless the agent has gone into a submodule or out of its project."""
    event.cwd = event.cwd or os.getcwd()
    project = Project.find(event.cwd)
    if event.launch_dir and not os.path.isdir(project.shared_dir):
        launched = Project.find(event.launch_dir)
        if launched.shared_dir != project.shared_dir and (launched.is_marked or not project.is_marked):
            return launched
    return project


def _replies(own: Project, event: Event, for_user: bool) -> Iterator[Reply]:
    """The reply of each project that the call reaches from its session's `own`."""
    parts = [(own, event)]
    if _may_leave(own, event):
        from learnboard_tui.agents.places import Places

        parts = Places(own, for_user).split(event)
    for project, part in parts:
        if event.kind == base.BEFORE_RUN and project.main_root != own.main_root and own.is_marked:
            yield handle(own, part, ("rules",))  # A `cd` is no way around them.
        if project is not own and project.opted_out:
            continue
        is_arrival = part.kind in _ARRIVALS or (part.edits and hook_faults.last_fired(project) is None)
        if is_arrival and project.is_marked:
            from learnboard_tui.basics.registry import remember

            remember(project)
        handlers = HANDLERS[part.kind]
        if part.kind == base.AFTER_RUN and "learnboard" in part.command:
            handlers = (*handlers, "session")
        if "git" in part.command and ("clean" in part.command or "stash" in part.command):
            handlers = (*handlers, "cleaning")
        yield handle(project, part, handlers)


def _may_leave(project: Project, event: Event) -> bool:
    """Whether the call may reach another project. Most plainly stay in one that has one worktree."""
    if event.kind not in (*_BEFORE, *_AFTER):
        return False
    top = os.path.join(project.root, "")
    paths = [event.path or event.cwd, *(edit.path for edit in event.edits)]
    if event.command:
        paths += [write.path for write in event.writes.named]
        paths += [folder for folder, _ in event.writes.workplaces]
    stays = all(os.path.join(os.path.normpath(path), "").startswith(top) for path in paths)
    return not stays or project.has_worktrees or not project.is_marked


def handle(project: Project, event: Event, handlers: tuple[str, ...]) -> Reply:
    """Give one project's part of a call to the handlers, with its steps if it is over.

    The first denial wins. A fault in one handler does not stop the next.
    """
    if event.kind in _AFTER:
        from learnboard_tui.agents.steps import steps_of

        try:
            event.steps = steps_of(project, event)
        except Exception as error:
            hook_faults.log_fault(project, event.client, error)
    replies: dict[str, Reply] = {}
    for name in handlers:
        try:
            handler = __import__(f"learnboard_tui.agents.handlers.{name}", fromlist=["handle"])
            replies[name] = handler.handle(project, event)
        except Exception as error:
            hook_faults.log_fault(project, event.client, error)
            continue
        if replies[name].deny:
            break
    hook_faults.mark_fired(project)
    reply = _joined(replies.values())
    if reply.deny or event.notes_before_edit or not (event.command or event.edits):
        return reply
    return _with_notes_held(project, event, replies)


def _with_notes_held(project: Project, event: Event, replies: dict[str, Reply]) -> Reply:
    """For a client that drops what is said before a tool: keep it, and say it when the call is over."""
    from learnboard_tui.sessions.hook_state import HookState

    call = codec.digest(event.command, *(edit.path for edit in event.edits))
    with HookState(project, event.session) as state:
        earlier = state.held.pop(call, {})
        if event.kind in _AFTER:
            if earlier:
                state.save()
            return _joined([*(Reply(context=note) for note in earlier.values()), *replies.values()])
        # Of an earlier try that never ended, only a rule's reminder holds: it is not given twice.
        notes = {name: note for name, note in earlier.items() if name == "rules"}
        notes |= {name: reply.context for name, reply in replies.items() if reply.context}
        if notes or earlier:
            state.held = dict([*state.held.items(), (call, notes)][-_CALLS_HELD:])
            state.save()
    return Reply()


def _joined(replies: Iterable[Reply]) -> Reply:
    """All the notes as one reply, or else the first denial, after which nothing is asked for."""
    notes = []
    for reply in replies:
        if reply.deny:
            return reply
        notes.append(reply.context)
    return Reply(context="\n\n".join(filter(None, dict.fromkeys(notes))))


if __name__ == "__main__":
    main()
