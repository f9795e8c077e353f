"""What every command shares: the project, `--json`, safe output and confirmation."""

from __future__ import annotations

import gc
import json
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Sequence

import click

from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.basics.text import encodable, one_line, printable
from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop.tracking.cleaning import lost_hooks, take_news
from learnboard_tui.masking.remasking import remask_once
from learnboard_tui.project import Project

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

# JSON escapes C0 controls itself, but not these, which terminals obey too.
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def given_file() -> str | None:
    """The --file that stood before the subcommand."""
    file: str | None = click.get_current_context().find_root().params.get("file")
    return file


def collect_seldom() -> None:
    """Collect garbage less often, for a command that reads a history: many small objects, few cycles."""
    gc.set_threshold(100_000)


def current_project(start: str = ".", file: str | None = None) -> Project:
    """The project that the command runs in. Problems in its settings go to stderr."""
    project = Project.find(start, file=file or given_file())
    for problem in filter(None, (*project.settings.problems, *take_news(project), lost_hooks(project))):
        warn(problem)
    if project.settings.has_opt_outs:
        from learnboard_tui.masking.purge import follow_settings

        if problem := follow_settings(project):
            warn(problem)
    remask_once(project)
    return project


def say(text: str = "") -> None:
    click.echo(printable(text))


def warn(text: str) -> None:
    click.echo(f"learnboard: {one_line(text)}", err=True)


def print_json(data: object) -> None:
    click.echo(json_bytes(data))


def answer(as_json: bool, data: object, text: str) -> None:
    """A command's result, in the form that was asked for."""
    if as_json:
        print_json(data)
    else:
        say(text)


def json_bytes(data: object) -> bytes:
    text = encodable(json.dumps(data, ensure_ascii=False, indent=2))
    if "\x7f" in text or not text.isascii():
        text = text.translate(_JSON_ESCAPES)
    # Bytes, so that the output is UTF-8 whatever the console's code page.
    return text.encode()


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str) -> None:
    """Aligned columns, or `empty` if there are no rows. On a terminal the last column is cut to fit."""
    body = [[one_line("" if cell is None else str(cell)) for cell in row] for row in rows]
    if not body:
        say(empty)
        return
    table = [[header.upper() for header in headers], *body]
    widths = [max(_width(row[column]) for row in table) for column in range(len(headers) - 1)]
    room = None
    if is_terminal(sys.stdout):
        room = shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths)
    lines = []
    for *cells, last in table:
        padded = [cell + " " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)]
        lines.append("  ".join([*padded, last if room is None else _cut(last, max(room, 30))]).rstrip())
    click.echo("\n".join(lines))


def confirm_at_terminal(question: str) -> None:
    """Ask a human. An agent's shell has no terminal, which stops its habit of lifting its own limits."""
    if not is_terminal(sys.stdin):
        raise LearnboardError("This needs a person's confirmation: run it at a terminal, or use the board.")
    if not click.confirm(printable(question), err=True):
        raise LearnboardError("Nothing was changed.")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = [char for char in text if not unicodedata.combining(char)]
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


def _cut(text: str, cells: int) -> str:
    if _width(text) <= cells:
        return text
    text = text[: cells - 1]
    while _width(text) >= cells:
        text = text[:-1]
    return text + "…"
