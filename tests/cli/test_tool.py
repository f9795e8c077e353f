import os
import subprocess

import pytest


def names(cli):
    return [each["text"] for each in cli("tool", "list", "--json").json]


def test_a_script_must_say_what_to_keep(cli, root):
    (root / "requirements.txt").write_text("flask==3.0\nhttpx\n")
    assert "Nothing was written" in cli("tool", "scan").out
    assert not (root / "LEARNING.md").exists()
    assert cli("tool", "scan", "--only", "nope").code == 1
    cli("tool", "scan", "--only", "Flask")
    assert names(cli) == ["flask"]
    cli("tool", "scan", "--yes")
    cli("tool", "add", "just", "--version", "1.2", "--notes", "runs tasks")
    cli("tool", "rm", "HTTPX")
    assert names(cli) == ["flask", "Python", "just"]
    assert "runs tasks" in cli("tool", "list").out


def test_a_person_ticks_at_a_terminal(cli, root):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    (root / "requirements.txt").write_text("flask==3.0\nhttpx\n")
    os.write(keyboard, b"what\nnone\n2-3\n3\n\n")
    subprocess.run(
        ["learnboard", "tool", "scan"], stdin=terminal, capture_output=True, check=True, timeout=60
    )
    os.close(keyboard)
    os.close(terminal)
    assert names(cli) == ["flask"]
