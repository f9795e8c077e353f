"""What git runs to merge a notebook or the rules. If this raises, nothing is written and git merges."""

from __future__ import annotations

import os

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.git import ask_git
from learnboard_tui.errors import LearnboardError
from learnboard_tui.merging.disputes import witness_now
from learnboard_tui.merging.files import is_document, is_rules_file, notebook_files
from learnboard_tui.merging.history import FileHistory
from learnboard_tui.merging.notebook.markers import Style
from learnboard_tui.merging.notebook.merge import Versions
from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, UnmergeableError
from learnboard_tui.merging.notebook.text_file import merged_file, read_lines
from learnboard_tui.merging.occasion import Occasion, present_occasion
from learnboard_tui.merging.outcome import Resolution, conclude, merge_file
from learnboard_tui.notebook.backups import list_backups
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.markdown.encoding import open_notebook, read_all
from learnboard_tui.notebook.places import is_markdown
from learnboard_tui.project import Project

_TIMEOUT_SECONDS = 20


def drive(base: str, ours: str, theirs: str, marker_size: int, name: str) -> Resolution:
    """Merge git's three temporary files into `ours`. `name` is its path from the working directory."""
    path = os.path.abspath(name)
    project = Project.find(os.path.dirname(path))
    history = FileHistory(project, path)
    occasion = present_occasion(history, project.branch)
    shows_base = "diff3" in history.ask("config", "--get", "merge.conflictStyle")
    style = Style(marker_size, shows_base=shows_base, favoured=occasion.favoured)
    try:
        done = _by_entry(project, path, (base, ours, theirs), style, occasion)
    except LearnboardError:
        if not style.favoured:
            raise
        # The merge that git falls back on would not know of the option.
        side = "--ours" if style.favoured == OURS else "--theirs"
        if ask_git(".", "merge-file", side, "--", ours, base, theirs, timeout=_TIMEOUT_SECONDS) is None:
            raise
        return Resolution(path, changed=True)
    if done.conflicts and occasion.options:
        return done._replace(
            notes=(*done.notes, "Of the -X options, only ours and theirs apply to this file.")
        )
    return done


def _by_entry(
    project: Project, path: str, sides: tuple[str, str, str], style: Style, occasion: Occasion
) -> Resolution:
    # A clone's .gitattributes can name this driver for any file.
    if not (is_markdown(path) or is_rules_file(path)):
        raise UnmergeableError("It is no notebook.")
    if project.opted_out:
        raise UnmergeableError(project.opted_out)
    files = [read_lines(read_bytes(each)) for each in sides]
    texts = Versions(files[BASE].lines, files[OURS].lines, files[THEIRS].lines)
    merged = merge_file(project, path, texts, style, is_replay=occasion.is_replay, tips=occasion.tips)
    # The user's driver meets every repository. In an agent's folder, it still joins what needs no review.
    is_doubtful = merged.disputes or os.path.dirname(path) == project.root
    if is_doubtful and not is_document(project, path) and not _is_known_notebook(project, path, texts.ours):
        raise UnmergeableError("If it is a notebook, `learnboard resolve` merges it by entry.")
    write_atomic(sides[OURS], merged_file(merged.lines, files).encode(), durable=False)
    if occasion.is_trial:
        return Resolution(path, True, merged.conflicts)
    other_parent = "" if occasion.is_replay or occasion.is_squash else occasion.tips[-1]
    return conclude(project, path, merged, witness_now(project, other_parent) if merged.disputes else None)


def _is_known_notebook(project: Project, path: str, lines: list[str]) -> bool:
    """By more than its name: `init` took it up, learnboard has edited it, or it counts sessions or votes."""
    if project.is_set_up and path in map(os.path.realpath, notebook_files(project)):
        return True
    snapshot = FileHistory(project, path).parse(lines).snapshot
    roles = {role for entry in (*snapshot.lessons, *snapshot.suggestions) for role in entry.roles}
    return (
        {"confidence", "sessions"} <= roles
        or {"status", "votes"} <= roles
        or bool(list_backups(NotebookFile(project, path=path)))
    )


def read_bytes(path: str) -> bytes:
    descriptor = open_notebook(path)
    try:
        return read_all(descriptor, path)
    finally:
        os.close(descriptor)
