"""What makes a rule unusable, or useless."""

from __future__ import annotations

import os

from learnboard_tui.rules.model import RuleError, Trigger
from learnboard_tui.rules.moments import MOMENTS
from learnboard_tui.rules.patterns import CommandPattern
from learnboard_tui.secrets import refuse_evident_secrets, refuse_secrets

MAX_TEXT = 1000
_MAX_PATTERN = 200
_REGEX_SIGNS = ("\\s", "\\b", "\\w", "\\d", ".+", "(?", "[^")


def require_usable(trigger: Trigger, *, is_stored: bool = False) -> None:
    if len([part for part in (trigger.command, trigger.at, trigger.path) if part]) != 1:
        raise RuleError("A rule needs either a command or a path, or a moment in `at`; give just one.")
    if trigger.at and trigger.at not in MOMENTS:
        raise RuleError(f"There is no moment {trigger.at[:40]!r}; use one of {', '.join(MOMENTS)}.")
    if trigger.requires and trigger.path:
        raise RuleError("`requires` goes with a command or a moment; name the one that has to wait.")
    if trigger.edited and trigger.path:
        raise RuleError("`edited` goes with a command or a moment; for the edit itself, `path` is enough.")
    if trigger.adds and not trigger.path:
        raise RuleError("`adds` goes with a path; for any file, give the path '**'.")
    for key, value in trigger.to_json().items():
        if len(value) > _MAX_PATTERN:
            raise RuleError(f"`{key}` is over {_MAX_PATTERN} characters; shorten it.")
        if not value.replace("\t", " ").isprintable():
            raise RuleError(f"`{key}` holds a line break or a control character; keep it to one line.")
    refuse = refuse_evident_secrets if is_stored else refuse_secrets
    refuse(*trigger.values)
    if reason := _never_matches(trigger):
        raise RuleError(f"It can never match: {reason}.")


def _never_matches(trigger: Trigger) -> str:
    for text in filter(None, (trigger.command, *trigger.checks)):
        pattern = CommandPattern(text)
        if text.startswith("^") or text.endswith("$") or any(sign in text for sign in _REGEX_SIGNS):
            return f"`{text}` reads as a regular expression; write plain words, with * for any text"
        if not pattern.is_one_command or not pattern.words:
            return f"`{text}` is not one command; leave out pipes, redirects and `&&`"
        if pattern.words[0].startswith("-") or "=" in pattern.words[0] or " " in pattern.words[0]:
            return f"`{text}` does not start with a program; put its name, or *, first"
    if set(trigger.checks) & set(trigger.commands):
        return "the command would wait for itself; name another check"
    path = trigger.path or trigger.edited
    if "\\" in path or path.startswith(("^", "!")) or path.endswith("$"):
        return f"`{path}` is not a glob; write it with /, * and **"
    if ".." in path.split("/") or (path and not path.strip("./")):
        return f"`{path}` names no file; write it from the project's root, or '**' for any file"
    return ""


def doubt_about(trigger: Trigger, root: str) -> str:
    """Why a usable trigger probably matches nothing in this project; "" if it may well."""
    glob = trigger.path or trigger.edited
    folder, has_folder, _ = glob.partition("*")[0].partition("{")[0].rpartition("/")
    if not has_folder or "/" not in glob.rstrip("/") or not folder:
        return ""
    if os.path.isdir(os.path.join(root, os.path.expanduser(folder))):
        return ""
    return f"there is no folder {folder}"
