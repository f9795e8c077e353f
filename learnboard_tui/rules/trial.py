"""Trying a trigger on past sessions, with the matcher that the hook uses."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.project import Project
from learnboard_tui.rules.checks import Checks
from learnboard_tui.rules.compiled import unquoted
from learnboard_tui.rules.matcher import Matcher, Target, added_lines, names_of, shell_targets
from learnboard_tui.rules.model import ANY_TESTS, Trigger
from learnboard_tui.rules.moments import COMMIT, FINISH
from learnboard_tui.rules.patterns import CommandPattern
from learnboard_tui.rules.work import Tree
from learnboard_tui.secrets import redact
from learnboard_tui.sessions.steps import EDIT, Step
from learnboard_tui.shell.calls import Calls
from learnboard_tui.shell.writes import Writes

if TYPE_CHECKING:
    from learnboard_tui.sessions.records import Session
    from learnboard_tui.sessions.store import Sessions


_tree = cache(Tree)
_names_of = cache(names_of)
_unquoted = lru_cache(10_000)(unquoted)


class TrialHit(NamedTuple):
    """A past step at which a rule would have fired."""

    session: str
    time: float
    call: str
    """The client's id for the step, if it has one."""
    unmasked: str

    @property
    def subject(self) -> str:
        """The command or the file, fit to be shown."""
        return one_line(redact(self.unmasked[:4000]), 200)

    def to_json(self) -> dict[str, object]:
        return {"session": self.session, "time": self.time, "subject": self.subject}


class Trial(NamedTuple):
    """How a trigger would have done."""

    hits: list[TrialHit]
    """Newest first."""
    sessions_read: int

    @property
    def sessions(self) -> int:
        return len({hit.session for hit in self.hits})

    @property
    def summary(self) -> str:
        if self.hits:
            times = counted(len(self.hits), "time")
            return f"would have fired {times} in {counted(self.sessions, 'session')}"
        if self.sessions_read:
            return f"would not have fired in {counted(self.sessions_read, 'past session')}"
        return "has no past commands or edits to be tried on"

    def to_json(self) -> dict[str, object]:
        counts = {"fired": len(self.hits), "sessions": self.sessions, "sessions_read": self.sessions_read}
        return {**counts, "hits": [hit.to_json() for hit in self.hits]}


class PastAction:
    """A command or an edit. What is worked out about it is kept for the next trigger."""

    def __init__(
        self, session: str, root: str, step: Step, diff_of: Callable[[Step], str] | None = None
    ) -> None:
        """`diff_of` fetches an edit's diff, if the step came without it."""
        self.session = session
        self.root = root
        """Of the working tree that the session was in."""
        self.step = step
        self.cwd = step.cwd or root
        self.text = _unquoted(step.text)
        self._diff_of = diff_of

    @cached_property
    def line(self) -> Calls:
        return Calls(self.step.text)

    @cached_property
    def targets(self) -> list[Target]:
        if self.step.kind != EDIT:
            return shell_targets(self._writes.targets, self.root, lambda _: None)
        return [Target(_names_of(self.step.path, self.root), lambda: self._added)]

    @cached_property
    def edited(self) -> list[str]:
        """The files of the project that it changed."""
        if self.step.error:
            return []
        if self.step.kind == EDIT:
            return _tree(self.root).names([os.path.join(self.root, self.step.path)])
        return _tree(self.root).names(write.path for write in self._writes.named)

    def holds(self, needles: list[tuple[str, str]]) -> bool:
        """Whether it is a command that could match; far quicker than matching."""
        return self.step.kind != EDIT and any(one in self.text and two in self.text for one, two in needles)

    @cached_property
    def _writes(self) -> Writes:
        return Writes(self.step.text, self.cwd)

    @cached_property
    def _added(self) -> str:
        lines = (self._diff_of(self.step) if self._diff_of else self.step.diff).split("\n")
        return added_lines(*("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "-+"))


class PastWork:
    """Past commands and edits. Make it once, and try a trigger at each keystroke."""

    def __init__(self, actions: Iterable[PastAction], extra_checks: tuple[str, ...] = ()) -> None:
        self._actions = sorted(actions, key=lambda action: action.step.time)
        self._extra_checks = extra_checks
        self._sessions = len({action.session for action in self._actions})

    def trial(self, trigger: Trigger) -> Trial:
        hits = [
            TrialHit(each.session, each.step.time, each.step.id, subject)
            for each, subject in self._fired(trigger)
            if subject
        ]
        return Trial(hits[::-1], self._sessions)

    def _fired(self, trigger: Trigger) -> Iterator[tuple[PastAction, str]]:
        """Each action with what set the trigger off, if anything. `finish` is tried as each session ends."""
        matcher, commits = Matcher(trigger), Matcher(Trigger(at=COMMIT))
        needles, commit_needles = matcher.needles, commits.needles
        check_needles = [CommandPattern(check).needles for check in trigger.checks]
        roots = {action.root for action in self._actions}
        trees = {root: Checks(_tree(root), self._extra_checks) for root in roots}
        last = {action.session: action for action in self._actions}
        changed: dict[str, set[str]] = {session: set() for session in last}
        for action in self._actions:
            checks, step, work = trees[action.root], action.step, changed[action.session]
            if trigger.path:
                yield action, matcher.at_edit(action.targets)
            elif action.holds(needles):
                yield action, matcher.at_command(action.line, action.cwd, checks, work.copy)
            if trigger.edited or trigger.at == FINISH:
                work.update(action.edited)
                may_commit = trigger.is_commit and action.holds(commit_needles)
                went_through = not (step.error or step.exit_code)
                if may_commit and went_through and commits.at_command(action.line, action.cwd, checks, list):
                    work.clear()
            if trigger.checks and not step.error:
                is_test = ANY_TESTS in trigger.checks and bool(step.verdict)
                if step.kind == EDIT:
                    checks.note_edits(action.edited)
                elif is_test or action.holds(check_needles) or (checks.passed and action.edited):
                    checks.note_run(trigger.checks, action.line, action.cwd, step)
            if trigger.at == FINISH and action is last[action.session]:
                yield action, matcher.at_finish(checks, work)


def load_history(project: Project, sessions: Sessions | None = None) -> PastWork:
    """A project's past work, from the store as it is. A transcript is read only if an `adds` asks for it."""
    from learnboard_tui.sessions.keeping.places import original_checkout
    from learnboard_tui.sessions.store import Sessions

    store = sessions or Sessions(project)

    @cache
    def diffs(session: Session) -> dict[tuple[str, float, str], str]:
        return {(edit.id, edit.time, edit.path): edit.diff for edit in store.steps(session, [EDIT])}

    def diff_of(session: Session, edit: Step) -> str:
        return diffs(session).get((edit.id, edit.time, edit.path), "")

    past = []
    for session, steps in store.actions().items():
        root, fetch = original_checkout(session) or project.root, partial(diff_of, session)
        past += [PastAction(session.parent or session.id, root, step, fetch) for step in steps]
    return PastWork(past, project.settings.checks)
