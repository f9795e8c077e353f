"""What the hook understands, whichever client calls it.

An adapter is a package in this one, named after its client, with:

    NOTES_BEFORE_EDIT: bool
        Whether context returned before an edit reaches the model. If not, the hook holds the note
        and gives it in its reply to AFTER_EDIT.
    parse(payload: dict) -> Event | None
        None for a payload that needs nothing: another tool, an edit that failed, another client's
        payload. `PayloadError` for one that makes no sense, which the hook logs.
    render(event: Event, reply: Reply) -> dict | None
        The JSON to print. It is called only for a reply that has something to say.

The hook imports an adapter on every call, so its top level imports nothing heavy, such as `typing`.
"""

from __future__ import annotations

import os
import sys
from functools import cached_property

from learnboard_tui.basics import codec
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.errors import LearnboardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from learnboard_tui.ledger.edits import FileEdit
    from learnboard_tui.ledger.runs.judge import Run
    from learnboard_tui.sessions.steps import Step
    from learnboard_tui.shell.writes import Writes

    Json = dict[str, Any]

CLIENTS = tuple(PROFILES)
_MAX_OUTPUT_BYTES = 2 << 20

SESSION_START = "session-start"
SUBAGENT_START = "subagent-start"
PROMPT = "prompt"
STOP = "stop"
BEFORE_EDIT = "before-edit"
AFTER_EDIT = "after-edit"
"""Only for an edit that was applied. It is joined to BEFORE_EDIT by its paths."""
BEFORE_RUN = "before-run"
AFTER_RUN = "after-run"
"""Joined to BEFORE_RUN by `call_id`, or without one by `command`."""
AFTER_READ = "after-read"
"""Only for a read that failed: `path` is the file, and `output` the error."""
OWN_TOOL = "own-tool"
"""After a call to one of learnboard's MCP tools."""
ASK = "ask"
"""The client shows the user a request for permission, or a question."""
ANSWERED = "answered"
HALT = "halt"
"""The turn was cut off, by the user or by an error."""
SESSION_END = "session-end"

USUAL_KINDS = {
    "SessionStart": SESSION_START,
    "SubagentStart": SUBAGENT_START,
    "UserPromptSubmit": PROMPT,
    "Stop": STOP,
    "SessionEnd": SESSION_END,
    "PreToolUse": "",
    "PostToolUse": "",
}
"""Claude Code's names for the events, which others have taken over."""


class PayloadError(LearnboardError):
    """A payload that is not what this client sends."""


class Event:
    """One hook call. Beyond the first three, a field matters only to the kinds named beside it."""

    def __init__(
        self,
        kind: str,
        session: str,
        cwd: str,
        *,
        agent: str = "",
        launch_dir: str = "",
        name: str = "",
        source: str = "",
        text: str = "",
        continued: bool = False,
        edits: Sequence[FileEdit] = (),
        call_id: str = "",
        command: str = "",
        exit_code: int | None = None,
        output: str = "",
        output_file: str = "",
        background: bool = False,
        tool: str = "",
        arguments: Json | None = None,
    ) -> None:
        self.kind = kind
        self.session = session
        self.cwd = cwd
        self.agent = agent
        """The subagent's id; empty for the main agent."""
        self.launch_dir = launch_dir
        """Where the client was started, if it says: the project, when `cwd` has left it."""
        self.name = name
        """The client's own name for the event, for `render`."""
        self.source = source
        """SESSION_START: startup, resume, compact or clear."""
        self.text = text
        """PROMPT: what the user typed. ASK: the question, if the client words it."""
        self.continued = continued
        """STOP: the agent is running only because a hook made it go on."""
        self.edits = edits
        """BEFORE_EDIT, AFTER_EDIT: every file of the call, in order, with absolute paths."""
        self.call_id = call_id
        self.command = command
        """BEFORE_RUN, AFTER_RUN. Empty at the end of a background run that is known by `call_id`."""
        self.exit_code = exit_code
        """AFTER_RUN: None when unknown."""
        self.output = output
        self.output_file = output_file
        """AFTER_RUN: a file with the whole output, read only if the command is a check."""
        self.background = background
        """AFTER_RUN: the command goes on running. Its end, if the client tells, is a second AFTER_RUN."""
        self.tool = tool
        """OWN_TOOL: the bare name, such as `use_lesson`. ASK: the tool that waits, with its `arguments`."""
        self.arguments = arguments or {}
        self.path = ""
        """AFTER_READ: absolute."""
        self.task_id = ""
        """AFTER_RUN in the background: the `call_id` of its end, if the client names it only now."""
        self.transcript = ""
        """ASK: the file that will tell of the answer. BEFORE_RUN: the session's, set by the hook."""
        self.missed: Sequence[Event] = ()
        """What has happened since the last call, and the client tells to no hook. It is handled first."""
        self.prompts_per_briefing = 0
        """PROMPT: how often to brief again, for a client that compacts its context without telling."""
        self.sandboxed = False
        """Whether the agent's commands may be unable to write outside the project."""
        self.steps: Sequence[Step] = ()
        """What a finished call did: its command, judged, its failed read, or each edit. Set by the hook."""
        self.client = ""
        """Set by the hook, as is the next."""
        self.notes_before_edit = True

    @property
    def run(self) -> Run | None:
        """AFTER_RUN: what the judge made of the command, if it is a finished check."""
        return self.steps[0].run if self.steps else None

    @cached_property
    def writes(self) -> Writes:
        """BEFORE_RUN, AFTER_RUN: what the command may do to files, read once for all the handlers."""
        from learnboard_tui.shell.writes import Writes

        return Writes(self.command, os.path.realpath(self.cwd))

    @cached_property
    def whole_output(self) -> str:
        """AFTER_RUN: the output from `output_file` if there is one; of a huge one, both ends."""
        if not os.path.isfile(self.output_file):
            return self.output
        with open(self.output_file, "rb") as file:
            data = file.read(_MAX_OUTPUT_BYTES)
            if (size := os.fstat(file.fileno()).st_size) > len(data):
                start = max(len(data), size - _MAX_OUTPUT_BYTES)
                file.seek(start)
                data += (b"\n" if start > len(data) else b"") + file.read(_MAX_OUTPUT_BYTES)
        return data.decode("utf-8", "replace")


class Reply:
    """A handler's answer to one hook call.

    `deny` is the reason to refuse the call. `context` is for the model; at STOP it makes it go on.
    """

    def __init__(self, *, deny: str = "", context: str = "") -> None:
        self.deny = deny
        self.context = context


def text_of(table: Json, key: str) -> str:
    """A field that should be text; empty if it is missing or something else."""
    value = table.get(key)
    return value if isinstance(value, str) else ""


def table_of(table: Json, key: str) -> Json:
    """A field that should be an object; empty if it is missing or something else."""
    value = table.get(key)
    return value if isinstance(value, dict) else {}


def table_in(line: bytes) -> Json:
    """A transcript's line that should be an object; empty if it is damaged or something else."""
    try:
        value = codec.decode(line)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def texts_of(given: Json, tool: str, *keys: str) -> list[str]:
    """The arguments without which a call to an editing tool makes no sense."""
    values = [value for key in keys if isinstance(value := given.get(key), str)]
    if len(values) < len(keys):
        raise PayloadError(f"A call to {tool[:40]} lacks its path or its text.")
    return values


def number_in(text: str) -> int | None:
    """An exit code that is written out."""
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 12 else None


def read_event(payload: Json, client: str, kinds: dict[str, str]) -> Event:
    """The fields that all clients name alike. `kinds` has "" for an event whose tool decides."""
    name = text_of(payload, "hook_event_name")
    if name not in kinds:
        raise PayloadError(f"{client} has no hook event that we know as {name[:40]!r}.")
    return Event(
        kinds[name],
        text_of(payload, "session_id"),
        text_of(payload, "cwd"),
        agent=text_of(payload, "agent_id"),
        name=name,
        source=text_of(payload, "source"),
        text=text_of(payload, "prompt"),
        continued=payload.get("stop_hook_active") is True,
        call_id=text_of(payload, "tool_use_id"),
    )


def asked(event: Event, payload: Json) -> Event:
    """The event of a call that waits for the user."""
    event.kind, event.transcript = ASK, text_of(payload, "transcript_path")
    event.tool, event.arguments = text_of(payload, "tool_name"), table_of(payload, "tool_input")
    return event


def failed_read(event: Event, path: str, error: str) -> Event | None:
    """The event after a read that failed, if it names its file."""
    event.kind, event.path, event.output = AFTER_READ, os.path.join(event.cwd, path), error
    return event if path else None


def own_tool(event: Event, tool: str, prefix: str, given: Json) -> Event | None:
    """The event after a call to any other tool, which matters only if our MCP server has it."""
    event.kind, event.tool, event.arguments = OWN_TOOL, tool.removeprefix(prefix), given
    return event if tool.startswith(prefix) else None


def native_line(command: str) -> str:
    """The command of a client whose shell is PowerShell on Windows."""
    if sys.platform != "win32":
        return command
    from learnboard_tui.shell.dialects import PowerShellLine

    return PowerShellLine(command)
