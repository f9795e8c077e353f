"""One set-up for all of a user's projects, and for all of a project's worktrees."""

import dataclasses
import json
import os
import shutil
import subprocess
import tomllib

import pytest

from learnboard_tui.agents.doctor import examine
from learnboard_tui.agents.install import commands
from learnboard_tui.agents.install.clients import all_clients
from learnboard_tui.agents.install.setup import install

ALL = [word for name in all_clients() for word in ("--agent", name)]
HOMES = {
    "CLAUDE_CONFIG_DIR": (".claude/settings.json", "settings.json", ".claude.json"),
    "CODEX_HOME": (".codex/hooks.json", "hooks.json", "config.toml"),
    "GEMINI_CLI_HOME": (".gemini/settings.json", ".gemini/settings.json"),
    "COPILOT_HOME": (".copilot/hooks/learnboard.json", "hooks/learnboard.json", "mcp-config.json"),
    "XDG_CONFIG_HOME": (".config/opencode/plugins/learnboard.js", "opencode/plugins/learnboard.js"),
    "OPENCODE_CONFIG_DIR": (".config/opencode/plugins/learnboard.js", "plugins/learnboard.js"),
}


@pytest.fixture(autouse=True)
def no_trials(home, monkeypatch):
    """They have tests of their own, and are slow."""
    monkeypatch.setenv("HF_HOME", str(home / "models"))
    monkeypatch.setattr(examine, "try_hook", lambda *_: 0.01)
    monkeypatch.setattr(examine, "try_server", lambda _: 8)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(home / "models/hub"))


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def doctor(cli, *options, status="problem"):
    findings = json.loads(cli("doctor", "--json", *options).out)["findings"]
    return "\n".join(f"{each['subject']}: {each['detail']}" for each in findings if each["status"] == status)


def new_worktree(root, monkeypatch):
    git("add", "-A")
    git("commit", "-qm", "Start", "--allow-empty")
    git("worktree", "add", "-q", "../task")
    monkeypatch.chdir(root.parent / "task")
    return root.parent / "task"


def test_the_users_setup_and_its_removal(cli, root, home):
    state, linked = '{\n  "oauth": "a key"\n}\n', '{"model": "x"}\n'
    write(home / ".claude.json", state)
    write(home / "dotfiles/claude.json", linked)
    (home / ".claude/projects").mkdir(parents=True)
    (home / ".claude/settings.json").symlink_to(home / "dotfiles/claude.json")
    assert "a key" not in cli("init", "--user", *ALL, "--print").out and not (home / ".codex").exists()
    assert "No agent is set up" in doctor(cli, "--user")

    said = cli("init", "--user", *ALL).out
    assert str(home / ".claude/projects") in said and "history false" in said and "past session" in said
    assert all("--user" in (home / files[0]).read_text() for files in HOMES.values())
    assert (home / ".claude/settings.json").is_symlink() and git("status", "--porcelain") == ""
    assert {file["action"] for file in cli("init", "--user", *ALL, "--json").json["files"]} == {"unchanged"}
    assert doctor(cli) == "" and doctor(cli, "--user", status="ok").count("(user)") == 10
    assert "uninstall --user" in cli("uninstall").out

    assert cli("uninstall", "--user", "--json").json["agents"] == list(all_clients())
    assert (home / ".claude.json").read_text() == state
    assert json.loads((home / ".claude/settings.json").read_text()) == json.loads(linked)
    assert "No agent is set up" in doctor(cli) and "learnboard" not in git("config", "--list")


@pytest.mark.parametrize("variable", HOMES)
def test_a_clients_home_variable(cli, home, monkeypatch, variable):
    monkeypatch.setenv(variable, str(home / "other"))
    cli("init", "--user", *ALL)
    usual, *moved = HOMES[variable]
    assert not (home / usual).exists()
    assert all("learnboard" in (home / "other" / name).read_text() for name in moved)


@pytest.mark.slow
def test_a_new_worktree_is_set_up_and_clean_until_uninstall(cli, root, monkeypatch):
    cli("init", *ALL)
    task = new_worktree(root, monkeypatch)
    assert git("status", "--porcelain") == "" and doctor(cli) == ""
    assert doctor(cli, status="ok").count("repeat was denied") == 5
    assert not (task / ".codex/hooks.json").exists()
    shutil.rmtree(task / ".codex")
    assert "Codex loads no hooks here" in doctor(cli)
    assert cli("init", "--worktree").code == 0 and doctor(cli) == ""

    monkeypatch.chdir(root)
    cli("uninstall")
    assert sorted(os.listdir(root)) == [".git", ".learnboard", "LEARNING.md"]
    assert git("-C", str(task), "ls-files", "--others", "--", ":!.learnboard") == ""
    assert not (root / ".git/hooks/post-index-change").exists()


def test_init_in_a_worktree_writes_hooks_where_they_are_read(cli, root, monkeypatch):
    task = new_worktree(root, monkeypatch)
    assert "No other checkout" in cli("init", "--worktree").err
    cli("init", "--agent", "codex")
    assert (root / ".codex/hooks.json").exists() and not (task / ".codex/hooks.json").exists()
    assert doctor(cli) == ""
    monkeypatch.chdir(root)
    assert doctor(cli) == "" and git("status", "--porcelain") == ""


@pytest.mark.parametrize("taken", ["file", "setting"])
def test_another_tools_git_hook_is_left_alone(cli, root, monkeypatch, taken):
    if taken == "file":
        write(root / ".git/hooks/post-index-change", "#!/bin/sh\n")
    else:
        git("config", "core.hooksPath", ".husky")
    assert "init --worktree" in cli("init", "--agent", "codex").out
    assert not any("learnboard" in path.read_text() for path in root.glob(".git/hooks/*"))
    assert (new_worktree(root, monkeypatch) / ".codex").is_dir()
    monkeypatch.chdir(root)
    cli("uninstall")
    assert not (root / ".codex").exists()


def first_hook(root, name, theirs=""):
    """As version 0.1 wrote it, for two projects."""
    lines = [
        "#!/bin/sh",
        "# Written by `learnboard init`: sets the agents up in each new worktree. "
        "`learnboard uninstall` removes it.",
        'case "$1" in *[!0]*) exit 0 ;; esac',
        *(
            f"(cd {folder} && /old/python -E -P -m learnboard_tui init --worktree) </dev/null || true"
            for folder in ("./", "./api/")
        ),
    ]
    write(root / ".git/hooks" / name, "\n".join(lines) + "\n" + theirs)
    return root / ".git/hooks" / name


@pytest.mark.parametrize("name", ["post-checkout", "post-checkout.legacy", "post-checkout.old"])
def test_the_first_versions_git_hook_makes_way(cli, root, name):
    first = first_hook(root, name)
    assert ("Git LFS" in doctor(cli, status="warning")) == (name == "post-checkout")
    cli("init", "--agent", "claude")
    hook = (root / ".git/hooks/post-index-change").read_text()
    assert not first.exists() and hook.count("init --worktree") == 2 and hook.count("/old/python") == 1


def test_our_git_hooks_go_after_a_manager_took_over(cli, root):
    cli("init", "--agent", "claude")
    first = first_hook(root, "post-checkout", "echo mine\n")
    git("config", "core.hooksPath", ".husky/_")
    cli("uninstall")
    assert first.read_text() == "#!/bin/sh\necho mine\n"
    assert "(cd ./ " not in (root / ".git/hooks/post-index-change").read_text()


@pytest.mark.slow
def test_a_worktree_is_set_up_once_beside_another_tools_hook(cli, root, monkeypatch):
    write(root / ".git/hooks/post-checkout", "#!/bin/sh\n")
    cli("init", "--agent", "gemini")
    settings = new_worktree(root, monkeypatch) / ".gemini/settings.json"
    assert "learnboard" in settings.read_text()
    settings.unlink()
    git("checkout", "-qb", "other", "HEAD")
    git("reset", "-q", "--hard")
    assert not settings.exists()


@pytest.mark.parametrize(
    ("rules", "is_trusted"),
    [
        ({}, False),
        ({".": "TRUST_FOLDER"}, True),
        ({"../other": "TRUST_PARENT"}, True),
        ({"../other": "TRUST_FOLDER"}, False),
        ({"..": "TRUST_FOLDER", ".": "DO_NOT_TRUST"}, False),
    ],
)
@pytest.mark.parametrize("level", [(), ("--user",)])
def test_geminis_trust(cli, root, home, monkeypatch, rules, is_trusted, level):
    monkeypatch.delenv("GEMINI_CLI_TRUST_WORKSPACE", raising=False)
    cli("init", "--agent", "gemini", *level)
    saved = {os.path.normpath(root / path): rule for path, rule in rules.items()}
    write(home / ".gemini/trustedFolders.json", json.dumps(saved))
    assert ("not trusted" not in doctor(cli, status="warning")) == is_trusted
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    assert "not trusted" not in doctor(cli, status="warning")


def test_copilots_trust_reaches_a_worktree(cli, root, home, monkeypatch):
    new_worktree(root, monkeypatch)
    cli("init", "--agent", "copilot")
    assert "No trust" in doctor(cli, status="warning")
    write(home / ".copilot/config.json", json.dumps({"trustedFolders": [str(root)]}))
    assert "No trust" not in doctor(cli, status="warning")


def test_a_worktree_that_a_client_makes_without_gits_hooks(cli, root, monkeypatch):
    cli("init", "--agent", "claude", "--agent", "codex")
    git("add", "-A")
    git("commit", "-qm", "Start")
    git("-c", f"core.hooksPath={os.devnull}", "worktree", "add", "-q", ".claude/worktrees/task")
    monkeypatch.chdir(root / ".claude/worktrees/task")
    assert doctor(cli) == "Codex MCP: The server is not in .codex/config.toml."
    assert "Codex hooks" in doctor(cli, status="ok")


def test_a_server_that_two_clients_share_goes_with_the_last(cli, root):
    cli("init", "--agent", "claude", "--agent", "copilot")
    cli("uninstall", "--agent", "claude")
    assert "Copilot CLI MCP" in doctor(cli, status="ok") and doctor(cli) == ""
    cli("uninstall", "--agent", "copilot")
    assert not (root / ".mcp.json").exists()


def test_copilots_own_list_of_servers_is_not_hidden(cli, root, home):
    (home / ".copilot").mkdir()
    theirs = '{\n  "mcpServers": {\n    "db": {}\n  }\n}\n'
    write(root / ".github/mcp.json", theirs)
    cli("init", "--agent", "copilot")
    assert not (root / ".mcp.json").exists() and doctor(cli) == ""
    assert "would hide" in cli("init", "--agent", "claude").out and not (root / ".mcp.json").exists()
    write(root / ".mcp.json", "{}")
    assert "skips the servers" in doctor(cli, status="warning")
    cli("uninstall")
    assert (root / ".github/mcp.json").read_text() == theirs


def test_codex_passes_on_the_variables_of_an_older_setup_and_ours(cli, root):
    write(root / ".codex/config.toml", '[mcp_servers.learnboard]\ncommand = "old"\nenv_vars = ["MINE"]\n')
    cli("init", "--agent", "codex")
    named = tomllib.loads((root / ".codex/config.toml").read_text())["mcp_servers"]["learnboard"]["env_vars"]
    assert {"MINE", "https_proxy", "HUGGINGFACE_HUB_CACHE", "PGPASSWORD"} <= set(named)


@pytest.mark.parametrize(
    ("client", "variable", "name", "text"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json", '{"disableAllHooks": true}'),
        ("codex", "CODEX_HOME", "config.toml", "[features]\nhooks = false"),
        (
            "codex",
            "CODEX_HOME",
            "config.toml",
            '[hooks.state."ROOT/.codex/hooks.json:stop:0:0"]\nenabled = false',
        ),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json", '{"hooksConfig": {"disabled": [COMMAND]}}'),
        ("copilot", "COPILOT_HOME", "settings.json", '{"disableAllHooks": true}'),
    ],
)
def test_hooks_that_are_switched_off(cli, root, home, monkeypatch, client, variable, name, text):
    monkeypatch.setenv(variable, str(home / "other"))
    cli("init", "--agent", client)
    text = text.replace("COMMAND", json.dumps(commands.hook_command(client))).replace("ROOT", str(root))
    write(home / "other" / name, text)
    assert f"switched off in {home / 'other' / name}" in doctor(cli)


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_an_earlier_versions_hooks_are_sent_to_init_which_replaces_them(cli, project, name):
    client = all_clients()[name]
    fewer = {
        event: tools.replace("|Read", "").replace("|read_file", "") for event, tools in client.events.items()
    }
    install(project, [dataclasses.replace(client, events=fewer)])
    assert "Missing, changed or doubled" in doctor(cli)
    assert client.run_init in cli("doctor").out
    cli("init", "--agent", name)
    assert doctor(cli) == ""


def test_a_plugin_that_is_edited_or_not_ours(cli, root):
    cli("init", "--agent", "opencode")
    plugin = root / ".opencode/plugins/learnboard.js"
    plugin.write_text(plugin.read_text() + "// more\n")
    assert "changed" in doctor(cli)
    plugin.write_text("// mine\n")
    assert "not written by learnboard" in cli("init", "--agent", "opencode").err
    cli("uninstall")
    assert plugin.read_text() == "// mine\n"
