"""What `init`, `uninstall` and `doctor` need to know of a client. Each client's `setup` fills it in."""

from __future__ import annotations

import dataclasses
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Self

from learnboard_tui.agents.doctor.finding import Finding
from learnboard_tui.agents.install import commands
from learnboard_tui.agents.install.settings_file import ClientFiles, HooksFile, JsonFile, SettingsFile
from learnboard_tui.project import Project
from learnboard_tui.sessions.homes import client_home


@dataclasses.dataclass(frozen=True)
class Client:
    """An agent program that can be set up: where its settings are, and which hooks it gets."""

    name: str
    """Also its command and its package in `agents.clients`."""
    title: str
    hooks_file: str
    """From a project's root, as is the next; absolute in the user's own set-up."""
    servers_file: str
    events: Mapping[str, str]
    """Each hook event, with the tools that start the hook; "" for an event without tools."""
    timeout: int
    """In the client's own unit."""
    approvals: tuple[str, ...]
    reads_comments: bool = False
    user_approvals: tuple[str, ...] = ()
    server_variables: Sequence[str] = ()
    """For a client that gives a server only the variables that its settings name."""
    first_events: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The `events` of version 0.1, where they differ. Such a set-up still works."""
    other_servers_file: str = ""
    """One that it reads only where `servers_file` is absent, and that a new `servers_file` would hide."""
    needs_folder: str = ""
    """A folder without which it loads no hooks in a worktree."""

    hooks_format: ClassVar[type[HooksFile]] = JsonFile
    servers_format: ClassVar[type[SettingsFile]] = JsonFile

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
        """Those for hooks and for servers that serve every project, from `home`."""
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


def tools(*names: str) -> str:
    """Clients search for the pattern, so without anchors `Write` would match `TodoWrite`."""
    return f"^({'|'.join(names)})$"


def main_checkout(project: Project) -> str:
    """As clients find it: the folder around the shared `.git`. Other layouts have none for them."""
    return project.main_root if os.path.basename(project.git_common_dir or "") == ".git" else project.root
