"""PowerShell's commands for files and text, each as the POSIX command that does the same."""

from __future__ import annotations

import posixpath

from learnboard_tui.shell.posix import SimpleCommand
from learnboard_tui.shell.windows_words import Unknown, add_redirect, path_of, set_words

# The cmdlet: its POSIX name, its aliases, and its parameters in the order in which bare arguments fill them.
_CMDLETS = {
    "set-location": ("cd", "cd sl chdir", "path"),
    "push-location": ("pushd", "pushd", "path"),
    "pop-location": ("popd", "popd", ""),
    "get-location": ("pwd", "pwd gl", ""),
    "get-childitem": ("ls", "ls dir gci", "path filter"),
    "get-content": ("cat", "cat gc type", "path"),
    "set-content": ("cat", "", "path value"),
    "add-content": ("cat", "ac", "path value"),
    "out-file": ("cat", "", "path encoding"),
    "tee-object": ("tee", "tee", "path"),
    "clear-content": ("truncate", "clc", "path"),
    "new-item": ("touch", "ni", "path"),
    "remove-item": ("rm", "rm ri del erase rd rmdir", "path"),
    "copy-item": ("cp", "cp copy cpi", "path destination"),
    "move-item": ("mv", "mv move mi", "path destination"),
    "rename-item": ("mv", "ren rni", "path newname"),
    "expand-archive": ("unzip", "", "path"),
    "select-string": ("grep", "sls", "pattern path"),
    "select-object": ("cut", "select", ""),
    "where-object": ("cut", "where ?", ""),
    "format-table": ("cut", "ft", ""),
    "format-list": ("cut", "fl", ""),
    "sort-object": ("sort", "sort", ""),
    "measure-object": ("wc", "measure", ""),
    "out-string": ("cat", "", ""),
    "out-host": ("cat", "oh", ""),
    "write-output": ("echo", "echo write", "value"),
    "write-host": ("echo", "", "value"),
    "start-sleep": ("sleep", "sleep", ""),
    "test-path": ("test", "", "path"),
    "get-item": ("stat", "gi", "path"),
    "resolve-path": ("stat", "rvpa", "path"),
    "join-path": ("dirname", "", "path"),
    "split-path": ("dirname", "", "path"),
    "get-command": ("which", "gcm", "path"),
    "foreach-object": ("", "foreach %", ""),
    "invoke-expression": ("", "iex", "command"),
    "invoke-webrequest": ("", "iwr", ""),
    "invoke-restmethod": ("", "irm", ""),
    "start-process": ("", "start saps", "path argumentlist"),
    "stop-process": ("", "kill spps", ""),
}
_ALIASES = {alias: name for name, (_, aliases, _) in _CMDLETS.items() for alias in aliases.split()}
# Those with `=` take a value. A name may be cut short; then the first that fits is meant.
_PARAMETERS = (
    "recurse force path= literalpath= filepath= destination= value= inputobject= object= encoding= append"
    " nonewline raw newname= name= itemtype= type= pattern= notmatch simplematch casesensitive context="
    " first= last= skip= tail= totalcount= head= filter= include= exclude= depth= erroraction= ea= width="
    " foregroundcolor= argumentlist= workingdirectory= windowstyle= command= variable= whatif"
)
_SAME_AS = {
    **dict.fromkeys(("literalpath", "filepath"), "path"),
    **dict.fromkeys(("inputobject", "object"), "value"),
    **dict.fromkeys(("totalcount", "head"), "first"),
    "type": "itemtype",
    "tail": "last",
    "ea": "erroraction",
}
_WRITERS = ("set-content", "add-content", "out-file")


def cmdlet_named(word: str) -> str:
    """The cmdlet that a word names, in lower case; "" for a program."""
    name = _ALIASES.get(word.lower(), word.lower())
    verb, _, noun = word.partition("-")
    return name if name in _CMDLETS or (verb[:1].isupper() and noun.isalpha() and noun[0].isupper()) else ""


class Cmdlet:
    """One call, with its arguments bound to their parameters."""

    def __init__(self, name: str, arguments: list[tuple[bool, list[str]]]) -> None:
        """Each argument is whether it is a parameter's name, and its comma-separated values."""
        self.name = name
        self.bound: dict[str, list[str]] = {}
        self.plain = [name]
        """The call with each parameter's name in full, as rules compare it."""
        self._unknown_flags: list[str] = []
        self._posix, _, places = _CMDLETS.get(name, ("", "", ""))
        bare: list[list[str]] = []
        waiting = arguments[::-1]
        while waiting:
            is_name, values = waiting.pop()
            if is_name:
                self._bind(values[0], waiting)
            else:
                bare.append(values)
                self.plain += map(path_of, values)
        free = [place for place in places.split() if place not in self.bound]
        for position, values in enumerate(bare if free else []):
            self.bound.setdefault(free[min(position, len(free) - 1)], []).extend(values)

    def _bind(self, flag: str, waiting: list[tuple[bool, list[str]]]) -> None:
        typed, has_value, value = flag[1:].partition(":")
        typed = typed.lower()
        names = _PARAMETERS.split() if self.name in _CMDLETS else []
        fitting = [each for each in names if each.startswith(typed)]
        known = next((each for each in fitting if each.rstrip("=") == typed), fitting[0] if fitting else "")
        name = _SAME_AS.get(known.rstrip("="), known.rstrip("="))
        if value.lower() == "$false":
            return
        values = [type(flag)(value)] if has_value and value else []
        if known.endswith("=") and not values and waiting:
            values = waiting.pop()[1]
        self.plain += [*([] if name == "path" else [f"--{name or typed}"]), *map(path_of, values)]
        if name:
            self.bound[name] = values
        else:
            self._unknown_flags.append(flag)

    @property
    def is_alias_of_posix(self) -> bool:
        """Whether PowerShell itself knows it by its POSIX name, as it does `rm` and not `grep`."""
        return _ALIASES.get(self._posix) == self.name

    def fill(self, step: SimpleCommand) -> None:
        """Give the step its words, and the file and text that it writes."""
        bound = self.bound
        paths = [path_of(path) for path in bound.get("path", [])]
        if self.name == "new-item" and "name" in bound:
            paths = [path_of(posixpath.join(*paths[:1], name)) for name in bound["name"]]
        if "whatif" in bound or any(path.lower().startswith("env:") for path in paths):
            set_words(step, ["true"])
        elif self.name in _WRITERS or (self.name == "new-item" and "value" in bound):
            self._fill_writer(step, paths or [Unknown("$_")])
        else:
            set_words(step, self._words(paths, is_piped=step.joiner == "|"))

    def _fill_writer(self, step: SimpleCommand, paths: list[str]) -> None:
        if values := self.bound.get("value"):
            step.here = "".join(f"{value}\n" for value in values)
            step.here_expands = any(isinstance(value, Unknown) for value in values)
        if step.here and ("nonewline" in self.bound or self.name == "new-item"):
            step.here = "".join(values) if values else step.here.removesuffix("\n")
        # At the end of a pipe it lets nothing through, which `cat` would.
        set_words(step, [self.name if step.joiner == "|" else "cat"])
        for path in paths:
            add_redirect(step, ">>" if self.name == "add-content" or "append" in self.bound else ">", path)

    def _words(self, paths: list[str], *, is_piped: bool) -> list[str]:
        bound, program = self.bound, self._posix
        flags = [*self._unknown_flags, *(f"-{name[0]}" for name in ("recurse", "force") if name in bound)]
        if not program:
            return self.plain
        if program == "echo":
            return [program, *bound.get("value", [])]
        if program == "grep":
            return self._grep(paths)
        if program in ("cat", "cut") and (end := "first" if "first" in bound else "last") in bound:
            count = "+1" if "skip" in bound else "".join(bound[end])
            return ["head" if end == "first" else "tail", "-n", count, *paths]
        if program in ("cd", "pushd"):
            return [program, *paths]
        if program == "touch" and "".join(bound.get("itemtype", [])).lower().startswith("d"):
            return ["mkdir", "-p", *paths]
        if program in ("rm", "cp", "mv"):
            paths = paths or ([Unknown("$_")] if is_piped else [])
            folder = posixpath.dirname(paths[0]) if paths else ""
            targets = [posixpath.join(folder, name) for name in bound.get("newname", [])]
            targets = targets or bound.get("destination", [] if program == "rm" else ["."])
            paths += map(path_of, targets)
        return [program, *flags, *(["-a"] if "append" in bound else []), *paths]

    def _grep(self, paths: list[str]) -> list[str]:
        letters = "F" if "simplematch" in self.bound else "E"
        letters += ("" if "casesensitive" in self.bound else "i") + ("v" if "notmatch" in self.bound else "")
        patterns = [word for pattern in self.bound.get("pattern", []) for word in ("-e", pattern)]
        return ["grep", f"-{letters}", *patterns, *paths]
