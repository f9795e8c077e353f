import json
import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from learnboard_tui.agents.hook import respond
from learnboard_tui.errors import LearnboardError
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.pitfalls.learner import Learner
from learnboard_tui.project import Project
from learnboard_tui.sessions.steps import COMMAND, READ, Step
from tests.ledger.agent import PASSED, failed

REFUSED = "cat: illegal option -- A"


@pytest.fixture
def known(session, pitfalls):
    for name in ("one", "two"):
        session(name).ran("cat -A a.txt | head", REFUSED)
        session(name).ran("cat -et a.txt | head", "a$")
    return pitfalls.all()[0]


def test_two_sightings_are_told_before_the_same_mistake_only(session, known):
    agent = session("three")
    assert "`cat -et` worked" in agent.before("cd src && cat -nA b.txt")
    assert [agent.before(each) for each in ("cat b.txt", "ls -A", "echo 'cat -A'")] == ["", "", ""]
    assert "cat -et" in agent.fire("SessionStart", source="startup").told


def test_one_sighting_is_not_enough_even_if_the_hook_fires_twice(session, pitfalls):
    for _ in range(2):
        session("one").ran("cat -A a.txt", REFUSED, 1, call="same")
    assert pitfalls.all() == [] and not session("two").before("cat -A a.txt")


@pytest.mark.parametrize(
    ("command", "output", "code", "state"),
    [
        ("cat -A a.txt", "a$", 0, "retired"),
        ("cat -A a.txt 2>/dev/null | head", "", 0, "active"),
        ("false && cat -A a.txt", "no", 1, "active"),
        ("true || cat -A a.txt", "", 0, "active"),
    ],
)
def test_only_a_real_success_retires(session, pitfalls, known, command, output, code, state):
    session("three").ran(command, output, code)
    assert pitfalls.get(known.id).state == state
    assert bool(session("three").before("cat -A a.txt")) == (state == "active")


@pytest.mark.parametrize(
    ("refused", "error", "then", "form"),
    [
        ("python a.py", "bash: python: command not found", "python3 a.py", "python3"),
        ("go version", "zsh:1: command not found: go", "mise exec -- go env", "mise exec -- go"),
        ("wrap bun run a", "error: unrecognized subcommand 'bun'", "bun run a", "bun"),
        ("npm run test:unit", 'npm error Missing script: "test:unit"', "npm run test", "npm run test"),
        ("npm run e2e", 'npm error Missing script: "e2e"', "npm run build", ""),
        ("python a.py", "bash: python: command not found", "cat a.py", ""),
        ("python a.py", "bash: python: command not found", "git diff a.py", ""),
        ("jq . a.json", "bash: jq: command not found", "which jq", ""),
    ],
)
def test_the_form_that_worked(session, pitfalls, refused, error, then, form):
    for name in ("one", "two"):
        session(name).ran(refused, error, 1)
        session(name).ran(then, "fine")
    assert [each.worked for each in pitfalls.all()] == [form]


def test_another_pip_and_a_program_that_is_installed_now_get_no_note(session, root):
    for name in ("one", "two"):
        session(name).ran("pip install a", "error: externally-managed-environment", 1)
        session(name).ran(".venv/bin/ruff", "bash: .venv/bin/ruff: No such file or directory", 127)
    agent = session("three")
    assert agent.before("pip install b") and agent.before(".venv/bin/ruff check")
    agent.outside(".venv/bin/ruff", "")
    fine = ("uv pip install b", "uv run pip install b", ". env/bin/activate; pip install b", ".venv/bin/ruff")
    assert [agent.before(each) for each in fine] == [""] * 4


def test_a_script_is_missing_only_in_its_folder_and_a_program_only_on_its_path(session):
    for name in ("one", "two"):
        session(name).ran("cd web && npm run lint", 'npm error Missing script: "lint"', 1)
        session(name).ran("pytest", "bash: pytest: command not found", 127)
    agent = session("three")
    assert "in `web`" in agent.before("cd web; npm run lint") and agent.before("pytest -q")
    for command in ("npm run lint", "uv run pytest", "source .venv/bin/activate && pytest"):
        assert not agent.before(command)


def test_a_dismissal_outlasts_new_sightings_until_it_is_taken_back(cli, session, known):
    assert cli("pitfall", "dismiss", known.id[:5]).code == 0
    session("three").ran("cat -A a.txt", REFUSED, 1)
    assert cli("pitfall", "list", "--json").json == [] and not session("four").before("cat -A a.txt")
    assert cli("pitfall", "restore", known.id, "--json").json["count"] == 3
    assert session("four").before("cat -A a.txt")
    assert "no pitfall 'zz'" in cli("pitfall", "dismiss", "zz").err


def test_a_promoted_pitfall_is_a_lesson_and_told_no_more(cli, known):
    assert cli("pitfall", "promote", known.id, "--json").json["state"] == "dismissed"
    assert [each["text"] for each in cli("lesson", "list", "--json").json] == [known.text]


def test_the_rate_before_and_after_it_was_told(cli, session, known):
    session("two").before("cat -A a.txt")
    session("three").ran("cat -A a.txt", REFUSED, 1)
    session("four").ran("ls")
    assert (
        "Before: 2 times in 2 sessions. After: 1 time in 2 sessions." in cli("pitfall", "show", known.id).out
    )


def test_it_fades_with_both_time_and_sessions(project, pitfalls):
    long_ago = time.time() - 90 * 86400
    for number in range(2):
        Learner(project, "old").take(Step(COMMAND, long_ago + number, text="cat -A a", output=REFUSED))
    assert len(pitfalls.all()) == 1
    for number in range(20):
        Learner(project, f"new-{number}").take(Step(READ, time.time()))
    assert [each.state for each in pitfalls.all(everything=True)] == ["faded"]


def test_a_missing_path_is_briefed_with_its_place_until_it_exists(session, pitfalls):
    agent = session("one")
    agent.outside("src/shop/cart.py", "")
    agent.missed("src/cart.py")
    agent.missed("src/cart.py", "File content exceeds the maximum")
    assert pitfalls.all() == []
    session("two").ran("sed -n 1,9p src/cart.py", "sed: can't read src/cart.py: No such file or directory", 2)
    assert pitfalls.briefing_lines() == ["`src/cart.py` does not exist; see `src/shop/cart.py`."]
    agent.outside("src/cart.py", "")
    assert pitfalls.briefing_lines() == []


@pytest.mark.parametrize(("files", "is_habit"), [("abc", True), ("ab", False), ("aaa", False)])
def test_a_lint_habit_takes_three_sessions_with_slips_of_their_own(session, pitfalls, files, is_habit):
    for number, file in enumerate(files):
        session(f"s{number}").ran("ruff check .", f"{file}.py:3:1: E722 Bare `except`\nFound 1 error.\n", 1)
    assert any("`E722`" in line for line in pitfalls.briefing_lines()) == is_habit


@pytest.mark.parametrize("first", ["nothing", "edit", "shell edit", "background", "mended", "other error"])
def test_a_failure_is_called_old_only_with_proof(session, first):
    earlier = session("one")
    if first == "edit":
        earlier.edit("app.py", "1", "2")
    if first == "background":
        given = {"tool_input": {"command": "npm update"}, "tool_response": {"backgroundTaskId": "b1"}}
        earlier.fire("PostToolUse", tool_name="Bash", **given)
    if first == "shell edit":
        earlier.ran("python fix.py")
    earlier.ran("pytest -x", failed(error="KeyError: 'a'") if first == "other error" else failed(), 1)
    if first == "mended":
        earlier.ran("pytest", PASSED)
    agent = session("two")
    agent.edit("app.py", "1", "3")
    assert ("not this session's doing" in agent.ran("pytest", failed(), 1)) == (first == "nothing")
    assert "not this session's doing" not in agent.ran("pytest", failed(), 1)


def test_a_file_with_several_old_errors_is_named_once(session):
    errors = "cart/a.go:4:2: undefined: total\ncart/a.go:9:2: undefined: rate\n"
    session("one").ran("go build ./...", errors, 1)
    assert session("two").ran("go build ./...", errors, 1).count("cart/a.go") == 1


def test_a_failure_that_another_session_sees_after_my_edit_may_be_mine(session):
    agent, beside = session("one"), session("two")
    agent.edit("app.py", "1", "2")
    beside.ran("pytest", failed(), 1)
    assert "not this session's doing" not in agent.ran("pytest", failed(), 1)


def test_the_third_identical_failure_gets_a_note_unless_something_changed(session):
    agent = session("one")

    def fail():
        return agent.ran("./deploy", "Starting\nerror: no such bucket\nusage: deploy", 1)

    assert [fail(), agent.ran("ls"), fail()] == ["", "", ""]
    assert "no such bucket" in fail()
    for change in (lambda: agent.edit("app.py", "1", "2"), lambda: agent.ran("./login")):
        change()
        assert [fail(), fail()] == ["", ""]


def test_the_commands_that_work_keep_their_wrappers(session, pitfalls):
    for name in ("one", "two"):
        session(name).ran("uv run pytest -q 2>&1 | tail", PASSED)
        session(name).ran("pytest -k cart", PASSED)
    assert pitfalls.briefing_lines() == ["Commands that work here: test `uv run pytest -q`."]


def test_secrets_reach_no_file(session, project, pitfalls):
    token = "ghp_" + "a1B2" * 9
    for name in ("one", "two"):
        session(name).ran(f"gh api --loud -H {token}", "unknown flag: --loud", 1)
    assert pitfalls.all()[0].trigger == "gh api --loud"
    files = [path for path in Path(project.data_dir).rglob("*") if path.is_file()]
    assert files and not any(token.encode() in path.read_bytes() for path in files)


def test_worktrees_share_pitfalls_and_other_repositories_do_not(root, known):
    subprocess.run(["git", "commit", "-q", "--allow-empty", "-m", "first"], check=True)
    subprocess.run(["git", "worktree", "add", "-q", root.parent / "second"], check=True)
    assert [each.id for each in Pitfalls(Project(root.parent / "second")).all()] == [known.id]
    assert Pitfalls(Project(root.parent)).all() == []


def test_parallel_hooks_lose_no_sighting(session, pitfalls):
    agents = [session(f"s{number}", processes=True) for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda agent: agent.ran("cat -A a.txt", REFUSED, 1), agents))
    assert pitfalls.all()[0].count == 4


def test_a_newer_or_damaged_store_is_named_and_left_alone(session, pitfalls, known):
    path = Path(pitfalls.watched_files[0])
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(LearnboardError, match="newer learnboard"):
        pitfalls.all()
    path.write_bytes(garbage := b"not a database" * 100)
    assert session("three").ran("cat -A a.txt", REFUSED, 1) == ""
    with pytest.raises(LearnboardError, match="damaged"):
        pitfalls.all()
    assert path.read_bytes() == garbage


def test_looking_creates_nothing(project, pitfalls):
    assert (pitfalls.all(), pitfalls.briefing_lines()) == ([], [])
    assert not os.path.exists(project.data_dir)


def test_geminis_failed_reads_count(root, session, pitfalls):
    payload = {
        "hook_event_name": "AfterTool",
        "cwd": str(root),
        "tool_name": "read_file",
        "tool_input": {"file_path": "gone.py"},
        "tool_response": {"error": {"message": f"File not found: {root}/gone.py"}},
    }
    for name in ("one", "two"):
        assert respond("gemini", json.dumps({**payload, "session_id": name}).encode()) == b""
    assert pitfalls.briefing_lines() == ["`gone.py` does not exist."]


def test_a_kill_in_the_middle_of_a_write_loses_nothing_and_blocks_nobody(session, pitfalls, known):
    writer = (
        "import os; from learnboard_tui.project import Project\n"
        "from learnboard_tui.pitfalls.store import Folder, Store\n"
        "store = Store(Folder(Project.find())); store.write('DELETE FROM sightings'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", writer]).returncode == 9
    session("three").ran("cat -A a.txt", REFUSED, 1)
    assert pitfalls.get(known.id).sessions == ["three", "two", "one"]


def test_gemini_is_told_after_the_command_as_it_drops_notes_before(root, known):
    payload = {
        "session_id": "three",
        "cwd": str(root),
        "tool_name": "run_shell_command",
        "tool_input": {"command": "cat -A a.txt"},
        "tool_response": {"llmContent": f"Output: {REFUSED}\nExit Code: 1"},
    }
    before, after = (
        respond("gemini", json.dumps({**payload, "hook_event_name": name}).encode())
        for name in ("BeforeTool", "AfterTool")
    )
    assert before == b"" and b"cat -et" in after
