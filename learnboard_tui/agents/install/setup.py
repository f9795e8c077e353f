"""Setting up a project or a user, and taking learnboard out of their clients again."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence

from learnboard_tui.agents import doubles
from learnboard_tui.agents.install import client_files, commands, git
from learnboard_tui.agents.install.clients import Client, all_clients
from learnboard_tui.agents.install.report import Report
from learnboard_tui.basics import registry
from learnboard_tui.basics.config_edit import save_setting
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.trust.keeping import let_go
from learnboard_tui.config import OPTIONS, Settings
from learnboard_tui.loop.tracking.cleaning import forget_hooks
from learnboard_tui.merging.install import install_driver, remove_driver
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project, make_private_dir


def install(
    project: Project, clients: Sequence[Client], *, warn: bool = False, preview: bool = False
) -> Report:
    """Set the project and its clients up. It is safe to repeat, and a `preview` writes nothing."""
    report = Report()
    _add_config(project, report, warn, preview)
    with report.attempt():
        _add_notebook(project, report, preview)
    _add_clients(project, clients, report, preview)
    if done := [client for client in clients if client.name in report.agents]:
        with report.attempt("New worktrees will not be set up: "):
            _prepare_worktrees(project, done, report, preview)
    if not preview:
        for checkout in _other_checkouts(project):
            client_files.add_unseen(checkout, done, report)
        registry.remember(project)
        forget_hooks(project)
    report.notes += filter(None, [project.opted_out])
    return report


def install_for_user(clients: Sequence[Client], *, preview: bool = False) -> Report:
    """Serve every project, from the user's own settings of each client. No project is touched."""
    report = Report()
    _add_clients(None, [client.for_user() for client in clients], report, preview)
    if report.agents and not preview:
        doubles.expect()
    return report


def install_in_worktree(project: Project) -> Report:
    """Give a checkout the clients that the repository's others have, in files that git does not show."""
    report, clients = Report(), _clients_in(_other_checkouts(project))
    client_files.add_unseen(project, clients, report)
    report.agents = [client.name for client in clients]
    return report


def uninstall(project: Project, clients: Sequence[Client]) -> Report:
    """Remove our hooks and our MCP server. The notebook, the ledger and the facts stay."""
    report, others = Report(), _other_checkouts(project)
    forget_hooks(project)
    for client in clients:
        with report.attempt():
            client_files.remove(project, client, report, others)
    if not _clients_in([project, *others]):
        with report.attempt():
            for path, action in git.set_hook(project, False):
                if action != "unchanged":
                    report.add(project, path, action)
            for written in remove_driver(project):
                report.add(project, *written)
            for checkout in (project, *others):
                let_go(checkout.root)
    if still := [client.title for client in clients if client_files.is_in(None, client.for_user())]:
        report.notes.append(
            f"Your own settings still have learnboard in {', '.join(still)}. `learnboard project off` ends "
            "that here, and `learnboard uninstall --user` everywhere."
        )
    return report


def uninstall_for_user(clients: Sequence[Client]) -> Report:
    """Undo `install_for_user`. Projects that were set up by themselves stay so."""
    report = Report()
    for client in clients:
        with report.attempt():
            client_files.remove(None, client.for_user(), report)
    if not any(client_files.is_in(None, client.for_user()) for client in all_clients().values()):
        with report.attempt():
            for written in remove_driver(None):
                report.add(None, *written)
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
    action = "updated" if switches else "unchanged"
    report.add(project, project.config_file, action if existed else "created")
    if warn or project.settings.mode == "warn":
        report.notes.append(
            "Warn mode: repeats are recorded, not denied. `learnboard config set mode block` ends it."
        )


def _add_notebook(project: Project, report: Report, preview: bool) -> None:
    notebook = Notebook(project)
    existed = os.path.lexists(notebook.path)
    if not existed and not preview:
        notebook.create()
    report.add(project, notebook.path, "unchanged" if existed else "created")


def _add_clients(project: Project | None, clients: Sequence[Client], report: Report, preview: bool) -> None:
    for client in clients:
        with report.attempt(f"{client.title} was not set up: "):
            client_files.add(project, client, report, preview)
    with report.attempt("Git will merge the notebook by line: "):
        for written in install_driver(project, preview=preview):
            report.add(project, *written)
    if commands.is_temporary():
        report.notes.append("This copy of learnboard runs from a cache; install it, then run init again.")


def _prepare_worktrees(project: Project, clients: Sequence[Client], report: Report, preview: bool) -> None:
    for path, action in git.set_hook(project, True, preview=preview):
        report.add(project, path, action)
        if action == "created":
            report.notes.append(
                "In .git, a merge driver merges the notebook by entry, and a hook sets up new worktrees."
            )
    if project.git_common_dir and not git.can_hook(project):
        report.notes.append(
            "Another tool manages git's hooks here. In a new worktree, run "
            "`learnboard init --worktree`; or serve them all with `learnboard init --user`."
        )
    for client in clients if project.git_common_dir else ():
        client_files.keep_folder(project, client, report, preview)


def _other_checkouts(project: Project) -> list[Project]:
    return [Project(root) for root in project.worktrees() if root != project.root]


def _clients_in(checkouts: list[Project]) -> list[Client]:
    return [each for each in all_clients().values() if any(client_files.is_in(at, each) for at in checkouts)]
