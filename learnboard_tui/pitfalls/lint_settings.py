"""Whether a linter's settings have a rule off. They come in many formats, so they are read as text."""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.pitfalls.past import Past

_FILES = r"(?i)lintrc|golangci|flake8|(?:lint|biome|ruff|rubocop|pyproject|tox)\.|setup\.cfg|cargo\.toml"
_LEVEL = r"""["']?\s*[:=][\s\[{-]*(?:["']?(?:level|Enabled)["']?\s*[:=]\s*)?["']?(\w+)"""
_OFF, _ON = {"off", "0", "false", "allow", "null"}, {"error", "warn", "1", "2", "deny", "true"}
_REFUSING = r"(?:extend[-_])?ignore|excludes|disabled?(?:[-_](?:checks|rules|error_code))?"
_GO_DEFAULTS = ("errcheck", "gosimple", "govet", "ineffassign", "staticcheck", "unused")


def is_switched_off(root: str, rule: str, file: str, last_broken: float) -> bool:
    """By the settings around the `file` that broke it. Any that are older than that have it on."""
    folders = [os.path.join(root, *file.split("/")[:depth]) for depth in range(file.count("/") + 1)]
    for folder in filter(os.path.isdir, folders):
        for entry in os.scandir(folder):
            if re.search(_FILES, entry.name) and entry.is_file() and entry.stat().st_mtime > last_broken - 1:
                text = re.sub(r"(?m)(?:^|\s)(?:#|//).*", "", read_text(entry.path).replace("\r", ""))
                if any(_refuses(text, name) for name in rule.split()) or _omits(entry.name, text, rule, file):
                    return True
    # Without those settings, the project may have another linter.
    return any(re.search(_FILES, name) for name in Past(root, file.rpartition("/")[0], last_broken).deleted())


def _refuses(text: str, rule: str) -> bool:
    name = re.sub(r"^lint/\w+/|^clippy::", "", rule)
    levels = set(re.findall(rf"(?<![\w/-]){re.escape(name)}{_LEVEL}", text))
    return bool(levels & _OFF and not levels & _ON) or _is_listed(text, _REFUSING, rule)


def _omits(name: str, text: str, rule: str, file: str) -> bool:
    """Some linters run only the rules that their settings list."""
    if "golangci" in name and file.endswith(".go"):
        linter = rule.split()[0]
        has_all = re.search(r"(?m)^ {0,3}(?:default|enable-all)\W+(?:all|true)", text)
        return not (has_all or linter in _GO_DEFAULTS or _is_listed(text, "enable", linter))
    if re.fullmatch(r"[A-Z]+\d+", rule) and file.endswith(".py") and re.search(r"(?m)^[\w.]*select *=", text):
        return not _is_listed(text, "(?:extend[-_])?select", rule)
    return False


def _is_listed(text: str, keys: str, rule: str) -> bool:
    """In brackets after such a key, or in the lines under it. `B` and `B9` stand for `B904` too."""
    lists = re.findall(rf"(?m)^( *)(?:lint\.)?(?:{keys}) *[:=](\s*\[[^\]]*|.*(?:\n(?:\1[ \t-].*|$))*)", text)
    words = {word for _, listed in lists for word in re.findall(r"[\w/@][\w/@:-]*", listed)}
    code = re.fullmatch(r"([A-Z]+)\d+", rule)
    groups = ["ALL", code[1], *(rule[:end] for end in range(len(code[1]), len(rule)))] if code else []
    return not words.isdisjoint([rule, *groups]) or (rule.startswith("PL") and "PL" in words)
