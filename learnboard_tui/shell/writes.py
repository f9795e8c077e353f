"""Which files a command line may change, read from its words alone. Nothing is run.

The hook asks this of every shell command, so it imports nothing heavy.
"""

from __future__ import annotations

import os
from itertools import pairwise

from learnboard_tui.basics.path_names import relative_to
from learnboard_tui.shell.paths import on_this_system
from learnboard_tui.shell.posix import SimpleCommand
from learnboard_tui.shell.programs import KEYWORDS, MAX_COMMAND, walk, work_folder
from learnboard_tui.shell.wrappers import launched, program_name, runs_inline_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Rewrite = Callable[[str | None], str | None]
    """From a file's text to its next text. None stands for no file."""

_GIT_WRITERS = frozenset(
    "stash checkout switch restore reset revert am merge rebase pull clean cherry-pick bisect mv rm".split()
)
_FORMATTERS = frozenset(
    """gofmt goimports gofumpt prettier black isort rustfmt clang-format shfmt autopep8 yapf dprint
    ktlint swiftformat oxfmt pre-commit""".split()
)
_FORMATTING_WORDS = ("fmt", "format", "--fix", "--write", "--autocorrect", "fix")
_IN_PLACE = ("sed", "gsed", "perl", "ruby", "awk", "gawk")
_CODEMODS = ("patch", "ed", "sd", "ast-grep", "comby", "fastmod", "jscodeshift", "gopls", "rsync")
_COPIERS = ("cp", "mv", "install", "ln")
_SIGNS_OF_WRITING = (
    *("write", "Write", "'w", '"w', "'a'", '"a"', "rename(", "unlink", "inplace", "shutil.", "copyFile"),
    *("sed -i", "perl -", "cat >", "-Content", "Out-File"),
)
_SCRIPT_RUNNERS = ("go", "cargo", "deno", "elixir", "mix", "java", "swift", "lua", "dart")
# Their arguments are text, whatever it says.
_ONLY_TALK = frozenset(
    """git gh echo printf grep egrep rg ls cat find sed awk head tail wc which man jq for test [
    mkdir rm learnboard pytest curl""".split()
)
_SETTING_UP = ("createdb", "dropdb", "psql", "mysql", "redis-server", "pip-sync", "chmod", "protoc")
_SETUP_VERBS = frozenset(
    """install i ci add sync uninstall remove upgrade update get tidy download restore link rebuild
    up start restart migrate seed generate codegen use setup bootstrap reset venv""".split()
)


class Write:
    """One file that a command line names as its target."""

    def __init__(self, path: str, rewrite: Rewrite | None = None) -> None:
        self.path = path
        """Absolute if the directory given was. It may be a folder, or hold a glob."""
        self.rewrite = rewrite
        """None unless the result can be foreseen: a here-document, redirected text, a plain `sed`."""


class Writes:
    """What a command line may do to files. `directory` is where it starts."""

    def __init__(self, command: str, directory: str = "") -> None:
        self.named: list[Write] = []
        """In the order in which they happen."""
        self.is_whole = len(command) <= MAX_COMMAND
        """False if the line is too long to be read."""
        self._handed: list[Write] = []
        self.programs: list[tuple[str, str]] = []
        """Inline code or a patch that may write the files it mentions, with the directory it runs in."""
        self.scripts: list[tuple[str, str]] = []
        """The same for a script or a patch in a file, by its path."""
        self.is_open_ended = False
        """It may write files that it does not name, as `xargs sed -i` does."""
        self.brings_code = False
        """git or a formatter changes files. That is no work of the agent's."""
        self.sets_up = False
        """It may change what is installed or running."""
        self.starts_script = False
        """It may start a program of the project's own."""
        self.workplaces: list[tuple[str, list[str]]] = []
        """The folder that each program works in, with its words."""
        for stop in walk(command, directory, on_this_system) if command else ():
            if stop.is_program:
                self.workplaces.append((work_folder(stop), stop.words))
                self._add_program(stop.step, stop.words, stop.workplace)
            for operator, target in stop.step.redirects:
                content = _printed(stop.step, stop.words) if operator in (">", ">>", ">|") else None
                self._add(stop.step, stop.directory, target, _writing(content, append=operator == ">>"))

    @classmethod
    def of_words(cls, words: list[str]) -> Writes:
        """What one program's unwrapped words say, without its redirects and its input."""
        writes = cls("")
        writes._add_program(SimpleCommand(";"), words, "")
        return writes

    @property
    def targets(self) -> list[Write]:
        """`named`, and the files that it hands to `git rm`, `git mv` or `find -delete`."""
        return self.named + self._handed

    @property
    def is_foreseen(self) -> bool:
        """Whether `named` tells all that will happen to the files."""
        is_vague = self.programs or self.scripts or self.is_open_ended or self.brings_code
        return not is_vague and all(write.rewrite for write in self.named)

    def may_edit(self, root: str) -> bool:
        """Whether the line's own work may change a file in this folder."""
        named = (os.path.abspath(write.path) for write in self.named if "\0" not in write.path)
        return bool(self.programs or self.scripts or self.is_open_ended) or any(
            relative_to(root, path) for path in named
        )

    def _add(self, step: SimpleCommand, directory: str, target: str, rewrite: Rewrite | None = None) -> None:
        if "$" in target or "`" in target:
            self.is_open_ended = self.is_open_ended or not target.startswith(("/", "$TMP", "${TMP"))
        elif target and not target.startswith("/dev/"):
            is_certain = step.joiner != "||" and not (step.words and step.words[0] in KEYWORDS)
            self.named.append(Write(on_this_system(directory, target), rewrite if is_certain else None))

    def _add_program(self, step: SimpleCommand, words: list[str], directory: str) -> None:
        program, operands = program_name(words[0]), [word for word in words[1:] if not word.startswith("-")]
        self.sets_up = self.sets_up or _sets_up(program, operands)
        self.starts_script = self.starts_script or _starts_script(program, words)
        self._add_handed(program, words, directory)
        if program in ("git", "patch", "apply_patch"):
            self._add_patcher(step, words, operands, directory)
        elif program in _IN_PLACE and any(map(_is_in_place_flag, words[1:])):
            self._add_in_place(step, program, words, directory)
        elif program in ("tee", "rm", "touch", "truncate"):
            content = step.here if program == "tee" and not step.here_expands else None
            for operand in operands:
                self._add(step, directory, operand, _writing(content, append="-a" in words))
        elif program in _COPIERS and len(operands) > 1:
            for operand in operands[:-1] if program == "mv" else []:
                self._add(step, directory, operand)
            is_folder = os.path.isdir(on_this_system(directory, operands[-1]))
            for operand in operands[:-1] if is_folder else [""]:
                self._add(step, directory, os.path.join(operands[-1], os.path.basename(operand)))
        elif program in ("xargs", "find"):
            inner = {program_name(word) for word in operands if word}
            edits = not inner.isdisjoint(_IN_PLACE) and any(map(_is_in_place_flag, words[1:]))
            self.is_open_ended = self.is_open_ended or edits or not inner.isdisjoint(_CODEMODS)
            self.brings_code = self.brings_code or not inner.isdisjoint(_FORMATTERS)
        elif program in _CODEMODS:
            self.is_open_ended = True
        elif runs_inline_code(words):
            code = "\n".join([*words[1:], step.here or ""])
            if may_write(code):
                self.programs.append((code, directory))
        elif _formats(program, words):
            self.brings_code = True
        elif (inner_words := launched(words)) and "." in os.path.basename(inner_words[0]):
            self.scripts.append((on_this_system(directory, inner_words[0]), directory))

    def _add_handed(self, program: str, words: list[str], directory: str) -> None:
        if _hands_over_files(program, words):
            from learnboard_tui.shell.removals import given_to_find, given_to_git

            paths = given_to_git(words) if program == "git" else given_to_find(words)
            self._handed += [Write(on_this_system(directory, path)) for path in paths if "$" not in path]

    def _add_patcher(
        self, step: SimpleCommand, words: list[str], operands: list[str], directory: str
    ) -> None:
        if program_name(words[0]) == "git" and "apply" not in operands[:2]:
            only_looks = not {"list", "show"}.isdisjoint(operands[:3])
            self.brings_code = self.brings_code or not (_GIT_WRITERS.isdisjoint(operands[:2]) or only_looks)
            return
        files = [
            word for word in (*operands, *step.reads) if "." in os.path.basename(word) and "\n" not in word
        ]
        self.scripts += [(on_this_system(directory, file), directory) for file in files]
        self.programs.append(("\n".join([*operands, step.here or ""]), directory))
        self.is_open_ended = self.is_open_ended or step.joiner == "|"

    def _add_in_place(self, step: SimpleCommand, program: str, words: list[str], directory: str) -> None:
        scripts, files, flags = [], [], []
        waiting = words[:0:-1]
        while waiting:
            word = waiting.pop()
            if word[:1] == "-":
                flags.append(word)
                if waiting and (word in ("-f", "--expression") or (word[1:].isalnum() and word[-1] == "e")):
                    scripts.append(waiting.pop())
            # BSD's `-i` takes the backup's suffix as a word of its own.
            elif word not in ("", ".bak", "inplace"):
                files.append(word)
        if not scripts and files:
            scripts.append(files.pop(0))
        rewrite = None
        if program in ("sed", "gsed") and not step.expands:
            from learnboard_tui.shell.sed import plain_sed

            rewrite = plain_sed(scripts, flags)
        for file in files:
            self._add(step, directory, file, None if "*" in file or "?" in file else rewrite)


def may_write(code: str) -> bool:
    """Whether a program's text holds anything that writes a file."""
    return any(sign in code for sign in _SIGNS_OF_WRITING)


def _hands_over_files(program: str, words: list[str]) -> bool:
    if program != "find":
        return program == "git" and ("rm" in words or "mv" in words)
    started = [after for word, after in pairwise(words) if word in ("-exec", "-execdir")]
    edits = any(each in _IN_PLACE for each in started) and any(map(_is_in_place_flag, words[1:]))
    return edits or "-delete" in words or "rm" in started or "mv" in started


def _starts_script(program: str, words: list[str]) -> bool:
    is_file = "/" in words[0] or "\\" in words[0] or "." in program
    return is_file or program in _SCRIPT_RUNNERS or bool(launched(words)) or runs_inline_code(words)


def _sets_up(program: str, operands: list[str]) -> bool:
    if program in _ONLY_TALK:
        return False
    verbs = {part for word in operands[:3] if not word.startswith("test") for part in word.split(":")}
    return program in _SETTING_UP or (program, operands) == ("yarn", []) or not verbs.isdisjoint(_SETUP_VERBS)


def _is_in_place_flag(word: str) -> bool:
    letters = word[1:].partition(".")[0]
    is_cluster = word[:1] == "-" and "i" in letters and not letters.strip("0iEnprslauzwe")
    return is_cluster or word.startswith("--in-place")


def _formats(program: str, words: list[str]) -> bool:
    if not {"--check", "--diff", "-l", "-d"}.isdisjoint(words) and "-w" not in words:
        return False
    inner = launched(words)
    if program in _FORMATTERS or (inner and program_name(inner[0]) in _FORMATTERS):
        return True
    if program in _ONLY_TALK:
        return False
    return any(word.rpartition(":")[2] in _FORMATTING_WORDS for word in words[1:3]) or any(
        word in _FORMATTING_WORDS for word in words[3:] if word[:1] == "-"
    )


def _printed(step: SimpleCommand, words: list[str]) -> str | None:
    """What the command prints, if that is plain from its words."""
    if words == ["cat"]:
        return None if step.here_expands else step.here
    if step.expands or words[:1] not in (["echo"], ["printf"]) or step.has_glob:
        return None
    if words[0] == "echo":
        text = " ".join(words[1:])
        return None if "\\" in text or text[:1] == "-" else text + "\n"
    text = "".join(words[1:]).replace("\\n", "\n").replace("\\t", "\t")
    return text if len(words) == 2 and "%" not in text and "\\" not in text else None


def _writing(content: str | None, *, append: bool) -> Rewrite | None:
    if content is None:
        return None
    lines = content.replace("\r\n", "\n")  # As a file's text is read.
    return lambda text: (text or "") + lines if append else lines
