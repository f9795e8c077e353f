"""The one table of agent clients. The hook reads it on every call, so it holds only data."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Profile:
    """What we know of a client. Its payloads and its transcripts each have a parser elsewhere."""

    name: str
    """Also its command, and its package in `agents.clients`."""
    title: str
    home: tuple[str, str, str]
    """The variable that moves its home, what that stands for by default, and the folder below it."""
    transcripts: str
    """Their folder, from `data_home` if it has one, else from `home`."""
    data_home: tuple[str, str, str] | None = None
    resume: str
    """The command that takes a session's id."""
    prompt_option = ""
    """What stands before an opening prompt, for a session that stays interactive."""
    instructions: tuple[str, ...]
    """The files of a project that it loads by itself. Of `A|B` it loads the first that is there."""
    fallback_instructions: tuple[str, ...] = ()
    """Those that it loads where there is none of the others."""
    user_instructions: tuple[str, ...] = ()
    """Those in its home."""
    instruction_limit: tuple[str, int] | None = None
    """The setting for the bytes of them that it loads, and its default."""
    settings: tuple[str, ...] = ()
    """A project's files that can change all that. Its home has files of the same names."""
    resumes_with_briefing = False
    """Whether a resumed session still holds what the hook said at its start."""
    follows_imports = False
    hooks_file: str
    """From a project's root, as are the next two."""
    servers_file: str
    other_servers_file = ""
    """One that it reads only where `servers_file` is absent, and that a new `servers_file` would hide."""
    needs_folder = ""
    """A folder without which it loads no hooks in a worktree."""
    reads_comments = False
    can_be_sent_back = True
    """Whether a hook can make the agent go on at the end of a turn."""
    shows_messages = False
    """Whether a hook can show the user a line, as `systemMessage`."""
    tells_of_grants = False
    """Whether we hear when the user grants a permission."""
    subagents_stand_alone = False
    """Whether its subagents are threads that are resumed and counted by themselves."""
    has_database = False
    """Whether it keeps its sessions in a database, and not in a file each."""
    events: Mapping[str, str]
    """Each hook event, with the tools that start the hook; "" for an event without tools."""
    timeout = 10
    """In the client's own unit."""
    approvals: tuple[str, ...]
    """What is left for the user to do after `init`."""
    user_approvals: tuple[str, ...] = ()
    """The same after `init --user`, if that is more than a restart."""


def _events(*without_tools: str, **with_tools: str) -> dict[str, str]:
    """A client's events with their matchers, anchored so that `Write` does not match `TodoWrite`."""
    return dict.fromkeys(without_tools, "") | {event: f"^({tools})$" for event, tools in with_tools.items()}


_SESSION_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", "Stop", "SessionEnd")


class _Claude(Profile):
    name = "claude"
    title = "Claude Code"
    home = ("CLAUDE_CONFIG_DIR", ".claude", "")
    transcripts = "projects"
    resume = "claude --resume"
    instructions = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    fallback_instructions = ("AGENTS.md",)
    user_instructions = ("CLAUDE.md",)
    settings = (".claude/settings.local.json", ".claude/settings.json")
    resumes_with_briefing = True
    follows_imports = True
    hooks_file = ".claude/settings.local.json"
    servers_file = ".mcp.json"
    shows_messages = True
    events = _events(
        *_SESSION_EVENTS,
        "SubagentStop",
        "PermissionRequest",
        "Interrupt",
        "StopFailure",
        PreToolUse="Edit|MultiEdit|Write|Bash|PowerShell|Monitor|NotebookEdit",
        PostToolUse="Edit|MultiEdit|Write|Bash|PowerShell|NotebookEdit|mcp__learnboard__.*",
        PostToolUseFailure="Bash|PowerShell|Read",
    )
    approvals = ("Start Claude Code again, trust the folder, and accept the learnboard MCP server.",)


class _Codex(Profile):
    name = "codex"
    title = "Codex"
    home = ("CODEX_HOME", ".codex", "")
    transcripts = "sessions"
    resume = "codex resume"
    instructions = user_instructions = ("AGENTS.override.md|AGENTS.md",)
    instruction_limit = ("project_doc_max_bytes", 32 * 1024)
    settings = (".codex/config.toml",)
    resumes_with_briefing = True
    hooks_file = ".codex/hooks.json"
    servers_file = ".codex/config.toml"
    needs_folder = ".codex"
    shows_messages = True
    subagents_stand_alone = True
    events = _events(
        *_SESSION_EVENTS,
        "PermissionRequest",
        "Interrupt",
        PreToolUse="apply_patch|Bash|request_user_input",
        PostToolUse="apply_patch|Bash|mcp__learnboard__.*",
    )
    _APPROVE = "approve the hooks in /hooks. Until then `codex exec` skips them without a warning."
    approvals = (f"Start Codex, trust the folder, then {_APPROVE}",)
    user_approvals = (f"Start Codex, then {_APPROVE}",)


class _Gemini(Profile):
    name = "gemini"
    title = "Gemini CLI"
    home = ("GEMINI_CLI_HOME", "", ".gemini")
    transcripts = "tmp"
    resume = "gemini --resume"
    prompt_option = "-i"
    instructions = ("GEMINI.md",)
    user_instructions = ("GEMINI.md",)
    settings = (".gemini/settings.json",)
    follows_imports = True
    hooks_file = servers_file = ".gemini/settings.json"
    reads_comments = True
    shows_messages = True
    events = _events(
        "SessionStart",
        "BeforeAgent",
        "AfterAgent",
        "Notification",
        "SessionEnd",
        BeforeTool="replace|write_file|run_shell_command|ask_user",
        # It has no event for failures alone, so every read starts the hook.
        AfterTool="replace|write_file|run_shell_command|read_file|mcp_learnboard_.*",
    )
    timeout = 10_000
    approvals = ("Start Gemini CLI in the project's root, not below it, and trust the folder.",)


class _Copilot(Profile):
    name = "copilot"
    title = "Copilot CLI"
    home = ("COPILOT_HOME", ".copilot", "")
    transcripts = "session-state"
    resume = "copilot --resume"
    prompt_option = "-i"
    instructions = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
    hooks_file = ".github/hooks/learnboard.json"
    servers_file = ".mcp.json"
    other_servers_file = ".github/mcp.json"
    tells_of_grants = True
    events = _events(
        *_SESSION_EVENTS,
        "PreCompact",
        "Notification",
        PreToolUse="Edit|Write|Bash|powershell|AskUserQuestion|ask_user",
        PostToolUse="Edit|Write|Bash|powershell|read_bash|read_powershell|learnboard-.*",
        PostToolUseFailure="Read",
    )
    approvals = (
        "Start Copilot CLI, and trust the folder for future sessions. Until then `copilot -p` skips the "
        "hooks without a warning.",
    )


class _OpenCode(Profile):
    name = "opencode"
    title = "OpenCode"
    home = ("XDG_CONFIG_HOME", ".config", "opencode")
    transcripts = ""
    data_home = ("XDG_DATA_HOME", ".local/share", "opencode")
    resume = "opencode --session"
    prompt_option = "--prompt"
    instructions = ("AGENTS.md",)
    fallback_instructions = ("CLAUDE.md",)
    user_instructions = ("AGENTS.md",)
    settings = ("opencode.json", "opencode.jsonc")
    hooks_file = servers_file = ".opencode/plugins/learnboard.js"
    can_be_sent_back = False
    tells_of_grants = True
    has_database = True
    events = _events("the plugin's code")
    timeout = 10_000
    approvals = ("Start OpenCode again.",)


PROFILES: dict[str, Profile] = {each.name: each() for each in (_Claude, _Codex, _Gemini, _Copilot, _OpenCode)}


def client_home(client: str) -> str:
    """The folder of the user's settings for a client."""
    return _folder(*PROFILES[client].home, "", None)


def transcripts_folder(client: str, home: str | None = None) -> str:
    """Where a client keeps its sessions. With `home` for the user's, no variable counts."""
    profile = PROFILES[client]
    return _folder(*(profile.data_home or profile.home), profile.transcripts, home)


def _folder(variable: str, default: str, below: str, inner: str, home: str | None) -> str:
    named = "" if home else os.environ.get(variable, "")
    top = os.path.expanduser(named or os.path.join(home or "~", default))
    return os.path.abspath(os.path.join(top, below, inner))
