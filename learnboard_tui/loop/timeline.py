"""Sessions with the ledger's verdicts on their checks, and what else spans them and a memory."""

from __future__ import annotations

from learnboard_tui.project import Project
from learnboard_tui.sessions.records import FAILED, PASSED, UNKNOWN, Session
from learnboard_tui.sessions.steps import Step
from learnboard_tui.sessions.store import Sessions


def judged_sessions(project: Project, *, all_projects: bool = False) -> Sessions:
    """Their `refresh` also fills in `checks`, `outcome` and each check's `verdict`."""
    return Sessions(project, all_projects=all_projects, judge=_RunJudge(project.settings.checks))


def forget_session(sessions: Sessions, session: Session) -> None:
    """With what pitfalls learned from it. It may be another project's."""
    from learnboard_tui.masking.purge import purge_session

    purge_session(sessions.project, sessions.forget(session))


class _RunJudge:
    """Judges a past command as the hook does a live one."""

    def __init__(self, extra_checks: tuple[str, ...]) -> None:
        self._extra_checks = extra_checks

    def is_check(self, command: str) -> bool:
        from learnboard_tui.ledger.runs.command_line import CommandLine

        return bool(CommandLine(command, self._extra_checks, "").checks)

    def verdict(self, step: Step) -> str:
        from learnboard_tui.ledger.runs.judge import judge_run

        if step.pending or step.error:
            return UNKNOWN
        run = judge_run(step.text, step.exit_code, step.output, self._extra_checks, edits_known=True)
        return {"pass": PASSED, "fail": FAILED}.get(run.verdict, UNKNOWN)
