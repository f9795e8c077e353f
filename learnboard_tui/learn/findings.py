"""All that `learnboard learn` does, and what it found."""

from __future__ import annotations

from dataclasses import dataclass, field

from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.learn.history import HistoryRead, learn_history
from learnboard_tui.learn.instructions import propose_rules
from learnboard_tui.pitfalls.catalog import Pitfalls, WorkingCommand
from learnboard_tui.pitfalls.records import Pitfall
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Proposal, Rules
from learnboard_tui.sessions.store import Sessions

_QUICK_SECONDS = 4
_QUICK_COMMANDS = 3000


@dataclass
class Findings:
    """What is known after learning, whether this run found it or an earlier one."""

    reads_history: bool
    is_complete: bool = True
    """False if sessions were left unread."""
    history: HistoryRead = field(default_factory=HistoryRead)
    files: list[str] = field(default_factory=list)
    pitfalls: list[Pitfall] = field(default_factory=list)
    commands: list[WorkingCommand] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    proposed: int = 0
    """How many of the proposals are new."""
    problems: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, object]:
        return {
            "history": self.reads_history,
            "complete": self.is_complete,
            "sessions": self.history.sessions,
            "new_sessions": self.history.new,
            "files": self.files,
            "pitfalls": [each.to_json() for each in self.pitfalls],
            "commands": [each._asdict() for each in self.commands],
            "proposals": [each.to_json() for each in self.proposals],
            "new_proposals": self.proposed,
            "problems": self.problems,
        }


def learn_project(project: Project, *, quick: bool = False) -> Findings:
    """Learn pitfalls and propose rules, even if the former fails. `quick` reads only recent sessions."""
    sessions = Sessions(project)
    findings = Findings(sessions.enabled)
    try:
        sessions.refresh(seconds=_QUICK_SECONDS if quick else None)
        findings.problems += sessions.problems
        findings.history = learn_history(project, most_commands=_QUICK_COMMANDS if quick else None)
        findings.is_complete = sessions.complete and not findings.history.left
        findings.pitfalls = [each for each in Pitfalls(project).all() if each.is_current]
        findings.commands = [each for each in Pitfalls(project).working_commands() if each.sessions > 1]
    except (LearnboardError, OSError) as error:
        findings.problems.append(explain(error))
    findings.files, findings.proposed, problems = propose_rules(project)
    findings.problems += problems
    findings.proposals = Rules(project).proposals()
    return findings
