"""`learnboard suggestion`."""

from __future__ import annotations

import click

from learnboard_tui.cli.common import json_option, print_json, print_table
from learnboard_tui.cli.entries import (
    collect_values,
    complete_ids,
    current_library,
    field_option,
    find_entry,
    listed_entries,
    notebook_option,
    report,
)
from learnboard_tui.notebook.model import STATUSES
from learnboard_tui.notebook.stats import vote_label

_id_argument = click.argument("suggestion_id", metavar="ID", shell_complete=complete_ids("suggestion"))


@click.group()
def suggestion() -> None:
    """List suggestions and vote on them; an accepted one is a guideline."""


@suggestion.command("list")
@click.option("--status", type=click.Choice(STATUSES), help="Only these.")
@notebook_option("Only this notebook.")
@json_option
def list_(status: str | None, notebook: str | None, as_json: bool) -> None:
    """List the suggestions, with their status and votes."""
    chosen = [each for each in listed_entries("suggestion", notebook) if status in (None, each.status)]
    if as_json:
        print_json([each.to_json() for each in chosen])
        return
    rows = ((each.id, each.status, vote_label(each.votes, each.vote_form), each.text) for each in chosen)
    advice = 'No suggestions yet. Add one: learnboard suggestion add "…"'
    empty = f"No suggestion is {status}." if status else advice
    print_table(("id", "status", "votes", "text"), rows, empty=empty)


@suggestion.command()
@click.argument("text")
@field_option
@json_option
def add(text: str, fields: tuple[str, ...], as_json: bool) -> None:
    """Add a pending suggestion. A TEXT of - is read from stdin."""
    report(current_library().add("suggestion", collect_values(fields, text=text)), as_json)


@suggestion.command()
@_id_argument
@click.argument("direction", type=click.Choice(["up", "down"]))
@json_option
def vote(suggestion_id: str, direction: str, as_json: bool) -> None:
    """Vote on a suggestion.

    It is accepted when its votes reach the setting accept_at, or 4 where the file votes from 1 to 5.
    """
    notebook, entry = find_entry("suggestion", suggestion_id)
    report(notebook.vote(entry, 1 if direction == "up" else -1), as_json)


@suggestion.command()
@_id_argument
@json_option
def accept(suggestion_id: str, as_json: bool) -> None:
    """Make a suggestion a guideline, whatever its votes."""
    notebook, entry = find_entry("suggestion", suggestion_id)
    report(notebook.accept(entry), as_json)


@suggestion.command()
@_id_argument
@json_option
def reject(suggestion_id: str, as_json: bool) -> None:
    """Reject a suggestion. It stays in the file, so that it is not made again."""
    notebook, entry = find_entry("suggestion", suggestion_id)
    report(notebook.reject(entry), as_json)


@suggestion.command()
@_id_argument
@json_option
def rm(suggestion_id: str, as_json: bool) -> None:
    """Remove a suggestion from the file."""
    notebook, entry = find_entry("suggestion", suggestion_id)
    report(notebook.remove(entry), as_json)
