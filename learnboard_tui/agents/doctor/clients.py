"""Whether each client is set up, approved and working.

A cloned repository can commit any command in these files, so only the commands that this installation
would write are ever run.
"""

from __future__ import annotations

import os
import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path

from learnboard_tui.agents.doctor.finding import Finding
from learnboard_tui.agents.doctor.hook_trial import try_hook
from learnboard_tui.agents.doctor.scratch import TrialError
from learnboard_tui.agents.doctor.server_trial import try_server
from learnboard_tui.agents.install import commands
from learnboard_tui.agents.install.clients import CLIENTS, Client
from learnboard_tui.agents.install.jsonc import Document
from learnboard_tui.agents.install.settings_file import SERVER, ClientFiles
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.project import Project

_REINSTALL = "Install learnboard again, then run `learnboard init`."


def examine_clients(project: Project) -> Iterator[Finding]:
    tried: dict[tuple[str, ...], Finding] = {}
    absent = []
    for client in CLIENTS.values():
        try:
            files = ClientFiles(project.root, client)
            hooks, server = files.hooks.hooks(), files.servers.server()
        except (LearnboardError, OSError) as error:
            yield Finding(client.title, "problem", explain(error), _run_init(client))
            continue
        if not hooks and not server:
            absent.append(client)
            continue
        yield _hooks(client, hooks)
        yield _server(client, server, tried)
        yield from _switches(project, client, files)
    if len(absent) == len(CLIENTS):
        yield Finding("Agents", "problem", "No agent is set up in this project.", "Run `learnboard init`.")
        return
    for client in absent:
        if client.is_present(project):
            yield Finding(
                client.title, "warning", "It is on this machine, but not set up.", _run_init(client)
            )


def _hooks(client: Client, hooks: list[tuple[str, str, str]]) -> Finding:
    subject = f"{client.title} hooks"
    ours = {commands.hook_command(client.name, portable=portable) for portable in (False, True)}
    if foreign := [command for _, _, command in hooks if command not in ours]:
        return _foreign(subject, client, _program_of(foreign[0]))
    installed = [(event, tools) for event, tools, _ in hooks]
    if wrong := [event for event, tools in client.events.items() if installed.count((event, tools)) != 1]:
        detail = f"Missing, changed or doubled in {client.hooks_file}: {', '.join(wrong)}."
        return Finding(subject, "problem", detail, _run_init(client))
    try:
        seconds = min(try_hook(client.name, command) for command in {command for _, _, command in hooks})
    except (TrialError, OSError) as error:
        return Finding(subject, "problem", explain(error), _REINSTALL)
    return Finding(
        subject, "ok", f"A first edit passed and its repeat was denied; {seconds * 1000:.0f} ms a call."
    )


def _server(client: Client, command: list[str] | None, tried: dict[tuple[str, ...], Finding]) -> Finding:
    subject = f"{client.title} MCP"
    if command is None:
        return Finding(subject, "problem", f"The server is not in {client.servers_file}.", _run_init(client))
    if command not in (commands.server_command(), commands.server_command(portable=True)):
        return _foreign(subject, client, command[0])
    if (key := tuple(command)) not in tried:
        try:
            tried[key] = Finding("", "ok", f"A fact was remembered and found; {try_server(command)} tools.")
        except (TrialError, OSError) as error:
            tried[key] = Finding("", "problem", explain(error), _REINSTALL)
    return tried[key]._replace(subject=subject)


def _foreign(subject: str, client: Client, program: str) -> Finding:
    if os.path.isabs(program) and not os.path.exists(program):
        return Finding(subject, "problem", f"The command calls {program}, which is gone.", _run_init(client))
    detail = "The command was edited or comes from another installation, so it was not tried."
    return Finding(subject, "problem", detail, _run_init(client))


def _switches(project: Project, client: Client, files: ClientFiles) -> Iterator[Finding]:
    """Settings and missing approvals with which the client skips what is installed."""
    if files.hooks.document.has_comments and not client.reads_comments:
        detail = f"{client.hooks_file} has comments, so the client skips the whole file."
        yield Finding(client.title, "problem", detail, "Remove the comments.")
    folder = f".{client.name}"
    nearest_first = (
        files.hooks.path,
        Path(project.root, folder, "settings.json"),
        Path.home() / folder / "settings.json",
    )
    tables = [(path, _json_table(Path(path))) for path in nearest_first]
    for path, table in tables:
        config = table.get("hooksConfig")
        enabled = config.get("enabled") if isinstance(config, dict) else None
        if table.get("disableAllHooks") is True or enabled is False:
            yield Finding(
                client.title, "problem", f"Hooks are switched off in {path}.", "Switch them on there."
            )
        if "disableAllHooks" in table or enabled is not None:
            break
    refused = files.hooks.document.value.get("disabledMcpjsonServers")
    if isinstance(refused, list) and SERVER in refused:
        remedy = f"Take it out of disabledMcpjsonServers in {client.hooks_file}."
        yield Finding(client.title, "warning", "The MCP server was declined.", remedy)
    if client.name == "codex" and not _codex_has_approvals(files.hooks.path):
        yield Finding(
            client.title, "warning", "No approval of these hooks is on record.", client.approvals[0]
        )


def _codex_has_approvals(hooks_file: str) -> bool:
    config = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        return any(
            hooks_file in key for key in tomllib.loads(config.read_text("utf-8-sig"))["hooks"]["state"]
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _json_table(path: Path) -> dict[str, object]:
    try:
        value = Document(path.read_text("utf-8")).value if path.is_file() else None
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _program_of(command: str) -> str:
    try:
        return shlex.split(command)[0]
    except ValueError:
        return ""


def _run_init(client: Client) -> str:
    return f"Run `learnboard init --agent {client.name}`."
