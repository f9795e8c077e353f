"""Setting a project up, and taking learnboard out of its clients again."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from learnboard_tui.agents.install import commands, git
from learnboard_tui.agents.install.clients import Client
from learnboard_tui.agents.install.settings_file import ClientFiles, SettingsFile
from learnboard_tui.config_edit import save_setting
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.files import write_atomic
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project, make_private_dir
from learnboard_tui.settings import OPTIONS, Settings


@dataclass
class FileChange:
    """One file that setting up or removing changes, and how."""

    path: str
    """From the project's root."""
    action: str
    """created, updated, removed or unchanged."""
    content: str | None = None
    """In a preview of a client's file: what it would hold."""


@dataclass
class Report:
    """An account of what setting up or removing did, and what is left for the user."""

    agents: list[str] = field(default_factory=list)
    files: list[FileChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    approvals: list[str] = field(default_factory=list)
    """What the user still has to do in the clients."""
    problems: list[str] = field(default_factory=list)
    """Why a client or the notebook was left out. The rest was done."""


def install(
    project: Project, clients: Sequence[Client], *, warn: bool = False, preview: bool = False
) -> Report:
    """Safe to repeat. A `preview` writes nothing."""
    report = Report()
    _add_config(project, report, warn, preview)
    try:
        _add_notebook(project, report, preview)
    except (LearnboardError, OSError) as error:
        report.problems.append(explain(error))
    for client in clients:
        try:
            _add_client(project, client, report, preview)
        except (LearnboardError, OSError) as error:
            report.problems.append(f"{client.title} was not set up: {explain(error)}")
    if commands.is_temporary():
        report.notes.append("This copy of learnboard runs from a cache; install it, then run init again.")
    return report


def uninstall(project: Project, clients: Sequence[Client]) -> Report:
    """Remove our hooks and our MCP server. The notebook, the ledger and the facts stay."""
    report = Report()
    for client in clients:
        try:
            files = ClientFiles(project.root, client)
            files.hooks.remove_hooks()
            files.servers.remove_server()
            changed = [file for file in files.each if file.is_changed]
            for file in changed:
                file.save()
                git.set_excluded(project, file.name, False)
                report.files.append(
                    FileChange(file.name, "updated" if os.path.exists(file.path) else "removed")
                )
            report.agents += [client.name] if changed else []
        except (LearnboardError, OSError) as error:
            report.problems.append(explain(error))
    return report


def config_template() -> str:
    """Every setting that a project may have, commented out at its default."""
    lines = [
        "# learnboard's settings for this project; this file may be committed.",
        "# `learnboard config` shows those in force.",
    ]
    defaults = Settings()
    for name, option in OPTIONS.items():
        default = getattr(defaults, name)
        if not option.user_only and not isinstance(default, dict):
            choices = f": {' or '.join(option.choices)}" if option.choices else ""
            lines += ["", f"# {option.purpose}{choices}.", f"# {name} = {json.dumps(default)}"]
    return "\n".join(lines) + "\n"


def _add_config(project: Project, report: Report, warn: bool, preview: bool) -> None:
    existed = os.path.lexists(project.config_file)
    switches = warn and (project.settings.mode, project.settings.sources.get("mode")) != ("warn", "project")
    if not preview:
        make_private_dir(project.state_dir)
        make_private_dir(project.shared_dir)
        if not existed:
            write_atomic(project.config_file, config_template().encode())
        if switches:
            save_setting(project, "mode", "warn")
    action = "created" if not existed else "updated" if switches else "unchanged"
    report.files.append(FileChange(_relative(project, project.config_file), action))
    if warn or project.settings.mode == "warn":
        report.notes.append(
            "Warn mode: repeats are recorded, not denied. `learnboard config set mode block` ends it."
        )


def _add_notebook(project: Project, report: Report, preview: bool) -> None:
    notebook = Notebook(project)
    existed = os.path.lexists(notebook.path)
    if not existed and not preview:
        notebook.create()
    report.files.append(FileChange(_relative(project, notebook.path), "unchanged" if existed else "created"))


def _add_client(project: Project, client: Client, report: Report, preview: bool) -> None:
    files = ClientFiles(project.root, client)
    if files.hooks.document.has_comments and not client.reads_comments:
        raise files.hooks.refusal("has comments, with which the client skips the whole file")
    # A committed file must serve the whole team, so it names no path if it can do without.
    portable = {
        file.name: commands.is_on_path() and git.is_tracked(project, file.name) for file in files.each
    }
    files.hooks.add_hooks(client, commands.hook_command(client.name, portable=portable[files.hooks.name]))
    files.servers.add_server(commands.server_command(portable=portable[files.servers.name]))
    for file in files.each:
        action = "unchanged" if not file.is_changed else "updated" if file.existed else "created"
        if file.is_changed and not preview:
            file.save()
        report.files.append(FileChange(file.name, action, file.text if preview else None))
        if not portable[file.name] and git.could_be_committed(project, file.name):
            _keep_private(project, file, report, preview)
    report.agents.append(client.name)
    report.approvals += client.approvals


def _keep_private(project: Project, file: SettingsFile, report: Report, preview: bool) -> None:
    if file.existed:
        report.notes.append(f"{file.name} names a path on this machine; leave that out of your commits.")
    elif not preview:
        git.set_excluded(project, file.name, True)


def _relative(project: Project, path: str) -> str:
    return path.removeprefix(project.root + os.sep).replace(os.sep, "/")
