"""`learnboard rule`."""

import click


@click.group()
def rule() -> None:
    """Lessons with a trigger."""
