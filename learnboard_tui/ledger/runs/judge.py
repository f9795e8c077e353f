"""The verdict on one run. A failure needs evidence in the output; in doubt there is no verdict."""

from __future__ import annotations

import hashlib
import posixpath
import re

from learnboard_tui.ledger.runs.builders import CRASHES
from learnboard_tui.ledger.runs.check import Check
from learnboard_tui.ledger.runs.commands import Plan
from learnboard_tui.ledger.runs.output import is_cut, plain, steady
from learnboard_tui.ledger.runs.reading import Failure, Reading
from learnboard_tui.ledger.runs.table import heard_in
from learnboard_tui.secrets import redact
from learnboard_tui.text import one_line

_LONGEST_SIGNATURE = 300
_KINDS = ("test", "build", "lint")
# Timed out, not executable, not found, hung up, interrupted, killed, broken pipe, terminated.
_CUT_SHORT = (124, 125, 126, 127, 129, 130, 137, 141, 143)
_MACHINE_TROUBLE = (
    r"(?i)no space left on device|ENOSPC|too many open files|EMFILE|cannot allocate memory|out of memory"
    r"|OutOfMemoryError|address already in use|EADDRINUSE|connection refused|ECONNREFUSED|ENOTFOUND\b|EAI_AGAIN"
    r"|could not resolve host|name resolution|name or service not known|network is unreachable|no such host"
    r"|UnknownHostException|could not connect to server|connect to the docker daemon|Killed signal|ETIMEDOUT"
    r"|ERR_CONNECTION_REFUSED|nodename nor servname|read-only file system"
)
_CANNOT_RUN = (
    r"(?m)(?:command not found|: not found|\] (?:Error 1(?:2[4-7]|3[07]|43)|Killed|Terminated|Interrupt))$"
)
_WHOLE_OUTPUT = ("cat", "tee", "tail", "head")


class Run:
    """A verdict, and what is known of the run. A plain class, as the hook cannot afford dataclasses."""

    def __init__(
        self,
        verdict: str = "none",
        toolchain: str = "",
        kind: str = "",
        languages: tuple[str, ...] = (),
        check: str = "",
    ) -> None:
        self.verdict = verdict
        """pass, fail or none."""
        self.toolchain = toolchain
        self.kind = kind
        """test, build or lint; "" if the command is no check."""
        self.languages = languages
        """The file suffixes that it can judge; empty for any."""
        self.check = check
        """Which check this was, for `scope.covers`. Of several in one command, a failure names its own."""
        self.signature = ""
        """The error, on one line for people, with secrets masked."""
        self.wall = ""
        """Equal for the same failure; "" when the output does not say what failed."""
        self.failures: int | None = None
        """Failing tests, or a linter's errors. None unless the run went to its end and all were counted."""
        self.tests_run: int | None = None
        """None also where a complete run does not print the number, as with `go test`."""


def judge_run(
    command: str,
    exit_code: int | None,
    output: str,
    extra_checks: tuple[str, ...] = (),
    *,
    cwd: str = "",
    root: str = "",
) -> Run:
    """Judge a finished command. With the `cwd` it started in and the project's `root`, `check` is the
    same from wherever it was started, and a run outside the project gets no verdict."""
    plan = Plan(command, extra_checks, cwd.replace("\\", "/"))
    if not plan.checks:
        return Run()
    checks = list(plan.checks.values())
    inside = [_make_relative(check, root.replace("\\", "/")) for check in checks]
    undecided = _run_of("none", checks)
    if not plan.is_judgeable or not all(inside) or exit_code in _CUT_SHORT or (exit_code or 0) < 0:
        return undecided
    text = plain(output)
    runs = [_Step(plan, index, exit_code, text).judge() for index in plan.checks]
    if failed := [run for run in runs if run.verdict == "fail"]:
        return min(failed, key=lambda run: (not run.wall, _KINDS.index(run.kind)))
    if len(runs) == 1:
        return runs[0]
    passed = [(check, run) for check, run in zip(checks, runs, strict=True) if run.verdict == "pass"]
    if not passed or exit_code or passed[-1][0] is not checks[-1]:
        return undecided
    main = min((run for _, run in passed), key=lambda run: _KINDS.index(run.kind))
    whole = _run_of("pass", [check for check, _ in passed])
    main.check, main.languages = whole.check, whole.languages
    return main


class _Step:
    """One check of a command line, with all the output of that line."""

    def __init__(self, plan: Plan, index: int, exit_code: int | None, text: str) -> None:
        self._plan, self._index, self._text = plan, index, text
        self._check = plan.checks[index]
        self._filters = plan.filters(index)
        self._readings = [Reading(each, text) for each in heard_in(text, self._check.toolchain)]
        self._code = self._own_exit_code(exit_code)
        self._line_failed = bool(exit_code) and plan.success_reaches_exit(index)
        self._line_ended = exit_code is not None

    def judge(self) -> Run:
        reporters = [each for each in self._readings if each.toolchain not in CRASHES]
        failing = [each for each in self._readings if each.shows_failure]
        if self._code == 0:
            # A script may swallow the exit code of its tests, but then their summary still tells.
            failing = [each for each in failing if each.failed_count and not each.ends_clean]
            if failing and any(each.toolchain.kind != "test" for each in failing):
                return self._run("none")
        elif any(each.shows_success for each in reporters if each.toolchain.kind == "test"):
            failing = [each for each in failing if each.toolchain not in CRASHES]
            if not self._line_failed and not self._code:
                failing = [each for each in failing if each.says_failed or self._check.toolchain.piecemeal]
        if failing:
            return self._failure(failing)
        if self._code:
            return self._unexplained_failure()
        ran = any(each.run_count for each in reporters)
        idle = [each for each in reporters if each.checked_nothing]
        if idle and not ran and (self._check.kind == "test" or not self._check.toolchain.tasks):
            return self._run("none")
        if self._code != 0 and (self._line_failed or not self._output_proves_success(reporters)):
            return self._run("none")
        speaker = next((each for each in reporters if each.run_count), None)
        run = self._run("pass", speaker)
        run.failures, run.tests_run = 0, speaker.run_count if speaker and self._is_whole(speaker) else None
        return run

    def _own_exit_code(self, exit_code: int | None) -> int | None:
        plan, index = self._plan, self._index
        if template := plan.echoed_status(index):
            pattern = re.escape(template).replace(r"\$\?", r"(\d{1,3})")
            codes = re.findall(f"(?m)^{pattern}$", self._text)
            return int(codes[-1]) if codes else None
        if exit_code == 0 and plan.success_reaches_exit(index):
            return 0
        if (echo := plan.echoed_success(index)) and not exit_code and echo in self._text.split("\n"):
            return 0
        return exit_code if exit_code and plan.owns_exit(index) else None

    def _output_proves_success(self, reporters: list[Reading]) -> bool:
        toolchain = self._check.toolchain
        if re.search(
            _CANNOT_RUN + r"|^\S*make\S*: \*\*\*|^npm (?:error|ERR!)|ELIFECYCLE|BUILD FAIL", self._text
        ):
            return False
        for reading in reporters:
            fits = reading.toolchain is toolchain or (
                toolchain.drives == ("*",) and reading.toolchain.kind == self._check.kind
            )
            if fits and reading.shows_success and not reading.has(reading.toolchain.trouble):
                return self._is_whole(reading, tail_suffices=True)
        step = self._plan.steps[self._index]
        unfiltered = all(words[0] in _WHOLE_OUTPUT for words in self._filters) and not step.writes
        quiet = not self._text.strip() and self._line_ended and "timeout" not in step.words
        return (
            toolchain.silent and not toolchain.tasks and quiet and unfiltered and len(self._plan.checks) == 1
        )

    def _is_whole(self, reading: Reading, *, tail_suffices: bool = False) -> bool:
        """Whether nothing that would change the counts can have been filtered out."""
        if reading.has_summary and not reading.toolchain.piecemeal:
            return True
        lines = self._text.count("\n")
        for program, *arguments in self._filters:
            sizes = [int(size) for word in arguments for size in re.findall(r"^\D*(\d{1,9})$", word)]
            kept_all = (
                program in ("head", "tail") and lines < (sizes[0] if sizes else 10) and "-c" not in arguments
            )
            shows_failures = tail_suffices and (
                program == "tail"
                or (
                    program.endswith("grep")
                    and re.search(r"FAIL|test result|rror", " ".join(arguments)) is not None
                    and "-v" not in arguments
                )
            )
            if program not in ("cat", "tee") and not kept_all and not shows_failures:
                return False
        return tail_suffices or not is_cut(self._text)

    def _failure(self, failing: list[Reading]) -> Run:
        if self._code in _CUT_SHORT or any(
            each.has(each.toolchain.trouble) for each in self._troubled(failing)
        ):
            return self._run("none")
        described = [(each, each.failures()) for each in failing]
        reading, failures = max(described, key=lambda pair: _detail(*pair))
        tests_failed = any(each.says_failed and each.toolchain.kind == "test" for each in failing)
        messages = "\n".join(failure.message for failure in failures)
        if re.search(_MACHINE_TROUBLE, messages if tests_failed and messages.strip() else self._text):
            return self._run("none")
        is_crash = reading.toolchain in CRASHES
        if is_crash and not tests_failed and not self._may_blame_crash():
            return self._run("none")
        run = self._run("fail", failing[0] if is_crash else reading)
        _describe(run, failures, reading.summary_line or f"{self._check.name} failed")
        stopped = self._check.bails or any(
            each.has(each.toolchain.stopped) for each in (reading, self._readings[0])
        )
        if not stopped and self._is_whole(reading) and (reading.has_summary or self._line_ended):
            counts_tests = reading.toolchain.kind == "test"
            listed = 0 if counts_tests and reading.toolchain.summary else reading.listed_count
            run.failures = reading.failed_count or listed or None
            run.tests_run = (reading.run_count or None) if counts_tests else None
        return run

    def _troubled(self, failing: list[Reading]) -> list[Reading]:
        return [each for each in self._readings if each in failing or each.toolchain not in CRASHES]

    def _may_blame_crash(self) -> bool:
        """A traceback does not say whose it is, so the check must be all that could have printed it."""
        alone = self._plan.is_alone(self._index)
        return alone and self._check.kind == "test" and re.search(_CANNOT_RUN, self._text) is None

    def _unexplained_failure(self) -> Run:
        """Only the exit code speaks, which suffices for a check that the user declared."""
        step = self._plan.steps[self._index]
        distinct = self._code == self._check.toolchain.fail_code and step.words[0].endswith(self._check.name)
        discarded = distinct and bool(step.writes) and not self._text.strip()
        declared = self._index in self._plan.declared and self._check.toolchain.drives == ("*",)
        if not (declared or discarded) or self._code in _CUT_SHORT:
            return self._run("none")
        if re.search(_MACHINE_TROUBLE, self._text) or re.search(
            _CANNOT_RUN + r"|^(?i:usage:)|No rule to make", self._text
        ):
            return self._run("none")
        lines = [line for line in self._text.split("\n") if line.strip()]
        errors = [line for line in lines if re.search(r"(?i)error|fail", line)][:3] or lines[-1:]
        run = self._run("fail")
        _describe(run, [Failure("", line) for line in errors], f"{self._check.name} exited with {self._code}")
        return run

    def _run(self, verdict: str, speaker: Reading | None = None) -> Run:
        run = _run_of(verdict, [self._check])
        if speaker and self._check.toolchain.drives == ("*",) and speaker.toolchain not in CRASHES:
            toolchain = speaker.toolchain
            run.toolchain, run.kind = toolchain.name, toolchain.kind
            run.languages = () if toolchain.kind == "test" else toolchain.languages
        return run


def _run_of(verdict: str, checks: list[Check]) -> Run:
    main = min(checks, key=lambda check: _KINDS.index(check.kind))
    each = [() if check.kind == "test" else check.toolchain.languages for check in checks]
    languages = tuple(dict.fromkeys(suffix for suffixes in each for suffix in suffixes)) if all(each) else ()
    key = "; ".join(dict.fromkeys(check.key for check in checks))
    return Run(verdict, main.toolchain.name, main.kind, languages, key)


def _detail(reading: Reading, failures: list[Failure]) -> tuple[bool, bool, bool]:
    """Ranks the toolchains that see a failure in one output by how much they can say of it."""
    explained = any(failure.message for failure in failures)
    return explained, reading.toolchain not in CRASHES, bool(reading.failed_count)


def _describe(run: Run, failures: list[Failure], fallback: str) -> None:
    named = [failure for failure in failures if failure.name or failure.message]
    if not named:
        run.signature = one_line(redact(fallback), _LONGEST_SIGNATURE)
        return
    first = next((failure for failure in named if failure.message), named[0])
    name = re.sub(r" [(\[][\d.]+ ?m?s[)\]]$", "", first.name)
    name = posixpath.basename(name) if name.startswith("/") else name
    text = (
        f"{one_line(redact(name), 120)}: {first.message}" if name and first.message else name or first.message
    )
    run.signature = one_line(redact(text), _LONGEST_SIGNATURE)
    parts = sorted({f"{steady(_unit(each.name))}\0{steady(each.message)}" for each in named})
    run.wall = hashlib.sha256("\n".join(parts).encode("utf-8", "replace")).hexdigest()[:16]


def _unit(name: str) -> str:
    """A test's name without its time, which runners print only for slow tests."""
    return re.sub(r" [(\[][\d.]+ ?m?s[)\]]$", "", name).replace("::", ".")


def _make_relative(check: Check, root: str) -> bool:
    """Rewrite the check's absolute paths from the project's root. False if it ran elsewhere."""
    if not root:
        return True
    base = root.rstrip("/") + "/"
    if posixpath.isabs(check.directory) or check.directory[1:2] == ":":
        if not f"{check.directory}/".startswith(base):
            return False
        check.directory = check.directory[len(base) :]
    for position, target in enumerate(check.targets):
        if f"{target}/".startswith(base):
            check.targets[position] = posixpath.relpath(target, base + check.directory)
    return not check.targets or not all(posixpath.isabs(target) for target in check.targets)
