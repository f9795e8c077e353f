"""`learnboard mask`."""

from __future__ import annotations

import click

from learnboard_tui.basics.text import counted
from learnboard_tui.cli.common import current_project, json_option, print_json, say, warn
from learnboard_tui.errors import LearnboardError


@click.command()
@click.option("--apply", is_flag=True, help="Mask them. This cannot be undone.")
@json_option
def mask(apply: bool, as_json: bool) -> None:
    """List the stores that hold keys or passwords, and with --apply mask those."""
    from learnboard_tui.masking.stored import mask_stored

    report = mask_stored(current_project(), apply=apply)
    if as_json:
        print_json({"applied": apply, **report._asdict()})
    elif report.files:
        say("Masked:" if apply else "These seem to hold secrets, which `learnboard mask --apply` masks:")
        say("\n".join(f"  {file}" for file in report.files))
        say("Change every key that was stored. Copies may remain in:")
        say("\n".join(f"  {place}" for place in report.unreached))
    elif not report.problems:
        say("No secrets were found. Git's history and the agents' own transcripts were not searched.")
    for problem in report.problems:
        warn(problem)
    if report.problems:
        raise LearnboardError(f"Left as it was: {counted(len(report.problems), 'store')}.")
