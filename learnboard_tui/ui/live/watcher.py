"""Tells the board when its files may have changed."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence

from learnboard_tui.basics.files import stamp

# How often it looks where no events come, as on a network drive; less often at very many files.
_RECHECK_MS = 1000
_REST_FOR_LOOK = 1000
_LONGEST_REST_SECONDS = 30


class Watcher(threading.Thread):
    """A thread that watches the memories' files.

    Calls `changed(topic)`, on its own thread, when one of a topic's files is no longer as it was.

    It watches folders, as a watch on a file goes deaf at the first atomic save. An event only prompts
    a look at the files, so its kind does not matter, and a reader's own events lead nowhere.
    """

    def __init__(
        self, files: Callable[[], Mapping[str, Sequence[str]]], changed: Callable[[str], None]
    ) -> None:
        super().__init__(name="watcher", daemon=True)
        self._files = files
        self._changed = changed
        self._stopping = threading.Event()
        self._paths = files()
        self._stamps = self._take_stamps()

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._watch(self._folders())
            except (OSError, RuntimeError):
                # A folder has just gone, or the system has no watches left.
                self._look()
                self._stopping.wait(_RECHECK_MS / 1000)

    def _watch(self, folders: Mapping[str, object]) -> None:
        import watchfiles

        self._look()
        due = 0.0
        for events in watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=100,
            step=25,
            rust_timeout=_RECHECK_MS,
            yield_on_timeout=True,
            recursive=False,
            stop_event=self._stopping,
        ):
            if not events and time.monotonic() < due:
                continue
            started = time.thread_time()
            self._look()
            if self._folders() != folders:
                return
            rest = _REST_FOR_LOOK * (time.thread_time() - started)
            due = time.monotonic() + min(rest, _LONGEST_REST_SECONDS)

    def _look(self) -> None:
        self._paths = self._files()
        before, self._stamps = self._stamps, self._take_stamps()
        for topic, stamps in self._stamps.items():
            if stamps != before.get(topic):
                self._changed(topic)

    def _take_stamps(self) -> dict[str, list[object]]:
        return {
            topic: [(found := stamp(path)) and (found, os.access(path, os.W_OK)) for path in paths]
            for topic, paths in self._paths.items()
        }

    def _folders(self) -> dict[str, object]:
        """Each existing folder that holds a file or its link's target, with what shows it was remade."""
        paths = [path for paths in self._paths.values() for path in paths]
        targets = map(os.path.realpath, filter(os.path.islink, paths))
        folders = set(map(os.path.dirname, (*paths, *targets)))
        return {folder: found[0] for folder in folders if (found := stamp(folder))}
