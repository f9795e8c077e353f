"""`learnboard learn`, with which `init` ends too."""

from __future__ import annotations

from contextlib import suppress

import click

from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.cli.common import current_project, json_option, print_json, say, warn
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.learn.findings import Findings

_SHOWN_BY_INIT = 5
_SHOWN = 20


@click.command()
@json_option
def learn(as_json: bool) -> None:
    """Learn from this project's history and rule files, and say what was found.

    Past sessions give pitfalls. The notebook, CLAUDE.md, AGENTS.md, Cursor's rules and Claude Code's memory
    give rules, which wait in review. Running it again adds nothing twice.
    """
    from learnboard_tui.learn.findings import learn_project

    project = current_project()
    findings = learn_project(project)
    if as_json:
        print_json(findings.to_json())
    else:
        _show(findings, _SHOWN)
        offer_reflect(project)
    for problem in findings.problems:
        warn(problem)


def learn_after_init(project: Project, *, quiet: bool) -> dict[str, object] | None:
    """A quick `learn`, and its JSON form. The project is set up by now, so a failure is only a warning."""
    from learnboard_tui.learn.findings import learn_project

    try:
        findings = learn_project(project, quick=True)
    except (LearnboardError, OSError) as error:
        warn(f"Nothing was learned from the past: {explain(error)}")
        return None
    if not quiet:
        say()
        _show(findings, _SHOWN_BY_INIT)
    for problem in findings.problems:
        warn(problem)
    return findings.to_json()


def offer_reflect(project: Project) -> None:
    from learnboard_tui.learn.reflect.offer import invitation
    from learnboard_tui.learn.reflect.reading import backlog

    # If the sessions cannot be read, that is among the findings' problems.
    with suppress(LearnboardError, OSError):
        if (size := backlog(project)).prompts:
            say(f"\n{invitation(size)}")


def _show(findings: Findings, most: int) -> None:
    read = [counted(findings.history.sessions, "past session")] if findings.reads_history else []
    say(one_line(f"Read {', '.join([*read, *findings.files]) or 'nothing'}."))
    if not findings.reads_history:
        say("Past sessions were skipped, as `history` is false or the project is off.")
    elif not findings.is_complete:
        say("There are more sessions; `learnboard learn` reads them all.")
    say("\nWhat agents get wrong here, most costly first:" if findings.pitfalls else "No pitfalls so far.")
    for each in findings.pitfalls[:most]:
        say(f"  {each.id}  {each.text}\n{'':12}{each.tally}, such as {one_line(each.sessions[0])}")
    if more := len(findings.pitfalls[most:]):
        say(f"  and {more} more: `learnboard pitfall list`")
    if findings.commands:
        say("\nCommands that work here:")
    for command in findings.commands:
        say(f"  {command.kind:<9}  {command.command}  (passed in {counted(command.sessions, 'session')})")
    if findings.proposals:
        say(f"\nProposed rules that wait for you in the board's review ({findings.proposed} new):")
    for proposal in findings.proposals[:most]:
        say(
            f"  {one_line(proposal.text, 100)}\n    {one_line(f'{proposal.trigger}, from {proposal.source}')}"
        )
    if more := len(findings.proposals[most:]):
        say(f"  and {more} more")
