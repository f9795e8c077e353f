"""Runs with nobody at the keyboard, and what clients wrap around a call's result."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.sessions.test_readers import gemini, opencode, output, request, write_codex, write_copilot
from tests.sessions.test_store import fresh
from tests.sessions.transcripts import START, append, stamp


def steps(project):
    sessions = fresh(project)
    return sessions.timeline(sessions.get("s1"))


@pytest.mark.parametrize("is_followed", [False, True])
def test_copilots_prompts_are_a_scripts_until_a_person_resumes(is_followed, home, root, project):
    def turn(prompt, mode=""):
        yield "user.message", {"content": prompt}
        if mode:
            yield "system.message", {"role": "system", "content": f"You are Copilot. {mode}"}
        yield "assistant.message", {"content": ""}

    scripted = [*turn("One", "You are running in non-interactive mode and cannot ask."), *turn("Two")]
    path = write_copilot(home, root, [*scripted, *turn("Three", "You are interactive."), *turn("Four")])
    lines = path.read_bytes().splitlines(keepends=True)
    for end in range(len(lines) + 1) if is_followed else (len(scripted) + 1, len(lines)):
        path.write_bytes(b"".join(lines[:end]))
        sessions = fresh(project)
        if end == len(scripted) + 1:
            assert sessions.get("s1").automated
    assert [step.kind for step in steps(project)] == ["script", "script", "prompt", "prompt"]
    assert (sessions.get("s1").automated, sessions.get("s1").prompts) == (False, 2)


@pytest.mark.parametrize(("denied", "is_automated"), [("question", True), ("webfetch", False)])
def test_opencode_run_is_a_script(denied, is_automated, home, root, project):
    rules = json.dumps([{"permission": denied, "pattern": "*", "action": "deny"}], separators=(",", ":"))
    with closing(sqlite3.connect(opencode(home, root))) as database, database:
        database.execute("ALTER TABLE session ADD permission")
        database.execute("UPDATE session SET permission = ?", (rules,))
    assert fresh(project).get("s1").automated == is_automated


def test_a_hooks_note_is_not_a_part_of_a_copilot_commands_output(home, root, project):
    said = '1 failed\n<shellId: 0 completed with exit code 1>\n\nTool "bash" succeeded. Additional'
    call = {"toolCallId": "c1", "toolName": "bash", "arguments": {"command": "pytest"}}
    result = {"toolCallId": "c1", "success": True, "result": {"content": f"{said} guidance from hooks:\nHi"}}
    write_copilot(home, root, [("tool.execution_start", call), ("tool.execution_complete", result)])
    assert [(step.output, step.exit_code) for step in steps(project)] == [("1 failed\n", 1)]


def test_geminis_wrapping_is_taken_off_a_tools_result(home, root, project):
    said = "<untrusted_context>\nNone found\n</untrusted_context>"
    result = [{"functionResponse": {"response": {"output": said}}}]
    call = {"id": "c9", "name": "mcp_learnboard_search", "status": "success", "result": result}
    append(
        gemini(home, root), {"id": 9, "timestamp": stamp(START + 9), "type": "gemini", "toolCalls": [call]}
    )
    assert steps(project)[-1].output == "None found"


def test_a_question_that_codex_could_not_ask_says_why(home, root, project):
    asked = request("c1", "request_user_input", arguments='{"questions": [{"question": "Which?"}]}')
    write_codex(home, root, asked, output("c1", "It is unavailable in this mode"))
    assert [(step.kind, step.error) for step in steps(project)] == [
        ("question", "It is unavailable in this mode")
    ]
