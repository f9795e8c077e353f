"""`learnboard mask`."""

from __future__ import annotations

import click

from learnboard_tui.cli.common import current_project, json_option, print_json, say


@click.command()
@click.option("--apply", is_flag=True, help="Mask them. This cannot be undone.")
@json_option
def mask(apply: bool, as_json: bool) -> None:
    """List the stores that hold keys or passwords, and with --apply mask those."""
    from learnboard_tui.loop.masking import mask_stored

    files = mask_stored(current_project(), apply=apply)
    if as_json:
        print_json({"applied": apply, "files": files})
    elif not files:
        say("No secrets were found.")
    else:
        say(
            "\n".join(
                [*files, "Masked." if apply else "`learnboard mask --apply` masks the secrets in these."]
            )
        )
