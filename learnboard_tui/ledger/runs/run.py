"""The result of judging a run."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import one_line
from learnboard_tui.ledger.runs.check import Check
from learnboard_tui.ledger.runs.output import steady
from learnboard_tui.ledger.runs.parsed_output import Failure
from learnboard_tui.ledger.runs.toolchain import KINDS
from learnboard_tui.secrets import mask_command, redact
from learnboard_tui.shell.posix import SimpleCommand

_MAX_SIGNATURE = 300


class Run:
    """A verdict, and what is known of the run. A plain class, as the hook cannot afford dataclasses."""

    def __init__(self, verdict: str = "none", *checks: Check) -> None:
        main = min(checks, key=lambda check: KINDS.index(check.kind), default=None)
        suffixes = [() if check.kind == "test" else check.toolchain.languages for check in checks]
        self.verdict = verdict
        """pass, fail or none."""
        self.toolchain = main.toolchain.name if main else ""
        self.kind = main.kind if main else ""
        """test, build or lint; "" if the command is no check."""
        self.languages: tuple[str, ...] = tuple(dict.fromkeys(sum(suffixes, ()))) if all(suffixes) else ()
        """The file suffixes that it can judge; empty for any."""
        self.check = "; ".join(dict.fromkeys(check.key for check in checks))
        """Which check this was, for `covers.covers`. Of several in one command, a failure names its own."""
        self.signature = ""
        """The error, on one line for people, with secrets masked."""
        self.wall = ""
        """Equal for the same failure; "" when the output does not say what failed."""
        self.failures: int | None = None
        """Failing tests, or a linter's errors. None unless the run went to its end and all were counted."""
        self.tests_run: int | None = None
        """None also where a complete run does not print the number, as with `go test`."""
        self.checks = checks
        self.errors: list[Failure] = []
        """The failing tests or diagnostics that the output names, not masked."""
        self.line_checks: dict[int, tuple[SimpleCommand, Check]] = {}
        """Every check of the command line with its step, by that step's place in `shell.programs.walk`."""

    def describe(self, failures: list[Failure], fallback: str) -> None:
        """The signature comes from the first failure, and the wall from all."""
        named = [failure for failure in failures if failure.name or failure.message]
        self.errors = named
        if not named:
            self.signature = one_line(redact(fallback), _MAX_SIGNATURE)
            return
        first = next((failure for failure in named if failure.message), named[0])
        name = _without_time(first.name)
        name = one_line(redact(posixpath.basename(name) if name.startswith("/") else name), 120)
        self.signature = one_line(": ".join(filter(None, (name, redact(first.message)))), _MAX_SIGNATURE)
        parts = sorted({f"{_steady_name(each.name)}\0{steady(each.message)}" for each in named})
        self.wall = digest("\n".join(parts).encode("utf-8", "replace").decode())

    def mention(self, message: str) -> None:
        """Add a line that may be the error to the signature. It is a guess, so the wall stays."""
        if message:
            self.signature = one_line(f"{self.signature}: {redact(message)}", _MAX_SIGNATURE)


def with_masked_key(command: str, judge: Callable[[str], Run]) -> Run:
    """What `judge` makes of a command, with no secret in its `check`.

    That key sorts and tidies the arguments, after which a secret cannot be told.
    """
    run = judge(command)
    if run.verdict != "none" and (masked := mask_command(command)) != command:
        again = judge(masked)
        if again.verdict == run.verdict:
            run.check = again.check
    return run


def _without_time(name: str) -> str:
    """Runners add the time to a test's name only when it is slow."""
    return re.sub(r" [(\[][\d.]+ ?m?s[)\]]$", "", name)


def _steady_name(name: str) -> str:
    """The same whichever folder the tool ran in, and in pytest's two spellings."""
    name = re.sub(r"^\S*[/\\](?=[\w.-]+\.[a-z]{1,5}$)", "", _without_time(name))
    return steady(name.replace("::", "."))
