"""`learnboard completion`."""

from __future__ import annotations

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script for tab completion.

    \b
    bash:  eval "$(learnboard completion bash)"    in ~/.bashrc
    zsh:   eval "$(learnboard completion zsh)"     in ~/.zshrc
    fish:  learnboard completion fish > ~/.config/fish/completions/learnboard.fish
    """
    click.echo(_SHELLS[shell](context.find_root().command, {}, "learnboard", "_LEARNBOARD_COMPLETE").source())
