"""`learnboard config`."""

from __future__ import annotations

import functools
import json
import re

import click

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
from learnboard_tui.config import OPT_OUTS, OPTIONS, checked, option_named, user_config_file
from learnboard_tui.errors import ConfigError
from learnboard_tui.project import Project
from learnboard_tui.secrets import MASK

_spelt = functools.partial(json.dumps, ensure_ascii=False)
_key_argument = click.argument(
    "key", shell_complete=lambda _context, _param, start: [name for name in OPTIONS if name.startswith(start)]
)
_user_option = click.option("--user", is_flag=True, help="For all your projects, not only this one.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def config(context: click.Context, as_json: bool) -> None:
    """Show the settings in force, or change one."""
    if context.invoked_subcommand:
        return
    project = current_project()
    rows = [_describe(project, name) for name in OPTIONS]
    if as_json:
        print_json(rows)
        return
    cells = [(row["key"], _spelt(row["value"]), row["source"], row["purpose"]) for row in rows]
    print_table(("setting", "value", "from", "purpose"), cells, empty="")
    say(f"\nproject: {project.config_file}\nuser:    {user_config_file()}")


@config.command()
@_key_argument
@json_option
def get(key: str, as_json: bool) -> None:
    """Print one setting."""
    row = _describe(current_project(), key)
    answer(as_json, row, row["value"] if isinstance(row["value"], str) else _spelt(row["value"]))


@config.command("set")
@_key_argument
@click.argument("value")
@_user_option
def set_(key: str, value: str, user: bool) -> None:
    """Change a setting; the file's comments are kept.

    \b
    learnboard config set accept_at 3
    learnboard config set ignore '["vendor/**", "*.snap"]'
    learnboard config set --user keys.delete x
    """
    from learnboard_tui.basics.config_edit import parse_value

    _save(key, parse_value(key, value), user)


@config.command()
@_key_argument
@_user_option
def unset(key: str, user: bool) -> None:
    """Remove a setting from the file."""
    _save(key, None, user)


def _save(key: str, value: object, user: bool) -> None:
    from learnboard_tui.basics.config_edit import save_setting

    project = current_project()
    if key == "theme" and value is not None:
        from learnboard_tui.ui.text.themes import NAMES

        if value not in NAMES:
            raise ConfigError(f"There is no theme called {value!r}; there are {', '.join(NAMES)}.")
    if key == "mode" and value is not None:
        checked(key, value, "user", project.root)
        if value == "warn" and project.settings.mode == "block":
            confirm_at_terminal("In warn mode, a fix that already failed is no longer denied. Switch?")
    say(f"Saved in {save_setting(project, key, value, user=user)}")
    if key in OPT_OUTS:
        from learnboard_tui.masking.purge import purge

        purge(project, chosen=value is False and not user)
    source = project.settings.sources.get(key)
    if source == "environment" or (user and source == "project" and key != "notebooks"):
        warn(f"The {source} also sets {key}, and wins here.")


def _describe(project: Project, name: str) -> dict[str, object]:
    option = option_named(name)
    value = getattr(project.settings, name)
    if name == "database_url":
        value = re.sub(r"(://[^:/@]*:).*(?=@)|(password=)[^\s&]*", rf"\1\2{MASK}", value)
    source = project.settings.sources.get(name, "default")
    return {"key": name, "value": value, "source": source, "purpose": option.purpose}
