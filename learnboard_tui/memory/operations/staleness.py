"""Whether the files that a fact rests on, or names, are still as they were. The hook imports this."""

from __future__ import annotations

from learnboard_tui.keywords.file_names import is_there, seem_gone
from learnboard_tui.memory.operations.file_digest import file_digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence


def changes(
    root: str, own: Container[str], realm: str, text: str, evidence: Sequence[Sequence[str]]
) -> tuple[str, ...]:
    """A phrase for each file that is no longer as it was. Only the files of the `own` realms can be judged.

    A file that the text merely names may change, but not go.
    """
    phrases = {}
    for given, path, digest, holder in evidence:
        if not path or holder not in own:
            continue
        if given and (now := file_digest(root, path)) != digest:
            phrases[path] = "has changed" if now else "is gone"
        elif not given and digest and not is_there(root, path):
            phrases[path] = "is gone"
    if realm in own:
        # Version 0.1 did not note the files that a text names.
        noted = {item[1] for item in evidence}
        phrases |= {path: "is gone" for path in seem_gone(root, text) if path not in noted}
    return tuple(f"{path} {phrase}" for path, phrase in phrases.items())
