"""`learnboard stats`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.cli.common import current_project, json_option, print_json, print_table, say
from learnboard_tui.cli.loop import warn_of

if TYPE_CHECKING:
    from learnboard_tui.loop.stats import Activity, Stats

_PERIODS_SHOWN = 12
_MAX_BAR = 40


@click.command()
@click.option(
    "--by",
    "period",
    type=click.Choice(["day", "week", "month"]),
    default="week",
    show_default=True,
    help="The period of each bar and row.",
)
@click.option("--write", is_flag=True, help="Refresh the notebook's own Stats section.")
@json_option
def stats(period: str, write: bool, as_json: bool) -> None:
    """Show lessons learned, repeats, sessions and tokens over time."""
    from learnboard_tui.loop.stats import collect_stats, write_stats

    project = current_project()
    if write:
        summary = write_stats(project).summary
        if not as_json:
            say(summary)
            return
    figures = collect_stats(project)
    warn_of(figures.missing)
    if as_json:
        print_json(figures.to_json(period))
        return
    _print_counts(figures)
    if (rules := figures.rules) and rules.fired:
        say(f"Rules: {rules.denied:,} denied, {rules.reminded:,} reminded, {rules.went_ahead:,} went ahead")
    for pitfall in figures.pitfalls[:_PERIODS_SHOWN]:
        say(f"{one_line(pitfall.subject, 40)}: {pitfall.before} before, {pitfall.after} since told")
    _print_velocity(figures, period)
    if repeats := figures.repeats[period][-_PERIODS_SHOWN:]:
        say()
        counts = ((each.label, each.prompts, each.repeats, f"{each.rate:.1f}") for each in repeats)
        print_table((period, "prompts reflected on", "repeats", "per 100"), counts, empty="")
    if figures.total:
        say()
        rows = map(_activity_row, [*figures.activity[period][-_PERIODS_SHOWN:], figures.total])
        print_table((period, "sessions", "denials", "fixes that passed"), rows, empty="")
    _print_tokens(figures, period)


def _print_counts(figures: Stats) -> None:
    amounts = {
        "lesson": figures.lessons,
        "suggestion": figures.suggestions,
        "tool": figures.tools,
        "fact": figures.facts,
    }
    say(", ".join(counted(number, noun) for noun, number in amounts.items() if number is not None))
    say(
        f"Briefing: {figures.briefing_size:,} of {figures.briefing_budget:,} characters;"
        f" all memory holds {figures.memory_size:,}"
    )
    spreads = {
        "Confidence": figures.confidence,
        "Categories": figures.categories[:_PERIODS_SHOWN],
        "Suggestions": figures.statuses,
    }
    for title, spread in spreads.items():
        if shown := ", ".join(f"{one_line(name, 40)} {count:,}" for name, count in spread if count):
            say(f"{title}: {shown}")


def _print_velocity(figures: Stats, period: str) -> None:
    velocity = figures.velocity[period]
    if buckets := velocity.buckets[-_PERIODS_SHOWN:]:
        say(f"\nLessons per {period}")
        scale = min(_MAX_BAR / max(count for _, count in buckets), 1)
        for label, count in buckets:
            bar = "█" * max(round(count * scale), 1) if count else ""
            say(f"{label}  {count:>5,}  {bar}".rstrip())
    if velocity.undated:
        say(f"Undated: {counted(velocity.undated, 'lesson')}")


def _print_tokens(figures: Stats, period: str) -> None:
    from learnboard_tui.sessions.usage import total_of

    if tokens := figures.tokens[period]:
        say()
        shown = [*list(tokens.items())[-_PERIODS_SHOWN:], ("all", total_of([*tokens.values()]))]
        rows = ((label, *(f"{count:,}" for count in each)) for label, each in shown)
        print_table((period, "input tokens", "cache read", "cache write", "output"), rows, empty="")
    if (added := figures.added).kinds:
        kinds = ", ".join(f"{kind} {size:,}" for kind, size in added.kinds)
        sessions = counted(added.sessions, "session")
        say(f"\nlearnboard added {added.characters:,} characters to {sessions}: {kinds}")


def _activity_row(activity: Activity) -> tuple[object, ...]:
    judged = activity.fixes_passed + activity.fixes_failed
    rate = (
        "" if activity.fix_rate is None else f"{activity.fixes_passed} of {judged} ({activity.fix_rate:.0%})"
    )
    return activity.label, activity.sessions, activity.denials, rate
