"""Gemini CLI's settings."""

from __future__ import annotations

import os
from collections.abc import Iterator

from learnboard_tui.agents.install import lookup
from learnboard_tui.agents.install.clients import Client, ClientFiles
from learnboard_tui.agents.install.report import Finding
from learnboard_tui.agents.install.settings_file import SERVER
from learnboard_tui.basics.files import is_inside
from learnboard_tui.project import Project


class GeminiCli(Client):
    """Gemini CLI. It reads a project's settings only in the folder where it starts."""

    def switches(self, project: Project, files: ClientFiles) -> Iterator[Finding]:
        nearest_first = (os.path.join(project.root, CLIENT.hooks_file), CLIENT.for_user().hooks_file)
        if path := lookup.set_to(False, nearest_first, "hooksConfig", "enabled"):
            yield self.switched_off(path, "hooksConfig.enabled")
        if not self._trusts(project.root):
            detail = "This folder is not trusted, so it loads no hooks here, even with --skip-trust."
            yield Finding(self.title, "warning", detail, CLIENT.approvals[0])
        # A hook without a name goes by its command. The lists of all files add up.
        names = {command for _, _, command in files.hooks.hooks()}
        for path in nearest_first:
            if names.intersection(lookup.listed(path, "hooksConfig", "disabled")):
                yield self.switched_off(path, "hooksConfig.disabled")
            if SERVER in lookup.listed(path, "mcp", "excluded"):
                remedy = f"Take it out of mcp.excluded in {path}."
                yield Finding(self.title, "warning", "The MCP server is excluded.", remedy)

    def _trusts(self, folder: str) -> bool:
        """Whether it loads any hooks in the folder. Of the rules that cover it, the longest decides."""
        if os.environ.get("GEMINI_RESTRICTED_MODE") == "true":
            return False
        if (forced := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
            return forced == "true"
        if lookup.set_to(False, [CLIENT.for_user().hooks_file], "security", "folderTrust", "enabled"):
            return True
        usual = os.path.join(self.home, "trustedFolders.json")
        rules = lookup.setting(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or usual)
        if not isinstance(rules, dict):
            return False
        covering = [
            path
            for path, level in rules.items()
            if is_inside(folder, os.path.dirname(path) if level == "TRUST_PARENT" else path)
        ]
        return bool(covering) and rules[max(covering, key=len)] in ("TRUST_FOLDER", "TRUST_PARENT")


CLIENT = GeminiCli.from_profile("gemini")
