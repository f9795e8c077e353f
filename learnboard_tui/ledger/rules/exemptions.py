"""Why code that failed might work this time. A repeat with such a doubt gets a note, and no denial."""

from __future__ import annotations

from learnboard_tui.ledger.fingerprints.places import FLAWS, Code, bare_name, name_hash
from learnboard_tui.ledger.storage.events import REST, WHOLE_FILE, fixes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.rules.context import RuleContext
    from learnboard_tui.ledger.source.working_tree import WorkingTree
    from learnboard_tui.ledger.storage.event_types import AttemptEvent, HashName, PlaceChange

_TYPE_CHECKERS = ("mypy", "pyright", "basedpyright", "ty", "pyrefly", "tsc", "vue-tsc", "phpstan", "psalm")
_LAYOUT_ERRORS = (
    "syntax|indent|taberror|parse error|parseerror|parsererror|parsing error|scannererror|unexpected token"
    "|whitespace|gofmt|prettier|yamlexception|missing_docs|missing documentation"
)
_LINTS_OF_MEANING = (
    "undefined|not defined|unused|never used|not used|unneeded|unreachable|useless|wrong type|comparison"
    "|eqeqeq|no-explicit-any|prefer-const|bare `except`|mutable"
)


def find_doubt(
    attempt: AttemptEvent,
    form: HashName,
    tree: WorkingTree,
    spots: set[tuple[str, str]],
    context: RuleContext,
) -> str:
    """What differs from the failed attempt in `tree`, where an edit has changed `spots`; else empty."""
    fixes = fixes_of(attempt)
    if form == "core" and not tree.holds(fixes, "state"):
        return "other prints or docstrings"
    if form == "core" and _minds_layout(attempt) and not tree.holds(fixes, "raw"):
        return "other layout"
    if not tree.holds(_context(attempt, tree), "state"):
        return "other tests or nearby code"
    if _goes_further(attempt, tree, spots):
        return "further changes"
    for fix in fixes:
        code = tree.code(fix["file"])
        if code is None or code.support(fix["place"], fix["uses"]) != fix["support"]:
            return "changes to what it uses"
    return "changes to what it uses" if _is_supported_from_elsewhere(fixes, tree, context) else ""


def _minds_layout(attempt: AttemptEvent) -> bool:
    """Whether changing only layout, quotes or comments could fix the failure."""
    signature = attempt["signature"].lower()
    if any(word in signature for word in _LAYOUT_ERRORS.split("|")):
        return True
    may_be_style = attempt["kind"] == "lint" and attempt["toolchain"] not in _TYPE_CHECKERS
    return may_be_style and not any(word in signature for word in _LINTS_OF_MEANING.split("|"))


def _context(attempt: AttemptEvent, tree: WorkingTree) -> list[PlaceChange]:
    """The trial's changes that were no fixes, less the new tests that are gone and were not what failed."""
    context = [change for change in attempt["changes"] if not change["fix"]]
    words = _squeezed(attempt["signature"])

    def is_gone_and_blameless(change: PlaceChange) -> bool:
        name = change["place"]
        place = tree.place(change["file"], name)
        labels = (bare_name(name), name.partition("(")[2], change["file"].rpartition("/")[2])
        is_named = any(len(label) > 2 and label in words for label in map(_squeezed, labels))
        # A template or a shortened name cannot be recognised in the error.
        may_be_named = is_named or "%" in name or "$" in name or "…:" in attempt["signature"]
        return name != FLAWS and place is not None and not place.state and not may_be_named

    kept = []
    for file in {change["file"] for change in context}:
        own = [change for change in context if change["file"] == file]
        tests = [change for change in own if change["place"] != REST]
        is_blameless = attempt["tests_run"] and tests and all(map(is_gone_and_blameless, tests))
        kept += [] if is_blameless else own
    return kept


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _goes_further(attempt: AttemptEvent, tree: WorkingTree, spots: set[tuple[str, str]]) -> bool:
    """Whether the same edit also changes something that may work together with the fix."""
    known = {(change["file"], change["place"]) for change in attempt["changes"]}
    files_by_place = {file for file, name in spots if name != WHOLE_FILE}
    for file, name in spots - known:
        if (file, WHOLE_FILE) in known or (name == WHOLE_FILE and file in files_by_place):
            continue
        code = tree.code(file)
        fixed = [fix["place"] for fix in fixes_of(attempt) if fix["file"] == file]
        if not code or not fixed or name == WHOLE_FILE or any(code.are_linked(name, each) for each in fixed):
            return True
    return False


def _is_supported_from_elsewhere(fixes: list[PlaceChange], tree: WorkingTree, context: RuleContext) -> bool:
    """Whether the session has just changed, in another file, something that the fix began to use."""
    uses = {name for fix in fixes for name in fix["uses"]}
    files = {fix["file"] for fix in fixes}
    for edited in context.files.edited() if uses else []:
        now = tree.code(edited.file) if edited.file not in files and edited.texts else None
        if now and now.has_grammar:
            start = Code(edited.file, edited.texts[0])
            for name in now.changed_from(start):
                names = {bare_name(name)} if name else now.place(name).names - start.place(name).names
                if any(name_hash(each) in uses for each in names):
                    return True
    return False
