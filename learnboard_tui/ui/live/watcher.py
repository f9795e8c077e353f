"""Tells the board when its files may have changed."""

from __future__ import annotations

import asyncio
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from learnboard_tui.basics.files import stamp

_RETRY_SECONDS = 1
_LONGEST_REST_SECONDS = 30
# All that a watcher writes is in transactions, so quitting need not wait long for it.
PATIENCE_SECONDS = 1


class Watcher(threading.Thread):
    """A thread that takes a `look` whenever something happens in its `folders`, and now and then besides.

    It watches folders, as a watch on a file goes deaf at the first atomic save. An event only prompts
    a look at the files, so its kind does not matter, and a reader's own events lead nowhere.
    """

    RECURSIVE = False
    DEBOUNCE_MS = 100
    RECHECK_MS = 1000
    """How often it looks where no events come, as on a network drive."""
    REST_FOR_LOOK = 1000
    """Without events it rests this many times as long as a look took, which tells at very many files."""

    def __init__(self, name: str) -> None:
        super().__init__(name=name, daemon=True)
        self._stopping = threading.Event()

    def folders(self) -> Collection[str]:
        """What to watch. The watch is set up anew when this changes."""
        raise NotImplementedError

    def look(self, paths: list[str], *, missed: bool) -> None:
        """Find what has changed. `paths` had events; with `missed`, there was no watch to catch them all."""
        raise NotImplementedError

    async def stop(self) -> None:
        self._stopping.set()
        await asyncio.to_thread(self.join, PATIENCE_SECONDS)

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._watch(self.folders())
            except (OSError, RuntimeError):
                # A folder has just gone, or the system has no watches left.
                self._stopping.wait(_RETRY_SECONDS)

    def _watch(self, folders: Collection[str]) -> None:
        """Follow these folders until there are others."""
        self.look([], missed=True)
        due = 0.0
        for turn, paths in enumerate(self._events(folders)):
            if not paths and time.monotonic() < due:
                continue
            started = time.thread_time()
            self.look(paths, missed=turn == 0)
            if self.folders() != folders:
                return
            rest = self.REST_FOR_LOOK * (time.thread_time() - started)
            due = time.monotonic() + min(rest, _LONGEST_REST_SECONDS)

    def _events(self, folders: Collection[str]) -> Iterator[list[str]]:
        import watchfiles

        if not folders:
            while not self._stopping.wait(self.RECHECK_MS / 1000):
                yield []
            return
        for changes in watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=self.DEBOUNCE_MS,
            step=self.DEBOUNCE_MS // 4,
            rust_timeout=self.RECHECK_MS,
            yield_on_timeout=True,
            recursive=self.RECURSIVE,
            ignore_permission_denied=True,
            stop_event=self._stopping,
        ):
            yield [path for _, path in changes]


class FileWatcher(Watcher):
    """Calls `changed(topic)`, on its own thread, when one of a topic's files is no longer as it was."""

    def __init__(
        self, files: Callable[[], Mapping[str, Sequence[str]]], changed: Callable[[str], None]
    ) -> None:
        super().__init__("watcher")
        self._files = files
        self._changed = changed
        self._paths = files()
        self._stamps = self._take_stamps()

    def look(self, paths: list[str], *, missed: bool) -> None:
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

    def folders(self) -> dict[str, object]:
        """Each existing folder that holds a file or its link's target, with what shows it was remade."""
        paths = [path for paths in self._paths.values() for path in paths]
        targets = map(os.path.realpath, filter(os.path.islink, paths))
        folders = set(map(os.path.dirname, (*paths, *targets)))
        return {folder: found[0] for folder in folders if (found := stamp(folder))}
