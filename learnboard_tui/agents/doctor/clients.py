"""Whether each client is set up, approved and working.

A cloned repository can commit any command in these files, so only the commands that this installation
would write are ever run.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from learnboard_tui.agents.doctor.trials import TrialError, try_hook, try_server
from learnboard_tui.agents.install import client_files, commands, git
from learnboard_tui.agents.install.clients import Client, ClientFiles, all_clients
from learnboard_tui.agents.install.report import Finding
from learnboard_tui.agents.install.settings_file import SettingsFile
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.project import Project

_REINSTALL = "Install learnboard again, then run `learnboard init`."
_PROGRAM = re.compile(r"""([^'";]+)['"]?,? "?-I\b""")


def examine_clients(project: Project, *, user_only: bool = False) -> Iterator[Finding]:
    tried: dict[tuple[str, ...], Finding] = {}
    absent, by_project = [], False
    for client in all_clients().values():
        users = client.for_user()
        # In the home folder, a project's files can be the user's.
        is_same = os.path.normpath(os.path.join(project.root, client.hooks_file)) == users.hooks_file
        levels = [users] if user_only or is_same else [client, users]
        found, faults = _installed(project, levels)
        yield from faults
        if found:
            yield from _examine(project, found, tried)
            by_project |= not found[-1][0].is_user
        elif not faults:
            absent.append(levels[0])
    if is_older := not user_only and git.has_first_hook(project):
        detail = "The post-checkout hook of an earlier learnboard is in the way of Git LFS."
        yield Finding("Worktrees", "warning", detail, "Run `learnboard init`.")
    if len(absent) == len(all_clients()):
        where, flag = ("your own settings", " --user") if user_only else ("this project", "")
        yield Finding("Agents", "problem", f"No agent is set up in {where}.", f"Run `learnboard init{flag}`.")
        return
    for client in absent:
        if client.is_present(project):
            yield Finding(client.title, "warning", "It is on this machine, but not set up.", client.run_init)
    if by_project and git.can_hook(project) and not (is_older or git.is_hooked(project)):
        yield Finding("Worktrees", "warning", "A new worktree would not be set up.", "Run `learnboard init`.")


def _installed(
    project: Project, levels: list[Client]
) -> tuple[list[tuple[Client, ClientFiles]], list[Finding]]:
    """The levels that have our hooks, each with its files, and those that cannot be read."""
    found, faults = [], []
    for client in levels:
        try:
            for root in client.hook_roots(project):
                if client.hooks_format(root, client.hooks_file).hooks():
                    found.append((client, ClientFiles(client.server_root(project), client, hooks_root=root)))
                    break
        except (LearnboardError, OSError) as error:
            faults.append(Finding(client.title, "problem", explain(error), client.run_init))
    return found, faults


def _examine(
    project: Project, found: list[tuple[Client, ClientFiles]], tried: dict[tuple[str, ...], Finding]
) -> Iterator[Finding]:
    """The hooks at each level, and the server, which at either level serves both."""
    for client, files in found:
        yield _hooks(client, files.hooks.hooks())
    for client, files in [each for each in found if each[1].servers.server()] or found[:1]:
        yield _server(client, files.servers, tried)
    yield from dict.fromkeys(
        finding for client, files in found for finding in _switches(project, client, files)
    )


def _hooks(client: Client, hooks: list[tuple[str, str, str]]) -> Finding:
    subject = _subject(client, "hooks")
    ours = client.own_commands()
    if foreign := [command for _, _, command in hooks if command not in ours]:
        program = _PROGRAM.search(foreign[0][:2000])
        return _foreign(subject, client, program[1].strip() if program else "")
    installed = [(event, tools) for event, tools, _ in hooks]
    wrong = [event for event, tools in client.events.items() if installed.count((event, tools)) != 1]
    if wrong:
        detail = f"Missing, changed or doubled in {client.hooks_file}: {', '.join(wrong)}."
        return Finding(subject, "problem", detail, client.run_init)
    try:
        seconds = min(try_hook(client.name, command) for command in {command for _, _, command in hooks})
    except (TrialError, OSError) as error:
        return Finding(subject, "problem", explain(error), _REINSTALL)
    return Finding(
        subject, "ok", f"A first edit passed and its repeat was denied; {seconds * 1000:.0f} ms a call."
    )


def _server(client: Client, file: SettingsFile, tried: dict[tuple[str, ...], Finding]) -> Finding:
    subject = _subject(client, "MCP")
    command = file.server()
    if command is None:
        remedy = client_files.would_hide(file) or client.run_init
        return Finding(subject, "problem", f"The server is not in {client.servers_file}.", remedy)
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
        return Finding(subject, "problem", f"The command calls {program}, which is gone.", client.run_init)
    detail = "The command was edited or comes from another installation, so it was not tried."
    return Finding(subject, "problem", detail, client.run_init)


def _switches(project: Project, client: Client, files: ClientFiles) -> Iterator[Finding]:
    if files.hooks.has_comments and not client.reads_comments:
        detail = f"{client.hooks_file} has comments, so the client skips the whole file."
        yield Finding(client.title, "problem", detail, "Remove the comments.")
    yield from client.switches(project, files)


def _subject(client: Client, part: str) -> str:
    return f"{client.title} {part}{' (user)' if client.is_user else ''}"
