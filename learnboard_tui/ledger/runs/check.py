"""One call of a toolchain: what it selects, with wrappers and cosmetic flags gone."""

from __future__ import annotations

import posixpath

from learnboard_tui.ledger.runs.names import is_chore, kind_of_name, kind_of_script
from learnboard_tui.ledger.runs.toolchain import KINDS, Toolchain
from learnboard_tui.ledger.runs.toolchains import called_by
from learnboard_tui.ledger.runs.toolchains.tasks import SCRIPT
from learnboard_tui.shell.paths import as_seen_from, joined
from learnboard_tui.shell.posix import quote
from learnboard_tui.shell.wrappers import launched, program_name

_IDLE = ("--help", "-h", "--version", "-version", "--watch", "--watchAll", "--dry-run", "help")
_COSMETIC = tuple("-q -v --quiet --verbose --silent --color --colors --no-color --reporter=".split())


class Check:
    """One call of a test runner, compiler or linter."""

    def __init__(self, toolchain: Toolchain, name: str, arguments: list[str], directory: str) -> None:
        self.toolchain = toolchain
        self.name = name
        self.kind = toolchain.kind
        self.directory = directory
        self.tasks: list[str] = []
        self.targets: list[str] = []
        self.filters: list[str] = []
        self.options: list[str] = []
        self.bails = False
        """Whether it stops at the first failure."""
        self.idle = any(word in _IDLE or word in toolchain.idle for word in arguments)
        self._sort(arguments)
        # `go install tool@latest` builds none of the project.
        self.idle = self.idle or (name == "go build" and any("@" in target for target in self.targets))

    @property
    def key(self) -> str:
        """A command line, which reads back as this same check."""
        words = [*self.tasks, *sorted(self.options), *sorted(self.filters), *sorted(set(self.targets))]
        line = " ".join([self.name, *map(quote, words)])
        return f"(cd {quote(self.directory)} && {line})" if self.directory else line

    def _sort(self, arguments: list[str]) -> None:
        toolchain = self.toolchain
        bails: list[str] = []
        directories: list[str] = []
        groups: tuple[tuple[list[str], list[str]], ...] = (
            (toolchain.filters, self.filters),
            (toolchain.options, self.options),
            (toolchain.bail, bails),
            (toolchain.chdir, directories),
            ([*toolchain.cosmetic, *_COSMETIC], []),
        )
        known = {flag: kept for flags, kept in reversed(groups) for flag in flags}
        waiting = arguments[::-1]
        while waiting:
            word = waiting.pop()
            flag, has_value, value = word.partition("=")
            if f"{flag}=" in known:
                takes_next = not has_value and waiting and not waiting[-1].startswith("-")
                if flag == "-j" and takes_next and not waiting[-1][:1].isdigit() and "$" not in waiting[-1]:
                    takes_next = False
                known[f"{flag}="].append(f"{flag}={waiting.pop() if takes_next else value}")
            elif flag in known:
                known[flag].append(word)
            elif f"{word[:2]}=" in known and not word.startswith("--"):
                known[f"{word[:2]}="].append(f"{word[:2]}={word[2:]}")
            elif word[:1] == "-" and word[1:] and all(f"-{letter}" in known for letter in word[1:]):
                waiting += [f"-{letter}" for letter in word[1:]]
            elif word in ("", "--"):
                continue
            elif word.startswith(("-", "+")):
                self.options.append(word)
            else:
                path = as_seen_from(self.directory, word)
                self.targets.append(path if path.endswith("...") else posixpath.normpath(path))
        self.bails = bool(bails)
        for directory in directories:
            self.directory = joined(self.directory, directory.partition("=")[2])


def find_check(words: list[str], directory: str) -> Check | None:
    """The check that an unwrapped command makes, if it makes one."""
    inner = launched(words)
    for candidate in (words, inner):
        if candidate and (found := called_by(program_name(candidate[0]), candidate[1:])):
            toolchain, command, arguments = found
            # Linters that share an entry print alike, but do not check the same things.
            name = command if toolchain.kind == "lint" else toolchain.commands[0]
            check = Check(toolchain, name, arguments, directory)
            if toolchain.name == "tox" and not _name_environments(check):
                return None
            if not toolchain.tasks or (_name_tasks(check) and not _launches_tool(inner)):
                return None if check.idle else check
    script = inner or (words if "/" in words[0] else [])
    if script and (kind := kind_of_script(script[0])):
        path = posixpath.normpath(script[0])
        check = Check(SCRIPT, quote(path if "/" in path else f"./{path}"), script[1:], directory)
        check.kind = kind
        return None if check.idle else check
    return None


def _launches_tool(inner: list[str]) -> bool:
    return bool(inner) and called_by(program_name(inner[0]), inner[1:]) is not None


def _name_environments(check: Check) -> bool:
    """Take the kind from the environments chosen, and say whether any of them checks the code."""
    chosen = [name for each in check.filters for name in each.partition("=")[2].split(",")]
    kinds = {kind_of_name(name) or ("" if is_chore(name) else "test") for name in chosen or ["test"]}
    check.kind = next((kind for kind in KINDS if kind in kinds), "")
    return bool(check.kind)


def _name_tasks(check: Check) -> bool:
    """Move task names out of the targets, and say whether any of them checks the code."""
    name = check.toolchain.name
    if name == "npm" and check.targets[:1] in (["run-many"], ["affected"]):
        # nx takes its tasks after `-t`, where a test runner takes a name.
        flags = [word for word in (*check.filters, *check.options) if word.startswith(("-t=", "--target"))]
        named = [task for flag in flags for task in flag.partition("=")[2].split(",") if task]
        check.tasks = [check.targets[0], *sorted({*named, *check.targets[1:]})]
        check.filters, check.options = (
            [word for word in each if word not in flags] for each in (check.filters, check.options)
        )
        check.targets = []
    elif name == "npm":
        skipped = 2 if check.targets[:1] == ["workspace"] else 0
        check.filters += [f"--workspace={each}" for each in check.targets[1:skipped]]
        check.tasks = ["test" if task == "t" else task for task in check.targets[skipped : skipped + 1]]
        check.targets = check.targets[skipped + 1 :]
    else:
        check.filters += [word for word in check.targets if "=" in word]
        check.tasks, check.targets = [word for word in check.targets if "=" not in word], []
    kinds = {kind_of_name(task) for task in check.tasks}
    if name == "maven" and "install" in check.tasks:
        kinds.add("build")
    if name == "make":
        check.tasks = [task for task in check.tasks if task != "clean"] or check.tasks
        # A target that is neither a check nor a chore names something to build.
        if not any(kinds) and not any(map(is_chore, check.tasks)):
            kinds.add("build")
    check.kind = next((kind for kind in KINDS if kind in kinds), "")
    return bool(check.kind)
