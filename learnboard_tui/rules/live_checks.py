"""The passed checks of a working tree, kept between hook calls. All its sessions share them."""

from __future__ import annotations

import os

from learnboard_tui.basics import codec, jsonl
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.rules import records
from learnboard_tui.rules.checks import Checks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.project import Project


class LiveChecks(Checks):
    """Also asks git, since a script or a person can edit without the hook's knowing."""

    def __init__(self, project: Project) -> None:
        super().__init__(project.root, project.settings.checks)
        self._project = project
        self._path = os.path.join(records.folder(project), f"passed-{codec.digest(project.root)}.json")
        try:
            stored = codec.decode(jsonl.last_bytes(self._path, 1 << 20))
            if stored["v"] == records.FORMAT:
                self.passed = {check: float(time) for check, time in stored["passed"].items()}
        except (ValueError, TypeError, KeyError, AttributeError):
            pass
        self._stored = dict(self.passed)
        self._changed: float | None = None

    def has_passed(self, check: str) -> bool:
        if check not in self.passed:
            return False
        if self._changed is None:
            self._changed = self._last_change()
        return self.passed[check] >= self._changed

    def save(self) -> None:
        if self.passed != self._stored:
            records.make_folder(self._project)
            data = codec.encode({"v": records.FORMAT, "passed": self.passed})
            write_atomic(self._path, data, private=True, durable=False)

    def _last_change(self) -> float:
        """Of the uncommitted files, but for the notebook, which learnboard itself writes."""
        import time

        from learnboard_tui.basics.git import ask_git

        listed = ask_git(self.root, "diff", "--name-only", "--relative", "-z", "HEAD", timeout=1) or b""
        notebook = os.path.basename(self._project.settings.file or "LEARNING.md")
        paths = [os.path.join(self.root, name) for name in os.fsdecode(listed).split("\0") if name]
        times = [
            os.path.getmtime(path)
            for path in paths
            if os.path.basename(path) != notebook and os.path.isfile(path) and self._is_work(path)
        ]
        # No check could ever be later than a file dated in the future.
        return max((each for each in times if each <= time.time()), default=0.0)
