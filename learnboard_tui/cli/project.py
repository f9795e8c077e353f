"""`learnboard project`."""

from __future__ import annotations

import os
import time

import click

from learnboard_tui.basics import opt_outs, registry
from learnboard_tui.basics.skipping import skipped_path
from learnboard_tui.basics.text import ago
from learnboard_tui.cli.common import current_project, json_option, print_json, print_table, say, warn
from learnboard_tui.errors import LearnboardError
from learnboard_tui.overview.figures import Overview, ProjectSummary
from learnboard_tui.project import Project

_INDEXING_SECONDS = 2.0
_folder = click.argument("path", default=".", type=click.Path(exists=True, file_okay=False))


@click.group()
def project() -> None:
    """The projects that you work in."""


@project.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List your projects, the most recently active first."""
    overview = Overview(current_project())
    found = [overview.figures(each) for each in overview.refresh(seconds=_INDEXING_SECONDS)]
    found.sort(key=lambda each: -each.active)
    for problem in (*overview.problems, *(f"{each.name}: {each.problem}" for each in found if each.problem)):
        warn(problem)
    if as_json:
        print_json([each.to_json() for each in found])
        return
    rows = (
        (each.name, each.running, ago(time.time() - each.active), each.denials, each.review, _where(each))
        for each in found
    )
    headers = ("project", "running", "active", "denials", "review", "folder")
    print_table(headers, rows, empty="No projects yet; run `learnboard init` in one, or `init --user`.")


@project.command()
@click.argument("path", type=click.Path())
def forget(path: str) -> None:
    """Take a project off the list until you work in it again. Nothing is deleted."""
    say(f"Forgot {registry.forget(path)}.")


@project.command()
@_folder
@click.option("--shared", is_flag=True, help="For the whole team, in the project's config.")
def off(path: str, shared: bool) -> None:
    """Keep hooks and MCP out of a project, or out of all that lies in a folder."""
    from learnboard_tui.basics.config_edit import save_setting
    from learnboard_tui.masking.purge import purge

    found = _with_clear_skip(path)
    if found.is_marked and os.path.realpath(path) not in (found.root, os.path.realpath(".")):
        raise LearnboardError(f"{path} is part of {found.root}, which can only be turned off as a whole.")
    if shared:
        say(f"learnboard is off in {found.root}; commit {save_setting(found, 'enabled', False)}.")
    else:
        folder = found.main_root if found.is_marked else os.path.realpath(path)
        save_setting(found, "skip", list(dict.fromkeys([*found.settings.skip, folder])), user=True)
        say(f"learnboard is off for you in {folder}; `learnboard project on` there undoes it.")
    purge(found, chosen=True)
    say("What was kept of its sessions is erased.")


@project.command()
@_folder
def on(path: str) -> None:
    """Undo `project off`."""
    from learnboard_tui.basics.config_edit import save_setting

    found = _with_clear_skip(path)
    places = (found.root, found.main_root, os.path.realpath(path))
    kept = [each for each in found.settings.skip if os.path.realpath(skipped_path(each)) not in places]
    if len(kept) < len(found.settings.skip):
        save_setting(found, "skip", kept or None, user=True)
    for root in dict.fromkeys((found.root, found.main_root)):
        checkout = current_project(root)
        is_off = not checkout.settings.enabled and checkout.settings.sources["enabled"] == "project"
        if is_off and os.path.isfile(checkout.config_file):
            say(f"Changed {save_setting(checkout, 'enabled', None)}.")
    found.reload_settings()
    opt_outs.drop_notes(found)
    if found.opted_out:
        raise LearnboardError(found.opted_out)
    say(f"learnboard is on in {found.root}.")


def _with_clear_skip(path: str) -> Project:
    """The project, unless its `skip` was only partly read: saving that list would lose the rest."""
    found = current_project(path)
    if file := found.settings.doubts.get("skip"):
        raise LearnboardError(f"Nothing was changed; mend `skip` in {file} first.")
    return found


def _where(summary: ProjectSummary) -> str:
    if summary.state == registry.HERE:
        return f"{summary.root} (off)" if summary.off else summary.root
    return f"{summary.root} (moved to {summary.moved_to})" if summary.moved_to else f"{summary.root} (gone)"
