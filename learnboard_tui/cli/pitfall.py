"""`learnboard pitfall`."""

from __future__ import annotations

import time

import click

from learnboard_tui.basics.text import ago
from learnboard_tui.cli.common import (
    answer,
    confirm_at_terminal,
    current_project,
    json_option,
    print_json,
    print_table,
    say,
)
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.pitfalls.records import day


@click.group()
def pitfall() -> None:
    """What agents get wrong here again and again."""


@pitfall.command("list")
@click.option("--all", "everything", is_flag=True, help="Also the retired, faded and dismissed.")
@json_option
def list_pitfalls(everything: bool, as_json: bool) -> None:
    """List the pitfalls, most costly first."""
    found = Pitfalls(current_project()).all(everything=everything)
    if as_json:
        print_json([each.to_json() for each in found])
        return
    print_table(
        ("id", "kind", "state", "times", "sessions", "pitfall"),
        [(each.id, each.kind, each.state, each.count, len(each.sessions), each.text) for each in found],
        empty="No pitfalls. `learnboard learn` looks for them in past sessions.",
    )


@pitfall.command()
@click.argument("id")
@json_option
def show(id: str, as_json: bool) -> None:
    """Show a pitfall with each of its sightings."""
    found = Pitfalls(current_project()).get(id)
    if as_json:
        print_json(found.to_json())
        return
    say(f"{found.text}\n{found.kind}, {found.state}; {found.tally}")
    if found.first_told is not None:
        say(f"First told {day(found.first_told)}. Before: {found.before}. After: {found.after}.")
    say()
    print_table(
        ("when", "session", "command"),
        [(ago(time.time() - each.time), each.session, each.command) for each in reversed(found.sightings)],
        empty="",
    )


@pitfall.command()
@click.argument("id")
@json_option
def dismiss(id: str, as_json: bool) -> None:
    """Never tell agents of this pitfall again."""
    found = Pitfalls(current_project()).dismiss(id)
    answer(as_json, found.to_json(), f"Dismissed. `learnboard pitfall restore {found.id}` takes that back.")


@pitfall.command()
@click.argument("id")
@json_option
def restore(id: str, as_json: bool) -> None:
    """Take back a dismissal."""
    found = Pitfalls(current_project()).restore(id)
    answer(as_json, found.to_json(), f"Restored; it is {found.state}.")


@pitfall.command()
@click.argument("id")
@click.option("--rule", "as_rule", is_flag=True, help="Make it a rule that reminds, not a lesson.")
@json_option
def promote(id: str, as_rule: bool, as_json: bool) -> None:
    """Make a pitfall a lesson or a rule, which can be committed. The pitfall is then dismissed."""
    from learnboard_tui.learn.promote import to_lesson, to_rule

    project = current_project()
    if as_rule:
        confirm_at_terminal(f"Make this a rule? {Pitfalls(project).get(id).text}")
    change = to_rule(project, id) if as_rule else to_lesson(project, id)
    answer(as_json, Pitfalls(project).get(id).to_json(), change.summary)
