"""`learnboard init`, `uninstall`, `doctor` and `completion`."""

from __future__ import annotations

import dataclasses
import functools
import os
import sys
from typing import TYPE_CHECKING

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from learnboard_tui.agents.clients import base
from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.cli.common import confirm_at_terminal, current_project, json_option, print_json, say, warn
from learnboard_tui.cli.learn import learn_after_init, offer_reflect
from learnboard_tui.errors import UsageError
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.agents.install.clients import Client
    from learnboard_tui.agents.install.report import Report

_agent_option = functools.partial(
    click.option, "--agent", "agents", type=click.Choice(base.CLIENTS), multiple=True
)
_user_option = functools.partial(click.option, "--user", "for_user", is_flag=True)
_MARKS = {"ok": "ok     ", "warning": "warning", "problem": "PROBLEM"}
_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@_agent_option(help="A client to set up; may be repeated. By default, those found on this machine.")
@_user_option(help="Set up every project at once, in your own settings of each client.")
@click.option("--warn", "warn_only", is_flag=True, help="Record repeated fixes, but deny none.")
@click.option("--print", "preview", is_flag=True, help="Show what would be written, and write nothing.")
@click.option("--worktree", is_flag=True, help="Only give this worktree the agents that the others have.")
@json_option
def init(
    agents: tuple[str, ...], warn_only: bool, preview: bool, as_json: bool, for_user: bool, worktree: bool
) -> int:
    """Set this project up: the notebook, and your agents' hooks and MCP server.

    Whatever else is in the agents' settings is kept, and it is safe to run again.
    It ends with a quick `learn`.
    """
    from learnboard_tui.agents.install import setup

    project = current_project()
    if worktree:
        if agents or for_user or warn_only or preview:
            raise UsageError("--worktree follows the other checkouts; give it no option but --json.")
        return _show(project, _in_worktree(project), as_json)
    if for_user and warn_only:
        raise UsageError("--warn is for one project; for all, run `learnboard config set --user mode warn`.")
    found = [client for client in _named(base.CLIENTS) if client.is_present(project)]
    clients = _named(agents) or found or _named(("claude",))
    if not agents and len(found) > 1 and is_terminal(sys.stdin) and not (preview or as_json):
        clients = [client for client in found if click.confirm(f"Set up {client.title}?", True, err=True)]
    if warn_only and not preview:
        _confirm_lifting_denials(project)
    if for_user:
        report = setup.install_for_user(clients, preview=preview)
    else:
        report = setup.install(project, clients, warn=warn_only, preview=preview)
    if not agents and not found:
        report.notes.append("No agent was found, so Claude Code is assumed; --agent names another.")
    report.notes += _history_notice(project)
    learns = not preview and not project.opted_out and (not for_user or project.is_marked)
    where = None if for_user else project
    if as_json:
        learned = learn_after_init(project, quiet=True) if learns else None
        return _show(where, report, as_json, learned=learned)
    status = _show(where, report, as_json, "would be " if preview else "")
    if learns:
        learn_after_init(project, quiet=False)
    if report.agents and not preview:
        say("\nNext:")
        for approval in report.approvals:
            say(f"  {approval}")
        say("  `learnboard doctor` checks the setup, and `learnboard` opens the board.")
    if learns:
        offer_reflect(project)
    return status


@click.command()
@_agent_option(help="Only this client; may be repeated.")
@_user_option(help="Undo `init --user`, and leave the projects as they are.")
@json_option
def uninstall(agents: tuple[str, ...], as_json: bool, for_user: bool) -> int:
    """Take learnboard out of this project's agents. The notebook, ledger and facts stay."""
    from learnboard_tui.agents.install import setup

    project, clients = None if for_user else current_project(), _named(agents or base.CLIENTS)
    report = setup.uninstall(project, clients) if project else setup.uninstall_for_user(clients)
    if report.files:
        report.notes.append("The notebook, the ledger and the facts were kept.")
    elif not report.problems:
        report.notes.append("There was nothing to remove.")
    return _show(project, report, as_json)


@click.command()
@_user_option(help="Only what `init --user` set up, and nothing of this project.")
@json_option
def doctor(as_json: bool, for_user: bool) -> int:
    """Try the installed hooks and MCP server, check the stores, and name a remedy for each fault.

    The trials run in a scratch project. The exit code is 1 if there is a problem.
    """
    from learnboard_tui.agents.doctor.examine import examine

    findings = examine(current_project(), user_only=for_user)
    problems = sum(finding.status == "problem" for finding in findings)
    if as_json:
        print_json({"ok": not problems, "findings": [finding._asdict() for finding in findings]})
        return 1 if problems else 0
    width = max(len(finding.subject) for finding in findings)
    for finding in findings:
        say(f"{_MARKS[finding.status]}  {finding.subject:<{width}}  {one_line(finding.detail)}")
        if finding.remedy:
            say(f"{'':<{width + 9}}  → {one_line(finding.remedy)}")
    say(f"\n{counted(problems, 'problem')}." if problems else "\nNo problems.")
    return 1 if problems else 0


def _named(agents: tuple[str, ...]) -> list[Client]:
    from learnboard_tui.agents.install.clients import all_clients

    return [all_clients()[name] for name in dict.fromkeys(agents)]


def _in_worktree(project: Project) -> Report:
    from learnboard_tui.agents.install.setup import install_in_worktree

    report = install_in_worktree(project)
    if not report.agents:
        report.problems.append("No other checkout of this repository is set up; run `learnboard init`.")
    elif not report.files:
        report.notes.append("There was nothing to add.")
    return report


def _history_notice(project: Project) -> list[str]:
    from learnboard_tui.sessions.keeping.homes import Homes
    from learnboard_tui.sessions.scope import reads_history

    if not reads_history(project):
        return []
    folders = ", ".join(filter(os.path.isdir, Homes().folders.values())) or "none so far"
    return [
        f"learnboard keeps the talk and commands of your agents' sessions ({one_line(folders)}) on this "
        "machine, masked, also after a client deletes them. "
        "To turn that off: `learnboard config set --user history false`."
    ]


def _confirm_lifting_denials(project: Project) -> None:
    """Ask a person, or `init --warn` would be an agent's way around a denial."""
    with Ledger(project) as ledger:
        if project.settings.mode == "block" and ledger.dead_ends(1):
            confirm_at_terminal("In warn mode, a fix that already failed is no longer denied. Switch?")


def _show(project: Project | None, report: Report, as_json: bool, tense: str = "", **more: object) -> int:
    if as_json:
        root = project.root if project else os.path.expanduser("~")
        print_json({"root": root, **dataclasses.asdict(report), **more})
    else:
        say(f"In {one_line(project.root)}:" if project else "For all your projects:")
        for file in report.files:
            say(f"  {tense}{file.action:<9}  {one_line(file.path)}")
        for file in report.files:
            if file.content is not None:
                say(f"\n--- {file.path}\n{file.content.rstrip()}")
        for note in report.notes:
            say(note)
    for problem in report.problems:
        warn(problem)
    return 1 if report.problems else 0


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script for tab completion.

    \b
    bash:  eval "$(learnboard completion bash)"    in ~/.bashrc
    zsh:   eval "$(learnboard completion zsh)"     in ~/.zshrc
    fish:  learnboard completion fish > ~/.config/fish/completions/learnboard.fish
    """
    click.echo(_SHELLS[shell](context.find_root().command, {}, "learnboard", "_LEARNBOARD_COMPLETE").source())
