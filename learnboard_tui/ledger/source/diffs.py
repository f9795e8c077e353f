"""The bounded, redacted diff that the log keeps of a trial."""

from __future__ import annotations

import difflib
from collections.abc import Iterator

from learnboard_tui.ledger.source.tracked_files import holds_secrets
from learnboard_tui.secrets import MASK, mask_line, redact

MAX_DIFF_CHARS = 4000
_CONTEXT = 2
_MAX_LINES = 1000
_MAX_LINE_CHARS = 240
_CUT = "… (cut)"


def file_diff(file: str, before: str | None, after: str | None) -> str:
    head = [
        f"--- {'/dev/null' if before is None else 'a/' + file}",
        f"+++ {'/dev/null' if after is None else 'b/' + file}",
    ]
    if holds_secrets(file):
        return "\n".join([*head, MASK])
    old, new = _lines(before), _lines(after)
    # difflib is slow on large files, so it sees only the part that differs.
    start = max(_shared_start(old, new) - _CONTEXT, 0)
    end = max(_shared_start(old[start:][::-1], new[start:][::-1]) - _CONTEXT, 0)
    top = old[start - 1] if start else ""
    old, new = (lines[start : len(lines) - end][:_MAX_LINES] for lines in (old, new))
    diff = "\n".join(head)
    for line in _hunks(old, new, start, top):
        diff += f"\n{line}"
        if len(diff) > MAX_DIFF_CHARS:
            break  # The rest would be masked only to be cut.
    return bounded(diff)


def _hunks(old: list[str], new: list[str], start: int, top: str) -> Iterator[str]:
    """The masked lines of the diff between two parts that begin at line `start`, below the line `top`."""
    above_old, above_new = [top, *old], [top, *new]
    count = 0
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        (_, old_from, _, new_from, _), (_, _, old_to, _, new_to) = group[0], group[-1]
        yield f"@@ -{start + old_from + 1},{old_to - old_from} +{start + new_from + 1},{new_to - new_from} @@"
        count += 1
        for tag, old_start, old_end, new_start, new_end in group:
            mark, added = (" ", range(0)) if tag == "equal" else ("-", range(new_start, new_end)[:100])
            kept = range(old_start, old_end)[:100]
            yield from (mark + _shown(old[row], above_old[row]) for row in kept)
            yield from ("+" + _shown(new[row], above_new[row]) for row in added)
            count += len(kept) + len(added)
        if count > 200:
            return


def bounded(diff: str) -> str:
    if len(diff) <= MAX_DIFF_CHARS:
        return diff
    return diff[: MAX_DIFF_CHARS - 10].rpartition("\n")[0] + "\n" + _CUT


def _lines(text: str | None) -> list[str]:
    # A diff may show a private key's middle without the line that marks it, so that goes first.
    if text and "PRIVATE KEY" in text:
        text = redact(text)
    return text.removesuffix("\n").split("\n") if text else []


def _shown(line: str, above: str) -> str:
    line = mask_line(line[:8192], above[:8192])
    return line if len(line) <= _MAX_LINE_CHARS else line[:_MAX_LINE_CHARS] + "…"


def _shared_start(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))
