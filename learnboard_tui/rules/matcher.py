"""Which rules a command or an edit sets off. The hook and the trial on history both ask here."""

from __future__ import annotations

import os
from collections import Counter

from learnboard_tui.basics.path_names import relative_to
from learnboard_tui.rules.patterns import CommandPattern, PathGlob, holds_word
from learnboard_tui.rules.work import ANY_FILE
from learnboard_tui.shell.calls import Calls, succeeded_before
from learnboard_tui.shell.posix import quote
from learnboard_tui.shell.wrappers import program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from learnboard_tui.rules.checks import Checks
    from learnboard_tui.rules.model import Trigger
    from learnboard_tui.shell.writes import Write

MAX_TARGETS = 2000
_MAX_FILES = 200


class Target:
    """A file that is about to change."""

    def __init__(self, names: list[str], added: Callable[[], str]) -> None:
        self.names = names
        """From `names_of`."""
        self.added = added
        """Gives the lines that it gains; "" if they cannot be foreseen."""


class Matcher:
    """One trigger, ready to be tried."""

    def __init__(self, trigger: Trigger, *, is_users: bool = False) -> None:
        self._trigger = trigger
        # What was edited and checked is known only of this project.
        self._holds_elsewhere = is_users and not (trigger.checks or trigger.edited)
        self._patterns = [CommandPattern(each) for each in trigger.commands]
        self._glob = PathGlob(trigger.path or trigger.edited)

    @property
    def needles(self) -> list[tuple[str, str]]:
        """Pairs of texts. A matching command line, or a matching file's name, holds both of some pair."""
        if self._trigger.path:
            return [(self._glob.needle, "")]
        return list(dict.fromkeys(pattern.needles for pattern in self._patterns))

    def at_command(self, line: Calls, cwd: str, checks: Checks, work: Callable[[], Iterable[str]]) -> str:
        """The part of the line that sets it off; "" if none does. `work` gives the files changed so far."""
        for position, call in enumerate(line.all):
            words = next(filter(None, (pattern.matching(call) for pattern in self._patterns)), None)
            if not words:
                continue
            may_be_spared = not self._holds_elsewhere and _acts_on_a_repository(words)
            if may_be_spared and checks.is_elsewhere(line, call, cwd):
                continue
            if self._is_due(line, position, cwd, checks, work):
                return " ".join(map(quote, words))
        return ""

    def at_finish(self, checks: Checks, edited: Iterable[str]) -> str:
        """The file, of those that a turn edited, that sets it off; "" if none does."""
        name = min(filter(self._matters, edited), default="")
        return "" if not name or self._has_passed(checks) else name

    def at_edit(self, targets: list[Target]) -> str:
        """The file that sets it off; "" if none does."""
        for target in targets if self._trigger.path else []:
            is_covered = any(map(self._glob.matches, target.names))
            if is_covered and (not self._trigger.adds or holds_word(target.added(), self._trigger.adds)):
                return target.names[0]
        return ""

    def _is_due(
        self, line: Calls, position: int, cwd: str, checks: Checks, work: Callable[[], Iterable[str]]
    ) -> bool:
        trigger = self._trigger
        if not trigger.checks and not trigger.edited:
            return True
        edits = checks.edits_in(line, cwd, trigger.checks)[:position]
        editing = [index for index, names in enumerate(edits) if any(map(self._matters, names))]
        if trigger.edited and not editing and not any(map(self._matters, work())):
            return False
        since = line.all[editing[-1] + 1 : position] if editing else line.all[:position]
        needed = [call for call in succeeded_before(line.all[position].needs) if call in since]
        if any(checks.runs(check, call) for check in trigger.checks for call in needed):
            return False
        return bool(editing) or not self._has_passed(checks)

    def _has_passed(self, checks: Checks) -> bool:
        return any(checks.has_passed(check, self._matters) for check in self._trigger.checks)

    def _matters(self, name: str) -> bool:
        return not self._trigger.edited or name == ANY_FILE or self._glob.matches(name)


def _acts_on_a_repository(words: list[str]) -> bool:
    """Whether its folder matters. Another program, such as `kubectl`, may do the same from any."""
    return program_name(words[0]) in ("git", "jj", "hg") and "--global" not in words


def is_past_limits(line: Calls, cwd: str) -> bool:
    """Whether a command line is too large to be read whole."""
    return not line.is_whole or len(line.targets(cwd)) > MAX_TARGETS


def names_of(path: str, root: str) -> list[str]:
    """What a glob may call the file: from the project's root if it is there, from `~`, and from `/`."""
    names = []
    for each in dict.fromkeys((os.path.normpath(path), os.path.realpath(path))):
        for folder, prefix in ((root, ""), (os.path.expanduser("~"), "~/")):
            if each.startswith(inside := os.path.join(folder, "")):
                names.append(prefix + each.removeprefix(inside))
        names.append(each)
    if (stored := relative_to(root, path)) and stored not in names:
        names.insert(0, stored)
    return [name.replace(os.sep, "/") for name in names]


def added_lines(before: str | None, after: str | None) -> str:
    """The lines that a text gains. One that only moves, or is indented anew, is not added."""
    had = Counter(map(str.strip, (before or "").split("\n")))
    added = []
    for line in (after or "").split("\n"):
        had[line.strip()] -= 1
        if had[line.strip()] < 0:
            added.append(line)
    return "\n".join(added)


def shell_targets(writes: list[Write], root: str, read: Callable[[str], str | None]) -> list[Target]:
    """The files that a command line names as its targets. `read` gives a file's present text."""
    by_path: dict[str, list[Write]] = {}
    for write in writes[:MAX_TARGETS]:
        for path in _expanded(write.path):
            by_path.setdefault(path, []).append(write)

    def target(path: str) -> Target:
        def added() -> str:
            text = before = read(path)
            for write in by_path[path]:
                text = write.rewrite(text) if write.rewrite else text
            return added_lines(before, text)

        return Target(names_of(path, root), added)

    return [target(path) for path in by_path]


def _expanded(path: str) -> Iterator[str]:
    yield path
    if 0 < path.count("*") <= 3:
        import glob
        import itertools

        yield from itertools.islice(glob.iglob(path), _MAX_FILES)
