"""Scopes: global, user, the project, and paths below it. The hook imports this, so it stays light.

A stored scope is a realm (`global`, `user` or `project:NAME`) and a path below it.
"""

from __future__ import annotations

import os
import zlib

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.remotes import Remote
from learnboard_tui.project import Project

_PINNED = "learnboard-scopes"
_MAX_PATH = 500


class Scopes:
    """The scopes as one project sees them."""

    def __init__(self, project: Project) -> None:
        self.root = project.root
        self._pin_folder, self._names, spellings = _identify(project)
        below = _path_in_repository(project.root)
        self.own = tuple(f"project:{name}{below}" for name in dict.fromkeys([*self._names, *spellings]))
        """This project's realm, then those of its earlier remotes and of its remote's other spellings."""
        self.realms = (*self.own, "user", "global")

    def label(self, realm: str, path: str) -> str:
        name = "project" if realm in self.own else realm
        return f"{name}/{path}" if path else name

    def resolve(self, scope: str) -> tuple[str, str]:
        """The realm and path that a user's word for a scope means."""
        scope = scope.strip()
        if scope.lower() in ("global", "user"):
            return scope.lower(), ""
        if scope.lower() == "project":
            return self.own[0], ""
        root = self.root
        spelled_out = scope.startswith(("project/", "project:"))
        if 0 < len(scope) <= _MAX_PATH and scope.isprintable():
            place = os.path.normpath(os.path.join(root, scope[8:] if spelled_out else scope))
            place = os.path.realpath(place) if os.path.isabs(scope) else place
            inside = place == root or place.startswith(os.path.join(root, ""))
            if inside and (scope.startswith("project/") or os.path.exists(place)):
                return self.own[0], place[len(root) :].replace(os.sep, "/").strip("/")
        raise FactError(
            f"There is no scope {scope[:80]!r}; use global, user, project, or a path in the project."
        )

    def same(self, realm: str) -> tuple[str, ...]:
        """Every name of that realm."""
        return self.own if realm in self.own else (realm,)

    def upward(self, scope: str | None) -> tuple[tuple[str, ...], tuple[str, ...] | None]:
        """The realms and paths that a search from `scope` reaches; without one, every path."""
        if scope is None:
            return self.realms, None
        realm, path = self.resolve(scope)
        return self.realms[self.realms.index(realm) :], paths_upward(path)

    def pin(self) -> None:
        """Record the project's name, so that its facts follow it through a move or a new remote."""
        folder = self._pin_folder
        pinned = _pinned(folder)
        names = list(dict.fromkeys([*self._names, *pinned]))
        if len(names) > len(pinned) and os.path.isdir(folder) and not os.path.islink(folder):
            import contextlib

            # In a read-only checkout the fact is still worth keeping.
            with contextlib.suppress(OSError):
                write_atomic(os.path.join(folder, _PINNED), "\n".join(names).encode(), private=True)


def paths_upward(path: str) -> tuple[str, ...]:
    """`a/b`, `a` and the empty path."""
    parts = path.split("/") if path else []
    return tuple("/".join(parts[:length]) for length in range(len(parts), -1, -1))


def _identify(project: Project) -> tuple[str, list[str], list[str]]:
    """The folder in which the project's names are pinned, those names, and their other spellings."""
    # Where there is git, all worktrees share the pin, and it outlasts `git clean`.
    git = project.git_common_dir
    if git is None:
        return project.private_dir, _pinned(project.private_dir) or [_name_of_folder(project.root)], []
    return git, *_repository_names(git, hops=3)


def _repository_names(git: str, hops: int) -> tuple[list[str], list[str]]:
    top = os.path.dirname(git) if os.path.basename(git) == ".git" else git
    remote = Remote(git)
    names, spellings = remote.names(), remote.spellings()
    if not names and remote.url and hops:
        source = os.path.realpath(os.path.join(top, remote.url.removeprefix("file://")))
        inner = os.path.join(source, ".git")
        if os.path.isdir(source):
            names, spellings = _repository_names(inner if os.path.isdir(inner) else source, hops - 1)
    return list(dict.fromkeys([*names, *_pinned(git)])) or [_name_of_folder(top)], spellings


def _name_of_folder(folder: str) -> str:
    name = os.fsencode(os.path.basename(folder)).decode(errors="replace")
    return f"{name}-{zlib.crc32(os.fsencode(folder)):08x}"


def _path_in_repository(root: str) -> str:
    """`#packages/web` for a project with its own .learnboard/ inside a larger repository."""
    top = root
    while not os.path.exists(os.path.join(top, ".git")):
        if os.path.dirname(top) == top:
            return ""
        top = os.path.dirname(top)
    return "" if top == root else "#" + os.path.relpath(root, top).replace(os.sep, "/")


def _pinned(folder: str) -> list[str]:
    text = read_text(os.path.join(folder, _PINNED)).replace("\0", "")
    lines = (line.strip() for line in text.split("\n"))
    return [line[:200] for line in lines if line][:20]
