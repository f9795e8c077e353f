"""Which of a working tree's files count as work, and which of them git knows to have changed."""

from __future__ import annotations

import os

from learnboard_tui.basics.path_names import relative_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

ANY_FILE = ""
"""In place of a name, for a change whose files are not known."""
_TRUNKS = ("origin/HEAD", "origin/main", "origin/master")


class Tree:
    """A working tree. Its files are named from the root, and git is asked each question once."""

    def __init__(self, root: str, notebooks: Iterable[str] = ("LEARNING.md",)) -> None:
        self.root = root
        self._notebooks = {(relative_to(root, os.path.join(root, each)) or "").lower() for each in notebooks}
        self._answers: dict[tuple[str, ...], list[str] | None] = {}

    def names(self, paths: Iterable[str]) -> list[str]:
        """The names of those paths that are work: not the notebook, a log, or a file outside the project."""
        return [name for path in paths if self._is_work(name := relative_to(self.root, path) or "")]

    def uncommitted(self) -> list[str] | None:
        """The tracked files that differ from the last commit; None if git cannot say."""
        return self._differing("HEAD")

    def untracked(self, paths: Iterable[str] = ()) -> list[str]:
        """The files that git does not track, at or under the paths if any are given."""
        names = self._ask("ls-files", "-z", "-o", "--exclude-standard", "--", *paths)
        return list(filter(self._is_work, names or []))

    def on_branch(self) -> list[str]:
        """The files that this branch's commits change, against the remote's main branch."""
        answers = (self._differing(f"{trunk}...HEAD") for trunk in _TRUNKS)
        return next((names for names in answers if names is not None), [])

    def saved_between(self, start: float, end: float) -> list[str]:
        """The uncommitted files that were last written then, by whatever means."""
        paths = {name: os.path.join(self.root, name) for name in self.uncommitted() or []}
        return [
            name
            for name, path in paths.items()
            if os.path.isfile(path) and start < os.path.getmtime(path) <= end
        ]

    def digest(self, name: str) -> str:
        """The digest of a file's bytes; empty if it cannot be read."""
        import hashlib

        try:
            with open(os.path.join(self.root, name), "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return ""

    def _differing(self, revisions: str) -> list[str] | None:
        # Unlike `--name-only`, this leaves out a file that was only touched.
        rows = self._ask("diff", "--numstat", "--no-renames", "--relative", "-z", revisions, "--")
        if rows is None:
            return None
        return list(filter(self._is_work, (row.split("\t", 2)[-1] for row in rows)))

    def _ask(self, *arguments: str) -> list[str] | None:
        from learnboard_tui.basics.git import ask_git

        if arguments not in self._answers:
            answer = ask_git(self.root, *arguments, timeout=1)
            self._answers[arguments] = None if answer is None else os.fsdecode(answer).split("\0")
        return self._answers[arguments]

    def _is_work(self, name: str) -> bool:
        is_aside = name.split("/")[0] in (".git", ".learnboard") or name.endswith((".log", ".out"))
        return bool(name) and not is_aside and name.lower() not in self._notebooks
