"""Which word of a command its errors blame."""

from __future__ import annotations

from learnboard_tui.pitfalls import forms
from learnboard_tui.pitfalls.calls import READERS, Call, resolved, within
from learnboard_tui.pitfalls.forms import FLAG, MODULE, PROGRAM, READ_ONLY, SHAPE, SUBCOMMAND
from learnboard_tui.pitfalls.mistake import PIPS, Mistake, caller_of, is_per_folder, shapes_of
from learnboard_tui.shell.wrappers import program_name

_NOT_FOR_THE_AGENT = ("go run", "cargo run", "dotnet run")
_SENDS_AWAY = frozenset({"exec", "shell", "ssh", "enter"})
_MEANT_TO_FAIL = ("bogus", "nonexist", "no-such", "not-a-", "does-not-exist")


class Complaints:
    """What one command's output says against the command."""

    def __init__(self, output: str, errors: list[forms.Error], calls: list[Call], root: str) -> None:
        self.mistakes: dict[str, tuple[Mistake, Call, str]] = {}
        """By id: the mistake, the call that made it, and the error's line."""
        self.missing: dict[str, str] = {}
        """The files that could not be read, by absolute path, each with the error's line."""
        self.is_cut_short = any(error[0] in (SHAPE, READ_ONLY) for error in errors)
        """The shell gave up, so the rest of the line may not have run."""
        self._output, self._calls, self._root = output, calls, root
        for error in errors:
            self._blame(*error)

    def _blame(self, form: str, word: str, by: str, line: str) -> None:
        if form not in (SHAPE, READ_ONLY) and self._was_sent_away(word):
            return
        if form == forms.PATH:
            self._add_missing(by, word, line)
            return
        for mistake in self._suspects(form, word if form == SHAPE else word.rstrip(".:"), by):
            if call := mistake.call_in(self._calls, self._root) or self._naming(mistake):
                self.mistakes.setdefault(mistake.id, (mistake, call, line + self._proxy(mistake)))
                return

    def _was_sent_away(self, word: str) -> bool:
        """Whether the complaint may come from a container or another machine."""
        for call in self._calls:
            sent = " ".join(call.words if call.is_guest else call.sent_away)
            if sent and word.lstrip("-") in sent:
                return True
            if call.relays_a_container and word.lstrip("-") not in " ".join(call.words):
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
        if form == forms.MANAGED:
            return [Mistake(SUBCOMMAND, pip, "install") for pip in PIPS]
        if not word or any(mark in word for mark in _MEANT_TO_FAIL):
            return []
        if form == READ_ONLY:
            return [Mistake(SHAPE, READ_ONLY, word)]
        if form == PROGRAM:
            names = ("python", "python3") if word == "Python" else (word,)
            return [Mistake(PROGRAM, "", name) for name in names if forms.is_program(name)]
        if form == MODULE:
            return [Mistake(MODULE, call.words[0], word) for call in self._calls if call.words]
        if form == SHAPE:
            return [
                Mistake(SHAPE, "", shape)
                for call in self._calls
                for shape, typed in shapes_of(call).items()
                if word.startswith(typed[1:] if shape == "equals" else typed)
            ]
        if form == forms.VALUE:
            flags = (each for call in self._calls for each in _flags_given(word, call.words))
            return [each for flag in flags for each in self._refusals(FLAG, f"{flag} {word}", by)]
        return self._refusals(form, word, by)

    def _refusals(self, form: str, word: str, by: str) -> list[Mistake]:
        layers = [(call, words) for call in self._calls for words in reversed(call.layers)]
        # The program that signs the error may be behind a wrapper that we do not know.
        wrapped = [(call, words, words.index(by)) for call, words in layers if by in words]
        named = [(call, words[at:]) for call, words, at in wrapped if _SENDS_AWAY.isdisjoint(words[:at])]
        named += [(call, words) for call, words in layers if program_name(words[0]) == by]
        suspects: dict[int, Mistake] = {}
        for call, words in named or layers:
            if "/tmp/" in words[0] or " ".join(words[:2]) in _NOT_FOR_THE_AGENT:
                continue
            for spelled in _spellings(word, words) if form == FLAG else [word]:
                if (caller := caller_of(words, spelled, form)) and (form == FLAG or caller.count(" ") < 4):
                    directory = within(self._root, call.directory) if is_per_folder(form, caller) else ""
                    if directory is not None:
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
    if word != name:
        return [word, f"--{name}", f"-{name}"]
    return [f"--{name}", f"-{name}", *([name] if "--json" in words else [])]
