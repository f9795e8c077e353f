"""Claude Code's settings."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator

from learnboard_tui.agents.install import lookup
from learnboard_tui.agents.install.clients import Client, ClientFiles, main_checkout
from learnboard_tui.agents.install.report import Finding
from learnboard_tui.agents.install.settings_file import SERVER
from learnboard_tui.basics.folders import upward
from learnboard_tui.project import Project


class ClaudeCode(Client):
    """Claude Code. In a worktree it also reads the main checkout's `settings.local.json`."""

    def user_files(self) -> tuple[str, str]:
        return "settings.json", ".claude.json" if os.environ.get("CLAUDE_CONFIG_DIR") else "../.claude.json"

    def hook_roots(self, project: Project) -> list[str]:
        return list(dict.fromkeys((main_checkout(project), project.root)))

    def server_root(self, project: Project) -> str:
        """The nearest folder with our server. That serves the worktrees that it makes inside a project."""
        for folder in upward(project.root):
            if lookup.setting(os.path.join(folder, CLIENT.servers_file), "mcpServers", SERVER):
                return folder
        return project.root

    def hook_arguments(self, command: str) -> list[str]:
        bash = git_bash() if sys.platform == "win32" else ""
        return [bash, "-c", command] if bash else super().hook_arguments(command)

    def switches(self, project: Project, files: ClientFiles) -> Iterator[Finding]:
        nearest_first = [
            *(os.path.join(root, CLIENT.hooks_file) for root in self.hook_roots(project)),
            os.path.join(project.root, ".claude", "settings.json"),
            os.path.join(self.home, "settings.json"),
        ]
        if path := lookup.set_to(True, nearest_first, "disableAllHooks"):
            yield self.switched_off(path, "disableAllHooks")
        for path in nearest_first:
            if not self.is_user and SERVER in lookup.listed(path, "disabledMcpjsonServers"):
                remedy = f"Take it out of disabledMcpjsonServers in {path}."
                yield Finding(self.title, "warning", "The MCP server was declined.", remedy)


def git_bash() -> str:
    """Git for Windows' `bash`, which is not on PATH but in a folder near `git`."""
    git = shutil.which("git")
    beside = [os.path.join(folder, "bin", "bash.exe") for folder in upward(git)[2:4]] if git else []
    return next(filter(os.path.isfile, (os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), *beside)), "")


CLIENT = ClaudeCode.from_profile("claude")
