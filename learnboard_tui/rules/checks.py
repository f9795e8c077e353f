"""Whether the check that a rule requires has passed since the last edit."""

from __future__ import annotations

import os
import time

from learnboard_tui.basics import codec, jsonl
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.path_names import relative_to
from learnboard_tui.ledger.runs.gate import kind_of_check
from learnboard_tui.rules import records
from learnboard_tui.rules.model import ANY_TESTS
from learnboard_tui.rules.patterns import CommandPattern
from learnboard_tui.shell.calls import succeeded_before
from learnboard_tui.shell.paths import on_this_system
from learnboard_tui.shell.posix import quote
from learnboard_tui.shell.wrappers import unwrap
from learnboard_tui.shell.writes import Writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from learnboard_tui.project import Project
    from learnboard_tui.sessions.steps import Step
    from learnboard_tui.shell.calls import Call, Calls

# A past step comes judged, and without its whole output.
_VERDICTS = {"passed": "pass", "failed": "fail", "unknown": "none"}
_CHECKS_NOTHING = frozenset(("--help", "-h", "--version", "--collect-only", "--co", "--dry-run", "--no-run"))


class Checks:
    """The checks that stand passed in one working tree."""

    def __init__(self, root: str, extra_checks: tuple[str, ...]) -> None:
        self.root = root
        self.passed: dict[str, float] = {}
        """When, by the rule's name for the check."""
        self._extra_checks = extra_checks
        self._patterns: dict[str, CommandPattern] = {}

    def has_passed(self, check: str) -> bool:
        return check in self.passed

    def runs(self, check: str, call: Call) -> bool:
        if not call.forms or not _CHECKS_NOTHING.isdisjoint(call.forms[-1]):
            return False
        if check == ANY_TESTS:
            return kind_of_check(unwrap(call.forms[0])[0], self._extra_checks) == "test"
        if check not in self._patterns:
            self._patterns[check] = CommandPattern(check)
        return bool(self._patterns[check].matching(call))

    def note_edit(self, path: str) -> None:
        if self.passed and self._is_work(path):
            self.passed.clear()

    def note_run(self, wanted: Iterable[str], line: Calls, cwd: str, step: Step) -> None:
        """A check has passed if its output says so, or if the exit code does and the output allows it."""
        since = self.after_last_edit(line, cwd)
        if len(since) < len(line.all):
            self.passed.clear()
        proven = succeeded_before(line.last)
        for check in wanted:
            for call in [call for call in since if self.runs(check, call)]:
                verdict = _VERDICTS.get(step.verdict) or self._verdict(call, step)
                if verdict == "fail" or (step.exit_code and call is line.all[-1]):
                    self.passed.pop(check, None)
                elif verdict == "pass" or (step.exit_code == 0 and call in proven):
                    self.passed[check] = step.time

    def after_last_edit(self, line: Calls, cwd: str, until: Call | None = None) -> list[Call]:
        """The calls, before `until`, that start after the last one that edits the project."""
        calls = line.all[: line.all.index(until)] if until else line.all
        if not any(self._is_work(write.path) for write in line.writes(cwd)):
            return calls
        for position in range(len(calls) - 1, -1, -1):
            step = calls[position].step
            paths = [write.path for write in Writes(" ".join(step.spellings), cwd).named]
            if any(self._is_work(on_this_system(cwd, path)) for path in (*paths, *step.writes)):
                return calls[position + 1 :]
        return calls

    def _verdict(self, call: Call, step: Step) -> str:
        """The line's verdict if that is about this call alone; else what the output says of the call."""
        if step.run and step.run.verdict != "none":
            checks = [each.words for each, _ in step.run.line_checks.values()]
            if checks == [call.step.words]:
                return step.run.verdict
        from learnboard_tui.ledger.runs.judge import judge_run

        # The exit code may be that of another command in the line.
        return judge_run(" ".join(map(quote, call.forms[0])), None, step.output, self._extra_checks).verdict

    def _is_work(self, path: str) -> bool:
        name = relative_to(self.root, path) or ""
        is_aside = name.split("/")[0] in (".git", ".learnboard") or name.endswith((".log", ".out"))
        return bool(name) and not is_aside


class LiveChecks(Checks):
    """The passed checks, kept between hook calls for all of a working tree's sessions.

    It also asks git, since a script or a person can edit without the hook's knowing.
    """

    def __init__(self, project: Project) -> None:
        super().__init__(project.root, project.settings.checks)
        self._project = project
        self._path = os.path.join(records.folder(project), f"passed-{codec.digest(project.root)}.json")
        try:
            stored = codec.decode(jsonl.last_bytes(self._path, 1 << 20))
            if stored["v"] == records.FORMAT:
                self.passed = {check: float(when) for check, when in stored["passed"].items()}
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
        """When an uncommitted file last changed, but for the notebook, which learnboard itself writes."""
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
