"""`learnboard tool`."""

from __future__ import annotations

import sys

import click

from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.cli.common import json_option, print_json, print_table, say, warn
from learnboard_tui.cli.entries import (
    collect_values,
    complete_ids,
    current_library,
    field_option,
    find_entry,
    listed_entries,
    read_or_fail,
    report,
)
from learnboard_tui.errors import NotFoundError
from learnboard_tui.notebook.model import FoundTool


@click.group()
def tool() -> None:
    """List the project's tools, or find them in its manifests."""


@tool.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the tools in the notebook."""
    tools = listed_entries("tool", None)
    if as_json:
        print_json([each.to_json() for each in tools])
        return
    rows = []
    for each in tools:
        notes = (value for role, value in zip(each.roles, each.values, strict=True) if value and not role)
        rows.append((each.id, each.text, each.value("version"), each.category, " · ".join(notes)))
    print_table(
        ("id", "tool", "version", "category", "notes"), rows, empty="No tools yet. Try: learnboard tool scan"
    )


@tool.command()
@click.argument("text", metavar="NAME")
@click.option("--version", help="Such as 3.12 or >=18.")
@click.option("-c", "--category", help="Such as language or framework.")
@click.option("--notes", help="What it is for, or how it is used here.")
@field_option
@json_option
def add(fields: tuple[str, ...], as_json: bool, **options: str | None) -> None:
    """Add a tool."""
    report(current_library().add("tool", collect_values(fields, **options)), as_json)


@tool.command()
@click.argument("name", shell_complete=complete_ids("tool"))
@json_option
def rm(name: str, as_json: bool) -> None:
    """Remove a tool, by its name or id."""
    notebook, entry = find_entry("tool", name)
    report(notebook.remove(entry), as_json)


@tool.command()
@click.option("-y", "--yes", is_flag=True, help="Keep what is ticked, without asking.")
@click.option("--only", multiple=True, metavar="NAME", help="Keep just this tool or host; may be repeated.")
@click.option("--dry-run", is_flag=True, help="Only show what was found.")
@json_option
def scan(yes: bool, only: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Find languages, frameworks and dependencies, and tick which to keep.

    SSH host aliases are offered unticked, as the notebook gets committed. Away from a terminal, nothing
    is written without --yes or --only.
    """
    from learnboard_tui.notebook.scan import scan_tools

    notebook = current_library()
    problems: list[str] = []
    found = scan_tools(notebook.project.root, read_or_fail(notebook, quiet=True).tools, problems=problems)
    for problem in problems:
        warn(problem)
    if only:
        found = _only(found, only)
    asks = bool(found) and is_terminal(sys.stdin) and not (yes or only or dry_run or as_json)
    if asks:
        found = _ask(found)
    elif not as_json:
        _show(found)
    writes = (asks or yes or bool(only)) and not dry_run
    change = notebook.add_tools(each for each in found if each.ticked) if writes else None
    if as_json:
        print_json([{**each._asdict(), "saved": writes and each.ticked} for each in found])
    elif found:
        say(change.summary if change else "Nothing was written; --yes keeps what is ticked.")


def _only(found: list[FoundTool], names: tuple[str, ...]) -> list[FoundTool]:
    wanted = {name.casefold() for name in names}
    if unknown := wanted - {each.name.casefold() for each in found}:
        raise NotFoundError(f"The scan did not find {min(unknown)!r}; `learnboard tool add` adds any tool.")
    return [each._replace(ticked=each.name.casefold() in wanted) for each in found]


def _ask(found: list[FoundTool]) -> list[FoundTool]:
    while True:
        _show(found)
        question = "Numbers to tick or untick (2 5-7, all, none), or Enter to save"
        answer = click.prompt(question, default="", show_default=False).strip().lower()
        if not answer:
            return found
        if answer in ("all", "none"):
            found = [each._replace(ticked=answer == "all") for each in found]
            continue
        try:
            bounds = [[int(end) for end in part.split("-")] for part in answer.replace(",", " ").split()]
        except ValueError:
            warn(f"{answer!r} is not a list of numbers.")
            continue
        for at, each in enumerate(found):
            if any(ends[0] <= at + 1 <= ends[-1] for ends in bounds):
                found[at] = each._replace(ticked=not each.ticked)


def _show(found: list[FoundTool]) -> None:
    rows = []
    for number, each in enumerate(found, 1):
        tick = "[x]" if each.ticked else "[ ]"
        rows.append((number, tick, each.name, each.version, each.category, each.state, each.origin))
    empty = "Found no manifest here. Add a tool by hand: learnboard tool add NAME"
    print_table(("#", "keep", "tool", "version", "category", "state", "from"), rows, empty=empty)
