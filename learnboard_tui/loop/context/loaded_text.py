"""The instruction files that a client loads by itself, which a briefing need not repeat."""

from __future__ import annotations

import functools
import os
import re
from typing import TYPE_CHECKING

from learnboard_tui.basics.clients import PROFILES, client_home
from learnboard_tui.basics.files import stamp
from learnboard_tui.config import CLAUDE_MEMORY
from learnboard_tui.notebook.claude_memory import MEMORY_INDEX, claude_memory_folder
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry

_MAX_FILES = 12
# Codex reads no more than this. Taking the others for the same at worst tells something twice.
_MAX_CHARACTERS = 32 * 1024
_AUTO_MEMORY_LINES = 200
_SHORTEST = 12


class LoadedText:
    """The text that a client has in its context from the start. For no client, there is none."""

    def __init__(self, project: Project, client: str) -> None:
        paths = _paths(project, client)
        texts: dict[str, str] = {}
        for path in paths:
            if len(texts) < _MAX_FILES and path not in texts and (text := _read(path)):
                texts[path] = text
                if PROFILES[client].follows_imports:
                    paths += _imports(project, path, text)
        self.text = "\n".join(texts.values())
        self.client = client if texts else ""
        self.version = [(path, stamp(path)) for path in texts]

    def holds(self, statement: str) -> bool:
        """Whether it says just that. `Use npm` within `Never use npm` does not count."""
        if not self.text or len(statement) < _SHORTEST:
            return False
        # `fact import` puts a heading or a lead-in before a list's item.
        lead, _, item = statement.partition(": ")
        return self._starts_with(statement) or (bool(item) and self.quotes(lead) and self._starts_with(item))

    def lists(self, lesson: Entry) -> bool:
        """Whether it is one of the client's own memories, and in the part of their index that it loads."""
        if lesson.notebook != CLAUDE_MEMORY:
            return False
        file = re.escape(lesson.id.partition(":")[2])
        return re.search(rf"(?<![\w-]){file}\.md\b", self.text) is not None

    def quotes(self, words: str) -> bool:
        return _plain(words).replace("\n", " ") in self._flat

    def _starts_with(self, statement: str) -> bool:
        wanted = _plain(statement).replace("\n", " ").rstrip(".")
        at = self._flat.find(wanted) if wanted else -1
        if at < 0:
            return False
        before, after = self._lines[max(at - 2, 0) : at], self._lines[at + len(wanted) :][:2]
        return (not before or before[-1] == "\n" or not before[0].isalnum()) and not after.strip(" ")[
            :1
        ].isalnum()

    @functools.cached_property
    def _lines(self) -> str:
        return _plain(self.text)

    @functools.cached_property
    def _flat(self) -> str:
        return self._lines.replace("\n", " ")


def _plain(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.replace("**", "").casefold().split("\n"))
    return "\n".join(filter(None, lines))


def _paths(project: Project, client: str) -> list[str]:
    if client not in PROFILES:
        return []
    profile = PROFILES[client]
    paths = [os.path.join(project.root, name) for name in profile.instructions]
    if profile.user_instructions:
        paths.append(os.path.join(client_home(client), profile.user_instructions))
    if client == "claude":
        paths.append(os.path.join(claude_memory_folder(project), MEMORY_INDEX))
    return paths


def _imports(project: Project, path: str, text: str) -> list[str]:
    """Those in the project, as a client asks before it loads any other."""
    names = re.findall(r"(?<!\S)@([\w./-]+\.md)\b", text) if "@" in text else []
    found = (os.path.realpath(os.path.join(os.path.dirname(path), name)) for name in names[:_MAX_FILES])
    return [each for each in found if each.startswith(os.path.join(project.root, ""))]


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_MAX_CHARACTERS)
    except OSError:
        return ""
    return "\n".join(text.split("\n")[:_AUTO_MEMORY_LINES]) if path.endswith(MEMORY_INDEX) else text
