import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import learnboard_tui
from learnboard_tui.agents import launch
from learnboard_tui.agents.doctor.trials import try_hook
from learnboard_tui.agents.install import commands
from learnboard_tui.agents.install.clients import all_clients
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.ledger.recorder import Recorder
from learnboard_tui.project import Project

ALL = [word for name in all_clients() for word in ("--agent", name)]
CLAUDE = ".claude/settings.local.json"
THEIRS = {
    CLAUDE: '\ufeff{\r\n\t"model": "한글",\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n\t\t\t{"hooks": '
    '[{"type": "command", "command": "learnboard brief"}]}\r\n\t\t]\r\n\t}\r\n}',
    ".mcp.json": '{\n    "mcpServers": {\n        "db": {"command": "db"}\n    }\n}\n',
    ".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.db]\ncommand = "db" # local\n',
    ".gemini/settings.json": '// mine\n{\n  "ui": {"theme": "http://x"} // dark\n}\n',
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout


def test_init_twice_then_uninstall_leaves_only_the_data(cli, root):
    write(root, THEIRS)
    assert cli("init", *ALL, "--json").json["agents"] == list(all_clients())
    installed = contents(root)
    assert {file["action"] for file in cli("init", *ALL, "--json").json["files"]} == {"unchanged"}
    assert contents(root) == installed
    assert b"\n" not in installed[CLAUDE].replace(b"\r\n", b"")
    assert tomllib.loads(installed[".codex/config.toml"].decode())["mcp_servers"].keys() == {
        "db",
        "learnboard",
    }
    assert cli("uninstall", "--json").json["agents"] == list(all_clients())
    left = contents(root)
    assert {name: left.pop(name).decode() for name in THEIRS} == THEIRS
    assert {name.split("/")[0] for name in left} == {"LEARNING.md", ".learnboard"}
    assert "nothing to remove" in cli("uninstall").out


def test_an_old_command_is_replaced_and_its_neighbours_kept(cli, root):
    group = {"hooks": [{"command": "/old/bin/learnboard-hook claude"}, {"command": "say done"}]}
    server = {"mcpServers": {"learnboard": {"command": "old", "env": {"A": "1"}}}}
    write(root, {CLAUDE: json.dumps({"hooks": {"Stop": [group]}}), ".mcp.json": json.dumps(server)})
    assert cli("init", "--agent", "claude").code == 0
    stop = json.loads((root / CLAUDE).read_text())["hooks"]["Stop"]
    assert [hook["command"] for each in stop for hook in each["hooks"]] == [
        "say done",
        commands.hook_command("claude"),
    ]
    entry = json.loads((root / ".mcp.json").read_text())["mcpServers"]["learnboard"]
    assert (entry["env"], entry["args"][-1]) == ({"A": "1"}, "mcp")


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        *(
            ("claude", CLAUDE, text)
            for text in ("{oops", "[]", '{"hooks": 1}', '{"hooks": {"Stop": {}}}', b"\xff\xfe{")
        ),
        ("claude", ".mcp.json", '{"mcpServers": []}'),
        ("claude", CLAUDE, "{} // Claude Code reads no comments"),
        ("codex", ".codex/config.toml", "[oops"),
        ("codex", ".codex/config.toml", "mcp_servers = 1"),
    ],
)
def test_a_file_that_is_not_understood_is_left_untouched(cli, root, client, name, text):
    write(root, {name: text})
    before = contents(root)
    outcome = cli("init", "--agent", client, "--agent", "gemini")
    assert outcome.code == 1 and name in outcome.err and outcome.err.count("\n") == 1
    made = {each for each in contents(root).keys() - before.keys() if not each.startswith(".learnboard")}
    assert made == {"LEARNING.md", ".gemini/settings.json"}
    assert contents(root)[name] == before[name]


@pytest.mark.parametrize(
    "text", ['mcp_servers = { db = { command = "db" } }\n', 'mcp_servers.db.command = "db"\n[x]\na = 1\n']
)
def test_other_spellings_of_codex_servers(cli, root, text):
    write(root, {".codex/config.toml": text})
    assert cli("init", "--agent", "codex").code == 0
    found = tomllib.loads((root / ".codex/config.toml").read_text())
    assert found["mcp_servers"].pop("learnboard")["args"][-1] == "mcp"
    assert found == tomllib.loads(text)


def test_a_link_out_of_the_project_is_not_followed(cli, root, home):
    (root / ".claude").symlink_to(home)
    assert "leads out of the project" in cli("init", "--agent", "claude").err
    assert not (home / "settings.local.json").exists()


def test_print_writes_nothing(cli, root):
    outcome = cli("init", *ALL, "--print", "--warn")
    assert "PostToolUseFailure" in outcome.out and "[mcp_servers.learnboard]" in outcome.out
    assert contents(root) == {}


def test_an_existing_notebook_is_kept_and_the_config_is_all_defaults(cli, root):
    write(root, {"LESSONS.md": "- Keep it\n"})
    cli("init", "--agent", "claude")
    assert not (root / "LEARNING.md").exists()
    config = root / ".learnboard/config.toml"
    config.write_text(re.sub(r"(?m)^# (?=\w+ = )", "", config.read_text()))
    settings = Project(root).settings
    assert (settings.problems, settings.mode, settings.sources["mode"]) == ([], "block", "project")


def test_warn_is_set_unless_that_would_lift_a_denial(cli, root):
    write(root, {"calc.py": "A = 1\n"})
    assert cli("init", "--agent", "claude", "--warn").code == 0
    assert Project(root).settings.mode == "warn"
    cli("config", "set", "mode", "block")
    recorder, edits = Recorder(Project(root), "s", "claude"), [FileEdit.write("calc.py", "A = 2\n")]
    recorder.before_edit(edits)
    write(root, {"calc.py": "A = 2\n"})
    recorder.after_edit(edits)
    recorder.before_run("pytest")
    recorder.after_run("pytest", 1, "FAILED t.py::test_a - assert 2 == 3\n1 failed in 0.1s")
    assert "confirmation" in cli("init", "--warn").err
    assert Project(root).settings.mode == "block"


def test_clients_are_detected_and_their_approvals_named(cli, home, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    assert cli("init", "--print", "--json").json["agents"] == ["claude"]
    (home / ".codex").mkdir()
    report = cli("init", "--json").json
    assert report["agents"] == ["codex"] and "/hooks" in report["approvals"][0]


def test_this_machines_paths_stay_out_of_git(cli, root, monkeypatch):
    write(root, {".gemini/settings.json": "{}"})
    git("add", ".")
    monkeypatch.setattr(commands, "is_on_path", lambda: False)
    assert "names a path on this machine" in cli("init", *ALL).out
    assert git("ls-files", "--others", "--exclude-standard").split() == [
        ".codex/.gitkeep",
        ".learnboard/config.toml",
        "LEARNING.md",
    ]
    monkeypatch.setattr(commands, "is_on_path", lambda: True)
    cli("init", *ALL)
    assert sys.executable not in (root / ".gemini/settings.json").read_text()
    cli("uninstall")
    write(root, {".mcp.json": "{}"})
    assert git("status", "--short", ".mcp.json") == "?? .mcp.json\n"


@pytest.mark.parametrize("tool", ["TodoWrite", "BashOutput", "mcp__db__query"])
def test_other_tools_do_not_start_the_hook(tool):
    matchers = {matcher for client in all_clients().values() for matcher in client.events.values() if matcher}
    assert not any(re.search(matcher, tool) for matcher in matchers)


def test_only_a_failed_read_starts_claudes_hook():
    events = all_clients()["claude"].events
    assert [name for name, tools in events.items() if tools and re.search(tools, "Read")] == [
        "PostToolUseFailure"
    ]


@pytest.mark.slow
def test_the_command_survives_odd_paths_and_its_own_removal(tmp_path, monkeypatch):
    folder = tmp_path / 'it\'s $HOME "새" `x`'
    folder.mkdir()
    (folder / "env").symlink_to(sys.prefix)
    (folder / "learnboard_tui").symlink_to(Path(learnboard_tui.__file__).parent)
    monkeypatch.setattr(sys, "executable", str(folder / "env" / os.path.relpath(sys.executable, sys.prefix)))
    monkeypatch.setattr(launch, "__file__", str(folder / "learnboard_tui/agents/launch.py"))
    command = commands.hook_command("claude")
    assert commands.is_hook_command(command)
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert try_hook("claude", command) > 0
    for gone in ("learnboard_tui", "env"):
        (folder / gone).unlink()
        done = subprocess.run(["sh", "-c", command], input=b"{}", capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_no_code_is_imported_from_the_working_directory(root, monkeypatch):
    for name in ("learnboard_tui", "sqlite3", "site", "sitecustomize", "click"):
        (root / f"{name}.py").write_text("open('imported', 'w')")
    monkeypatch.setenv("PYTHONPATH", ".")
    payload = json.dumps({"hook_event_name": "SessionStart", "cwd": str(root)}).encode()
    subprocess.run(
        ["sh", "-c", commands.hook_command("claude")], input=payload, capture_output=True, check=True
    )
    subprocess.run([*commands.server_command(), "--help"], capture_output=True, check=True)
    assert not (root / "imported").exists()
