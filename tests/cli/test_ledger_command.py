import json
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.ledger.exchange import export_import
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.project import Project
from tests.ledger.agent import Agent, failed
from tests.ledger.story import START, code, play

THEIRS = {
    "version": 1,
    "attempts": [
        {
            "id": "a",
            "ts": 1.7e12,
            "file": "app.py",
            "symbol": "f",
            "preview": "return not a",
            "outcome": "fail",
        }
        | {"errorSignature": "Expected 12", "session": "x"},
        {"id": "b", "ts": 1.6e12, "file": "app.py", "symbol": None, "outcome": "retired"},
        {"id": "c", "ts": 1.5e12, "file": "app.py", "outcome": "pending"},
        {"id": "d", "ts": "yesterday"},
    ],
}
THEIR_HITS = [{"ts": 1.71e12, "mode": "block", "file": "app.py", "symbol": "f"}]


@pytest.fixture
def agent(root):
    return play(root)


@pytest.fixture
def other(tmp_path):
    """Another machine's copy of the project."""
    return Agent(tmp_path / "other", {"app.py": START, ".learnboard/config.toml": ""})


def at_terminal(answer, *arguments):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    try:
        return subprocess.run(
            ["learnboard", "ledger", *arguments], stdin=theirs, capture_output=True
        ).returncode
    finally:
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize(
    "command", ["show", "show --by-error", "show --hits", "why a.py", "stats", "report", "export", "clear"]
)
def test_without_a_ledger(root, cli, command):
    assert cli("ledger", *command.split()).code == 0
    assert os.listdir(root) == [".git"]


def test_show(root, cli, agent, monkeypatch):
    assert cli("ledger", "show").out.count("fail, blocks") == 4
    assert [each["tries"] for each in cli("ledger", "show", "--by-error", "--json").json] == [4]
    assert cli("ledger", "show", "--hits", "--json").json[0]["cause"]["places"] == [
        {"file": "app.py", "place": "f"}
    ]
    assert len(cli("ledger", "show", ".", "--json").json) == 6
    monkeypatch.chdir(root / "src")
    for path in ("db.py", "src/db.py", "."):
        assert len(cli("ledger", "show", path, "--json").json) == 2


def test_why_and_stats(cli, agent):
    told = cli("ledger", "why", "src/db.py").out
    assert "KeyError" in told and "in place when pytest -q passed" in told and "+    return a.get" in told
    oldest = cli("ledger", "why", "app.py", "--json").json[-1]
    assert "denied:  1 time" in cli("ledger", "why", oldest["id"]).out
    stats = cli("ledger", "stats", "--json").json
    assert (stats["mode"], stats["blocking"], stats["denials"]) == ("block", 4, 1)


@pytest.mark.slow
def test_unblock_and_clear_need_a_person(project, cli, agent):
    for arguments in (["unblock", "app.py"], ["clear"]):
        assert "person's confirmation" in cli("ledger", *arguments, stdin="y\n").err
        assert at_terminal("n", *arguments) == 1
    assert Ledger(project).counts().blocking == 4
    assert at_terminal("y", "unblock", "app.py") == 0
    assert Ledger(project).counts().blocking == 1
    assert "Nothing is blocked" in cli("ledger", "unblock", "app.py").err
    assert at_terminal("y", "clear") == 0
    assert Ledger(project).attempts() == []


def test_reports_keep_text_as_text(cli, agent):
    page, text = cli("ledger", "report", "--html").out, cli("ledger", "report").out
    assert "배포 &lt;script&gt;" in page and "<script" not in page and "<b>" not in page
    assert "````diff" in text and r"\<b\>\|" in text
    assert "\x1b" not in page + text


def test_report_as_json(cli, agent, tmp_path):
    report = cli("ledger", "report", "--json").json
    assert report["summary"]["blocking"] == len(report["dead_ends"]) == 4
    cli("ledger", "report", "--json", "-o", tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text()) == report
    assert "one of --html and --json" in cli("ledger", "report", "--html", "--json").err
    assert "no folder" in cli("ledger", "report", "-o", tmp_path / "typo" / "report.md").err
    assert not (tmp_path / "typo").exists()


def test_clear_as_json(project, cli):
    assert cli("ledger", "clear", "--json").json == {"cleared": False}


def test_explain(cli):
    run = cli("ledger", "explain", "--command", "pytest", "--exit-code", 1, "--json", stdin=failed(2)).json
    assert (run["verdict"], run["toolchain"], run["failures"]) == ("fail", "pytest", 2)
    verdict, reason = cli("ledger", "explain", "--command", "cat log", stdin=failed()).out.splitlines()
    assert verdict.split() == ["verdict", "none"] and "`checks` setting" in reason


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_export_and_import(project, cli, agent, other, tmp_path, encoding):
    file, there = tmp_path / "laptop.jsonl", Ledger(Project(other.root))
    file.write_text(cli("ledger", "export").out, encoding=encoding, newline="\r\n")
    assert export_import.import_path(there, str(file)) == (6, 0, 0, 0, [])
    size = os.path.getsize(there.log.path)
    assert export_import.import_path(there, str(file)) == (0, 0, 0, 6, [])
    assert os.path.getsize(there.log.path) == size
    assert there.attempts() == [each._replace(imported="laptop.jsonl") for each in Ledger(project).attempts()]
    answer = other.write("app.py", code("not a"))
    assert answer.denied and "imported from laptop.jsonl" in answer.told
    Ledger(project).unblock(file="app.py")
    cli("ledger", "export", "-o", file)
    assert export_import.import_path(there, str(file)).retired == 3
    assert not other.write("app.py", code("not a")).denied


def test_a_whole_log_can_be_imported(project, agent, other):
    there = Ledger(Project(other.root))
    export_import.import_path(there, Ledger(project).log.path)
    assert [each.status for each in there.attempts()] == [each.status for each in Ledger(project).attempts()]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "is empty"),
        ("hello", "nothing that can be imported"),
        ('{"a": 1}', "neither"),
        ('{"version": 2, "attempts": []}', "version 1"),
        ('{"v": 2, "ts": 1, "type": "attempt"}', "newer learnboard"),
        (
            '{"v":1,"ts":1,"type":"attempt","id":"a","verdict":"fail","key":"k","changes":[{"file":"../a"}]}',
            "out of the project",
        ),
    ],
)
def test_a_bad_import_changes_nothing(root, cli, content, why):
    result = cli("ledger", "import", "-", stdin=content)
    assert (result.code, result.err.count("\n"), why in result.err) == (1, 1, True)
    assert os.listdir(root) == [".git"]


def test_an_import_over_the_limit(cli, tmp_path):
    with open(tmp_path / "big", "wb") as file:
        file.truncate(export_import.MAX_IMPORT_BYTES + 1)
    assert "over 500 MB" in cli("ledger", "import", tmp_path / "big").err


@pytest.mark.slow
def test_damaged_imports_never_break_the_ledger(project, cli, agent):
    exported = cli("ledger", "export").out.splitlines()
    lines = [*exported, json.dumps(THEIRS), json.dumps(THEIR_HITS)]
    odd = st.sampled_from([None, True, -1, 1e300, 10**30, "", "\ud800\0", "../x", [], [1], [{}], {}])

    @given(st.sampled_from(lines), st.data())
    def check(line, data):
        document = holder = json.loads(line)
        if "id" in document:
            document["id"] = str(data.draw(st.integers()))
        while True:
            key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
            if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.booleans())):
                break
            holder = holder[key]
        holder[key] = data.draw(odd)
        assert cli("ledger", "import", "-", stdin=json.dumps(document)).code in (0, 1)
        assert cli("ledger", "report").code == 0

    check()
    assert agent.write("app.py", code("not a")).told
    agent.passes()
    assert Ledger(project).faults() == Ledger(project).skipped_lines() == []


def test_regressionledger_is_shown_live_then_imported_and_never_denies(project, root, cli):
    files = {
        ".regressionledger/ledger.json": json.dumps(THEIRS),
        ".regressionledger/hits.json": json.dumps(THEIR_HITS),
    }
    agent, ledger = Agent(root, {"app.py": START, **files}), Ledger(project)
    live = ledger.attempts()
    assert [(each.status, each.read_only, each.blocks) for each in live] == [
        (status, True, False) for status in ("fail", "retired", "pending")
    ]
    assert "entry 4" in ledger.problems[0] and not (root / ".learnboard").exists()
    for attempts, known in ((3, 0), (0, 4)):
        result = cli("ledger", "import", "--json").json
        assert (result["attempts"], result["known"], len(result["skipped"])) == (attempts, known, 1)
    assert ledger.attempts() == [each._replace(read_only=False) for each in live]
    assert [(each.kind, each.imported) for each in ledger.hits()] == [("deny", "RegressionLedger")]
    told = agent.fire("SessionStart", source="startup").told
    assert "imported from RegressionLedger" in told and "Expected 12" in told
    assert agent.write("app.py", code("not a")).outcome == "silent"
    agent.outside(".regressionledger/ledger.json", "{torn")
    assert len(ledger.attempts()) == 3 and "not shown" in ledger.problems[0]
