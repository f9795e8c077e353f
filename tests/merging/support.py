"""Branches of a real repository, and merges without one."""

import itertools
import os
import subprocess
from pathlib import Path

from learnboard_tui.config import Settings
from learnboard_tui.merging.notebook.merge import Versions, merge_notebook
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project

HEAD = "# Shop\n\n## Lessons Learned\n\n| # | Lesson | Confidence | Sessions |\n|---|---|---|---|\n"
ONE = "| 1 | Pin the base image | medium | 1 |\n"
TABLE = HEAD + ONE
# Git walks commits in another order when they are made within one second.
CLOCK = itertools.count(1_790_000_000, 60)


def row(number, text, sessions=1, confidence="medium"):
    return f"| {number} | {text} | {confidence} | {sessions} |\n"


def merged(base, ours, theirs):
    result = merge_notebook(
        Versions(*(each.splitlines() for each in (base, ours, theirs))), Settings(), "L.md"
    )
    return result._replace(lines="".join(line + "\n" for line in result.lines))


class Repository:
    def __init__(self, root, name="LEARNING.md"):
        self.root = root
        self.file = Path(root, name)

    @property
    def notebook(self):
        return Notebook(Project.find(self.root))

    def git(self, *arguments, check=True):
        done = subprocess.run(
            ["git", "-c", "core.editor=true", *arguments],
            cwd=self.root,
            env=os.environ | dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{next(CLOCK)} +0000"),
            capture_output=True,
            errors="replace",
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def commit(self, content=None):
        if content is not None:
            self.file.parent.mkdir(exist_ok=True)
            self.file.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "work")

    def diverge(self, base, ours, theirs):
        """Ends on main, which has ours. Theirs is on the branch `topic`."""
        self.commit(base)
        self.git("checkout", "-qb", "topic")
        self.commit(theirs)
        self.git("checkout", "-q", "main")
        self.commit(ours)

    def merge(self, branch="topic", style="merge"):
        return self.git("-c", f"merge.conflictStyle={style}", "merge", "--no-edit", branch, check=False)

    def lessons(self):
        return [(each.id, each.text, each.sessions) for each in self.notebook.read().lessons]

    def text(self):
        return self.file.read_bytes().decode()
