"""What `init`, `uninstall` and `doctor` need to know of a client. Each client's `setup` adds its ways."""

from __future__ import annotations

import dataclasses
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import ClassVar, Self

from learnboard_tui.agents.install import commands
from learnboard_tui.agents.install.report import Finding
from learnboard_tui.agents.install.settings_file import HooksFile, JsonFile, SettingsFile
from learnboard_tui.basics.clients import PROFILES, client_home
from learnboard_tui.project import Project


@dataclasses.dataclass(frozen=True)
class Client:
    """An agent program that can be set up, in a project or for the user. `Profile` explains the fields."""

    name: str
    title: str
    hooks_file: str
    """Absolute in the user's own set-up, as is the next."""
    servers_file: str
    events: Mapping[str, str]
    timeout: int
    approvals: tuple[str, ...]
    reads_comments: bool = False
    user_approvals: tuple[str, ...] = ()
    server_variables: Sequence[str] = ()
    """For a client that gives a server only the variables that its settings name."""
    first_events: object = None
    """Not used. The API promises the parameter."""
    other_servers_file: str = ""
    needs_folder: str = ""

    hooks_format: ClassVar[type[HooksFile]] = JsonFile
    servers_format: ClassVar[type[SettingsFile]] = JsonFile

    @classmethod
    def from_profile(cls, name: str, *, server_variables: Sequence[str] = ()) -> Self:
        profile = PROFILES[name]
        known = [field.name for field in dataclasses.fields(cls) if hasattr(profile, field.name)]
        return cls(**{key: getattr(profile, key) for key in known}, server_variables=server_variables)

    @property
    def home(self) -> str:
        return client_home(self.name)

    @property
    def is_user(self) -> bool:
        return os.path.isabs(self.hooks_file)

    @property
    def run_init(self) -> str:
        return f"Run `learnboard init{' --user' if self.is_user else ''} --agent {self.name}`."

    def is_present(self, project: Project) -> bool:
        folders = (os.path.join(project.root, f".{self.name}"), self.home)
        return shutil.which(self.name) is not None or any(map(os.path.isdir, folders))

    def user_files(self) -> tuple[str, str]:
        """The user's own files for hooks and for servers, from `home`."""
        return os.path.basename(self.hooks_file), os.path.basename(self.servers_file)

    def for_user(self) -> Self:
        """The same client, set up in the user's own settings."""
        hooks, servers = (os.path.normpath(os.path.join(self.home, name)) for name in self.user_files())
        approvals = self.user_approvals or (f"Start {self.title} again.",)
        return dataclasses.replace(
            self, hooks_file=hooks, servers_file=servers, other_servers_file="", approvals=approvals
        )

    def hook_roots(self, project: Project) -> list[str]:
        """The checkouts whose `hooks_file` it reads in this project. `init` writes to the first."""
        return [project.root]

    def server_root(self, project: Project) -> str:
        """The folder whose `servers_file` gives it our server in this project."""
        return project.root

    def hook_command(self, *, portable: bool = False) -> str:
        return commands.hook_command(self.name, portable=portable, user=self.is_user)

    def own_commands(self) -> set[str]:
        """The hook commands that this installation could have written, which alone `doctor` runs."""
        return commands.own_commands(self.name)

    def hook_arguments(self, command: str) -> list[str]:
        """How the client starts a hook command."""
        return commands.in_shell(command)

    def switches(self, project: Project, files: ClientFiles) -> Iterator[Finding]:
        """The settings and missing approvals with which it skips what is installed."""
        yield from ()

    def switched_off(self, path: str, setting: str) -> Finding:
        detail = f"Hooks are switched off in {path}, by {setting}."
        return Finding(self.title, "problem", detail, "Switch them on there.")


class ClientFiles:
    """The files of one client, which may be a single one."""

    def __init__(self, root: str, client: Client, *, hooks_root: str = "") -> None:
        """`hooks_root` is another checkout, from which the client reads its hooks."""
        self.hooks = client.hooks_format(hooks_root or root, client.hooks_file)
        self.servers: SettingsFile = self.hooks
        self.each: list[SettingsFile] = [self.hooks]
        if client.servers_file != client.hooks_file:
            names = (client.servers_file, client.other_servers_file)
            present = (name for name in names if os.path.isfile(os.path.join(root, name)))
            self.servers = client.servers_format(root, next(present, client.servers_file))
            self.each.append(self.servers)


def all_clients() -> dict[str, Client]:
    return {name: import_module(f"learnboard_tui.agents.clients.{name}.setup").CLIENT for name in PROFILES}


def main_checkout(project: Project) -> str:
    """The main checkout as clients find it: the folder around the shared `.git`, if there is one."""
    return project.main_root if os.path.basename(project.git_common_dir or "") == ".git" else project.root
