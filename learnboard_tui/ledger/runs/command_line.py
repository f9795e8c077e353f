"""Which checks a command line runs, and how far its exit code and output speak for them.

The hook asks this of every shell command, so nothing here imports more than the table.
"""

from __future__ import annotations

import posixpath

from learnboard_tui.ledger.runs.check import Check, find_check, joined
from learnboard_tui.ledger.runs.toolchains.tasks import SCRIPT
from learnboard_tui.shell.posix import quote, split
from learnboard_tui.shell.programs import KEYWORDS, flattened
from learnboard_tui.shell.wrappers import program_name, runs_inline_code, unwrap

_QUIET = ("cd", "pushd", "popd", "export", "set", "unset", "source", ".", "true", ":", "(", ")", "sleep")
_READERS = ("cat", "tail", "head", "grep", "egrep", "rg", "sed", "awk", "less", "more", "bat", "tac")
_FILTERS = (*_READERS, "tee", "sort", "uniq", "cut")
_EDITORS = ("patch", "apply_patch", "cp", "mv", "ed", "rsync", "ln", "unzip", "tar", "sd")
_GIT_EDITS = frozenset(
    {"stash", "checkout", "switch", "restore", "reset", "revert", "apply", "am", "merge", "rebase", "pull"}
    | {"cherry-pick", "bisect", "worktree", "clone", "mv", "rm"}
)
_SCRATCH_SUFFIXES = (
    "",
    ".log",
    ".txt",
    ".out",
    ".err",
    ".xml",
    ".tmp",
    ".o",
    ".pyc",
    ".db",
    ".sqlite3",
    ".class",
)


class CommandLine:
    """A command line, read for judging."""

    def __init__(self, command: str, extra_checks: tuple[str, ...] = (), directory: str = "") -> None:
        self.steps = flattened(command)
        self.checks: dict[int, Check] = {}
        """By the index of their step."""
        self.declared: set[int] = set()
        """The steps that the user's settings name as checks."""
        self._commands: list[list[str]] = []
        extras = [unwrap(step.words)[0] for extra in extra_checks for step in split(extra)[-1:]]
        outer: list[str] = []
        for index, step in enumerate(self.steps):
            words, moved = unwrap(
                step.words[1:] if step.words[:1] and step.words[0] in KEYWORDS else step.words
            )
            self._commands.append(words or [":"])
            if words[:1] == ["("]:
                outer.append(directory)
            elif words[:1] in ([")"], ["popd"]):
                directory = outer.pop() if outer else directory
            elif words[:1] in (["cd"], ["pushd"]):
                outer += [directory] if words[0] == "pushd" else []
                directory = _after_cd(directory, words[-1] if words[1:] else "~")
            elif words:
                self._add_check(index, words, joined(directory, moved), extras)

    def _add_check(self, index: int, words: list[str], directory: str, extras: list[list[str]]) -> None:
        check = find_check(words, directory)
        for extra in extras:
            if extra and _plain(words[: len(extra)]) == _plain(extra):
                self.declared.add(index)
                check = check or Check(SCRIPT, " ".join(map(quote, extra)), words[len(extra) :], directory)
        if check:
            self.checks[index] = check

    @property
    def is_judgeable(self) -> bool:
        """False if the checks ran on other code than the agent's, or their output is mixed with old logs."""
        if not self.checks or any(step.joiner == "&" for step in self.steps[min(self.checks) + 1 :]):
            return False
        logs: set[str] = set()
        for index, (step, words) in enumerate(zip(self.steps, self._commands, strict=True)):
            program = program_name(words[0])
            written = [*step.writes, *(words[1:] if program == "tee" else ())]
            if index > min(self.checks) or index in self.checks:
                logs.update(written)
            if index in self.checks:
                continue
            if index < max(self.checks) and _edits(program, words, written):
                return False
            if program in _READERS and step.joiner != "|" and logs.isdisjoint(words) and _names_log(words):
                return False
        return True

    def success_reaches_exit(self, index: int) -> bool:
        """Whether exit code 0 means that this step ran and succeeded."""
        step = self.steps[index]
        if step.joiner == "||" or step.words[0] in KEYWORDS:
            return False
        settings = [word for words in self._commands[:index] if words[0] == "set" for word in words[1:]]
        allowed = ["&&"]
        allowed += ["|"] if "pipefail" in settings else []
        allowed += [";"] if any(word[0] == "-" and "e" in word for word in settings if word) else []
        return all(later.joiner in allowed for later in self.steps[index + 1 :])

    def owns_exit(self, index: int) -> bool:
        """Whether a failing exit code can only be this step's."""
        return self.success_reaches_exit(index) and self.is_alone(index)

    def is_alone(self, index: int) -> bool:
        """Whether the other steps only prepare the shell, print text or filter output."""
        return all(
            position == index
            or words[0] in (*_QUIET, "echo")
            or (step.joiner == "|" and words[0] in _FILTERS)
            for position, (step, words) in enumerate(zip(self.steps, self._commands, strict=True))
        )

    def filters(self, index: int) -> list[list[str]]:
        """The commands that this step's output passes through, or that show the file it went to."""
        following = list(zip(self.steps[index + 1 :], self._commands[index + 1 :], strict=True))
        written = set(self.steps[index].writes)
        found, piped = [], True
        for step, words in following:
            piped = (piped and (step.joiner == "|" or words == [")"])) or not written.isdisjoint(words)
            if piped and words != [")"]:
                found.append(words)
        return found

    def echoed_status(self, index: int) -> str | None:
        """The text of an `echo` that prints this step's exit code, with `$?` standing for it."""
        piped = False
        for step, words in zip(self.steps[index + 1 :], self._commands[index + 1 :], strict=True):
            if step.joiner == "|":
                piped = True
                continue
            text = " ".join(words[1:])
            if words[0] != "echo" or step.joiner != ";" or (piped and "$?" in text):
                return None
            text = text.replace("${PIPESTATUS[0]}", "$?")
            return text if text.count("$") == text.count("$?") == 1 else None
        return None

    def echoed_success(self, index: int) -> str | None:
        """The text of an `echo` that runs only if this step succeeds."""
        if self.steps[index].joiner == "||":
            return None
        for step, words in zip(self.steps[index + 1 :], self._commands[index + 1 :], strict=True):
            if step.joiner != "&&":
                break
            if words[0] == "echo" and words[1:]:
                return " ".join(words[1:])
        return None


def may_be_check(command: str, extra_checks: tuple[str, ...] = ()) -> bool:
    """Whether the command line runs a test, build or linter, so that its result is worth judging."""
    return bool(CommandLine(command, extra_checks).checks)


def _after_cd(directory: str, target: str) -> str:
    if "--show-toplevel" in target or "PROJECT_DIR" in target:
        return ""
    return posixpath.expanduser(target) if target.startswith("~") else joined(directory, target)


def _plain(words: list[str]) -> list[str]:
    return [word.removeprefix("./") for word in words]


def _edits(program: str, words: list[str], written: list[str]) -> bool:
    if program == "git":
        return not _GIT_EDITS.isdisjoint(words[1:4])
    if program in ("sed", "gsed", "awk") and any(
        word.startswith(("-i", "-Ei", "--in-place")) for word in words
    ):
        return True
    touched = [*written, *(word for word in words[1:] if program == "rm" and not word.startswith("-"))]
    if any(posixpath.splitext(path)[1] not in _SCRATCH_SUFFIXES for path in touched):
        return True
    if program in ("xargs", "find"):
        return not {"sed", "perl", *_EDITORS}.isdisjoint(words)
    return program in _EDITORS or runs_inline_code(words)


def _names_log(words: list[str]) -> bool:
    return any(
        word.endswith((".log", ".txt", ".out", ".output")) or "log" in word.split("/")[0]
        for word in words[1:]
    )


Plan = CommandLine  # Its name in 0.1.
