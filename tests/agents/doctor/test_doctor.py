import json
import sys

import pytest

from learnboard_tui.agents.doctor import examine
from learnboard_tui.agents.doctor.trials import TrialError, try_hook, try_server
from learnboard_tui.agents.hook import respond


@pytest.fixture(autouse=True)
def no_model(home, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(home / "models"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(home / "models/hub"))


def findings(cli, status):
    outcome = cli("doctor", "--json")
    report = json.loads(outcome.out)
    assert outcome.code == (not report["ok"])
    assert all(each["remedy"] for each in report["findings"] if each["status"] != "ok")
    return "\n".join(
        f"{each['subject']}: {each['detail']}" for each in report["findings"] if each["status"] == status
    )


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_fresh_setup_works_and_the_trials_touch_nothing(cli, root, home):
    cli("init", "--agent", "claude", "--agent", "codex", "--agent", "gemini", "--warn")
    before = files(root)
    outcome = cli("doctor")
    assert outcome.code == 0, outcome.out
    assert outcome.out.count("its repeat was denied") == outcome.out.count("remembered and found") == 3
    assert "No approval" in outcome.out and "Warn mode" in outcome.out
    assert files(root) == before
    assert not list(home.rglob("facts.db"))


def test_without_a_setup(cli, root):
    assert "No agent is set up" in findings(cli, "problem")
    assert not (root / ".learnboard").exists()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (sys.executable, "/gone/python", "/gone/python, which is gone"),
        ("|| true", "; touch $HOME/ran", "not tried"),
        ("PostToolUseFailure", "Other", "PostToolUseFailure"),
        ("{", '{"disableAllHooks": true,', "switched off"),
        ("{", "{ // mine", "has comments"),
        ("{", "", "not valid JSON"),
    ],
)
@pytest.mark.slow
def test_a_damaged_setup(cli, root, home, monkeypatch, old, new, said):
    cli("init", "--agent", "claude")
    monkeypatch.setattr(examine, "try_server", lambda _: 8)
    path = root / ".claude/settings.local.json"
    path.write_text(path.read_text().replace(old, new, 1))
    assert said in findings(cli, "problem")
    assert not (home / "ran").exists()


def test_each_broken_store_is_named(cli, root, home, monkeypatch):
    (root / ".learnboard").mkdir()
    (root / ".learnboard/config.toml").write_text("mode = 'loud'")
    (root / ".learnboard/ledger.jsonl").write_text("torn\n")
    (root / "LEARNING.md").write_text("<<<<<<< ours\n- a\n=======\n- b\n>>>>>>> theirs\n")
    (home / "learnboard/data").mkdir(parents=True)
    (home / "learnboard/data/facts.db").write_text("not a database" * 100)
    monkeypatch.setenv("LEARNBOARD_MODEL", str(home / "empty"))
    respond("claude", b"garbage")
    problems, warnings = findings(cli, "problem"), findings(cli, "warning")
    assert all(f"{subject}: " in problems for subject in ("Settings", "Notebook", "Facts", "Model"))
    assert "Skipped 1 line" in warnings and "not a JSON object" in warnings


@pytest.mark.parametrize(
    ("command", "said"),
    [("true", "did not start"), ("exit 2", "exited with 2"), ('echo \'{"decision": "deny"}\'', "first edit")],
)
def test_the_hook_trial_can_fail(command, said):
    with pytest.raises(TrialError, match=said):
        try_hook("gemini", command)


@pytest.mark.parametrize(
    ("code", "said"), [("raise SystemExit('no sdk')", "no sdk"), ("input(); print('hi')", "not JSON")]
)
def test_the_server_trial_can_fail(code, said):
    with pytest.raises(TrialError, match=said):
        try_server([sys.executable, "-c", code])
