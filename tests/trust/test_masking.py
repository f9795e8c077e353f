"""`learnboard mask`, on stores that were written while the detector was blind."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from learnboard_tui import secrets
from learnboard_tui.basics.hook_faults import log_fault
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.masking.files import mask_file, masked_lines
from learnboard_tui.memory.facts import Facts
from learnboard_tui.project import Project
from tests.ledger.agent import Agent
from tests.memory.fixtures import LONG, database_url, sql
from tests.sessions.transcripts import Claude
from tests.trust.planting import holders, leaks, secret

__all__ = ["database_url"]

KILLED_AT_A_WRITE = """
import itertools, os, sys
from learnboard_tui.cli.main import run
def dying(write, count=itertools.count(1)):
    return lambda *given: os._exit(9) if next(count) == int(sys.argv[1]) else write(*given)
os.replace = dying(os.replace)
run(["mask", "--apply"])
"""


def flag(door):
    return f"deploy --password {secret(door)}"


@contextlib.contextmanager
def blind():
    with mock.patch.object(secrets, "_spans", lambda text: []):
        yield


@pytest.fixture
def planted(cli, project, root, home):
    """Returns the files that are not ours to mask."""
    with blind():
        cli("init", "--agent", "claude")
        (root / "docs").mkdir()
        (root / "docs/more.md").write_text(f"# Lessons\n\n- Run {flag('more')}\n", encoding="utf-16")
        (root / ".learnboard/config.toml").write_text('notebooks = ["docs/more.md"]\n')
        (root / "LEARNING.md").write_text(f"# Lessons\n\n- Run {flag('lesson')} first\n")
        cli("lesson", "add", "--user", flag("user"))
        cli("lesson", "used", cli("lesson", "list", "--json").json[0]["id"])
        cli("lesson", "add", "Keep this one")
        cli("fact", "remember", "--no-model", flag("fact"), "--tag", flag("tag"), "--evidence", flag("proof"))
        fact = cli("fact", "remember", "--no-model", "--json", "Staging is slow").json["id"]
        cli("fact", "invalidate", fact, "--reason", flag("reason"))
        cli("rule", "add", "Deploy from CI", "--command", "deploy")
        cli("rule", "propose", flag("proposal"), "--command", "ship")
        cli("brief", "--write", "AGENTS.md")
        agent = Agent(root, {"app.py": "x = 0\n"})
        agent.fire("SessionStart", source="startup")
        agent.run(flag("pitfall"), 127, "bash: deploy: command not found")
        agent.tries("app.py", "x = 1\n", command=f"pytest tests --api-key {secret('check')} -q")
        agent.write("app.py", f"password = '{secret('scratch')}'\n")
        log_fault(project, "claude", OSError(flag("fault")))
        transcript = Claude(home, root).prompt(flag("prompt")).path
        cli("session", "list")
    return [root / "app.py", transcript]


def assert_masked_and_whole(root, home, planted):
    assert holders(root, home, but=planted) == {}
    assert "- Run deploy --password [redacted] first\n" in (root / "LEARNING.md").read_text()
    assert "Keep this one" in (root / "LEARNING.md").read_text()
    assert (root / "docs/more.md").read_text("utf-16") == "# Lessons\n\n- Run deploy --password [redacted]\n"
    with Facts(Project(root), use_model=False) as facts, Ledger(Project(root)) as ledger:
        assert [hit.fact.text for hit in facts.search("deploy").hits] == ["deploy --password [redacted]"]
        assert ledger.counts().failed == 1


def test_stored_secrets_are_listed_and_then_masked(cli, root, home, planted):
    before = holders(root, home, but=planted)
    listed = cli("mask", "--json").json
    names = {Path(file).name for file in listed["files"]}
    assert names >= {"LEARNING.md", "more.md", "AGENTS.md", "ledger.jsonl", "facts.db", "pitfalls.db"}
    assert names >= {"hook-faults.jsonl", "firings.jsonl", "proposals.jsonl", "first.jsonl"}
    assert holders(root, home, but=planted).items() >= before.items()
    done = cli("mask", "--apply")
    assert done.code == 0 and "git's history" in done.out and not leaks(done.out)
    assert_masked_and_whole(root, home, planted)
    assert cli("mask", "--json").json["files"] == []


@pytest.mark.parametrize("write", range(1, 20) if LONG else [4])
def test_a_killed_run_loses_nothing_and_the_next_finishes(cli, root, home, planted, write):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_WRITE, str(write)], capture_output=True)
    assert killed.returncode == 9 or write > 10
    assert cli("mask", "--apply").code == 0
    assert_masked_and_whole(root, home, planted)


def test_what_cannot_be_masked_is_named_and_stops_nothing(cli, root):
    cli("init", "--agent", "claude")
    rules = f'[[rule]]\ntext = "No"\ncommand = "{flag("rule")}"\n'
    (root / ".learnboard/rules.toml").write_text(rules)
    (root / "LEARNING.md").write_text(f"# Lessons\n\n- {flag('lesson')}\n")
    done = cli("mask", "--apply")
    assert done.code == 1 and "rules.toml: it seems to hold a password" in done.err
    assert list(holders(root)) == [str(root / ".learnboard/rules.toml")]


def test_a_line_that_is_added_meanwhile_is_kept_and_masked(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text(json.dumps({"text": flag("old")}) + "\nnot json\n")

    def lock():
        with log.open("a") as file:
            file.write(json.dumps({"text": flag("new")}) + "\n")
        return contextlib.nullcontext()

    assert mask_file(log, masked_lines, True, lock)
    masked = '{"text":"deploy --password [redacted]"}\n'
    assert log.read_text() == f"{masked}not json\n{masked}"


def test_a_masked_fact_loses_its_vector_and_is_found_again(project):
    with Facts(project) as facts:
        with blind():
            facts.remember(f"Releases go out with {flag('fact')}")
        assert (facts.unembedded(), facts.mask_secrets(apply=True), facts.unembedded()) == (0, True, 1)
        assert not facts.search("how do we ship").keyword_only
        assert facts.unembedded() == 0


def test_a_server_is_masked_and_so_is_each_mirror(cli, root, home, database_url, monkeypatch, tmp_path):
    monkeypatch.setenv("LEARNBOARD_DATABASE_URL", database_url)
    with blind():
        cli("fact", "remember", "--no-model", flag("fact"))
        (tmp_path / "other/.git").mkdir(parents=True)
        with Facts(Project(tmp_path / "other"), use_model=False) as other:
            other.remember(flag("theirs"))
    with mock.patch.dict(os.environ, LEARNBOARD_HOME=str(tmp_path / "teammate")):
        teammate = Facts(Project(root), use_model=False)
    with teammate:
        teammate.refresh_mirror()
        assert cli("mask", "--apply", "--json").json["files"] == ["PostgreSQL"]
        teammate.refresh_mirror()
        left = holders(home, tmp_path / "teammate").values()
    assert {door for doors in left for door in doors} == {"q7zxtheirs"}
    assert leaks(str(sql(database_url, "SELECT * FROM learnboard.facts"))) == ["q7zxtheirs"]
