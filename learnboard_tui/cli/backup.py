"""`learnboard backup`."""

from __future__ import annotations

import time

import click

from learnboard_tui.basics.text import ago
from learnboard_tui.cli.common import answer, json_option, print_json, print_table
from learnboard_tui.cli.entries import completing_library, current_library, notebook_option
from learnboard_tui.errors import LearnboardError

_notebook_option = notebook_option("Those of another notebook, or of a lesson in a folder.", default="")


def _complete(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    from learnboard_tui.notebook.backups import list_backups

    try:
        notebook = completing_library(context).file(context.params.get("notebook") or "")
        return [each.id for each in list_backups(notebook) if each.id.startswith(start)]
    except (LearnboardError, OSError):
        return []


@click.group()
def backup() -> None:
    """List and restore the copies taken before each edit of the notebook."""


@backup.command("list")
@_notebook_option
@json_option
def list_(notebook: str, as_json: bool) -> None:
    """List the backups, the newest first."""
    from learnboard_tui.notebook.backups import list_backups

    backups = list_backups(current_library().file(notebook))
    if as_json:
        spelt = (time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(each.time)) for each in backups)
        print_json([{**each._asdict(), "time": when} for each, when in zip(backups, spelt, strict=True)])
        return
    rows = ((each.id, ago(time.time() - each.time), f"{each.size:,}", each.path) for each in backups)
    print_table(
        ("id", "taken", "bytes", "file"), rows, empty="No backups yet; one is taken before each edit."
    )


@backup.command()
@click.argument("backup_id", metavar="[ID]", required=False, shell_complete=_complete)
@_notebook_option
@json_option
def restore(backup_id: str | None, notebook: str, as_json: bool) -> None:
    """Put a backup in the notebook's place: by default, the newest.

    The present file is backed up first, so restoring again takes it back.
    """
    from learnboard_tui.notebook.backups import find_backup

    library = current_library()
    chosen = find_backup(library.file(notebook), backup_id)
    change = library.restore(notebook, chosen)
    answer(as_json, {"id": chosen.id, "summary": change.summary}, change.summary)
