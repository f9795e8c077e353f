"""What `init` and `uninstall` did, and what `doctor` found."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.project import Project


@dataclass
class FileChange:
    """One file that setting up or removing changes, and how."""

    path: str
    """From the project's root; absolute for a file outside it."""
    action: str
    """created, updated, removed or unchanged."""
    content: str | None = None
    """In a preview of a client's file: what it would hold."""


@dataclass
class Report:
    """An account of what setting up or removing did, and what is left for the user."""

    agents: list[str] = field(default_factory=list)
    files: list[FileChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    approvals: list[str] = field(default_factory=list)
    """What the user still has to do in the clients."""
    problems: list[str] = field(default_factory=list)
    """Why a client or the notebook was left out. The rest was done."""

    def add(self, project: Project | None, path: str, action: str, content: str | None = None) -> None:
        if project and path.startswith(project.root + os.sep):
            path = path.removeprefix(project.root + os.sep).replace(os.sep, "/")
        self.files.append(FileChange(path, action, content))

    @contextmanager
    def attempt(self, lead: str = "") -> Iterator[None]:
        """A failure inside is noted as a problem, and the rest goes on."""
        try:
            yield
        except (LearnboardError, OSError) as error:
            self.problems.append(lead + explain(error))


class Finding(NamedTuple):
    """The result of one of the doctor's checks, with the remedy for a problem."""

    subject: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str = ""
