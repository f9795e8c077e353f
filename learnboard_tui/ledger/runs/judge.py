"""The verdict on one command line. A failure needs evidence in the output; in doubt there is no verdict."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.redaction import without_secrets_of
from learnboard_tui.basics.text import encodable, one_line
from learnboard_tui.ledger.runs.check import Check
from learnboard_tui.ledger.runs.command_line import CommandLine
from learnboard_tui.ledger.runs.filters import drops_only_noise, keeps_alarm, keeps_all, silence_is_success
from learnboard_tui.ledger.runs.output import (
    cannot_run,
    is_cut,
    is_sandboxed,
    misses_coverage,
    names_trouble,
    plain,
    steady,
    without_time,
)
from learnboard_tui.ledger.runs.parsed_output import Failure, ParsedOutput
from learnboard_tui.ledger.runs.toolchain import ANY, KINDS
from learnboard_tui.ledger.runs.toolchains import heard_in
from learnboard_tui.secrets import redact
from learnboard_tui.shell.paths import below, is_absolute
from learnboard_tui.shell.posix import SimpleCommand

_MAX_SIGNATURE = 300

_MAX_CHECKS = 8

# Timed out, not executable, not found, hung up, interrupted, killed, broken pipe, terminated.
# The last two are Windows': no such program, and Ctrl+C.
CUT_SHORT = (124, 125, 126, 127, 129, 130, 137, 141, 143, 9009, 0xC000013A)
_TASK_FAILED = (
    r"(?m)^g?make(?:\[\d+\])?: \*\*\*|^npm (?:error|ERR!)|ELIFECYCLE|ERR_PNPM_|BUILD FAIL|ERROR task failed"
    r'|^error: (?:script "|[Rr]ecipe `)|^task: Failed|ERROR +run failed|^Failed: +\S+#|^error Command failed'
    r"|^Exited with code [1-9]|^Failed tasks:|evaluation failed :\("
)
_LAYOUT_RULES = ("gofmt", "gofumpt", "goimports", "gci", "golines", "whitespace", "wsl", "prettier/prettier")
_MISUSED = r"(?mi)^usage:|No rule to make target|Missing script"
_COMPLAINT = (
    r"(?m)^(?:E +|\[ERROR\])? *((?:[\w.]*(?:Error|Exception): |[Aa]ssertion |Assert\.\w+\(\)|Failed asserting"
    r"|(?:\S+ )?[Ee]xpected:? ?[<\d'\"]).*(?:\n *(?:got|left|right|Received|Expected|Actual): .*){0,2})"
)
# What `tail` leaves of a failure whose heading is gone: a test's last log line, or the failed package.
_TRACES = (r"(?m)^ +(\w+_test\.go:\d+: .+)\n(?: .*\n){0,20} *(?:--- )?FAIL", r"(?m)^(FAIL +\S+) +[\d.]+s$")


class Run:
    """A verdict, and what is known of the run."""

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
        name = without_time(first.name)
        name = one_line(redact(posixpath.basename(name) if name.startswith("/") else name), 120)
        self.signature = one_line(": ".join(filter(None, (name, redact(first.message)))), _MAX_SIGNATURE)
        parts = sorted({f"{_steady_name(each.name)}\0{steady(each.message)}" for each in named})
        self.wall = digest(encodable("\n".join(parts)))

    def mention(self, message: str) -> None:
        """Add a line that may be the error to the signature. It is a guess, so the wall stays."""
        if message:
            self.signature = one_line(f"{self.signature}: {redact(message)}", _MAX_SIGNATURE)


def with_masked_key(command: str, judge: Callable[[str], Run]) -> Run:
    """What `judge` makes of a command, with no secret in its `check`.

    That key sorts and tidies the arguments, after which a secret cannot be told.
    """
    run = judge(command)
    if run.verdict != "none" and (masked := redact(command)) != command:
        again = judge(masked)
        if again.verdict == run.verdict:
            run.check = again.check
    return run


def _steady_name(name: str) -> str:
    """The same whichever folder the tool ran in, and in pytest's two spellings."""
    name = re.sub(r"^\S*[/\\](?=[\w.-]+\.[a-z]{1,5}$)", "", without_time(name))
    return steady(name.replace("::", "."))


def judge_run(
    command: str,
    exit_code: int | None,
    output: str,
    extra_checks: tuple[str, ...] = (),
    *,
    cwd: str = "",
    root: str = "",
    edits_known: bool = False,
) -> Run:
    """Judge a finished command.

    Given the `cwd` that it started in and the project's `root`, `check` is the same from wherever it was
    started, and a run outside the project gets no verdict. With `edits_known`, the caller has learned the
    edits that the line makes before its first check, so they are no reason to withhold one.
    """
    plan = CommandLine(command, extra_checks, cwd.replace("\\", "/"), edits_known=edits_known)
    run = _judge_line(plan, exit_code, output, root)
    run.line_checks = {index: (plan.steps[index], check) for index, check in plan.checks.items()}
    return run


def judge_for_record(
    command: str,
    exit_code: int | None,
    output: str,
    extra_checks: tuple[str, ...],
    *,
    cwd: str,
    root: str,
    edits_known: bool = False,
) -> Run:
    """As `judge_run`, with the command's secrets kept out of the `Run`, so that it can be stored."""
    output = without_secrets_of(command, output)

    def judge(line: str) -> Run:
        return judge_run(line, exit_code, output, extra_checks, cwd=cwd, root=root, edits_known=edits_known)

    return with_masked_key(command, judge)


def _judge_line(plan: CommandLine, exit_code: int | None, output: str, root: str) -> Run:
    checks = list(plan.checks.values())
    inside = [_make_relative(check, root.replace("\\", "/")) for check in checks]
    ended_early = exit_code in CUT_SHORT or (exit_code or 0) < 0
    if not plan.is_judgeable or not all(inside) or ended_early or len(checks) > _MAX_CHECKS:
        return Run("none", *checks)
    text = plain(output)
    runs = [
        (check, _CheckVerdict(plan, index, exit_code, text).judge()) for index, check in plan.checks.items()
    ]
    if failed := [pair for pair in runs if pair[1].verdict == "fail"]:
        best = min(failed, key=_blame)
        # Two runs of one tool print into one output, so which of them failed is unknown.
        best[1].check = Run("fail", *(pair[0] for pair in failed if _blame(pair) == _blame(best))).check
        return best[1]
    if len(runs) == 1:
        return runs[0][1]
    proven = [index for index, (_, run) in zip(plan.checks, runs, strict=True) if run.verdict == "pass"]
    if not proven:
        return Run("none", *checks)
    # What a passing check had to wait for has passed too.
    passed = [
        (check, run)
        for index, (check, run) in zip(plan.checks, runs, strict=True)
        if index in proven or (check.kind != "test" and plan.needed_by(index, proven[-1]))
    ]
    # A weaker check's pass must not stand for a stronger one whose result is unknown.
    strongest = min(reversed(runs), key=lambda pair: KINDS.index(pair[0].kind))
    if strongest not in passed or (exit_code and len(passed) < len(runs)):
        return Run("none", *checks)
    main = min((run for _, run in passed if run.verdict == "pass"), key=lambda run: KINDS.index(run.kind))
    together = Run("pass", *(check for check, _ in passed))
    main.check, main.languages = together.check, together.languages
    return main


def _blame(pair: tuple[Check, Run]) -> tuple[bool, bool, bool, int]:
    """Lowest for the check that most likely printed the failure."""
    check, run = pair
    return not run.wall, run.kind != check.kind, check.toolchain.drives == ANY, KINDS.index(run.kind)


def _make_relative(check: Check, root: str) -> bool:
    """Rewrite the check's absolute paths from the project's root. False if it ran elsewhere."""
    if not root:
        return True
    if is_absolute(check.directory):
        if (directory := below(root, check.directory)) is None:
            return False
        check.directory = directory
    for position, target in enumerate(check.targets):
        if is_absolute(target) and (inside := below(root, target)) is not None:
            check.targets[position] = posixpath.relpath(f"/{inside}", f"/{check.directory}")
    return not check.targets or not all(map(is_absolute, check.targets))


class _CheckVerdict:
    """Weighs one check's output against the command line's exit code."""

    def __init__(self, plan: CommandLine, index: int, exit_code: int | None, text: str) -> None:
        self._plan, self._index, self._text = plan, index, text
        self._check, self._step = plan.checks[index], plan.steps[index]
        self._filters = plan.filters(index)
        toolchain = self._check.toolchain
        self._is_opaque = toolchain.drives == ANY
        once = len(plan.checks) == 1 and not self._is_opaque and self._step.words[0] != "do"
        self._readings = [ParsedOutput(each, text, ran_once=once) for each in heard_in(text, toolchain)]
        self._reports = [each for each in self._readings if not each.toolchain.crash]
        self._code = own_exit_code(plan, index, exit_code, text)
        self._may_have_failed = bool(self._code) or (bool(exit_code) and plan.success_reaches_exit(index))
        self._exit_code = exit_code

    def judge(self) -> Run:
        if self._code in CUT_SHORT:
            return self._run("none")
        if failing := self._failing():
            return self._failure(failing)
        if self._code:
            return self._unexplained_failure()
        counted = next((each for each in self._reports if each.run_count), None)
        expects_work = self._check.kind == "test" or not self._check.toolchain.tasks
        if not counted and expects_work and any(each.checked_nothing for each in self._reports):
            return self._run("none")
        if self._code != 0 and (self._may_have_failed or not self._output_proves_success()):
            return self._run("none")
        run = self._run("pass", counted)
        run.failures, run.tests_run = 0, counted.run_count if counted and self._is_whole(counted) else None
        return run

    def _failing(self) -> list[ParsedOutput]:
        failing = [each for each in self._readings if each.shows_failure]
        if self._code == 0:
            # A script may swallow the exit code of its tests, but their summary still tells.
            return [each for each in failing if each.failed_count and not each.ends_clean]
        if any(each.shows_success for each in self._reports if each.toolchain.kind == "test"):
            # Passing tests may print tracebacks and compiler errors.
            believes_errors = self._may_have_failed or self._check.toolchain.piecemeal or self._task_failed()
            return [
                each for each in failing if not each.toolchain.crash and (each.says_failed or believes_errors)
            ]
        return failing

    def _task_failed(self) -> bool:
        """A runner's word of failure, unless it may be about another check of the line."""
        has_runner = self._is_opaque or self._check.toolchain.tasks or len(self._plan.checks) == 1
        return has_runner and re.search(_TASK_FAILED, self._text) is not None

    def _output_proves_success(self) -> bool:
        toolchain, text = self._check.toolchain, self._text
        if cannot_run(text) or misses_coverage(text) or self._task_failed() or self._may_hide_tasks():
            return False
        for each in self._reports:
            fits = each.toolchain is toolchain or (
                self._is_opaque and each.toolchain.kind == self._check.kind
            )
            doubts = (each.toolchain.trouble, each.toolchain.stopped if each.toolchain.kind == "test" else "")
            if fits and each.shows_success and not any(map(each.has, doubts)):
                return self._is_whole(each, end_suffices=True)
        return silence_is_success(self._plan, self._index, self._exit_code, self._text)

    def _is_whole(self, reading: ParsedOutput, *, end_suffices: bool = False) -> bool:
        """Whether nothing that would change the counts, or with `end_suffices` the verdict, was left out."""
        toolchain = reading.toolchain
        if reading.has_summary and not toolchain.piecemeal:
            if not toolchain.counts_apart:
                return True
            end_suffices = True
        own = self._plan.own_output(self._index, self._text) if self._filters else ""
        for words in self._filters:
            shows_end = words[0] == "tail" and (self._text.count("\n") > 1 or not toolchain.counts_apart)
            shows_failure = end_suffices and (shows_end or keeps_alarm(words, toolchain))
            if not (shows_failure or keeps_all(words, own) or drops_only_noise(words)):
                return False
        return end_suffices or not is_cut(self._text)

    def _may_hide_tasks(self) -> bool:
        """Whether another task of this runner may have failed out of sight."""
        if not self._is_opaque:
            return False
        goes_on = not {"--workspaces", "-ws", "--no-bail", "foreach"}.isdisjoint(self._step.words)
        cutters = ("head", "tail") if goes_on else ("head",)
        own = self._plan.own_output(self._index, self._text)
        return any(words[0] in cutters and not keeps_all(words, own) for words in self._filters)

    def _failure(self, failing: list[ParsedOutput]) -> Run:
        reading, failures = max(((each, each.failures()) for each in failing), key=_detail)
        tests_failed = any(each.says_failed and each.toolchain.kind == "test" for each in failing)
        # A failing test may log trouble that it was meant to meet, so only its error counts.
        messages = "\n".join(failure.message for failure in failures)
        if names_trouble(messages if tests_failed and messages.strip() else self._text):
            return self._run("none")
        # The ledger ignores layout, so it would take the reformatted edit for the failed one.
        if is_sandboxed(self._text) or (failures and all(each.rule in _LAYOUT_RULES for each in failures)):
            return self._run("none")
        if any(each.has(each.toolchain.trouble) for each in (*self._reports, reading)):
            return self._run("none")
        crashed, counts_tests = reading.toolchain.crash, reading.toolchain.kind == "test"
        if (self._code == 0 and not counts_tests) or (
            crashed and not tests_failed and not self._may_blame_crash()
        ):
            return self._run("none")
        run = self._run("fail", failing[0] if crashed else reading)
        run.describe(failures, reading.summary_line or f"{self._check.name} failed")
        if not messages.strip():
            run.mention(_complaint(self._text))
        stopped = any(each.has(each.toolchain.stopped) for each in (reading, self._readings[0]))
        if not (crashed or stopped or self._check.bails) and self._is_whole(reading):
            lists_all = self._exit_code is not None and not (counts_tests and reading.toolchain.summary)
            run.failures = reading.failed_count or (reading.listed_count if lists_all else 0) or None
            run.tests_run = (reading.run_count or None) if counts_tests else None
        return run

    def _may_blame_crash(self) -> bool:
        """A traceback does not say whose it is, so the check must be all that could have printed it."""
        alone = self._plan.is_alone(self._index)
        return alone and self._check.kind == "test" and not cannot_run(self._text)

    def _unexplained_failure(self) -> Run:
        """Only the exit code speaks. That is enough for a check that the user declared."""
        is_direct = self._step.words[0].endswith(self._check.name)
        distinct = is_direct and self._code == self._check.toolchain.fail_code
        discarded = distinct and bool(self._step.writes) and not self._text.strip()
        if not discarded and not (self._index in self._plan.declared and self._is_opaque):
            return self._run("none")
        if names_trouble(self._text) or cannot_run(self._text) or re.search(_MISUSED, self._text):
            return self._run("none")
        lines = [line for line in self._text.split("\n") if line.strip() and not re.match(_TASK_FAILED, line)]
        errors = [line for line in lines if "error" in line.lower() or "fail" in line.lower()]
        run = self._run("fail")
        run.describe(
            [Failure("", line) for line in errors[:3] or lines[-1:]],
            f"{self._check.name} exited with {self._code}",
        )
        return run

    def _run(self, verdict: str, speaker: ParsedOutput | None = None) -> Run:
        run = Run(verdict, self._check)
        if speaker and self._is_opaque and not speaker.toolchain.crash:
            toolchain = speaker.toolchain
            run.toolchain, run.kind = toolchain.name, toolchain.kind
            run.languages = () if toolchain.kind == "test" else toolchain.languages
        return run


def own_exit_code(plan: CommandLine, index: int, exit_code: int | None, text: str) -> int | None:
    """The exit code of one step, if the line's exit code or an `echo` tells it."""
    if template := plan.echoed_status(index):
        pattern = re.escape(template).replace(r"\$\?", r"(\d{1,3})")
        codes = re.findall(f"(?m)^{pattern}$", text)
        return int(codes[-1]) if codes else None
    # Some versions of rtk exit with 0 whatever the command did.
    is_doubtful = "rtk" in plan.steps[index].words and re.search(
        r"FAIL(?! \(0)|[1-9]\d* (?:fail|error)|❌", text
    )
    if exit_code == 0 and plan.success_reaches_exit(index) and not is_doubtful:
        return 0
    if (echo := plan.echoed_success(index)) and not exit_code and echo in text.split("\n"):
        return 0
    return exit_code if exit_code and plan.owns_exit(index) else None


def _detail(described: tuple[ParsedOutput, list[Failure]]) -> tuple[bool, bool, bool]:
    """Ranks the toolchains that see a failure in one output by how much they can say of it."""
    reading, failures = described
    return (
        any(failure.message for failure in failures),
        not reading.toolchain.crash,
        bool(reading.failed_count),
    )


def _complaint(text: str) -> str:
    """The first line that reads like a failed assertion, with the values below it; else the last trace."""
    if found := re.search(_COMPLAINT, text):
        return found[1]
    return next((str(lines[-1]) for pattern in _TRACES if (lines := re.findall(pattern, text))), "")
