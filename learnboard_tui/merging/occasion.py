"""Why git is merging. It tells a driver nothing of that, so its command line and its state files are read."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

import psutil

from learnboard_tui.merging.history import FileHistory
from learnboard_tui.merging.notebook.sides import OURS, THEIRS

_SIDES = {"ours": OURS, "theirs": THEIRS}
_TAKES_A_VALUE = ("-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env")
_STRATEGY_OPTION = re.compile(r"\0(?:-[efinqsvx]*X\0?|--strategy-option[=\0])([^\0]+)")


class Occasion(NamedTuple):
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


def present_occasion(history: FileHistory, branch: str) -> Occasion:
    command, *words = _git_arguments() or [""]
    if command == "merge":
        words[:0] = shlex.split(history.ask("config", "--get", f"branch.{branch}.mergeOptions"))
    options = _STRATEGY_OPTION.findall("\0".join(["", *words]))
    named = [word for word in words if not word.startswith("-")]
    folder = Path(history.ask("rev-parse", "--absolute-git-dir").removesuffix("\n"))
    tips = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    is_replay = not tips
    # After `--continue`, only git's files know how the command began.
    if command == "rebase":
        options += re.findall(r"--([^\s'\"]+)", _read(folder / "rebase-merge/strategy_opts"))
        tips = _read(folder / "rebase-merge/orig-head").split()
    elif command in ("cherry-pick", "revert"):
        options += re.findall(r"strategy-option = (\S+)", _read(folder / "sequencer/opts"))
        if command == "cherry-pick":
            tips = re.findall(r"(?m)^pick (\w+)", _read(folder / "sequencer/todo")) or named
    elif command == "stash":
        tips = [f"stash@{{{word}}}" if word.isdigit() else word for word in named[1:]] or ["refs/stash"]
    return Occasion(command, tuple(options), ("HEAD", *tips), is_replay, "--squash" in words)


def _git_arguments() -> list[str]:
    """Those of the nearest git above this process, from its subcommand on."""
    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            if parent.name().removesuffix(".exe") == "git":
                words = parent.cmdline()[1:]
                while words and words[0].startswith("-"):
                    del words[: 2 if words[0] in _TAKES_A_VALUE else 1]
                return words
    return []


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() else ""
