"""Where rules are kept, and the parsed copy that the hook reads. It imports nothing more on most calls."""

from __future__ import annotations

import os

from learnboard_tui.basics.cache import cached
from learnboard_tui.basics.folders import user_dir
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    RowValues = tuple[str, str, str, bytes]


FILE_NAME = "rules.toml"
SHOWN = "rule:"
"""Starts the keys, in a session's state, of what the rules have told it."""

COMMAND = "command"
CHECK = "check"
TESTS = "tests"
PATH = "path"
FINISH = "finish"
WORK = "work"
"""The rule needs to know which files the session edits."""
NOTICE = "notice"
"""No rule: its `text` is for the user."""


class Row:
    """One way in which a call may concern a rule, so that most calls need not load the rule."""

    def __init__(self, kind: str, text: str, other_text: str, packed: bytes) -> None:
        self.kind = kind
        self.text = text
        """What the call must hold, as with the next."""
        self.other_text = other_text
        self.packed = packed
        """The rule itself."""


def rule_files(project: Project) -> dict[str, str]:
    """The file of each scope. A worktree with no rules of its own uses the main one's."""
    own = os.path.join(project.state_dir, FILE_NAME)
    if not os.path.lexists(own) and os.path.lexists(main := project.committed_files(FILE_NAME)[0]):
        own = main
    return {
        "project": own,
        "user": os.path.join(project.data_dir if project.is_sandbox else user_dir("config"), FILE_NAME),
    }


def private_folder(project: Project) -> str:
    """The folder for what is private about the rules. All worktrees share it."""
    return os.path.join(project.data_dir, "rules", project.shared_key)


def last_good_file(project: Project) -> str:
    return os.path.join(private_folder(project), f"last-good-{project.worktree_key}.json")


def cached_rows(project: Project, compile_rows: Callable[[Project], list[RowValues]]) -> list[Row]:
    """The rules in force, compiled again only when a rule file, or learnboard itself, has changed."""
    stamps = [_stamp(path) for path in (*rule_files(project).values(), last_good_file(project))]
    if not any(stamps):
        return []
    slot = os.path.join(project.cache_dir, "rules", f"compiled-{project.worktree_key[:2]}")
    return [Row(*values) for values in cached(slot, stamps, lambda: compile_rows(project))]


def unquoted(command: str) -> str:
    """The line as a row's texts are looked for in it."""
    line = command.replace("\\\n", "").replace("\\", "").replace("'", "").replace('"', "")
    if not command:
        return line
    from learnboard_tui.shell.dialects import may_involve_windows

    if not may_involve_windows(command):
        return line
    from learnboard_tui.shell.programs import flattened

    # Such a line need not spell its commands as the rule does.
    forms = [words for step in flattened(command) for words in (step.words, step.typed, *step.synonyms)]
    return " ".join([line, *(word for words in forms for word in words)])


def _stamp(path: str) -> tuple[int, ...]:
    """A file's stamp that also changes when it becomes unreadable, or its time is set back."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_dev, status.st_size, status.st_mtime_ns, status.st_ctime_ns
