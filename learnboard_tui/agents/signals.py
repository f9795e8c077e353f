"""Noting a session's state from its hook events. None of this is ever answered to the client."""

from __future__ import annotations

import os
import time

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply, text_of
from learnboard_tui.basics.clients import client_home
from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.hook_faults import log_fault
from learnboard_tui.project import Project
from learnboard_tui.sessions.signs import ASKING, ENDED, IDLE, WORKING, Sign, Signs, is_plain, this_machine

_STATES = {
    base.SESSION_START: IDLE,
    base.PROMPT: WORKING,
    base.ANSWERED: WORKING,
    base.STOP: IDLE,
    base.HALT: IDLE,
    base.SESSION_END: ENDED,
}
_SAME_START_SECONDS = 5
_MAX_QUESTION = 1000
_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "cmd", "powershell", "pwsh")
_SUBJECTS = ("file_path", "filePath", "notebook_path", "url", "query", "path")


def note_state(project: Project, event: Event, reply: Reply) -> None:
    """Leave a sign of whether the session works, asks or rests. Never raises."""
    if not (is_plain(event.session) and project.settings.history):
        return
    try:
        if event.kind == base.ASK:
            _note_ask(project, event)
        elif event.kind not in _STATES:
            _note_call_over(project, event)
        elif not event.agent:
            _note_turn(project, event, reply)
    except Exception as error:
        log_fault(project, event.client, error)


def _sign(project: Project, event: Event, state: str) -> Sign:
    sign = Sign(session=event.session, client=event.client, cwd=event.cwd, root=project.main_root)
    sign.state, sign.time, sign.machine = state, time.time(), this_machine()
    if event.client == "claude" and (process := base.number_in(os.environ.get("CLAUDE_PID", ""))):
        sign.process = process
        sign.status_file = os.path.join(client_home("claude"), "sessions", f"{process}.json")
    return sign


def _note_turn(project: Project, event: Event, reply: Reply) -> None:
    signs, asks = Signs(project.data_dir), Signs.asks(project.data_dir)
    state = WORKING if event.kind == base.STOP and reply.context else _STATES[event.kind]
    if event.kind == base.SESSION_START:
        # A compaction comes in the middle of a turn, and some clients tell of the first prompt first.
        last = signs.get(event.session)
        has_begun = last and last.state == WORKING and time.time() - last.time < _SAME_START_SECONDS
        if event.source == "compact" or has_begun:
            return
    signs.put(_sign(project, event, state))
    ask = asks.get(event.session)
    # A subagent in the background goes on asking after the main agent's turn.
    if ask and not (ask.agent and event.kind in (base.STOP, base.PROMPT)):
        asks.drop(event.session)


def _note_call_over(project: Project, event: Event) -> None:
    """Withdraw the session's ask when the call that asked has ended; others run beside it."""
    asks = Signs.asks(project.data_dir)
    ask = asks.get(event.session)
    command = digest(event.command) if event.command else ""
    if ask and (command or event.edits) and (ask.agent, ask.command) == (event.agent, command):
        Signs(project.data_dir).put(_sign(project, event, WORKING))
        asks.drop(event.session)


def _note_ask(project: Project, event: Event) -> None:
    from learnboard_tui.basics.text import printable
    from learnboard_tui.sessions.excerpts import start_of
    from learnboard_tui.sessions.keeping.forgotten import Forgotten

    if event.session in Forgotten(project.data_dir).ids:
        return
    ask = _sign(project, event, ASKING)
    ask.agent, ask.question = event.agent, printable(start_of(_question(event), _MAX_QUESTION))
    if command := _command(event):
        ask.command = digest(command)
    ask.transcript = event.transcript
    if os.path.isfile(event.transcript):
        ask.position = os.path.getsize(event.transcript)
    _find_client(ask)
    Signs.asks(project.data_dir).put(ask)


def _command(event: Event) -> str:
    return "" if event.tool == "apply_patch" else text_of(event.arguments, "command")


def _question(event: Event) -> str:
    from learnboard_tui.sessions.readers.base import About, Reader

    given = event.arguments
    if questions := Reader(About()).question(given.get("questions"), 0).text:
        return questions
    if command := _command(event):
        return f"Run this? {command}"
    if event.tool == "ExitPlanMode":
        return "Go ahead with this plan?"
    if event.tool == "apply_patch":
        headers = [line for line in text_of(given, "command").split("\n") if line.startswith("*** ")]
        return "Edit these? " + ", ".join(line.partition(": ")[2] for line in headers if ": " in line)
    subject = next(filter(None, (text_of(given, key) for key in _SUBJECTS)), "")
    return event.text or f"Allow {event.tool or 'a tool'}? {subject}".rstrip()


def _find_client(ask: Sign) -> None:
    """Note the client's process: the hook's nearest ancestor past shells, if it has the client's name."""
    import psutil

    try:
        hook = psutil.Process()
        ask.hook_start = hook.create_time()
        for process in () if ask.process else hook.parents():
            name = process.name().lower().removesuffix(".exe")
            if name not in _SHELLS and not name.startswith(("python", "learnboard")):
                if ask.client in " ".join(process.cmdline()[:4]).lower():
                    ask.process = process.pid
                return
    except psutil.Error:
        return
