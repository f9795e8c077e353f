"""The verdict on one command line. A failure needs evidence in the output; in doubt there is no verdict."""

from __future__ import annotations

import posixpath

from learnboard_tui.basics.redaction import without_secrets_of
from learnboard_tui.ledger.runs.check import Check
from learnboard_tui.ledger.runs.check_verdict import CUT_SHORT, CheckVerdict
from learnboard_tui.ledger.runs.command_line import CommandLine
from learnboard_tui.ledger.runs.output import plain
from learnboard_tui.ledger.runs.run import Run, with_masked_key
from learnboard_tui.ledger.runs.toolchain import ANY, KINDS
from learnboard_tui.shell.paths import below, is_absolute

__all__ = ["Run", "judge_for_record", "judge_run"]

_MAX_CHECKS = 8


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
        (check, CheckVerdict(plan, index, exit_code, text).judge()) for index, check in plan.checks.items()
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
