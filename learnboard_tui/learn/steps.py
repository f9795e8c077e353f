"""Giving the pitfalls a step together with the ledger's reading of it. Light, for the hook."""

from __future__ import annotations

from learnboard_tui.basics.redaction import masked_record, without_secrets_of
from learnboard_tui.ledger.runs.gate import may_be_check
from learnboard_tui.pitfalls.learner import Learner
from learnboard_tui.project import Project
from learnboard_tui.sessions.steps import COMMAND, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.runs.run import Run
    from learnboard_tui.pitfalls.checks import Checked


def take_step(project: Project, session: str, step: Step, *, run: Run | None = None) -> str:
    """Learn from a live step, and return a note for the agent. `run` spares judging a command again."""
    return Learner(project, session).take(step, judged(step, project.settings.checks, project.root, run))


def judged(step: Step, extra_checks: tuple[str, ...], root: str, run: Run | None = None) -> Checked | None:
    """None unless the step runs a test, build or linter."""
    if step.kind != COMMAND or step.error or step.pending or not may_be_check(step.text, extra_checks):
        return None
    from learnboard_tui.ledger.runs.command_line import CommandLine
    from learnboard_tui.ledger.runs.judge import judge_run
    from learnboard_tui.ledger.runs.output import steady
    from learnboard_tui.pitfalls.calls import within
    from learnboard_tui.pitfalls.checks import Checked, Failed

    cwd = step.cwd or root
    if run is None:
        # Masked first, since a check's key sorts the arguments, after which a secret cannot be told.
        text, output = masked_record(step.text), without_secrets_of(step.text, step.output)
        run = judge_run(text, step.exit_code, output, extra_checks, cwd=cwd, root=root)
    is_filtered = any(check.filters for check in run.checks)
    own = run.check if is_filtered else _without_flags(run.check)
    checked = Checked(run.verdict, run.check, lambda other: _covers(own, other))
    line = CommandLine(step.text, extra_checks, cwd.replace("\\", "/"))
    checked.steps = set(line.checks)
    for each in run.errors if run.verdict == "fail" else []:
        if name := each.name.removeprefix(f"{root}/"):
            name = name.rpartition(" [")[0] if name.endswith("s]") else name
            identity = f"{name}\0{steady(each.message)}"
            checked.failed.append(Failed(name, each.message, each.rule, identity))
    checked.names_all = run.failures is not None and 0 < run.failures <= len(checked.failed)
    all_passed = run.verdict == "pass" and run.check.count("; ") + 1 == len(line.checks)
    for index, check in line.checks.items() if all_passed else []:
        command = " ".join(line.steps[index].spellings)
        folder = within(root.replace("\\", "/"), check.directory)
        # A part of the tests, or a line made for one moment, is no advice for the next session.
        if folder is not None and not check.filters and not any(mark in command for mark in ("$", "/tmp/")):
            checked.passed.append((check.kind, f"cd {folder} && {command}" if folder else command))
    return checked


def _covers(own: str, other: str) -> bool:
    """Flags such as `-race` are ignored: it is better to retire a failure early than to call it standing."""
    from learnboard_tui.ledger.runs.covers import covers

    return own == other or covers(own, _without_flags(other))


def _without_flags(check: str) -> str:
    words = check.replace("; ", " ; ").replace(")", " )").split(" ")
    kept = [word for word in words if not word.lstrip("'").startswith("-")]
    return " ".join(kept).replace(" ; ", "; ").replace(" )", ")")
