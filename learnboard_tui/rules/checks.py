"""Whether a check that a rule requires has passed since the last edit."""

from __future__ import annotations

import os
import time

from learnboard_tui.basics import codec, jsonl
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.ledger.runs.gate import kind_of_check
from learnboard_tui.rules import records
from learnboard_tui.rules.compiled import private_folder
from learnboard_tui.rules.model import ANY_TESTS
from learnboard_tui.rules.patterns import CommandPattern
from learnboard_tui.rules.work import ANY_FILE, Tree
from learnboard_tui.shell.calls import succeeded_before
from learnboard_tui.shell.paths import on_this_system
from learnboard_tui.shell.posix import quote
from learnboard_tui.shell.programs import may_move
from learnboard_tui.shell.wrappers import unwrap
from learnboard_tui.shell.writes import Writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from learnboard_tui.project import Project
    from learnboard_tui.sessions.steps import Step
    from learnboard_tui.shell.calls import Call, Calls

_CHECKS_NOTHING = frozenset(("--help", "-h", "--version", "--collect-only", "--co", "--dry-run", "--no-run"))
# They bring back code that was put aside, and that a check before them did not see.
_RETURNS = (("stash", "pop"), ("stash", "apply"), ("checkout", "-"), ("switch", "-"))
_MAX_NAMES = 500
_MAX_PASSES = 100


class Checks:
    """The checks that passed in one working tree, and what was edited after each."""

    def __init__(self, tree: Tree, extra_checks: tuple[str, ...]) -> None:
        self.tree = tree
        self.passed: dict[str, tuple[float, list[str]]] = {}
        """By the rule's name for the check: when, and the files edited since."""
        self._extra_checks = extra_checks
        self._patterns: dict[str, CommandPattern] = {}

    def has_passed(self, check: str, matters: Callable[[str], bool]) -> bool:
        """Whether it has, with no later edit of a file that `matters`."""
        return check in self.passed and not any(map(matters, self.passed[check][1]))

    def runs(self, check: str, call: Call) -> bool:
        if not call.forms or not _CHECKS_NOTHING.isdisjoint(call.forms[-1]):
            return False
        if check == ANY_TESTS:
            return self._kind(call) == "test"
        if check not in self._patterns:
            self._patterns[check] = CommandPattern(check)
        return bool(self._patterns[check].matching(call))

    def is_elsewhere(self, line: Calls, call: Call, cwd: str) -> bool:
        if cwd == self.tree.root and not may_move(line.text):
            return False
        from learnboard_tui.rules.elsewhere import is_elsewhere

        return is_elsewhere(line, call, cwd, self.tree.root)

    def note_edits(self, names: Iterable[str]) -> None:
        for name in names:
            for _, since in self.passed.values():
                if name not in since and ANY_FILE not in since:
                    since.append(name if len(since) < _MAX_NAMES else ANY_FILE)

    def note_run(
        self, wanted: Collection[str], line: Calls, cwd: str, step: Step, *, is_late: bool = False
    ) -> None:
        """Note which checks a line passed: by their output, or by the exit code if the output allows it.

        A run in the background is noted twice, and its `is_late` result is about the code at its start.
        """
        running = f"running {codec.digest(step.text)}"
        when, since = step.time, list[str]()
        if is_late:
            when, since = self.passed.pop(running, (when, since))
        proven = succeeded_before(line.last)
        for call, names in zip(line.all, self.edits_in(line, cwd, wanted), strict=True):
            self.note_edits(names)
            for check in [check for check in wanted if self.runs(check, call)]:
                if self._kind(call) and self.is_elsewhere(line, call, cwd):
                    continue
                if step.pending:
                    self.passed[running] = step.time, []
                    continue
                # A past step comes judged, and without its whole output.
                verdict = step.verdict or self._verdict(call, step)
                if verdict == "fail" or (step.exit_code and call is line.all[-1]):
                    self.passed.pop(check, None)
                elif verdict == "pass" or (step.exit_code == 0 and call in proven):
                    self.passed[check] = when, list(since)

    def edits_in(self, line: Calls, cwd: str, wanted: Collection[str]) -> list[list[str]]:
        """For each call, the project's files that it edits. Saving a check's output is no edit."""
        written = [write.path for write in line.writes(cwd)]
        edits, is_output = [], False
        for call in line.all:
            step, names = call.step, []
            if written:
                is_check = bool(self._kind(call)) or any(self.runs(check, call) for check in wanted)
                is_output = is_check or (is_output and step.joiner == "|")
                paths = [write.path for write in Writes(" ".join(step.spellings), cwd).named]
                if not is_output:
                    paths += [on_this_system(cwd, path) for path in step.writes]
                elif not is_check:
                    paths = []
                names = self.tree.names(_as_written(path, cwd, written) for path in paths)
            words = call.forms[-1] if call.forms else []
            if words[:1] == ["git"] and any(pair in _RETURNS for pair in zip(words, words[1:], strict=False)):  # noqa: RUF007
                names.append(ANY_FILE)
            edits.append(names)
        return edits

    def _kind(self, call: Call) -> str | None:
        return kind_of_check(unwrap(call.forms[0])[0], self._extra_checks) if call.forms else None

    def _verdict(self, call: Call, step: Step) -> str:
        """The line's verdict if that is about this call alone; else what the output says of the call."""
        if step.run and step.run.verdict != "none":
            checks = [each.words for each, _ in step.run.line_checks.values()]
            if checks == [call.step.words]:
                return step.run.verdict
        from learnboard_tui.ledger.runs.judge import judge_run

        # The exit code may be that of another command in the line.
        return judge_run(" ".join(map(quote, call.forms[0])), None, step.output, self._extra_checks).verdict


def _as_written(path: str, cwd: str, written: list[str]) -> str:
    """One call's target, as the whole line has it: a `cd` may stand before the call."""
    if path in written:
        return path
    tail = path.removeprefix(os.path.join(cwd, ""))
    return next((each for each in written if each.endswith(os.sep + tail)), path)


class LiveChecks(Checks):
    """The passed checks, kept between hook calls for all of a working tree's sessions.

    It also asks git, since a script or a person can edit without the hook's knowing.
    """

    def __init__(self, project: Project, tree: Tree) -> None:
        super().__init__(tree, project.settings.checks)
        self._project = project
        self._path = os.path.join(private_folder(project), f"passed-{codec.digest(project.root)}.json")
        try:
            stored = codec.decode(jsonl.last_bytes(self._path, 1 << 20))
            if stored["v"] == records.FORMAT:
                for check, when in stored["passed"].items():
                    self.passed[check] = float(when), list(stored.get("since", {}).get(check, ()))
        except (ValueError, TypeError, KeyError, AttributeError):
            pass
        self._stored = self._encoded()

    def has_passed(self, check: str, matters: Callable[[str], bool]) -> bool:
        if not super().has_passed(check, matters):
            return False
        return not any(map(matters, self.tree.saved_between(self.passed[check][0], time.time())))

    def save(self) -> None:
        if (data := self._encoded()) != self._stored:
            records.make_folder(self._project)
            write_atomic(self._path, data, private=True, durable=False)

    def _encoded(self) -> bytes:
        latest = sorted(self.passed.items(), key=lambda each: each[1][0])[-_MAX_PASSES:]
        passed = {check: when for check, (when, _) in latest}
        since = {check: names for check, (_, names) in latest}
        return codec.encode({"v": records.FORMAT, "passed": passed, "since": since})
