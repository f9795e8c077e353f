"""The line that is installed on Windows, in both of the shells that may be given it."""

import json
import shutil
import subprocess
import sys

import pytest

from learnboard_tui.agents.install import commands

SHELLS = [("sh", "-c"), ("bash", "-c"), ("pwsh", "-NoProfile", "-Command")]


@pytest.mark.parametrize("shell", SHELLS, ids=lambda shell: shell[0])
def test_the_first_program_that_is_there_answers_and_none_fails(shell, tmp_path):
    if not shutil.which(shell[0]):
        pytest.skip(f"needs {shell[0]}")
    script = tmp_path / "it's ‘$HOME’ 새 `x`.py"
    script.write_text("import sys; print(sys.argv[1:], sys.stdin.read())")
    works = [sys.executable, "-I", str(script), "claude", "--user"]
    gone = [["/gone/python", "-I"], [sys.executable, "/gone/launch.py"]]
    for programs, answer in (([*gone, works, works], "['claude', '--user'] {}"), (gone, "")):
        line = commands.for_both_shells(programs)
        done = subprocess.run([*shell, line], input="{}", capture_output=True, text=True)
        assert (done.returncode, done.stdout.strip()) == (0, answer)
        assert "$HOME" not in line  # Gemini CLI would expand it.
        assert "||" not in line.partition("#>")[2]  # PowerShell 5.1 has none.


def test_a_windows_teammates_line_is_kept(cli, root):
    cli("init", "--agent", "gemini")
    path, shared = root / ".gemini/settings.json", commands.shared_command("gemini")
    path.write_text(path.read_text().replace(json.dumps(commands.hook_command("gemini")), json.dumps(shared)))
    before = path.read_text()
    cli("init", "--agent", "gemini")
    assert path.read_text() == before and shared in commands.own_commands("gemini")


def test_git_bash_is_found_beside_git(tmp_path, monkeypatch):
    from learnboard_tui.agents.clients.claude.setup import git_bash

    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bash.exe").touch()
    for git in ("cmd/git.exe", "mingw64/bin/git.exe"):
        monkeypatch.setattr(shutil, "which", lambda _, git=git: str(tmp_path / git))
        assert git_bash() == str(tmp_path / "bin/bash.exe")
