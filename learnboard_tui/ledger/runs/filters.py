"""What a pipe may have hidden: the lines that `head`, `tail` and `grep` dropped, and the exit code."""

from __future__ import annotations

import re

from learnboard_tui.ledger.runs.command_line import CommandLine
from learnboard_tui.ledger.runs.output import is_cut
from learnboard_tui.ledger.runs.toolchain import Toolchain
from learnboard_tui.shell.wrappers import program_name

_GREPS = ("grep", "egrep", "rg")
_HARMLESS_FLAGS = frozenset("EFivnahH")
_NOISE = ("^#", "^$", "^\\s*$", "^ok", "^?", "^\\?", "^go: downloading", "no test")
_NOISE_WORDS = ("warn", "deprecat")

_ANNOUNCERS = ("make", "gmake", "mise", "just", "task", "turbo", "bun", "pnpm")
"""Task runners whose last words say so if a task failed."""
_MUFFLERS = ("-s", "--silent", "-q", "--quiet", "--no-bail", "-i", "--ignore-errors", "--if-present")
_COMPLAINT = (
    r"(?mi)^\W*(?:\w+:? )?(?:error|err_|fatal)|\bnot found|no such file|\bexited with code [1-9]"
    r"|^task: (?!\[)|^usage|\bfail(?:ed|ure)?\b(?<!\b0 fail)(?<!\b0 failed)(?!: +0$)"
)
_BANNER = r"(?:> \S+ \S+.*\n> |(?:yarn run v.*\n)?\$ )(?P<script>.+)"
_TRIMMED = "\n" * 5
"""A client trims blank lines off both ends, which `head` has counted."""
_CHATTER = ("# ", "go: downloading ", "npm warn", "npm notice")


def keeps_all(words: list[str], text: str) -> bool:
    """Whether this filter let the whole output through."""
    if words[0] not in ("head", "tail") or "-c" in words:
        return words[0] in ("cat", "tee")
    sizes = [
        int(digits) for word in words if (digits := word.lstrip("-nlies=")).isdecimal() and len(digits) < 9
    ]
    return text.count("\n") + 1 < (sizes[0] if sizes else 10) and not any("+" in word for word in words)


def _keeps_end(words: list[str], text: str) -> bool:
    """Whether the output's last line came through."""
    return words[0] == "tail" or keeps_all(words, text) or drops_only_noise(words)


def keeps_alarm(words: list[str], toolchain: Toolchain) -> bool:
    """Whether this is a grep that would show the line by which the tool says that it failed."""
    grep = _read_grep(words)
    if grep is None or not toolchain.alarms:
        return False
    flags, patterns = grep
    try:
        pattern = re.compile("|".join(patterns), re.IGNORECASE if "i" in flags else 0)
    except re.error:
        return False
    return all(bool(pattern.search(alarm)) != ("v" in flags) for alarm in toolchain.alarms)


def drops_only_noise(words: list[str]) -> bool:
    """Whether this is a `grep -v` of warnings, headings and lines of success, which hides no error."""
    grep = _read_grep(words)
    return (
        grep is not None
        and "v" in grep[0]
        and all(
            each.startswith(_NOISE) or any(word in each.lower() for word in _NOISE_WORDS)
            for pattern in grep[1]
            for each in pattern.split("|")
        )
    )


def _read_grep(words: list[str]) -> tuple[str, list[str]] | None:
    """Its flags and its patterns in Python's spelling; None unless it simply picks lines."""
    if words[0] not in _GREPS:
        return None
    flags, patterns, operands = "" if words[0] == "grep" else "E", [], []
    waiting = words[:0:-1]
    while waiting:
        word = waiting.pop()
        if word == "-e" and waiting:
            patterns.append(waiting.pop())
        elif word[:2] in ("-A", "-B", "-C"):
            if len(word) == 2 and waiting:
                waiting.pop()
        elif word[:1] != "-":
            operands.append(word)
        elif _HARMLESS_FLAGS.issuperset(word[1:]):
            flags += word[1:]
        elif not word.startswith(("--color", "--line-buffered")):
            return None
    patterns = patterns or operands[:1]
    if "F" in flags:
        patterns = [re.escape(pattern) for pattern in patterns]
    elif "E" not in flags:
        patterns = [re.sub(r"\\?[|(){}+?]", _from_basic, pattern) for pattern in patterns]
    # A repeated group may take for ever to match, and Python has no `[[:alpha:]]`.
    is_plain = patterns and not any(
        re.search(r"(?<!\\)\)[*+{]|\[\[|(?:[*+}].*){5}", each) for each in patterns
    )
    return (flags, patterns) if is_plain else None


def _from_basic(found: re.Match[str]) -> str:
    """In a basic regular expression, a backslash turns these signs on instead of off."""
    return found[0][1:] if len(found[0]) == 2 else f"\\{found[0]}"


def silence_is_success(line: CommandLine, index: int, exit_code: int | None, text: str) -> bool:
    """Whether a check whose exit code is hidden ran to its end, and would have been seen to fail."""
    step, check, filters = line.steps[index], line.checks[index], line.filters(index)
    is_muffled = step.writes or not {"timeout", "gtimeout", "rtk"}.isdisjoint(step.words)
    if exit_code is None or is_muffled or is_cut(text) or not line.surely_ran(index, exit_code):
        return False
    own = line.own_output(index, text)
    if check.toolchain.tasks and _announces_failure(line.command(index)):
        return all(_keeps_end(words, own + _TRIMMED) for words in filters) and not re.search(_COMPLAINT, own)
    said = "\n".join(
        row for row in own.split("\n") if row and not row.startswith(_CHATTER) and ": warning: " not in row
    )
    checks = [] if said else [check]
    if banner := re.fullmatch(_BANNER, said):
        checks = list(CommandLine(banner["script"]).checks.values())
    # A test runner is silent too once its lines of success are taken out.
    trimmed = any(drops_only_noise(words) and keeps_alarm(words, check.toolchain) for words in filters)
    is_silent = trimmed or all(each.toolchain.silent for each in checks)
    counted = own + _TRIMMED if banner else own
    shown = all(keeps_all(words, counted) or drops_only_noise(words) for words in filters)
    return bool(checks) and is_silent and shown


def _announces_failure(words: list[str]) -> bool:
    program = program_name(words[0])
    if program in ("make", "gmake"):
        return "-i" not in words
    # Bun runs the packages of a workspace side by side, and reports each as it ends.
    is_scattered = program == "bun" and any(word.startswith(("--filter", "-F")) for word in words)
    return program in _ANNOUNCERS and not is_scattered and set(_MUFFLERS).isdisjoint(words)
