"""The programs that a command line would run, inside `bash -c` and behind wrappers too."""

from __future__ import annotations

from learnboard_tui.shell.dialects import steps_of
from learnboard_tui.shell.posix import SimpleCommand
from learnboard_tui.shell.wrappers import inner_command_line, launched, program_name, unwrap

KEYWORDS = ("if", "then", "else", "elif", "do", "while", "until", "!")
_MAX_COMMAND = 200_000
_DEEPEST_SHELL = 3


def programs_run(command: str) -> list[list[str]]:
    """Each as its bare name and its arguments. `python -m pip` gives both `python` and `pip`."""
    found = []
    for step in flattened(command):
        words = unwrap(step.words[1:] if step.words[:1] and step.words[0] in KEYWORDS else step.words)[0]
        found += [[program_name(each[0]), *each[1:]] for each in (words, words and launched(words)) if each]
    return found


def flattened(command: str, depth: int = 0) -> list[SimpleCommand]:
    """The steps, with each `bash -c`, `cmd /c` and `{ }` read as a pair of parentheses."""
    steps: list[SimpleCommand] = []
    for step in steps_of(command) if len(command) <= _MAX_COMMAND else []:
        if step.words[:1] == ["{"]:
            steps.append(_marker(step.joiner, "("))
            step.joiner, step.words, step.spellings = "&&", step.words[1:], step.spellings[1:]
        elif step.words == ["}"]:
            step.joiner, step.words, step.spellings = "&&", [")"], [")"]
        words = unwrap(step.words)[0]
        if words and depth < _DEEPEST_SHELL and (inner := flattened(inner_command_line(words), depth + 1)):
            inner[0].joiner = "&&"
            steps += [_marker(step.joiner, "("), *inner]
            step.joiner, step.words, step.spellings = "&&", [")"], [")"]
        steps.append(step)
    return steps


def _marker(joiner: str, parenthesis: str) -> SimpleCommand:
    step = SimpleCommand(joiner)
    step.words, step.spellings = [parenthesis], [parenthesis]
    return step
