"""The commands. Only the one that was asked for is loaded."""

from __future__ import annotations

import importlib
import os

import click

from learnboard_tui.errors import LearnboardError, UsageError

# Each is defined under its own name in the module of this package that is given.
COMMANDS = {
    "board": "board",
    "demo": "board",
    "init": "setup",
    "uninstall": "setup",
    "doctor": "setup",
    "lesson": "lesson",
    "suggestion": "suggestion",
    "tool": "tool",
    "fact": "fact",
    "ledger": "ledger",
    "session": "session",
    "project": "project",
    "learn": "learn",
    "reflect": "reflect",
    "pitfall": "pitfall",
    "rule": "rule",
    "search": "loop",
    "brief": "loop",
    "review": "review",
    "stats": "stats",
    "backup": "backup",
    "resolve": "resolve",
    "merge-driver": "resolve",
    "mask": "mask",
    "config": "config",
    "mcp": "mcp",
    "completion": "setup",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"learnboard_tui.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        first = args[0]
        if first not in COMMANDS and not ctx.resilient_parsing:
            if os.path.exists(first) or os.sep in first or first.lower().endswith(".md"):
                return super().resolve_command(ctx, ["board", *args])
            import difflib

            guess = "".join(
                f" Did you mean {name}?" for name in difflib.get_close_matches(first, COMMANDS, 1)
            )
            raise click.UsageError(f"{first!r} is neither a command nor a path.{guess}", ctx)
        return super().resolve_command(ctx, args)


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    subcommand_metavar="[PATH | COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--file", type=click.Path(dir_okay=False), help="The notebook to use (also LEARNING_FILE).")
@click.version_option(package_name="learnboard")
@click.pass_context
def learnboard(context: click.Context, file: str | None) -> None:
    """Make your coding agent remember: lessons, facts, and the fixes that already failed.

    With no command, open the board on this project, or on PATH: a folder or a Markdown file.
    """
    if context.invoked_subcommand is None:
        from learnboard_tui.cli.board import board

        context.exit(context.invoke(board))


def dispatch(arguments: list[str]) -> int:
    """Run a command line. Wrong usage is raised, like any other mistake, for `main` to print."""
    try:
        status = learnboard.main(arguments, prog_name="learnboard", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "learnboard"
        raise UsageError(f"{error.format_message()}{_remedy(error)} See `{command} --help`.") from None
    except click.ClickException as error:
        raise LearnboardError(error.format_message()) from None
    except click.Abort:
        raise KeyboardInterrupt from None
    return status if isinstance(status, int) else 0


def _remedy(error: click.UsageError) -> str:
    if isinstance(error, click.NoSuchOption) and " " in error.option_name:
        return " Put -- before a text that starts with a dash."
    if isinstance(error, click.NoSuchCommand) and error.ctx and isinstance(error.ctx.command, click.Group):
        return f" There are {', '.join(error.ctx.command.commands)}."
    return ""
