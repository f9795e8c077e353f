"""Which sessions may be read, and which are a project's."""

from __future__ import annotations

import os
import sqlite3

from learnboard_tui.basics import opt_outs, registry
from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.skipping import skipped_as
from learnboard_tui.config import load_settings
from learnboard_tui.project import Project
from learnboard_tui.sessions.database import column
from learnboard_tui.sessions.keeping.forgotten import Forgotten

UNPLACED = "?"
"""The root of a session whose folder was gone when it was first seen."""


def why_unread(project: Project) -> str:
    """Why its sessions are not read; empty if they are. A board or a server must see a later edit."""
    now = Project(project.root)
    if now.settings.history:
        return now.opted_out
    if doubted := now.settings.doubts.get("history"):
        return f"Reading sessions is turned off until {doubted} is mended."
    return "Reading sessions is turned off by `history = false`."


def reads_history(project: Project) -> bool:
    return not why_unread(project)


def stored_roots(database: sqlite3.Connection) -> list[str]:
    """The roots of all the projects that the store knows."""
    return column(database, "SELECT DISTINCT root FROM transcripts WHERE root NOT IN ('', ?)", UNPLACED)


class Consent:
    """What the user's settings and list of forgotten sessions allow, as they are now."""

    def __init__(self, project: Project, *, chosen: bool = False) -> None:
        """`chosen` says that the user has just turned this project off by a command."""
        self.project = project
        self.chosen = chosen
        self.forgotten = Forgotten(project.data_dir)
        self._user = load_settings(project.root, [], {})
        self.refuses_all = not self._user.history and "history" not in self._user.doubts
        self.met_new_opt_out = False
        self._answers: dict[tuple[str, str], str] = {}

    def allows(self, session: str, parent: str, cwd: str, root: str) -> bool:
        """Whether it may be read and shown. `root` is its project's, as `Places` noted it."""
        return self._answer(session, parent, cwd, root) == "yes"

    def refuses(self, session: str, parent: str, cwd: str, root: str) -> bool:
        """Whether what is stored of it must go. A session in doubt is neither allowed nor refused."""
        return self._answer(session, parent, cwd, root) == "no"

    def is_users_own(self, session: str, parent: str, cwd: str, root: str) -> bool:
        """Whether a refusal is surely the user's wish. A project's config may have come with a pull."""
        if self._refuses_anywhere(session, parent):
            return True
        root = opt_outs.noted_root(self.project.data_dir, cwd) or root
        if self.chosen and root in (self.project.root, self.project.main_root):
            return True
        skipped = skipped_as(self._user.skip, cwd, cwd if root == UNPLACED else root, self.project.data_dir)
        return bool(skipped) and "skip" not in self._user.doubts

    def _refuses_anywhere(self, session: str, parent: str) -> bool:
        return self.refuses_all or session in self.forgotten.ids or parent in self.forgotten.ids

    def _answer(self, session: str, parent: str, cwd: str, root: str) -> str:
        if self._refuses_anywhere(session, parent):
            return "no"
        if (cwd, root) not in self._answers:
            self._answers[cwd, root] = self._answer_for_place(cwd, root) if root else "doubt"
        return self._answers[cwd, root]

    def _answer_for_place(self, cwd: str, root: str) -> str:
        data_dir = self.project.data_dir
        owners = [Project.find(cwd)]
        if root not in (UNPLACED, owners[0].main_root):
            owners.append(Project.find(root))
        is_gone = not (owners[0].is_marked and os.path.isdir(cwd))
        if is_gone and (noted := opt_outs.noted_root(data_dir, cwd)) is not None:
            if not (os.path.isabs(noted) and Project(noted).is_marked):
                return "no"
            owners.append(Project(noted))
        for owner in owners:
            if opt_outs.refuses_history(owner):
                if owner.is_marked:
                    also = cwd if owner.main_root == root and not is_inside(cwd, owner.root) else ""
                    self.met_new_opt_out |= opt_outs.note(owner, data_dir, also)
                return "no"
        if any(not owner.settings.history or owner.opted_out for owner in owners):
            return "doubt"
        if not is_gone and opt_outs.noted_root(data_dir, owners[0].root) == owners[0].root:
            opt_outs.drop_notes(owners[0])
        return "yes"

    def may_be_opted_out(self, cwd: str, root: str) -> bool:
        """A folder that was never seen could have been a worktree of any project that is off."""
        if root != UNPLACED or os.path.isdir(cwd):
            return False
        is_any_off = bool(self._user.skip) or opt_outs.has_notes(self.project.data_dir)
        return is_any_off and not any(is_inside(cwd, each.root) for each in registry.known_projects())


class Scope:
    """The sessions of one project and its worktrees, or of all projects that allow reading."""

    def __init__(self, project: Project, all_projects: bool) -> None:
        self._all = all_projects
        self._root = project.main_root
        self._trees = [self._root, *project.worktrees(deleted=True)]
        self.consent = Consent(project)
        self._answers: dict[tuple[str, str], bool] = {}

    def holds(self, session: str, parent: str, cwd: str, root: str) -> bool:
        """Whether a session is in scope. `root` is its project's, as `Places` noted it."""
        if (cwd, root) not in self._answers:
            is_held = not self.consent.may_be_opted_out(cwd, root) if self._all else self._owns(cwd, root)
            self._answers[cwd, root] = is_held
        return self._answers[cwd, root] and self.consent.allows(session, parent, cwd, root)

    def roots(self, database: sqlite3.Connection) -> list[str]:
        """The checkouts whose `.env` files bear on its sessions."""
        others = stored_roots(database) if self._all else []
        return [root for root in {self.consent.project.root, *others} if os.path.isdir(root)]

    def _owns(self, cwd: str, root: str) -> bool:
        if not root:
            return False
        if root != self._root and not self._inside(cwd) and not self._inside(root):
            return False
        if not os.path.isdir(cwd) and root == self._root:
            return True
        found = Project.find(cwd)
        # A repository inside this one is another project. A folder with no mark of its own is not.
        unmarked = not os.path.exists(f"{found.root}/.git") and not os.path.isdir(found.state_dir)
        return found.main_root == self._root or (self._inside(cwd) and (unmarked or not os.path.isdir(cwd)))

    def _inside(self, folder: str) -> bool:
        return any(f"{folder}{os.sep}".startswith(os.path.join(tree, "")) for tree in self._trees)


class NoSessions(Scope):
    """The empty scope, in which a refresh reads only where each new session started."""

    def holds(self, session: str, parent: str, cwd: str, root: str) -> bool:
        return False
