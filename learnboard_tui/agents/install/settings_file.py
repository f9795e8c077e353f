"""One of a client's settings files: our entries in it, and putting them in or taking them out."""

from __future__ import annotations

import contextlib
import copy
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from learnboard_tui.agents.install.commands import is_hook_command
from learnboard_tui.agents.install.jsonc import JsoncDocument
from learnboard_tui.agents.install.toml_document import TomlDocument
from learnboard_tui.basics import their_files
from learnboard_tui.basics.files import is_inside, remove, write_atomic
from learnboard_tui.basics.their_files import WHOLE_FILE
from learnboard_tui.basics.trust.links import require_own_links
from learnboard_tui.errors import ConfigError

SERVER = "learnboard"
_TOML_ENTRY = ("mcp_servers", SERVER)
_MAX_BYTES = 5 << 20
# Claude Code keeps the user's servers beside its state for every project.
_MAX_USER_BYTES = 64 << 20


class SettingsFile(ABC):
    """One of a client's settings files.

    Changes stay in memory until `save`. A file that is not understood raises ConfigError.
    An absolute `name` is one of the user's own files, which may be a link to anywhere.
    """

    def __init__(self, root: str, name: str) -> None:
        self.name = name
        self.root = root
        self.path = os.path.normpath(os.path.join(root, name))
        self._is_users = os.path.isabs(name)
        if not self._is_users:
            if not is_inside(self.path, root):
                raise self.refusal("is a link that leads out of the project")
            require_own_links(root, self.path)
        self.existed = os.path.exists(self.path)
        self._original = self._read()
        self._blanks = their_files.blanks_of(self.path) if SERVER in self._original else {}
        if self.existed and _is_empty(self._original):
            self._blanks[WHOLE_FILE] = self._original

    @property
    @abstractmethod
    def text(self) -> str: ...

    @property
    def is_changed(self) -> bool:
        return self.text != self._original and not (_is_empty(self.text) and _is_empty(self._original))

    @abstractmethod
    def server(self) -> list[str] | None:
        """The command of our MCP server, if it is registered."""

    @abstractmethod
    def add_server(self, command: list[str], *, variables: Sequence[str] = ()) -> None:
        """Register our server, with `variables` to reach it. What else the user gave it is kept."""

    @abstractmethod
    def remove_server(self) -> None: ...

    def check(self) -> None:
        """Raise unless the changes can be saved, and read back as changes to our entries alone."""
        their_files.require_writable(self.path)
        if not self._harms_nothing():
            raise self.refusal("is laid out so that learnboard cannot change only its own entry")

    def save(self) -> None:
        """Write the file, or remove it if it was ours alone."""
        self.check()
        if self._read() != self._original:
            raise ConfigError(f"{self.name} changed meanwhile, so it was left as it is; try again.")
        text = self._blanks.get(WHOLE_FILE, self.text) if _is_empty(self.text) else self.text
        their_files.keep_blanks(self.path, self._blanks if SERVER in text else {})
        if self._is_users and not os.path.lexists(self.path):
            # A client goes on to keep its keys in a file of the user's.
            write_atomic(self.path, text.encode(), private=True)
            return
        if not _is_empty(self.text) or WHOLE_FILE in self._blanks or os.path.islink(self.path):
            their_files.rewrite(self.path, text.encode())
            return
        remove(self.path)
        folder = "" if self._is_users else self.name
        with contextlib.suppress(OSError):
            while folder := os.path.dirname(folder):
                os.rmdir(os.path.join(self.root, folder))

    def refusal(self, cause: str) -> ConfigError:
        return ConfigError(f"{self.name} {cause}, so it was left as it is; fix or remove it, then try again.")

    @abstractmethod
    def _harms_nothing(self) -> bool:
        """Whether the other values and the comments are the same, and a first entry can be undone exactly."""

    def _read(self) -> str:
        if not os.path.exists(self.path):
            return ""
        limit = _MAX_USER_BYTES if self._is_users else _MAX_BYTES
        if not os.path.isfile(self.path) or os.path.getsize(self.path) > limit:
            raise self.refusal(f"is not a regular file under {limit >> 20} MB")
        try:
            return Path(self.path).read_bytes().decode()
        except UnicodeDecodeError:
            raise self.refusal("is not UTF-8") from None


class HooksFile(SettingsFile):
    """A settings file that can hold hooks."""

    @property
    def has_comments(self) -> bool:
        """Whether it has any that its format does not allow."""
        return False

    @abstractmethod
    def hooks(self) -> list[tuple[str, str, str]]:
        """The event, matcher and command of each hook of ours."""

    def positions(self) -> list[tuple[str, int, int]]:
        """The event, the group and the place in that group of each hook of ours."""
        return []

    @abstractmethod
    def add_hooks(self, events: Mapping[str, str], command: str, timeout: int) -> None: ...

    @abstractmethod
    def remove_hooks(self) -> None: ...


class JsonFile(HooksFile):
    """A settings file in JSON, which may have comments."""

    def __init__(self, root: str, name: str) -> None:
        super().__init__(root, name)
        try:
            self.document = JsoncDocument(self._original)
        except ValueError as error:
            raise self.refusal(f"is not valid JSON ({error})") from None
        self._at(dict)
        if not _is_empty(self.text):
            self._note_blank()

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def has_comments(self) -> bool:
        return bool(self.document.comments)

    def hooks(self) -> list[tuple[str, str, str]]:
        found = []
        for event, index, position in self.positions():
            group = self._at(list, "hooks", event)[index]
            found.append((event, str(group.get("matcher") or ""), str(self._commands(group)[position])))
        return found

    def add_hooks(self, events: Mapping[str, str], command: str, timeout: int) -> None:
        if sorted(self.hooks()) == sorted((event, tools, command) for event, tools in events.items()):
            return
        self._note_blank("hooks")
        self._remove_our_hooks()
        for event, tools in events.items():
            self._note_blank("hooks", event)
            group = self._group(tools, command, timeout)
            self.document.set(("hooks", event, len(self._at(list, "hooks", event))), group)

    def remove_hooks(self) -> None:
        if self._remove_our_hooks():
            self._tidy("hooks")

    def server(self) -> list[str] | None:
        return _command_of(self._at(dict, "mcpServers", SERVER))

    def add_server(self, command: list[str], *, variables: Sequence[str] = ()) -> None:
        if self.server() != command:
            self._note_blank("mcpServers")
            self.document.set(("mcpServers", SERVER, "command"), command[0])
            self.document.set(("mcpServers", SERVER, "args"), command[1:])

    def remove_server(self) -> None:
        if SERVER in self._at(dict, "mcpServers"):
            self.document.remove(("mcpServers", SERVER))
            self._tidy("mcpServers")

    def positions(self) -> list[tuple[str, int, int]]:
        return [
            (event, index, position)
            for event, groups in self._at(dict, "hooks").items()
            if isinstance(groups, list)
            for index, group in enumerate(groups)
            if isinstance(group, dict)
            for position, command in enumerate(self._commands(group))
            if is_hook_command(command)
        ]

    def _group(self, matcher: str, command: str, timeout: int) -> dict[str, Any]:
        hooks = [{"type": "command", "command": command, "timeout": timeout}]
        return {"matcher": matcher, "hooks": hooks} if matcher else {"hooks": hooks}

    def _commands(self, group: dict[str, Any]) -> list[object]:
        hooks = group["hooks"] if isinstance(group.get("hooks"), list) else []
        return [isinstance(hook, dict) and hook.get("command") for hook in hooks]

    def _remove_our_hooks(self) -> bool:
        """Take them out, each with the group and the event that held nothing else."""
        ours = self.positions()
        for event, index, position in reversed(ours):
            groups = self._at(list, "hooks", event)
            path: tuple[str | int, ...] = ("hooks", event, index, "hooks", position)
            if len(self._commands(groups[index])) == 1:
                path = path[:3]
            self.document.remove(path)
            self._tidy("hooks", event)
        return bool(ours)

    def _note_blank(self, *path: str) -> None:
        if (spacing := self.document.blank_at(path)) is not None:
            self._blanks["/".join(path)] = spacing

    def _tidy(self, *path: str) -> None:
        """Remove what our entries left empty, unless the user had it."""
        if self.document.blank_at(path) is None:
            return
        if (spacing := self._blanks.get("/".join(path))) is None:
            self.document.remove(path)
        else:
            self.document.set_blank(path, spacing)
        if self.document.blank_at(()) is not None:
            self.document.set_blank((), self._blanks.get("", ""))

    def _harms_nothing(self) -> bool:
        before, after = self._without_ours(self._original), self._without_ours(self.text)
        if SERVER not in self._original and not _is_empty(self._original):
            return after.text == self._original
        return _gist(after.value, after.comments) == _gist(before.value, before.comments)

    def _without_ours(self, text: str) -> JsoncDocument:
        trial = copy.copy(self)
        trial.document = JsoncDocument(text)
        trial.remove_hooks()
        trial.remove_server()
        return trial.document

    def _at(self, kind: type, *path: str) -> Any:
        """The list or object at this path; an empty one if there is none."""
        value = self.document.value
        for depth, key in enumerate(path):
            if not isinstance(value, dict):
                raise self.refusal(f"has no object at {'.'.join(path[:depth])}")
            if key not in value:
                return kind()
            value = value[key]
        if not isinstance(value, kind):
            word = "list" if kind is list else "object"
            raise self.refusal(f"has no {word} at {'.'.join(path) or 'its top'}")
        return value


class TomlFile(SettingsFile):
    """A settings file in TOML."""

    def __init__(self, root: str, name: str) -> None:
        super().__init__(root, name)
        self.document = TomlDocument(self._original)
        try:
            servers = self.document.value.get("mcp_servers", {})
        except ValueError as error:
            raise self.refusal(f"is not valid TOML ({error})") from None
        if not isinstance(servers, dict) or not isinstance(servers.get(SERVER, {}), dict):
            raise self.refusal(f"has no table at mcp_servers.{SERVER}")

    @property
    def text(self) -> str:
        return self.document.text

    def server(self) -> list[str] | None:
        return _command_of(self._entry)

    def add_server(self, command: list[str], *, variables: Sequence[str] = ()) -> None:
        entry = self._entry
        named = entry.get("env_vars", [])
        if not isinstance(named, list):
            raise self.refusal(f"has no list at mcp_servers.{SERVER}.env_vars")
        missing = [name for name in variables if name not in named]
        if self.server() != command:
            self.document.set((*_TOML_ENTRY, "command"), command[0])
            self.document.set((*_TOML_ENTRY, "args"), command[1:])
        if "env_vars" in entry:
            self.document.prepend((*_TOML_ENTRY, "env_vars"), missing)
        else:
            self.document.set((*_TOML_ENTRY, "env_vars"), missing)

    def remove_server(self) -> None:
        self.document.remove(_TOML_ENTRY)

    @property
    def _entry(self) -> dict[str, Any]:
        return dict(self.document.value.get("mcp_servers", {}).get(SERVER, {}))

    def _harms_nothing(self) -> bool:
        before, after = TomlDocument(self._original), TomlDocument(self.text)
        try:
            old, new = (_gist(_without_server(each.value), each.comments) for each in (before, after))
        except ValueError:
            return False
        after.remove(_TOML_ENTRY)
        return new == old and (SERVER in self._original or after.text == self._original)


def _is_empty(text: str) -> bool:
    return "".join(text.removeprefix("\ufeff").split()) in ("", "{}")


def _without_server(config: dict[str, Any]) -> dict[str, Any]:
    servers = config.get("mcp_servers", {})
    return {**config, "mcp_servers": {name: servers[name] for name in servers if name != SERVER}}


def _gist(values: dict[str, Any], comments: list[str]) -> tuple[str, list[str]]:
    """What a file says, in a form in which `true` is not 1 and `nan` equals itself."""
    return json.dumps(values, sort_keys=True, default=repr), sorted(comments)


def _command_of(entry: dict[str, Any]) -> list[str] | None:
    arguments = entry.get("args")
    words = [entry.get("command", ""), *(arguments if isinstance(arguments, list) else ())]
    return [str(word) for word in words] if entry else None
