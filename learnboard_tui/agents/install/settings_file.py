"""One of a client's settings files: our entries in it, and putting them in or taking them out."""

from __future__ import annotations

import contextlib
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import tomlkit
from tomlkit.exceptions import TOMLKitError

from learnboard_tui.agents.install.commands import is_hook_command
from learnboard_tui.agents.install.jsonc import JsoncDocument
from learnboard_tui.errors import ConfigError
from learnboard_tui.files import is_inside, remove, write_atomic
from learnboard_tui.trust.links import require_own_links

SERVER = "learnboard"
_MAX_BYTES = 5 << 20
# Claude Code keeps the user's servers beside its state for every project.
_MAX_USER_BYTES = 64 << 20


class Layout(Protocol):
    """What these files need to know of a `Client`."""

    @property
    def hooks_file(self) -> str: ...
    @property
    def servers_file(self) -> str: ...
    @property
    def other_servers_file(self) -> str: ...
    @property
    def hooks_format(self) -> type[HooksFile]: ...
    @property
    def servers_format(self) -> type[SettingsFile]: ...
    @property
    def events(self) -> Mapping[str, str]: ...
    @property
    def timeout(self) -> int: ...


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

    @property
    @abstractmethod
    def text(self) -> str: ...

    @property
    def is_empty(self) -> bool:
        return self.text.strip("\ufeff \t\r\n") in ("", "{}")

    @property
    def is_changed(self) -> bool:
        return self.text != self._original and (bool(self._original.strip()) or not self.is_empty)

    @abstractmethod
    def server(self) -> list[str] | None:
        """The command of our MCP server, if it is registered."""

    @abstractmethod
    def add_server(self, command: list[str], *, variables: Sequence[str] = ()) -> None:
        """Whatever else the user gave our server, such as `env`, is kept. `variables` are to reach it."""

    @abstractmethod
    def remove_server(self) -> None: ...

    def save(self) -> None:
        """Write the file, or remove it if nothing is left in it."""
        if self._read() != self._original:
            raise ConfigError(f"{self.name} changed meanwhile, so it was left as it is; try again.")
        if not self.is_empty or os.path.islink(self.path):
            # A client goes on to keep its keys in a file of the user's.
            is_new = self._is_users and not os.path.lexists(self.path)
            write_atomic(self.path, self.text.encode(), private=is_new)
            return
        remove(self.path)
        folder = "" if self._is_users else self.name
        with contextlib.suppress(OSError):
            while folder := os.path.dirname(folder):
                os.rmdir(os.path.join(self.root, folder))

    def refusal(self, cause: str) -> ConfigError:
        return ConfigError(f"{self.name} {cause}, so it was left as it is; fix or remove it, then try again.")

    def _read(self) -> str:
        if not os.path.exists(self.path):
            return ""
        limit = _MAX_USER_BYTES if self._is_users else _MAX_BYTES
        if not os.path.isfile(self.path) or os.path.getsize(self.path) > limit:
            raise self.refusal(f"is not a regular file under {limit >> 20} MB")
        with open(self.path, "rb") as file:
            try:
                return file.read().decode()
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
    def add_hooks(self, client: Layout, command: str) -> None: ...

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

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def has_comments(self) -> bool:
        return self.document.has_comments

    def hooks(self) -> list[tuple[str, str, str]]:
        found = []
        for event, index, position in self.positions():
            group = self._at(list, "hooks", event)[index]
            found.append((event, str(group.get("matcher") or ""), str(self._commands(group)[position])))
        return found

    def add_hooks(self, client: Layout, command: str) -> None:
        if sorted(self.hooks()) == sorted((event, tools, command) for event, tools in client.events.items()):
            return
        self._remove_our_hooks()
        for event, tools in client.events.items():
            group = self._group(tools, command, client.timeout)
            self.document.set(("hooks", event, len(self._at(list, "hooks", event))), group)

    def remove_hooks(self) -> None:
        if self._remove_our_hooks() and not self._at(dict, "hooks"):
            self.document.remove(("hooks",))

    def server(self) -> list[str] | None:
        return _command_of(self._at(dict, "mcpServers", SERVER))

    def add_server(self, command: list[str], *, variables: Sequence[str] = ()) -> None:
        if self.server() != command:
            self.document.set(("mcpServers", SERVER, "command"), command[0])
            self.document.set(("mcpServers", SERVER, "args"), command[1:])

    def remove_server(self) -> None:
        servers = self._at(dict, "mcpServers")
        if SERVER in servers:
            self.document.remove(("mcpServers", SERVER) if len(servers) > 1 else ("mcpServers",))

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
        """Each goes with the group and the event that held nothing else."""
        ours = self.positions()
        for event, index, position in reversed(ours):
            groups = self._at(list, "hooks", event)
            path: tuple[str | int, ...] = ("hooks", event, index, "hooks", position)
            if len(self._commands(groups[index])) == 1:
                path = path[:3] if len(groups) > 1 else path[:2]
            self.document.remove(path)
        return bool(ours)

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
            raise self.refusal(
                f"has no {'list' if kind is list else 'object'} at {'.'.join(path) or 'its top'}"
            )
        return value


class TomlFile(SettingsFile):
    """A settings file in TOML."""

    def __init__(self, root: str, name: str) -> None:
        super().__init__(root, name)
        self._mark = "\ufeff" if self._original.startswith("\ufeff") else ""
        try:
            self._document = tomlkit.parse(self._original.removeprefix("\ufeff"))
        except (TOMLKitError, RecursionError) as error:
            raise self.refusal(f"is not valid TOML ({error})") from None
        servers = self._document.get("mcp_servers", {})
        if not isinstance(servers, dict) or not isinstance(servers.get(SERVER, {}), dict):
            raise self.refusal(f"has no table at mcp_servers.{SERVER}")
        self._text = self._original

    @property
    def text(self) -> str:
        return self._text

    def server(self) -> list[str] | None:
        return _command_of(self._document.unwrap().get("mcp_servers", {}).get(SERVER, {}))

    def add_server(self, command: list[str], *, variables: Sequence[str] = ()) -> None:
        named = self._document.unwrap().get("mcp_servers", {}).get(SERVER, {}).get("env_vars", [])
        if not isinstance(named, list):
            raise self.refusal(f"has no list at mcp_servers.{SERVER}.env_vars")
        missing = [name for name in variables if name not in named]
        if self.server() == command and not missing:
            return
        servers = self._document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
        entry = {"command": command[0], "args": command[1:]}
        if SERVER not in servers:
            servers[SERVER] = {**entry, "env_vars": missing}
        elif named:
            servers[SERVER].update(entry)
            servers[SERVER]["env_vars"].extend(missing)
        else:
            servers[SERVER].update({**entry, "env_vars": missing})
        self._render(tomlkit.dumps(self._document))

    def remove_server(self) -> None:
        servers = self._document.get("mcp_servers", {})
        if SERVER not in servers:
            return
        # A table owns the comments below it, which are about whatever comes next.
        lines = getattr(servers[SERVER], "as_string", str)().splitlines()
        comments = [line for line in lines if line.lstrip().startswith("#")]
        del servers[SERVER]
        if not servers:
            del self._document["mcp_servers"]
        self._render("\n".join([tomlkit.dumps(self._document).rstrip("\r\n"), *comments, ""]).lstrip("\n"))

    def _render(self, text: str) -> None:
        if "\r\n" in self._original:
            text = text.replace("\r\n", "\n").replace("\n", "\r\n")
        self._text = self._mark + text


class ClientFiles:
    """The files of one client, which may be a single one."""

    def __init__(self, root: str, client: Layout, *, hooks_root: str = "") -> None:
        """`hooks_root` is another checkout, from which the client reads its hooks."""
        self.hooks = client.hooks_format(hooks_root or root, client.hooks_file)
        self.servers: SettingsFile = self.hooks
        self.each: list[SettingsFile] = [self.hooks]
        if client.servers_file != client.hooks_file:
            names = (client.servers_file, client.other_servers_file)
            present = (name for name in names if os.path.isfile(os.path.join(root, name)))
            self.servers = client.servers_format(root, next(present, client.servers_file))
            self.each.append(self.servers)


def _command_of(entry: dict[str, Any]) -> list[str] | None:
    arguments = entry.get("args")
    words = [entry.get("command", ""), *(arguments if isinstance(arguments, list) else ())]
    return [str(word) for word in words] if entry else None
