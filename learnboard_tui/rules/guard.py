"""Keeping agents from changing the rules that bind them. It stops a habit, and is no sandbox."""

from __future__ import annotations

import os

from learnboard_tui.rules import records
from learnboard_tui.rules.compiled import FILE_NAME, rule_files
from learnboard_tui.rules.patterns import CommandPattern, fits
from learnboard_tui.shell.calls import Calls
from learnboard_tui.shell.wrappers import program_name
from learnboard_tui.shell.writes import Writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.project import Project
    from learnboard_tui.shell.calls import Call

REFUSAL = (
    "learnboard refused this on purpose: only a person adds, changes or removes a rule. "
    "To propose one, run `learnboard rule propose TEXT --command PATTERN` (or `--path GLOB`), "
    "and it waits in the user's review. To have one changed, ask the user."
)
_CHANGES = ("add", "edit", "rm")
_SETTLINGS = ("remind", "deny", "reject-rule")
_OPTING_OUT = (("config", "set", "enabled"), ("config", "set", "skip"))
_PROGRAMS = ("learnboard", "learnboard_tui")
_GIT_CHANGES = ("git rm", "git mv", "git checkout", "git restore")


def is_rule_file(project: Project, path: str) -> bool:
    """Whether the file holds rules. Any project's counts, as a session can reach another worktree."""
    real = os.path.realpath(path)
    is_a_projects = any(
        each.lower().endswith(os.path.join(os.sep + ".learnboard", FILE_NAME)) for each in (path, real)
    )
    return is_a_projects or real == os.path.realpath(rule_files(project)["user"])


def changes_rules(project: Project, command: str, cwd: str) -> bool:
    calls, writes = Calls(command).all, Writes(command, cwd)
    if any(_runs_rule_command(project, call) for call in calls):
        return True
    folders = [os.path.dirname(path) for path in rule_files(project).values() if os.path.lexists(path)]
    given_to_git = [
        os.path.join(cwd, word)
        for call in calls
        for pattern in _GIT_CHANGES
        for word in CommandPattern(pattern).matching(call)
        if word.endswith(FILE_NAME) and "--staged" not in call.step.words
    ]
    for path in (*(write.path for write in writes.named), *given_to_git):
        folder, name = os.path.split(path)
        if is_rule_file(project, path) or path in folders or (folder in folders and fits(name, FILE_NAME)):
            return True
    return any(f"learnboard/{FILE_NAME}{mark}" in code for code, _ in writes.programs for mark in "'\"")


def _runs_rule_command(project: Project, call: Call) -> bool:
    words = next((words[1:] for words in call.forms if program_name(words[0]) in _PROGRAMS), [])
    words = words[2:] if words[:1] == ["--file"] else words
    group, action, *rest = [*(word for word in words if not word.startswith("-")), "", ""]
    settles = (group, action) == ("review", "settle") and any(word in _SETTLINGS for word in rest)
    if (group, action) == ("review", "undo"):  # The decision that it takes back may have made a rule.
        settles = any(
            row["status"] == "accepted" for row in records.read(project, records.PROPOSALS, {"status": str})
        )
    # Where learnboard is off, no rule holds.
    opts_out = (group, action) == ("project", "off") or (group, action, *rest[:1]) in _OPTING_OUT
    return "--help" not in words and (settles or opts_out or (group == "rule" and action in _CHANGES))
