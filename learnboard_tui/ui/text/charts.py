"""Charts as lines of text."""

from __future__ import annotations

import datetime
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from itertools import pairwise

from rich.cells import cell_len
from rich.text import Text

from learnboard_tui.ui.text.prose import plain
from learnboard_tui.ui.widgets.drawing import fitted

Counts = tuple[tuple[str, float], ...]

_CELLS_A_BAR = 2
_CELLS_A_LABEL = 9
_FEWEST_SLOTS = 6


def period_label(label: str) -> str:
    """`Dec 14` for a day or a week. A month stays `2026-12`."""
    if label.count("-") < 2:
        return label
    day = datetime.date.fromisoformat(label)
    return f"{day:%b} {day.day}"


def short(number: float) -> str:
    """A number in few characters: `7`, `12.5`, `340k` or `1.2M`."""
    rounded = float(f"{number:.3g}")
    for size, unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if rounded >= size:
            return f"{rounded / size:g}{unit}"
    return f"{rounded:g}"


def load_plotext() -> None:
    """Import plotext, which is slow. A thread calls this before the first chart."""
    with suppress(ImportError):
        import_module("plotext")


def bars_in(width: int) -> int:
    return max(1, (width - 6) // _CELLS_A_BAR)


@lru_cache(maxsize=8)
def histogram(shown: Counts, width: int, height: int, tone: str) -> list[Text]:
    """A bar chart. plotext's figure is global, so only the UI thread calls this."""
    try:
        import plotext
    except ImportError:  # It is left out where it has no wheel.
        latest = [(period_label(label), count) for label, count in shown[-max(height, 1) :]]
        return bar_list(latest, width, {}, tone) if latest else []
    slots = max(len(shown), _FEWEST_SLOTS)
    levels = _levels(max(count for _, count in shown), height - 3)
    every = math.ceil(_CELLS_A_LABEL * slots / max(width - 6, 1))
    labelled = list(range(len(shown) - 1, -1, -every))[::-1]
    figure = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.theme("colorless")
    figure.plot_size(width, height)
    filled = [(index, count) for index, (_, count) in enumerate(shown) if count]
    thickness = _bar_width(filled, (width - 6) / slots)
    figure.draw(figure.bar([index for index, _ in filled], [count for _, count in filled], width=thickness))
    figure.axes(False, axis="x", side="upper")
    figure.axes(False, axis="y", side="right")
    figure.ruler("x").lim(-0.6, slots - 0.4)
    figure.ruler("x").ticks(labelled, [period_label(shown[index][0]) for index in labelled])
    figure.ruler("y").lim(0, max(1, *(count for _, count in shown)))
    figure.ruler("y").ticks(levels, [short(level) for level in levels])
    lines = [Text(line, "muted") for line in figure.build().string(colorless=True).splitlines()]
    for line in lines:
        line.highlight_regex("█+", tone)
        line.highlight_regex("[─-╋]+", "faint")
    return lines


def bar(value: float, most: float, width: int, tone: str) -> Text:
    """A bar of `value` out of `most`. Anything above zero shows."""
    cells = min(width, max(1, round(width * value / most))) if value > 0 and width > 0 else 0
    return Text.assemble(("━" * cells, tone), ("─" * (width - cells), "faint"))


def bar_list(
    counts: Sequence[tuple[str, float]], width: int, tones: Mapping[str, str], tone: str
) -> list[Text]:
    """A label, a bar and a count on each line."""
    most = max(count for _, count in counts)
    label_width = min(max(cell_len(label) for label, _ in counts), width // 2)
    digits = max(len(short(count)) for _, count in counts)
    room = width - label_width - digits - 2
    return [
        Text(" ").join(
            [
                fitted(plain(label), label_width),
                bar(count, most, room, tones.get(label, tone)),
                Text(short(count).rjust(digits), "muted"),
            ]
        )
        for label, count in counts
    ]


def _levels(tallest: float, rows: int) -> list[int]:
    """Round numbers from 0 to `tallest`, at least two rows apart."""
    least = max(1, tallest / max(1, min(5, rows / 2)))
    power = 10 ** int(math.log10(least))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= least)
    return list(range(0, int(max(tallest, 1)) + 1, step))


def _bar_width(filled: Sequence[tuple[int, float]], cells_a_slot: float) -> float:
    """A bar's width for plotext, which measures it against the smallest gap between bars.

    It also rounds each edge outwards, so two cells are kept back to part the bars.
    """
    share = min(0.6, max(0.01, 1 - 2.2 / cells_a_slot))
    return share / min((b[0] - a[0] for a, b in pairwise(filled)), default=1)
