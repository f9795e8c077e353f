"""Whether a session is working, asking, idle or ended.

No hook fires when a person allows or refuses a call, or when a client is killed. So a hook's sign is
weighed against the transcript, the client's process, and Claude Code's own word.
"""

from __future__ import annotations

import os
import re
import time
from typing import NamedTuple

from learnboard_tui.basics import codec
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.project import Project
from learnboard_tui.sessions.records import BROKEN, INTERRUPTED, LIMITED, Session
from learnboard_tui.sessions.scope import Consent
from learnboard_tui.sessions.signs import (
    ASKING,
    ENDED,
    IDLE,
    KEPT_SECONDS,
    WORKING,
    Sign,
    Signs,
    this_machine,
)

_QUIET_SECONDS = {WORKING: 900, IDLE: 3600, ASKING: 3600, ENDED: 0}
"""With no sign for this long, a session has ended, unless its client is known to run."""
_UNCLEAR_SECONDS = 120
_LAG_SECONDS = 1
_FAREWELL_SECONDS = 5
_TAIL_BYTES = 1 << 20
_STATUSES = {"busy": WORKING, "waiting": ASKING, "idle": IDLE}


class Ask(NamedTuple):
    """An agent that waits for its person."""

    session: str
    client: str
    root: str
    """Its project's main root."""
    time: float
    question: str
    """Masked. Options are on lines of their own."""


def asks_folder(project: Project) -> str:
    """The one folder to watch, for all projects. It changes only when an agent asks or goes on."""
    folder = Signs.asks(project.data_dir).folder
    os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder


def asking(project: Project) -> list[Ask]:
    """The agents that ask now, in any project, the longest waiting first. It opens no database.

    Call it when `asks_folder` changes, and each second while it gives any: an answer may change no file.
    """
    found = [ask for ask in Signs.asks(project.data_dir) if _state_after(ask) == ASKING]
    if not found:
        return []
    consent = Consent(project)
    return [
        Ask(ask.session, ask.client, ask.root, ask.time, ask.question)
        for ask in sorted(found, key=lambda ask: ask.time)
        if consent.allows(ask.session, "", ask.cwd, ask.root)
    ]


class States:
    """Gives sessions their state, as of now."""

    def __init__(self, data_dir: str) -> None:
        self._signs, self._asks = Signs(data_dir), Signs.asks(data_dir)
        self._signed = {*self._signs.names(), *self._asks.names()}

    def of(self, session: Session) -> tuple[str, str]:
        """Its state, and its question if it asks."""
        sign = ask = None
        if session.id in self._signed:
            sign, ask = self._signs.get(session.id), self._asks.get(session.id)
        state = _state_after(ask) if ask else ""
        if ask and state == ASKING:
            return state, ask.question
        if not state and sign and sign.state != ENDED:
            state = _by_client(sign)
        state = state or _by_transcript(session, sign)
        return state, session.question if state == ASKING else ""


def _by_transcript(session: Session, sign: Sign | None) -> str:
    """Its state by the transcript, or by the hook's sign if that is newer."""
    quiet = abs(time.time() - max(session.ended, sign.time if sign else 0))
    if sign and sign.state == ENDED and session.ending_at < sign.time + _FAREWELL_SECONDS:
        return ENDED
    if sign and sign.state != ENDED and (not session.ending or sign.time >= session.ending_at):
        state = sign.state
    elif session.ending in (WORKING, ASKING):
        state = session.ending
    elif not session.ending and quiet < _UNCLEAR_SECONDS:
        state = WORKING
    else:
        state = ENDED if session.automated or session.parent else IDLE
    return state if quiet < _QUIET_SECONDS.get(state, 0) else ENDED


def _by_client(sign: Sign) -> str:
    """ENDED if its process is gone, else what it says itself; empty if neither is known."""
    if abs(time.time() - sign.time) > KEPT_SECONDS:
        return ENDED
    if not _can_see_process(sign):
        return ""
    import psutil

    try:
        process = psutil.Process(sign.process)
        if process.status() == psutil.STATUS_ZOMBIE or process.create_time() > sign.time + _FAREWELL_SECONDS:
            return ENDED
        with open(sign.status_file, "rb") as file:
            status = codec.decode(file.read())
        return _STATUSES[status["status"]] if status["sessionId"] == sign.session else ""
    except psutil.NoSuchProcess:
        return ENDED
    except (psutil.Error, OSError, ValueError, LookupError, TypeError):
        return ""


def _can_see_process(sign: Sign) -> bool:
    return sign.process > 0 and sign.machine == this_machine()


def _state_after(ask: Sign) -> str:
    """ASKING while it stands. Empty if it was answered, and the transcript knows the rest."""
    waited = abs(time.time() - ask.time)
    if told := _by_client(ask):
        # The hook may be quicker than the client's own note.
        return ASKING if told == WORKING and waited < _LAG_SECONDS else told
    if _transcript_went_on(ask):
        return ""
    if not _can_see_process(ask):
        return ASKING if waited < _QUIET_SECONDS[ASKING] else ""
    if PROFILES[ask.client].tells_of_grants:
        return ASKING
    return WORKING if _began_its_command(ask) else ASKING


def _transcript_went_on(ask: Sign) -> bool:
    if not os.path.isfile(ask.transcript) or os.path.getsize(ask.transcript) == ask.position:
        return False
    from learnboard_tui.sessions.readers import reader_class
    from learnboard_tui.sessions.readers.base import About
    from learnboard_tui.sessions.readers.lines import Lines

    reader = reader_class(ask.client)(About(ask.session, ask.cwd), diffs=False)
    try:
        reader.feed(Lines(ask.transcript, ask.position).read(_TAIL_BYTES))
    except OSError:
        return False
    ending, when = reader.about.ending, reader.about.ending_at
    if ending in (INTERRUPTED, LIMITED, BROKEN):
        return True
    if ending in ("", ASKING):
        return False
    if ask.client == "gemini":  # It writes its calls again as they end, under the time when they were made.
        return when > ask.time or not any(each.step.pending for each in reader.found.values())
    return when > ask.time


def _began_its_command(ask: Sign) -> bool:
    """Whether the client has since started a lasting process, with a word of the command in its line."""
    import psutil

    words = re.findall(r"\w{2,}", ask.question.partition("? ")[2]) if ask.command else []
    earliest, latest = ask.hook_start + _LAG_SECONDS / 2, time.time() - _LAG_SECONDS
    try:
        children = psutil.Process(ask.process).children() if words else []
        lines = [" ".join(each.cmdline()) for each in children if earliest < each.create_time() < latest]
    except psutil.Error:
        return False
    return any(word in line for word in words for line in lines)
