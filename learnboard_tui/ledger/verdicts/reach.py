"""Whether a piece of code can be reached from a failing check, by following names backwards.

It knows no language's rules of scope: any mention of a name counts. So it errs towards "reached".
"""

from __future__ import annotations

import posixpath
import re
import time

from learnboard_tui.ledger.fingerprints.parts import IMPORT, Part, is_block, is_test_case, parts_of
from learnboard_tui.ledger.fingerprints.places import bare_name
from learnboard_tui.ledger.source import listing, tracked_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from learnboard_tui.ledger.source.working_tree import WorkingTree
    from learnboard_tui.project import Project

_MOST_SLOWDOWN = 3
_MAX_FILES = 150
_STANDS_FOR_FOLDER = ("index", "__init__", "mod", "lib", "main")
_DEFINITION = r"\b(?:func?|def|defp|class|struct|object|enum|sub|function|defmodule|val|var|let|const) +(\w+)"


class Target:
    """The code at which a search ends: what failed, and any other places that are named."""

    def __init__(
        self, tree: WorkingTree, tests: list[str], files: list[str], places: Iterable[tuple[str, str]] = ()
    ) -> None:
        """`tests` are the names of those that failed, and `files` are where their errors lie."""
        self._tree, self._tests = tree, [_squeezed(name) for name in tests]
        self._places = set(places)
        # A failing test's traceback passes through other code, of which it uses only a little.
        self._files = [file for file in files if tracked_files.is_test(file)] or files
        self.is_located = bool(files)
        self._names_a_part: dict[str, bool] = {}

    def is_in(self, file: str) -> bool:
        """Whether what runs when this file is loaded matters."""
        if any(file == each for each, _ in self._places):
            return True
        return file in self._files if self.is_located else tracked_files.is_test(file)

    def is_beside(self, file: str) -> bool:
        files = (*self._files, *(each for each, _ in self._places))
        return posixpath.dirname(file) in map(posixpath.dirname, files)

    def holds(self, file: str, part: Part) -> bool:
        if (file, part.name) in self._places:
            return True
        if not is_test_case(file, part.name, part.text):
            # A test's set-up is called by no name.
            is_support = tracked_files.is_test(file) or not self._has_failing_test(file)
            return part.is_function and file in self._files and is_support
        if self.names(part.name):
            return not self.is_located or file in self._files or self.is_beside(file)
        return not self._has_failing_test(file) if file in self._files else not self.is_located

    def names(self, place: str) -> bool:
        """Whether this may be one of the failing tests. A template cannot be told from its result."""
        label = _squeezed(place.partition("(")[2] if is_block(place) else bare_name(place))
        return "%" in place or "$" in place or any(label in test for test in self._tests if label)

    def _has_failing_test(self, file: str) -> bool:
        if file not in self._names_a_part:
            code = self._tree.code(file)
            self._names_a_part[file] = code is not None and any(
                is_test_case(file, name, code.source(name)) and self.names(name)
                for name in code.function_names
            )
        return self._names_a_part[file]


class Search:
    """Spreads from changed code to all that mentions it, until it meets the target or runs out."""

    def __init__(self, project: Project, tree: WorkingTree, target: Target, seconds: float) -> None:
        self._project, self._tree, self._target = project, tree, target
        # The seconds are of its own work, so that a busy machine gives the same answer, only later.
        self._work_limit = time.thread_time() + seconds
        self._deadline = time.monotonic() + _MOST_SLOWDOWN * seconds
        self._names: set[str] = set()
        self._modules: set[str] = set()
        self._seen: set[tuple[str, str]] = set()
        self._parts: dict[str, list[Part] | None] = {}
        self._has_arrived = False

    def parts(self, file: str) -> list[Part] | None:
        if file not in self._parts:
            code = self._tree.code(file)
            self._parts[file] = parts_of(code) if code else None
        return self._parts[file]

    def add_part(self, file: str, part: Part) -> None:
        if (file, part.name + part.text) in self._seen:
            return
        self._seen.add((file, part.name + part.text))
        if self._target.holds(file, part):
            self._has_arrived = True
        elif not is_test_case(file, part.name, part.text):
            self._names |= part.known_as
            if part.runs_unnamed:
                self.add_file(file)

    @property
    def has_changes(self) -> bool:
        return bool(self._has_arrived or self._seen or self._modules)

    def add_names(self, names: Iterable[str]) -> None:
        self._names.update(names)

    def add_file(self, file: str) -> None:
        """All that loads the file is affected."""
        is_go = file.endswith(".go")
        self._has_arrived |= self._target.is_in(file) or (is_go and self._target.is_beside(file))
        folder, name = posixpath.split(file)
        stem = name.partition(".")[0]
        known_as = [stem, posixpath.basename(folder)] if is_go or stem in _STANDS_FOR_FOLDER else [stem]
        for each in known_as:
            self.add_module(each)

    def add_module(self, name: str) -> None:
        if words := re.findall(r"\w+", name):
            self._modules.add(max(words, key=len))

    def arrives(self, likely: Iterable[str]) -> bool | None:
        """Whether it meets the target; None if it gave up. It looks at the `likely` files first."""
        files = dict.fromkeys([*likely, *self._tree.given])
        asked: set[str] = set()
        while True:
            if not self._spread(list(files)):
                return None
            new = (self._names | self._modules) - asked
            if self._has_arrived or not new:
                return self._has_arrived
            asked |= new
            found = listing.mentioning(self._project, new, max(self._deadline - time.monotonic(), 0.01))
            if found is None or len(found) > _MAX_FILES:
                return None
            files.update(dict.fromkeys(filter(tracked_files.is_code, found)))

    def _spread(self, files: list[str]) -> bool:
        """Until nothing more is affected among these files. False if time ran out."""
        size = -1
        while size != (size := len(self._names) + len(self._modules) + len(self._seen)):
            for file in files:
                if self._has_arrived:
                    return True
                if time.thread_time() > self._work_limit or time.monotonic() > self._deadline:
                    return False
                self._look_in(file)
        return True

    def _look_in(self, file: str) -> None:
        text = self._tree.text(file) or ""
        words = {word for word in self._names | self._modules if word in text}
        if not words:
            return
        parts = self.parts(file)
        if parts is None and not words.isdisjoint(re.findall(r"\w+", text)):
            self._names.update(re.findall(_DEFINITION, text))
            self.add_file(file)
        for part in parts or ():
            if not any(word in part.text for word in words) or words.isdisjoint(part.words):
                continue
            if part.name != IMPORT:
                self.add_part(file, part)
                continue
            self._names |= part.aliases_of(self._names)
            if not self._modules.isdisjoint(part.words):
                self.add_file(file)


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def reaches_fix(
    project: Project,
    tree: WorkingTree,
    target: Target,
    fixes: list[tuple[str, str]],
    likely: list[str],
    seconds: float,
) -> bool | None:
    """Whether what failed reaches the places that a fix changed. None if that cannot be told."""
    search = Search(project, tree, target, seconds)
    for file, place in fixes:
        parts = search.parts(file)
        if parts is None or tracked_files.is_support(file):
            return None
        found = [part for part in parts if part.is_function and part.name == place]
        for part in found:
            search.add_part(file, part)
        if not found:
            search.add_names(re.findall(r"\w+", bare_name(place)))
            search.add_file(file)
    return search.arrives([*likely, *(file for file, _ in fixes)]) if target.is_located else None
