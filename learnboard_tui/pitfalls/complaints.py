"""Errors that blame a word of the command. Most output has none, so `re` waits until a hint is found."""

from __future__ import annotations

from learnboard_tui.pitfalls.calls import READERS, Call, resolved, within
from learnboard_tui.pitfalls.mistake import (
    FLAG,
    MODULE,
    PIPS,
    PROGRAM,
    READ_ONLY,
    SCRIPT,
    SHAPE,
    SUBCOMMAND,
    Mistake,
    caller_of,
    shapes_of,
)
from learnboard_tui.shell.wrappers import program_name

_EACH_END = 8000
_MOST_LINES = 20
_PATH, _VALUE, _MANAGED = "path", "value", "managed"
# A program of the project's own may just not be built yet, so only installed ones count.
_INSTALLED = r"(?:\./)?(?P<word>(?:\.?v?env|node_modules|vendor)/(?:\.?bin|Scripts)/[\w.-]+)"
_WORD = r"""['"`‘“]?(?P<word>[^\s'"`‘’“”,]+)"""
_ZSH = r"(?:\(eval\)|zsh)(?::\w+)?(?::\d+)?: "
_SH = r"(?:\S*[/\\])?-?(?:ba|da|k|a)?sh(?:\.exe)?: (?:(?:eval|-c): )?(?:line )?(?:\d+: )?(?:eval: )?"
# What tools put before a complaint: their name, "error:", or both. Quoted source has other things there.
_LEAD = (
    r"(?:(?:\S*/)?(?P<by>[A-Za-z][\w.-]*)(?: [a-z][\w-]*){0,2}: )?"
    r"(?: ?\[?(?:[\w-]+ )?(?:\w*error|fatal|ERR!|ERR_\w+)(?: \w+\d)?[\]:]? +)?"
)
_REFUSED = r"(?:unknown|unrecogni[sz]ed|invalid|illegal|bad|no such|unexpected|unsupported)"
# The form, lower-case text of which one must be in the line, and the pattern of the line's start.
_COMPLAINTS = (
    (PROGRAM, ("command not found: ",), _ZSH + r"command not found: (?P<word>\S+)"),
    (PROGRAM, (": command not found", ": not found"), _SH + r"(?P<word>\S+): (?:command )?not found"),
    (PROGRAM, (": command not found",), r"(?:pyenv: |rbenv: )?(?P<word>\S+): command not found"),
    (PROGRAM, ("is not recognized as",), rf"(?:.{{0,60}}The term )?{_WORD}' is not recognized"),
    (PROGRAM, ("fish: unknown",), rf"fish: Unknown command:? {_WORD}"),
    (PROGRAM, ("was not found; run",), r"(?P<word>Python) was not found"),
    (PROGRAM, ("locate executable",), rf"Volta error: Could not locate executable {_WORD}"),
    (PROGRAM, ("is set for ",), rf"{_LEAD}No version is set for (?:command|shim:) {_WORD}"),
    (PROGRAM, ("failed to run command",), rf"\w+: failed to run command {_WORD}.: No such file"),
    (PROGRAM, ("env: ",), rf"env: {_WORD}.?: No such file"),
    (PROGRAM, (": no such file",), _SH + rf"(?:source: )?{_INSTALLED}: No such file"),
    (PROGRAM, ("or directory: ",), _ZSH + rf"no such file or directory: {_INSTALLED}$"),
    (SCRIPT, ("failed to spawn",), rf"error: Failed to spawn: {_WORD}"),
    (SCRIPT, ("command not found: ",), rf"(?:bundler: )?command not found: {_WORD}"),
    (_MANAGED, ("externally-managed",), r"error: externally-managed-environment"),
    (MODULE, (": no module named",), r"\S*python[\w.]*: No module named (?P<word>[\w.]+)"),
    (SCRIPT, ("missing script", "script not found"), rf"{_LEAD}(?:Missing script:|Script not found) {_WORD}"),
    (
        SCRIPT,
        ('" not found', '" does not exist'),
        rf"{_LEAD}(?:Command|Task) {_WORD}\" (?:not found|does not)",
    ),
    (SCRIPT, ("find a script named",), rf"{_LEAD}Couldn't find a script named {_WORD}"),
    (SCRIPT, ("no rule to make",), rf"g?make: \*\*\* No rule to make target {_WORD}'\."),
    (SCRIPT, ("no task ", "task not found"), rf"{_LEAD}(?:no task|Task not found:) {_WORD}"),
    (SCRIPT, ("not contain recipe",), rf"{_LEAD}Justfile does not contain recipes? {_WORD}"),
    (SCRIPT, ("not found in root project",), rf"Task {_WORD}' not found"),
    (SCRIPT, ("how to build task",), rf"Don't know how to build task {_WORD}"),
    (SUBCOMMAND, ("' is not a ",), rf"{_LEAD}{_WORD}' is not a \w+ command"),
    (SUBCOMMAND, (": unknown command",), r"(?P<by>go)(?: \w+)? (?P<word>\S+): unknown command"),
    (SUBCOMMAND, ("invalid choice: ",), rf"{_LEAD}argument [^\s-]\S*: invalid choice: {_WORD}"),
    (
        SUBCOMMAND,
        (
            "unknown command",
            "such command",
            "d subcommand",
            "n subcommand",
            "h subcommand",
            "invalid command",
        ),
        rf"(?:│ )?{_LEAD}{_REFUSED} (?:sub)?command:? {_WORD}",
    ),
    (FLAG, (" option -- ",), rf"{_LEAD}{_REFUSED} option -- '?(?P<letter>[\w-])"),
    (
        FLAG,
        ("unknown switch", "shorthand flag"),
        rf"{_LEAD}unknown (?:switch|shorthand flag:) .(?P<letter>\w)",
    ),
    (
        FLAG,
        tuple(
            f"{ending} {noun}"
            for ending in ("unknown", "ized", "ised", "invalid", "bad", "such", "unexpected")
            for noun in ("option", "flag", "argument")
        ),
        rf"(?:│ )?{_LEAD}{_REFUSED} (?:option|flag|argument)s?:? {_WORD}",
    ),
    (FLAG, ("was replaced by", "was removed"), rf" *Option {_WORD}\" was (?:replaced|removed)"),
    (_VALUE, ("unrecognized file type",), rf"{_LEAD}unrecognized file type: {_WORD}"),
    (_VALUE, ("invalid choice: ",), rf"{_LEAD}argument -\S+: invalid choice: {_WORD}"),
    (_VALUE, ("illegal line count",), rf"{_LEAD}illegal line count -- {_WORD}"),
    (FLAG, ("but not defined: ",), rf"flag provided but not defined: {_WORD}"),
    (FLAG, ("wasn't expected",), rf"{_LEAD}Found argument {_WORD}' which wasn't expected"),
    (
        FLAG,
        ("unknown json field", "unknown compiler"),
        rf"{_LEAD}Unknown (?:JSON field:|compiler option) {_WORD}",
    ),
    (FLAG, (": unknown primary", ": is unknown"), rf"{_LEAD}(?:option )?(?P<word>-\S+): (?:is )?unknown"),
    (FLAG, ("unknown predicate",), rf"{_LEAD}unknown predicate {_WORD}"),
    (FLAG, ("matches parameter name",), rf".{{0,80}}cannot be found that matches parameter name {_WORD}"),
    (SHAPE, ("no matches found: ",), _ZSH + r"no matches found: (?P<word>\S+)"),
    (SHAPE, ("= not found",), _ZSH + r"(?P<word>=\S*) not found"),
    (READ_ONLY, ("read-only variable",), _ZSH + r"read-only variable: (?P<word>\w+)"),
    (
        "sed",
        ("sed: 1: ",),
        r"sed: 1: \".*\": (?:invalid command code|undefined label|extra char|command \w exp)",
    ),
    (
        _PATH,
        (": no such file",),
        r"(?P<by>\w+): (?:can't read |cannot open )?'?(?P<word>[^':]+)'?(?: for reading)?: No such file",
    ),
    (
        _PATH,
        ("cannot find path",),
        r"(?P<by>[\w-]+) ?: Cannot find path '(?P<word>[^']+)' because it does not",
    ),
)
_NOT_FOR_THE_AGENT = ("go run", "cargo run", "dotnet run")
_MEANT_TO_FAIL = ("bogus", "nonexist", "no-such", "not-a-", "does-not-exist")


class Complaints:
    """What one command's output says against the command."""

    def __init__(self, output: str, calls: list[Call], root: str) -> None:
        self.mistakes: dict[str, tuple[Mistake, Call, str]] = {}
        """By id: the mistake, the call that made it, and the error's line."""
        self.missing: dict[str, str] = {}
        """The files that could not be read, by absolute path, each with the error's line."""
        self.is_from_zsh = "(eval):" in output or "zsh:" in output
        self.is_cut_short = False
        """The shell gave up, so the rest of the line may not have run."""
        self._calls, self._root = calls, root
        if len(output) > 2 * _EACH_END:
            output = f"{output[:_EACH_END]}\n{output[-_EACH_END:]}"
        self._output = output
        lowered = output.lower()
        for form, hints, pattern in _COMPLAINTS:
            for hint in hints:
                if hint in lowered:
                    self._read(form, pattern, [line for line in output.split("\n") if hint in line.lower()])

    def _read(self, form: str, pattern: str, lines: list[str]) -> None:
        import re

        for line in lines[:_MOST_LINES]:
            line = re.sub(r"\x1b\[[\d;]*m", "", line[:400]).replace("\u2009", " ").rstrip()
            if not (found := re.match(pattern, line, re.IGNORECASE)):
                continue
            parts = found.groupdict("")
            word = f"-{parts['letter']}" if "letter" in parts else parts.get("word", "")
            self.is_cut_short = self.is_cut_short or form in (SHAPE, READ_ONLY)
            if form not in (SHAPE, READ_ONLY) and self._was_sent_away(word):
                continue
            if form == _PATH:
                self._add_missing(parts["by"], word, line)
                continue
            for mistake in self._suspects(
                form, word if form == SHAPE else word.rstrip(".:"), parts.get("by", "")
            ):
                if call := mistake.call_in(self._calls, self._root) or self._naming(mistake):
                    self.mistakes.setdefault(mistake.id, (mistake, call, line + self._proxy(mistake)))
                    break

    def _was_sent_away(self, word: str) -> bool:
        """Whether the complaint may come from a container or another machine."""
        for call in self._calls:
            sent = " ".join(call.words if call.is_guest else call.sent_away)
            if sent and word.lstrip("-") in sent:
                return True
        return False

    def _proxy(self, mistake: Mistake) -> str:
        """A hook or an alias may hand the command to another program, which then signs the usage line."""
        usage = self._output.partition("\nUsage: ")[2].split(maxsplit=2)[:2]
        is_proxied = usage[1:] == mistake.caller.split()[:1] != [] and not any(
            usage[0] in call.words for call in self._calls
        )
        return f" (from {' '.join(usage)})" if is_proxied and usage[0].isalnum() else ""

    def _suspects(self, form: str, word: str, by: str) -> list[Mistake]:
        """The likeliest first."""
        if form == "sed":
            return [Mistake(SHAPE, "", "sed")]
        if form == _MANAGED:
            return [Mistake(SUBCOMMAND, pip, "install") for pip in PIPS]
        if not word or any(mark in word for mark in _MEANT_TO_FAIL):
            return []
        if form == READ_ONLY:
            return [Mistake(SHAPE, READ_ONLY, word)]
        if form == PROGRAM:
            names = ("python", "python3") if word == "Python" else (word,)
            return [Mistake(PROGRAM, "", name) for name in names if _is_program(name)]
        if form == MODULE:
            return [Mistake(MODULE, call.words[0], word) for call in self._calls if call.words]
        if form == SHAPE:
            return [
                Mistake(SHAPE, "", shape)
                for call in self._calls
                for shape, typed in shapes_of(call).items()
                if word == (typed[1:] if shape == "equals" else typed)
            ]
        if form == _VALUE:
            flags = (each for call in self._calls for each in _flags_given(word, call.words))
            return [each for flag in flags for each in self._refusals(FLAG, f"{flag} {word}", by)]
        return self._refusals(form, word, by)

    def _refusals(self, form: str, word: str, by: str) -> list[Mistake]:
        layers = [(call, words) for call in self._calls for words in reversed(call.layers)]
        # The program that signs the error may be behind a wrapper that we do not know.
        named = [(call, words[words.index(by) :]) for call, words in layers if by in words]
        named += [(call, words) for call, words in layers if program_name(words[0]) == by]
        suspects: dict[int, Mistake] = {}
        for call, words in named or layers:
            directory = within(self._root, call.directory) if form == SCRIPT else ""
            if directory is None or "/tmp/" in words[0] or " ".join(words[:2]) in _NOT_FOR_THE_AGENT:
                continue
            for spelled in _spellings(word, words) if form == FLAG else [word]:
                if (caller := caller_of(words, spelled, form)) and (form == FLAG or caller.count(" ") < 4):
                    suspects.setdefault(call.index, Mistake(form, caller, spelled, directory))
        found = list(suspects.values())
        if form == FLAG and not named and len({each.id for each in found}) > 1:
            # Either call may be the one. Filters at the end of a pipe sign their own errors.
            found = [
                suspects[call.index]
                for call in self._calls
                if call.index in suspects and call.step.joiner != "|"
            ]
            return found if len({each.id for each in found}) == 1 else []
        return found

    def _naming(self, mistake: Mistake) -> Call | None:
        own = (call for call in self._calls if not call.is_guest and not call.sent_away)
        return next((call for call in own if mistake.form == FLAG and mistake.caller in call.words), None)

    def _add_missing(self, by: str, name: str, line: str) -> None:
        for call in self._calls:
            if call.step.typed:
                # PowerShell's error has the whole path, and signs with the cmdlet or with its alias.
                is_read = call.step.words[0] in READERS
                given = [word for word in call.words if resolved(call.directory, word) == resolved("", name)]
            else:
                is_read = by in READERS and call.words[:1] == [by]
                given = [name] if name in call.words else []
            if is_read and given and not call.writes:
                # From another folder, the folder is the likelier mistake.
                path = resolved(self._root if within(self._root, call.directory) == "" else "", given[0])
                self.missing |= {path: line} if path else {}


def _is_program(name: str) -> bool:
    import re

    return bool(re.fullmatch(_INSTALLED, name)) if "/" in name else name[0].isalpha()


def _flags_given(value: str, words: list[str]) -> list[str]:
    parts = [part for word in words for part in (word.split("=", 1) if word[:1] == "-" else [word])]
    return [flag for at, flag in enumerate(parts[:-1]) if flag[:1] == "-" and parts[at + 1] == value]


def _spellings(word: str, words: list[str]) -> list[str]:
    """How the command may spell a refused flag, since errors drop dashes and values."""
    if " " in word:
        return [word]
    word = word.partition("=")[0]
    if word == "--":  # BSD tools say this of any long option.
        return [each.partition("=")[0] for each in words if each.startswith("--") and each[2:]][:1]
    name = word.lstrip("-")
    if len(name) == 1:
        # `-name`, read as `-n -a -m -e`.
        whole = [each for each in words if each.startswith(f"-{name}") and each[1:].isalpha() and each[4:]]
        return [*whole[:1], f"-{name}"]
    if not name:
        return []
    return (
        [word, f"--{name}", f"-{name}"] if word != name else [f"--{name}", f"-{name}", *_field(name, words)]
    )


def _field(name: str, words: list[str]) -> list[str]:
    return [name] if "--json" in words else []
