"""Each client's transcript gives the same steps, read at once or as it grows."""

import json
import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from learnboard_tui.project import Project
from learnboard_tui.sessions.readers.gemini import GeminiReader
from learnboard_tui.sessions.records import PASSED
from learnboard_tui.sessions.store import Sessions
from tests.sessions.transcripts import START, Claude, append, codex_rows, stamp

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** End Patch\n"
EXPECTED = [
    ("prompt", "Mend it", "", None),
    ("command", "pytest", "1 failed", 1),
    ("edit", "a.py", "-x = 1\n+x = 2", None),
    ("reply", "Mended", "", None),
]
BACKGROUND = {
    "pytest": (0, "", False),
    "make": (2, "", False),
    "npm run dev": (None, "Stopped", False),
    "sleep 600": (None, "", True),
    "tsc | head": (0, "", False),
}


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


def older_gemini(home, root, indent=2):
    newer = gemini(home, root)
    head, *messages = map(json.loads, newer.read_text().splitlines())
    shutil.rmtree(home / ".gemini")
    messages[3]["toolCalls"][0]["result"][0]["functionResponse"]["response"]["output"] = (
        "Command: pytest\nDirectory: (root)\nOutput: 1 failed\nError: (none)\nExit Code: 1\nSignal: 0\n"
        "Background PIDs: (none)\nProcess Group PGID: 3"
    )
    path = home / ".gemini/tmp" / sha256(bytes(root)).hexdigest() / "chats" / f"{newer.stem}.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({**head, "messages": [messages[1], *messages[3:]]}, indent=indent))
    return path


def unindented_gemini(home, root):
    return older_gemini(home, root, None)


def write_copilot(home, root, events):
    path = home / ".copilot/session-state/s1/events.jsonl"
    for number, (kind, data) in enumerate([("session.start", {"context": {"cwd": str(root)}}), *events]):
        append(path, {"type": kind, "data": data, "id": number, "timestamp": stamp(START + number)})
    return path


def copilot(home, root):
    said = {"content": "1 failed\n<shellId: 0 completed with exit code 1>"}
    events = [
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
    return write_copilot(home, root, events)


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
        for session in reversed(sessions.every())
        for step in sessions.steps(session)
    ]


@pytest.mark.parametrize(
    "write", [claude, codex, codex_with_scripts, gemini, older_gemini, unindented_gemini, copilot, opencode]
)
def test_every_client_gives_the_same_steps_and_its_files_stay_as_they_were(write, home, root, project):
    path = write(home, root)
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    assert outline(project) == EXPECTED
    (session,) = Sessions(project).list()
    assert (session.id, session.title, session.skipped) == ("s1", "Mend it", 0)
    assert (session.prompts, session.commands, session.edits) == (1, 1, 1)
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == before


@pytest.mark.parametrize("write", [claude, codex, codex_with_scripts, gemini, older_gemini, copilot])
def test_a_transcript_read_while_it_is_written_comes_out_the_same(write, home, root, project):
    path = write(home, root)
    whole = path.read_bytes()
    for end in range(0, len(whole), 61):
        path.write_bytes(whole[:end])
        Sessions(project).refresh()
    path.write_bytes(whole)
    assert outline(project) == EXPECTED
    assert Sessions(project).get("s1").skipped == 0


def test_an_older_gemini_session_is_one_through_the_copies_that_newer_versions_make(home, root, project):
    older = older_gemini(home, root)
    Sessions(Project.find(home)).refresh()  # From elsewhere, the hash names no folder.
    assert outline(project) == EXPECTED
    named = shutil.copytree(older.parent, home / ".gemini/tmp/shop/chats")
    (named.parent / ".project_root").write_text(str(root))
    assert outline(project) == EXPECTED
    resumed = gemini(home, root)
    append(resumed, {"id": 9, "timestamp": stamp(START + 9), "type": "user", "content": "Again"})
    assert outline(project) == [*EXPECTED, ("prompt", "Again", "", None)]
    assert [each.path for each in Sessions(project).list()] == [str(resumed)]


def claude_in_background(home, root):
    def notice(task, status, end):
        return (
            f"<task-notification>\n<task-id>{task}</task-id>\n<status>{status}</status>\n"
            f'<summary>Background command "exit code 7" {end}</summary>\n</task-notification>'
        )

    session = Claude(home, root)
    for number, command in enumerate(BACKGROUND):
        details = {"stdout": "", "backgroundTaskId": f"b{number}"} if number else {}
        session.call("Bash", command=command)
        session.result(f"Command running in background with ID: b{number}.", **details)
    session.prompt(notice("b0", "completed", "completed (exit code 0)"))
    queued = {"type": "queued_command", "prompt": notice("b1", "failed", "failed with exit code 2")}
    append(session.path, {"type": "attachment", "attachment": queued})
    session.call("TaskStop").result("", message="Successfully stopped task: b2", task_id="b2")
    done = notice("b4", "completed", "completed (exit code 0)")
    append(session.path, {"type": "queue-operation", "content": done})
    return session.path


def copilot_in_background(home, root):
    def call(name, said, **given):
        yield "tool.execution_start", {"toolCallId": said, "toolName": name, "arguments": given}
        yield "tool.execution_complete", {"toolCallId": said, "success": True, "result": {"content": said}}

    events = []
    for number, command in enumerate(BACKGROUND):
        said = f"<command started in background with shellId: {number}>"
        said = said if number else "<command with shellId: 0 is still running after 30 seconds. Wait.>"
        events += call("bash", said, command=command)
    events += [("system.notification", {"kind": {"type": "shell_completed", "shellId": "0", "exitCode": 0}})]
    events += call("read_bash", "<shellId: 1 completed with exit code 2>")
    events += call("stop_bash", "<command with id: 2 stopped>")
    events += call("read_bash", "<command with shellId: 3 is still running after 1 seconds.>")
    events += call("read_bash", "a.ts(1,1): error TS2304: No name.\n<shellId: 4 completed with exit code 0>")
    return write_copilot(home, root, events)


@pytest.mark.parametrize("write", [claude_in_background, copilot_in_background])
@pytest.mark.parametrize("is_followed", [False, True])
def test_a_background_command_gets_its_result(write, is_followed, home, root, project):
    path, sessions = write(home, root), Sessions(project, verdicts=True)
    lines = path.read_bytes().splitlines(keepends=True)
    for end in range(0 if is_followed else len(lines), len(lines) + 1):
        path.write_bytes(b"".join(lines[:end]))
        sessions.refresh()
    steps = sessions.timeline(sessions.get("s1"))
    assert [(step.text, step.exit_code, step.error, step.pending) for step in steps] == [
        (command, *result) for command, result in BACKGROUND.items()
    ]
    # A pipe hides the exit code, and an output that is missing is not silence.
    assert steps[0].verdict == PASSED != steps[4].verdict
    assert all(step.pending for step in sessions.steps(sessions.get("s1")))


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


@pytest.mark.parametrize(("error", "ending"), [("Status 429", "limited"), ("Request 84290 failed", "broken")])
def test_only_a_status_of_429_is_a_limit(error, ending):
    reader = GeminiReader(GeminiReader.about_path("session.jsonl"))
    reader.read({"type": "error", "content": error})
    assert reader.about.ending == ending
