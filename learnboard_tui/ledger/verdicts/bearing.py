"""The second condition of a denial: nothing that bears on the failure has changed since, by any hand.

What cannot be told is taken to bear. Prose, comments and code that nothing here reaches do not.
"""

from __future__ import annotations

import posixpath
import re

from learnboard_tui.ledger import upgrade
from learnboard_tui.ledger.fingerprints.parts import IMPORT, Part, is_test_case
from learnboard_tui.ledger.fingerprints.places import bare_name
from learnboard_tui.ledger.source import listing, surroundings, tracked_files
from learnboard_tui.ledger.storage.events import REST, WHOLE_FILE, fixes_of
from learnboard_tui.ledger.verdicts.reach import Search, Target, reaches_fix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.source.surroundings import Parts
    from learnboard_tui.ledger.source.working_tree import WorkingTree
    from learnboard_tui.ledger.storage.event_types import AttemptEvent
    from learnboard_tui.ledger.verdicts.context import VerdictContext

_SEARCH_SECONDS = 0.7
_TYPE_CHECKERS = ("mypy", "pyright", "basedpyright", "ty", "pyrefly", "tsc", "vue-tsc", "phpstan", "psalm")
_LAYOUT_ERRORS = (
    "syntax|indent|taberror|parse error|parseerror|parsererror|parsing error|scannererror|unexpected token"
    "|whitespace|gofmt|prettier|yamlexception|missing_docs|missing documentation"
)
_LINTS_OF_MEANING = (
    "undefined|not defined|unused|never used|not used|unneeded|unreachable|useless|wrong type|comparison"
    "|eqeqeq|no-explicit-any|prefer-const|bare `except`|mutable"
)


class Doubt:
    """Why a failed fix might work this time."""

    def __init__(self, reason: str, *, is_worth_a_note: bool = False) -> None:
        self.reason = reason
        self.is_worth_a_note = is_worth_a_note
        """The change may well be of no account. After one that surely bears, trying again is right."""


def find_doubt(
    context: VerdictContext, tree: WorkingTree, attempt: AttemptEvent, *, is_exact: bool
) -> Doubt | None:
    """Why the fix, as it stands in `tree`, might work now; None if it is proven to fail again."""
    fixes = fixes_of(attempt)
    if is_exact and _minds_layout(attempt) and not tree.holds(fixes, "raw"):
        return Doubt("other layout")
    if _reports_otherwise(context, attempt):
        return Doubt("the check has given another result")
    if context.history.setup_since(attempt["ts"]) or _has_other_packages(context, attempt):
        return Doubt("other packages or services")
    if doubt := _changed_code(context, tree, attempt):
        return doubt
    if is_exact and not tree.holds(fixes, "state"):
        return Doubt("other prints or docstrings", is_worth_a_note=True)
    return None


def _minds_layout(attempt: AttemptEvent) -> bool:
    """Whether changing only layout, quotes or comments could fix the failure."""
    signature = attempt["signature"].lower()
    if any(word in signature for word in _LAYOUT_ERRORS.split("|")):
        return True
    may_be_style = attempt["kind"] == "lint" and attempt["toolchain"] not in _TYPE_CHECKERS
    return may_be_style and not any(word in signature for word in _LINTS_OF_MEANING.split("|"))


def _reports_otherwise(context: VerdictContext, attempt: AttemptEvent) -> bool:
    """Whether the check no longer says what it did, with the fix or without it."""
    history = context.history
    own = attempt["error"] or attempt["wall"]
    later = history.results_since(attempt)
    if any(result != own for result, with_fix in later if with_fix):
        return True
    # A test that came with the fix changes what the check reports, so an earlier result says nothing.
    came_alone = len(fixes_of(attempt)) == len(attempt["changes"])
    earlier = history.result_before(attempt) if came_alone else ""
    without_fix = [result for result, with_fix in later if not with_fix]
    usual = earlier or next((result for result in without_fix if result != own), "")
    return any(result not in (usual, own) for result in without_fix)


def _has_other_packages(context: VerdictContext, attempt: AttemptEvent) -> bool:
    files = [*(change["file"] for change in attempt["changes"]), *attempt["error_files"]]
    return attempt["packages"] not in ("", surroundings.packages(context.project, files, attempt["script"]))


def _changed_code(context: VerdictContext, tree: WorkingTree, attempt: AttemptEvent) -> Doubt | None:
    project, places = context.project, [(fix["file"], fix["place"]) for fix in fixes_of(attempt)]
    if attempt["packages"] and not attempt["imported"]:
        changed = surroundings.changed_since(project, tree, attempt)
    elif upgrade.has_changed_nearby(tree, attempt):
        return Doubt("changes to what it uses")
    else:
        changed = upgrade.known_changes(context, tree, attempt)
    if changed is None:
        return Doubt("changes that could not be followed", is_worth_a_note=True)
    tests, files = attempt["tests"], attempt["error_files"]
    is_reached = reaches_fix(project, tree, Target(tree, tests, files), places, files, _SEARCH_SECONDS)
    if is_reached is False and not attempt["had_effect"]:
        return Doubt("the failing test does not reach it")
    target = Target(tree, tests or [attempt["signature"]], files, places)
    search = Search(project, tree, target, _SEARCH_SECONDS)
    for file, earlier in changed.items():
        if (file, WHOLE_FILE) in places:
            continue
        if doubt := _add_change(search, tree, target, places, file, earlier):
            return doubt
    for entry in listing.ignored_code_touched(project, attempt["ts"], _SEARCH_SECONDS):
        # It matters only to code that names it.
        search.add_module(posixpath.basename(entry.rstrip("/")).partition(".")[0])
    # A test that the fix affects through no name, such as one that drives a browser, may reach anything.
    arrives = (
        search.has_changes if is_reached is False else search.arrives([*files, *(file for file, _ in places)])
    )
    if arrives is False:
        return None
    return Doubt("changes to code that may be involved", is_worth_a_note=arrives is None)


def _add_change(
    search: Search,
    tree: WorkingTree,
    target: Target,
    places: list[tuple[str, str]],
    file: str,
    earlier: Parts | None,
) -> Doubt | None:
    """Start the search from what changed in this file. Returns a doubt that needs no search."""
    code, parts = tree.code(file), search.parts(file)
    if tracked_files.is_prose(file) and not tracked_files.is_test(file):
        # It matters only to code that reads it, by its own name or its folder's.
        search.add_names(re.findall(r"\w+", posixpath.basename(file).partition(".")[0]))
        search.add_names(re.findall(r"\w+", posixpath.basename(posixpath.dirname(file))))
        return None
    if parts is None or code is None:
        if code and earlier and code.whole_fingerprint in earlier:
            return None
        return Doubt(f"a change to {file}", is_worth_a_note=True)
    fixed = {place for each, place in places if each == file}
    fixed |= {IMPORT} if REST in fixed else set()
    new = [part for part in parts if part.name not in fixed and not part.is_among(set(earlier or ()))]
    gone = _gone(earlier or {}, parts, new, fixed)
    if (new or gone or earlier is None) and tracked_files.is_support(file):
        return Doubt(f"a change to {file}")
    callees = {bare_name(place) for _, place in places if place not in (REST, WHOLE_FILE)}
    for part in new:
        if part.is_function and not is_test_case(file, part.name, part.text) and _calls(part, callees):
            return Doubt("a change to one of its callers")
        # What a new file imports is new only to that file.
        is_local = part.name == IMPORT and earlier == {}
        if not is_local:
            search.add_part(file, part)
        # An import that no function uses is there for what loading it does.
        is_used = part.name == IMPORT and any(each.is_function and each.words & part.words for each in parts)
        if is_local or (part.name == IMPORT and not is_used):
            search.add_file(file)
    for name in gone:
        if name in (REST, IMPORT, WHOLE_FILE) or not is_test_case(file, name, ""):
            search.add_names(re.findall(r"\w+", bare_name(name)) if name != IMPORT else ())
            search.add_file(file)
        elif target.names(name):
            return Doubt("the failing test is gone")
    if earlier is None:
        search.add_file(file)
    return None


def _calls(part: Part, names: set[str]) -> bool:
    return any(f"{name}(" in part.text for name in names & part.words)


def _gone(earlier: Parts, parts: list[Part], new: list[Part], fixed: set[str]) -> list[str]:
    """The names of the parts that were there and have no successor."""
    successors = {part.name for part in parts if part.is_function} | {part.name for part in new} | fixed
    statements = {part.fingerprint for part in parts if not part.is_function}
    return [name for each, name in earlier.items() if name not in successors and each not in statements]
