"""The board's hold on the memories. It blocks, so it is called from threads."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from learnboard_tui.basics.files import stamp
from learnboard_tui.config import user_config_file
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.notebook.library import Library
from learnboard_tui.notebook.model import MAIN, USER, Entry, NotebookInfo, Snapshot
from learnboard_tui.project import Project
from learnboard_tui.ui.state.history_state import HistoryState

if TYPE_CHECKING:
    from learnboard_tui.learn.reflect.reading import Backlog
    from learnboard_tui.ledger.reader import Ledger
    from learnboard_tui.ledger.records import Fault
    from learnboard_tui.ledger.views.tail import Tail, TailLine
    from learnboard_tui.memory.facts import Facts
    from learnboard_tui.pitfalls.catalog import Pitfalls
    from learnboard_tui.pitfalls.records import Pitfall
    from learnboard_tui.rules.book import Rules
    from learnboard_tui.rules.firings import Firing
    from learnboard_tui.rules.model import Rule

TOPICS = ("config", "notebook", "ledger", "hook", "loop", "rules", "pitfalls", "sessions", "backlog", "facts")
_EVENTS_KEPT = 20
_EVENTS_SEARCHED = 1000
"""For denials that came while the board was closed."""
_DENIALS_KEPT = 200


class ProjectState:
    """One project's memories and sessions, as the board last read them.

    All but the notebook are opened when first used, which is after the first row is on screen.
    """

    def __init__(self, project: Project, *, use_model: bool) -> None:
        self.project = project
        self.notebook = Library(project)
        self.snapshot = Snapshot(self.notebook.path)
        self.events: deque[TailLine] = deque(maxlen=_EVENTS_KEPT)
        """The end of the ledger, oldest first."""
        self.denials: list[TailLine] = []
        """The ledger's latest, with those that warn mode let through."""
        self.history = HistoryState(project)
        self.rules_in_force: list[Rule] = []
        self.rule_problems: list[str] = []
        self.firings: list[Firing] = []
        """Newest first."""
        self.active_pitfalls: list[Pitfall] = []
        self.backlog: Backlog | None = None
        """The prompts that no agent has reflected on."""
        self.last_fired: float | None = None
        self.last_fault: Fault | None = None
        self.lost_hooks = ""
        self.unavailable: dict[str, str] = {}
        """Why a memory cannot be read."""
        self._use_model = use_model
        self._backlog_from: object = None
        self._versions: dict[str, object] = {}

    @cached_property
    def facts(self) -> Facts:
        from learnboard_tui.memory.facts import Facts

        return Facts(self.project, use_model=self._use_model)

    @cached_property
    def ledger(self) -> Ledger:
        from learnboard_tui.ledger.reader import Ledger

        return Ledger(self.project)

    @cached_property
    def rules(self) -> Rules:
        from learnboard_tui.merging.links import linked_rules

        return linked_rules(self.project)

    @cached_property
    def pitfalls(self) -> Pitfalls:
        from learnboard_tui.pitfalls.catalog import Pitfalls

        return Pitfalls(self.project)

    @property
    def facts_if_available(self) -> Facts | None:
        return None if "facts" in self.unavailable else self.facts

    @property
    def facts_version(self) -> str:
        return "" if "facts" in self.unavailable else str(self._versions.get("facts", ""))

    def notebook_name(self, name: str = "") -> str:
        """A notebook's name, in words that can follow "in"; by default the main one's."""
        if name == USER:
            return "your own notebook, for all projects"
        info, inside = self._notebook_info(name), self.project.root + os.sep
        if not info.path.startswith(inside):
            return info.path if info.name == MAIN else info.name
        return info.path.removeprefix(inside) + (os.sep if info.is_folder else "")

    def require_writable(self, name: str) -> None:
        """Refuse a notebook that cannot be written, before the user has typed anything."""
        if problem := self._notebook_info(name).problem:
            raise LearnboardError(problem)

    def register(self) -> None:
        """Put the project on the list in Now. Looking at it is no activity in it."""
        from learnboard_tui.basics import registry

        if self.project.is_marked or self.snapshot.exists:
            path = self.snapshot.path if self.snapshot.exists else self.project.root
            registry.introduce(self.project, path)

    def remask(self) -> None:
        from learnboard_tui.masking.remasking import remask_once
        from learnboard_tui.ui.live.child import call_in_child

        # A long log is masked whole, in many times its size of memory.
        if remask_once(self.project, hurried=True):
            call_in_child(remask_once, self.project)

    def compare_lessons(self, lessons: list[Entry]) -> None:
        """Renew the kept comparison of lessons by meaning, without loading the model here."""
        from learnboard_tui.loop.context.meanings import compare
        from learnboard_tui.ui.live.child import call_in_child

        if self._use_model:
            call_in_child(compare, self.project, lessons)

    def close(self) -> None:
        for name in ("facts", "ledger"):
            if name in vars(self):
                getattr(self, name).close()

    def watched_files(self) -> dict[str, list[str]]:
        from learnboard_tui.basics.hook_faults import FIRED_NAME, fault_files

        try:
            database = "" if self.project.settings.database_url else self.facts.location
        except LearnboardError:
            # Reading the facts names the cause, and the other memories must still be followed.
            database = ""
        return {
            "config": [*self.project.config_files, user_config_file()],
            "notebook": self.notebook.watched_paths(),
            "ledger": self.ledger.watched_files,
            "hook": [os.path.join(self.project.shared_dir, FIRED_NAME), *fault_files(self.project)],
            "loop": self._loop_files,
            "rules": self.rules.watched_files(),
            "pitfalls": self.pitfalls.watched_files,
            "facts": [database, f"{database}-wal"] if database else [],
        }

    def refresh(self, topic: str) -> bool:
        """Read one of TOPICS anew, and say whether it has changed."""
        read: Callable[[], object] = getattr(self, f"_read_{topic}")
        try:
            version = read()
            self.unavailable.pop(topic, None)
        except (LearnboardError, OSError) as error:
            version = self.unavailable[topic] = explain(error)
        changed = topic not in self._versions or version != self._versions[topic]
        self._versions[topic] = version
        return changed

    def has_read(self, *topics: str) -> bool:
        return all(topic in self._versions for topic in topics)

    def latest_denial(self) -> tuple[str, str] | None:
        """The kind and the id of the entry that explains the latest denial."""
        denials = [
            *((hit.time, "ledger", hit.id) for hit in self.ledger.hits(kinds=("deny", "warn"), limit=1)),
            *((each.time, "rule", each.rule) for each in self.firings if each.outcome == "denied"),
        ]
        return max(denials)[1:] if denials else None

    def _notebook_info(self, name: str) -> NotebookInfo:
        snapshot = self.snapshot
        main = NotebookInfo(MAIN, snapshot.path, False, snapshot.exists, snapshot.problem)
        return next((each for each in snapshot.notebooks[1:] if each.name == name), main)

    def _read_config(self) -> object:
        if (settings := self.project.reload_settings()).has_opt_outs:
            from learnboard_tui.masking.purge import follow_settings

            settings.problems += filter(None, [follow_settings(self.project)])
        return vars(self.project.settings)

    def _read_notebook(self) -> object:
        snapshot = self.snapshot = self.notebook.read()
        return snapshot.path, snapshot.exists, snapshot.digest, snapshot.problem, self._versions.get("config")

    def _read_ledger(self) -> object:
        version = [stamp(path) for path in self.ledger.watched_files]
        batch = self._tail.poll()
        events, denials = ((), ()) if batch.restarted else (self.events, self.denials)
        # An imported denial is no alert.
        new = (each for each in batch.entries if each.kind in ("deny", "warn") and each.tone == "alert")
        self.events = deque((*events, *batch.entries), _EVENTS_KEPT)
        self.denials = [*denials, *new][-_DENIALS_KEPT:]
        return version

    def _read_hook(self) -> object:
        from learnboard_tui.loop.tracking.cleaning import lost_hooks

        self.lost_hooks = lost_hooks(self.project)
        self.last_fired = self.ledger.last_fired() or self._last_sign()
        self.last_fault = next(iter(self.ledger.faults(1)), None)
        return self.last_fault, self.last_fired is None

    def _last_sign(self) -> float | None:
        """When a hook last noted a session here. One for all projects leaves no other trace at first."""
        from learnboard_tui.sessions.signs import Signs

        root = self.project.main_root
        return max((sign.time for sign in Signs(self.project.data_dir) if sign.root == root), default=None)

    def _read_loop(self) -> object:
        return [stamp(path) for path in self._loop_files]

    def _read_backlog(self) -> object:
        """Count the prompts to reflect on. That reads them all, so it is done only after a change."""
        from learnboard_tui.learn.reflect.reading import backlog

        prompts = sum(session.prompts for session in self.history.by_id.values())
        sources = prompts, self._versions.get("loop")
        if sources != self._backlog_from and self.history.progress is None:
            self.backlog, self._backlog_from = backlog(self.project) if prompts else None, sources
        return self.backlog

    def _read_rules(self) -> object:
        version = [stamp(path) for path in self.rules.watched_files()]
        self.rules_in_force, self.rule_problems = self.rules.read()
        self.firings = self.rules.firings()
        return version

    def _read_pitfalls(self) -> object:
        self.active_pitfalls = self.pitfalls.all()
        return [each.to_json() for each in self.active_pitfalls]

    def _read_sessions(self) -> object:
        return self.history.read()

    def _read_facts(self) -> object:
        return self.facts.version()

    @cached_property
    def _loop_files(self) -> list[str]:
        from learnboard_tui.learn.reflect.reading import ReadingState
        from learnboard_tui.learn.reflect.store import Instructions
        from learnboard_tui.loop.journal import state_files

        return [
            *state_files(self.project),
            Instructions.of(self.project).path,
            ReadingState(self.project).path,
        ]

    @cached_property
    def _tail(self) -> Tail:
        from learnboard_tui.ledger.views.tail import Tail

        return Tail(self.project, _EVENTS_SEARCHED)
