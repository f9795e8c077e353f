"""Where one client differs from the others. The payloads and results were seen in the real ones."""

import json
from pathlib import Path

import pytest

from learnboard_tui.agents.clients import base, claude, copilot, gemini, opencode
from learnboard_tui.agents.doctor import payloads
from learnboard_tui.agents.hook import respond
from learnboard_tui.ledger.edits import DoesNotApplyError
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from learnboard_tui.sessions.readers.gemini import GeminiReader
from learnboard_tui.shell.dialects import PowerShellLine
from tests.ledger.agent import Agent

PAYLOADS = Path(__file__).parents[1] / "payloads"
CALC = "def add(a, b):\n    return a - b\n"
FAILED = "FAILED test_calc.py::test_add - assert 6 == 5\n1 failed in 0.01s"


def load(client, name, root="/home/dev/project", **fields):
    text = (PAYLOADS / client / f"{name}.json").read_text(encoding="utf-8")
    return {**json.loads(text.replace("/home/dev/project", Path(root).as_posix())), **fields}


def send(client, payload):
    return respond(client, json.dumps(payload).encode()).decode()


def names(client):
    return sorted(path.stem for path in (PAYLOADS / client).iterdir())


def test_claudes_hook_does_nothing_under_copilot():
    assert [name for name in names("copilot") if claude.parse(load("copilot", name))] == []


@pytest.mark.parametrize(
    ("client", "name", "kind", "exit_code"),
    [
        ("copilot", "test-fail.post", base.AFTER_RUN, 1),
        ("copilot", "shell-long-fail.post", base.AFTER_RUN, 3),
        ("copilot", "shell-slow.post", base.AFTER_RUN, None),
        ("copilot", "read-missing.post", base.AFTER_READ, None),
        ("copilot", "edit-patch.pre", base.BEFORE_EDIT, None),
        ("copilot", "write.post", base.AFTER_EDIT, None),
        ("copilot", "subagent-start", base.SUBAGENT_START, None),
        ("copilot", "subagent-prompt", None, None),
        ("copilot", "edit-not-found.post", None, None),
        ("opencode", "test-fail.post", base.AFTER_RUN, 1),
        ("opencode", "shell-timeout.post", base.AFTER_RUN, None),
        ("opencode", "read-missing.post", base.AFTER_READ, None),
        ("opencode", "write.post", base.AFTER_EDIT, None),
        ("opencode", "subagent-start", base.SUBAGENT_START, None),
    ],
)
def test_what_a_payload_means(client, name, kind, exit_code):
    event = {"copilot": copilot, "opencode": opencode}[client].parse(load(client, name))
    assert (event and event.kind, event and event.exit_code) == (kind, exit_code)


@pytest.mark.parametrize("client", ["copilot", "opencode"])
def test_a_read_that_fails_again_is_a_pitfall(cli, root, client):
    (root / ".learnboard").mkdir()
    for session in ("one", "two"):
        send(client, load(client, "read-missing.post", root, session_id=session))
    assert "`nope.py` does not exist" in cli("pitfall", "list").out


@pytest.mark.parametrize(
    ("sent", "typed"), [('"Say \\"hi\\" now"', 'Say "hi" now'), ('"a" or "b"', '"a" or "b"'), ("", "")]
)
def test_the_quotes_of_opencode_run_are_not_the_users(sent, typed):
    assert opencode.parse(load("opencode", "user-prompt", prompt=sent)).text == typed


def test_copilots_subagents_and_long_output():
    session = load("copilot", "session-start-startup")["session_id"]
    for name in ("subagent-start", "shell-subagent.pre"):
        event = copilot.parse(load("copilot", name))
        assert event.session == session != event.agent != ""
    assert copilot.parse(load("copilot", "shell-long-fail.post")).output_file.endswith(".txt")


@pytest.mark.parametrize(("start", "shell"), [("shell-background.post", "bg"), ("shell-slow.post", "0")])
def test_copilots_background_check_is_judged_when_it_is_read(project, start, shell):
    agent = Agent(project.root, {"calc.py": CALC})

    def fire(name, **fields):
        send("copilot", load("copilot", name, project.root, session_id="one", **fields))

    fire("edit.pre")
    agent.outside("calc.py", CALC.replace("-", "*"))
    fire("edit.post")
    fire("test-fail.pre")
    fire(start, tool_input={"command": "pytest -q"})
    assert Ledger(project).attempts() == []
    said = f"{FAILED}\n<shellId: {shell} completed with exit code 1>"
    result = {"result_type": "success", "text_result_for_llm": said}
    fire("shell-polled.post", tool_input={"shellId": shell}, tool_result=result)
    assert [attempt.verdict for attempt in Ledger(project).attempts()] == ["fail"]


def test_copilot_is_briefed_once_more_after_compaction(cli, root):
    cli("lesson", "add", "Restart the quokka by hand")
    steps = ("session-start-startup", "write.post", "pre-compact", "write.pre", "write.post", "write.post")
    told = [send("copilot", load("copilot", name, root, session_id="one")) for name in steps]
    assert ["quokka" in each for each in told] == [True, False, False, False, True, False]


@pytest.mark.parametrize("then", ["PreToolUse", "SubagentStop"])
def test_a_claude_subagents_background_check_is_judged(project, tmp_path, then):
    agent = Agent(project.root, {"calc.py": CALC})
    agent.edit("calc.py", "-", "*")
    own = {"agent_id": "a1", "transcript_path": str(tmp_path / "s.jsonl")}
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}, "tool_use_id": "call_7", **own}
    agent.fire("PreToolUse", **call)
    agent.fire("PostToolUse", **call, tool_response={"stdout": "", "backgroundTaskId": "b1"})
    (tmp_path / "b1.output").write_text(FAILED)
    notice = (
        f"<task-notification>\n<tool-use-id>call_7</tool-use-id>\n<output-file>{tmp_path}/b1.output"
        '</output-file>\n<status>failed</status>\n<summary>Command "pytest" failed with exit code 1</summary>'
    )
    (tmp_path / "s/subagents").mkdir(parents=True)
    row = json.dumps({"attachment": {"type": "queued_command", "prompt": notice}})
    (tmp_path / "s/subagents/agent-a1.jsonl").write_text(f"{row}\n{row[:80]}")
    for _ in range(2):
        agent.fire(then, **own, tool_name="Bash", tool_input={"command": "ls"})
        assert [attempt.verdict for attempt in Ledger(project).attempts()] == ["fail"]


def test_a_notebook_edit_is_foreseen_to_the_byte_and_meets_the_rules(project, root):
    payload = load("claude", "notebook-edit.post", root)
    (edit,), response = claude.parse(payload).edits, payload["tool_response"]
    assert edit.apply(edit.earlier) == response["updated_file"]
    with pytest.raises(DoesNotApplyError):
        edit.apply('{"cells": []}')
    (root / "n.ipynb").write_text(response["original_file"])
    Rules(project).add("Do not install in a cell", Trigger(path="*.ipynb", adds="!pip"), deny=True)
    for mode, denied in (("insert", True), ("replace", True), ("delete", False)):
        given = {**payload["tool_input"], "edit_mode": mode, "new_source": "!pip install x"}
        reply = send("claude", {**payload, "hook_event_name": "PreToolUse", "tool_input": given})
        assert ("deny" in reply) == denied


NESTED = "class A:\n    def f(self):\n        if x:\n            go( 1 )\n        return 1\n"


@pytest.mark.parametrize(
    ("client", "old", "new", "result"),
    [
        (
            "gemini",
            "if x:\n    go( 1 )",
            "if y:\n    go(2)",
            NESTED.replace("x:", "y:").replace("( 1 )", "(2)"),
        ),
        ("gemini", "\treturn 1 ", "\treturn 2", NESTED.replace("n 1", "n 2")),
        ("gemini", "\treturn 1", "", NESTED.replace("        return 1\n", "")),
        ("gemini", "go(1)", "go(2)", NESTED.replace("( 1 )", "(2)")),
        ("gemini", "1", "2", None),
        ("gemini", "stop()", "go()", None),
        ("opencode", "return 1  ", "    return 2", NESTED.replace("    return 1", "return 2")),
        ("opencode", "1", "2", None),
        ("copilot", "return 1  ", "return 2", None),
        ("copilot", "1", "2", None),
    ],
)
def test_old_text_that_is_not_there_exactly_once(client, old, new, result):
    adapter = {"gemini": gemini, "opencode": opencode, "copilot": copilot}[client]
    (edit,) = adapter.parse(payloads.edit(client, "a.py", old, new)[0]).edits
    if result:
        assert edit.apply(NESTED) == result
    else:
        with pytest.raises(DoesNotApplyError):
            edit.apply(NESTED)


def test_geminis_output_of_a_line_that_reaches_the_network():
    said = f'<untrusted_context source="shell_remote">\nOutput: {FAILED}\nExit Code: 1\nProcess Group PGID: 7'
    said += "\n</untrusted_context>"
    event = gemini.parse(load("gemini", "test-fail.post", tool_response={"llmContent": said}))
    result = [{"functionResponse": {"response": {"output": said}}}]
    reader = GeminiReader(GeminiReader.about_path("session.jsonl"))
    call = {"name": "run_shell_command", "status": "success", "result": result}
    reader.read({"type": "gemini", "toolCalls": [call]})
    [step] = [each.step for each in reader.found.values()]
    assert (event.exit_code, event.output) == (step.exit_code, step.output) == (1, FAILED)


def test_geminis_background_command_meets_the_rules(project):
    Rules(project).add("Never force a push", Trigger(command="git push --force"), deny=True)
    Rules(project).add("Prefer uv", Trigger(command="pip install"))

    def fire(name, command):
        given = {"command": command, "is_background": True}
        return send("gemini", load("gemini", f"shell-background.{name}", project.root, tool_input=given))

    assert '"deny"' in fire("pre", "git push --force")
    assert "Prefer uv" in fire("pre", "pip install x") and fire("pre", "pip install x") == ""


@pytest.mark.parametrize("client", ["codex", "gemini", "copilot"])
def test_on_windows_the_shell_is_powershell(client, monkeypatch):
    adapter = __import__(f"learnboard_tui.agents.clients.{client}", fromlist=["parse"])
    payload = payloads.failing_run(client, "dir", "")[0]
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        assert isinstance(adapter.parse(payload).command, PowerShellLine)
