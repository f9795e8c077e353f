"""Passwords on command lines: none is recorded, and those of an older detector are masked unasked."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import learnboard_tui
from learnboard_tui.basics import redaction
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.loop import journal
from learnboard_tui.masking import remasking
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.project import Project
from learnboard_tui.rules import records
from learnboard_tui.ui.state.project_state import ProjectState
from tests.agents.mcp.wire import Wire
from tests.ledger.agent import Agent, failed
from tests.sessions.transcripts import Claude
from tests.trust.planting import holders, leaks, secret
from tests.trust.test_masking import blind

COMMANDS = {
    "joined": "mariadb -uadmin -p{} orders",
    "flag": "publish --password {} dist",
    "equals": "publish --token={} dist",
    "quoted": "mongosh --password '{}' orders",
    "pair": "curl -u deploy:{} https://example.test",
    "header": "curl -H 'Authorization: Bearer {}' https://example.test",
    "url": "psql postgres://app:{}@db/orders",
    "variable": "env PGPASSWORD={} psql orders",
    "short": "redis-cli -a {} ping",
    "wrapped": "sshpass -p {} ssh build",
}


def refusals(command, password):
    """Each blames another word, and the last repeats the password with nothing to give it away."""
    program = command.removeprefix("env ").split()[0]
    return [
        (command, f"bash: {program}: command not found", 127),
        (f"{command} sync", "error: unrecognized subcommand 'sync'", 2),
        (f"{command} --fast", f"unknown flag: --fast (after {password})", 2),
    ]


@pytest.mark.slow
def test_no_byte_that_hooks_commands_or_mcp_write_holds_a_password(cli, root, home, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    cli("init", "--agent", "claude")
    cli("rule", "add", "Publish from CI", "--command", "publish")
    told = []
    for session in ("first", "second"):
        agent = Agent(root, {"app.py": "x = 0\n"}, session, processes=session == "second")
        past = Claude(home, root, f"past-{session}")
        for door, template in COMMANDS.items():
            command = template.format(secret(door))
            for line, error, code in refusals(command, secret(door)):
                told.append(agent.run(line, code, error).told)
            told.append(agent.run(f"{command} --quick", 0, "done").told)
            past.run(*refusals(command, secret(door))[0])
        agent.write("app.py", f"x = '{session}'\n")
        check = f"pytest --password {secret('check')} -q"
        output = failed(error=f"OSError: {secret('check')} was refused")
        past.run(check, output, 1)
        for _ in range(3):
            told.append(agent.run(check, 1, output).told)
        told.append(agent.fire("SessionStart", source="startup").told)
    with Wire() as server:
        command = COMMANDS["flag"].format(secret("mcp"))
        server.call("search", query=command)
        server.ask("tools/call", name="remember", arguments={"text": command})
        server.ask("tools/call", name="suggest", arguments={"text": "No", "trigger": {"command": command}})
    for words in ("learn", "pitfall list --all --json", "rule list --json", "ledger export", "brief"):
        told.append(cli(*words.split()).out)
    assert "publish --password [redacted] dist" in str(cli("rule", "list", "--json").json)
    assert len(cli("pitfall", "list", "--all", "--json").json) > 5
    assert leaks("".join(told)) == []
    assert holders(root, home, but=list((home / ".claude").rglob("*"))) == {}


def test_the_form_that_worked_is_found_across_a_password(project, root):
    for session in ("first", "second"):
        agent = Agent(root, session=session)
        agent.run(f"mysql -uadmin -p{secret('a')} orders", 127, "bash: mysql: command not found")
        agent.run(f"mariadb -uadmin -p{secret('a')} orders", 0, "")
    assert [each.worked for each in Pitfalls(project).all()] == ["mariadb"]


def test_a_log_masks_what_its_writer_did_not(project, root, home):
    row = {"nested": [{"text": f"publish --password {secret('row')}"}], "echo": f"bad: {secret('row')}"}
    journal.append(project, journal.DECISIONS, [row])
    records.append(project, records.FIRINGS, [row])
    assert journal.read(project, journal.DECISIONS, {"echo": str})[0]["echo"] == "bad: [redacted]"
    assert holders(root, home) == {}


def test_no_log_goes_round_the_masking():
    package = Path(learnboard_tui.__file__).parent
    sources = {path.name: path.read_text(encoding="utf-8") for path in package.rglob("*.py")}
    unmasked = {name for name, source in sources.items() if "append_lines(" in source}
    # These append ids, hashes, another log's lines, and a note that was masked for the agent.
    assert unmasked <= {"jsonl.py", "keeping.py", "checkouts.py", "scope.py", "remasking.py", "enforcer.py"}


@pytest.fixture
def recorded_in_clear(cli, project, root, home, tmp_path, monkeypatch):
    """By a detector that found nothing, here and in another project. Then comes a better one."""
    (tmp_path / "other/.git").mkdir(parents=True)
    with blind():
        cli("init", "--agent", "claude")
        cli("rule", "add", "Publish from CI", "--command", "publish")
        for folder, session in ((root, "first"), (root, "second"), (tmp_path / "other", "third")):
            agent = Agent(folder, {"app.py": "x = 0\n"}, session)
            for line, error, code in refusals(COMMANDS["flag"].format(secret("old")), secret("old")):
                agent.run(line, code, error)
        Agent(root).tries("app.py", "x = 1\n", command=f"pytest tests --api-key {secret('check')} -q")
        cli("ledger", "show")
        transcript = Claude(home, root).prompt(COMMANDS["flag"].format(secret("index"))).path
        cli("session", "list")
        transcript.unlink()
    trails = Path(Folder(project).path, "trails-1")
    trails.mkdir()
    (trails / "one").write_text(f'{{"refused":[{{"words":["redis-cli","-a","{secret("trail")}"]}}]}}')
    with closing(sqlite3.connect(Folder(project).database, isolation_level=None)) as database:
        database.execute("PRAGMA secure_delete = OFF")
        database.execute("INSERT INTO passes VALUES ('test', ?, 'gone', 0)", [secret("freed") * 999])
        database.execute("DELETE FROM passes WHERE session = 'gone'")
    found = {door for doors in holders(root, home).values() for door in doors}
    assert found >= {"q7zxold", "q7zxcheck", "q7zxtrail", "q7zxfreed", "q7zxindex"}
    monkeypatch.setattr(redaction, "GENERATION", redaction.GENERATION + 1)


@pytest.mark.parametrize("first", ["command", "session"])
def test_a_better_detector_cleans_the_records_unasked(cli, root, home, recorded_in_clear, first):
    book = root / "LEARNING.md"
    book.write_text(written := f"# Lessons\n\n- Run publish --password {secret('lesson')}\n")
    if first == "command":
        cli("rule", "list")
    else:
        Agent(root).fire("SessionStart", source="startup")
    assert {door for doors in holders(root, home).values() for door in doors} == {"q7zxlesson"}
    assert book.read_text() == written
    assert "publish" in [each.subject for each in Pitfalls(Project(root)).all()]
    with Ledger(Project(root)) as ledger:
        assert ledger.counts().failed == 1


def test_the_board_has_a_child_mask_long_records(root, home, recorded_in_clear, monkeypatch):
    # Only this process is told that there is time for nothing.
    monkeypatch.setattr(remasking, "_HURRIED_SECONDS", -1)
    monkeypatch.setattr(redaction, "GENERATION", redaction.GENERATION - 1)
    project = Project(root)
    shutil.rmtree(Path(project.cache_dir, f"masked-{redaction.GENERATION}"))
    assert remasking.remask_once(project, hurried=True) and holders(root) != {}
    ProjectState(project, use_model=False).remask()
    assert holders(root) == {} and not remasking.remask_once(project, hurried=True)


def test_what_the_hook_has_no_time_for_is_left_to_a_command(cli, root, home, recorded_in_clear, monkeypatch):
    monkeypatch.setattr(remasking, "_HURRIED_BYTES", 0)
    Agent(root).fire("SessionStart", source="startup")
    assert holders(root) != {}
    cli("rule", "list")
    assert holders(root, home) == {}
