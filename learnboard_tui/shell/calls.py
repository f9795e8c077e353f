"""Every program that a command line would start, and which of them wait for which to succeed."""

from __future__ import annotations

from learnboard_tui.shell.dialects import PowerShellLine, split_line
from learnboard_tui.shell.posix import SimpleCommand, substitutions
from learnboard_tui.shell.programs import KEYWORDS, MAX_COMMAND
from learnboard_tui.shell.wrappers import inner_command_line, launched, program_name, runs_inline_code, unwrap
from learnboard_tui.shell.writes import Write, Writes

_MAX_LAYERS = 24
_DEEPEST = 5
_SHELLS = ("sh", "bash", "zsh")
# Programs that start the rest of their words, with the flags that take a value.
_STARTERS = {
    "xargs": ("-I", "-n", "-P", "-L", "-d", "-a", "-s", "-E"),
    "watch": ("-n", "--interval"),
    "doas": ("-u",),
    "command": (),
    "builtin": (),
    "setsid": (),
}
_FIND_ACTIONS = ("-exec", "-execdir", "-ok")


class Call:
    """One program's start."""

    def __init__(self, step: SimpleCommand, forms: list[list[str]], needs: Call | None) -> None:
        self.step = step
        self.forms = forms
        """Its words from each wrapper inwards: `sudo python -m pip`, `python -m pip`, `pip`."""
        self.needs = needs
        """The latest call that must have succeeded for this one to start."""


class Calls:
    """A command line's calls, through wrappers, pipes, loops, subshells and substitutions."""

    def __init__(self, command: str) -> None:
        self.text = command
        self._writes: dict[str, Writes] = {}
        self.is_whole = len(command) <= MAX_COMMAND
        """False if the line is too long, or nested too deeply, for all of it to be read."""
        self.all: list[Call] = []
        """In the order in which they start."""
        self.last = self._add_line(command, None, 0) if self.is_whole else None
        """The latest call that has succeeded if the whole line has."""

    def writes(self, directory: str) -> list[Write]:
        """The files that the line names as its targets, if it starts there."""
        return self._writes_from(directory).named

    def targets(self, directory: str) -> list[Write]:
        """Those, and the files that it hands to `git rm`, `git mv` or `find -delete`."""
        return self._writes_from(directory).targets

    def _writes_from(self, directory: str) -> Writes:
        if directory not in self._writes:
            self._writes[directory] = Writes(self.text, directory)
        return self._writes[directory]

    def _add_line(self, command: str, base: Call | None, depth: int) -> Call | None:
        outer: list[tuple[Call | None, Call | None, bool, bool]] = []
        needs = proven = base
        is_optional = is_array = False
        previous = SimpleCommand(";")
        if depth > _DEEPEST:
            self.is_whole = False
            return base
        for step in split_line(command):
            words = step.words
            if words[:1] in ([")"], ["}"]):
                if outer:
                    base, needs, is_optional, is_array = outer.pop()
                    proven = base if is_optional else proven
                words = words[1:]  # Only a `case` branch or a function's body goes on after it.
                if not words:
                    continue
            if step.joiner != "|":
                needs = proven if step.joiner == "&&" else base
                is_optional = step.joiner == "||"
            while words and words[0] in (*KEYWORDS, "(", "{"):
                if words[0] in ("(", "{"):
                    outer.append((base, needs, is_optional, is_array))
                    is_array = bool(previous.words) and previous.words[-1].endswith("=")
                    base, is_optional = needs, False
                is_optional = is_optional or words[0] == "!"
                words = words[1:]
            for inner in _substituted(step):
                self._add_line(inner, needs, depth + 1)
            proven = needs
            if words and not is_array:
                proven = Call(step, _forms_of(step, words), needs)
                self.all.append(proven)
                if script := _script(proven, previous):
                    proven = self._add_line(script, proven, depth + 1)
            if is_optional:
                proven = base
            previous = step
        return proven


def succeeded_before(call: Call | None) -> list[Call]:
    """This call and all that it needs, latest first."""
    chain = []
    while call:
        chain.append(call)
        call = call.needs
    return chain


def _substituted(step: SimpleCommand) -> list[str]:
    found = [line for word in step.spellings if "$(" in word or "`" in word for line in substitutions(word)]
    return found + (substitutions(step.here, has_quotes=False) if step.here and step.here_expands else [])


def _forms_of(step: SimpleCommand, words: list[str]) -> list[list[str]]:
    """A call's forms. A cmdlet keeps its own name, so a rule against `grep` spares `Select-String`."""
    if not step.typed:
        return _forms(words)
    return [step.typed, *(form for synonym in step.synonyms for form in _forms(synonym))]


def _forms(words: list[str]) -> list[list[str]]:
    forms: list[list[str]] = []
    waiting = [words]
    while waiting and len(forms) < _MAX_LAYERS:
        words = waiting.pop()
        inner = unwrap(words)[0]
        for start in range(min(len(words) - len(inner), _MAX_LAYERS)):
            is_program = "=" not in words[start] and not words[start].startswith("-")
            if is_program and unwrap(words[start:])[0] == inner:
                forms.append(words[start:])
        if inner:
            forms.append(inner)
            waiting += filter(None, _started_by(inner))
    return forms


def _started_by(words: list[str]) -> list[list[str]]:
    program = program_name(words[0])
    if program == "find":
        starts = [index + 1 for index, word in enumerate(words) if word in _FIND_ACTIONS][:_MAX_LAYERS]
        ends = [index for index, word in enumerate(words) if word in (";", "+")]
        return [words[start : next((end for end in ends if end > start), None)] for start in starts]
    if program not in _STARTERS:
        return [launched(words)]
    if program == "command" and words[1:2] in (["-v"], ["-V"]):
        return []
    start = 1
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[start] in _STARTERS[program] else 1
    return [words[start:]]


def _script(call: Call, previous: SimpleCommand) -> str:
    """The command line that a shell is handed: as an argument, a here-document or piped text."""
    for words in call.forms:
        if words[0] == "eval":
            return " ".join(words[1:])
        if inner := inner_command_line(words):
            return inner
        if program_name(words[0]) in ("pwsh", "powershell") and call.step.here:
            return PowerShellLine(call.step.here)
        if program_name(words[0]) in _SHELLS and runs_inline_code(words) and "-n" not in words:
            if call.step.joiner != "|":
                return call.step.here or ""
            if previous.words[:1] in (["echo"], ["printf"]):
                return " ".join(previous.words[1:])
            return (previous.here or "") if previous.words == ["cat"] else ""
    return ""
