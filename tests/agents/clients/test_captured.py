"""Payloads captured from Codex CLI 0.177.3 and Gemini CLI 0.72.0."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.agents.clients import base, codex, gemini
from learnboard_tui.agents.hook import respond
from learnboard_tui.basics import hook_faults
from learnboard_tui.project import make_private_dir

PAYLOADS = Path(__file__).parents[1] / "payloads"
ADAPTERS = {"codex": codex, "gemini": gemini}
CAPTURED = [
    (client, path.name.removesuffix(".json"))
    for client in ADAPTERS
    for path in sorted((PAYLOADS / client).glob("*.json"))
    if "transcript" not in path.name
]
IGNORED = {
    "codex": "mcp.pre post-compact pre-compact subagent-stop",
    "gemini": "edit-not-found.post mcp.pre pre-compress read.pre read.post shell-timeout.post",
}
SESSION_KINDS = {
    **dict.fromkeys(("user-prompt", "before-agent"), base.PROMPT),
    **dict.fromkeys(("stop", "after-agent"), base.STOP),
    "subagent-start": base.SUBAGENT_START,
    "interrupt": base.HALT,
    "session-end": base.SESSION_END,
    "mcp.post": base.OWN_TOOL,
}


def load(client, name, root="/home/dev/project"):
    text = (PAYLOADS / client / f"{name}.json").read_text(encoding="utf-8")
    return json.loads(text.replace("/home/dev/project", str(root)))


def fire(client, name, root, change=("", "")):
    payload = json.dumps(load(client, name, root)).replace(*change)
    return json.loads(respond(client, payload.encode()) or "{}")


def expected_kind(client, name):
    if name in IGNORED[client].split():
        return None
    if name in SESSION_KINDS or name.startswith("session-start"):
        return SESSION_KINDS.get(name, base.SESSION_START)
    edits = name.startswith(("edit", "write", "subagent-write", "shell-apply-patch-inner"))
    return f"{'before' if name.endswith('.pre') else 'after'}-{'edit' if edits else 'run'}"


@pytest.mark.parametrize(("client", "name"), CAPTURED)
@pytest.mark.slow
def test_each_is_understood_and_harmless(client, name, project):
    event = ADAPTERS[client].parse(load(client, name))
    assert (event and event.kind) == expected_kind(client, name)
    make_private_dir(project.state_dir)
    assert "deny" not in json.dumps(fire(client, name, project.root))
    assert hook_faults.read_faults(project) == []


@pytest.mark.parametrize("second", ["claude", "codex", "gemini"])
@pytest.mark.parametrize("first", ["codex", "gemini"])
def test_a_fix_that_failed_under_one_client_is_denied_under_another(first, second, root):
    make_private_dir(str(root / ".learnboard"))
    file = root / "calc.py"
    file.write_text("def add(a, b):\n    return a - b\n")
    assert fire(first, "edit.pre", root) == {}
    file.write_text("def add(a, b):\n    return a * b\n")
    for name in ("edit.post", "test-fail.pre", "test-fail.post"):
        fire(first, name, root)
    file.write_text("def add(a, b):\n    return a - b\n")
    assert "deny" not in json.dumps(fire(second, "edit.pre", root, ("a * b", "a + b")))
    reply = fire(second, "edit.pre", root)
    if second == "gemini":
        assert reply.keys() == {"decision", "reason"} and reply["decision"] == "deny"
    else:
        assert reply.keys() == {"hookSpecificOutput"}
        assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "6 == 5" in json.dumps(reply)


@pytest.mark.parametrize("later_bytes", [0, 200_000])
def test_codex_exit_code_and_whole_output_come_from_the_transcript(tmp_path, later_bytes):
    payload = {**load("codex", "test-fail.post"), "transcript_path": str(tmp_path / "log.jsonl")}
    payload["tool_response"] = "the last poll"
    assert codex.parse(payload).exit_code is None
    line = json.dumps(load("codex", "test-fail.transcript-line"))
    torn = line[: len(line) // 2]
    (tmp_path / "log.jsonl").write_text(f"{line}\n{'x' * later_bytes}\n{torn}")
    event = codex.parse(payload)
    assert event.exit_code == 1 and "assert 6 == 5" in event.output
    assert codex.parse({**payload, "tool_use_id": "exec"}).exit_code is None


@pytest.mark.parametrize(
    ("name", "code", "output"),
    [
        ("shell-silent-fail", 1, ""),
        ("shell-workdir", 0, "/home/dev/project/sub"),
        ("shell-killed", 137, None),
    ],
)
def test_gemini_exit_code_comes_from_the_closing_lines(name, code, output):
    event = gemini.parse(load("gemini", f"{name}.post"))
    assert event.exit_code == code and output in (None, event.output)


def test_gemini_details():
    assert gemini.parse(load("gemini", "shell-workdir.pre")).cwd == "/home/dev/project/sub"
    assert gemini.parse(load("gemini", "before-agent")).text == "Work through the scripted task."
    assert gemini.parse(load("gemini", "edit.post")).edits[0].earlier.endswith("a - b\n")
    assert gemini.parse(load("gemini", "write.post")).edits[0].earlier is None


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["command", "llmContent", "file_path"]), inner)
    ),
    max_leaves=4,
)


@given(JUNK)
def test_a_field_of_the_wrong_type_is_at_worst_a_payload_error(junk):
    for client, name in CAPTURED[::7]:
        payload = load(client, name)
        for field in payload:
            try:
                event = ADAPTERS[client].parse({**payload, field: junk})
            except base.PayloadError:
                continue
            assert event is None or event.kind
