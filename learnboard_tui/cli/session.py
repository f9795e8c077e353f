"""`learnboard session`."""

import click


@click.group()
def session() -> None:
    """Past and running agent sessions."""
