"""OpenCode has no command hooks. One plugin file starts our hook and adds our MCP server."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from learnboard_tui.agents.install import commands
from learnboard_tui.agents.install.clients import Client, ClientFiles
from learnboard_tui.agents.install.report import Finding
from learnboard_tui.agents.install.settings_file import HooksFile
from learnboard_tui.project import Project

_MARK = "// Written by `learnboard init`"
_CONSTANTS = re.compile(r"(?m)^const (HOOKS|SERVER) = (.*)$")


class PluginFile(HooksFile):
    """Our own file: `plugin.js`, with the commands filled in as JSON."""

    def __init__(self, root: str, name: str) -> None:
        super().__init__(root, name)
        if self._original.strip() and _MARK not in self._original:
            raise self.refusal("was not written by learnboard")
        self._text = self._original

    @property
    def text(self) -> str:
        return self._text

    def hooks(self) -> list[tuple[str, str, str]]:
        if not self._text.strip():
            return []
        is_current = _CONSTANTS.sub("", self._plain) == _CONSTANTS.sub("", _template())
        command = self._constants().get("HOOKS", "")
        return [(event, "" if is_current else "changed", command) for event in CLIENT.events]

    def add_hooks(self, events: Mapping[str, str], command: str, timeout: int) -> None:
        self._fill("HOOKS", command)

    def remove_hooks(self) -> None:
        self._text = ""

    def server(self) -> list[str] | None:
        try:
            return [str(word) for word in json.loads(self._constants()["SERVER"])] or None
        except (KeyError, ValueError, TypeError):
            return None

    def add_server(self, command: list[str], *, variables: Sequence[str] = ()) -> None:
        self._fill("SERVER", json.dumps(command))

    remove_server = remove_hooks

    def _harms_nothing(self) -> bool:
        """Always true, since the whole file is ours."""
        return True

    @property
    def _plain(self) -> str:
        """The text with LF line ends, as git may have checked it out with others."""
        return self._text.replace("\r\n", "\n")

    def _constants(self) -> dict[str, str]:
        return dict(_CONSTANTS.findall(self._plain))

    def _fill(self, name: str, value: str) -> None:
        values = {"HOOKS": "[]", "SERVER": "[]", **self._constants(), name: value}
        filled = _CONSTANTS.sub(lambda found: f"const {found[1]} = {values[found[1]]}", _template())
        self._text = self._text if filled == self._plain else filled


def _template() -> str:
    return Path(__file__).with_name("plugin.js").read_text("utf-8")


class OpenCode(Client):
    """OpenCode. Its hook command is a JSON list of programs to try, as the plugin needs no shell."""

    hooks_format = PluginFile

    def user_files(self) -> tuple[str, str]:
        folder = os.environ.get("OPENCODE_CONFIG_DIR")
        path = os.path.join(os.path.abspath(folder) if folder else "", "plugins", "learnboard.js")
        return path, path

    def hook_command(self, *, portable: bool = False) -> str:
        return json.dumps(commands.hook_programs(self.name, portable=portable, user=self.is_user))

    def own_commands(self) -> set[str]:
        levels = (CLIENT, CLIENT.for_user())
        return {level.hook_command(portable=portable) for level in levels for portable in (False, True)}

    def hook_arguments(self, command: str) -> list[str]:
        return list(json.loads(command)[0])

    def switches(self, project: Project, files: ClientFiles) -> Iterator[Finding]:
        for variable in ("OPENCODE_PURE", *(() if self.is_user else ("OPENCODE_DISABLE_PROJECT_CONFIG",))):
            if os.environ.get(variable, "").lower() in ("1", "true"):
                yield Finding(self.title, "problem", f"Plugins are switched off by {variable}.", "Unset it.")


CLIENT = OpenCode.from_profile("opencode")
