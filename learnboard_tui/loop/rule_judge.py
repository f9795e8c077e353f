"""The ledger's reading of a check, for the rules that require one. The hook imports this."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.project import Project
    from learnboard_tui.rules.checks import Judge


def judge_of(project: Project) -> Judge:
    def judge(command: str, output: str) -> tuple[str, str]:
        from learnboard_tui.ledger.runs.gate import may_be_check

        if not may_be_check(command, project.settings.checks):
            return "", "none"
        from learnboard_tui.ledger.runs.judge import judge_run

        # With no exit code, only the output counts: the code may be that of another command in the line.
        run = judge_run(command, None, output, project.settings.checks)
        return run.kind, run.verdict

    return judge
