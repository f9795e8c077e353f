"""What git knows of a file that is being merged: its three versions, and which ids others have seen."""

from __future__ import annotations

import functools
import os
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnboard_tui.git import ask_git
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.notebook.merging.markers import Style
from learnboard_tui.notebook.merging.numbering import Seniority
from learnboard_tui.notebook.merging.references import own_id
from learnboard_tui.notebook.merging.sides import BASE, OURS, THEIRS
from learnboard_tui.notebook.merging.text_file import TextFile
from learnboard_tui.notebook.model import KINDS, Entry
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.project import Project

_TIMEOUT_SECONDS = 20


class Commits(NamedTuple):
    """The versions that went into a merge."""

    base: bytes
    ours: bytes
    theirs: bytes


class FileHistory:
    """Outside a repository, or without git, it knows nothing."""

    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self._path = path
        self._name = "./" + os.path.relpath(path, project.root).replace(os.sep, "/")

    def unmerged(self) -> Commits | None:
        """From the index, while git holds the file to be in conflict."""
        return self._listed("--unmerged")

    def as_git_left_it(self) -> bytes | None:
        """With its markers. Older versions of git keep no such copy."""
        return self._blobs([f"AUTO_MERGE:{self._name}"])[0]

    def is_replaying(self) -> bool:
        """Whether an open conflict comes from a rebase, a cherry-pick or a stash, and not from a merge."""
        return not self._ask("rev-parse", "-q", "--verify", "MERGE_HEAD")

    def latest_merge(self) -> Commits | None:
        """The merge that is under way, or that the last commit made."""
        return self._between("HEAD", "MERGE_HEAD") or self._between("HEAD^1", "HEAD^2")

    def earlier_merges(self) -> Iterator[Commits]:
        """Those that may have left markers, which were then added or committed."""
        yield from filter(None, [self._listed("--resolve-undo")])
        last = self._ask(
            "--literal-pathspecs", "log", "-1", "--merges", "--format=%P", "--", self._name
        ).split()
        yield from filter(None, [self._between(*last[:2])] if last else [])

    def seniority(self) -> Seniority:
        """An id on the remote's default branch is known most widely, and one on a local branch least."""

        @functools.cache
        def published() -> list[set[tuple[str, str, str]]]:
            upstream = self._ask("rev-parse", "-q", "--verify", "@{upstream}").split()
            remote = [f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")]
            branches = (*remote, *upstream, "refs/heads/main", "refs/heads/master")
            found = self._blobs([f"{branch}:{self._name}" for branch in branches])
            return [self._marks(data) for data in dict.fromkeys(found) if data]

        def rank(entry: Entry) -> int:
            return next(
                (at for at, marks in enumerate(published()) if _mark(entry) in marks), len(published())
            )

        return rank

    def _marks(self, data: bytes) -> set[tuple[str, str, str]]:
        snapshot = ParsedNotebook(decode(data, "").text, self._project.settings, self._path).snapshot
        return {_mark(entry) for kind in KINDS for entry in snapshot.entries(kind)}

    def _listed(self, which: str) -> Commits | None:
        rows = self._ask("--literal-pathspecs", "ls-files", which, "-z", "--", self._name).split("\0")
        stages = {fields[2]: fields[1] for row in rows if (fields := row.partition("\t")[0].split())}
        return self._commits([stages.get(stage, "") for stage in "123"]) if stages else None

    def _between(self, ours: str, theirs: str) -> Commits | None:
        base = self._ask("merge-base", ours, theirs).strip()
        return self._commits([f"{each}:{self._name}" for each in (base, ours, theirs)]) if base else None

    def _commits(self, names: Sequence[str]) -> Commits | None:
        base, ours, theirs = self._blobs(names)
        return None if ours is None or theirs is None else Commits(base or b"", ours, theirs)

    def _blobs(self, names: Sequence[str]) -> list[bytes | None]:
        given = b"".join(os.fsencode(name).replace(b"\n", b"?") + b"\n" for name in names)
        rest = (
            ask_git(self._project.root, "cat-file", "--batch", timeout=_TIMEOUT_SECONDS, given=given) or b""
        )
        blobs: list[bytes | None] = []
        for _ in names:
            header, _newline, rest = rest.partition(b"\n")
            size = int(last) if (last := header.rpartition(b" ")[2]).isdigit() else -1
            blobs.append(rest[:size] if b" blob " in header and size >= 0 else None)
            rest = rest[size + 1 :]
        return blobs

    def _ask(self, *arguments: str) -> str:
        return os.fsdecode(ask_git(self._project.root, *arguments, timeout=_TIMEOUT_SECONDS) or b"")


def merged_by_line(versions: Sequence[list[str]], style: Style, conflicts: int = 0) -> bytes | None:
    """Git's own merge, if it has that many conflicts."""
    with tempfile.TemporaryDirectory() as folder:
        for side, lines in enumerate(versions):
            with open(os.path.join(folder, str(side)), "wb") as file:
                file.write(TextFile(lines).encode())
        order = (OURS, BASE, THEIRS)
        return ask_git(
            folder,
            "merge-file",
            "-p",
            "--diff3" if style.shows_base else "--no-diff3",
            f"--marker-size={style.size}",
            *(word for side in order for word in ("-L", style.labels[side])),
            *map(str, order),
            timeout=_TIMEOUT_SECONDS,
            also_fine=conflicts,
        )


def _mark(entry: Entry) -> tuple[str, str, str]:
    return entry.kind, own_id(entry), entry.text
