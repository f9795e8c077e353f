"""Handing an entry to the user's editor, from the command line."""

from __future__ import annotations

import os
import sys
import tempfile

import click

from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.notebook.model import Change, Entry


def edit_in_editor(notebook: Notebook | Library, entry: Entry) -> Change:
    """If the result cannot be saved, the file that the user typed in is kept, and the error names it."""
    if not is_terminal(sys.stdin):
        raise LearnboardError(
            "Say what to change, such as --text or --confidence; an editor needs a terminal."
        )
    descriptor, path = tempfile.mkstemp(prefix=f"{entry.kind}-", suffix=".md")
    with open(descriptor, "wb") as file:
        file.write(f"{entry.source}\n".encode())
    try:
        click.edit(filename=path, editor=notebook.project.settings.editor or None)
        with open(path, "rb") as edited:
            typed = decode(edited.read(), "The edited text")
        if typed.problem:
            raise LearnboardError(typed.problem)
        change = notebook.replace_source(entry, typed.text)
    except (LearnboardError, click.ClickException) as error:
        raise LearnboardError(f"{error} Your text is kept in {path}") from None
    os.unlink(path)
    return change
