import json
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

from learnboard_tui.cli.mask import mask
from learnboard_tui.loop import journal
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.stores.sqlite import SqliteStore

SECRET = "madeup" + "7horse"


def test_stored_secrets_are_listed_and_then_masked(project, root, home):
    text = f"Run deploy --password {SECRET} first"
    (root / "LEARNING.md").write_text(f"# Lessons\n\n- {text}\n")
    journal.append(project, journal.USES, [{"text": text}])
    Path(project.shared_dir, "ledger.jsonl").write_text(json.dumps({"v": 1, "command": text}) + "\n")
    with Facts(project, use_model=False) as facts:
        fact, location = facts.remember("Deploys need a login").fact, facts.location
    with closing(SqliteStore(location)) as store, store.writing() as session:
        session.save(session.record(fact.id)._replace(text=text))

    def holders():
        files = [*root.rglob("*"), *home.rglob("*")]
        return [path for path in files if path.is_file() and SECRET.encode() in path.read_bytes()]

    assert len(json.loads(CliRunner().invoke(mask, ["--json"]).output)["files"]) == 4
    assert len(holders()) >= 4
    assert CliRunner().invoke(mask, ["--apply"], catch_exceptions=False).exit_code == 0
    assert holders() == []
    assert (root / "LEARNING.md").read_text() == "# Lessons\n\n- Run deploy --password [redacted] first\n"
