"""When a failed attempt stops blocking: its tests pass with it in place, or the work was kept."""

from __future__ import annotations

import posixpath
import re
import time

from learnboard_tui.basics.files import stamp
from learnboard_tui.ledger.source.in_place import is_in_place, may_be_in_place
from learnboard_tui.ledger.source.working_tree import WorkingTree, committed_texts
from learnboard_tui.ledger.storage.events import fixes_of
from learnboard_tui.ledger.verdicts.context import vouches_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from learnboard_tui.ledger.runs.check import Check
    from learnboard_tui.ledger.storage.event_types import AttemptEvent
    from learnboard_tui.ledger.storage.history import Occasion
    from learnboard_tui.ledger.verdicts.context import VerdictContext

    Examined = list[tuple[str, str, str]]
    """The files that hold no failed attempt, so that they need no look until they change."""

_MAX_SECONDS = 1.0
_MAX_BRANCHES = 3


def retired_by_pass(
    context: VerdictContext, tree: WorkingTree, check: str, checks: Sequence[Check]
) -> tuple[list[AttemptEvent], Examined]:
    """Those that are in place when the same or a wider check passes, or a rerun of their failing tests."""
    retired: dict[str, AttemptEvent] = {}
    examined: Examined = []
    for file, seen, now in _changed_files(context, "at_pass"):
        maybe = [each for each in context.history.live_in(file) if may_be_in_place(each["diff"], tree.text)]
        vouched = [each for each in maybe if vouches_for(check, each["check"]) or _reruns(checks, each)]
        retired |= {attempt["id"]: attempt for attempt in vouched if tree.holds(fixes_of(attempt))}
        if len(vouched) == len(maybe):
            examined.append((file, seen, now))
    return list(retired.values()), examined


def kept_work(context: VerdictContext) -> tuple[list[AttemptEvent], Examined]:
    """At a session's start: what it finds in place of other sessions' work, and what was committed."""
    tree = WorkingTree(context.project)
    kept: dict[str, AttemptEvent] = {}
    by_branch: dict[str, list[AttemptEvent]] = {}
    examined: Examined = []
    for file, seen, now in _changed_files(context, "at_start"):
        here = [each for each in context.history.live_in(file) if _is_there(tree, each)]
        kept |= {each["id"]: each for each in here if each["session"] != context.session}
        if own := [each for each in here if each["session"] == context.session]:
            by_branch.setdefault("HEAD", []).extend(own)
        else:
            examined.append((file, seen, now))
    for attempt in context.history.live_on_other_branches(context.branch):
        by_branch.setdefault(f"refs/heads/{attempt['branch']}", []).append(attempt)
    for branch, attempts in list(by_branch.items())[:_MAX_BRANCHES]:
        files = list({fix["file"]: None for attempt in attempts for fix in fixes_of(attempt)})
        texts = committed_texts(context.project.root, files, branch)
        kept |= {each["id"]: each for each in attempts if texts and is_in_place(each["diff"], texts.get)}
    return list(kept.values()), examined


def _changed_files(context: VerdictContext, when: Occasion) -> Iterator[tuple[str, str, str]]:
    deadline = time.monotonic() + _MAX_SECONDS
    for file, seen in context.history.examined_files(when):
        now = "" if "\0" in file else str(stamp(f"{context.project.root}/{file}"))
        if now != seen and time.monotonic() < deadline:
            yield file, seen, now


def _is_there(tree: WorkingTree, attempt: AttemptEvent) -> bool:
    """Most of its lines are, or all of it in another layout."""
    diff = attempt["diff"]
    return is_in_place(diff, tree.text) or (
        may_be_in_place(diff, tree.text) and tree.holds(fixes_of(attempt))
    )


def _reruns(checks: Sequence[Check], attempt: AttemptEvent) -> bool:
    """Whether these checks pick out each test that failed, by its name, its file or its folder."""
    tests = [check for check in checks if check.kind == "test"]
    return bool(attempt["tests"]) and all(
        any(_selects(check, name, attempt["error_files"]) for check in tests) for name in attempt["tests"]
    )


def _selects(check: Check, test: str, files: list[str]) -> bool:
    known = set(re.findall(r"\w+", " ".join([test, *files])))
    wanted = [word for each in check.filters for word in re.findall(r"\w{3,}", each.partition("=")[2])]
    if wanted and not any(word in name for word in wanted for name in known):
        return False
    targets = [posixpath.normpath(posixpath.join(check.directory, each)) for each in check.targets]
    return not targets or any(_last_name(each) in (*known, "") for each in targets)


def _last_name(target: str) -> str:
    """Of a folder, a file or a test. A class is passed over, as a failure may not name it."""
    names = re.findall(r"\w+", re.sub(r"\.[a-z]{1,3}(?=$|::)", "", target))
    is_class = len(names) > 1 and names[-1][0].isupper() and "." not in target.rpartition(names[-1])[2]
    return names[-2 if is_class else -1] if names else ""
