"""Charts as lines of text."""

from __future__ import annotations

import datetime
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from rich.cells import cell_len
from rich.text import Text

from learnboard_tui.ui.text.prose import plain
from learnboard_tui.ui.widgets.drawing import fitted

Counts = tuple[tuple[str, int], ...]

_CELLS_A_BAR = 3
_CELLS_A_LABEL = 9
_FEWEST_SLOTS = 6


def period_label(label: str) -> str:
    """`Dec 14` for a day or a week. A month stays `2026-12`."""
    if label.count("-") < 2:
        return label
    day = datetime.date.fromisoformat(label)
    return f"{day:%b} {day.day}"


def bars_in(width: int) -> int:
    return max(1, (width - 6) // _CELLS_A_BAR)


@lru_cache(maxsize=8)
def histogram(shown: Counts, width: int, height: int) -> list[Text]:
    """A bar chart. plotext's figure is global, so only the UI thread calls this."""
    try:
        import plotext
    except ImportError:  # It is left out where it has no wheel.
        latest = [(period_label(label), count) for label, count in shown[-max(height, 1) :]]
        return bar_list(latest, width, {}, "primary") if latest else []
    slots = max(len(shown), _FEWEST_SLOTS)
    tallest = max(1, *(count for _, count in shown))
    step = math.ceil(tallest / max(1, min(4, (height - 3) // 2)))
    levels = list(range(0, tallest + step, step))
    every = math.ceil(_CELLS_A_LABEL * slots / max(width - 6, 1))
    labelled = list(range(len(shown) - 1, -1, -every))[::-1]
    figure = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.theme("colorless")
    # A whole number of rows between levels, above the axis and its labels.
    gaps = len(levels) - 1
    figure.plot_size(width, (height - 3) // gaps * gaps + 3)
    filled = [(index, count) for index, (_, count) in enumerate(shown) if count]
    figure.draw(
        figure.bar([index for index, _ in filled], [count for _, count in filled], width=_bar_width(filled))
    )
    figure.axes(False, axis="x", side="upper")
    figure.axes(False, axis="y", side="right")
    figure.ruler("x").lim(-0.6, slots - 0.4)
    figure.ruler("x").ticks(labelled, [period_label(shown[index][0]) for index in labelled])
    figure.ruler("y").lim(0, levels[-1])
    figure.ruler("y").ticks(levels, [str(level) for level in levels])
    lines = [Text(line, "muted") for line in figure.build().string(colorless=True).splitlines()]
    for line in lines:
        line.highlight_regex("█+", "primary")
        line.highlight_regex("[─-╋]+", "faint")
    return [*[Text()] * (height - len(lines)), *lines]


def bar(value: float, most: float, width: int, tone: str) -> Text:
    """A bar of `value` out of `most`. Anything above zero shows."""
    cells = min(width, max(1, round(width * value / most))) if value > 0 and width > 0 else 0
    return Text.assemble(("━" * cells, tone), ("─" * (width - cells), "faint"))


def bar_list(
    counts: Sequence[tuple[str, int]], width: int, tones: Mapping[str, str], tone: str
) -> list[Text]:
    """A label, a bar and a count on each line."""
    most = max(count for _, count in counts)
    label_width = min(max(cell_len(label) for label, _ in counts), width // 2)
    digits = len(f"{most:,}")
    room = width - label_width - digits - 2
    return [
        Text(" ").join(
            [
                fitted(plain(label), label_width),
                bar(count, most, room, tones.get(label, tone)),
                Text(f"{count:>{digits},}", "muted"),
            ]
        )
        for label, count in counts
    ]


def _bar_width(filled: Sequence[tuple[int, int]]) -> float:
    """plotext measures it against the smallest gap between bars, and empty buckets have no bar."""
    return 0.5 / min((b[0] - a[0] for a, b in pairwise(filled)), default=1)
