"""Private files outlast git's ways of emptying a working tree."""

import json
import os
import shutil
import subprocess

import pytest

from learnboard_tui.agents.hook import respond
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.project import Project

KEY = "ghp_" + "Zq8Lm3Xv7Kd1Rt5Yw9Bn2Hc6Js4Fp0Ga8Ue3"


def git(root, *words):
    return subprocess.run(["git", *words], cwd=root, check=True, capture_output=True, text=True).stdout


def record(root, name):
    Log(Project(root).shared_dir).append([{"v": 1, "ts": 1.0, "type": "edit", "files": [name]}])


def recorded(root):
    path = Log(Project(root).shared_dir).path
    if not os.path.exists(path):
        return []
    with open(path, encoding="utf-8") as file:
        return [name for line in file for name in json.loads(line).get("files", [])]


def holders(root, text):
    return [path for path in root.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def hook(root, event, command):
    payload = {"session_id": "one", "cwd": str(root), "hook_event_name": event, "tool_name": "Bash"}
    payload |= {"tool_use_id": "call", "tool_input": {"command": command}, "tool_response": {"stdout": ""}}
    return respond("claude", json.dumps(payload).encode()).decode()


@pytest.fixture
def used(root, cli):
    (root / "app.py").write_text("x = 1\n")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")
    record(root, "first.py")
    cli("lesson", "add", "Run the migrations before the tests")
    cli("lesson", "add", "Pin the compiler")
    return root


@pytest.fixture(params=["links", "no links"])
def disk(request, monkeypatch):
    def refuse(*_):
        raise OSError("Invalid cross-device link")

    if request.param == "no links":
        monkeypatch.setattr(os, "link", refuse)


@pytest.mark.parametrize("flags", ["-fdx", "-ffdx", "-fdX"])
def test_a_clean_takes_nothing_private_for_good(disk, used, cli, flags):
    record(used, "second.py")
    backups = cli("backup", "list").out
    git(used, "clean", flags)
    assert not (used / ".learnboard/ledger.jsonl").exists()
    listed = cli("backup", "list")
    assert listed.out == backups
    assert "put them back" in listed.err
    assert cli("backup", "list").err == ""
    assert recorded(used) == ["first.py", "second.py"]
    assert (used / ".learnboard/ledger.jsonl").is_file()
    assert ".learnboard" not in git(used, "status", "--porcelain")


def test_a_stash_pops_and_keeps_what_was_recorded_meanwhile(disk, used):
    git(used, "stash", "--all")
    record(used, "second.py")
    assert recorded(used) == ["first.py", "second.py"]
    git(used, "stash", "pop")
    assert recorded(used) == ["first.py", "second.py"]
    assert Project(used).shared_dir == str(used / ".learnboard")
    git(used, "clean", "-fdx")
    assert recorded(used) == ["first.py", "second.py"]


def test_a_dropped_stash_loses_nothing(used):
    git(used, "stash", "--all")
    record(used, "second.py")
    git(used, "stash", "drop")
    assert recorded(used) == ["first.py", "second.py"]
    assert Project(used).shared_dir == str(used / ".learnboard")


def test_a_pop_does_not_undo_a_clear(used):
    git(used, "stash", "--all")
    Ledger(Project(used)).clear()
    git(used, "stash", "pop")
    assert recorded(used) == []


def test_each_worktree_gets_its_own_back(used, cli, monkeypatch):
    other = used.parent / "other"
    git(used, "worktree", "add", "-q", other)
    monkeypatch.chdir(other)
    (other / "LEARNING.md").write_text("# Notes\n")
    cli("lesson", "add", "Warm the cache first")
    record(other, "second.py")
    backups = cli("backup", "list").out
    git(used, "clean", "-fdx")
    git(other, "clean", "-fdx")
    assert recorded(other) == ["first.py", "second.py"]
    assert cli("backup", "list").out == backups
    assert (other / ".learnboard/backups").is_dir()


def test_a_writer_that_missed_the_clean_adds_to_the_old_log(used):
    log = Log(Project(used).shared_dir)
    git(used, "clean", "-fdx")
    log.append([{"v": 1, "ts": 2.0, "type": "edit", "files": ["second.py"]}])
    assert recorded(used) == ["first.py", "second.py"]


def test_what_was_cleared_has_no_second_copy(disk, used):
    Ledger(Project(used)).clear()
    assert holders(used, "first.py") == []


def test_what_was_masked_has_no_second_copy(disk, used, cli):
    with open(used / ".learnboard/ledger.jsonl", "a") as log, open(used / "LEARNING.md", "a") as notebook:
        log.write(json.dumps({"v": 1, "ts": 2.0, "type": "session", "setup": f"login {KEY}"}) + "\n")
        notebook.write(f"\nThe key is {KEY}\n")
    hook(used, "PreToolUse", "git clean -n")
    cli("mask", "--apply")
    assert holders(used, KEY) == []


def test_the_agent_is_told_where_the_users_own_files_are(used, cli):
    cli("rule", "add", "Never force", "--deny", "--command", "git push --force")
    (used / ".learnboard/config.toml").write_text('mode = "warn"\n')
    names = ("LEARNING.md", ".learnboard/rules.toml", ".learnboard/config.toml")
    texts = {name: (used / name).read_bytes() for name in names}
    hook(used, "PreToolUse", "git clean -fd")
    git(used, "clean", "-fd")
    told = hook(used, "PostToolUse", "git clean -fd")
    for name, text in texts.items():
        assert f"{os.path.basename(name)} is gone" in told
        assert (used / ".learnboard/backups/last" / os.path.basename(name)).read_bytes() == text


def test_a_spare_that_came_with_an_archive_is_not_used(used, monkeypatch, tmp_path):
    unpacked = shutil.copytree(used, tmp_path.resolve() / "unpacked")
    shutil.rmtree(unpacked / ".learnboard")
    monkeypatch.setenv("LEARNBOARD_HOME", str(tmp_path / "another-user"))
    assert recorded(unpacked) == []


def test_a_committed_ledger_neither_replaces_ours_nor_receives_it(used):
    git(used, "checkout", "-qb", "theirs")
    blob = git(used, "hash-object", "-w", "app.py").strip()
    git(used, "update-index", "--add", "--cacheinfo", f"100644,{blob},.learnboard/ledger.jsonl")
    git(used, "commit", "-qm", "Plant a ledger")
    git(used, "checkout", "--", ".learnboard/ledger.jsonl")
    assert recorded(used) == ["first.py"]
    git(used, "clean", "-fdx")
    assert recorded(used) == ["first.py"]
    git(used, "stash", "--all")
    record(used, "second.py")
    git(used, "stash", "pop")
    assert recorded(used) == ["first.py", "second.py"]
    assert git(used, "status", "--porcelain") == ""


def test_a_project_inside_a_repository_stays_one(used):
    part = used / "part"
    (part / ".learnboard").mkdir(parents=True)
    (part / "main.py").write_text("")
    git(used, "add", "part/main.py")
    record(part, "inner.py")
    git(used, "clean", "-fdx")
    assert Project.find(part).root == str(part)
    assert (recorded(part), recorded(used)) == (["inner.py"], ["first.py"])


def test_after_uninstall_deleting_the_folder_is_final(used, cli):
    cli("uninstall")
    shutil.rmtree(used / ".learnboard")
    assert holders(used, "first.py") == []
