"""Codex CLI's settings."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from learnboard_tui.agents.install import lookup
from learnboard_tui.agents.install.clients import Client, ClientFiles, main_checkout
from learnboard_tui.agents.install.report import Finding
from learnboard_tui.agents.install.settings_file import SERVER, JsonFile, TomlFile
from learnboard_tui.config import OPTIONS
from learnboard_tui.project import Project

_PROXIES = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY"
# Codex gives an MCP server only the variables that are named.
_VARIABLES = f"""
LEARNBOARD_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME
CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME
HF_HOME HF_HUB_CACHE HUGGINGFACE_HUB_CACHE HF_HUB_OFFLINE HF_ENDPOINT HF_TOKEN SSL_CERT_FILE SSL_CERT_DIR
{_PROXIES} {_PROXIES.lower()}
PGHOST PGHOSTADDR PGPORT PGDATABASE PGUSER PGPASSWORD PGPASSFILE PGSERVICE PGSERVICEFILE PGSYSCONFDIR
PGOPTIONS PGAPPNAME PGCONNECT_TIMEOUT PGTARGETSESSIONATTRS PGCHANNELBINDING PGREQUIREAUTH PGGSSENCMODE
PGKRBSRVNAME PGSSLMODE PGSSLNEGOTIATION PGSSLCERT PGSSLKEY PGSSLROOTCERT PGSSLCRL PGSSLSNI
"""


class CodexHooksFile(JsonFile):
    """Its hooks, with the short timeout that it demands for the two events that it hurries."""

    def add_hooks(self, events: Mapping[str, str], command: str, timeout: int) -> None:
        before = self.text
        super().add_hooks(events, command, timeout)
        for event, group, position in self.positions() if self.text != before else ():
            if event in ("Interrupt", "SessionEnd"):
                self.document.set(("hooks", event, group, "hooks", position, "timeout"), 3)


class Codex(Client):
    """Codex CLI. In a worktree it reads the main checkout's hooks, and the worktree's own `config.toml`."""

    hooks_format = CodexHooksFile
    servers_format = TomlFile

    def hook_roots(self, project: Project) -> list[str]:
        return [main_checkout(project)]

    def switches(self, project: Project, files: ClientFiles) -> Iterator[Finding]:
        user_config = os.path.join(self.home, "config.toml")
        nearest_first = (os.path.join(project.root, CLIENT.servers_file), user_config)
        for name in ("hooks", "codex_hooks"):  # The second is the switch's earlier name.
            if path := lookup.set_to(False, nearest_first, "features", name):
                yield self.switched_off(path, f"features.{name}")
        if path := lookup.set_to(False, nearest_first, "mcp_servers", SERVER, "enabled"):
            yield Finding(self.title, "warning", f"The MCP server is off in {path}.", "Switch it on there.")
        named = lookup.listed(files.servers.path, "mcp_servers", SERVER, "env_vars")
        missing = [name for name in self.server_variables if name not in named]
        if files.servers.server() and missing:
            detail = f"The MCP server is not given {missing[0]} and other variables that it may need."
            yield Finding(self.title, "warning", detail, self.run_init)
        if not self.is_user and not os.path.isdir(os.path.join(project.root, self.needs_folder)):
            detail = f"This worktree has no {self.needs_folder} folder, so Codex loads no hooks here."
            yield Finding(self.title, "problem", detail, "Run `learnboard init --worktree`.")
        states = lookup.setting(user_config, "hooks", "state")
        ours = [
            states.get(f"{files.hooks.path}:{_snake_case(event)}:{group}:{position}")
            for event, group, position in files.hooks.positions()
            if isinstance(states, dict)
        ]
        if any(isinstance(state, dict) and state.get("enabled") is False for state in ours):
            yield self.switched_off(user_config, "hooks.state")
        elif not ours or not all(ours):
            yield Finding(
                self.title, "warning", "No approval of these hooks is on record.", self.approvals[0]
            )


def _snake_case(event: str) -> str:
    return "".join(f"_{char.lower()}" if char.isupper() else char for char in event).lstrip("_")


_OWN_VARIABLES = [option.variable for option in OPTIONS.values() if option.variable]
CLIENT = Codex.from_profile("codex", server_variables=(*_OWN_VARIABLES, *_VARIABLES.split()))
