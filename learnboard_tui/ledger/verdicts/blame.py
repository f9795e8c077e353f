"""The first condition of a denial: the failure was the fix's to answer for."""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import one_line
from learnboard_tui.ledger.fingerprints.places import bare_name
from learnboard_tui.ledger.runs.output import without_time
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.runs.judge import Run
    from learnboard_tui.ledger.source.working_tree import WorkingTree
    from learnboard_tui.ledger.storage.event_types import PlaceChange
    from learnboard_tui.project import Project

_SEARCH_SECONDS = 0.25
_MAX_TESTS = 12
_MAX_FILES = 12
_MAX_PATHS_TRIED = 60
_MAX_OUTPUT = 60_000
_RUNNER_FOLDERS = ("build", "out", "target", "scripts", "tools", "ci")
_ENVIRONMENT = (
    "no module named|cannot find module '|cannot find package|no required module provides|missing go.sum"
    "|cannot load such file|no such file or directory|enoent|filenotfound|executable file not found"
    "|command not found|environment variable|env var|permission denied|operation not permitted|eacces|eperm"
    "|could not resolve dependenc|distributionnotfound|packagenotfounderror|executable doesn't exist"
)
_MISSING_VARIABLE = (
    r"KeyError: '[A-Z][A-Z\d_]{2,}'"
    r"|\b[A-Z]+_[A-Z\d_]+\W? (?:is |must be )?(?:not )?(?:set|required|missing)\b"
)
_LOAD_ERRORS = (
    "syntaxerror|indentationerror|importerror|failed to import|failed to run|failed to load|build failed"
    "|parse error|could not compile|compilation fail"
)
_FILE = r"[\w./-]+\.[a-z]{1,4}"
_LOCATION = r'(?<![\w./@+-])([\w./@+-]{1,300}\.[A-Za-z]\w{0,5})(?::\d|\(\d+,|", line \d|:\[\d|::)'


class FailedRun:
    """What a failed run says went wrong, and where."""

    def __init__(self, project: Project, run: Run, output: str, edited: list[str], script: str) -> None:
        self._project = project
        self._text = "\n".join(f"{each.name} {each.message}" for each in run.errors) or run.signature
        named = [each.name for each in run.errors if each.name]
        did_not_load = any(phrase in self._text.lower() for phrase in _LOAD_ERRORS.split("|"))
        only_files = named and not script and all("." in each and re.fullmatch(_FILE, each) for each in named)
        self.ran_tests = run.kind == "test" and not did_not_load and not only_files
        """Whether tests failed, as against code that did not load, compile or please a linter."""
        names = sorted(set(map(without_time, named))) if self.ran_tests else []
        self.tests = [one_line(redact(name), 160) for name in names[:_MAX_TESTS]]
        # pytest names one test in two ways, with its file or without.
        steady = sorted({re.sub(r"^\S*?\.\w+::", "", name).replace("::", ".") for name in names})
        self.wall = digest(*steady) if steady and not script else run.wall
        """Equal when the same tests fail, whatever the values."""
        if len(output) > _MAX_OUTPUT:
            output = output[: _MAX_OUTPUT // 2] + output[-_MAX_OUTPUT // 2 :]
        output = re.sub(r"\x1b\[[\d;]*m", "", output) if "\x1b" in output else output
        paths = re.findall(_LOCATION, output)
        if not self.ran_tests and paths and ("Traceback" in output or ": in <module>" in output):
            paths = paths[-1:]  # The other frames only import the file that is at fault.
        else:
            paths = [script, *(name.partition(" ")[0].partition("::")[0] for name in named), *paths]
        self.files = _resolved(project, run, paths, output, edited)
        """The project's files in which the error lies."""

    def is_answered_for_by(self, tree: WorkingTree, fixes: list[PlaceChange], *, was_there: bool) -> bool:
        """Whether the fix is to blame. With `was_there`, the check failed in the same way before it."""
        if self._is_the_environments() or self._lies_elsewhere(fixes):
            return False
        if not was_there:
            return True
        from learnboard_tui.ledger.verdicts.reach import Target, reaches_fix

        places = [(fix["file"], fix["place"]) for fix in fixes]
        target = Target(tree, self.tests, self.files)
        return reaches_fix(self._project, tree, target, places, self.files, _SEARCH_SECONDS) is not False

    def is_tied_to(self, fixes: list[PlaceChange]) -> bool:
        """Whether the failure names what changed, or its source was found and its reach followed."""
        text = self._text.lower()
        return bool(self.files) or any(bare_name(fix["place"]).lower() in text for fix in fixes)

    def _is_the_environments(self) -> bool:
        """A package, variable or file is missing, or something was refused."""
        lowered = self._text.lower()
        is_named = any(phrase in lowered for phrase in _ENVIRONMENT.split("|"))
        return is_named or re.search(_MISSING_VARIABLE, self._text) is not None

    def _lies_elsewhere(self, fixes: list[PlaceChange]) -> bool:
        """No test failed, and the error is in other files and speaks of nothing that the fix changed."""
        if self.ran_tests or not self.files or any(fix["file"] in self.files for fix in fixes):
            return False
        return set(re.findall(r"\w+", self._text)).isdisjoint(bare_name(fix["place"]) for fix in fixes)


def is_covered(run: Run, file: str) -> bool:
    """Whether the check speaks for this file: its language, and its package."""
    suffix = tracked_files.suffix_of(file)
    if run.languages and suffix not in run.languages:
        return False
    # Tests read data and settings too, but not the code of another language.
    languages = [check.toolchain.languages for check in run.checks]
    if tracked_files.is_code(file) and languages and all(each and suffix not in each for each in languages):
        return False
    return not run.checks or any(_holds(check.directory, file) for check in run.checks)


def _holds(directory: str, file: str) -> bool:
    """A check that starts in a folder of tests or of build output is for the package around that."""
    parts = [part for part in directory.split("/") if part]
    for position, part in enumerate(parts):
        if part in _RUNNER_FOLDERS or tracked_files.is_test(f"{part}/file"):
            parts = parts[:position]
            break
    return file.split("/")[: len(parts)] == parts


def _resolved(project: Project, run: Run, paths: list[str], output: str, edited: list[str]) -> list[str]:
    bases = [check.directory for check in run.checks] + [""]
    # Go names a file without its folder, and the failing package by its whole import path.
    packages = [name.split("/") for name in re.findall(r"(?m)^FAIL[ \t]+(\S+)", output)[:5]]
    folders = ["/".join(parts[start:]) for parts in packages for start in range(1, len(parts))]
    nearby = [os.path.join(base, folder) for folder in folders for base in bases]
    nearby += [os.path.dirname(file) for file in edited[:10]]
    found = []
    for path in list(dict.fromkeys(filter(None, paths)))[:_MAX_PATHS_TRIED]:
        for base in dict.fromkeys(bases if "/" in path else [*bases, *nearby]):
            if os.path.isfile(full := os.path.join(project.root, base, path)):
                found.append(tracked_files.relative(project, full))
                break
    own = [file for file in dict.fromkeys(found) if file and not tracked_files.is_litter(file)]
    return [file for file in own if redact(file) == file][:_MAX_FILES]
