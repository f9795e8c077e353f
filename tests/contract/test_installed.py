"""The commands in users' agent settings, to the byte: Codex asks for approval again when one changes."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import learnboard_tui

PACKAGE = Path(learnboard_tui.__file__).parent
# For each client: the file of its hooks, and the file and table of its MCP servers.
FILES = {
    "claude": (".claude/settings.local.json", ".mcp.json", "mcpServers"),
    "codex": (".codex/hooks.json", ".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json", "mcpServers"),
}

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the pinned lines are for a POSIX shell")


def read(path):
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text(encoding="utf-8"))


def without_machine_paths(line):
    launcher = shlex.quote(str(PACKAGE / "agents" / "launch.py"))
    return line.replace(launcher, "<package>/agents/launch.py").replace(
        shlex.quote(sys.executable), "<python>"
    )


def commit_settings(root, client):
    for name in FILES[client][:2]:
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("" if name.endswith(".toml") else "{}")
        subprocess.run(["git", "add", "-f", name], cwd=root, check=True)
    subprocess.run(["git", "commit", "-qm", "Share the settings"], cwd=root, check=True)


@pytest.mark.parametrize("settings", ["private", "committed"])
@pytest.mark.parametrize("client", FILES)
def test_hook_lines_and_server_command(client, settings, cli, root, home, monkeypatch, pinned):
    # What is written depends on whether PATH has learnboard, so it holds only what is linked here.
    (home / "bin").mkdir()
    for program in ("git", "learnboard", "learnboard-hook") if settings == "committed" else ("git",):
        (home / "bin" / program).symlink_to(shutil.which(program))
    if settings == "committed":
        commit_settings(root, client)
    monkeypatch.setenv("PATH", str(home / "bin"))
    assert cli("init", "--agent", client).code == 0

    hooks_file, servers_file, table = FILES[client]
    hooks, server = read(root / hooks_file)["hooks"], read(root / servers_file)[table]["learnboard"]
    present = {
        "server": without_machine_paths(shlex.join([server["command"], *server["args"]])),
        "hooks": {
            event: sorted(
                {without_machine_paths(hook["command"]) for each in groups for hook in each["hooks"]}
            )
            for event, groups in hooks.items()
        },
        "tools": {
            event: re.findall(r"[\w.*]+", groups[0]["matcher"])
            for event, groups in hooks.items()
            if groups[0].get("matcher")
        },
    }
    released = pinned("installed", present, key=f"{client}, {settings}")
    assert present["server"] == released["server"]
    assert {event: present["hooks"].get(event) for event in released["hooks"]} == released["hooks"]
    for event, tools in released["tools"].items():
        for tool in tools:
            assert any(re.search(each.get("matcher", ""), tool) for each in hooks[event]), (event, tool)


def test_the_launcher_is_where_installed_hooks_name_it():
    assert (PACKAGE / "agents" / "launch.py").is_file()
