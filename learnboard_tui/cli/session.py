"""`learnboard session`."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING

import click

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.basics.text import counted, one_line, short_id
from learnboard_tui.cli.common import (
    answer,
    collect_seldom,
    current_project,
    json_bytes,
    json_option,
    print_json,
    print_table,
    say,
    warn,
)
from learnboard_tui.errors import LearnboardError, NotFoundError, UsageError
from learnboard_tui.sessions.records import VERDICT_WORDS, Session
from learnboard_tui.sessions.steps import PROMPT, TOLD, Step

if TYPE_CHECKING:
    from learnboard_tui.sessions.store import Sessions

_all_projects = click.option(
    "--all-projects", is_flag=True, help="Those of every project, not just this one."
)
_automated = click.option("--automated", is_flag=True, help="Also those that a script or a reviewer ran.")
_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_LINES_SHOWN = 12
_SEARCH_WAIT_SECONDS = 10


@click.group()
def session() -> None:
    """Past and running agent sessions."""
    collect_seldom()


def _moment(_context: click.Context, _option: click.Parameter, text: str | None) -> float:
    if text is None:
        return 0
    try:
        if text[-1:] in _SECONDS and text[:-1].isdecimal():
            return time.time() - int(text[:-1]) * _SECONDS[text[-1]]
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise click.BadParameter(
            "give an age such as 30m, 12h, 7d or 2w, or a date such as 2026-03-04."
        ) from None


@session.command("list")
@_all_projects
@_automated
@click.option("--since", metavar="WHEN", callback=_moment, help="Active since an age, such as 7d, or a date.")
@click.option("--file", "path", metavar="PATH", help="Those that edited this file, or one in this folder.")
@json_option
def list_sessions(all_projects: bool, automated: bool, since: float, path: str | None, as_json: bool) -> None:
    """List sessions, newest first."""
    sessions = _refreshed(all_projects)
    # A program can tell them apart by `automated`.
    found = [each for each in sessions.list(automated=automated or as_json) if each.ended >= since]
    if path:
        editors = sessions.editors_of(path)
        found = [each for each in found if each.id in editors]
    if as_json:
        print_json([each.to_json() for each in found])
        return
    rows = (
        (*_names(each), one_line(each.branch, 20), each.prompts, each.commands, each.edits, _title(each))
        for each in found
    )
    headers = ("id", "started", "client", "branch", "prompts", "commands", "edits", "title")
    print_table(headers, rows, empty="No sessions.")


@session.command()
@click.argument("session_id", metavar="ID")
@click.option("--full", is_flag=True, help="Do not shorten replies, outputs and diffs.")
@json_option
def show(session_id: str, full: bool, as_json: bool) -> None:
    """Show a session's summary and timeline, with what learnboard told the agent."""
    from learnboard_tui.sessions.handoff import overview

    sessions, found = _named(session_id)
    summary = sessions.summary(found)
    found = summary.session
    steps = sessions.whole_timeline(found)
    subagents = sessions.list(found.id)
    if as_json:
        others = [each.to_json() for each in subagents]
        _print_with_timeline({**found.to_json(), "subagent_sessions": others}, steps)
        return
    say(" ".join([found.id, *_names(found)[1:], one_line(found.branch)]).rstrip())
    for line in overview(summary):
        say(line)
    if found.gone:
        say("Its transcript is gone, with the outputs and diffs.")
    else:
        say(f"Resume: {found.resume_command}")
    for each in subagents:
        say(f"Subagent {each.id}: {one_line(each.title, 80)}")
    if found.skipped:
        say(f"Skipped {counted(found.skipped, 'unreadable line')}.")
    for step in steps:
        _print_step(step, full)


@session.command()
@click.argument("session_id", metavar="ID")
@click.option("--with", "client", type=click.Choice(list(PROFILES)), help="Open this client on it.")
@json_option
@click.pass_context
def handoff(context: click.Context, session_id: str, client: str | None, as_json: bool) -> None:
    """Say where a session's work stands, for the agent that takes it over."""
    from learnboard_tui.sessions import handoff as handing

    if client and as_json:
        raise UsageError("--with opens a client; it takes no --json.")
    sessions, found = _named(session_id)
    text = handing.handoff(sessions, found)
    if not client:
        answer(as_json, {"id": found.id, "text": text}, text)
        return
    from learnboard_tui.basics.client_opening import open_client, opening_command

    prompt, folder = handing.opening_prompt(text), handing.folder_of(found)
    opening_command(client, prompt)  # A missing client is named before any question.
    say(f"{text}\n\n{handing.disclosure(client)}")
    if is_terminal(sys.stdin) and not click.confirm(f"Open it in {one_line(folder)}?", default=True):
        raise LearnboardError("Nothing was sent.")
    context.exit(open_client(client, prompt, folder))


@session.command()
@click.argument("query", nargs=-1, required=True)
@_all_projects
@_automated
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="The most to show.")
@json_option
def search(query: tuple[str, ...], all_projects: bool, automated: bool, limit: int, as_json: bool) -> None:
    """Find sessions by their names, prompts, replies, commands, paths and errors."""
    sessions = _refreshed(all_projects, _SEARCH_WAIT_SECONDS)
    matches = sessions.search(" ".join(query), limit, automated=automated)
    if as_json:
        print_json([each.to_json() for each in matches])
        return
    rows = ((*_names(each.session), each.kind, each.remarked) for each in matches)
    print_table(("id", "started", "client", "in", "passage"), rows, empty="No session matches.")


@session.command()
@click.argument("session_id", metavar="ID")
@json_option
def forget(session_id: str, as_json: bool) -> None:
    """Never read or show a session again. The client's own transcript stays."""
    from learnboard_tui.masking.purge import forget_session

    sessions, found = _named(session_id)
    forget_session(sessions, found)
    if as_json:
        print_json({"id": found.id, "path": found.to_json()["path"]})
    elif found.gone:
        say(f"Forgot session {found.id}.")
    else:
        say(f"Forgot session {found.id}. The client still has it in {found.path}")


def _refreshed(all_projects: bool, seconds: float | None = None) -> Sessions:
    from learnboard_tui.sessions.scope import why_unread
    from learnboard_tui.sessions.store import Sessions

    sessions = Sessions(current_project(), all_projects=all_projects)
    if reason := why_unread(sessions.project):
        warn(reason)
    shown_after = time.monotonic() + 0.5

    def progress(done: int, total: int) -> None:
        if time.monotonic() > shown_after:
            line = f"Reading sessions: {done / total:4.0%}\r" if done < total else "\x1b[K"
            click.echo(line, nl=False, err=True)

    sessions.refresh(progress if is_terminal(sys.stderr) else None, seconds=seconds)
    for problem in sessions.problems:
        warn(problem)
    if not sessions.complete:
        warn("Older sessions are not read yet; `learnboard session list` reads the rest.")
    return sessions


def _named(session_id: str) -> tuple[Sessions, Session]:
    """The session with an id: in this project, or else in one that `--all-projects` has read."""
    from learnboard_tui.sessions.store import Sessions

    sessions = _refreshed(False)
    try:
        return sessions, sessions.get(session_id)
    except NotFoundError:
        sessions = Sessions(sessions.project, all_projects=True)
        return sessions, sessions.get(session_id)


def _names(found: Session) -> tuple[str, str, str]:
    return short_id(found.id), time.strftime("%Y-%m-%d %H:%M", time.localtime(found.started)), found.client


def _title(found: Session) -> str:
    return found.title if found.state == "ended" else f"({found.state}) {found.title}"


def _print_with_timeline(about: dict[str, object], steps: Iterable[Step]) -> None:
    """Print JSON a step at a time, since a timeline may not fit in memory."""
    start, _, end = json_bytes({**about, "timeline": []}).rpartition(b"]")
    click.echo(start, nl=False)
    for number, step in enumerate(steps):
        separator = b",\n" if number else b"\n"
        click.echo((separator + json_bytes(_step_json(step))).replace(b"\n", b"\n    "), nl=False)
    click.echo(b"\n  ]" + end)


def _step_json(step: Step) -> dict[str, object]:
    fields = {name: value for name, value in vars(step).items() if name != "run"}
    return fields | {"verdict": VERDICT_WORDS.get(step.verdict, step.verdict)}


def _print_step(step: Step, full: bool) -> None:
    notes = (
        step.agent and f"subagent {step.agent}",
        step.event,
        step.exit_code and f"exit {step.exit_code}",
        step.verdict and f"check {VERDICT_WORDS.get(step.verdict, step.verdict)}",
        step.pending and "no result",
    )
    clock = time.strftime("%H:%M:%S", time.localtime(step.time))
    say("\n" + "  ".join(map(str, filter(None, (clock, step.kind, step.path, *notes)))))
    for text, indent in ((step.text, "  "), (step.diff or step.output, "    "), (step.error, "  ! ")):
        lines = text.splitlines()
        if not full and step.kind not in (PROMPT, TOLD) and len(lines) > _LINES_SHOWN + 1:
            lines[_LINES_SHOWN // 2 : -_LINES_SHOWN // 2] = [f"… {len(lines) - _LINES_SHOWN:,} more lines"]
        if lines:
            say("\n".join(indent + line for line in lines))
