"""The programs that a command line would run, inside `bash -c` and behind wrappers too."""

from __future__ import annotations

from functools import lru_cache, reduce
from itertools import takewhile

from learnboard_tui.shell.dialects import split_line
from learnboard_tui.shell.paths import on_this_system
from learnboard_tui.shell.posix import SimpleCommand
from learnboard_tui.shell.wrappers import folders_named, inner_command_line, launched, program_name, unwrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

MOVES = ("(", ")", "cd", "pushd", "popd")
"""These change the directory, and start no program."""
KEYWORDS = ("if", "then", "else", "elif", "do", "while", "until", "!")
MAX_COMMAND = 200_000
"""A longer line is not parsed."""
_DEEPEST_SHELL = 3


class Stop:
    """One step of a line, and where the shell is when it comes to it."""

    def __init__(self, step: SimpleCommand, words: list[str], directory: str, workplace: str) -> None:
        self.step = step
        self.words = words
        """Without keywords and wrappers."""
        self.directory = directory
        self.workplace = workplace
        """Where its program runs, which a wrapper such as `env -C` may change."""

    @property
    def is_program(self) -> bool:
        return bool(self.words) and self.words[0] not in MOVES


def walk(command: str, directory: str, move: Callable[[str, str], str]) -> Iterator[Stop]:
    """Follow a line from `directory` through `cd`, `pushd`, `popd` and subshells.

    `move` gives the directory that a path leads to from another, in the caller's spelling.
    """
    previous: str | None = None
    pushed: list[str] = []
    outer_shells: list[tuple[str, str | None, list[str]]] = []
    for step, words, moved in unwrapped(command):
        yield Stop(step, words, directory, move(directory, moved) if moved else directory)
        first = words[0] if words else ""
        if first == "(":
            outer_shells.append((directory, previous, pushed.copy()))
        elif first == ")" and outer_shells:
            directory, previous, pushed = outer_shells.pop()
        elif first == "popd" and pushed:
            previous, directory = directory, pushed.pop()
        elif first in ("cd", "pushd"):
            if first == "pushd":
                pushed.append(directory)
            if words[-1] == "-" and previous is not None:
                previous, directory = directory, previous
            else:
                previous, directory = directory, move(directory, words[-1] if words[1:] else "~")


def work_folder(stop: Stop) -> str:
    """The folder on this system that a step works in, after any flag such as `git -C`."""
    return reduce(on_this_system, folders_named(stop.words), stop.workplace)


def moves_shell(command: str) -> bool:
    """Whether the line changes its shell's directory."""
    return any(words[:1] in (["cd"], ["pushd"], ["popd"]) for _, words, _ in unwrapped(command))


def may_move(command: str) -> bool:
    """Whether any part of the line may work in another folder than the one where it starts."""
    return moves_shell(command) or any(
        moved or folders_named(words) for _, words, moved in unwrapped(command)
    )


def keywords_of(step: SimpleCommand) -> list[str]:
    """The keywords that stand before a step's program, such as `do if !`."""
    return list(takewhile(KEYWORDS.__contains__, step.words))


def programs_run(command: str) -> list[list[str]]:
    """The line's programs, each as its bare name and arguments. `python -m pip` gives two."""
    return [program for _, words, _ in unwrapped(command) for program in programs_in(words)]


def programs_in(words: list[str]) -> list[list[str]]:
    """The same for one step's unwrapped words."""
    layers = [words, launched(words)] if words else []
    return [[program_name(each[0]), *each[1:]] for each in layers if each]


@lru_cache(maxsize=32, typed=True)
def unwrapped(command: str) -> list[tuple[SimpleCommand, list[str], str]]:
    """Each step, with its words past keywords and wrappers, and the folder that a wrapper names.

    All who ask share the answer, so none may change it.
    """
    return [(step, *unwrap(step.words[len(keywords_of(step)) :])) for step in _flattened(command, 0)]


def flattened(command: str) -> list[SimpleCommand]:
    """The steps, with each `bash -c`, `cmd /c` and `{ }` read as a pair of parentheses."""
    return [step for step, _, _ in unwrapped(command)]


def _flattened(command: str, depth: int) -> list[SimpleCommand]:
    steps: list[SimpleCommand] = []
    for step in split_line(command) if len(command) <= MAX_COMMAND else []:
        keywords = keywords_of(step)
        start = len(keywords)
        if step.words[start : start + 1] == ["{"]:
            steps.append(_marker(step.joiner, "("))
            step = _chained(step, keywords + step.words[start + 1 :], keywords + step.spellings[start + 1 :])
        elif step.words == ["}"]:
            step = _chained(step, [")"], [")"])
        words = unwrap(step.words[start:])[0]
        script = inner_command_line(words) if words and depth < _DEEPEST_SHELL else ""
        if script and (inner := _flattened(script, depth + 1)):
            first, *rest = inner
            first = _chained(first, keywords + first.words, keywords + first.spellings)
            steps += [_marker(step.joiner, "("), first, *rest]
            step = _chained(step, [")"], [")"])
        steps.append(step)
    return steps


def _chained(step: SimpleCommand, words: list[str], spellings: list[str]) -> SimpleCommand:
    """A copy with these words, joined by `&&`."""
    chained = SimpleCommand("&&")
    vars(chained).update(vars(step))  # Importing `copy` would slow the hook.
    chained.joiner, chained.words, chained.spellings = "&&", words, spellings
    return chained


def _marker(joiner: str, parenthesis: str) -> SimpleCommand:
    step = SimpleCommand(joiner)
    step.words, step.spellings = [parenthesis], [parenthesis]
    return step
