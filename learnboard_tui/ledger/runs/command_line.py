"""Which checks a command line runs, and how far its exit code and output speak for them."""

from __future__ import annotations

import os
import posixpath
from itertools import pairwise

from learnboard_tui.ledger.runs.check import Check, find_check
from learnboard_tui.ledger.runs.toolchains.tasks import SCRIPT
from learnboard_tui.shell.dialects import split_line
from learnboard_tui.shell.paths import joined
from learnboard_tui.shell.posix import SimpleCommand, quote
from learnboard_tui.shell.programs import KEYWORDS, keywords_of, walk
from learnboard_tui.shell.wrappers import packages_chosen, program_name, runs_inline_code, unwrap
from learnboard_tui.shell.writes import Writes

_SHELL_SETUP = ("cd", "pushd", "popd", "export", "set", "unset", "source", ".", "(", ")")
_QUIET = (*_SHELL_SETUP, "true", ":", "sleep", "mkdir", "chmod")
_READERS = ("cat", "tail", "head", "grep", "egrep", "rg", "sed", "awk", "less", "more", "bat", "tac")
_FILTERS = (*_READERS, "tee", "sort", "uniq", "cut")
_PLAIN_EDITORS = ("cat", "tee", "sed", "gsed", "perl", "cp", "mv", "rm", "touch", "printf", "gofmt")
_BRANCHES = [[word] for word in (*KEYWORDS, "exit", "return", "case")]
_UNPACKERS = ("unzip", "tar")
_SCRATCH_SUFFIXES = ("", *".log .txt .out .err .xml .tmp .o .pyc .db .sqlite3 .class".split())


class CommandLine:
    """A command line, read for judging."""

    def __init__(
        self,
        command: str,
        extra_checks: tuple[str, ...] = (),
        directory: str = "",
        *,
        edits_known: bool = False,
    ) -> None:
        self._edits_known = edits_known
        self._merges_errors = "2>&1" in command
        stops = list(walk(command, directory, _after_cd))
        self.steps = [stop.step for stop in stops]
        self.checks: dict[int, Check] = {}
        """By the index of their step."""
        self.declared: set[int] = set()
        """The steps that the user's settings name as checks."""
        self._commands = [stop.words or [":"] for stop in stops]
        for index, stop in enumerate(stops):
            if stop.is_program and (check := check_in(stop.words, stop.workplace, extra_checks)):
                if check.toolchain.name != "npm":
                    check.options += [f"--package={name}" for name in packages_chosen(stop.step.words)]
                if _declared_as(stop.words, extra_checks):
                    self.declared.add(index)
                self.checks[index] = check

    @property
    def is_judgeable(self) -> bool:
        """Whether it has checks, which ran on the agent's code and whose output is mixed with no old log."""
        return bool(self.checks) and self.ran_on_final_code(list(self.checks))

    def ran_on_final_code(self, indexes: list[int]) -> bool:
        """Whether these steps all ran to their end on code that the ledger knows, and no old log is shown."""
        first, last = min(indexes), max(indexes)
        if any(step.joiner == "&" for step in self.steps[first + 1 :]):
            return False
        logs: set[str] = set()
        edited = False
        for index, (step, words) in enumerate(zip(self.steps, self._commands, strict=True)):
            program = program_name(words[0])
            if index >= first:
                logs.update(step.writes, words[1:] if program == "tee" else ())
            if index in indexes:
                continue
            change = _change(step, words)
            is_learned = change == "edit" and self._edits_known
            if is_learned and index < first:
                edited = True
            elif change and (index < last or edited or is_learned):
                return False
            reads_log = program in _READERS and step.joiner != "|" and not change and _names_log(words)
            if reads_log and logs.isdisjoint(words):
                return False
        return True

    def success_reaches_exit(self, index: int) -> bool:
        """Whether exit code 0 means that this step ran and succeeded."""
        step = self.steps[index]
        if step.joiner == "||" or step.words[0] in KEYWORDS:
            return False
        stops = ("&&", ";") if self._has_setting("errexit", index) else ("&&",)
        if not self._has_setting("pipefail", index) and self._pipes(index):
            return False
        return all(later.joiner in (*stops, "|") for later in self.steps[index + 1 :])

    def _pipes(self, index: int) -> list[int]:
        """The steps that this one's output is piped to, alone or with the group around it."""
        found, depth, attached = [], 0, True
        for position, step in enumerate(self.steps[index + 1 :], index + 1):
            if step.words == [")"]:
                attached, depth = not depth, max(depth - 1, 0)
                continue
            attached = attached and step.joiner == "|"
            if attached:
                found.append(position)
            if step.words == ["("]:
                depth += 1
        return found

    def command(self, index: int) -> list[str]:
        """The step's words, without its wrappers."""
        return self._commands[index]

    def surely_ran(self, index: int, exit_code: int) -> bool:
        """Whether nothing before this step can have kept it from running."""
        before = self.steps[: index + 1]
        if any(step.joiner == "||" or step.words[:1] in _BRANCHES for step in before):
            return False
        if not exit_code and all(step.joiner in ("&&", "|") for step in self.steps[index + 1 :]):
            return True
        start = self._chain_start(index)
        # A pipeline succeeds if its last program does.
        ends = [at for at in range(start, index) if self.steps[at + 1].joiner != "|"]
        sure = (*_QUIET, "echo", "gofmt", *(() if self._has_setting("pipefail", index) else ("head", "tail")))
        return all(self._commands[at][0] in sure for at in ends)

    def own_output(self, index: int, text: str) -> str:
        """The text without the `echo` lines, and without what they mark off as other steps' output."""
        rows = [row.strip() for row in text.split("\n")]
        start, end, cursor, echoed = 0, len(rows), 0, set()
        for position, words in enumerate(self._commands):
            mark = " ".join(words[1:]).strip().partition("$")[0] if words[0] == "echo" else ""
            if not mark:
                continue
            found = next((at for at in range(cursor, len(rows)) if rows[at].startswith(mark)), None)
            if found is not None:
                echoed.add(found)
                cursor = found + 1
                start, end = (cursor, end) if position < index else (start, min(end, found))
        # A client may show errors after all else, unless the line sent them along with the output.
        kept = range(start, end) if self._merges_errors else range(len(rows))
        return "\n".join(rows[at] for at in kept if at not in echoed)

    def _chain_start(self, index: int) -> int:
        """The first of the steps that must succeed for this one to run."""
        while index and (self.steps[index].joiner != ";" or self._has_setting("errexit", index)):
            index -= 1
        return index

    def needed_by(self, index: int, later: int) -> bool:
        """Whether the later step runs only if this one succeeds."""
        between = self.steps[index + 1 : later + 1]
        chained = index < later and all(step.joiner in ("&&", "|") for step in between)
        return chained and not (
            self._pipes(index) or self._is_negated(index) or self.steps[index].joiner == "||"
        )

    def owns_exit(self, index: int) -> bool:
        """Whether a failing exit code can only be this step's."""
        return self.success_reaches_exit(index) and self.is_alone(index, self._chain_start(index))

    def _has_setting(self, option: str, index: int) -> bool:
        """Whether `set` has `errexit` or `pipefail` on at this step. A `+` turns it off again."""
        is_on = False
        for words in self._commands[:index]:
            for before, word in pairwise(words) if words[0] == "set" else ():
                if word == option:
                    is_on = before.startswith("-")
                elif option == "errexit" and word.startswith(("-", "+")) and "e" in word:
                    is_on = word.startswith("-")
        return is_on

    def _is_negated(self, index: int) -> bool:
        return "!" in keywords_of(self.steps[index])

    def is_alone(self, index: int, start: int = 0) -> bool:
        """Whether the other steps from `start` on only prepare, write files, print text or filter output."""
        return all(
            position == index
            or position < start
            or words[0] in (*_QUIET, "echo")
            or (step.joiner == "|" and words[0] in _FILTERS)
            or (position < index and words[0] in _PLAIN_EDITORS and bool(_change(step, words)))
            for position, (step, words) in enumerate(zip(self.steps, self._commands, strict=True))
        )

    def filters(self, index: int) -> list[list[str]]:
        """The commands that this step's output passes through, or that show the file it went to."""
        written, found = set(self.steps[index].writes), self._pipes(index)
        for position in range(index + 1, len(self.steps)):
            if not written.isdisjoint(self._commands[position]):
                found += [position, *self._pipes(position)]
        return [self._commands[position] for position in found]

    def echoed_status(self, index: int) -> str | None:
        """The text of an `echo` that prints this step's exit code, with `$?` standing for it."""
        if self._is_negated(index):
            return None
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
        if self.steps[index].joiner == "||" or self._is_negated(index):
            return None
        for step, words in zip(self.steps[index + 1 :], self._commands[index + 1 :], strict=True):
            if step.joiner != "&&":
                break
            if words[0] == "echo" and words[1:]:
                return " ".join(words[1:])
        return None


def check_in(words: list[str], directory: str, extra_checks: tuple[str, ...]) -> Check | None:
    """The check that one program's unwrapped words run, by the toolchains or by the user's settings."""
    check = find_check(words, directory)
    if check is None and (extra := _declared_as(words, extra_checks)):
        return Check(SCRIPT, " ".join(map(quote, extra)), words[len(extra) :], directory)
    return check


def _declared_as(words: list[str], extra_checks: tuple[str, ...]) -> list[str]:
    extras = (unwrap(step.words)[0] for extra in extra_checks for step in split_line(extra)[-1:])
    return next((extra for extra in extras if extra and _plain(words[: len(extra)]) == _plain(extra)), [])


def _after_cd(directory: str, target: str) -> str:
    if "--show-toplevel" in target or "PROJECT_DIR" in target:
        return ""
    return joined("", os.path.expanduser(target)) if target.startswith("~") else joined(directory, target)


def _plain(words: list[str]) -> list[str]:
    return [word.removeprefix("./") for word in words]


def _change(step: SimpleCommand, words: list[str]) -> str:
    """How a step changes the code: by an `edit`, by `git`, or "" for no more than its layout."""
    program = program_name(words[0])
    writes = Writes.of_words(words)
    if program == "git" and (writes.brings_code or not {"worktree", "clone"}.isdisjoint(words[1:4])):
        return "git"
    paths = [*step.writes, *(write.path for write in writes.named)]
    if any(posixpath.splitext(path)[1] not in _SCRATCH_SUFFIXES for path in paths):
        return "edit"
    patches = bool(writes.programs) or writes.is_open_ended or program in _UNPACKERS
    patches = patches or (program in ("sed", "gsed", "perl") and bool(writes.named))
    copies_folder = program in ("cp", "mv", "ln") and not posixpath.splitext(words[-1])[1]
    return "edit" if patches or copies_folder or (step.here and runs_inline_code(words)) else ""


def _names_log(words: list[str]) -> bool:
    return any(
        word.endswith((".log", ".txt", ".out", ".output")) or "log" in word.split("/")[0]
        for word in words[1:]
    )
