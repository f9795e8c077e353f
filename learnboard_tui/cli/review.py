"""`learnboard review`."""

from __future__ import annotations

import shutil
import sys
import textwrap
from typing import TYPE_CHECKING

import click

from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.cli.common import answer, current_project, json_option, print_json, say, warn
from learnboard_tui.cli.loop import warn_of
from learnboard_tui.errors import LearnboardError, NotFoundError
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.loop.review import Item
    from learnboard_tui.loop.settling import Outcome

_QUOTES_SHOWN = 6
_JOINER = "\N{NO-BREAK SPACE}"


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def review(context: click.Context, as_json: bool) -> None:
    """Settle proposals, drafts, and look-alike, conflicting or stale entries.

    At a terminal it shows one item at a time and takes one key for each. Elsewhere it lists them.
    """
    if context.invoked_subcommand is not None:
        return
    if as_json or not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        context.invoke(list_items, as_json=as_json)
    else:
        _step_through(current_project())


@review.command("list")
@json_option
def list_items(as_json: bool) -> None:
    """List what waits, each with its key and choices."""
    items = _waiting(current_project())
    if as_json:
        print_json([item.to_json() for item in items])
        return
    for item in items:
        _show(item)
        say(f"  choices: {', '.join(choice.id for choice in item.choices)}\n")
    ending = "; `learnboard review settle KEY CHOICE` settles one."
    say(f"{counted(len(items), 'item')} to review{ending}" if items else "Nothing to review.")


@review.command("settle")
@click.argument("key")
@click.argument("choice")
@click.option("--text", help="Accept a proposal in these words.")
@json_option
def settle_item(key: str, choice: str, text: str | None, as_json: bool) -> None:
    """Settle the item KEY with one of its choices, such as accept or keep-first."""
    project = current_project()
    found = [item for item in _waiting(project) if item.key == key]
    if not found:
        raise NotFoundError(f"No item with the key {key!r} waits; `learnboard review list` shows the keys.")
    _report(_settle(project, found[0], choice, text), as_json)


@review.command("accept-all")
@json_option
def accept_proposals(as_json: bool) -> None:
    """Accept every proposal from `reflect`, as one decision."""
    from learnboard_tui.loop.settling import accept_all

    project = current_project()
    _report(_undoable(project, accept_all(project, _waiting(project))), as_json)


@review.command("undo")
@json_option
def undo_item(as_json: bool) -> None:
    """Take back the last decision made with this command; again for the one before."""
    from learnboard_tui.loop.decisions.undo_history import undo_last

    _report(undo_last(current_project()).summary, as_json)


def _waiting(project: Project) -> tuple[Item, ...]:
    from learnboard_tui.loop.review import review_items

    found = review_items(project)
    warn_of(found.missing)
    return found.items


def _settle(project: Project, item: Item, choice: str, text: str | None = None) -> str:
    from learnboard_tui.loop.settling import settle

    return _undoable(project, settle(project, item, choice, text=text))


def _undoable(project: Project, outcome: Outcome) -> str:
    from learnboard_tui.loop.decisions.undo_history import keep_for_undo

    try:
        keep_for_undo(project, outcome)
    except OSError as error:
        warn(f"This is done, but `review undo` will not know of it: {error.strerror}.")
    return outcome.summary


def _report(summary: str, as_json: bool) -> None:
    answer(as_json, {"summary": summary}, one_line(summary))


def _show(item: Item) -> None:
    say(f"{item.key}  {item.kind}: {one_line(item.reason)}")
    for number, side in enumerate(item.sides, 1):
        place = f"{number}. " if len(item.sides) > 1 else ""
        details = f" ({', '.join(side.details)})" if side.details else ""
        _say_wrapped(one_line(f"{place}{side.kind} {side.id}{details}"), indent=2)
        _say_wrapped(one_line(side.text, 2000), indent=5)
        for quote in side.quotes[-_QUOTES_SHOWN:]:
            _say_wrapped(f'{one_line(quote.source)}: "{one_line(quote.text)}"', indent=7)
        if more := len(side.quotes[:-_QUOTES_SHOWN]):
            say(f"       and {more} earlier")


def _say_wrapped(text: str, indent: int = 0) -> None:
    """Breaks lines between words for a person; a script gets one line."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for line in textwrap.wrap(text, max(width - indent, 20), break_on_hyphens=False):
        say(" " * indent + line.replace(_JOINER, " "))


def _settle_by_key(project: Project, item: Item, key: str) -> str:
    if key != "e":
        return _settle(project, item, next(choice.id for choice in item.choices if choice.key == key))
    try:
        text = click.edit(item.sides[0].text, editor=project.settings.editor or None, extension=".md")
    except click.ClickException as error:
        raise LearnboardError(error.format_message()) from None
    if text is None:
        raise LearnboardError("The text was not saved, so nothing was accepted.")
    try:
        return _settle(project, item, "accept", one_line(text))
    except LearnboardError as error:
        raise LearnboardError(f"{error} Your text was: {text}") from None


def _step_through(project: Project) -> None:
    from learnboard_tui.loop.decisions.undo_history import undo_last

    skipped: set[str] = set()
    items = _waiting(project)
    while item := next((each for each in items if each.key not in skipped), None):
        _show(item)
        labels = {choice.key: choice.label for choice in item.choices}
        if item.kind == "proposal":
            labels["e"] = "Edit, then accept"
        offered = {**labels, "s": "Skip", "u": "Undo", "q": "Quit"}
        _say_wrapped("  ".join(f"[{key}] {label}".replace(" ", _JOINER) for key, label in offered.items()))
        while (key := click.getchar().lower()) not in (*labels, "s", "u", "q", "\x1b"):
            pass
        if key in ("q", "\x1b"):
            return
        if key == "s":
            skipped.add(item.key)
            say()
            continue
        try:
            summary = undo_last(project).summary if key == "u" else _settle_by_key(project, item, key)
            say(f"{one_line(summary)}\n")
        except LearnboardError as error:
            warn(str(error))
        items = _waiting(project)
    left = f"{counted(len(skipped), 'item')} skipped." if skipped else "Nothing to review."
    say(f"{left} `learnboard review undo` takes back the last decision.")
