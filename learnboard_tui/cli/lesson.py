"""`learnboard lesson`."""

from __future__ import annotations

import os
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence

import click

from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.basics.text import one_line
from learnboard_tui.cli.common import confirm_at_terminal, json_option, print_json, print_table, say, warn
from learnboard_tui.cli.entries import (
    collect_values,
    complete_ids,
    current_library,
    field_option,
    find_entry,
    listed_entries,
    notebook_option,
    read_or_fail,
    report,
)
from learnboard_tui.errors import LearnboardError
from learnboard_tui.keywords.file_names import names_in
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.markdown.encoding import decode, read_bytes
from learnboard_tui.notebook.model import CONFIDENCES, USER, Change, Entry
from learnboard_tui.project import Project

# A longer id, such as a document's, would leave a terminal no room for the texts.
_WIDEST_ID = 24

_id_argument = click.argument("lesson_id", metavar="ID", shell_complete=complete_ids("lesson"))
_kind_option = click.option(
    "--kind",
    type=click.Choice(["lesson", "request", "observation"]),
    default="lesson",
    help="Work on User Requests or AI Observations instead.",
)
_confidences = click.Choice(CONFIDENCES, case_sensitive=False)
_category_option = click.option("-c", "--category", help="Such as testing or deploy.")
_confidence_option = click.option(
    "--confidence", type=_confidences, help="It is spelt as the file spells it."
)
_only_option = notebook_option("Only this notebook, such as main or user; `lesson notebooks` lists them.")
_body_option = click.option("--body", help="Details, in Markdown, below the lesson's heading or bullet.")


@click.group()
def lesson() -> None:
    """List, search and change the lessons of this project's notebooks, and your own."""


@lesson.command("list")
@click.option("-c", "--category", help="Only this category.")
@click.option("--confidence", type=_confidences, help="Only this confidence.")
@_only_option
@click.option("--user", is_flag=True, help="Only your own notebook.")
@_kind_option
@json_option
def list_(
    category: str | None, confidence: str | None, notebook: str | None, user: bool, kind: str, as_json: bool
) -> None:
    """List the lessons, notebook by notebook, in each file's order."""
    entries = listed_entries(kind, _chosen(notebook, user))
    chosen = [
        entry
        for entry in entries
        if confidence in (None, entry.confidence)
        and (not category or category.casefold() == entry.category.casefold())
    ]
    empty = f"No {kind} matches." if entries else f'No {kind}s yet. Add one: learnboard lesson add "…"'
    _print(chosen, as_json, empty)


@lesson.command()
@click.argument("query", nargs=-1, required=True)
@click.option(
    "-n", "--limit", type=click.IntRange(1), default=20, show_default=True, help="The most to show."
)
@_only_option
@_kind_option
@json_option
def search(query: tuple[str, ...], limit: int, notebook: str | None, kind: str, as_json: bool) -> None:
    """Find lessons by words in any order; typos are forgiven."""
    from learnboard_tui.notebook.search import SearchIndex

    entries = listed_entries(kind, notebook)
    positions = SearchIndex([entry.search_text for entry in entries]).search(" ".join(query))
    found = [entries[position] for position in positions[:limit]]
    _print(found, as_json, f"No {kind} matches.", is_ranked=True)


@lesson.command()
@_id_argument
@_kind_option
@json_option
def show(lesson_id: str, kind: str, as_json: bool) -> None:
    """Print one lesson whole, with your own words that it came from."""
    from learnboard_tui.learn.reflect.lessons import by_lesson, shown_instructions

    library, entry = find_entry(kind, lesson_id)
    lessons = library.read().lessons if entry.kind == "lesson" else ()
    try:
        said = by_lesson(shown_instructions(library.project), lessons).get(entry.id)
    except LearnboardError as error:
        warn(f"Without its quotes: {error}")
        said = None
    quotes, again = (said.quotes, said.said_again) if said else ((), ())
    if as_json:
        heard = {"quotes": [quote.to_json() for quote in quotes], "said_again": len(again)}
        print_json(entry.to_json() | {"file": library.path_of(entry), **heard})
        return
    if entry.shape == "row":
        say("\n".join(f"{name}: {value}" for name, value in entry.fields))
    else:
        say(entry.source)
    for quote in quotes:
        mark = ", said again" if quote in again else ""
        say(f'  {one_line(quote.source)}{mark}: "{one_line(quote.text)}"')


@lesson.command()
@click.argument("text")
@_category_option
@_confidence_option
@_body_option
@field_option
@notebook_option("Add it to this notebook, not the main one.")
@click.option("--user", is_flag=True, help="Add it to your own notebook, which holds in all your projects.")
@_kind_option
@json_option
def add(
    fields: tuple[str, ...], notebook: str | None, user: bool, kind: str, as_json: bool, **options: str | None
) -> None:
    """Add a lesson, in the file's own shape. A TEXT of - is read from stdin.

    If a lesson already says much the same, it is added all the same, and that one is named.

    \b
    learnboard lesson add "Freeze the clock in date tests" -c testing --confidence high
    """
    name = _chosen(notebook, user) or ""
    library = current_library()
    change = library.add(kind, collect_values(fields, **options), notebook=name)
    report(change, as_json)
    if change.entry:
        _note_files(library.project, change.entry)


@lesson.command()
@_id_argument
@click.argument("new_text", metavar="[TEXT]", required=False)
@click.option("--text", help="The same as giving TEXT.")
@_category_option
@_confidence_option
@click.option("--sessions", type=click.IntRange(0), help="The sessions in which it helped.")
@click.option("--date", help="Such as 2026-03-02.")
@_body_option
@field_option
@_kind_option
@json_option
def edit(
    lesson_id: str, new_text: str | None, fields: tuple[str, ...], kind: str, as_json: bool, **options: object
) -> None:
    """Change a lesson's text or fields; with none given, open it in your editor.

    \b
    learnboard lesson edit 12 --confidence confirmed
    learnboard lesson edit 12 --set "Derived from=the March outage"
    """
    values = collect_values(fields, **(options | ({} if new_text is None else {"text": new_text})))
    notebook, entry = find_entry(kind, lesson_id)
    report(notebook.edit(entry, values) if values else edit_in_editor(notebook, entry), as_json)


@lesson.command()
@_id_argument
@_kind_option
@json_option
def rm(lesson_id: str, kind: str, as_json: bool) -> None:
    """Remove a lesson. `learnboard backup restore` brings it back."""
    notebook, entry = find_entry(kind, lesson_id)
    change = notebook.remove(entry)
    report(change, as_json)
    if entry.notebook and not as_json:
        name = entry.id if change.removed_file else entry.notebook
        say(f"To bring it back: learnboard backup restore --notebook {shlex.quote(name)}")


@lesson.command()
@_id_argument
@notebook_option("Move it to this notebook, not your own.", "--to", default="user")
@json_option
def move(lesson_id: str, to: str, as_json: bool) -> None:
    """Move a lesson to your own notebook, so that it holds in all your projects.

    Its evidence and the rules that enforce it go along. `learnboard review undo` takes the move back.
    """
    from learnboard_tui.loop.decisions.moving import move_lesson, rules_of
    from learnboard_tui.loop.decisions.undo_history import keep_for_undo

    library, entry = find_entry("lesson", lesson_id)
    project = library.project
    tied = [rule.id for rule in rules_of(project, entry) if rule.scope != USER]
    if tied and library.name_for(to) == USER:
        confirm_at_terminal(f"Rule {', '.join(tied)} will leave this project and bind all of yours. Move?")
    outcome = move_lesson(project, entry, to)
    keep_for_undo(project, outcome)
    report(Change(outcome.summary, library.read().find("lesson", outcome.id)), as_json)


@lesson.command()
@json_option
def notebooks(as_json: bool) -> None:
    """List the notebooks. The setting `notebooks` names more.

    \b
    learnboard config set notebooks '["docs/solutions", ".jules/*.md"]'
    learnboard config set --user notebooks claude-memory
    """
    snapshot = read_or_fail(current_library())
    counts = Counter(entry.notebook or "main" for entry in snapshot.lessons)
    if as_json:
        print_json([each._asdict() | {"lessons": counts[each.name]} for each in snapshot.notebooks])
        return
    rows = (
        (each.name, counts[each.name], each.path + ("" if each.exists else " (not there yet)"))
        for each in snapshot.notebooks
    )
    print_table(("notebook", "lessons", "path"), rows, empty="")


@lesson.command()
@_id_argument
@json_option
def used(lesson_id: str, as_json: bool) -> None:
    """Record that a lesson helped. It counts once in each session."""
    from learnboard_tui.loop.evidence import cite_lesson

    notebook, entry = find_entry("lesson", lesson_id)
    summary = cite_lesson(notebook.project, entry.id)
    counted = next((each for each in notebook.read().lessons if each.id == entry.id), entry)
    report(Change(summary, counted), as_json)


def _note_files(project: Project, entry: Entry) -> None:
    """Note the files that a lesson names, so that the briefing can tell when one has gone."""
    if not entry.is_personal and names_in(entry.search_text, project.root):
        from learnboard_tui.loop.context.gone_files import GoneFiles

        with GoneFiles(project) as files:
            files.of(entry.search_text)


def _chosen(notebook: str | None, user: bool) -> str | None:
    if user and notebook:
        raise click.UsageError("Give --user or --notebook, not both.", click.get_current_context())
    return "user" if user else notebook


def _print(entries: Sequence[Entry], as_json: bool, empty: str, *, is_ranked: bool = False) -> None:
    if as_json:
        print_json([entry.to_json() for entry in entries])
        return
    if sys.stdout.isatty() and (apart := [entry for entry in entries if len(entry.id) > _WIDEST_ID]):
        apart = list(entries) if is_ranked else apart
        if len(apart) < len(entries):
            _print([entry for entry in entries if len(entry.id) <= _WIDEST_ID], as_json, empty)
            say()
        for entry in apart:
            say(f"{one_line(entry.id)}\n    {one_line(entry.text, 200)}")
        return
    columns = [
        name
        for name in ("id", "date", "category", "confidence", "sessions", "text")
        if any(getattr(entry, name) not in (None, "") for entry in entries)
    ]
    print_table(columns, ([getattr(entry, name) for name in columns] for entry in entries), empty=empty)


def edit_in_editor(notebook: Library, entry: Entry) -> Change:
    """Hand an entry to the user's editor. If the result cannot be saved, the error names a kept copy."""
    if not is_terminal(sys.stdin):
        raise LearnboardError(
            "Say what to change, such as --text or --confidence; an editor needs a terminal."
        )
    descriptor, path = tempfile.mkstemp(prefix=f"{entry.kind}-", suffix=".md")
    with open(descriptor, "wb") as file:
        file.write(f"{entry.source}\n".encode())
    try:
        click.edit(filename=path, editor=notebook.project.settings.editor or None)
        typed = decode(read_bytes(path), "The edited text")
        if typed.problem:
            raise LearnboardError(typed.problem)
        change = notebook.replace_source(entry, typed.text)
    except (LearnboardError, click.ClickException) as error:
        raise LearnboardError(f"{error} Your text is kept in {path}") from None
    os.unlink(path)
    return change
