"""GitHub Copilot CLI's settings."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Any

from learnboard_tui.agents.install import commands, lookup
from learnboard_tui.agents.install.clients import Client, ClientFiles, main_checkout
from learnboard_tui.agents.install.report import Finding
from learnboard_tui.agents.install.settings_file import JsonFile
from learnboard_tui.basics.files import is_inside
from learnboard_tui.project import Project


class FlatHooksFile(JsonFile):
    """Copilot's hooks: a flat list for each event, each with a matcher and a command for each shell."""

    def add_hooks(self, events: Mapping[str, str], command: str, timeout: int) -> None:
        if not self.document.value:
            self.document.set(("version",), 1)
        elif self.document.value.keys() == {"version"}:
            self._blanks["version"] = ""
        super().add_hooks(events, command, timeout)

    def remove_hooks(self) -> None:
        super().remove_hooks()
        if self.document.value.keys() == {"version"} and "version" not in self._blanks:
            self.document.remove(("version",))

    def _group(self, matcher: str, command: str, timeout: int) -> dict[str, Any]:
        shells = ("bash", "powershell") if commands.serves_powershell(command) else ("bash",)
        hook = {"type": "command", **dict.fromkeys(shells, command), "timeoutSec": timeout}
        return {"matcher": matcher, **hook} if matcher else hook

    def _commands(self, group: dict[str, Any]) -> list[object]:
        return [group.get("bash")]


class CopilotCli(Client):
    """Copilot CLI. It also runs Claude Code's hooks, whose adapter ignores its payloads."""

    hooks_format = FlatHooksFile

    def user_files(self) -> tuple[str, str]:
        return "hooks/learnboard.json", "mcp-config.json"

    def switches(self, project: Project, files: ClientFiles) -> Iterator[Finding]:
        config = os.path.join(self.home, "config.json")
        folder = os.path.join(project.root, ".github/copilot")
        projects = [os.path.join(folder, name) for name in ("settings.local.json", "settings.json")]
        nearest_first = (files.hooks.path, *projects, os.path.join(self.home, "settings.json"), config)
        if path := lookup.set_to(True, nearest_first, "disableAllHooks"):
            yield self.switched_off(path, "disableAllHooks")
        hidden = os.path.join(project.root, CLIENT.other_servers_file)
        if files.servers.name == CLIENT.servers_file and os.path.isfile(hidden):
            detail = (
                f"It skips the servers in {CLIENT.other_servers_file}, since {CLIENT.servers_file} exists."
            )
            yield Finding(self.title, "warning", detail, f"Move them to {CLIENT.servers_file}.")
        trusted = lookup.listed(config, "trustedFolders")
        # A worktree has the trust of its main checkout.
        roots = (project.root, main_checkout(project))
        if not self.is_user and not any(is_inside(root, folder) for root in roots for folder in trusted):
            yield Finding(self.title, "warning", "No trust in this folder is on record.", self.approvals[0])


CLIENT = CopilotCli.from_profile("copilot")
