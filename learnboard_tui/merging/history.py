"""What git knows of a file that is being merged: its three versions, and which ids others have seen."""

from __future__ import annotations

import functools
import os
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from learnboard_tui.basics.git import PATIENT_SECONDS, ask_git, git_says, read_blobs
from learnboard_tui.merging.files import is_document
from learnboard_tui.merging.notebook.markers import Style
from learnboard_tui.merging.notebook.numbering import Seniority
from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, TextFile, read_lines
from learnboard_tui.notebook.ids import own_id
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.notebook.model import Entry
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.notebook.parsing.entries import RowMemo
from learnboard_tui.project import Project

_MAX_COMMITS = 200


class Commits(NamedTuple):
    """The versions that went into a merge."""

    base: bytes
    ours: bytes
    theirs: bytes
    tips: tuple[str, ...] = ()
    """The commits of our side and of theirs, where they are known."""

    def files(self) -> list[TextFile]:
        return [read_lines(each) for each in (self.base, self.ours, self.theirs)]

    def lines(self) -> list[list[str]]:
        return [each.lines for each in self.files()]


class Commit(NamedTuple):
    """A commit that changed the file."""

    author: str
    time: str
    subject: str
    message: str
    files: frozenset[str]
    files_of_side: frozenset[str]
    """All that its side of the merge changed."""
    before: bytes
    after: bytes


class FileHistory:
    """Questions to git about one file. Outside a repository, or without git, it knows nothing."""

    def __init__(self, project: Project, path: str) -> None:
        self.project = project
        self.path = path
        self._rows: RowMemo = {}
        self._name = "./" + os.path.relpath(path, project.root).replace(os.sep, "/")

    def unmerged(self) -> Commits | None:
        """The versions in the index, while git holds the file to be in conflict."""
        found = self._listed("--unmerged")
        return found and found._replace(tips=("HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"))

    def as_git_left_it(self) -> bytes | None:
        """The file as git's merge wrote it, with its markers. Older versions of git keep no such copy."""
        return self._blobs([f"AUTO_MERGE:{self._name}"])[0]

    def is_replaying(self) -> bool:
        """Whether an open conflict comes from a rebase, a cherry-pick or a stash, and not from a merge."""
        return not self.ask("rev-parse", "-q", "--verify", "MERGE_HEAD")

    def latest_merge(self) -> Commits | None:
        """The merge that is under way, or that the last commit made."""
        return self._between("HEAD", "MERGE_HEAD") or self._between("HEAD^1", "HEAD^2")

    def recent_merges(self) -> Iterator[Commits | None]:
        """The merges that may have left markers, which were then added or committed."""
        yield self.latest_merge()
        yield self._listed("--resolve-undo")
        parents = self.ask("--literal-pathspecs", "log", "-1", "--merges", "--format=%P", "--", self._name)
        if parents:
            yield self._between(*parents.split()[:2])

    def own_commits(self, tips: Sequence[str]) -> tuple[list[Commit], list[Commit]]:
        """The commits that only the first tip has, and those that only the others have, oldest first."""
        return self._log(tips[:1], tips[1:]), self._log(tips[1:], tips[:1])

    def _log(self, tips: Sequence[str], others: Sequence[str]) -> list[Commit]:
        walk = ("--no-merges", *tips, "--not", *others)
        if tips[0].startswith(("stash", "refs/stash")):
            # It is stored as a merge, though it is one change.
            walk = ("-m", "--first-parent", f"{tips[0]}^..{tips[0]}")
        log = ("--literal-pathspecs", "log", "--ignore-missing", "--name-only", "--no-renames", *walk)
        wanted = ("--format=%x00%H%x00%ae%x00%at%x00%s%x00%B%x00", "--full-diff", "--full-history")
        fields = self.ask(*log, *wanted, "--reverse", f"-{_MAX_COMMITS}", "--", self._name).split("\0")
        rows = [fields[at : at + 6] for at in range(1, len(fields), 6)]
        changed = frozenset(self.ask(*log, "--format=", "--").splitlines()) if rows else frozenset()
        blobs = iter(self._blobs([f"{row[0]}{parent}:{self._name}" for row in rows for parent in ("^", "")]))
        commits = []
        for _, author, time, subject, message, names in rows:
            files = frozenset(names.strip().splitlines())
            before, after = next(blobs) or b"", next(blobs) or b""
            commits.append(Commit(author, time, subject, message, files, changed, before, after))
        return commits

    @functools.cached_property
    def is_document(self) -> bool:
        return is_document(self.project, self.path)

    def parse(self, lines: list[str]) -> ParsedNotebook:
        lesson_id = self._name if self.is_document else ""
        return ParsedNotebook(
            "\n".join([*lines, ""]), self.project.settings, self.path, self._rows, lesson_id=lesson_id
        )

    def seniority(self) -> Seniority:
        """A ranking of how widely each id is known: the remote's default branch first, a local one last."""

        @functools.cache
        def published() -> list[set[tuple[str, str, str]]]:
            upstream = self.ask("rev-parse", "-q", "--verify", "@{upstream}").split()
            remote = [f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")]
            branches = (*remote, *upstream, "refs/heads/main", "refs/heads/master", "main-worktree/HEAD")
            found = self._blobs([f"{branch}:{self._name}" for branch in branches])
            return [self._marks(data) for data in dict.fromkeys(found) if data]

        def rank(entry: Entry) -> int:
            ranks = (at for at, marks in enumerate(published()) if _mark(entry) in marks)
            return next(ranks, len(published()))

        return rank

    def _marks(self, data: bytes) -> set[tuple[str, str, str]]:
        snapshot = ParsedNotebook(decode(data, "").text, self.project.settings, self.path).snapshot
        return {_mark(entry) for entry in snapshot.every_entry}

    def _listed(self, which: str) -> Commits | None:
        rows = self.ask("--literal-pathspecs", "ls-files", which, "-z", "--", self._name).split("\0")
        listed = [row.partition("\t")[0].split() for row in rows]
        stages = {stage: blob for _mode, blob, stage in filter(None, listed)}
        return self._commits([stages.get(stage, "") for stage in "123"]) if stages else None

    def _between(self, ours: str, theirs: str) -> Commits | None:
        base = self.ask("merge-base", ours, theirs)
        found = self._commits([f"{each}:{self._name}" for each in (base, ours, theirs)]) if base else None
        return found and found._replace(tips=(ours, theirs))

    def _commits(self, names: Sequence[str]) -> Commits | None:
        base, ours, theirs = self._blobs(names)
        return None if ours is None or theirs is None else Commits(base or b"", ours, theirs)

    def _blobs(self, names: Sequence[str]) -> list[bytes | None]:
        return read_blobs(self.project.root, names, timeout=PATIENT_SECONDS)

    def ask(self, *arguments: str) -> str:
        return git_says(self.project.root, *arguments) or ""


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
            timeout=PATIENT_SECONDS,
            also_fine=conflicts,
        )


def _mark(entry: Entry) -> tuple[str, str, str]:
    return entry.kind, own_id(entry), entry.text
