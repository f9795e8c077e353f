"""Success that shows only as the lack of a complaint, when a pipe hides the exit code."""

from __future__ import annotations

import re

from learnboard_tui.ledger.runs.command_line import CommandLine
from learnboard_tui.ledger.runs.filters import drops_only_noise, keeps_alarm, keeps_all, keeps_end
from learnboard_tui.ledger.runs.output import is_cut
from learnboard_tui.shell.wrappers import program_name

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


def silence_is_success(line: CommandLine, index: int, exit_code: int | None, text: str) -> bool:
    """Whether the check ran to its end, would have been seen to fail, and was not."""
    step, check, filters = line.steps[index], line.checks[index], line.filters(index)
    is_muffled = step.writes or not {"timeout", "gtimeout", "rtk"}.isdisjoint(step.words)
    if exit_code is None or is_muffled or is_cut(text) or not line.surely_ran(index, exit_code):
        return False
    own = line.own_output(index, text)
    if check.toolchain.tasks and _announces_failure(line.command(index)):
        return all(keeps_end(words, own + _TRIMMED) for words in filters) and not re.search(_COMPLAINT, own)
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
