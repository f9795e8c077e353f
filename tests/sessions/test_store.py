"""The index: scope, copies, search, privacy and damage."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from learnboard_tui.loop.search import Finder
from learnboard_tui.project import Project
from learnboard_tui.secrets.known import look_again
from learnboard_tui.sessions import timeline, told
from learnboard_tui.sessions.keeping import indexer
from learnboard_tui.sessions.readers import lines
from learnboard_tui.sessions.store import Sessions
from tests.sessions.transcripts import START, Claude, append

TOKEN = "ghp_" + "a1B2" * 9


def fresh(project, **options):
    sessions = Sessions(project, **options)
    sessions.refresh()
    return sessions


def ids(project, **options):
    return sorted(each.id for each in fresh(project, **options).list())


def stored(home):
    return b"".join(path.read_bytes() for path in (home / "learnboard").rglob("*") if path.is_file())


def test_a_project_has_the_sessions_of_its_folders_and_worktrees(home, root, project):
    tree = root.parent / "tree"
    for command in (["commit", "--allow-empty", "-m", "x"], ["worktree", "add", tree], ["init", "vendored"]):
        subprocess.run(["git", *command], check=True, capture_output=True)
    (root / "src").mkdir()
    places = {"sub": root / "src", "tree": tree, "gone": root / "old", "inner": root / "vendored"}
    for name, cwd in {**places, "other": f"{root}-two"}.items():
        Claude(home, cwd, name).prompt(f"Words of {name}")
    assert ids(project) == ids(Project.find(tree)) == ["gone", "sub", "tree"]
    assert b"Words of other" not in stored(home)
    shutil.rmtree(tree)
    shutil.rmtree(Path(project.data_dir, "sessions"))
    assert ids(project) == ["gone", "sub", "tree"]
    assert len(ids(project, all_projects=True)) == 5


@pytest.mark.parametrize("newest", ["s1", "s2"])
def test_copied_history_counts_once_and_passes_on_when_its_session_goes(newest, home, root, project):
    first = Claude(home, root).prompt("Walnut").run("ls")
    second = Claude(home, root, "s2", first.time + 60)
    shutil.copy(first.path, second.path)
    second.prompt("Hazel")
    os.utime(first.path.with_stem(newest), (time.time() + 9,) * 2)
    sessions = fresh(project)
    assert [(each.id, each.title, each.commands) for each in sessions.list()] == [
        ("s2", "Hazel", 0),
        ("s1", "Walnut", 1),
    ]
    assert [each.session.id for each in sessions.search("walnut")] == ["s1"]
    first.path.unlink()
    assert [(each.session.id, each.session.commands) for each in fresh(project).search("walnut")] == [
        ("s2", 1)
    ]


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("로그인", "자동로그인이"),
        ("결제를 오류", "결제 오류"),
        ("migra", "migrate"),
        ("cart.py", "src/cart.py"),
        ("KeyError sku", "KeyError: 'sku'"),
        ('"rounding" (cents*', "rounding"),
        ("rounding migrate", "rounding"),
    ],
)
def test_search_shows_the_passage(query, shown, home, root, project):
    session = Claude(home, root).prompt("자동로그인이 안 되고 결제 오류가 나요").edit("src/cart.py", "a", "b")
    session.run("make migrate | tail", "ok\nKeyError: 'sku'\n").reply(
        "word " * 200 + "The rounding of cents."
    )
    Claude(home, root, "s2").prompt("로그 확인")
    (match,) = fresh(project).search(query)
    assert (match.session.id, shown in match.passage) == ("s1", True)


def test_a_prompt_ranks_above_other_steps_and_the_finder_has_sessions(home, root, project):
    Claude(home, root, "asked").prompt("the flaky clock")
    Claude(home, root, "said", START + 99).reply("flaky clock").reply("a flaky clock")
    assert [(hit.kind, hit.id) for hit in Finder(project).search("clock flaky")] == [
        ("session", "asked"),
        ("session", "said"),
    ]
    assert Sessions(project).search('" * -') == []


def test_secrets_are_neither_stored_nor_shown(home, root, project, cli):
    session = Claude(home, root).prompt(f"use {TOKEN}").run(f"curl {TOKEN}", f"error: {TOKEN}", 1)
    session.edit("a.py", "", TOKEN).run("x" * (indexer.KEPT["command"] - 16) + f" {TOKEN}")
    told.record(project, "s1", "claude", "", "prompt", TOKEN, False)
    shown = cli("session", "show", "s1").out
    assert shown.count("[redacted]") == 7
    assert "a1B2" not in shown
    assert b"a1b2" not in stored(home).lower()


def test_a_forgotten_session_stays_forgotten(home, root, project, cli):
    session = Claude(home, root).prompt("Persimmon")
    Claude(home, root, "s2").prompt("Other")
    told.record(project, "s1", "claude", "", "prompt", "Persimmon", False)
    assert cli("session", "forget", "s1").code == 0
    assert b"persimmon" not in stored(home).lower()
    shutil.rmtree(Path(project.data_dir, "sessions"))
    session.prompt("More")
    assert ids(project) == ["s2"]
    assert "no session 's1'" in cli("session", "show", "s1").err


@pytest.mark.parametrize(("user", "own"), [("false", "true"), ("true", "false")])
def test_either_config_turns_reading_off(user, own, home, root, cli):
    Claude(home, root).prompt("Persimmon")
    for folder, value in ((home / "learnboard/config", user), (root / ".learnboard", own)):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.toml").write_text(f"history = {value}\n")
    outcome = cli("session", "list", "--json")
    assert (outcome.json, "history = false" in outcome.err) == ([], True)
    assert ids(Project(home), all_projects=True) == []
    assert b"Persimmon" not in stored(home)


def test_a_sandbox_reads_only_its_own_home(home, root, tmp_path):
    Claude(home, root, "real").prompt("x")
    Claude(tmp_path / "box/home", root, "made-up").prompt("y")
    assert ids(Project(root, sandbox=str(tmp_path / "box"))) == ["made-up"]


def test_bad_lines_are_skipped_and_counted(home, root, project, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", 2000)
    monkeypatch.setattr(indexer, "STRETCH", 300)
    session = Claude(home, root).prompt("half a pair \ud83d").reply("x" * 5000)
    with session.path.open("ab") as file:
        file.write(b'{"type":"user","mess\n\xff\xfe\n[1]\n\n')
    append(session.path, {"type": "user", "message": 5}, {"type": "of-tomorrow"})
    session.run("ls")
    (found,) = fresh(project).list()
    assert (found.title, found.commands, found.skipped) == ("half a pair ?", 1, 5)


def test_a_rewritten_transcript_is_read_again(home, root, project):
    session = Claude(home, root).prompt("Walnut").run("ls")
    fresh(project)
    for text in ("Hazel", "Almond " * 300):
        session.path.unlink()
        session.prompt(text)
        sessions = fresh(project)
        assert [step.text for step in sessions.timeline(sessions.get("s1"))] == [text.strip()]
        assert sessions.search("walnut") == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk" * 9000,
        lambda data: data[:5000] + b"junk" * 9000,
        lambda data: data.replace(b"CREATE TABLE steps", b"CREATE \xffABLE steps"),
    ],
)
def test_a_damaged_index_costs_a_message(damage, home, root, project, cli):
    Claude(home, root).prompt("Walnut")
    fresh(project)
    (path,) = Path(project.data_dir).glob("sessions/*.db")
    path.write_bytes(damage(path.read_bytes()))
    outcome = cli("session", "search", "walnut", "--json")
    assert [each["id"] for each in outcome.json] == ["s1"]
    assert outcome.err.count("\n") == 1
    assert "damaged" in outcome.err


def test_a_long_session_is_shown_a_page_at_a_time(home, root, cli, monkeypatch):
    monkeypatch.setattr(timeline, "PAGE", 2)
    session = Claude(home, root)
    for number in range(5):
        session.run(f"echo {number}", "한]\n")
    shown = cli("session", "show", "s1", "--json").json
    assert [step["text"] for step in shown["timeline"]] == [f"echo {number}" for number in range(5)]


def test_processes_that_index_at_once_agree(home, root):
    for number in range(40):
        Claude(home, root, f"s{number}").prompt("Go").run("ls")
    command = ["learnboard", "session", "list", "--json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [run.communicate()[0].count('"commands": 1,') for run in runs] == [40] * 3


def test_refresh_goes_newest_first_and_keeps_what_it_read(home, root, project):
    for number in range(3):
        os.utime(Claude(home, root, f"s{number}").prompt("Go").path, (START + number,) * 2)
    sessions, reports = Sessions(project), []
    sessions.refresh(lambda *amounts: reports.append(amounts), lambda: bool(reports))
    assert ([each.id for each in sessions.list()], sessions.complete) == (["s2"], False)
    assert (sessions.refresh(), sessions.refresh(), len(sessions.list())) == (True, False, 3)


def test_a_running_session_is_followed_and_judged(home, root, project):
    session = Claude(home, root, time=time.time() - 9).prompt("Go").call("Bash", command="pytest")
    sessions = Sessions(project, verdicts=True)
    sessions.refresh()
    (found,) = sessions.list()
    step = sessions.last_step(found)
    assert (found.running, found.outcome, step.text, step.pending) == (True, "", "pytest", True)
    session.result("Exit code 1\nFAILED t.py::test_a - assert 1 == 2\n=== 1 failed in 0.1s ===", True).run(
        "ls"
    )
    sessions.refresh()
    assert [(each.checks, each.outcome) for each in sessions.list()] == [(1, "fail")]
    assert [step.verdict for step in sessions.timeline(found)] == ["", "fail", ""]


def test_what_was_told_follows_its_call(home, root, project):
    session = Claude(home, root).prompt("Go").run("ls")
    told.record(project, "s1", "claude", session.call_id, "command", "Not here", True)
    session.reply("Right")
    sessions = fresh(project)
    found = sessions.get("s1")
    assert [step.text for step in sessions.timeline(found)] == ["Go", "ls", "Not here", "Right"]
    assert [step.error for step in sessions.timeline(found, -2, 1)] == ["Denied"]
    assert sessions.position(found, step=sessions.search("right")[0].step) == 3


def test_what_was_told_is_bounded(project, monkeypatch):
    monkeypatch.setattr(told, "MAX_FILE", 500)
    monkeypatch.setattr(told, "MAX_FILES", 10)
    for number in range(60):
        told.record(project, f"../{min(number, 30)}", "claude", "", "prompt", str(number), False)
    assert len(os.listdir(told.folder_of(project))) <= 11
    texts = [step.text for step in told.steps(project, "../30")]
    assert (texts[-1], len(texts) < 15) == ("59", True)


def test_actions_are_whole_and_stats_count_past_sessions(home, root, project, cli):
    long = "echo " + "x " * 3000 + "end"
    Claude(home, root).prompt("Go").run("ls").edit("a.py", "a", "b").run(long)
    (steps,) = fresh(project).actions().values()
    assert [step.text or step.path for step in steps] == ["ls", str(root / "a.py"), long]
    assert cli("stats", "--json").json["total"]["sessions"] == 1


def test_a_huge_output_keeps_both_ends(home, root, project):
    Claude(home, root).run("make", "first\n" + "noise\n" * 200_000 + "last")
    sessions = fresh(project)
    for (step,) in (sessions.steps(sessions.get("s1")), sessions.timeline(sessions.get("s1"))):
        assert (step.output[:5], step.output[-4:], len(step.output) < 200_000) == ("first", "last", True)


def test_a_long_text_that_is_told_again_is_masked_by_what_is_known_then(project, monkeypatch):
    value = "plum-Harbour-7741-lantern"
    filler = "Run the migrations first. " * 100
    for text in (f"{filler}{value}", f"{filler}{TOKEN}", f"{filler}{TOKEN}", f"{filler}{value}"):
        told.record(project, "long", "claude", "", "session-start", text, False)
    monkeypatch.setenv("DATABASE_PASSWORD", value)
    look_again()
    told.record(project, "long", "claude", "", "session-start", f"{filler}{value}", False)
    ends = [step.text.removeprefix(filler) for step in told.steps(project, "long")]
    monkeypatch.delenv("DATABASE_PASSWORD")
    look_again()
    assert ends == [value, "[redacted]", "[redacted]", value, "[redacted]"]


def test_a_refresh_opens_the_store_only_when_something_changed(home, root, project, monkeypatch):
    session = Claude(home, root).prompt("Fix the cart")
    sessions = fresh(project)
    with monkeypatch.context() as patch:
        patch.setattr("sqlite3.connect", lambda *_, **__: pytest.fail("It opened the store."))
        assert not sessions.refresh()
    session.prompt("And the till")
    assert sessions.refresh()
    assert sessions.get("s1").prompts == 2


@pytest.mark.parametrize(
    ("row", "title"),
    [
        ({"type": "ai-title", "aiTitle": "cart-fix"}, "cart-fix: Mend the cart's total"),
        ({"type": "ai-title", "aiTitle": "Fix the total"}, "Fix the total"),
        ({"type": "custom-title", "customTitle": "cart"}, "cart: Mend the cart's total"),
    ],
)
def test_a_terse_name_comes_with_the_goal(row, title, home, root, project):
    append(Claude(home, root).prompt("Mend the cart's total").path, row)
    assert fresh(project).get("s1").title == title
