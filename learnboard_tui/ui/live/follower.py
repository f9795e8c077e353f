"""Keeps the index of sessions up to date while the board is open."""

from __future__ import annotations

import contextlib
import heapq
import os
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from learnboard_tui.basics.files import stamp
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.sessions.database import FILE, folder_in
from learnboard_tui.sessions.told import folder_of
from learnboard_tui.ui.live.child import work_off
from learnboard_tui.ui.live.watcher import PATIENCE_SECONDS, Watcher

if TYPE_CHECKING:
    from learnboard_tui.ui.state.history_state import HistoryState

# After each report the board lists every session anew, which must not take a core of its own.
_REPORT_SECONDS, _REPORT_SECONDS_A_SESSION = 0.3, 0.002
_WORTH_A_BAR_BYTES = 20 << 20
_NEWEST_CHECKED = 5
_TURN_SECONDS = 0.05
# Learning reads a running session again from its start, so past a first second it is held to this share.
_SHARE_OF_A_CORE = 0.003
_BURST_SECONDS = 1.0
_LONGEST_REST_SECONDS = 300
_THRIFTY_REST_FOR_WORK, _LONGEST_THRIFTY_REST_SECONDS = 800, 15


class Follower(Watcher):
    """A thread that reads the clients' transcripts as they grow, and calls `changed()` when there is news.

    Events say when to look. The newest transcripts are also checked by their stamps, since macOS sends no
    event for a file that its writer holds open.
    """

    RECURSIVE = True
    DEBOUNCE_MS = 200
    RECHECK_MS = 700
    REST_FOR_LOOK = 0

    def __init__(
        self,
        history: HistoryState,
        changed: Callable[[], None],
        *,
        is_thrifty: bool = False,
        after: HistoryState | None = None,
    ) -> None:
        """One that `is_thrifty` rests after each reading, and so may be some seconds late.

        It begins `after` that history's first reading, so that no transcript is read by both.
        """
        super().__init__("follower")
        self._is_thrifty = is_thrifty
        self._after = after
        self._stored: object = None
        self._history = history
        self._changed = changed
        self._reported = 0.0
        self._stamps: dict[str, object] = {}
        self._unlearned = threading.Event()
        self._learner = threading.Thread(target=self._learn, name="learner", daemon=True)
        self._indexed = False
        self.caught_up = threading.Event()
        """Set once what was on disk at the start has been read and learned from."""

    async def stop(self) -> None:
        self._stopping.set()
        self._unlearned.set()
        await super().stop()

    def run(self) -> None:
        self._learner.start()
        while (first := self._after) and (not first.generation or first.progress is not None):
            if self._stopping.wait(_TURN_SECONDS):
                break
            self._progress(0, 1)
        super().run()
        self._learner.join(PATIENCE_SECONDS)

    def folders(self) -> list[str]:
        return self._history.sessions.watch_paths()

    def look(self, paths: list[str], *, missed: bool) -> None:
        newest = heapq.nlargest(_NEWEST_CHECKED, self._history.by_id.values(), key=lambda each: each.ended)
        if self._differ([*paths, *(session.path for session in newest)]) or missed:
            started = time.thread_time()
            told = os.path.basename(folder_of(self._history.project))
            self._catch_up(told=any(os.path.basename(os.path.dirname(path)) == told for path in paths))
            if self._is_thrifty and not missed:
                rest = _THRIFTY_REST_FOR_WORK * (time.thread_time() - started)
                self._stopping.wait(min(rest, _LONGEST_THRIFTY_REST_SECONDS))

    def _differ(self, paths: list[str]) -> bool:
        """Whether any has changed. A database's side files are left out, as reading it touches them."""
        now = {path: stamp(path) for path in paths if not path.endswith("-shm")}
        now = {path: each for path, each in now.items() if not path.endswith("-wal") or (each and each[1])}
        differ = any(path not in self._stamps or self._stamps[path] != each for path, each in now.items())
        self._stamps = self._stamps | now if len(self._stamps) < 1000 else dict(now)
        return differ

    def _catch_up(self, *, told: bool = False) -> None:
        history, changed = self._history, False
        self._reported = time.monotonic()
        try:
            if self._indexed:
                changed = history.index(self._progress, self._stopping.is_set)
            elif work_off(history.index, self._progress, self._stopping):
                met = history.problems
                history.index(self._progress, self._stopping.is_set)
                history.problems = history.problems or met
            # A hook's keeper, or another board, may have read it first.
            before, self._stored = (
                self._stored,
                stamp(os.path.join(folder_in(history.project.data_dir), FILE)),
            )
            changed = changed or before != self._stored
            if changed or told or history.progress is not None or not self._indexed:
                self._report(None)
        except (LearnboardError, OSError) as error:
            history.problems = [explain(error)]
            self._report(None)
        if changed or not self._indexed:
            self._unlearned.set()
        self._indexed = True

    def _learn(self) -> None:
        """Learn pitfalls, on a thread of its own, so that a running session is never shown late."""
        history, credit, earned_at = self._history, _BURST_SECONDS, time.monotonic()
        while self._unlearned.wait() and not self._stopping.is_set():
            self._unlearned.clear()
            started = time.thread_time()
            # A store that cannot be used is named when the board reads it.
            with contextlib.suppress(LearnboardError, OSError):
                if self.caught_up.is_set() or work_off(history.learn, self._learning, self._stopping):
                    history.learn(self._progress, self._stopping.is_set)
            if history.learning:
                history.learning = False
                self._announce()
            credit = min(credit + _SHARE_OF_A_CORE * (time.monotonic() - earned_at), _BURST_SECONDS)
            # The first turn reads the past, which happens once.
            if self.caught_up.is_set():
                credit -= time.thread_time() - started
            credit, earned_at = max(credit, -_SHARE_OF_A_CORE * _LONGEST_REST_SECONDS), time.monotonic()
            self.caught_up.set()
            if self._stopping.wait(max(-credit, 0) / _SHARE_OF_A_CORE):
                return

    def _progress(self, done: int, total: int) -> None:
        is_long = not self._indexed or total > _WORTH_A_BAR_BYTES
        rest = _REPORT_SECONDS + _REPORT_SECONDS_A_SESSION * len(self._history.by_id)
        if is_long and time.monotonic() - self._reported > rest:
            self._history.learning |= not self._indexed
            # The checks are judged after the last byte.
            self._report(min(done / max(total, 1), 0.99))

    def _learning(self, done: int, total: int) -> None:
        self._history.learning = True
        self._announce()

    def _report(self, progress: float | None) -> None:
        self._reported = time.monotonic()
        self._history.progress = progress
        self._announce()

    def _announce(self) -> None:
        self._history.generation += 1
        self._changed()
