"""Writing settings, with the file's comments and layout kept."""

from __future__ import annotations

import json
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.toml_text import parse_toml
from learnboard_tui.basics.trust.last_copies import save_copy
from learnboard_tui.config import Settings, checked, option_named, user_config_file
from learnboard_tui.errors import ConfigError
from learnboard_tui.project import Project, make_private_dir


def save_setting(project: Project, key: str, value: object, *, user: bool = False) -> str:
    """Set `key` (`mode`, or `keys.add` in a table), or remove it if `value` is None. Returns the file."""
    name, _, member = key.partition(".")
    option_named(name)
    if value is not None:
        checked(name, {member: value} if member else value, "user" if user else "project", project.root)
    path = user_config_file() if user else project.config_file
    if not user:
        make_private_dir(project.state_dir)
        if Path(path).is_symlink():
            raise ConfigError(f"{path} is a link, which could lead out of the project; edit it by hand.")
    original = Path(path).read_bytes() if Path(path).exists() else b""
    document = _parse(path, original)
    table = document.setdefault(name, tomlkit.table()) if member else document
    if not isinstance(table, dict):
        raise ConfigError(f"{name} in {path} is not a table; remove that line first.")
    if value is None:
        table.pop(member or name, None)
    else:
        table[member or name] = value
    text = tomlkit.dumps(document)
    if b"\r\n" in original:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    # A database address can hold a password.
    write_atomic(path, text.encode(json.detect_encoding(original)), private=user and not original)
    if not user:
        save_copy(project, path)
    project.reload_settings()
    return path


def parse_value(key: str, typed: str) -> object:
    """What a value typed on the command line means for this setting."""
    name = key.partition(".")[0]
    option_named(name)
    default = getattr(Settings(), name)
    if isinstance(default, str) or (isinstance(default, tuple | dict) and not typed.startswith('["')):
        return typed
    try:
        return tomlkit.value(typed).unwrap()
    except TOMLKitError:
        return typed


def _parse(path: str, data: bytes) -> tomlkit.TOMLDocument:
    try:
        parse_toml(text := data.decode(json.detect_encoding(data)))
        return tomlkit.parse(text)
    except (TOMLKitError, ValueError) as error:
        raise ConfigError(f"{path} is not valid TOML, so it was left as it is: {error}.") from None
