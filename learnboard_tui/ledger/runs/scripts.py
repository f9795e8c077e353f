"""Scripts and small programs of the agent's own, which it runs to see a bug and then to see it gone."""

from __future__ import annotations

import os

from learnboard_tui.basics.codec import digest
from learnboard_tui.ledger.runs.gate import may_be_check
from learnboard_tui.shell.paths import below, is_absolute, joined
from learnboard_tui.shell.posix import SimpleCommand, quote
from learnboard_tui.shell.programs import KEYWORDS, walk
from learnboard_tui.shell.wrappers import launched, program_name, runs_inline_code
from learnboard_tui.shell.writes import may_write

KEY_PREFIX = "script "
_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx", ".sh", ".rb", ".php", ".pl", ".exs", ".ps1")
_RUNNERS = ("deno", "elixir", "mix", "java", "swift", "lua", "dart")
_RUNNER_SUFFIXES = (*_SUFFIXES, ".java", ".swift", ".lua", ".dart")
_INSTALLED = ("/usr/", "/bin/", "/sbin/", "/opt/", "/nix/", "/snap/")
_PACKAGE_FOLDERS = ("/node_modules/", "venv/", "/vendor/", "/.local/", "/.cargo/", "/go/bin/", "/.bun/")
_WINDOWS_FOLDERS = (":/Program Files", ":/Windows/", "/AppData/Roaming/", "/AppData/Local/Programs/")


class Script:
    """One step of a command line that runs a script."""

    def __init__(self, index: int, path: str, arguments: list[str]) -> None:
        self.index, self.path, self.arguments = index, path, arguments

    def key(self, root: str) -> str:
        """Equal for the same script and arguments, from any folder of the project."""

        def relative(word: str) -> str:
            inside = below(root.replace("\\", "/"), word) if root and is_absolute(word) else None
            return word if inside is None else inside or "."

        return KEY_PREFIX + " ".join(quote(relative(word)) for word in (self.path, *self.arguments))


def script_key(command: str, cwd: str = "", root: str = "") -> str:
    """The key of the script that the line runs; "" unless it runs just one."""
    script = only_script(command, cwd)
    return script.key(root) if script else ""


def script_path(command: str, cwd: str = "") -> str:
    """The file of that script, or the folder of a Go or Rust program. Absolute if `cwd` is."""
    script = only_script(command, cwd)
    return script.path if script else ""


def only_script(command: str, cwd: str) -> Script | None:
    found = []
    for index, stop in enumerate(walk(command, cwd.replace("\\", "/"), _path)):
        # The line's result says little of a script in a loop or a branch.
        if not stop.is_program or stop.step.words[0] in KEYWORDS:
            continue
        if started := _inline(stop.words, stop.step) or _started(stop.words):
            found.append(Script(index, _path(stop.workplace, started[0]), started[1:]))
    if len(found) != 1 or "$" in found[0].path or may_be_check(command):
        return None
    return found[0]


def _inline(words: list[str], step: SimpleCommand) -> list[str]:
    """A name for code that stands in the command itself, unless it filters output or edits files."""
    if step.joiner == "|" or not (step.here or words[2:]) or not runs_inline_code(words):
        return []
    code = "\n".join([*words[1:], step.here or ""])
    return [] if may_write(code) else [f"<inline {digest(code, size=4)}>"]


def _started(words: list[str]) -> list[str]:
    """The script that an unwrapped command starts, and its arguments."""
    program = program_name(words[0])
    if words[1:2] == ["run"] and program in ("go", "cargo"):
        return _go_program(words[2:]) if program == "go" else _cargo_program(words[2:])
    if program in _RUNNERS:
        return next((words[at:] for at, word in enumerate(words) if word.endswith(_RUNNER_SUFFIXES)), [])
    if inner := launched(words):
        return inner if inner[0].endswith(_SUFFIXES) and _is_own(inner[0]) else []
    is_file = words[0].endswith(_SUFFIXES) or ("/" in words[0] and not program.startswith(("python", "node")))
    return words if is_file and _is_own(words[0]) else []


def _go_program(words: list[str]) -> list[str]:
    for position, word in enumerate(words):
        if word.startswith((".", "/")) or word.endswith(".go"):
            return words[position:]
        if "/" in word and not word.startswith("-"):
            break
    return []


def _cargo_program(words: list[str]) -> list[str]:
    own = words[: words.index("--")] if "--" in words else words
    flags = [part for word in own for part in word.split("=") if part not in ("-q", "--quiet")]
    if "--example" in flags[:-1]:
        return [f"examples/{flags[flags.index('--example') + 1]}.rs", *words[len(own) + 1 :]]
    return [".", *flags, *words[len(own) :]]


def _is_own(path: str) -> bool:
    is_in_package = any(folder in f"/{path}" for folder in _PACKAGE_FOLDERS + _WINDOWS_FOLDERS)
    return not path.startswith(_INSTALLED) and not is_in_package


def _path(directory: str, target: str) -> str:
    return joined(directory, os.path.expanduser(target)) or "."
