"""Where each agent client keeps its hooks and MCP servers, and what it asks the user to approve."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass

from learnboard_tui.project import Project


@dataclass(frozen=True)
class Client:
    """An agent program that can be set up: where its settings are, and which hooks it gets."""

    name: str
    """Also its command, its adapter's module and, after a dot, its folder."""
    title: str
    hooks_file: str
    servers_file: str
    events: Mapping[str, str]
    """Each hook event, with the tools that start the hook; "" for an event without tools."""
    timeout: int
    """In the client's own unit."""
    approvals: tuple[str, ...]
    reads_comments: bool = False

    def is_present(self, project: Project) -> bool:
        folders = (os.path.join(base, f".{self.name}") for base in (project.root, os.path.expanduser("~")))
        return shutil.which(self.name) is not None or any(map(os.path.isdir, folders))


def _tools(*names: str) -> str:
    """Clients search for the pattern, so without anchors `Write` would match `TodoWrite`."""
    return f"^({'|'.join(names)})$"


_CLAUDE_SHELLS = ("Bash", "PowerShell")
_CLAUDE_TOOLS = ("Edit", "MultiEdit", "Write", *_CLAUDE_SHELLS)
_GEMINI_TOOLS = ("replace", "write_file", "run_shell_command")
_SESSION_EVENTS = dict.fromkeys(("SessionStart", "SubagentStart", "UserPromptSubmit", "Stop"), "")

CLIENTS = {
    client.name: client
    for client in (
        Client(
            "claude",
            "Claude Code",
            hooks_file=".claude/settings.local.json",
            servers_file=".mcp.json",
            events={
                **_SESSION_EVENTS,
                "PreToolUse": _tools(*_CLAUDE_TOOLS),
                "PostToolUse": _tools(*_CLAUDE_TOOLS, "mcp__learnboard__.*"),
                "PostToolUseFailure": _tools(*_CLAUDE_SHELLS, "Read"),
            },
            timeout=10,
            approvals=("Start Claude Code again, trust the folder, and accept the learnboard MCP server.",),
        ),
        Client(
            "codex",
            "Codex",
            hooks_file=".codex/hooks.json",
            servers_file=".codex/config.toml",
            events={
                **_SESSION_EVENTS,
                "PreToolUse": _tools("apply_patch", "Bash"),
                "PostToolUse": _tools("apply_patch", "Bash", "mcp__learnboard__.*"),
            },
            timeout=10,
            approvals=(
                "Start Codex, trust the folder, then approve the hooks in /hooks. Until then `codex exec` "
                "skips them without a warning.",
            ),
        ),
        Client(
            "gemini",
            "Gemini CLI",
            hooks_file=".gemini/settings.json",
            servers_file=".gemini/settings.json",
            events={
                **dict.fromkeys(("SessionStart", "BeforeAgent", "AfterAgent"), ""),
                "BeforeTool": _tools(*_GEMINI_TOOLS),
                # It has no event for failures alone, so every read starts the hook.
                "AfterTool": _tools(*_GEMINI_TOOLS, "read_file", "mcp_learnboard_.*"),
            },
            timeout=10_000,
            approvals=("Start Gemini CLI in the project's root, not below it, and trust the folder.",),
            reads_comments=True,
        ),
    )
}
