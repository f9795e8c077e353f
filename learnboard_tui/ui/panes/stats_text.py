"""What the Stats tab says: its charts and panels, and a line for each chart that has no data."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text

from learnboard_tui.basics.text import counted
from learnboard_tui.loop.stats import Stats
from learnboard_tui.notebook.stats import Spread, velocity
from learnboard_tui.pitfalls.records import Pitfall, Rate
from learnboard_tui.rules.firings import Counts
from learnboard_tui.sessions.usage import total_of
from learnboard_tui.ui.panes.lessons import LEVEL_TONES
from learnboard_tui.ui.text.charts import bar_list, bars_in, histogram, short
from learnboard_tui.ui.text.prose import plain
from learnboard_tui.ui.widgets.drawing import spread

CHARTS = ("repeats", "lessons", "tokens", "sessions")
PANELS = ("added", "prevented", "confidence", "categories")


class Box(NamedTuple):
    """One frame of the tab. `draw` gives its lines for a width and a height."""

    title: str
    summary: str
    draw: Callable[[int, int], Sequence[Text]]


def boxes(stats: Stats, period: str, pitfalls: Sequence[Pitfall]) -> dict[str, Box]:
    """The boxes of CHARTS and PANELS that have something to say, in that order."""
    found = {
        "repeats": _repeats(stats, period),
        "lessons": _lessons(stats, period),
        "tokens": _tokens(stats, period),
        "sessions": _sessions(stats, period),
        "added": _added(stats),
        "prevented": _prevented(stats, pitfalls),
        "confidence": _shares("Lessons by confidence", stats.confidence[::-1], LEVEL_TONES),
        "categories": _shares("Lessons by category", stats.categories, {}),
    }
    return {name: box for name, box in found.items() if box}


def unfilled(stats: Stats, period: str, shown: Mapping[str, Box]) -> list[Text]:
    """For each main chart that has no data, a line on how to get some."""
    notes = {
        "repeats": 'none counted yet. Tell your agent "run learnboard reflect".',
        "lessons": "none yet. Accept a proposal in Suggestions, or add one in Lessons.",
        "tokens": "none yet. They are read from your agent's sessions in this project.",
    }
    if read := sum(each.prompts for each in stats.repeats[period]):
        notes["repeats"] = f"none in the {counted(read, 'prompt')} that an agent reflected on."
    if stats.lessons:
        notes["lessons"] = f"{stats.lessons:,}, with no date. Committing the notebook dates them."
    return [
        *(plain(f"Could not read the {gap.memory}.", "warn") for gap in stats.missing),
        *(
            Text.assemble(f"{name.capitalize()}: ", (note, "muted"))
            for name, note in notes.items()
            if name not in shown
        ),
    ]


def _chart(title: str, summary: str, values: Mapping[str, float], period: str, tone: str) -> Box | None:
    """A bar chart of `values` by a period's label. The periods between them are drawn empty."""
    days = (f"{label}-01" if period == "month" else label for label in values)
    bars = tuple((label, values.get(label, 0)) for label, _ in velocity(days, period).buckets)

    def draw(width: int, height: int) -> Sequence[Text]:
        return histogram(bars[-bars_in(width) :], width, height, tone)

    return Box(title, summary, draw) if any(value for _, value in bars) else None


def _repeats(stats: Stats, period: str) -> Box | None:
    periods = stats.repeats[period]
    repeats, prompts = sum(each.repeats for each in periods), sum(each.prompts for each in periods)
    rates = {each.label: round(each.rate, 1) for each in periods}
    summary = f"{repeats:,} of {prompts:,} reflected on"
    return _chart("Repeats per 100 prompts", summary, rates, period, "warn")


def _lessons(stats: Stats, period: str) -> Box | None:
    learned = stats.velocity[period]
    summary = counted(stats.lessons, "lesson")
    if learned.undated:
        summary += f", {learned.undated:,} undated"
    return _chart("Lessons learned", summary, dict(learned.buckets), period, "good")


def _tokens(stats: Stats, period: str) -> Box | None:
    periods = stats.tokens[period]
    total = total_of([*periods.values()])
    summary = f"{short(sum(total))} in all, {total.cache_read / max(sum(total), 1):.0%} from the cache"
    return _chart("Tokens", summary, {label: sum(each) for label, each in periods.items()}, period, "primary")


def _sessions(stats: Stats, period: str) -> Box | None:
    if not (total := stats.total):
        return None
    summary = f"{counted(total.sessions, 'session')} in all"
    if judged := total.fixes_passed + total.fixes_failed:
        summary += f", {total.fixes_passed:,} of {counted(judged, 'fix', 'fixes')} passed"
    counts = {each.label: each.sessions for each in stats.activity[period]}
    return _chart("Sessions", summary, counts, period, "secondary")


def _added(stats: Stats) -> Box:
    added = stats.added

    def draw(width: int, height: int) -> Sequence[Text]:
        def row(name: str, size: int, tone: str = "") -> Text:
            return spread(Text(name, tone), Text(f" {size:,}", tone), width)

        briefing = [
            row("Next briefing", stats.briefing_size),
            row("  its budget", stats.briefing_budget, "muted"),
        ]
        if not added.kinds:
            return [Text("Nothing yet: the hooks add to it.", "muted"), *briefing]
        return [
            row(f"In {counted(added.sessions, 'session')}", added.characters),
            *(row(f"  {kind}", size, "muted") for kind, size in added.kinds),
            row("Mean per session", round(added.characters / added.sessions)),
            *briefing,
        ]

    return Box("Added to the context", "by learnboard, in characters", draw)


def _prevented(stats: Stats, pitfalls: Sequence[Pitfall]) -> Box | None:
    fired = stats.rules or Counts([])
    counts = {
        "Repeated fixes denied": stats.total.denials if stats.total else 0,
        "Denied by a rule": fired.denied,
        "Reminded by a rule": fired.reminded,
        "  and then went ahead": fired.went_ahead,
    }
    sessions = stats.total.sessions if stats.total else 0
    rates = [(each.subject, f"{_rate(each.before)} → told → {_rate(each.after)}") for each in stats.pitfalls]
    rates += [
        (each.subject, f"{_rate(Rate(each.count, max(sessions, len(each.sessions))))}, not told yet")
        for each in pitfalls
        if not each.first_told
    ]

    def draw(width: int, height: int) -> Sequence[Text]:
        lines = [spread(Text(name), Text(f" {count:,}"), width) for name, count in counts.items() if count]
        if rates:
            lines.append(Text("Pitfalls: times met/sessions", "muted"))
        return [
            *lines,
            *(spread(plain(name, "code"), Text(f" {rate}"), width) for name, rate in rates[:height]),
        ]

    return Box("Denials and pitfalls", "", draw) if rates or any(counts.values()) else None


def _rate(rate: Rate | None) -> str:
    return f"{rate.sightings:,}/{rate.sessions:,}" if rate and rate.sessions else "–"


def _shares(title: str, counts: Spread, tones: Mapping[str, str]) -> Box | None:
    """A panel of bars, unless they would all be alike."""
    counts = [(name, count) for name, count in counts if count]
    if len({count for _, count in counts}) < 2:
        return None
    return Box(title, "", partial(_bars, counts, tones))


def _bars(counts: Spread, tones: Mapping[str, str], width: int, height: int) -> Sequence[Text]:
    if len(counts) > height:
        rest = counts[height - 1 :]
        counts = [*counts[: height - 1], (f"{len(rest)} more", sum(count for _, count in rest))]
    return bar_list(counts, width, tones, "primary")
