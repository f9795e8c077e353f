"""A call is parsed once and judged once, one walk follows `cd`, and one record holds a session's state."""

import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from learnboard_tui.agents import hook
from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event
from learnboard_tui.agents.places import Places
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.runs.command_line import CommandLine
from learnboard_tui.ledger.runs.scripts import script_path
from learnboard_tui.pitfalls.calls import calls_of
from learnboard_tui.project import Project, make_private_dir
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from learnboard_tui.sessions.hook_state import HookState, forget_state
from learnboard_tui.shell import dialects, programs
from learnboard_tui.shell.writes import Writes
from tests.ledger.agent import Agent

FAILED = "FAILED test_a.py::test_x - assert 1 == 2\n=== 1 failed in 0.01s ===\n"
PASSED = "=== 3 passed in 0.01s ===\n"


def send(project, kind, notes_before_edit=True, **fields):
    event = Event(kind, "one", project.root, **fields)
    event.notes_before_edit = notes_before_edit
    return hook.handle(project, event, hook.HANDLERS[kind])


def ran(project, command, code, output):
    send(project, base.BEFORE_RUN, command=command)
    send(project, base.AFTER_RUN, command=command, exit_code=code, output=output)


def test_a_failed_check_is_parsed_and_judged_once_for_all_the_memories(project):
    Rules(project).add("Test first", Trigger("git push", requires="tests"), deny=True)
    command = "cd . && pytest -q"
    ran(project, command, 0, PASSED)
    assert not send(project, base.BEFORE_RUN, command="git push").deny
    send(project, base.BEFORE_RUN, command=command)
    dialects.split_line.cache_clear()
    programs.unwrapped.cache_clear()
    calls = Counter()

    def count(frame, event, _):
        if event == "call":
            calls[frame.f_code.co_name] += 1

    sys.setprofile(count)
    try:
        send(project, base.AFTER_RUN, command=command, exit_code=1, output=FAILED)
    finally:
        sys.setprofile(None)
    assert (calls["_tokens"], calls["_flattened"], calls["judge_run"]) == (1, 1, 1)
    assert (calls["_judge_failure"], calls["learn_from_check"]) == (1, 1)
    assert send(project, base.BEFORE_RUN, command="git push").deny


def test_a_required_check_is_not_failed_by_another_in_its_line(project):
    Rules(project).add("Test first", Trigger("git push", requires="tests"), deny=True)
    ran(
        project, "pytest; ruff check", 1, PASSED + "a.py:1:1: F401 `os` imported but unused\nFound 1 error.\n"
    )
    assert not send(project, base.BEFORE_RUN, command="git push").deny


@pytest.mark.parametrize(
    ("start", "folder"),
    [
        ("pushd api && ls && popd && ", ""),
        ("pushd api; pushd v1; popd; ", "api"),
        ("if true; then cd api; fi; ", "api"),
        ("(cd api && ls); ", ""),
        ("pushd api; (popd); ", "api"),
        ("(pushd api); cd web; popd; ", "web"),
        ("bash -c 'cd api'; ", ""),
        ("cd api && ls; cd -; ", ""),
        ("cd api; cd v1; (cd /); cd -; ", "api"),
        ("if ! cd api; then exit; fi; ", "api"),
    ],
)
def test_every_reader_follows_cd_alike(root, start, folder):
    top, place = root.as_posix(), root / folder
    (check,) = CommandLine(start + "pytest", (), top).checks.values()
    assert check.directory == place.as_posix()
    assert calls_of(start + "pytest", str(root))[-1].directory == str(place)
    assert Writes(start + "touch a", str(root)).named[-1].path == str(place / "a")
    assert script_path(start + "python a.py", top) == (place / "a.py").as_posix()


def test_a_check_after_popd_belongs_to_the_sessions_project(project, root):
    other = root.parent / "other"
    subprocess.run(["git", "init", "-q", other], check=True)
    for each in (project, Project(str(other))):
        make_private_dir(each.shared_dir)

    def holder(command):
        ((found, _),) = Places(project, False).split(Event(base.AFTER_RUN, "s", str(root), command=command))
        return found.root

    assert holder(f"pushd {other.as_posix()} && pytest && popd") == str(other)
    assert holder(f"pushd {other.as_posix()} && ls && popd && pytest") == project.root


@pytest.mark.parametrize(
    "line",
    [
        "cd {} && pytest",
        "pushd {} && pytest",
        "cd -- {} && pytest",
        "cd api && cd ../../other && pytest",
        "env -C {} pytest",
        "uv run --directory {} pytest",
        "make -C {} test",
    ],
)
def test_a_check_belongs_to_the_project_that_it_runs_in(project, root, line):
    (root / "api").mkdir()
    subprocess.run(["git", "init", "-q", root.parent / "other"], check=True)
    other = Project(str(root.parent / "other"))
    for each in (project, other):
        make_private_dir(each.shared_dir)
    payload = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": "one",
        "cwd": str(root),
        "tool_name": "Bash",
        "tool_input": {"command": line.format(other.root.replace("\\", "/"))},
        "error": f"Exit code 1\n{FAILED}",
    }
    hook.respond("claude", json.dumps(payload).encode())
    assert [Path(each.shared_dir, "ledger.jsonl").exists() for each in (project, other)] == [False, True]


@pytest.mark.parametrize(
    "line", ["pushd {} && pytest", "uv run --directory {} pytest", "env --chdir={} pytest"]
)
def test_a_pass_in_another_repository_is_not_the_required_one(project, root, line):
    other = root.parent / "other"
    subprocess.run(["git", "init", "-q", other], check=True)
    Rules(project).add("Test first", Trigger("git push", requires="tests"), deny=True)
    ran(project, line.format(other.as_posix()), 0, PASSED)
    assert send(project, base.BEFORE_RUN, command="git push").deny


def test_the_ledgers_note_is_held_until_its_own_edit_is_made(project):
    def code(value):
        return f"def name(a):\n    return {value}\n"

    agent = Agent(project.root, {"app.py": code("a")})
    agent.tries("app.py", code("a.strip()"))
    agent.write("app.py", code("a"))

    def edit(kind, value):
        return send(project, kind, False, edits=[FileEdit.write("app.py", code(value))]).context

    assert edit(base.BEFORE_EDIT, "a.lower()") == edit(base.BEFORE_EDIT, "[a, 1]") == ""
    assert edit(base.AFTER_EDIT, "[a, 1]") == ""
    assert edit(base.BEFORE_EDIT, "a.upper()") == ""
    agent.outside("app.py", code("a.upper()"))
    assert "other names" in edit(base.AFTER_EDIT, "a.upper()")


def test_parallel_calls_of_a_session_keep_each_others_updates(project):
    def run(number):
        send(project, base.AFTER_RUN, command=f"tool{number}", exit_code=0)
        send(project, base.PROMPT, text="go on")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run, range(16)))
    with HookState(project, "one") as state:
        assert (len(state.ran), state.prompts, bool(state.trail)) == (16, 16, True)
    assert Ledger(project).faults() == []
    forget_state(project, "one")
    with HookState(project, "one") as state:
        assert (state.ran, state.trail) == ([], {})
