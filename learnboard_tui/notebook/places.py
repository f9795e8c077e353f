"""Where a project's other notebooks are: those that the setting `notebooks` names, and the user's own."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.folders import user_dir
from learnboard_tui.config import CLAUDE_MEMORY
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.claude_memory import MEMORY_INDEX, claude_memory_folder
from learnboard_tui.notebook.location import in_main_checkout, keeper_of, name_of
from learnboard_tui.notebook.model import USER
from learnboard_tui.project import Project

MEMORY_NOTES = f"{CLAUDE_MEMORY}/MEMORY"
"""The notebook of what stands in that index itself, beside the links."""
MAX_DOCUMENTS = 2000
_MAX_NOTEBOOKS = 100
_MAX_NAMES_SEEN = 30_000
_ENDINGS = (".md", ".markdown")
_NEVER_ENTERED = (".git", ".learnboard", "node_modules")
_NOT_A_DOCUMENT = r"(?i)(?:readme|index|memory|template)\.\w+$|[_.]"
_FRONT_MATTER = r"\s*---\s*\n(?:.*\n){0,30}?(?:title|problem_type|type):"
_LOG_OR_TABLE = r"(?im)^#{2,3} \W{0,2}20\d\d-\d\d-\d\d|^\|.*\| *(?:lesson|learning)s? *\|"
_SAMPLED_FILES = 5


class Place(NamedTuple):
    """One notebook: a file, or a folder of documents."""

    name: str
    path: str
    documents: tuple[str, ...] | None = None
    """A folder's files, by their paths in it with forward slashes."""
    is_users: bool = False
    """Whether the user chose it for all projects, so that it is not in this one's care."""


def user_notebook_path(project: Project) -> str:
    """Where the user's own notebook is: beside their settings and rules."""
    return os.path.join(project.data_dir if project.is_sandbox else user_dir("config"), "LEARNING.md")


def is_markdown(name: str) -> bool:
    return name.lower().endswith(_ENDINGS)


class Places:
    """One look at the disk. Its effort is bounded, as a cloned repository may have chosen the patterns."""

    def __init__(self, project: Project, main_path: str) -> None:
        self._project = project
        self._taken = {os.path.realpath(main_path)}
        self._names_left = _MAX_NAMES_SEEN
        self.found: dict[str, Place] = {}
        self.problems: list[str] = []
        self.watched: list[str] = []
        """The files that were found, those that were looked for, and the folders that were listed."""
        own = user_notebook_path(project)
        is_main = os.path.realpath(own) in self._taken
        self._taken.add(os.path.realpath(own))
        for pattern in project.settings.notebooks:
            try:
                self._add_pattern(pattern)
            except LearnboardError as error:
                self.problems.append(f"The notebook {pattern} is not in use: {error}")
        if not is_main:
            self.found[USER] = Place(USER, own, is_users=True)
            self.watched.append(own)

    def _add_pattern(self, pattern: str) -> None:
        project = self._project
        is_users = pattern == CLAUDE_MEMORY or pattern.startswith("~") or os.path.isabs(pattern)
        if is_users and project.is_sandbox:
            return
        if pattern == CLAUDE_MEMORY:
            folder = claude_memory_folder(project)
            index = os.path.join(folder, MEMORY_INDEX)
            self._add_folder(CLAUDE_MEMORY, folder, self._matches(folder, ["**", "*"]), is_users)
            if self._claim(index):
                self._add(Place(MEMORY_NOTES, index, None, is_users))
            return
        parts = os.path.expanduser(pattern).replace(os.sep, "/").split("/")
        fixed = next((at for at, part in enumerate(parts) if _is_wild(part)), len(parts))
        base = os.path.normpath(os.path.join(project.root, "/".join(parts[:fixed])))
        if not is_users and not os.path.lexists(base) and project.main_root != project.root:
            borrowed = in_main_checkout(project, base)
            self.watched += [base, borrowed]
            base = borrowed if os.path.lexists(borrowed) else base
        if not is_users and os.path.realpath(base) != base:
            from learnboard_tui.basics.trust.links import require_own_links

            require_own_links(keeper_of(project, base).root, base)
        wild = [part for part in parts[fixed:] if part not in ("", ".")]
        if not wild and is_markdown(base) and not os.path.isdir(base):
            self._add_file(base, is_users)
            return
        files = self._matches(base, [*wild, "*"] if pattern.endswith("/") and wild else wild or ["**", "*"])
        if _hold_one_lesson_each(base, files, otherwise=not wild):
            self._add_folder(name_of(project, base) if base != project.root else ".", base, files, is_users)
        else:
            for file in files:
                if not file.rpartition("/")[2].lower().startswith("readme."):
                    self._add_file(os.path.join(base, *file.split("/")), is_users)

    def _add_file(self, path: str, is_users: bool) -> None:
        if self._claim(path):
            self._add(Place(name_of(self._project, path), path, None, is_users))

    def _add_folder(self, name: str, folder: str, files: list[str], is_users: bool) -> None:
        files = [file for file in files if is_document_name(file)]
        if len(files) > MAX_DOCUMENTS:
            self.problems.append(f"Only {MAX_DOCUMENTS:,} of the documents in {name} are read; name fewer.")
        # No link lies between a folder and its documents.
        tops = folder, os.path.realpath(folder)
        own = [
            file
            for file in files[-MAX_DOCUMENTS:]
            if self._claim(*(os.path.join(top, *file.split("/")) for top in tops))
        ]
        if (earlier := self.found.get(name)) and earlier.documents is not None:
            self.found[name] = earlier._replace(documents=(*earlier.documents, *own))
        else:
            self._add(Place(name, folder, tuple(own), is_users))

    def _add(self, place: Place) -> None:
        if len(self.found) == _MAX_NOTEBOOKS:
            raise LearnboardError(f"a project can have {_MAX_NOTEBOOKS} notebooks; name fewer.")
        name = place.name
        if name in self.found:
            name += ".md" if place.documents is None else "/"
        self.found[name] = place._replace(name=name)

    def _claim(self, path: str, real: str = "") -> bool:
        """Take a file, unless it is taken: one that two patterns name belongs to the first."""
        real = real or os.path.realpath(path)
        if real in self._taken:
            return False
        self._taken.add(real)
        self.watched.append(path)
        return True

    def _matches(self, base: str, pattern: list[str]) -> list[str]:
        """The Markdown files below `base`. A wildcard follows no link, and fits no hidden name."""
        found, seen, waiting = set[str](), set[tuple[str, int]](), [("", 0)]
        while waiting:
            inside, at = step = waiting.pop()
            if step in seen:
                continue
            seen.add(step)
            part = pattern[min(at, len(pattern) - 1)]
            is_deep, is_last = part == "**", at >= len(pattern) - 1
            if is_deep and not is_last:
                waiting.append((inside, at + 1))
            for name, is_folder in self._listing(os.path.normpath(os.path.join(base, inside))):
                if not fnmatchcase(name, part) or (name[0] == "." and part[0] != "."):
                    continue
                if is_folder and name not in _NEVER_ENTERED and (is_deep or not is_last):
                    waiting.append((f"{inside}{name}/", at if is_deep else at + 1))
                elif not is_folder and is_last and is_markdown(name):
                    found.add(inside + name)
        return sorted(found)

    def _listing(self, folder: str) -> list[tuple[str, bool]]:
        self.watched.append(folder)
        try:
            with os.scandir(folder) as entries:
                names = [(each.name, each.is_dir()) for each in entries if not each.is_symlink()]
        except OSError:
            return []
        self._names_left -= len(names) + 10
        if self._names_left < 0:
            raise LearnboardError("it takes too long to look for; name the folder that it is in.")
        return names


def is_document_name(file: str) -> bool:
    """Whether it may be a lesson. An index, a template or a read-me is about the folder."""
    return not re.match(_NOT_A_DOCUMENT, file.rpartition("/")[2])


def _is_wild(part: str) -> bool:
    return "*" in part or "?" in part or "[" in part


def _hold_one_lesson_each(folder: str, files: list[str], *, otherwise: bool) -> bool:
    """By the first few: front matter marks a document, and dated headings or a table of lessons a list."""
    balance = 0
    for file in list(filter(is_document_name, files))[:_SAMPLED_FILES]:
        head = read_text(os.path.join(folder, file), 4096)
        if re.match(_FRONT_MATTER, head):
            balance += 1
        elif re.search(_LOG_OR_TABLE, head):
            balance -= 1
    return balance > 0 if balance else otherwise
