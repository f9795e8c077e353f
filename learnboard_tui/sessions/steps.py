"""A session as steps. Hook payloads and transcripts both become these, so one piece of code serves both.

The hook imports this, so it imports nothing.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.runs.judge import Run

PROMPT = "prompt"
"""Typed by a person: a prompt, a slash command, words at a refusal, an answer in their own words."""
REPLY = "reply"
PLAN = "plan"
"""Written by a model, for the person to approve."""
QUESTION = "question"
"""The agent's, asked through its client's tool."""
CHOICE = "choice"
"""An answer that the person picked from those that the agent offered."""
SCRIPT = "script"
"""A prompt that a program gave."""
TOOL = "tool"
"""A call to learnboard's MCP server."""
READ = "read"
EDIT = "edit"
"""Of one file."""
COMMAND = "command"
"""A shell command with its result."""
TOLD = "told"
"""What learnboard said to the agent. Only a timeline has these."""
TALK = (PROMPT, REPLY, PLAN, QUESTION, CHOICE, SCRIPT)
COMMIT_LINE = r"(?m)^\[[^\]\n]{1,200} ([\da-f]{7,40})\] (.*)"
"""In git's output: a new commit's id and subject."""


class Step:
    """One thing that happened in a session. Its text is as it came: mask it before storing or telling it."""

    def __init__(
        self,
        kind: str,
        time: float,
        *,
        id: str = "",
        agent: str = "",
        cwd: str = "",
        text: str = "",
        path: str = "",
        diff: str = "",
        output: str = "",
        exit_code: int | None = None,
        error: str = "",
        pending: bool = False,
    ) -> None:
        self.kind = kind
        self.time = time
        self.id = id
        """The client's id for the call, which is the same in its hook payloads; it may be empty."""
        self.agent = agent
        """The subagent's id; empty for the main agent."""
        self.cwd = cwd
        self.text = text
        """What was said, the command line, or a tool's name and arguments."""
        self.path = path
        """READ, EDIT: absolute."""
        self.diff = diff
        """EDIT: unified hunks, with no file header."""
        self.output = output
        self.exit_code = exit_code
        """COMMAND: None when unknown."""
        self.error = error
        """Why the call did not go through: no such file, refused by a person or a hook, interrupted."""
        self.pending = pending
        """No result came: the call still runs, went to the background, or was cut off."""
        self.background = False
        """COMMAND: it ran on beside the steps after it."""
        self.verdict = ""
        """COMMAND: what a judge made of it, if it is a check."""
        self.run: Run | None = None
        """COMMAND: the whole judgement of a finished check, for the memories to learn from."""
        self.commits = ""
        """COMMAND: the ids of those that it made, with spaces between."""
        self.event = ""
        """TOLD: the kind of event that learnboard answered. `error` is set if it denied the call."""
