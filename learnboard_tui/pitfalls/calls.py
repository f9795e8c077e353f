"""A command line as the calls that a mistake can be in. The hook imports this on most commands."""

from __future__ import annotations

import os

from learnboard_tui.shell.dialects import split_line
from learnboard_tui.shell.paths import below, on_this_system
from learnboard_tui.shell.posix import SimpleCommand
from learnboard_tui.shell.programs import flattened, keywords_of, walk
from learnboard_tui.shell.wrappers import inner_command_line, launched, program_name, unwrap

READERS = ("cat", "head", "tail", "sed", "nl", "less", "bat", "wc", "awk", "Get-Content")
HARMLESS = frozenset(
    {*READERS, "ls", "grep", "egrep", "rg", "fd", "find", "tree", "sort", "uniq", "cut", "tr", "jq", "diff"}
    | {"cd", "pushd", "popd", "pwd", "echo", "printf", "true", "test", "[", "which", "file", "stat", "du"}
    | {"date", "od", "xxd", "for", "done", "fi", "set", "basename", "dirname", "column", "learnboard"}
)
_GIT_READS = ("status", "diff", "log", "show", "blame", "grep", "ls-files", "rev-parse", "fetch")
_GH_READS = ("view", "list", "diff", "checks", "status")
_WRITING_FLAGS = (
    "--prune",
    "--in-place",
    "-delete",
    "-exec",
    "--write",
    "--update-snapshots",
    "--updateSnapshot",
)
# These look a program up as the shell does. Others, like `uv run`, bring programs of their own.
_TRANSPARENT = ("time", "exec", "nohup", "timeout", "gtimeout", "env", "nice")
_OTHER_MACHINES = ("ssh", "wsl")
_CONTAINERS = ("docker", "docker-compose", "podman", "podman-compose", "nerdctl", "kubectl", "devcontainer")
_RELAYS = frozenset({"build", "up", "logs"})
_SETS_OPTIONS = frozenset({"setopt", "unsetopt", "emulate", "noglob", "nonomatch", "nomatch"})
_SETS_PATH = ("source", ".", "eval", "nvm", "conda", "corepack", "alias")


class Call:
    """One simple command of a line."""

    def __init__(self, index: int, step: SimpleCommand, directory: str) -> None:
        self.index = index
        """Its place in `shell.programs.walk`."""
        self.step = step
        self.directory = directory
        """Absolute; "" when it cannot be known."""
        self.has_own_path = False
        """The line changes where programs are looked up."""
        self.has_own_syntax = False
        """The line has set the shell's options, or has begun arithmetic."""
        self.runs_into_parenthesis = False
        """Its last word goes on, unquoted, as in `app/(shop)`."""
        self.bare_targets: list[str] = []
        """The files of its redirects that are typed with no quotes."""
        self.follows_work = False
        """Something other than `cd` comes before it."""
        self.shell = ""
        """The shell that the line starts for it, as in `bash -c`; "" for the agent's own."""
        words = step.words[len(keywords_of(step)) :]
        while words and (is_assignment(words[0]) or (words[0] == "command" and "-v" not in words)):
            words = words[1:]
        self._meaning = words
        # An error blames what was typed: `Select-String` works where `grep` is missing.
        self.words = words = step.typed or words
        self.layers = [words] if words else []
        """The call itself, then what it starts: `uv run python -m pip` ends with `pip`."""
        self.sent_away = _sent_away(words)
        """Its words that are run in a container or on another machine."""
        self.is_guest = False
        """All of it runs there."""
        if self.sent_away:
            self.layers = [words[: -len(self.sent_away)]]
        elif words and (inner := unwrap(words)[0]):
            self.layers += [each for each in (inner, launched(inner)) if each and each != words]

    @property
    def programs(self) -> list[str]:
        """The words that must name a program on the PATH."""
        return [
            each[0] for each in self.layers[: 2 if self.words[:1] and self.words[0] in _TRANSPARENT else 1]
        ]

    @property
    def is_certain(self) -> bool:
        """False for a fallback, and for a call that an `if` guards."""
        return self.step.joiner != "||" and self.step.words[0] not in ("then", "else")

    @property
    def relays_a_container(self) -> bool:
        """Whether it prints the errors of programs that a container runs and the line does not name."""
        return not set(_CONTAINERS).isdisjoint(self.words[:2]) and not _RELAYS.isdisjoint(self.words)

    @property
    def hides_errors(self) -> bool:
        return any(operator.startswith(("2", "&")) for operator, _ in self.step.redirects)

    @property
    def writes(self) -> bool:
        """Whether a redirect or a flag shows that it changes files."""
        if any(not target.startswith(("/dev/", "/tmp/")) for target in self.step.writes):
            return True
        edits_in_place = self.words[:1] == ["sed"] and any(
            word[:1] == "-" and "i" in word for word in self.words
        )
        return edits_in_place or any(
            word in _WRITING_FLAGS or word.startswith("--fix") or word.endswith(":fix") for word in self.words
        )

    @property
    def only_looks(self) -> bool:
        """Whether it is known to change nothing."""
        words = unwrap(self._meaning)[0]
        if self.writes or not words:
            return not self.writes
        program, operands = program_name(words[0]), [word for word in words[1:] if word[:1] != "-"]
        if program == "git":
            verb, *names = operands[1 if "-C" in words else 0 :] or [""]
            return verb in _GIT_READS or (verb == "branch" and not names)
        return program in HARMLESS or (program == "gh" and any(word in _GH_READS for word in operands[1:2]))


def calls_of(command: str, cwd: str) -> list[Call]:
    calls = [
        Call(index, stop.step, stop.directory)
        for index, stop in enumerate(walk(command, cwd, resolved))
        if stop.step.words[:1] not in ([], [""], ["("], [")"], ["popd"])
    ]
    _mark_what_precedes(flattened(command), calls)
    _mark_unquoted(command, calls)
    _mark_inner_shells(command, calls)
    return calls


def _mark_what_precedes(steps: list[SimpleCommand], calls: list[Call]) -> None:
    sets_path = sets_syntax = len(steps)
    for at, step in reversed(list(enumerate(steps))):
        words = step.words or [""]
        if words[0] in _SETS_PATH or any(word.startswith("PATH=") for word in words):
            sets_path = at
        is_arithmetic = at and words == steps[at - 1].words == ["("]
        if is_arithmetic or not _SETS_OPTIONS.isdisjoint(words[:3]):
            sets_syntax = at
    for at, call in enumerate(calls):
        call.has_own_path, call.has_own_syntax = call.index >= sets_path, call.index >= sets_syntax
        call.follows_work = any(each.words[:1] != ["cd"] for each in calls[max(at - 3, 0) : at])


def _mark_unquoted(command: str, calls: list[Call]) -> None:
    """The parser drops these quotes and splits at parentheses, so the line's own text is asked."""
    for call, following in zip(calls, [*calls[1:], None], strict=False):
        files, signs = (*call.step.writes, *call.step.reads), (">", "> ", "<", "< ")
        call.bare_targets = [file for file in files if any(sign + file in command for sign in signs)]
        if following and (last := call.step.words[-1]).endswith("/"):
            call.runs_into_parenthesis = f"{last}({following.step.words[0]})" in command


def _mark_inner_shells(command: str, calls: list[Call]) -> None:
    has_subshell = any(step.words == ["("] for step in flattened(command))
    for step in split_line(command) if has_subshell else []:
        shell = unwrap(step.words)[0]
        if shell and (script := inner_command_line(shell)):
            inner = [each.spellings for each in flattened(script)]
            for call in calls:
                if call.step.spellings in inner:
                    call.shell = program_name(shell[0])
                    call.is_guest = bool(_sent_away(step.words))
                    # A wrapper such as `nix develop -c` brings programs of its own.
                    call.has_own_path = call.has_own_path or shell != step.words


def _sent_away(words: list[str]) -> list[str]:
    wrappers = words[: len(words) - len(unwrap(words)[0]) + 1]
    for at, word in enumerate(wrappers):
        if word in _OTHER_MACHINES:
            return words[at + 1 :]
        if word in _CONTAINERS:
            verb = next((n for n in range(at, len(words)) if words[n] in ("exec", "run")), len(words))
            return words[verb + 1 :]
    return []


def resolved(directory: str, path: str) -> str:
    """The absolute path; "" if only a shell could tell."""
    if path == "-" or path.startswith("~") or any(mark in path for mark in "$`*"):
        return ""
    return on_this_system(directory, path) if directory or os.path.isabs(path) else ""


def within(root: str, path: str) -> str | None:
    """The path from the root, with `/`; None if it lies outside."""
    return below(root.replace(os.sep, "/"), path.replace(os.sep, "/")) if path else None


def is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()
