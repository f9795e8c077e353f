"""What git runs to merge a notebook or the rules. If this raises, nothing is written and git merges."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
from typing import NamedTuple

import psutil

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.git import git_says
from learnboard_tui.errors import LearnboardError
from learnboard_tui.merging.disputes import witness_now
from learnboard_tui.merging.files import is_rules_file, notebook_files
from learnboard_tui.merging.history import FileHistory
from learnboard_tui.merging.notebook.markers import Style
from learnboard_tui.merging.notebook.merge import Versions
from learnboard_tui.merging.notebook.sides import (
    BASE,
    OURS,
    THEIRS,
    UnmergeableError,
    merged_file,
    read_lines,
)
from learnboard_tui.merging.outcome import Resolution, conclude, merge_file
from learnboard_tui.notebook.backups import list_backups
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.markdown.encoding import read_bytes
from learnboard_tui.notebook.places import is_markdown
from learnboard_tui.project import Project

_SIDES = {"ours": OURS, "theirs": THEIRS}
_TAKES_A_VALUE = ("-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env")
_STRATEGY_OPTION = re.compile(r"\0(?:-[efinqsvx]*X\0?|--strategy-option[=\0])([^\0]+)")


class MergeOccasion(NamedTuple):
    """The git command that a merge of one file is a part of."""

    command: str = ""
    options: tuple[str, ...] = ()
    """What was given with `-X`."""
    tips: tuple[str, ...] = ()
    """Our commit, and then those that are being brought in."""
    is_replay: bool = False
    """A rebase, a cherry-pick, a revert or a stash, which apply one commit's change."""
    is_squash: bool = False

    @property
    def favoured(self) -> int | None:
        return next((_SIDES[each] for each in reversed(self.options) if each in _SIDES), None)

    @property
    def is_trial(self) -> bool:
        """Whether the result is only shown."""
        return self.command in ("merge-tree", "show", "log", "diff-tree", "range-diff")


def present_occasion(history: FileHistory, branch: str) -> MergeOccasion:
    """Why git is merging. It tells a driver nothing of that, so its command line and files are read."""
    command, *words = _git_arguments() or [""]
    if command == "merge":
        words[:0] = shlex.split(history.ask("config", "--get", f"branch.{branch}.mergeOptions"))
    options = _STRATEGY_OPTION.findall("\0".join(["", *words]))
    named = [word for word in words if not word.startswith("-")]
    folder = history.ask("rev-parse", "--absolute-git-dir")
    tips = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    is_replay = not tips
    # After `--continue`, only git's files know how the command began.
    if command == "rebase":
        options += re.findall(r"--([^\s'\"]+)", read_text(f"{folder}/rebase-merge/strategy_opts"))
        tips = read_text(f"{folder}/rebase-merge/orig-head").split()
    elif command in ("cherry-pick", "revert"):
        options += re.findall(r"strategy-option = (\S+)", read_text(f"{folder}/sequencer/opts"))
        if command == "cherry-pick":
            tips = re.findall(r"(?m)^pick (\w+)", read_text(f"{folder}/sequencer/todo")) or named
    elif command == "stash":
        tips = [f"stash@{{{word}}}" if word.isdigit() else word for word in named[1:]] or ["refs/stash"]
    return MergeOccasion(command, tuple(options), ("HEAD", *tips), is_replay, "--squash" in words)


def _git_arguments() -> list[str]:
    """The arguments of the nearest git above this process, from its subcommand on."""
    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            if parent.name().removesuffix(".exe") == "git":
                words = parent.cmdline()[1:]
                while words and words[0].startswith("-"):
                    del words[: 2 if words[0] in _TAKES_A_VALUE else 1]
                return words
    return []


def drive(base: str, ours: str, theirs: str, marker_size: int, name: str) -> Resolution:
    """Merge git's three temporary files into `ours`. `name` is its path from the working directory."""
    path = os.path.abspath(name)
    project = Project.find(os.path.dirname(path))
    history = FileHistory(project, path)
    occasion = present_occasion(history, project.branch)
    shows_base = "diff3" in history.ask("config", "--get", "merge.conflictStyle")
    style = Style(marker_size, shows_base=shows_base, favoured=occasion.favoured)
    try:
        done = _by_entry(history, (base, ours, theirs), style, occasion)
    except LearnboardError:
        if not style.favoured:
            raise
        # The merge that git falls back on would not know of the option.
        side = "--ours" if style.favoured == OURS else "--theirs"
        if git_says(".", "merge-file", side, "--", ours, base, theirs) is None:
            raise
        return Resolution(path, changed=True)
    if done.conflicts and occasion.options:
        note = "Of the -X options, only ours and theirs apply to this file."
        return done._replace(notes=(*done.notes, note))
    return done


def _by_entry(
    history: FileHistory, sides: tuple[str, ...], style: Style, occasion: MergeOccasion
) -> Resolution:
    project, path = history.project, history.path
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
    if is_doubtful and not history.is_document and not _is_known_notebook(history, texts.ours):
        raise UnmergeableError("If it is a notebook, `learnboard resolve` merges it by entry.")
    write_atomic(sides[OURS], merged_file(merged.lines, files).encode(), durable=False)
    if occasion.is_trial:
        return Resolution(path, True, merged.conflicts)
    other_parent = "" if occasion.is_replay or occasion.is_squash else occasion.tips[-1]
    return conclude(project, path, merged, witness_now(project, other_parent) if merged.disputes else None)


def _is_known_notebook(history: FileHistory, lines: list[str]) -> bool:
    """Whether it is surely one: `init` took it up, we have edited it, or it counts sessions or votes."""
    project, path = history.project, history.path
    if project.is_set_up and path in map(os.path.realpath, notebook_files(project)):
        return True
    snapshot = history.parse(lines).snapshot
    roles = {role for entry in (*snapshot.lessons, *snapshot.suggestions) for role in entry.roles}
    has_counts = {"confidence", "sessions"} <= roles or {"status", "votes"} <= roles
    return has_counts or bool(list_backups(NotebookFile(project, path=path)))
