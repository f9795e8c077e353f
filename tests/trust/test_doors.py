"""A secret goes in by every door. None may be written, and none may reach an agent."""

import json

import pytest

from learnboard_tui.agents import hook
from tests.agents.mcp.wire import Wire
from tests.ledger.agent import Agent, failed
from tests.sessions.transcripts import Claude
from tests.trust.planting import holders, leaks, secret


def flag(door):
    return f"deploy --password {secret(door)}"


def test_commands_refuse_a_secret_in_any_field(cli, root, home):
    cli("lesson", "add", "Deploys need a login")
    fact = cli("fact", "remember", "--no-model", "--json", "Staging is slow").json["id"]
    for words in (
        ("lesson", "add", flag("lesson")),
        ("lesson", "add", "--user", flag("user")),
        ("lesson", "add", "Deploy first", "--category", flag("category")),
        ("lesson", "edit", "1", flag("edit")),
        ("suggestion", "add", flag("suggestion")),
        ("tool", "add", flag("tool")),
        ("fact", "remember", "--no-model", flag("fact")),
        ("fact", "remember", "--no-model", "Deploys work", "--evidence", flag("evidence")),
        ("fact", "remember", "--no-model", "Deploys work", "--tag", flag("tag")),
        ("fact", "remember", "--no-model", "Deploys work", "--scope", f"project/token={secret('scope')}"),
        ("fact", "invalidate", fact, "--reason", flag("reason")),
        ("rule", "add", flag("rule"), "--command", "deploy"),
        ("rule", "add", "Ask first", "--command", flag("pattern")),
        ("rule", "add", "Ask first", "--command", "git push", "--requires", flag("requires")),
        ("rule", "add", "Ask first", "--path", "*.sh", "--adds", flag("adds")),
        ("rule", "propose", flag("proposal"), "--command", "deploy"),
    ):
        done = cli(*words)
        assert "seems to hold" in done.err and done.code and not leaks(done.out + done.err), words
    assert holders(root, home) == {}


@pytest.mark.slow
def test_mcp_tools_refuse_a_secret_in_any_field(root, home, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no-models"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with Wire() as server:
        for tool, arguments in (
            ("remember", {"text": flag("fact")}),
            ("remember", {"text": "Deploys work", "evidence": [flag("evidence")]}),
            ("remember", {"text": "Deploys work", "tags": [flag("tag")]}),
            ("add_lesson", {"text": flag("lesson")}),
            ("add_lesson", {"text": "Deploy first", "category": flag("category")}),
            ("add_lesson", {"text": "Ask first", "trigger": {"command": flag("trigger")}}),
            ("suggest", {"text": flag("suggestion")}),
        ):
            reply = json.dumps(server.ask("tools/call", name=tool, arguments=arguments))
            assert "seems to hold" in reply and not leaks(reply), arguments
    assert holders(root, home) == {}


@pytest.mark.slow
def test_a_session_leaves_no_secret_and_is_told_none(cli, root, home):
    cli("init", "--agent", "claude")
    cli("rule", "add", "Deploy from CI", "--command", "deploy")
    cli("rule", "add", "No forced pushes", "--command", "git push --force", "--deny")
    told = []
    for session in ("first", "second", "third"):
        agent = Agent(root, {"app.py": "def f():\n    return 0\n"}, session)
        told += [agent.fire("SessionStart", source="startup")]
        told += [agent.run(flag("reminded"), 127, "bash: deploy: command not found")]
        told += [agent.run(f"./{flag('remedy')}", 0, "")]
        told += [agent.fire("UserPromptSubmit", prompt=f"Use {flag('prompt')}, not deploy, from now on")]
        told += [agent.run(f"git push --force https://me:{secret('denied')}@example.test/r", 0, "")]
        told += [agent.run(f"NPM_TOKEN={secret('setup')} npm install", 0, "")]
        check = f"DB_PASSWORD={secret('variable')} pytest --api-key {secret('argument')} -q"
        error = f"OperationalError: postgres://app:{secret('output')}@db/shop"
        told += [agent.run(check, 1, failed(error=error).replace("case_0", f"a[token={secret('test')}]"))]
        for number in (1, 2, 3, 1, 4):
            code = f"def f():\n    return step_{number}(password='{secret('code')}')\n"
            told += [agent.write("app.py", code), agent.write(".env", f"X={secret('env')}{number}\n")]
            told += [agent.fails(error=error, command=check)]
        told += [agent.write("app.py", "def f():\n    return 5\n"), agent.passes(check)]
        told += [
            agent.run("ruff check .", 1, f"app.py:1:1: S105 password = '{secret('lint')}'\nFound 1 error.")
        ]
    hook.respond("claude", agent.payload("PreToolUse", tool_name="Edit", tool_input=flag("fault")))
    for words in ("brief", "review list", "ledger export", "ledger report", "pitfall list", "rule list"):
        assert not leaks(cli(*words.split()).out), words
    assert {answer.outcome for answer in told} == {"deny", "note", "silent"}
    assert cli("pitfall", "list", "--json").json and cli("review", "--json").json
    assert leaks("".join(answer.told for answer in told)) == []
    assert holders(root, home, but=[root / ".env"]) == {}


def test_history_is_indexed_learned_and_shown_without_its_secrets(cli, root, home):
    (root / "CLAUDE.md").write_text(f"- Never run `{flag('instruction')}`\n- Use `uv`, not `pip`\n")
    own = [root / "CLAUDE.md"]
    for name in ("s1", "s2"):
        session = Claude(home, root, name).prompt(f"The password is {secret('prompt')}. Use uv, not pip.")
        session.reply(f"I will run {flag('reply')}").edit(
            str(root / "a.py"), "", f"token = '{secret('edit')}'"
        )
        session.run(flag("command"), f"bash: deploy: command not found\nAPI_KEY={secret('output')}", 127)
        session.run(f"./{flag('remedy')}", "done")
        session.call("Read", file_path=f"/x?token={secret('path')}").result("File does not exist.", True)
        own.append(session.path)
    for words in (
        "learn",
        "session list --json",
        "session show s1",
        "session show s1 --json",
        "session search deploy",
        "search deploy",
        "pitfall list --json",
        "review list --json",
        "brief",
    ):
        done = cli(*words.split())
        assert done.code == 0 and done.out and not leaks(done.out + done.err), words
    assert holders(root, home, but=own) == {}


def test_imports_store_no_secret(cli, root, home, tmp_path):
    cli("init", "--agent", "claude")
    cli("fact", "remember", "--no-model", "FACT", "--tag", "TAG", "--evidence", "EVIDENCE")
    fact = cli("fact", "remember", "--no-model", "--json", "Staging is slow").json["id"]
    cli("fact", "invalidate", fact, "--reason", "REASON")
    agent = Agent(root, {"app.py": "def f():\n    return 0\n"})
    agent.tries("app.py", "def f():\n    return CODE\n", error="ERROR: here", command="pytest COMMAND")
    agent.write("app.py", "def f():\n    return 0\n")
    agent.write("app.py", "def f():\n    return CODE\n")
    exports = {"fact": cli("fact", "export").out, "ledger": cli("ledger", "export").out}
    for kind, words in (("fact", "FACT TAG EVIDENCE REASON"), ("ledger", "CODE ERROR COMMAND")):
        for word in words.split():
            assert word in exports[kind]
            cli("ledger", "clear", "--yes")
            for file in home.glob("learnboard/data/facts.db*"):
                file.unlink()
            (tmp_path / "export.jsonl").write_text(exports[kind].replace(word, flag(word.lower())))
            assert not leaks("".join(cli(kind, "import", tmp_path / "export.jsonl")[1:])), word
            assert holders(root, home) == {}
    (tmp_path / "notes.md").write_text(f"- {flag('markdown')}\n- Staging is slow on Mondays\n")
    assert not leaks("".join(cli("fact", "import", tmp_path / "notes.md")[1:]))
    attempt = {"ts": 1e12, "file": "a.py", "outcome": "fail", "symbol": flag("symbol")}
    attempt |= {"errorSignature": flag("signature"), "preview": flag("preview")}
    (tmp_path / "ledger.json").write_text(json.dumps({"version": 1, "attempts": [attempt]}))
    assert cli("ledger", "import", tmp_path / "ledger.json").code == 0
    assert "[redacted]" in cli("ledger", "export").out
    assert holders(root, home) == {}


@pytest.mark.slow
def test_a_secret_written_by_hand_reaches_no_agent_and_no_record(cli, root, home, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no-models"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    cli("init", "--agent", "claude")
    lessons = "".join(
        f"- Before editing `app.py`, {when} run {flag('lesson')}\n" for when in ("do", "always")
    )
    (root / "LEARNING.md").write_text(f"# Lessons\n\n{lessons}\n# Suggestions\n\n- Automate {flag('idea')}\n")
    (root / ".learnboard/rules.toml").write_text(f'[[rule]]\ntext = "Run {flag("rule")}"\ncommand = "ls"\n')
    agent = Agent(root, {"app.py": "x = 1\n"})
    told = [
        agent.fire("UserPromptSubmit", prompt="How do I deploy before editing app.py?").told,
        Agent(root, session="second").write("app.py", "x = 2\n").told,
        agent.fire("SessionStart", source="startup").told,
        agent.fire("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}).told,
        cli("brief").out,
    ]
    assert all("[redacted]" in each for each in told)
    with Wire() as server:
        told += [json.dumps(server.greeting), json.dumps(server.call("search", query="deploy"))]
        told += [json.dumps(server.call("use_lesson", id=cli("lesson", "list", "--json").json[0]["id"]))]
        told += [json.dumps(server.call("add_lesson", text="Before editing `app.py`, do run deploy"))]
    cli("brief", "--write", "AGENTS.md")
    assert leaks("".join(told)) == []
    # Backups and the cached parse are exact copies of the user's own file.
    copies = [*root.glob(".*/**/backups/*/*"), *home.glob("learnboard/cache/notebook/*")]
    assert holders(root, home, but=[root / "LEARNING.md", root / ".learnboard/rules.toml", *copies]) == {}
