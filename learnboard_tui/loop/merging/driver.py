"""What git runs to merge a notebook or the rules. If this raises, nothing is written and git merges."""

from __future__ import annotations

import os

from learnboard_tui.files import write_atomic
from learnboard_tui.git import ask_git
from learnboard_tui.loop.merging.files import is_rules_file
from learnboard_tui.loop.merging.outcome import Resolution, conclude, merge_file
from learnboard_tui.notebook.markdown.encoding import open_notebook, read_all
from learnboard_tui.notebook.merging.markers import Style
from learnboard_tui.notebook.merging.merge import Versions
from learnboard_tui.notebook.merging.sides import BASE, OURS, THEIRS, UnmergeableError
from learnboard_tui.notebook.merging.text_file import merged_file, read_lines
from learnboard_tui.notebook.places import is_markdown
from learnboard_tui.project import Project

_TIMEOUT_SECONDS = 20


def drive(base: str, ours: str, theirs: str, marker_size: int, name: str) -> Resolution:
    """Merge git's three temporary files into `ours`. `name` is its path from the working directory."""
    path = os.path.abspath(name)
    # A clone's .gitattributes can name this driver for any file.
    if not (is_markdown(path) or is_rules_file(path)):
        raise UnmergeableError("It is no notebook.")
    project = Project.find(os.path.dirname(path))
    if project.opted_out:
        raise UnmergeableError(project.opted_out)
    files = [read_lines(read_bytes(each)) for each in (base, ours, theirs)]
    texts = Versions(files[BASE].lines, files[OURS].lines, files[THEIRS].lines)
    chosen = ask_git(".", "config", "--get", "merge.conflictStyle", timeout=_TIMEOUT_SECONDS) or b""
    style = Style(marker_size, shows_base=b"diff3" in chosen)
    # Git sets these in a merge, and not in a rebase or a cherry-pick.
    is_replay = not any(variable.startswith("GITHEAD_") for variable in os.environ)
    merged = merge_file(project, path, texts, style, is_replay=is_replay)
    write_atomic(ours, merged_file(merged.lines, files).encode(), durable=False)
    return conclude(project, path, merged)


def read_bytes(path: str) -> bytes:
    descriptor = open_notebook(path)
    try:
        return read_all(descriptor, path)
    finally:
        os.close(descriptor)
