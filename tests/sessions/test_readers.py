"""Each client's transcript gives the same steps, read at once or as it grows."""

import json
import sqlite3
from contextlib import closing

import pytest

from learnboard_tui.sessions.store import Sessions
from tests.sessions.transcripts import START, Claude, append, codex_rows, stamp

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** End Patch\n"
EXPECTED = [
    ("prompt", "Mend it", "", None),
    ("command", "pytest", "1 failed", 1),
    ("edit", "a.py", "-x = 1\n+x = 2", None),
    ("reply", "Mended", "", None),
]


def claude(home, root):
    session = Claude(home, root).prompt("Mend it").run("pytest", "1 failed", 1)
    return session.edit("a.py", "x = 1", "x = 2").reply("Mended").path


def write_codex(home, root, *payloads, name="s1", **meta):
    path = home / f".codex/sessions/2025/06/15/rollout-2025-06-15T10-00-00-{name}.jsonl"
    append(path, *codex_rows(("session_meta", {"id": name, "cwd": str(root), **meta}), *payloads))
    return path


def request(call, name, **more):
    kind = "function_call" if "arguments" in more else "custom_tool_call"
    return "response_item", {"type": kind, "call_id": call, "name": name, **more}


def output(call, text):
    return "response_item", {"type": "function_call_output", "call_id": call, "output": text}


def codex(home, root):
    return write_codex(
        home,
        root,
        ("event_msg", {"type": "user_message", "message": "Mend it"}),
        request("c1", "exec_command", arguments='{"cmd": "pytest"}'),
        output("c1", "Process running with session ID 7\nOutput:\n1 "),
        request("c2", "write_stdin", arguments='{"session_id": 7}'),
        output("c2", "Process exited with code 1\nOutput:\nfailed"),
        request("c3", "apply_patch", input=PATCH),
        output("c3", "Success. Updated"),
        ("event_msg", {"type": "agent_message", "message": "Mended"}),
    )


def codex_with_scripts(home, root):
    def item(kind, **fields):
        return "event_msg", {"type": "item_completed", "item": {"type": kind, **fields}}

    change = {"type": "update", "unified_diff": "@@ -1 +1 @@\n-x = 1\n+x = 2\n"}
    return write_codex(
        home,
        root,
        item("UserMessage", content=[{"text": "Mend it"}]),
        request("c1", "exec", input=f"tools.exec_command({{cmd: 'pytest'}}); tools.apply_patch({PATCH!r})"),
        item(
            "CommandExecution",
            id="e1",
            command=["sh", "-c", "pytest"],
            exit_code=1,
            aggregated_output="1 failed",
        ),
        item("FileChange", id="e2", changes={str(root / "a.py"): change}),
        output("c1", "Script completed\nOutput:\n"),
        item("AgentMessage", content=[{"text": "Mended"}]),
    )


def gemini(home, root):
    def message(number, kind, content="", **call):
        return {"id": number, "timestamp": stamp(START + number), "type": kind, "content": content} | (
            {"toolCalls": [call]} if call else {}
        )

    said = "<untrusted_context>\nOutput: 1 failed\nExit Code: 1\nProcess Group PGID: 3\n</untrusted_context>"
    shell = {"id": "c1", "name": "run_shell_command", "args": {"command": "pytest"}}
    result = [{"functionResponse": {"response": {"output": said}}}]
    edit = {"file_path": "a.py", "old_string": "x = 1", "new_string": "x = 2"}
    path = home / ".gemini/tmp/shop/chats/session-2025-s1.jsonl"
    append(
        path,
        {"sessionId": "s1", "startTime": stamp(START)},
        message(0, "user", [{"text": "<session_context>\nToday\n</session_context>"}]),
        message(1, "user", [{"text": "Mend it"}]),
        message(2, "gemini", **shell, status="scheduled"),
        message(2, "gemini", **shell, status="success", result=result),
        message(3, "gemini", id="c2", name="replace", args=edit, status="success"),
        message(4, "gemini", "Mended"),
    )
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(root): "shop"}}))
    return path


def copilot(home, root):
    said = {"content": "1 failed\n<shellId: 0 completed with exit code 1>"}
    events = [
        ("session.start", {"context": {"cwd": str(root)}}),
        ("user.message", {"content": "Mend it"}),
        (
            "tool.execution_start",
            {"toolCallId": "c1", "toolName": "bash", "arguments": {"command": "pytest"}},
        ),
        ("tool.execution_complete", {"toolCallId": "c1", "success": True, "result": said}),
        ("tool.execution_start", {"toolCallId": "c2", "toolName": "apply_patch", "arguments": PATCH}),
        ("tool.execution_complete", {"toolCallId": "c2", "success": True}),
        ("assistant.message", {"content": "Mended"}),
    ]
    path = home / ".copilot/session-state/s1/events.jsonl"
    for number, (kind, data) in enumerate(events):
        append(path, {"type": kind, "data": data, "id": number, "timestamp": stamp(START + number)})
    return path


def opencode(home, root):
    ran = {
        "status": "completed",
        "input": {"command": "pytest"},
        "output": "1 failed",
        "metadata": {"exit": 1},
    }
    edited = {
        "status": "completed",
        "input": {"filePath": "a.py", "oldString": "x = 1", "newString": "x = 2"},
    }
    parts = [
        ("user", {"type": "text", "text": "Mend it"}),
        ("assistant", {"type": "tool", "tool": "bash", "callID": "c1", "state": ran}),
        ("assistant", {"type": "tool", "tool": "edit", "callID": "c2", "state": edited}),
        ("assistant", {"type": "text", "text": "Mended"}),
    ]
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE session (id, parent_id, directory, time_created);"
            "CREATE TABLE message (id, data);"
            "CREATE TABLE part (message_id, session_id, time_created, time_updated, data)"
        )
        database.execute("INSERT INTO session VALUES ('s1', NULL, ?, ?)", (str(root), START * 1000))
        for time, (role, part) in enumerate(parts, START * 1000):
            message = json.dumps({"role": role, "time": {"created": time}})
            database.execute("INSERT INTO message VALUES (?, ?)", (time, message))
            database.execute(
                "INSERT INTO part VALUES (?, 's1', ?, ?, ?)", (time, time, time, json.dumps(part))
            )
    return path


def outline(project):
    sessions = Sessions(project)
    sessions.refresh()
    return [
        (
            step.kind,
            step.text or step.path.removeprefix(f"{project.root}/"),
            (step.output or step.diff.partition("\n")[2]).strip(),
            step.exit_code,
        )
        for _, steps in sessions.history()
        for step in steps
    ]


@pytest.mark.parametrize("write", [claude, codex, codex_with_scripts, gemini, copilot, opencode])
def test_every_client_gives_the_same_steps_and_its_files_stay_as_they_were(write, home, root, project):
    path = write(home, root)
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    assert outline(project) == EXPECTED
    (session,) = Sessions(project).list()
    assert (session.id, session.title, session.skipped) == ("s1", "Mend it", 0)
    assert (session.prompts, session.commands, session.edits) == (1, 1, 1)
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == before


@pytest.mark.parametrize("write", [claude, codex, codex_with_scripts, gemini, copilot])
def test_a_transcript_read_while_it_is_written_comes_out_the_same(write, home, root, project):
    path = write(home, root)
    whole = path.read_bytes()
    for end in range(0, len(whole), 61):
        path.write_bytes(whole[:end])
        Sessions(project).refresh()
    path.write_bytes(whole)
    assert outline(project) == EXPECTED
    assert Sessions(project).get("s1").skipped == 0


def test_opencode_changes_a_part_in_place_and_takes_turns_back(home, root, project):
    path = opencode(home, root)
    outline(project)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(
            "UPDATE part SET data = replace(data, '\"exit\": 1', '\"exit\": 2'),"
            " time_updated = time_updated + 9 WHERE rowid = 2"
        )
        assert [step[3] for step in outline(project)] == [None, 2, None, None]
        database.execute("DELETE FROM part WHERE rowid > 1")
        assert outline(project) == EXPECTED[:1]


@pytest.mark.parametrize(
    ("write", "variable", "default", "moved"),
    [
        (claude, "CLAUDE_CONFIG_DIR", ".claude", ""),
        (codex, "CODEX_HOME", ".codex", ""),
        (gemini, "GEMINI_CLI_HOME", ".gemini", ".gemini"),
        (copilot, "COPILOT_HOME", ".copilot", ""),
        (opencode, "XDG_DATA_HOME", ".local/share", ""),
    ],
)
def test_a_variable_moves_a_clients_home(write, variable, default, moved, home, root, project, monkeypatch):
    write(home, root)
    (home / "elsewhere").mkdir()
    (home / default).rename(home / "elsewhere" / moved)
    assert outline(project) == []
    monkeypatch.setenv(variable, str(home / "elsewhere"))
    assert outline(project) == EXPECTED


def test_text_from_the_harness_is_no_prompt(home, root, project):
    session = (
        Claude(home, root).prompt("<task-notification>done</task-notification>").prompt("x", isMeta=True)
    )
    session.prompt("[Request interrupted by user]").prompt(
        "<system-reminder>Hush</system-reminder>\n<b> is bold"
    )
    assert outline(project) == [("prompt", "<b> is bold", "", None)]


def test_subagents_are_under_their_session(home, root, project):
    main = Claude(home, root).prompt("Look").run("ls")
    helper = Claude(home, root, "agent-a1")
    helper.path = main.path.with_suffix("") / "subagents/agent-a1.jsonl"
    helper.prompt("Search").run("rg x")
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "top"}}}
    write_codex(home, root, ("event_msg", {"type": "user_message", "message": "Go"}), name="top")
    write_codex(
        home, root, ("event_msg", {"type": "agent_message", "message": "Ok"}), name="low", source=source
    )
    sessions = Sessions(project)
    sessions.refresh()
    assert {(each.id, each.subagents, each.commands) for each in sessions.list()} == {
        ("s1", 1, 2),
        ("top", 1, 0),
    }
    (child,) = sessions.list("s1")
    assert (child.title, [step.agent for step in sessions.steps(child)]) == ("Search", ["a1"])
