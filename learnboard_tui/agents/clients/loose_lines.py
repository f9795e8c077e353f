"""Finding an edit's old text whatever its indentation, as some clients do once it is not there exactly."""

from __future__ import annotations

from itertools import accumulate


def loose_spans(text: str, wanted: list[str]) -> list[tuple[int, int]]:
    """Where whole lines equal these, spaces at their ends aside. A span leaves out its last line break."""
    lines = text.removesuffix("\n").split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    # Searched as one string, so that no edit can make the search quadratic.
    bare, sought = ("\n".join(["", *map(str.strip, each), ""]) for each in (lines, wanted))
    spans = []
    position = number = 0
    while (found := bare.find(sought, position)) >= 0:
        number += bare.count("\n", position, found)
        spans.append((starts[number], starts[number + len(wanted)] - 1))
        position, number = found + len(sought) - 1, number + len(wanted)
    return spans
