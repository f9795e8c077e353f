"""`learnboard pitfall`."""

import click


@click.group()
def pitfall() -> None:
    """What agents get wrong here again and again."""
