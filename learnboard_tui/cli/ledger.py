"""`learnboard ledger`."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterable, Sequence

import click

from learnboard_tui.basics.decoding import text_of
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.basics.text import ago, counted, encodable, one_line
from learnboard_tui.cli.common import (
    answer,
    confirm_at_terminal,
    current_project,
    json_option,
    print_json,
    print_table,
    say,
    warn,
)
from learnboard_tui.errors import LearnboardError, NotFoundError
from learnboard_tui.ledger import records
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.records import Attempt

Row = tuple[object, ...]

_MAX_OUTPUT_BYTES = 32 << 20
_limit_option = click.option(
    "--limit", type=click.IntRange(1, 10**9), default=50, show_default=True, help="The most rows to show."
)
_output_option = click.option(
    "-o", "--output", type=click.Path(dir_okay=False), help="Write to this file instead of printing."
)


@click.group()
def ledger() -> None:
    """The fixes that agents tried, and their verdicts."""


@ledger.command()
@click.argument("file", required=False, type=click.Path())
@click.option("--by-error", is_flag=True, help="Group the failed attempts by their error.")
@click.option("--hits", is_flag=True, help="List denials, would-be denials and notes instead.")
@click.option("--blocking", is_flag=True, help="Only the attempts that would deny a repeat.")
@click.option("--search", default="", metavar="WORDS", help="Only rows that hold all these words.")
@_limit_option
@json_option
def show(
    file: str | None, by_error: bool, hits: bool, blocking: bool, search: str, limit: int, as_json: bool
) -> None:
    """List attempts, newest first: all, or those in a file or folder."""
    if (by_error and (hits or blocking or search)) or (hits and blocking):
        raise click.UsageError("--by-error goes with no other filter, and --hits only with --search.")
    source = _open()
    name = _in_project(source, file) if file else ""
    if by_error:
        walls = source.walls(file=name, limit=limit)
        headers: Sequence[str] = ("last", "fixes", "", "files", "error")
        _print(walls, as_json, headers, map(_wall_row, walls), "No fix has failed.")
    elif hits:
        found = source.hits(file=name, search=search, limit=limit)
        headers = ("when", "kind", "where", "why", "attempt", "error")
        _print(found, as_json, headers, map(_hit_row, found), "Nothing was denied or noted.")
    else:
        attempts = source.attempts(file=name, blocking=blocking, search=search, limit=limit)
        if file or blocking or search:
            empty = "No attempt matches."
        elif source.last_fired():
            empty = "No attempts yet; they appear when an agent edits and then runs a check."
        else:
            empty = "No attempts yet; `learnboard init` connects an agent."
        headers = ("id", "when", "verdict", "where", "error")
        _print(attempts, as_json, headers, map(_attempt_row, attempts), empty)
    _warn_of_damage(source)


@ledger.command()
@click.argument("file", type=click.Path())
@_limit_option
@json_option
def why(file: str, limit: int, as_json: bool) -> None:
    """Say what blocks edits to a file, and what used to. FILE may be an attempt's id."""
    source = _open()
    attempt, name = _target(source, file)
    if attempt:
        attempts = [source.attempt(attempt)]
    else:
        attempts = source.attempts(file=name, verdict="fail", limit=limit)
        attempts += source.attempts(file=name, verdict="retired", limit=limit - len(attempts))
    if as_json:
        print_json(records.as_json(attempts))
        return
    if not attempts:
        say(f"No fix has failed in {one_line(file)}, so nothing blocks an edit there.")
    for each in attempts:
        say(one_line(f"{each.id}: {_status(each)}, {_ago(each.time)}, in {each.where}"))
        details = {"check": each.command, "error": each.signature, "branch": each.branch}
        if denials := source.hits(attempt=each.id, kinds=("deny",), limit=None):
            details["denied"] = f"{counted(len(denials), 'time')}, last {_ago(denials[0].time)}"
        if receipt := each.retired:
            details["retired"] = f"{_ago(receipt.time)}: {receipt.why}"
        for label, value in details.items():
            if value:
                say(f"  {label + ':':9}{one_line(value)}")
        say("".join(f"    {line}\n" for line in each.diff.splitlines()))
    if any(each.blocks for each in attempts):
        say("`learnboard ledger unblock` lifts a block, given the file or the id.")


@ledger.command()
@json_option
def stats(as_json: bool) -> None:
    """Count attempts, denials and walls."""
    source = _open()
    counts, fired = source.counts()._asdict(), source.last_fired()
    facts = {"mode": source.project.settings.mode, **counts, "hook_faults": len(source.faults(None))}
    if as_json:
        print_json({**facts, "last_fired": fired})
        return
    names = {"warnings": "would-be denials", "walls": "standing walls"}
    for name, value in {**facts, "hook last fired": _ago(fired) if fired else "never"}.items():
        say(f"{names.get(name, name.replace('_', ' ')):18}{value}")
    _warn_of_damage(source)


@ledger.command()
@click.argument("file", type=click.Path())
@json_option
def unblock(file: str, as_json: bool) -> None:
    """Let the failed fixes in a file or folder be tried again. FILE may be an attempt's id.

    Asks for confirmation at a terminal.
    """
    source = _open()
    attempt, name = _target(source, file)
    if not (found := source.unblockable(attempt=attempt, file=name)):
        raise NotFoundError(
            f"Nothing is blocked by {file}; `learnboard ledger show --blocking` lists what is."
        )
    confirm_at_terminal(f"Allow {counted(len(found), 'failed fix', 'failed fixes')} to be tried again?")
    lifted = source.unblock(attempt=attempt, file=name)
    if as_json:
        print_json(records.as_json([source.attempt(each.id) for each in lifted]))
    else:
        say(f"Unblocked {counted(len(lifted), 'attempt')}.")


@ledger.command()
@click.option("--html", "as_html", is_flag=True, help="One self-contained HTML page instead of Markdown.")
@_output_option
@json_option
def report(as_html: bool, output: str | None, as_json: bool) -> None:
    """Write a report of walls, denials and dead ends."""
    from learnboard_tui.ledger.views.report import data, html_page, markdown

    if as_html and as_json:
        raise click.UsageError("Choose one of --html and --json.")
    source = _open()
    if as_json and output in (None, "-"):
        print_json(data(source))
    elif as_json:
        _deliver(source, json.dumps(data(source), indent=2).encode() + b"\n", output)
    else:
        _deliver(source, encodable(html_page(source) if as_html else markdown(source)).encode(), output)


@ledger.command()
@_output_option
@click.option(
    "--json", is_flag=True, expose_value=False, help="Changes nothing: an export is always JSON Lines."
)
def export(output: str | None) -> None:
    """Write the verdicts as JSON Lines, for `import` on another machine."""
    from learnboard_tui.ledger.exchange import export_import

    source = _open()
    _deliver(source, export_import.export(source), output)


@ledger.command("import")
@click.argument("path", required=False, type=click.Path(exists=True, allow_dash=True))
@json_option
def import_(path: str | None, as_json: bool) -> None:
    """Add verdicts from an export, or from RegressionLedger. Safe to repeat.

    PATH is a file, RegressionLedger's folder, or - for stdin; by default .regressionledger.
    """
    from learnboard_tui.ledger.exchange import export_import, regressionledger

    source = _open()
    theirs = os.path.join(source.project.root, regressionledger.FOLDER)
    if path == "-":
        result = export_import.import_stream(source, sys.stdin.buffer)
    elif path or os.path.isdir(theirs):
        result = export_import.import_path(source, path or theirs)
    else:
        raise LearnboardError("Name the file to import, or - for stdin.")
    for problem in result.skipped[:5]:
        warn(f"Skipped {problem}.")
    added = f"Imported {counted(result.attempts, 'attempt')} and {counted(result.hits, 'hit')}"
    others = f"{result.retired} retired, {result.known} already here, {len(result.skipped)} skipped"
    answer(as_json, result._asdict(), f"{added}; {others}.")


@ledger.command()
@json_option
def clear(as_json: bool) -> None:
    """Erase the whole ledger. Asks for confirmation at a terminal."""
    source = _open()
    if exists := os.path.lexists(source.log.path):
        confirm_at_terminal("Erase every attempt, denial and statistic in the ledger? This cannot be undone.")
        source.clear()
    answer(as_json, {"cleared": exists}, "The ledger is erased." if exists else "The ledger is empty.")


@ledger.command()
@click.option("--command", required=True, help="The command line that was run. It is not run again.")
@click.option("--exit-code", type=int, help="Its exit code, if known.")
@json_option
def explain(command: str, exit_code: int | None, as_json: bool) -> None:
    """Show how a run would be judged, given its output on stdin. Records nothing.

    \b
    pytest 2>&1 | learnboard ledger explain --command pytest --exit-code 1
    """
    from learnboard_tui.ledger.runs.judge import judge_run

    if is_terminal(sys.stdin):
        raise LearnboardError(
            "Give the command's output on stdin, as in `... --command pytest < output.txt`."
        )
    output = sys.stdin.buffer.read(_MAX_OUTPUT_BYTES + 1)
    if len(output) > _MAX_OUTPUT_BYTES:
        raise LearnboardError("The output is over 32 MB, which the hook would not judge; give only its end.")
    run = judge_run(command, exit_code, text_of(output), current_project().settings.checks)
    names = ("verdict", "toolchain", "kind", "signature", "wall", "failures", "tests_run")
    facts = {name: getattr(run, name) for name in names}
    if as_json:
        print_json(facts)
        return
    for name, value in facts.items():
        if value not in ("", None):
            say(f"{name.replace('_', ' '):11}{one_line(str(value))}")
    if not run.kind:
        say("This is no known test, build or lint command; the `checks` setting can name it as one.")
    elif run.verdict == "none":
        say("The output and exit code do not show whether the code is right, so no fix would be judged.")


def _open() -> Ledger:
    return click.get_current_context().with_resource(Ledger(current_project()))


def _in_project(source: Ledger, file: str) -> str:
    """A path as typed here; or as `show` prints it, from the project's root."""
    root = source.project.root
    typed = os.path.abspath(file)
    if not os.path.lexists(typed) and source.attempts(file=file, limit=1):
        return file
    return "." if os.path.realpath(typed) == root else typed


def _target(source: Ledger, typed: str) -> tuple[str, str]:
    """The attempt's id, or else the file, that an argument names."""
    if not os.path.lexists(typed) and len(typed) >= 4:
        try:
            return source.attempt(typed).id, ""
        except NotFoundError:
            pass
    return "", _in_project(source, typed)


def _wall_row(wall: records.Wall) -> Row:
    return _ago(wall.time), wall.tries, "wall" if wall.standing else "", ", ".join(wall.files), wall.signature


def _hit_row(hit: records.Hit) -> Row:
    kind = _labelled(hit.kind, hit.imported or (hit.cause.imported if hit.cause else ""))
    cause = (hit.cause.id, hit.cause.signature) if hit.cause else ("", "")
    return _ago(hit.time), kind, one_line(hit.where, 50), hit.why, *cause


def _attempt_row(attempt: Attempt) -> Row:
    return attempt.id, _ago(attempt.time), _status(attempt), one_line(attempt.where, 50), attempt.signature


def _print(data: object, as_json: bool, headers: Sequence[str], rows: Iterable[Row], empty: str) -> None:
    if as_json:
        print_json(records.as_json(data))
    else:
        print_table(headers, rows, empty=empty)


def _deliver(source: Ledger, data: bytes, output: str | None) -> None:
    if output is None or output == "-":
        click.echo(data, nl=False)
    elif os.path.realpath(output) == os.path.realpath(source.log.path):
        raise LearnboardError(f"{output} is the ledger itself; name another file.")
    elif not os.path.isdir(folder := os.path.dirname(os.path.abspath(output))):
        raise LearnboardError(f"There is no folder {folder}; create it, or name another file.")
    else:
        write_atomic(output, data)
        say(f"Wrote {output}")


def _warn_of_damage(source: Ledger) -> None:
    if skipped := source.skipped_lines(4):
        lines = ", ".join(f"{each.line} ({each.reason})" for each in skipped[:3])
        warn(f"Skipped in {source.log.path}: line {lines}{' and more' if len(skipped) > 3 else ''}.")
    for problem in source.problems:
        warn(problem)


def _status(attempt: Attempt) -> str:
    return _labelled("fail, blocks" if attempt.blocks else attempt.status, attempt.imported)


def _labelled(word: str, imported: str) -> str:
    return f"{word} (imported from {one_line(imported, 24)})" if imported else word


def _ago(moment: float) -> str:
    return ago(time.time() - moment)
