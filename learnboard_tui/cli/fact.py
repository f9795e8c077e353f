"""`learnboard fact`."""

from __future__ import annotations

import io
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Literal

import click

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.cli.common import (
    answer,
    confirm_at_terminal,
    current_project,
    json_option,
    print_json,
    say,
    warn,
)
from learnboard_tui.cli.fact_output import (
    masked_fact,
    print_facts,
    progress_bar,
    say_details,
    say_neighbours,
    say_report,
)
from learnboard_tui.errors import LearnboardError
from learnboard_tui.memory.embedding.runtime import is_installed
from learnboard_tui.memory.model import Change, EdgeKind, Status
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.memory.facts import Facts

_SCOPES = "global, user, project, or a path in the project"
_id_argument = click.argument("fact_id", metavar="ID")
_yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first at a terminal.")
_offline_option = click.option("--no-model", is_flag=True, help="Go by keywords only, and load no model.")


@click.group()
def fact() -> None:
    """Facts: claims that get confirmed, invalidated and superseded.

    An ID may be cut to its first four characters or more.
    """


@fact.command()
@click.argument("text")
@click.option("--scope", help=f"Where it holds: {_SCOPES}.  [default: project]")
@click.option("--supersedes", metavar="ID", help="The fact that this one replaces.")
@click.option("--tag", "tags", multiple=True, help="A tag; repeat for more.")
@click.option("--evidence", multiple=True, help="A file or command that shows it; repeat for more.")
@_offline_option
@json_option
def remember(
    text: str,
    scope: str | None,
    supersedes: str | None,
    tags: tuple[str, ...],
    evidence: tuple[str, ...],
    no_model: bool,
    as_json: bool,
) -> None:
    """Store a fact, and show the facts most like it. If TEXT is already known, confirm it."""
    with _open(use_model=not no_model) as facts:
        paths = [_from_root(item) for item in evidence]
        done = facts.remember(text, scope=_scope(scope), tags=tags, evidence=paths, supersedes=supersedes)
    done = replace(done, related=tuple(replace(each, fact=masked_fact(each.fact)) for each in done.related))
    if done.notice:
        warn(_without_vectors("Its vector", done.notice))
    if as_json:
        print_json(done.to_json())
    else:
        say(done.change.summary)
        say_neighbours(done.related)


@fact.command()
@click.argument("query")
@click.option("--scope", help=f"Search from here upward only: {_SCOPES}.")
@click.option("--limit", type=int, default=5, show_default=True, help="The most facts to show.")
@_offline_option
@json_option
def search(query: str, scope: str | None, limit: int, no_model: bool, as_json: bool) -> None:
    """Find active facts by keywords and meaning."""
    with _open(use_model=not no_model) as facts:
        result = facts.search(query, scope=_scope(scope), limit=limit)
        if result.notice and not result.keyword_only and _embed_if_possible(facts):
            result = facts.search(query, scope=_scope(scope), limit=limit)
    if result.notice and not no_model:
        warn(result.notice)
    hits = [replace(hit, fact=masked_fact(hit.fact)) for hit in result.hits]
    if as_json:
        print_json([hit.to_json() for hit in hits])
    else:
        print_facts([hit.fact for hit in hits], "No fact is relevant.")


@fact.command("list")
@click.option(
    "--status",
    type=click.Choice(["active", "invalidated", "superseded", "all"]),
    default="active",
    show_default=True,
    help="Which facts to list.",
)
@click.option("--scope", help=f"Only this scope and the paths below it: {_SCOPES}.")
@click.option("--tag", help="Only facts with this tag.")
@click.option("--stale", is_flag=True, help="Only facts whose evidence has changed, or whose file is gone.")
@click.option("--all-projects", is_flag=True, help="Other projects' facts too.")
@click.option("--limit", type=click.IntRange(min=1), help="The most facts to show.")
@json_option
def list_(
    status: Status | Literal["all"],
    scope: str | None,
    tag: str | None,
    stale: bool,
    all_projects: bool,
    limit: int | None,
    as_json: bool,
) -> None:
    """List facts, the last confirmed first."""
    with _open() as facts:
        found = facts.list(
            status=None if status == "all" else status,
            scope=_scope(scope),
            tag=tag,
            all_projects=all_projects,
            limit=None if stale else limit,
        )
    found = [each for each in found if each.stale or not stale][:limit]
    if as_json:
        print_json([each.to_json() for each in found])
    else:
        print_facts(found, "No facts here. Add one with `learnboard fact remember TEXT`.")


@fact.command()
@_id_argument
@json_option
def show(fact_id: str, as_json: bool) -> None:
    """Show a fact with its evidence, neighbours and history."""
    with _open() as facts:
        found = facts.get(fact_id)
        neighbours, history = facts.neighbours(found.id), facts.history(found.id)
    if as_json:
        related = [each.to_json() for each in neighbours]
        print_json({**found.to_json(), "related": related, "history": [each.to_json() for each in history]})
        return
    say_details(found, neighbours, history)


@fact.command()
@_id_argument
@json_option
def confirm(fact_id: str, as_json: bool) -> None:
    """Say that a fact still holds: its confidence rises, and it is no longer stale."""
    _change(lambda facts: facts.confirm(fact_id), as_json)


@fact.command()
@_id_argument
@click.option("--reason", required=True, help="Why it is wrong.")
@json_option
def invalidate(fact_id: str, reason: str, as_json: bool) -> None:
    """Say that a fact is wrong, so that it is no longer recalled."""
    _change(lambda facts: facts.invalidate(fact_id, reason), as_json)


@fact.command()
@_id_argument
@json_option
def restore(fact_id: str, as_json: bool) -> None:
    """Make an invalidated or superseded fact active again."""
    _change(lambda facts: facts.restore(fact_id), as_json)


@fact.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--type",
    "kind",
    type=click.Choice(["related", "conflicts", "supersedes"]),
    default="related",
    show_default=True,
    help="With supersedes, A retires B.",
)
@json_option
def link(first: str, second: str, kind: EdgeKind, as_json: bool) -> None:
    """Link two facts. Linking a pair as related also takes it off the review list."""
    _change(lambda facts: facts.link(first, second, kind), as_json)


@fact.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@json_option
def unlink(first: str, second: str, as_json: bool) -> None:
    """Remove the link between two facts."""
    _change(lambda facts: facts.unlink(first, second), as_json)


@fact.command()
@click.argument("keep")
@click.argument("drop")
@json_option
def merge(keep: str, drop: str, as_json: bool) -> None:
    """Make one of two facts that say the same: KEEP gains the tags, evidence and links of DROP."""
    _change(lambda facts: facts.merge(keep, drop), as_json)


@fact.command()
@_id_argument
@_yes_option
@json_option
def forget(fact_id: str, yes: bool, as_json: bool) -> None:
    """Erase a fact for good, with its history. To keep the history, invalidate it instead."""
    with _open() as facts:
        found = facts.get(fact_id)
        if is_terminal(sys.stdin) and not yes:
            confirm_at_terminal(f"Erase “{one_line(found.text, 80)}” for good?")
        change = facts.forget(found.id)
    answer(as_json, {"id": found.id, "status": "forgotten"}, change.summary)


@fact.command()
@json_option
def embed(as_json: bool) -> None:
    """Fetch the model, and give a vector to each fact that lacks one. Run it after changing `model`."""
    with _open() as facts, progress_bar("Embedding facts") as progress:
        facts.load_model()
        count = facts.reembed(progress)
    summary = f"Embedded {counted(count, 'fact')}." if count else "Every fact has its vector."
    answer(as_json, {"embedded": count}, summary)


@fact.command()
@click.argument("file", type=click.Path(dir_okay=False), required=False)
@click.option("--project", "only_project", is_flag=True, help="Only this project's scope.")
@json_option
def export(file: str | None, only_project: bool, as_json: bool) -> None:
    """Write all facts with their history and edges, as JSON Lines, to FILE or standard output."""
    content = io.BytesIO()
    with _open() as facts:
        count = facts.export(content, all_projects=not only_project)
    if file not in (None, "-"):
        write_atomic(str(file), content.getvalue())
        answer(as_json, {"exported": count, "file": file}, f"Exported {counted(count, 'fact')} to {file}")
    elif as_json:
        click.echo(b"[\n" + b",\n".join(content.getvalue().splitlines()) + b"\n]")
    else:
        click.echo(content.getvalue(), nl=False)


@fact.command("import")
@click.argument("path", default="-")
@click.option(
    "--scope", help="The scope for Markdown. For an export, `project` brings its project's facts here."
)
@click.option("--preview", "--dry-run", is_flag=True, help="Show what would be stored, and store nothing.")
@_yes_option
@_offline_option
@json_option
def import_(path: str, scope: str | None, preview: bool, yes: bool, no_model: bool, as_json: bool) -> None:
    """Read an export, Markdown such as CLAUDE.md, or a Claude Code auto-memory folder.

    It is safe to repeat. At a terminal it shows a preview and asks first. Without PATH it reads
    standard input.
    """
    with _open() as facts, _as_file(path) as source:
        asks = is_terminal(sys.stdin) and not (yes or preview or as_json)
        report = facts.import_path(source, scope=_scope(scope), preview=preview or asks)
        if asks and report.new + report.updated:
            say_report(report, preview=True)
            confirm_at_terminal("Import these?")
            report = facts.import_path(source, scope=_scope(scope))
        if as_json:
            print_json({**asdict(report), "preview": preview})
        else:
            say_report(report, preview=preview)
        if not (preview or no_model):
            _embed_if_possible(facts)


@contextmanager
def _open(use_model: bool = True) -> Iterator[Facts]:
    from learnboard_tui.memory.facts import Facts

    with (
        progress_bar("Fetching the model") as progress,
        Facts(current_project(), use_model=use_model, on_download=progress) as facts,
    ):
        yield facts
        if facts.is_remote:
            with suppress(LearnboardError):
                facts.refresh_mirror()


def _change(operation: Callable[[Facts], Change], as_json: bool) -> None:
    with _open() as facts:
        change = operation(facts)
        if as_json:
            print_json(facts.get(change.fact_id).to_json())
        else:
            say(change.summary)


def _embed_if_possible(facts: Facts) -> bool:
    try:
        with progress_bar("Embedding facts") as progress:
            facts.reembed(progress)
    except LearnboardError as error:
        warn(_without_vectors("Vectors", str(error)))
        return False
    return True


def _without_vectors(what: str, reason: str) -> str:
    promise = f"{what} will be added later." if is_installed() else "Saved for keyword search."
    return f"{promise} {reason}"


def _scope(scope: str | None) -> str | None:
    return scope if scope in (None, "global", "user", "project") else _from_root(str(scope))


def _from_root(text: str) -> str:
    """Evidence as it is stored: a path typed from the working directory becomes one from the root."""
    root = Project.find().root
    name, colon, place = text.partition(":")
    if os.path.isabs(text) or not os.path.exists(name):
        return text
    if not os.path.samefile(".", root):
        name = os.path.relpath(os.path.join(os.path.realpath("."), name), root)
    return name.replace(os.sep, "/") + colon + place


@contextmanager
def _as_file(path: str) -> Iterator[str]:
    """A path to import. Standard input is saved to a file, as an import reads it twice."""
    if path != "-":
        yield path
        return
    if is_terminal(sys.stdin):
        raise click.UsageError("Name a file or folder to import.")
    from learnboard_tui.memory.exchange.import_path import require_importable

    with tempfile.TemporaryDirectory() as folder:
        with open(os.path.join(folder, "stdin"), "wb") as file:
            while chunk := sys.stdin.buffer.read(1 << 20):
                require_importable(file.tell() + len(chunk))
                file.write(chunk)
        yield file.name
