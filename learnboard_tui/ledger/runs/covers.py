"""Whether one check includes another."""

from __future__ import annotations

import posixpath
from functools import lru_cache

from learnboard_tui.ledger.runs.check import Check
from learnboard_tui.ledger.runs.command_line import CommandLine
from learnboard_tui.ledger.runs.scripts import KEY_PREFIX
from learnboard_tui.ledger.runs.toolchain import ANY

# The tasks that Maven and Gradle run on the way to each of these.
_IMPLIED_TASKS = {
    "test": ("compile", "test-compile", "compileJava", "classes"),
    "check": ("test",),
    "build": ("check", "assemble"),
    "package": ("test",),
    "verify": ("package",),
    "install": ("verify",),
}


def covers(wider_check: str, narrower_check: str) -> bool:
    """Whether a pass of the first vouches for the second. Both are values of `Run.check`."""
    if not wider_check or not narrower_check:
        return False
    if wider_check.startswith(KEY_PREFIX) or narrower_check.startswith(KEY_PREFIX):
        return wider_check == narrower_check
    if set(narrower_check.split("; ")) <= set(wider_check.split("; ")):
        return True
    wider, narrower = (_checks_of(key) for key in (wider_check, narrower_check))
    return bool(narrower) and all(any(_includes(wide, narrow) for wide in wider) for narrow in narrower)


@lru_cache(maxsize=256)
def _checks_of(key: str) -> list[Check]:
    return list(CommandLine(key).checks.values())


def _includes(wide: Check, narrow: Check) -> bool:
    if wide.name != narrow.name:
        return _is_whole_suite(wide, narrow)
    if sorted(wide.options) != sorted(narrow.options):
        return False
    if wide.filters and sorted(wide.filters) != sorted(narrow.filters):
        return False
    if wide.toolchain.tasks and (wide.directory != narrow.directory or not _runs_tasks(wide, narrow)):
        return False
    by_package = wide.toolchain.languages == (".go",)
    return all(any(_holds(outer, inner, by_package) for outer in _paths(wide)) for inner in _paths(narrow))


def _is_whole_suite(wide: Check, narrow: Check) -> bool:
    """A bare `npm test` or `make test` stands for the test runner behind it."""
    bare = wide.toolchain.drives == ANY and wide.tasks == ["test"] and not wide.targets and not wide.filters
    same_language = wide.toolchain.languages in ((), narrow.toolchain.languages)
    direct = narrow.kind == "test" and narrow.toolchain.drives != ANY
    return bare and same_language and direct and _holds(wide.directory or ".", narrow.directory or ".", False)


def _runs_tasks(wide: Check, narrow: Check) -> bool:
    if wide.toolchain.drives == ANY:
        return set(narrow.tasks) <= set(wide.tasks) and bool(narrow.tasks) == bool(wide.tasks)
    reached = list(wide.tasks)
    for task in reached:
        reached += [implied for implied in _IMPLIED_TASKS.get(task, ()) if implied not in reached]
    return all(task in reached or task.rpartition(":")[2] in reached for task in narrow.tasks)


def _paths(check: Check) -> list[str]:
    return [posixpath.normpath(posixpath.join(check.directory, target)) for target in check.targets or ["."]]


def _holds(outer: str, inner: str, by_package: bool) -> bool:
    if outer == inner:
        return True
    if by_package:
        # In Go a folder is one package, and only `...` reaches below it.
        if not outer.endswith("..."):
            return False
        outer = posixpath.dirname(outer) or "."
    if outer == ".":
        return not inner.startswith(("/", "../"))
    return inner == outer or inner.startswith(tuple(outer + mark for mark in ("/", ":", ".", "[")))
