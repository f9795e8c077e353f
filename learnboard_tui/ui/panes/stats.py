"""The Stats tab."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll

from learnboard_tui.basics.text import counted
from learnboard_tui.loop.stats import Activity, Stats, collect_stats, write_stats
from learnboard_tui.notebook.stats import PERIODS, velocity
from learnboard_tui.pitfalls.records import Rate
from learnboard_tui.rules.firings import Counts
from learnboard_tui.sessions.records import FAILED, PASSED
from learnboard_tui.ui.panes.base import Pane
from learnboard_tui.ui.panes.lessons import LEVEL_TONES
from learnboard_tui.ui.text.charts import bar, bar_list, bars_in, histogram, period_label
from learnboard_tui.ui.text.prose import inline, plain
from learnboard_tui.ui.widgets.drawing import fitted, spread
from learnboard_tui.ui.widgets.frame import set_titles, view_switch
from learnboard_tui.ui.widgets.line import Lines

if TYPE_CHECKING:
    from learnboard_tui.ui.roles import Host

_MAX_ROWS = 8


class StatsPane(Pane):
    """The tab of counts and charts."""

    TOPICS = ("config", "notebook", "ledger", "loop", "facts", "rules", "pitfalls", "sessions")

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self.period = "week"
        self._stats: Stats | None = None
        drawers: dict[str, Callable[[Stats, int], Sequence[Text]]] = {
            "prevented": self._prevented,
            "activity": self._activity,
            "velocity": self._velocity,
            "confidence": lambda stats, width: _spread(stats.confidence, width, LEVEL_TONES, "muted"),
            "categories": lambda stats, width: _spread(stats.categories, width, {}, "primary"),
            "votes": lambda stats, width: _spread(stats.votes[::-1], width, {}, "secondary"),
            "memory": _memory,
            "written": self._written,
        }
        self._charts = {name: Lines(partial(self._draw, draw), id=name) for name, draw in drawers.items()}
        for chart in self._charts.values():
            chart.add_class("frame")
        self._scroller = VerticalScroll(Container(*self._charts.values(), id="charts"))

    def compose(self) -> ComposeResult:
        yield self._scroller

    async def reload(self) -> None:
        memories = self.memories
        facts = memories.facts_if_available
        self._stats = await asyncio.to_thread(
            collect_stats, memories.project, memories.snapshot, facts, refresh=False
        )
        self._redraw()

    def actions(self) -> dict[str, str]:
        return {"view": "day, week, month", "write_stats": "write to the file", "copy": "copy"}

    def move(self, action: str) -> None:
        page = self._scroller.size.height
        steps = {"up": -2, "down": 2, "page_up": -page, "page_down": page}
        ends = {"top": 0, "bottom": self._scroller.max_scroll_y}
        target = ends[action] if action in ends else self._scroller.scroll_y + steps[action]
        self._scroller.scroll_to(y=target, animate=False, immediate=True)

    async def do_view(self) -> None:
        self.period = PERIODS[(PERIODS.index(self.period) + 1) % len(PERIODS)]
        self._redraw()

    async def do_write_stats(self) -> None:
        write = partial(write_stats, self.memories.project)
        await self.board.changes.make(write, self.memories.notebook.undo, "notebook")

    async def do_copy(self) -> None:
        import json

        if self._stats:
            self.board.copy(json.dumps(self._stats.to_json(self.period), ensure_ascii=False, indent=2))

    def on_click(self, event: events.Click) -> None:
        if (period := event.style.meta.get("view")) in PERIODS:
            self.period = str(period)
            self._redraw()

    def _draw(self, draw: Callable[[Stats, int], Sequence[Text]], width: int) -> Sequence[Text]:
        if self._stats is None:
            return [Text("Reading…", "muted")]
        return draw(self._stats, width) if width > 10 else []

    def _redraw(self) -> None:
        if (stats := self._stats) is None:
            return
        charts, undated = self._charts, stats.velocity[self.period].undated
        lessons = counted(stats.lessons, "lesson") + (f", {undated:,} undated" if undated else "")
        set_titles(charts["velocity"], view_switch(PERIODS, self.period, "Lessons learned by "), lessons)
        set_titles(
            charts["activity"], view_switch(PERIODS, self.period, "Your agents by "), _totals(stats.total)
        )
        set_titles(charts["prevented"], "Prevented")
        set_titles(charts["confidence"], "Lessons by confidence")
        set_titles(charts["categories"], "Lessons by category")
        accepted = dict(stats.statuses).get("accepted", 0)
        share = f"{accepted:,} of {stats.suggestions:,} accepted" if stats.suggestions else ""
        set_titles(charts["votes"], "Suggestions by votes", share)
        set_titles(charts["memory"], "Briefing, in characters")
        set_titles(charts["written"], f"As last written in {self.memories.notebook_name}")
        needs = dict.fromkeys(("velocity", "confidence", "categories"), stats.lessons)
        needs |= {"votes": stats.suggestions, "written": self.memories.snapshot.exists}
        for name, chart in charts.items():
            chart.display = bool(needs.get(name, True))
            chart.refresh(layout=True)

    def _velocity(self, stats: Stats, width: int) -> Sequence[Text]:
        if buckets := stats.velocity[self.period].buckets:
            shown = buckets[-bars_in(width) :]
            earlier = stats.velocity[self.period].earlier + sum(count for _, count in buckets[: -len(shown)])
            note = [Text(f"{counted(earlier, 'lesson')} came before these.", "muted")] if earlier else []
            height = (12 if self.screen.has_class("-tall") else 9) - len(note)
            return [*note, *histogram(tuple(shown), width, height)]
        return [Text("No lesson has a date yet.", "muted")]

    def _activity(self, stats: Stats, width: int) -> Sequence[Text]:
        busy = [each for each in stats.activity[self.period] if any(each[1:])]
        periods = busy[-(11 if self.board.is_wide else 6) :]
        if not periods:
            return [Text("No session yet.", "muted"), self.board.setup_advice()]
        # Without the hooks there is no ledger, and only the transcripts tell how the work went.
        hooked = any(each.fixes_passed or each.fixes_failed or each.denials for each in periods)
        names = ("Sessions", *(("Fixes that passed", "Repeats denied") if hooked else ("Last check passed",)))
        room = (width - 8) // len(names)
        outcomes = Counter(
            (_period_of(each.day, self.period), each.outcome)
            for each in self.memories.history.by_id.values()
            if not (hooked or each.parent)
        )
        sessions, denials = (
            max(1, *(getattr(each, name) for each in periods)) for name in ("sessions", "denials")
        )

        def cell(shown: str, value: float, most: float, tone: str) -> Text:
            return Text.assemble(f"{shown:>7} ", bar(value, most, room - 8, tone))

        def share(passed: int, failed: int) -> Text:
            judged = passed + failed
            return cell(f"{passed}/{judged}", passed, judged, "good") if judged else Text(" " * room)

        def row(each: Activity) -> Text:
            lead = Text(f"{period_label(each.label):<8}", "muted")
            start = Text.assemble(lead, cell(str(each.sessions), each.sessions, sessions, "primary"))
            if not hooked:
                return start + share(outcomes[each.label, PASSED], outcomes[each.label, FAILED])
            denied = cell(str(each.denials), each.denials, denials, "warn")
            return start + share(each.fixes_passed, each.fixes_failed) + denied

        titles = (fitted(Text(f"  {name}", "muted"), room) for name in names)
        earlier = sum(each.sessions for each in busy[: -len(periods)])
        before = [Text.assemble(("Earlier ", "muted"), f"{earlier:>7,}")] if earlier else []
        return [Text.assemble(" " * 8, *titles), *before, *map(row, periods)]

    def _prevented(self, stats: Stats, width: int) -> Sequence[Text]:
        fired = stats.rules or Counts([])
        counts = [
            ("Repeated fixes denied", stats.total.denials if stats.total else 0),
            ("Denied by a rule", fired.denied),
            ("Reminded by a rule", fired.reminded),
            ("Went ahead anyway", fired.went_ahead),
        ]
        tones = {"Reminded by a rule": "primary", "Went ahead anyway": "bad"}
        none_yet = [
            Text("No denials or reminders yet.", "muted"),
            self.board.advice("to_rule", "on a lesson or a pitfall makes a rule"),
        ]

        def row(subject: Text, before: str, after: str, tone: str = "") -> Text:
            return spread(subject, Text(f"{before:>14}{after:>16}", tone), width)

        told = [(each.subject, _rate(each.before), _rate(each.after)) for each in stats.pitfalls]
        every = stats.total.sessions if stats.total else 0
        untold = [
            (each.subject, _rate(Rate(each.count, max(every, len(each.sessions)))), "not told yet")
            for each in self.memories.active_pitfalls
            if not each.first_told
        ]
        pitfalls = told + untold
        rates = [row(plain(subject, "code"), *figures) for subject, *figures in pitfalls[:_MAX_ROWS]]
        titles = row(Text("Pitfall: times met / sessions run", "muted"), "Before told", "Since told", "muted")
        more = Text(f"and {len(pitfalls) - _MAX_ROWS} more, in Pitfalls", "muted")
        return [
            *(bar_list(counts, width, tones, "warn") if any(count for _, count in counts) else none_yet),
            *([Text(), titles, *rates] if rates else []),
            *([more] if len(pitfalls) > _MAX_ROWS else []),
        ]

    def _written(self, stats: Stats, width: int) -> Sequence[Text]:
        rows = [
            spread(
                inline(name), fitted(inline(value, "bold"), min(inline(value).cell_len, width // 2)), width
            )
            for name, value in stats.file_stats
        ]
        return [
            *rows,
            self.board.advice("write_stats", "refreshes them" if rows else "writes a Stats section"),
        ]


def _spread(counts: Sequence[tuple[str, int]], width: int, tones: Mapping[str, str], tone: str) -> list[Text]:
    if not any(count for _, count in counts):
        return [Text("None yet.", "muted")]
    if len(counts) > _MAX_ROWS:
        rest = counts[_MAX_ROWS - 1 :]
        counts = [*counts[: _MAX_ROWS - 1], (f"{len(rest)} more", sum(count for _, count in rest))]
    return bar_list(counts, width, tones, tone)


@cache
def _period_of(day: str, period: str) -> str:
    return velocity([day], period).buckets[0][0]


def _rate(rate: Rate | None) -> str:
    return f"{rate.sightings:,} / {rate.sessions:,}" if rate and rate.sessions else "no session yet"


def _memory(stats: Stats, width: int) -> list[Text]:
    """The briefing's size against its budget, which its own headings also count towards."""
    size, budget = stats.briefing_size, stats.briefing_budget
    return [
        spread(Text("Told at each start"), Text(f" {size:,}", "muted"), width),
        spread(Text("Its budget"), Text(f" {budget:,}", "muted"), width),
        bar(size, max(size, budget), width, "good"),
        *(
            [spread(Text("Chosen from entries of"), Text(f" {stats.memory_size:,}", "muted"), width)]
            if stats.memory_size > budget
            else []
        ),
        *(plain(f"Could not read the {gap.memory}", "warn") for gap in stats.missing),
    ]


def _totals(total: Activity | None) -> str:
    if total is None:
        return ""
    judged = total.fixes_passed + total.fixes_failed
    rate = f"{total.fixes_passed} of {counted(judged, 'fix', 'fixes')} passed" if judged else ""
    return "in all: " + " · ".join(filter(None, (counted(total.sessions, "session"), rate)))
