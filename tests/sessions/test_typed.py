"""What a person typed, apart from what others wrote, and the rest that a session records."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from learnboard_tui.sessions.readers.compressed import zstd
from learnboard_tui.sessions.readers.fields import parsed
from learnboard_tui.sessions.records import Tokens
from tests.sessions.test_readers import gemini, opencode, output, request, write_codex, write_copilot
from tests.sessions.test_store import fresh
from tests.sessions.transcripts import START, Claude, append, codex_rows, stamp

QUESTIONS = [{"question": "Which port?", "options": [{"label": "Eighty"}, {"label": "Any, at random"}]}]


def said(project):
    return [each.text for words in fresh(project).said().values() for each in words]


def timeline(project):
    sessions = fresh(project)
    return [(step.kind, step.text) for step in sessions.timeline(sessions.get("s1"))]


def event(kind, **fields):
    return "event_msg", {"type": kind, **fields}


def test_the_persons_words_stand_apart(home, root, project):
    session = Claude(home, root).prompt("<command-name>/clear</command-name><command-args></command-args>")
    session.prompt("<command-message>tidy</command-message><command-name>/tidy</command-name>")
    session.prompt("<command-name>/fix</command-name><command-args>a < b is wrong</command-args>")
    session.prompt("Implement the following plan:\n\n# Swap the two sides")
    session.call("Bash", command="rm x").result(
        "The user doesn't want to proceed. To tell you how to proceed, the user said:\nmove it instead"
        "\n\nNote: The user's next message may hold more.",
        True,
    )
    session.call("AskUserQuestion", questions=QUESTIONS)
    session.result("", answers={"Which port?": "Any, at random", "And?": "ask the ops team"})
    session.prompt("[Request interrupted by user]\nwait for me")
    append(
        session.path, {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "then lint"}}
    )
    session.call("mcp__learnboard__remember", text="포트").result("Saved")
    typed = ["/fix a < b is wrong", "move it instead", "ask the ops team", "wait for me", "then lint"]
    assert said(project) == typed
    assert [step for step in timeline(project) if step[1] not in typed] == [
        ("prompt", "/tidy"),
        ("plan", "# Swap the two sides"),
        ("command", "rm x"),
        ("question", "Which port?\n- Eighty\n- Any, at random"),
        ("choice", "Any, at random"),
        ("tool", 'remember {"text": "포트"}'),
    ]


def test_codex_and_copilot_ask_and_call_our_tools(home, root, project):
    answers = json.dumps({"answers": {"port": {"answers": ["Eighty", "user_note: but only here"]}}})
    write_codex(
        home,
        root,
        request("c1", "request_user_input", arguments=json.dumps({"questions": QUESTIONS})),
        output("c1", answers),
        event("mcp_tool_call_end", call_id="c2", invocation={"server": "learnboard", "tool": "search"}),
        name="cx",
    )
    asked = {"toolCallId": "c1", "toolName": "ask_user", "arguments": {"question": "Why?", "choices": ["No"]}}
    answered = {"toolCallId": "c1", "result": {"content": "User responded: for speed"}}
    write_copilot(home, root, [("tool.execution_start", asked), ("tool.execution_complete", answered)])
    assert sorted(said(project)) == ["but only here", "for speed"]
    sessions = fresh(project)
    assert [step.kind for step in sessions.timeline(sessions.get("cx"))] == [
        "question",
        "choice",
        "prompt",
        "tool",
    ]


def test_a_title_is_the_owners_name_the_clients_or_the_first_telling_prompt(home, root, project):
    session = Claude(home, root).prompt("hi").prompt("the cart total is wrong")
    assert fresh(project).get("s1").title == "the cart total is wrong"
    for row, title in (
        ({"type": "ai-title", "aiTitle": "Heron sums"}, "Heron sums"),
        ({"type": "custom-title", "customTitle": "egret"}, "egret"),
        ({"type": "ai-title", "aiTitle": "Heron again"}, "egret"),
    ):
        append(session.path, row)
        assert [each.session.title for each in fresh(project).search(title)] == [
            f"{title}: the cart total is wrong"
        ]
    assert fresh(project).search("heron") == []


def test_scripts_and_reviewers_are_shown_only_when_asked_for(home, root, project, cli):
    Claude(home, root, "person").prompt("check the invoices", entrypoint="sdk-cli", origin={"kind": "human"})
    script = Claude(home, root, "script").prompt("sum the invoices", entrypoint="sdk-cli")
    write_codex(home, root, event("agent_message", message="invoices"), source={"subagent": "review"})
    assert said(project) == ["check the invoices"]
    assert "script" not in cli("session", "list").out
    assert len(cli("session", "search", "invoices", "--json").json) == 1
    assert len(cli("session", "search", "invoices", "--automated", "--json").json) == 3
    assert sorted(each["automated"] for each in cli("session", "list", "--json").json) == [False, True, True]
    script.prompt("I take over", entrypoint="cli")
    assert "script" in cli("session", "list").out


def test_a_codex_thread_is_one_through_rewinds_and_compression(home, root, project):
    first = write_codex(home, root, event("user_message", message="Apple"))
    fresh(project)
    later = first.with_name("rollout-2025-06-15T11-00-00-s1_01a00000-0000-7000-8000-00000000bbbb.jsonl")
    meta = "session_meta", {"id": "s1", "cwd": str(root)}
    append(later, *codex_rows(meta, event("user_message", message="Cherry")))
    for path in (first, later):
        assert timeline(project) == [("prompt", "Apple"), ("prompt", "Cherry")]
        path.with_suffix(".jsonl.zst").write_bytes(zstd.compress(path.read_bytes()))
        path.unlink()
    assert said(project) == ["Apple", "Cherry"]
    later.with_suffix(".jsonl.zst").write_bytes(b"torn")
    assert "Skipped a transcript" in fresh(project).problems[0]


def test_what_gemini_writes_again_on_compressing_counts_once(home, root, project):
    path, at = gemini(home, root), stamp(START + 50)
    for row in (
        {"id": "b1", "timestamp": at, "type": "user", "content": "<state_snapshot>x</state_snapshot>"},
        {"id": "b2", "timestamp": at, "type": "user", "content": "Mend it"},
        {"$patch": {"removeIds": [1]}},
        {"id": "c1", "timestamp": at, "type": "user", "content": "Mend it"},
    ):
        append(path, row)
        fresh(project)
    assert said(project) == ["Mend it", "Mend it"]


def test_opencode_has_names_and_other_databases(home, root, project):
    path = opencode(home, root)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("ALTER TABLE session ADD title DEFAULT 'Sum repair'")
    path.rename(path.with_name("opencode-dev.db"))
    assert [each.title for each in fresh(project).list()] == ["Sum repair: Mend it"]


def test_a_long_output_is_read_from_its_file(home, root, project):
    session = Claude(home, root)
    for folder in ("tool-results", "elsewhere"):
        append(saved := home / folder / "b.txt", f"from {folder}")
        session.call("Bash", command="ls").result("", stdout="cut", persistedOutputPath=str(saved))
    sessions = fresh(project)
    assert [step.output for step in sessions.steps(sessions.get("s1"))] == ['"from tool-results"\n', "cut"]


def answer(session, name, written, **more):
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "output_tokens": written}
    message = {"id": name, "content": "Yes", "usage": usage, **more}
    return session.row("assistant", "", message=message)


def test_tokens_count_once(home, root, project):
    first = answer(Claude(home, root), "m1", 3)
    fresh(project)
    answer(first, "m1", 7)
    fork = Claude(home, root, "fork", first.time + 60)
    fork.path.write_bytes(first.path.read_bytes())
    answer(fork, "m2", 5)
    usage = {"input_tokens": 30, "cached_input_tokens": 20, "output_tokens": 4}
    count = event("token_count", info={"total_token_usage": usage, "last_token_usage": usage})
    write_codex(home, root, event("user_message", message="A"), count, count, name="old")
    record = "token_usage_record", {"response_id": "r1", "usage": usage}
    write_codex(home, root, event("user_message", message="B"), count, record, count, name="new")
    assert {each.id: each.tokens for each in fresh(project).list()} == {
        "s1": Tokens(1, 20, 0, 7),
        "fork": Tokens(1, 20, 0, 5),
        "old": Tokens(10, 20, 0, 4),
        "new": Tokens(10, 20, 0, 4),
    }


def test_how_a_session_stands_follows_its_transcript(home, root, project):
    session = Claude(home, root)
    for ending, act in (
        ("working", lambda: session.prompt("Go")),
        ("asking", lambda: session.call("AskUserQuestion", questions=QUESTIONS)),
        ("interrupted", lambda: session.prompt("[Request interrupted by user]")),
        ("over", lambda: answer(session, "m1", 1, stop_reason="end_turn")),
        ("limited", lambda: session.row("assistant", "Later", isApiErrorMessage=True, error="rate_limit")),
    ):
        act()
        found = fresh(project).get("s1")
        assert (found.ending, found.ending_at) == (ending, session.time)
        assert found.question.startswith("Which port?") == (ending == "asking")


def test_commits_and_the_pull_request_are_noted(home, root, project):
    session = Claude(home, root).run("git commit -m x", "[main (root-commit) 1a2b3c4] x\n 1 file changed")
    session.run("cat log", "[main 9999999] y").run("gh pr create", "https://example.com/a/b/pull/7\n")
    found = fresh(project).get("s1")
    assert (found.commits, found.pull_request) == (("1a2b3c4",), "https://example.com/a/b/pull/7")


@pytest.mark.parametrize("query", ["migartion", "rounding migraton", "migrattion", "nigration"])
def test_a_search_forgives_a_typo(query, home, root, project):
    Claude(home, root).prompt("the rounding migration")
    assert [each.passage for each in fresh(project).search(query)] == ["the rounding migration"]


def test_a_search_does_not_find_the_session_that_asks(home, root, project):
    Claude(home, root, "old").prompt("the plover lock")
    Claude(home, root, time=time.time() - 5).prompt("plover?").call("mcp__learnboard__search", query="plover")
    assert [each.session.id for each in fresh(project).search("plover")] == ["old"]


def test_a_list_is_narrowed_by_time_and_by_file(home, root, cli):
    Claude(home, root, "old").edit("src/a.py", "x", "y")
    Claude(home, root, "new", time.time() - 3600).edit("src/a.pyi", "x", "y").call(
        "Read", file_path="src/a.py"
    )

    def listed(*options):
        return [each["id"] for each in cli("session", "list", "--json", *options).json]

    assert (listed("--since", "2h"), listed("--since", "2025-01-01")) == (["new"], ["new", "old"])
    assert (listed("--file", "src/a.py"), listed("--file", "src")) == (["old"], ["new", "old"])
    assert "7d" in cli("session", "list", "--since", "lately").err


def test_half_a_character_costs_only_itself():
    lines = (rb'{"a": "\ud83d \ud83d\ude00 \\ud83d"}', b'\xef\xbb\xbf{"a": "\xff"}', b'{"a": 1', b"[]")
    assert list(map(parsed, lines)) == [{"a": "? 😀 \\ud83d"}, {"a": "\ufffd"}, None, None]
