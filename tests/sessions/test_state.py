"""Working, asking, idle or ended, from hook calls, transcripts and real processes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from learnboard_tui.agents import hook
from learnboard_tui.project import Project
from learnboard_tui.sessions.signs import Signs
from learnboard_tui.sessions.state import asking, asks_folder
from learnboard_tui.sessions.store import Sessions
from tests.sessions.transcripts import Claude, append, stamp

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
MIGRATE = {"tool_name": "Bash", "tool_input": {"command": "make migrate"}}
DONE = {"tool_response": {"stdout": ""}}


pytestmark = pytest.mark.usefixtures("no_client_around")


@pytest.fixture
def transcript(home, root):
    return Claude(home, root, time=time.time() - 60).prompt("Move the orders to the new table")


@pytest.fixture
def fire(root, transcript):
    def call(event, client="claude", **fields):
        about = {"session_id": "s1", "cwd": str(root), "transcript_path": str(transcript.path)}
        return hook.respond(client, json.dumps({**about, "hook_event_name": event, **fields}).encode())

    return call


def state(project):
    sessions = Sessions(project)
    sessions.refresh()
    return sessions.get("s1").state


def questions(project):
    return [ask.question for ask in asking(project)]


def later(monkeypatch, seconds):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + seconds)


def test_a_session_goes_through_all_four_states(project, fire, cli):
    fire("UserPromptSubmit", prompt="Go on")
    assert state(project) == "working"
    assert fire("PermissionRequest", **MIGRATE) == b""
    (row,) = json.loads(cli("session", "list", "--json").out)
    assert (row["state"], row["question"]) == ("asking", "Run this? make migrate")
    assert "(asking)" in cli("session", "list").out
    fire("PostToolUse", **MIGRATE, **DONE)
    assert (state(project), os.listdir(asks_folder(project))) == ("working", [])
    fire("Stop")
    assert state(project) == "idle"
    fire("UserPromptSubmit", prompt="And the rest")
    fire("StopFailure", error="rate_limit")
    assert state(project) == "idle"
    fire("SessionEnd")
    assert state(project) == "ended"


def test_other_calls_and_other_agents_do_not_answer_a_request(project, fire):
    fire("PermissionRequest", **MIGRATE, agent_id="a1")
    fire("PostToolUse", **MIGRATE, **DONE)
    fire("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}, agent_id="a1", **DONE)
    fire("Stop")
    assert questions(project) == ["Run this? make migrate"]
    fire("PostToolUse", **MIGRATE, agent_id="a1", **DONE)
    assert questions(project) == []


def test_the_transcript_tells_of_a_refusal_but_a_late_row_is_no_answer(project, fire, transcript):
    fire("PermissionRequest", **MIGRATE)
    transcript.call("Bash", command="make migrate")
    assert state(project) == "asking"
    transcript.prompt("[Request interrupted by user for tool use]")
    assert (state(project), questions(project)) == ("idle", [])


@pytest.mark.parametrize(
    ("event", "quiet"), [("UserPromptSubmit", 901), ("Stop", 3601), ("PermissionRequest", 3601)]
)
def test_with_no_sign_for_long_it_has_ended(project, fire, monkeypatch, event, quiet):
    fire(event, **MIGRATE)
    assert state(project) != "ended"
    later(monkeypatch, quiet)
    assert (state(project), questions(project)) == ("ended", [])


def test_claude_codes_own_word_tells_of_a_grant_and_its_process_of_a_kill(project, fire, home, monkeypatch):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as client:
        monkeypatch.setenv("CLAUDE_PID", str(client.pid))
        own_word = home / f".claude/sessions/{client.pid}.json"
        append(own_word, {"sessionId": "s1", "status": "waiting"})
        fire("PermissionRequest", **MIGRATE)
        later(monkeypatch, 3 * 3600)
        assert state(project) == "asking"
        own_word.write_text(json.dumps({"sessionId": "s1", "status": "busy"}))
        assert (state(project), questions(project)) == ("working", [])
        client.kill()
    assert state(project) == "ended"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="A script's process has its name only there.")
def test_a_command_that_the_client_starts_tells_of_a_grant(project, root, tmp_path):
    program = tmp_path / "codex"
    program.write_text(f"""#!{sys.executable}
import subprocess, sys
subprocess.run([sys.executable, "-m", "learnboard_tui.agents.hook", "codex"], input=input().encode())
import time; time.sleep(0.6)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(4)"])
print(flush=True)
input()
subprocess.run([sys.executable, "-c", "import sys; sys.stdin.read()", "migrate"])
""")
    program.chmod(0o755)
    payload = {"session_id": "s1", "cwd": str(root), "hook_event_name": "PermissionRequest", **MIGRATE}
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
        print(json.dumps(payload), file=client.stdin, flush=True)
        client.stdout.readline()
        time.sleep(1.5)
        assert questions(project) == ["Run this? make migrate"]
        print(file=client.stdin, flush=True)
        deadline = time.monotonic() + 20
        while questions(project) and time.monotonic() < deadline:
            time.sleep(0.2)
        assert (questions(project), client.poll()) == ([], None)


def test_a_process_of_another_container_is_not_taken_for_dead(project, fire):
    fire("PermissionRequest", **MIGRATE)
    asks = Signs.asks(project.data_dir)
    ask = asks.get("s1")
    ask.process, ask.machine = 2**22 + 5, "another"
    asks.put(ask)
    assert len(asking(project)) == 1


def test_each_clients_request_is_worded(project, fire, home):
    choice = {"questions": [{"question": "어느 쪽?", "options": [{"label": "A"}, {"label": "B"}]}]}
    fire("PermissionRequest", tool_name="AskUserQuestion", tool_input=choice)
    patch = {"command": "*** Begin Patch\n*** Update File: a.py\n+x\n*** End Patch"}
    fire("PermissionRequest", "codex", session_id="s2", tool_name="apply_patch", tool_input=patch)
    details = {"title": "Confirm", "command": "make"}
    fire("Notification", "gemini", session_id="s3", notification_type="ToolPermission", details=details)
    append(home / ".copilot/session-state/s4/events.jsonl", {"type": "x", "timestamp": stamp(0)})
    fire("Notification", "copilot", session_id="s4", notification_type="shell_completed", message="Done")
    assert len(questions(project)) == 3
    fire("Notification", "copilot", session_id="s4", notification_type="permission_prompt", message="Edit b")
    fire("session.ask", "opencode", session_id="s5", tool_name="webfetch", tool_input={"path": "x.test"})
    worded = ["어느 쪽?\n- A\n- B", "Edit these? a.py", "Run this? make", "Edit b", "Allow webfetch? x.test"]
    assert sorted(questions(project)) == sorted(worded)
    fire("session.answered", "opencode", session_id="s5")
    assert len(questions(project)) == 4
    fire(
        "PreToolUse", "copilot", session_id="s4", tool_name="ask_user", tool_input={"message": "Red or blue?"}
    )
    fire("BeforeTool", "gemini", session_id="s3", tool_name="ask_user", tool_input=choice)
    fire(
        "Notification",
        "gemini",
        session_id="s3",
        notification_type="ToolPermission",
        details={"type": "ask_user"},
    )
    assert questions(project)[-2:] == ["Red or blue?", worded[0]]


def test_a_request_that_a_model_reviews_is_not_the_users(project, fire, transcript):
    append(transcript.path, {"type": "turn_context", "payload": {"approvals_reviewer": "auto_review"}})
    fire("PermissionRequest", "codex", **MIGRATE)
    assert questions(project) == []


@pytest.mark.parametrize("command", ["session forget s1", "config set history false", "project off"])
def test_a_question_is_masked_and_goes_with_an_opt_out(project, fire, cli, command):
    request = {"tool_name": "Bash", "tool_input": {"command": f"deploy --token {TOKEN}"}}
    fire("PermissionRequest", **request)
    (stored,) = Path(asks_folder(project)).iterdir()
    assert "deploy" in stored.read_text()
    assert TOKEN not in stored.read_text()
    cli(*command.split())
    assert not stored.exists()
    fire("PermissionRequest", **request)
    assert not stored.exists()


def test_odd_ids_and_damaged_signs_are_ignored(project, root, fire):
    fire("PermissionRequest", session_id="../escaped", **MIGRATE)
    assert not Path(project.data_dir, "escaped").exists()
    for name, text in {"a": "[1]", "b": "{", "s1": '{"session": "s1", "time": "x", "process": []}'}.items():
        Path(asks_folder(project), name).write_text(text)
    assert (questions(Project(root)), state(project)) == ([], "working")


def test_codex_gets_no_timeout_that_it_would_warn_of(root, cli):
    cli("init", "--agent", "codex")
    events = json.loads((root / ".codex/hooks.json").read_text())["hooks"]
    seconds = [events[name][0]["hooks"][0]["timeout"] for name in ("Interrupt", "SessionEnd", "Stop")]
    assert seconds == [3, 3, 10]
