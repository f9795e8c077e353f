"""What the lesson, suggestion and tool commands share."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from learnboard_tui.basics.decoding import text_of
from learnboard_tui.basics.text import one_line
from learnboard_tui.cli.common import current_project, given_file, print_json, say, warn
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import Change, Entry, Snapshot
from learnboard_tui.project import Project

Command = TypeVar("Command", bound=Callable[..., Any])
Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

_PLAIN_IN_A_SHELL = dict.fromkeys(map(ord, "-._:/"))

field_option = click.option(
    "--set",
    "fields",
    multiple=True,
    metavar="NAME=VALUE",
    help="Set any other column or label; may be repeated.",
)


def _complete_notebooks(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    names = (each.name for each in completing_library(context).read().notebooks)
    return [name for name in names if name.startswith(start) and name.translate(_PLAIN_IN_A_SHELL).isalnum()]


def notebook_option(purpose: str, *flags: str, **more: Any) -> Callable[[Command], Command]:
    return click.option(
        *flags or ("--notebook",), metavar="NAME", help=purpose, shell_complete=_complete_notebooks, **more
    )


def current_library() -> Library:
    # A large notebook is many small objects and no cycles: collecting would only take time.
    if gc.isenabled():
        gc.disable()
        click.get_current_context().call_on_close(_resume_collecting)
    return Library(current_project())


def _resume_collecting() -> None:
    """Collect garbage again, but not what was made meanwhile, which the process's end frees anyway."""
    gc.freeze()
    gc.enable()


def completing_library(context: click.Context) -> Library:
    """The library during completion. No command has run, so --file is taken from what was parsed."""
    return Library(Project.find(file=context.find_root().params.get("file")))


def complete_ids(kind: str) -> Completer:
    def complete(context: click.Context, _: click.Parameter, start: str) -> list[CompletionItem]:
        entries = completing_library(context).read().entries(context.params.get("kind") or kind)
        # An id is the file's text, and goes to a shell.
        usable = (entry for entry in entries if entry.id.translate(_PLAIN_IN_A_SHELL).isalnum())
        return [
            CompletionItem(entry.id, help=one_line(entry.text, 60))
            for entry in usable
            if entry.id.startswith(start)
        ]

    return complete


def read_or_fail(notebook: Library, *, quiet: bool = False) -> Snapshot:
    """The notebooks, unless the main one cannot be read and none has more. Lesser faults go to stderr."""
    snapshot = notebook.read()
    if snapshot.problem and not snapshot.text and (given_file() or not snapshot.lessons):
        raise LearnboardError(snapshot.problem)
    for fault in () if quiet else filter(None, (snapshot.problem, *snapshot.warnings)):
        warn(fault)
    return snapshot


def listed_entries(kind: str, notebook: str | None) -> list[Entry]:
    """The entries of all notebooks or of one. With --file, that file is meant unless another is named."""
    library = current_library()
    entries = read_or_fail(library).entries(kind)
    if notebook is None and not given_file():
        return list(entries)
    name = library.name_for(notebook or "")
    return [entry for entry in entries if entry.notebook == name]


def find_entry(kind: str, wanted: str) -> tuple[Library, Entry]:
    notebook = current_library()
    return notebook, read_or_fail(notebook, quiet=True).find(kind, wanted)


def collect_values(fields: Iterable[str] = (), **options: object) -> dict[str, str]:
    """The options that were given. A text of `-` is read from stdin."""
    values = {key: str(value) for key, value in options.items() if value is not None}
    if values.get("text") == "-":
        # Enough to be over the limit, so that an endless pipe is refused like any long text.
        values["text"] = text_of(sys.stdin.buffer.read(1 << 16))
    for field in fields:
        name, equals, value = field.partition("=")
        if not equals or not name.strip():
            raise click.UsageError(f"--set takes NAME=VALUE, not {field!r}.", click.get_current_context())
        values[one_line(name)] = value
    return values


def report(change: Change, as_json: bool) -> None:
    entry = change.entry or change.before
    if as_json:
        similar = [other.to_json() for other in change.similar]
        print_json({**(entry.to_json() if entry else {}), "summary": change.summary, "similar": similar})
        return
    say(change.summary)
    for other in change.similar:
        say(f"Close to {other.kind} {other.id}: {one_line(other.text, 200)}")
