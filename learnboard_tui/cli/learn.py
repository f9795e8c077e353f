"""`learnboard learn`."""

import click


@click.command()
def learn() -> None:
    """Learn from this project's history and rule files."""
