"""A word of a command that does not work here, and finding it in another command. Light, for the hook."""

from __future__ import annotations

from learnboard_tui.basics.codec import digest
from learnboard_tui.pitfalls.calls import Call, within
from learnboard_tui.pitfalls.forms import FLAG, MODULE, PROGRAM, READ_ONLY, SCRIPT, SHAPE, SUBCOMMAND
from learnboard_tui.shell.posix import outside_quotes, split, substitutions
from learnboard_tui.shell.wrappers import program_name

PIPS = ("pip", "pip3")
_DECLARES = ("export", "local", "declare", "typeset", "readonly")
_INSTALLS = frozenset({"install", "i", "add"})
_PROBES = ("command", "which", "type", "hash")
_SOURCE = (["source"], ["."])
_SHAPE_MARKS = {"pattern": "*", "query": "?", "brackets": "[", "group": "/(", "equals": "==", "sed": "sed"}
_PATTERN_FLAGS = ("-name", "-iname", "-path", "-g", "--glob", "--include", "--exclude")
_RUNS_SCRIPTS = ("npm", "pnpm", "yarn", "bun", "mise", "deno", "composer", "pdm")
_ONE_LEVEL = (
    *_RUNS_SCRIPTS,
    *("git", "go", "cargo", "pip", "pip3", "brew", "ruff", "biome", "golangci-lint", "vitest", "playwright"),
)
_CHOOSE_A_PACKAGE = ("-w", "-ws", "--workspace", "--workspaces", "--prefix", "--filter", "-C", "-f")
_SAME_SCRIPT = ("-s", "--silent", "-k", "-B", "--no-print-directory")
_NO_SUBCOMMANDS = (
    "awk base64 cat cp curl cut date diff du echo eslint fd find grep head jest jq just ln ls make mkdir "
    "mktemp mv mypy node ps pytest python readlink realpath rg rm sed sort stat tail tar tree tsc wc xargs"
)


class Mistake:
    """What an error blamed. Equal fields are the same pitfall."""

    def __init__(self, form: str, caller: str, word: str, directory: str = "") -> None:
        self.form = form
        self.caller = caller
        """The program, with its subcommands, that refused the word."""
        self.word = word
        self.directory = directory
        """From the project's root, for a mistake that `is_per_folder`."""
        self.fields = [form, caller, word, directory]
        self.is_about_the_shell = form == SHAPE and word != "sed"

    @property
    def id(self) -> str:
        return digest("command", *self.fields, size=4)

    @property
    def mark(self) -> str:
        """Text that every command with this mistake holds."""
        if self.form == SHAPE:
            return _SHAPE_MARKS.get(self.word, self.word)
        if len(self.word) == 2 and self.caller:
            return self.caller.partition(" ")[0]
        return self.word.rpartition(" ")[2]

    @property
    def pattern(self) -> str:
        """The mistake as the words of a command; "" for a way of writing."""
        if self.form == SHAPE:
            return ""
        is_field = self.form == FLAG and self.word[0] != "-"
        flag = "-m" if self.form == MODULE else "--json" if is_field else ""
        return " ".join(filter(None, (self.caller, flag, self.word)))

    def is_no_glob(self, call: Call) -> bool:
        """Whether the call's word was never meant to match files, so that zsh is sure to refuse it."""
        word = shapes_of(call).get(self.word, "")
        return _is_route(word) if self.word == "brackets" else self.word != "pattern" or word[0] == "-"

    def call_in(self, calls: list[Call], root: str) -> Call | None:
        """The first call that makes this mistake."""
        return next((call for call in calls if self._is_in(call, root)), None)

    def may_work(self, calls: list[Call], root: str, refused: list[str]) -> bool:
        """Whether this line has taken care of the mistake, in a way that the `refused` lines had not."""
        if self.form == SHAPE or not (call := self.call_in(calls, root)):
            return False
        earlier = calls[: calls.index(call)]
        is_asked = any(each.words[-1:] == [self.word] and each.words[0] in _PROBES for each in earlier)
        if (is_asked and call.step.joiner == "&&") or any(map(self._is_installed_by, earlier)):
            return True
        # A path, a version or a plugin picks another copy of the program.
        picks = [words[0].removeprefix("./") for words in call.layers if {"/", "@"} & set(words[0])]
        picks += [word for word in call.words if word == "--with"]
        is_same_copy = any(all(pick in command for pick in picks) for command in refused)
        return self.form in (FLAG, SUBCOMMAND) and not is_same_copy

    def installed_by(self, calls: list[Call]) -> Call | None:
        """The last call, if it installs what is missing for the whole machine."""
        if self.form == SCRIPT or not calls or not self._is_installed_by(call := calls[-1]):
            return None
        is_for_project = "add" in call.words or call.words[0] in _RUNS_SCRIPTS
        return None if is_for_project and "-g" not in call.words else call

    def _is_installed_by(self, call: Call) -> bool:
        """A plugin is named after the word that it brings: `pytest-cov`, `cargo-nextest`."""
        verb = next((at for at, word in enumerate(call.words[:4]) if word in _INSTALLS), 0)
        if not verb or call.is_guest or call.sent_away or "git" in call.words[:verb]:
            return False
        packages = [f"-{word}" for word in call.words[verb + 1 :] if word[:1] != "-"]
        return any(each.endswith(f"-{self.word.lstrip('-')}") for each in packages)

    def _is_in(self, call: Call, root: str) -> bool:
        if call.is_guest or (
            self.is_about_the_shell and (call.has_own_syntax or call.shell not in ("", "zsh"))
        ):
            return False
        if self.form == SHAPE:
            return self.word in shapes_of(call) if self.caller != READ_ONLY else _assigns(call, self.word)
        if self.form == PROGRAM:
            if "/" in self.word:
                # What comes earlier in the line may install it.
                return (
                    not call.follows_work
                    and within(root, call.directory) == ""
                    and self.word in _files_run(call)
                )
            return not call.has_own_path and self.word in call.programs
        if self.form == MODULE:
            return not call.has_own_path and call.words[:3] == [self.caller, "-m", self.word]
        if self.caller in PIPS and (call.has_own_path or _is_other_pip(call)):
            return False
        if is_per_folder(self.form, self.caller) and within(root, call.directory) != self.directory:
            return False
        return any(caller_of(words, self.word, self.form) == self.caller for words in call.layers)


def is_per_folder(form: str, caller: str) -> bool:
    """Each package has scripts of its own, and a script's flags go to whatever it starts there."""
    runner, *rest = caller.split(" ")
    return form == SCRIPT or (runner in ("npm", "pnpm", "yarn") and rest[:1] in (["run"], ["test"]))


def caller_of(words: list[str], word: str, form: str) -> str | None:
    """The program and subcommands that are given this word; None if it is not among the arguments."""
    place = next((at for at in range(1, len(words)) if _spells(words[at : at + 2], word, form)), 0)
    if not place:
        return None
    program, before = program_name(words[0]), words[1:place]
    if form != FLAG:
        if form == SCRIPT and any(each.partition("=")[0] in _CHOOSE_A_PACKAGE for each in words[place:]):
            return None
        # All that comes first counts, as `npm -w api run lint` may have the script that the root lacks.
        kept = [each for each in before if each not in _SAME_SCRIPT and not each.startswith("-j")]
        if form == SCRIPT and program in ("pnpm", "yarn") and kept == ["run"]:
            return program
        return " ".join([program, *kept])
    if "--" in before and program not in _RUNS_SCRIPTS:
        return None
    depth = 0 if program in _NO_SUBCOMMANDS.split() else 1 if program in _ONE_LEVEL else 2
    if program in _RUNS_SCRIPTS and before[:1] == ["run"]:
        depth += 1
    if program == "git" and before[:1] == ["-C"]:
        before = before[2:]
    names = [program]
    for each in before[:depth]:
        if not (each[:1].islower() and each.replace("-", "").replace(":", "").isalnum()):
            break
        names.append(each)
    return " ".join(names)


def shapes_of(call: Call) -> dict[str, str]:
    """Each way of writing in `forms.SHAPES` that the call has, with its word."""
    found = {}
    words = call.step.words
    if {"[[", "case"} & set(words[:2]) or words[-1] == "]]" or call.step.typed:
        return {}
    inner = list(call.bare_targets)
    for at, spelling in enumerate(call.step.spellings):
        bare = outside_quotes(spelling)
        # The quotes within a substitution are not the word's own.
        is_computed = "$" in bare or "$(" in spelling or "`" in spelling
        is_argument = at > len(words) - len(call.words) and call.words and call.words[0] not in _DECLARES
        if not is_argument:
            continue
        if is_computed:
            inner += [
                each for line in substitutions(spelling) for step in split(line) for each in step.spellings
            ]
            inner += [] if {"(", "{", "`"} & set(spelling) else [spelling]
            continue
        if "*" in bare and ((bare[0] == "-" and "=" in bare) or words[at - 1] in _PATTERN_FLAGS):
            found["pattern"] = words[at]
        elif "=" in bare.partition("?")[2]:
            found["query"] = words[at]
        elif "]" in bare.partition("[")[2] and (_is_route(bare) or not {"*", "/"} & set(bare)):
            found["brackets"] = words[at]
        elif spelling.startswith("=="):
            found["equals"] = words[at]
    if routes := [word for word in inner if "=" not in word and _is_route(outside_quotes(word))]:
        found.setdefault("brackets", routes[0])
    if call.runs_into_parenthesis:
        found["group"] = f"{words[-1]}("
    if words[0] == "sed" and "-i" in words[:-1] and words[words.index("-i") + 1][:1] not in ("", "."):
        found["sed"] = "-i"
    return found


def _is_route(word: str) -> bool:
    """Whether it has a part such as `[id]` or `[...slug].tsx`, which `[a-z].log` and `[ab]*` are not."""
    parts = [part for part in word.split("/") if part[:1] == "[" and "*" not in part]
    names = [part.rpartition("]")[0].strip("[].") for part in parts]
    return "/" in word and any(len(name) > 1 and name[:2].isalpha() for name in names)


def _spells(arguments: list[str], word: str, form: str) -> bool:
    """Whether the first argument is this word. A flag with its value, as `--type tsx`, may take both."""
    argument = arguments[0]
    if " " in word:
        return word in (" ".join(arguments), argument.replace("=", " ", 1))
    if form != FLAG or argument == word:
        return argument == word
    if word[0] != "-":
        return word in argument.split(",")  # A field, as in `--json id,title`.
    if len(word) == 2 and argument[:1] == "-" and argument[1:2].isalpha():
        return word[1] in argument and argument[1:].isalnum() and len(argument) <= 5
    return argument.startswith(f"{word}=")


def _files_run(call: Call) -> list[str]:
    return [word.removeprefix("./") for word in call.words[: 2 if call.words[:1] in _SOURCE else 1]]


def _is_other_pip(call: Call) -> bool:
    """One in an environment of its own, or one that is told to go ahead."""
    is_elsewhere = "/" in call.words[0] or call.words[0] not in (*PIPS, "sudo", "python", "python3")
    return is_elsewhere or any(word.startswith(("--break-system", "--target")) for word in call.words)


def _assigns(call: Call, name: str) -> bool:
    words = call.step.words
    words = words[1:] if words[0] in ("local", "export", "do", "then") and words[1:] else words
    return words[0].startswith(f"{name}=") or words[:2] == ["for", name]
