"""`learnboard brief` and `search`, which span the memories."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from learnboard_tui.cli.common import current_project, json_option, print_json, print_table, say, warn

if TYPE_CHECKING:
    from learnboard_tui.loop.context.sources import Missing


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


def warn_of(missing: Iterable[Missing]) -> None:
    for gap in missing:
        warn(str(gap))
