"""The adapter, on payloads captured from Claude Code."""

import json
from pathlib import Path

import pytest

from learnboard_tui.agents import hook
from learnboard_tui.agents.clients import base, claude
from learnboard_tui.ledger.reader import Ledger
from tests.ledger.agent import Agent, failed, read_answer

PAYLOADS = Path(__file__).parent / "payloads" / "claude"
CALC = "def add(a, b):\n    return a - b\n"


def captured(name, root="/home/dev/project"):
    text = (PAYLOADS / f"{name}.json").read_text(encoding="utf-8")
    return json.loads(text.replace("/home/dev/project", Path(root).as_posix()))


def send(payload):
    return read_answer(hook.respond("claude", json.dumps(payload).encode()))


@pytest.mark.parametrize("name", sorted(path.stem for path in PAYLOADS.iterdir()))
def test_each_is_understood_and_denies_nothing(project, name):
    Agent(project.root, {"calc.py": CALC})
    assert not send(captured(name, project.root)).denied
    assert Ledger(project).faults() == []


@pytest.mark.parametrize(
    ("name", "exit_code", "background"),
    [
        ("test-pass.post", 0, False),
        ("test-fail.post", 1, False),
        ("shell-killed.post", 137, False),
        ("test-fail-and-grep.post", None, False),
        ("shell-timeout.post", 0, True),
        ("shell-background.post", 0, True),
        ("shell-background.finished", 4, False),
    ],
)
def test_how_a_command_ended(name, exit_code, background):
    event = claude.parse(captured(name))
    assert (event.kind, event.exit_code, event.background) == (base.AFTER_RUN, exit_code, background)


@pytest.mark.parametrize("run", ["test-fail", "test-fail-piped", "test-fail-or-true", "test-fail-and-grep"])
def test_the_doom_loop(root, run):
    agent = Agent(root, {"calc.py": CALC})

    def replay(name):
        return send({**captured(name, root), "session_id": "one"})

    replay("edit.pre")
    agent.outside("calc.py", CALC.replace("-", "*"))
    for name in ("edit.post", f"{run}.pre", f"{run}.post"):
        assert replay(name).told == ""
    agent.outside("calc.py", CALC)
    assert "6 == 5" in replay("session-start-compact").told
    answer = replay("edit.pre")
    assert answer.denied and "6 == 5" in answer.told


@pytest.mark.parametrize("edited_meanwhile", [False, True])
def test_a_background_run_judges_the_code_it_started_with_or_none(project, tmp_path, edited_meanwhile):
    agent = Agent(project.root, {"calc.py": CALC})
    agent.edit("calc.py", "-", "*")
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}, "tool_use_id": "call_7"}
    agent.fire("PreToolUse", **call)
    agent.fire("PostToolUse", **call, tool_response={"stdout": "", "backgroundTaskId": "b1"})
    assert Ledger(project).attempts() == []
    if edited_meanwhile:
        agent.edit("calc.py", "*", "+")
    (output := tmp_path / "b1.output").write_text(failed())
    notice = (
        f"<task-notification><tool-use-id>call_7</tool-use-id><output-file>{output}</output-file><status>failed"
        '</status><summary>Background command "Test" failed with exit code 1</summary></task-notification>'
    )
    for _ in range(2):
        agent.fire("UserPromptSubmit", prompt=notice)
    assert [each.verdict for each in Ledger(project).attempts()] == ([] if edited_meanwhile else ["fail"])
    assert Ledger(project).sessions()["first"].checks == 1


@pytest.mark.parametrize(
    "foreign",
    [
        {"cursor_version": "3.9.16", "conversation_id": "c"},
        {"hook_event_name": "preToolUse", "conversation_id": "c", "tool_input": "{}"},
        {"timestamp": "2026-01-01T00:00:00Z"},
        {"hook_event_name": None, "sessionId": "s", "toolName": "edit", "toolArgs": "{}"},
    ],
)
def test_cursor_and_copilot_get_no_answer(project, foreign):
    agent = Agent(project.root, {"calc.py": CALC})
    agent.tries("calc.py", CALC.replace("-", "*"))
    agent.outside("calc.py", CALC)
    agent.extra = foreign
    assert agent.edit("calc.py", "-", "*").outcome == "silent"
    assert Ledger(project).faults() == []


def test_several_replacements_are_judged_by_their_result(root):
    agent = Agent(root, {"calc.py": CALC})
    agent.tries("calc.py", CALC.replace("-", "*"))
    agent.outside("calc.py", CALC)
    steps = [{"old_string": "-", "new_string": "*"}, {"old_string": "* b", "new_string": "+ b"}]
    for count, denied in ((1, True), (2, False)):
        given = {"file_path": "calc.py", "edits": steps[:count]}
        assert agent.fire("PreToolUse", tool_name="MultiEdit", tool_input=given).denied == denied


def test_the_project_is_kept_when_the_agent_leaves_it(root, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(root))
    agent = Agent(root, {"calc.py": CALC})
    agent.tries("calc.py", CALC.replace("-", "*"))
    agent.outside("calc.py", CALC)
    agent.cwd = tmp_path
    assert agent.edit("calc.py", "-", "*").denied
    agent.write("../elsewhere.py", CALC)
    assert not (tmp_path / ".learnboard").exists()
