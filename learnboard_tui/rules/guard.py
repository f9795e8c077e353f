"""Keeping agents from changing rules and accepting proposals. It stops a habit, and is no sandbox."""

from __future__ import annotations

import os

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.files import is_inside
from learnboard_tui.config import OPT_OUTS, OPTIONS, user_config_file
from learnboard_tui.errors import LearnboardError
from learnboard_tui.rules.compiled import FILE_NAME, rule_files
from learnboard_tui.rules.patterns import CommandPattern, fits
from learnboard_tui.shell.calls import Calls
from learnboard_tui.shell.wrappers import program_name
from learnboard_tui.shell.writes import Writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from learnboard_tui.project import Project
    from learnboard_tui.shell.calls import Call

    Rewrite = Callable[[str | None], str | None]

REFUSAL = (
    "learnboard refused this on purpose: only a person changes a rule, or settles a proposal or a draft. "
    "To propose a rule, run `learnboard rule propose TEXT --command PATTERN` (or `--path GLOB`), "
    "and it waits in the user's review. For the rest, ask the user."
)
STAYS_ON = (
    "learnboard refused this on purpose: it could turn learnboard off, and the user's rules with it. "
    "Only a person does that, so ask the user. `learnboard config set NAME VALUE` changes any other setting."
)
_CHANGES = ("add", "edit", "rm")
# The choices of review that only tidy what is stored. Any other, or one in a variable, is the person's.
_TIDYING = ("keep-first", "keep-second", "keep-both", "merge", "confirm", "invalidate", "remove")
_OPTING_OUT = (("config", "set", "enabled"), ("config", "set", "skip"), ("config", "set", "history"))
_PROGRAMS = ("learnboard", "learnboard_tui")
_GIT_CHANGES = ("git rm", "git mv", "git checkout", "git restore")


def is_rule_file(project: Project, path: str) -> bool:
    """Whether the file holds rules. Any project's counts, as a session can reach another worktree."""
    real = os.path.realpath(path)
    is_a_projects = any(
        each.lower().endswith(os.path.join(os.sep + ".learnboard", FILE_NAME)) for each in (path, real)
    )
    return is_a_projects or real == os.path.realpath(rule_files(project)["user"])


def changes_rules(project: Project, line: Calls, cwd: str) -> bool:
    calls, writes = line.all, Writes(line.text, cwd)
    if any(_runs_persons_command(call) for call in calls):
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


def turns_off(project: Project, line: Calls, rewrites: list[tuple[str, Rewrite | None]]) -> bool:
    """Whether a call removes the hooks, or gives a config an opt-out. `rewrites` are by path."""
    if any(CommandPattern(f"{name} uninstall").matching(call) for name in _PROGRAMS for call in line.all):
        return True
    for config in {os.path.realpath(path) for path in (*project.config_files, user_config_file())}:
        changes = [rewrite for path, rewrite in rewrites if os.path.realpath(path) == config]
        if changes and _may_opt_out(config, changes):
            return True
    return _takes_hooks(project, line, rewrites)


def _takes_hooks(project: Project, line: Calls, rewrites: list[tuple[str, Rewrite | None]]) -> bool:
    """Whether it deletes a client's file of hooks, or is seen to take ours from it or to disable all."""
    deletes = any(CommandPattern("rm").matching(call) for call in line.all)
    for file in {os.path.join(project.root, profile.hooks_file) for profile in PROFILES.values()}:
        for path, rewrite in rewrites:
            if not (is_inside(file, path) or fits(path, file)) or not _has_hooks(before := read_text(file)):
                continue
            try:
                after = rewrite(before) if rewrite else before
            except LearnboardError:
                continue
            if (deletes and not rewrite) or not _has_hooks(after or ""):
                return True
    return False


def _has_hooks(settings: str) -> bool:
    return "learnboard-hook" in settings and '"disableAllHooks":true' not in "".join(settings.split())


def _may_opt_out(config: str, changes: list[Rewrite | None]) -> bool:
    before = read_text(config)
    after: str | None = before
    for rewrite in changes:
        if rewrite is None:
            return True
        try:
            after = rewrite(after)
        except LearnboardError:
            return False  # The edit does not apply, and the client will say so.
    return bool(_opt_outs(after or "") - _opt_outs(before))


def _opt_outs(config: str) -> set[str]:
    """A config's opt-outs as the hook would read them, misspelt ones included."""
    from learnboard_tui.basics.config_reading import understand

    table, _, meant = understand(config.encode(errors="replace"), OPTIONS, OPT_OUTS)
    skip = table.get("skip", [])
    found = {*map(str, skip if isinstance(skip, list) else [skip]), *meant.get("skip", [])}
    if "enabled" in meant or table.get("enabled") is False:
        found.add("enabled")
    return found


def _runs_persons_command(call: Call) -> bool:
    words = next((words[1:] for words in call.forms if program_name(words[0]) in _PROGRAMS), [])
    words = words[2:] if words[:1] == ["--file"] else words
    # After an option, it may be that option's value.
    if any(
        word == "--help" and not before.startswith("-")
        for before, word in zip(["", *words], words, strict=False)
    ):
        return False
    plain = [word for word in words if not word.startswith("-")]
    group, action, *rest = [*plain, "", ""]
    is_tidying = action == "settle" and len(plain) == 4 and "--text" not in words and plain[3] in _TIDYING
    settles = group == "review" and action not in ("", "list") and not is_tidying
    # It would send the person's words to another provider.
    opens_client = group == "reflect" and any(word.startswith("--with") for word in words)
    # Where learnboard is off, no rule holds. Without history, the kept sessions are erased.
    opts_out = (group, action) == ("project", "off") or (group, action, *rest[:1]) in _OPTING_OUT
    return settles or opens_client or opts_out or (group == "rule" and action in _CHANGES)
