"""How the `fact` commands show facts, imports and long work."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import click

from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.basics.text import age, ago, counted, one_line
from learnboard_tui.cli.common import print_table, say, warn
from learnboard_tui.memory.model import Event, Fact, ImportReport, Neighbour, Progress
from learnboard_tui.secrets import redact


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on a terminal's stderr. It shows only while work is under way, so idle work shows none."""
    bar = None

    def report(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and done < total and is_terminal(sys.stderr):
            bar = shown.enter_context(click.progressbar(length=100, label=label, file=sys.stderr))
        if bar is not None:
            bar.update(100 * done // total - bar.pos)
        if done >= total:
            shown.close()
            bar = None

    with ExitStack() as shown:
        yield report


def masked_fact(fact: Fact) -> Fact:
    """The fact without secrets that an earlier version stored, for the commands that agents run."""
    evidence = tuple(item._replace(text=redact(item.text)) for item in fact.evidence)
    tags = tuple(map(redact, fact.tags))
    return replace(fact, text=redact(fact.text), reason=redact(fact.reason), tags=tags, evidence=evidence)


def print_facts(facts: Sequence[Fact], empty: str) -> None:
    now = time.time()
    rows = (
        (each.id, each.state, f"{each.confidence:.0%}", age(now - each.confirmed), each.scope, each.text)
        for each in facts
    )
    print_table(("id", "status", "trust", "age", "scope", "fact"), rows, empty=empty)


def say_details(found: Fact, neighbours: Sequence[Neighbour], history: Sequence[Event]) -> None:
    now = time.time()
    status = f"{found.status}: {found.reason}".removesuffix(": ")
    say(f"{found.text}\n")
    for name, value in (
        ("id", found.id),
        ("status", found.reason if found.status == "superseded" else status),
        ("scope", found.scope),
        ("confidence", f"{found.confidence:.0%}, confirmed {ago(now - found.confirmed)}"),
        ("tags", ", ".join(found.tags)),
        *(("evidence", item.text) for item in found.evidence),
        *(("stale", phrase) for phrase in found.stale),
    ):
        if value:
            say(f"{name:<11}{one_line(value)}")
    say_neighbours(neighbours)
    say()
    rows = ((ago(now - event.at), event.author, f"{event.action} {event.detail}") for event in history)
    print_table(("when", "who", "what"), rows, empty="")


def say_neighbours(neighbours: Sequence[Neighbour]) -> None:
    for each in neighbours:
        state = "" if each.fact.status == "active" else f" ({each.fact.status})"
        say(f"  {each.relation} {each.fact.id}{state}: {one_line(each.fact.text, 200)}")


def say_report(report: ImportReport, *, preview: bool) -> None:
    if preview:
        for text in report.texts:
            say(f"+ {one_line(text, 200)}")
        if (more := report.new - len(report.texts)) > 0:
            say(f"  and {more:,} more")
    for line in report.skipped:
        warn(f"Left out {line}")
    verb = "Would import" if preview else "Imported"
    rest = f"{report.updated:,} updated, {report.known:,} already known"
    say(f"{verb} {counted(report.new, 'new fact')}; {rest}.")
    if report.elsewhere:
        say(
            f"Of other projects: {report.elsewhere:,}. If the export was made in this one,"
            " import it with `--scope project`."
        )
