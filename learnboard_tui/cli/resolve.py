"""`learnboard resolve`, and the command that git runs as its merge driver."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import click

from learnboard_tui.basics.text import one_line
from learnboard_tui.cli.common import current_project, json_option, print_json, say, warn
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.shell.posix import quote

if TYPE_CHECKING:
    from learnboard_tui.merging.outcome import Resolution


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@json_option
def resolve(files: tuple[str, ...], as_json: bool) -> int:
    """Settle git's conflict markers in the notebooks and the rules, by entry.

    Both sides' entries are kept, counts add up, and a doubled id is renumbered, also after a merge that
    left no markers. What you typed in the file stays. The exit code is 1 if a conflict is left.
    """
    from learnboard_tui.merging.resolve import files_to_resolve, resolve_file

    project = current_project()
    done, problems = [], []
    for path in [os.path.abspath(each) for each in files] or files_to_resolve(project):
        try:
            done.append(resolve_file(project, path))
        except (LearnboardError, OSError) as error:
            problems.append(f"{os.path.relpath(path)} is as it was: {explain(error)}")
    if as_json:
        print_json({"files": [each.to_json() for each in done], "problems": problems})
    else:
        _show(done, is_all=not problems)
    for problem in problems:
        warn(problem)
    return 1 if problems or any(each.conflicts for each in done) else 0


@click.command("merge-driver", hidden=True)
@click.argument("base")
@click.argument("ours")
@click.argument("theirs")
@click.argument("marker_size", type=click.IntRange(1, 1000))
@click.argument("name")
def merge_driver(base: str, ours: str, theirs: str, marker_size: int, name: str) -> None:
    """Merge a file for git. Git's settings hold this command line, so it must never change."""
    from learnboard_tui.merging.driver import drive
    from learnboard_tui.merging.install import CONFLICT, MERGED

    try:
        done = drive(base, ours, theirs, marker_size, name)
    except (LearnboardError, OSError) as error:
        raise LearnboardError(f"Git merges {name} by line. {explain(error)}") from None
    # With no line end, which on Windows the shell would take for a part of the word.
    click.echo(CONFLICT if done.conflicts else MERGED, nl=False)
    for note in done.notes:
        warn(f"{name}: {note}")


def _show(done: list[Resolution], *, is_all: bool) -> None:
    for each in done:
        if each.changed or each.conflicts:
            say(f"{'Not finished' if each.conflicts else 'Resolved'}: {one_line(os.path.relpath(each.path))}")
        for note in each.notes:
            say(f"  {one_line(note)}")
    ready = [quote(os.path.relpath(each.path)) for each in done if each.is_unmerged and not each.conflicts]
    if ready:
        say(f"Next: git add {one_line(' '.join(ready))}")
    elif is_all and not any(each.changed or each.conflicts for each in done):
        say("There is nothing to resolve.")
