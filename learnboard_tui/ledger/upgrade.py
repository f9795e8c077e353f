"""Judging attempts whose surroundings are not on record: those of version 0.1, and imported ones.

They keep denying unless something is known to have changed.
"""

from __future__ import annotations

from learnboard_tui.basics.codec import digest
from learnboard_tui.ledger.fingerprints.places import Code, bare_name
from learnboard_tui.ledger.fingerprints.tokens import LITERAL, NAME, NESTING
from learnboard_tui.ledger.source import listing, surroundings
from learnboard_tui.ledger.storage.events import REST, WHOLE_FILE, fixes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.source.surroundings import Parts
    from learnboard_tui.ledger.source.working_tree import WorkingTree
    from learnboard_tui.ledger.storage.event_types import AttemptEvent
    from learnboard_tui.ledger.verdicts.context import VerdictContext

_TIMEOUT_SECONDS = 1.0
_IMPORTS_OF_ANY_NAME = ("wildcard_import", "use_wildcard", "asterisk", "preproc_include", "using_directive")


def has_changed_nearby(tree: WorkingTree, attempt: AttemptEvent) -> bool:
    """By what 0.1 recorded: the tests that came with the fix, and what its file said of the names it used."""
    if not tree.holds([change for change in attempt["changes"] if not change["fix"]], "state"):
        return True
    return any(
        (code := tree.code(fix["file"])) is None
        or _support(code, fix["place"], set(fix["uses"])) != fix["support"]
        for fix in fixes_of(attempt)
    )


def known_changes(
    context: VerdictContext, tree: WorkingTree, attempt: AttemptEvent
) -> dict[str, Parts | None]:
    """The files that were written since, and either differ from the commit of that time or were edited."""
    project, moment = context.project, attempt["ts"]
    commit = listing.commit_at(project, moment, _TIMEOUT_SECONDS)
    differing = listing.differing_from(project, commit, _TIMEOUT_SECONDS) or []
    files = [file for file in differing if listing.was_touched(project, file, moment)]
    files += [*context.history.edited_since(moment), *tree.given]
    # With no commit to compare with, the fix's own files would always seem to have changed.
    own = set() if commit else {fix["file"] for fix in fixes_of(attempt)}
    files = [file for file in dict.fromkeys(files) if file not in own]
    return surroundings.with_earlier_parts(project, files, commit, {}, was_listed=bool(commit))


def _support(code: Code, place: str, wanted: set[str]) -> str:
    """The hash that 0.1 made of the functions, imports and constants that have these names."""
    if not wanted or place == WHOLE_FILE:
        return ""
    parts = [
        code.place(name).state
        for name in sorted(code.function_names)
        if name != place and _name_hash(bare_name(name)) in wanted
    ]
    wildcards = _IMPORTS_OF_ANY_NAME if _name_hash("*") in wanted else ()
    for tokens in code.statements() if place != REST else ():
        # Go imports a name by a path in quotes.
        words = (token[1:].strip('"').rpartition("/")[2] for token in tokens if token[0] in (NAME, LITERAL))
        is_wild = any(token[0] == NESTING and token[1:] in wildcards for token in tokens)
        if is_wild or any(_name_hash(word) in wanted for word in words):
            parts.append(digest(*tokens))
    return digest(*parts)


def _name_hash(name: str) -> str:
    return digest(name, size=3)
