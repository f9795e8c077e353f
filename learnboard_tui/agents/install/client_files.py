"""Putting one client's entries into its files and taking them out. Without a project, they are the user's."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from learnboard_tui.agents.install import commands, git, lookup
from learnboard_tui.agents.install.clients import Client, ClientFiles, all_clients
from learnboard_tui.agents.install.report import FileChange, Report
from learnboard_tui.agents.install.settings_file import SERVER, SettingsFile
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project

_PLACEHOLDER = ".gitkeep"
_PLACEHOLDER_TEXT = b"learnboard: in a worktree without this folder, the agent loads no hooks.\n"


def is_in(project: Project | None, client: Client) -> bool:
    """Whether this very checkout has our hooks. A server says nothing, as clients can share its file."""
    try:
        return bool(client.hooks_format(project.root if project else "", client.hooks_file).hooks())
    except (LearnboardError, OSError):
        return False


def add(project: Project | None, client: Client, report: Report, preview: bool) -> None:
    files = _opened(project, client)
    owners = {file: Project(file.root) for file in files.each if project}
    # A committed file must serve the whole team, so it names no path if it can do without.
    portable = [
        file for file, owner in owners.items() if commands.is_on_path() and git.is_tracked(owner, file.name)
    ]
    _fill(files, client, portable)
    if hidden := would_hide(files.servers):
        files.each.remove(files.servers)
        report.notes.append(f"{client.title} has no MCP server here. {hidden}")
    for file in files.each:
        if file.is_changed:
            file.check()
    for file in files.each:
        action = _action(file)
        if file.is_changed and not preview:
            file.save()
        # A file of the user's may hold keys.
        is_shown = preview and (project or not file.existed)
        report.add(project, file.path, action, file.text if is_shown else None)
        if file in owners and file not in portable and git.could_be_committed(owners[file], file.name):
            if file.existed:
                report.notes.append(
                    f"{file.name} names a path on this machine; leave that out of your commits."
                )
            elif not preview:
                git.set_excluded(owners[file], file.name, True)
    report.agents.append(client.name)
    report.approvals += client.approvals


def add_unseen(checkout: Project, clients: Sequence[Client], report: Report) -> None:
    """Write only this checkout's files that git ignores, so that it stays as clean as it was."""
    for client in clients:
        with report.attempt(f"{client.title} was not set up in {checkout.root}: "):
            files = _opened(checkout, client)
            _fill(files, client, [])
            for file in files.each:
                is_due = file.root == checkout.root and file.is_changed and not would_hide(file)
                if is_due and not git.could_be_committed(checkout, file.name):
                    file.save()
                    report.files.append(FileChange(file.path, _action(file)))
            if client.needs_folder:
                Path(checkout.root, client.needs_folder).mkdir(exist_ok=True)


def remove(project: Project | None, client: Client, report: Report, others: Sequence[Project] = ()) -> None:
    """Take our entries out. In the `others`, a committed file is left to its branch."""
    earlier, checkouts = len(report.files), (project, *others)
    sharers = [
        each for each in all_clients().values() if each != client and each.servers_file == client.servers_file
    ]
    keeps_server = any(is_in(checkout, each) for checkout in checkouts for each in sharers)
    if project:
        _remove_placeholder(project, client, report)
    for checkout in checkouts:
        root = checkout.root if checkout else ""
        files = ClientFiles(root, client)
        files.hooks.remove_hooks()
        if not keeps_server:
            files.servers.remove_server()
        if client.other_servers_file not in ("", files.servers.name):
            files.each.append(client.servers_format(root, client.other_servers_file))
        for file in files.each:
            if file.name == client.other_servers_file:
                file.remove_server()
            if not file.is_changed or (
                checkout and checkout in others and git.is_tracked(checkout, file.name)
            ):
                continue
            file.save()
            report.add(project, file.path, "updated" if os.path.exists(file.path) else "removed")
            if checkout:
                git.set_excluded(checkout, file.name, False)
    if len(report.files) > earlier:
        report.agents.append(client.name)


def keep_folder(project: Project, client: Client, report: Report, preview: bool) -> None:
    """Have git itself make the folder that a client needs, as it runs no git hook in its own worktrees."""
    name = f"{client.needs_folder}/{_PLACEHOLDER}"
    path = os.path.join(project.root, name)
    if client.needs_folder and not git.is_tracked(project, client.needs_folder) and not os.path.lexists(path):
        if not preview:
            write_atomic(path, _PLACEHOLDER_TEXT)
        report.add(project, path, "created")
        report.notes.append(f"Commit {name}, and {client.title} loads its hooks in every worktree.")


def would_hide(servers: SettingsFile) -> str:
    """Why this file must not be created, and what to do instead; empty if it may be."""
    if servers.existed:
        return ""
    for client in all_clients().values():
        if client.other_servers_file and client.servers_file == servers.name:
            theirs = lookup.setting(os.path.join(servers.root, client.other_servers_file), "mcpServers")
            has_others = isinstance(theirs, dict) and theirs.keys() - {SERVER}
            if has_others and client.is_present(Project(servers.root)):
                return (
                    f"A new {servers.name} would hide {client.other_servers_file} from {client.title}. Move "
                    f"it to {servers.name} and run `learnboard init`, or run `learnboard init --user`."
                )
    return ""


def _remove_placeholder(project: Project, client: Client, report: Report) -> None:
    path = Path(project.root, client.needs_folder, _PLACEHOLDER)
    if client.needs_folder and path.is_file() and path.read_bytes().strip() == _PLACEHOLDER_TEXT.strip():
        path.unlink()
        report.add(project, str(path), "removed")


def _opened(project: Project | None, client: Client) -> ClientFiles:
    if project is None:
        return ClientFiles("", client)
    return ClientFiles(project.root, client, hooks_root=client.hook_roots(project)[0])


def _fill(files: ClientFiles, client: Client, portable: Sequence[SettingsFile]) -> None:
    if files.hooks.has_comments and not client.reads_comments:
        raise files.hooks.refusal("has comments, with which the client skips the whole file")
    command = client.hook_command(portable=files.hooks in portable)
    # A teammate on Windows wrote that one, and it works here too.
    shared = commands.shared_command(client.name)
    if any(shared in hook for hook in files.hooks.hooks()):
        command = shared
    files.hooks.add_hooks(client.events, command, client.timeout)
    server = commands.server_command(portable=files.servers in portable)
    files.servers.add_server(server, variables=client.server_variables)


def _action(file: SettingsFile) -> str:
    if not file.is_changed:
        return "unchanged"
    return "updated" if file.existed else "created"
