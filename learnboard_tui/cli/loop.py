"""`learnboard brief`, `review`, `search` and `stats`: the commands that span the memories."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.cli.common import answer, current_project, json_option, print_json, print_table, say, warn
from learnboard_tui.errors import LearnboardError, NotFoundError
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.loop.context.sources import Missing
    from learnboard_tui.loop.review import Item
    from learnboard_tui.loop.stats import Activity, Stats
_PERIODS_SHOWN = 12
_MAX_BAR = 40


@click.command()
@click.option(
    "--write",
    "files",
    multiple=True,
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Keep the briefing in a marked block of this file, such as AGENTS.md. May be repeated.",
)
@click.option("--budget", type=click.IntRange(1000, 10000), help="Characters, in place of brief_budget.")
@json_option
def brief(files: tuple[str, ...], budget: int | None, as_json: bool) -> None:
    """Print what an agent is told when a session starts."""
    from learnboard_tui.loop.briefing import build_briefing

    project = current_project()
    if project.settings.database_url:
        from learnboard_tui.loop.context.sources import opened

        with opened(project, None) as facts:
            briefing = build_briefing(project, facts=facts, budget=budget, committed=bool(files))
    else:
        briefing = build_briefing(project, budget=budget, committed=bool(files))
    warn_of(briefing.missing)
    written = {}
    for file in files:
        from learnboard_tui.loop.block import unread_warnings, write_block

        written[file] = write_block(project, file, briefing.text)
        for warning in unread_warnings(project, file):
            warn(f"The block ends too far down. {warning}")
        if not as_json:
            say(f"Wrote the briefing into {file}." if written[file] else f"{file} is up to date.")
    if as_json:
        print_json(briefing.to_json() | ({"changed": written} if files else {}))
    elif not files:
        say(briefing.text)


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice(["lesson", "suggestion", "tool", "fact", "attempt", "session"]),
    help="Only this kind; an attempt is a row of the ledger. May be repeated.",
)
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="The most results.")
@click.option("--all-projects", is_flag=True, help="Search every project that you work in.")
@json_option
def search(
    query: tuple[str, ...], kinds: tuple[str, ...], limit: int, all_projects: bool, as_json: bool
) -> None:
    """Search lessons, suggestions, tools, facts, the ledger and past sessions at once.

    Words may come in any order, with typos. To search facts by meaning, use `fact search`.
    """
    from learnboard_tui.loop.search import KINDS, Finder
    from learnboard_tui.overview.search import AllProjects
    from learnboard_tui.secrets import redact

    finder = (AllProjects if all_projects else Finder)(current_project())
    warn_of(finder.missing)
    # Agents run this too, and a person may have typed a secret into the notebook.
    hits = [
        hit._replace(text=redact(hit.text)) for hit in finder.search(" ".join(query), limit, kinds or KINDS)
    ]
    if as_json:
        print_json([hit._asdict() for hit in hits])
    else:
        columns = ("project", "kind", "id", "text") if all_projects else ("kind", "id", "text")
        rows = ([getattr(hit, name) for name in columns] for hit in hits)
        print_table(columns, rows, empty="Nothing has all of those words; try fewer.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def review(context: click.Context, as_json: bool) -> None:
    """Settle proposed rules, drafts, and look-alike, conflicting or stale entries.

    At a terminal it shows one item at a time and takes one key for each. Elsewhere it lists them.
    """
    if context.invoked_subcommand is not None:
        return
    if as_json or not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        context.invoke(list_items, as_json=as_json)
    else:
        _step_through(current_project())


@review.command("list")
@json_option
def list_items(as_json: bool) -> None:
    """List what waits, each with its key and choices."""
    items = _waiting(current_project())
    if as_json:
        print_json([item.to_json() for item in items])
        return
    for item in items:
        _show(item)
        say(f"  choices: {', '.join(choice.id for choice in item.choices)}\n")
    ending = "; `learnboard review settle KEY CHOICE` settles one."
    say(f"{counted(len(items), 'item')} to review{ending}" if items else "Nothing to review.")


@review.command("settle")
@click.argument("key")
@click.argument("choice")
@json_option
def settle_item(key: str, choice: str, as_json: bool) -> None:
    """Settle the item KEY with one of its choices, such as keep-first or merge."""
    project = current_project()
    found = [item for item in _waiting(project) if item.key == key]
    if not found:
        raise NotFoundError(f"No item with the key {key!r} waits; `learnboard review list` shows the keys.")
    _report(_settle(project, found[0], choice), as_json)


@review.command("undo")
@json_option
def undo_item(as_json: bool) -> None:
    """Take back the last decision made with this command; again for the one before."""
    from learnboard_tui.loop.decisions.undo_history import undo_last

    _report(undo_last(current_project()).summary, as_json)


def warn_of(missing: Iterable[Missing]) -> None:
    for gap in missing:
        warn(str(gap))


def _waiting(project: Project) -> tuple[Item, ...]:
    from learnboard_tui.loop.review import review_items

    found = review_items(project)
    warn_of(found.missing)
    return found.items


def _settle(project: Project, item: Item, choice: str) -> str:
    from learnboard_tui.loop.decisions.undo_history import keep_for_undo
    from learnboard_tui.loop.settling import settle

    outcome = settle(project, item, choice)
    try:
        keep_for_undo(project, outcome)
    except OSError as error:
        warn(f"This is done, but `review undo` will not know of it: {error.strerror}.")
    return outcome.summary


def _report(summary: str, as_json: bool) -> None:
    answer(as_json, {"summary": summary}, one_line(summary))


def _show(item: Item) -> None:
    say(f"{item.key}  {item.kind}: {one_line(item.reason)}")
    for number, side in enumerate(item.sides, 1):
        place = f"{number}. " if len(item.sides) > 1 else ""
        details = f" ({', '.join(side.details)})" if side.details else ""
        say("  " + one_line(f"{place}{side.kind} {side.id}{details}"))
        say(f"     {one_line(side.text, 2000)}")


def _step_through(project: Project) -> None:
    from learnboard_tui.loop.decisions.undo_history import undo_last

    skipped: set[str] = set()
    items = _waiting(project)
    while item := next((each for each in items if each.key not in skipped), None):
        _show(item)
        choices = {choice.key: choice for choice in item.choices}
        offered = "  ".join(f"[{key}] {each.label}" for key, each in choices.items())
        say(f"{offered}  [s] Skip  [u] Undo  [q] Quit")
        while (key := click.getchar().lower()) not in (*choices, "s", "u", "q", "\x1b"):
            pass
        if key in ("q", "\x1b"):
            return
        if key == "s":
            skipped.add(item.key)
            say()
            continue
        try:
            summary = undo_last(project).summary if key == "u" else _settle(project, item, choices[key].id)
            say(f"{one_line(summary)}\n")
        except LearnboardError as error:
            warn(str(error))
        items = _waiting(project)
    left = f"{counted(len(skipped), 'item')} skipped." if skipped else "Nothing to review."
    say(f"{left} `learnboard review undo` takes back the last decision.")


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
    """Show how fast the project learns, and how its sessions and fixes went."""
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
    if figures.total:
        say()
        rows = map(_activity_row, [*figures.activity[period][-_PERIODS_SHOWN:], figures.total])
        print_table((period, "sessions", "denials", "fixes that passed"), rows, empty="")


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


def _activity_row(activity: Activity) -> tuple[object, ...]:
    judged = activity.fixes_passed + activity.fixes_failed
    rate = (
        "" if activity.fix_rate is None else f"{activity.fixes_passed} of {judged} ({activity.fix_rate:.0%})"
    )
    return activity.label, activity.sessions, activity.denials, rate
