"""The programs that agents run in a project, with the commands that worked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from learnboard_tui.pitfalls.calls import Call, calls_of, within
from learnboard_tui.sessions.records import FAILED, PASSED, Session
from learnboard_tui.sessions.steps import COMMAND, Step
from learnboard_tui.shell.wrappers import program_name

_NAME = re.compile(r"[A-Za-z][\w.+-]{0,40}")
# These say nothing of a project, though they do more than look.
_SHELL_WORK = frozenset(
    {"cat", "echo", "printf", "tee", "sed", "awk", "find", "grep", "xargs", "head", "tail", "sort", "diff"}
    | {"mkdir", "rm", "rmdir", "cp", "mv", "ln", "touch", "chmod", "mktemp", "ls", "sleep", "wait", "kill"}
    | {"export", "unset", "source", "read", "exit", "return", "break", "continue", "case", "esac", "local"}
    | {"trap", "eval", "type", "command", "env", "false", "seq", "comm", "paste", "bash", "sh", "zsh"}
    | {"if", "fi", "for", "while", "until", "done"}
)
_LONGEST_COMMAND = 80
_COMMANDS_KEPT = 10


class ProgramRun(NamedTuple):
    """One time that a program was run."""

    program: str
    session: str
    """For a subagent, the one that started it."""
    transcript: str
    """The id of the session or subagent that holds the step."""
    time: float
    worked: bool | None
    """None where the rest of the line hides its result."""
    command: str
    """As it was typed, to be run at the project's top. Empty if it cannot be repeated like that."""


class Command(NamedTuple):
    """A command that works, with its latest success."""

    sessions: int
    last: ProgramRun


class Program(NamedTuple):
    """A program that has worked here."""

    name: str
    sessions: int
    runs: int
    commands: tuple[Command, ...]
    """Those of the most sessions first."""

    @property
    def key(self) -> str:
        return f"program:{self.name}"


def uses_in(session: Session, steps: Iterable[Step]) -> Iterator[ProgramRun]:
    for step in steps:
        if step.kind != COMMAND or step.pending or step.error:
            continue
        calls = calls_of(step.text, step.cwd or session.cwd)
        for place, call in enumerate(calls):
            if name := _program_of(call):
                command = "" if step.text.endswith("…") else _repeatable(call, session)
                worked = _result(step, calls[place:])
                yield ProgramRun(name, session.parent or session.id, session.id, step.time, worked, command)


def programs_of(uses: Iterable[ProgramRun]) -> list[Program]:
    """The programs that worked in these runs, those used in the most sessions first."""
    by_name: dict[str, list[ProgramRun]] = {}
    for use in sorted(uses, key=lambda each: each.time):
        by_name.setdefault(use.program, []).append(use)
    programs = [
        Program(name, len({use.session for use in own}), len(own), _commands(own))
        for name, own in by_name.items()
        if any(use.worked for use in own)
    ]
    return sorted(programs, key=lambda each: (-each.sessions, -each.runs))


def _result(step: Step, calls: Sequence[Call]) -> bool | None:
    """Whether the first of a line's remaining `calls` worked; None if the line's result cannot tell."""
    if step.verdict == FAILED or step.exit_code:
        return False
    telling = {"&&", "|"} if step.verdict == PASSED else {"&&"}
    is_told = calls[0].is_certain and telling.issuperset(call.step.joiner for call in calls[1:])
    return True if is_told else None


def _program_of(call: Call) -> str:
    """The name of the program that a call runs; empty for the shell's own work or one in /tmp."""
    if call.only_looks or not call.programs or call.programs[-1].startswith("/tmp/"):
        return ""
    name = program_name(call.programs[-1])
    return name if _NAME.fullmatch(name) and name not in _SHELL_WORK else ""


def _repeatable(call: Call, session: Session) -> str:
    top = session.tree or session.cwd
    folder, typed = within(top, call.directory), " ".join(call.step.spellings)
    if folder is None or call.step.here is not None or call.step.joiner == "|" or re.search(r"[$`\n]", typed):
        return ""
    command = typed if folder in ("", ".") else f"cd {folder} && {typed}"
    return command if len(command) <= _LONGEST_COMMAND else ""


def _commands(uses: Sequence[ProgramRun]) -> tuple[Command, ...]:
    """The commands that worked last time or in several sessions: a red test is not its command's fault."""
    by_command: dict[str, list[ProgramRun]] = {}
    for use in uses:
        if use.command and use.worked is not None:
            by_command.setdefault(use.command, []).append(use)
    working = []
    for runs in by_command.values():
        successes = [use for use in runs if use.worked]
        sessions = len({use.session for use in successes})
        if runs[-1].worked or sessions > 1:
            working.append(Command(sessions, successes[-1]))
    return tuple(sorted(working, key=lambda each: (-each.sessions, -each.last.time))[:_COMMANDS_KEPT])
