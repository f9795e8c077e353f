"""`learnboard reflect`."""

from __future__ import annotations

import sys

import click

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.decoding import text_of
from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.cli.common import answer, current_project, json_option, say
from learnboard_tui.errors import LearnboardError, UsageError


@click.group(invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="Also what was reflected on before.")
@click.option("--page", type=click.IntRange(1), default=1, help="This page of the reading.")
@click.option("--with", "client", type=click.Choice(list(PROFILES)), help="Open this client on the task.")
@json_option
@click.pass_context
def reflect(context: click.Context, everything: bool, page: int, client: str | None, as_json: bool) -> None:
    """Have an agent find what you keep saying, and propose it as lessons.

    It prints a task for an agent, and what you typed in past sessions. Tell yours to run it.
    """
    if context.invoked_subcommand is not None:
        return
    if client:
        if as_json or page > 1:
            raise UsageError("--with opens a client; it takes no --json or --page.")
        context.exit(_open(client, everything))
    from learnboard_tui.learn.reflect.pages import show_page

    shown = show_page(current_project(), page, everything=everything)
    answer(as_json, shown.to_json(), shown.text)


@reflect.command()
@click.option("--read", "receipts", default="", metavar="RECEIPTS", help="Of the pages read in a sandbox.")
@json_option
@click.pass_context
def propose(context: click.Context, receipts: str, as_json: bool) -> None:
    """Check a JSON list of proposals from standard input, and put them in review."""
    from learnboard_tui.learn.reflect import proposing

    listing = "" if is_terminal(sys.stdin) else text_of(sys.stdin.buffer.read(4 * proposing.MAX_INPUT + 1))
    report = proposing.propose(current_project(), listing, receipts)
    answer(as_json, report.to_json(), report.text)
    context.exit(1 if report.is_all_refused else 0)


def _open(client: str, everything: bool) -> int:
    from learnboard_tui.basics.client_opening import open_client, opening_command
    from learnboard_tui.learn.reflect.offer import disclosure, opening_prompt
    from learnboard_tui.sessions.store import Sessions

    project, prompt = current_project(), opening_prompt(everything)
    opening_command(client, prompt)  # A missing client is named before any reading or question.
    Sessions(project).refresh()
    say(disclosure(project, client, everything))
    # The client's screen would cover that sentence at once.
    if is_terminal(sys.stdin) and not click.confirm("Open it?", default=True):
        raise LearnboardError("Nothing was sent.")
    return open_client(client, prompt, project.root)
