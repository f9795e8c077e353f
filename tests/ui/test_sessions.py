import time
from collections import Counter
from pathlib import Path

import pytest

from learnboard_tui.agents.demo.story import story
from learnboard_tui.agents.demo.transcripts import Transcript
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.config import user_config_file
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.project import Project
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, Step
from learnboard_tui.sessions.store import Sessions
from learnboard_tui.ui.live import child
from learnboard_tui.ui.system.editor import _place
from learnboard_tui.ui.text.diff_text import changed_line
from learnboard_tui.ui.text.step_text import short_command
from tests.ui.driver import open_board

WIDE = (160, 45)


@pytest.fixture
def shop(root, file, tmp_path):
    return Project(root, sandbox=str(tmp_path / "user"))


def session(project, name, prompt, *steps, ago=86400):
    transcript = Transcript(project, name, "claude")
    for number, step in enumerate((Step(PROMPT, 0, text=prompt), *steps)):
        step.time = time.time() - ago + number / 100
        transcript.add(step)
    return transcript


def ran(command, output="", exit_code=0):
    return Step(COMMAND, time.time(), text=command, output=output, exit_code=exit_code)


@pytest.mark.slow
async def test_the_list_its_search_resuming_and_forgetting(shop):
    session(shop, "old", "결제 오류를 고쳐 줘", ran("make", "error: quota [/tmp] exceeded", 2), ago=9e5)
    session(shop, "new", "Rename the cart")
    async with open_board(shop, (80, 24)) as user:
        await user.press("7")
        assert user.ids == ["new", "old"]
        await user.sees("¹Lessons", "결제 오류를")
        await user.press(*"/quota", "enter", "y")
        assert user.board.clipboard.endswith("claude --resume old")
        await user.press("enter")
        await user.sees("✗", "error: quota [/tmp] exceeded", "2/2")
        await user.press("escape", "escape", "G", "d", "d", "y")
        assert user.ids == ["new"]


@pytest.mark.slow
async def test_a_session_that_starts_later_is_followed_in_the_strip_and_the_timeline(shop):
    async with open_board(shop) as user:
        transcript = session(shop, "live", "Ship it", ago=1)
        await user.sees("● claude ❯ Ship it")
        await user.press("F")
        transcript.add(ran("make one"))
        await user.sees("● working", "2/2")
        await user.press("k")
        transcript.add(ran("make two"))
        await user.sees("1/3", "● claude $ make two")


async def test_a_step_opens_its_file_and_becomes_a_lesson_that_leads_back(shop, root, editor):
    (root / "cart.py").write_text("import os\n\n\ntotal = 2\n")
    edit = Step(EDIT, 0, path=str(root / "cart.py"), diff="@@ -1,1 +1,1 @@\n-total = 1\n+total = 2\n")
    session(shop, "one", "Fix the total", edit, ran("ruff check", "cart.py:1:8: error: unused import", 1))
    editor(f"open({str(root / 'opened')!r}, 'a').write(sys.argv[1] + Path(sys.argv[2]).name)")
    async with open_board(shop) as user:
        await user.press("7", "enter", *"jEjE")
        assert (root / "opened").read_text() == "+4cart.py+1cart.py"
        await user.press("p", *"tidy imports", "enter", *"1/tidy", "enter")
        assert user.selected.text.startswith("`ruff check` fails")
        await user.press("o")
        assert (user.workspace.pane_name, user.selected) == ("timeline", 2)
        await user.press("escape")
        assert user.workspace.pane_name == "lessons"


async def test_a_lesson_that_an_agent_wrote_into_the_file_leads_to_that_edit(shop, file):
    row = "@@ -1,0 +1,1 @@\n+| 3 | The payment sandbox rejects amounts under 100 |\n"
    session(shop, "one", "Note it", Step(EDIT, 0, path=str(file), diff=row), ran("true"))
    async with open_board(shop) as user:
        await user.press("j", "o")
        await user.sees("No session on this machine")
        await user.press("k", "o")
        assert (user.workspace.pane_name, user.selected) == ("timeline", 1)


@pytest.mark.slow
async def test_a_long_timeline_is_searched_and_filtered_to_its_end(shop):
    session(shop, "long", "Count", *(ran(f"echo step{n}") for n in range(450)), ran("false", "boom", 1))
    async with open_board(shop) as user:
        await user.press("7", "enter", *"fwrong", "enter")
        assert user.rows == [451]
        await user.press("escape", *"/boom")
        assert user.rows == [451]


async def test_history_that_is_turned_off_by_hand_is_erased(shop):
    session(shop, "one", "A private prompt")
    async with open_board(shop) as user:
        await user.press("7")
        await user.sees("A private prompt")
        write_atomic(user_config_file(), b"history = false\ntheme = nord")
        await user.sees("History is off")
    assert not list(Path(shop.data_dir, "sessions").iterdir())


async def test_with_history_off_nothing_is_read(shop):
    write_atomic(user_config_file(), b"history = false")
    Path(shop.state_dir).mkdir()
    Path(shop.config_file).write_text("history = false")
    session(shop, "one", "A private prompt")
    async with open_board(shop) as user:
        await user.press("7")
        await user.sees("History is off")


@pytest.mark.slow
async def test_the_ledger_and_the_sessions_lead_to_each_other(sample):
    list(story(sample))
    async with open_board(sample, WIDE) as user:
        await user.press("!", "o")
        await user.sees("◆", "■ denied")
        await user.press("T")
        assert {row.session for row in user.rows} == {"demo"}
        await user.press("o")
        await user.sees("The ledger's verdict", "✓ pass · lockers/pickup.py")
        await user.press("r", "/", *"did not help", "enter", "o")
        assert user.workspace.pane.steps.session.id == "demo"
        await user.press("ctrl+p", *"연체료가", "enter")
        assert user.workspace.pane.steps.session.id == "s7"


@pytest.mark.slow
async def test_the_demo_reads_no_history_of_the_users(sample, home):
    theirs = Project(sample.root, sandbox=str(home / "elsewhere"))
    session(theirs, "private", "A private prompt")
    (home / "elsewhere/home/.claude").rename(home / ".claude")
    async with open_board(sample) as user:
        await user.press("7")
        assert user.ids == [f"s{number}" for number in range(12, 0, -1)]
    assert not (home / "learnboard").exists()


@pytest.mark.parametrize(
    ("program", "arguments"),
    [
        ("/bin/nvim", ["+7", "/a b"]),
        ("code.cmd", ["--goto", "/a b:7"]),
        ("hx", ["/a b:7"]),
        ("notepad.exe", ["/a b"]),
    ],
)
def test_each_editor_is_told_the_line_in_its_own_way(program, arguments):
    assert _place(program, "/a b", 7) == arguments


@pytest.mark.slow
async def test_a_timelines_views_keep_the_place_and_a_day_is_found_by_its_name(shop):
    steps = [ran("ls"), ran("make", "error: no rule", 2), ran("pwd"), Step(PROMPT, 0, text="Thanks")]
    session(shop, "one", "Build it", *steps)
    session(shop, "two", "Other", ago=3 * 86400)
    async with open_board(shop, WIDE) as user:
        await user.press("7", "/", *time.strftime("%A", time.localtime(time.time() - 86400)), "enter")
        assert user.ids[0] == "one"
        await user.press("enter", "G", "v")
        assert (user.rows, user.selected) == ([0, 4], 4)
        await user.press("v")
        await user.sees("no such step")
        await user.press("v", "escape")
        assert (len(user.rows), user.selected) == (5, 2)
        await user.sees("│▌" + " " * 14 + "error: no rule")


@pytest.mark.slow
async def test_a_long_history_is_read_and_learned_from_in_child_processes(shop, monkeypatch):
    monkeypatch.setattr(child, "SECONDS_ON_A_THREAD", 0)
    children = []
    in_a_child = child.run_in_child

    def spy(job, *rest):
        in_a_child(job, *rest)
        children.append((job.__name__, len(Sessions(shop).list()), len(Pitfalls(shop).all())))

    monkeypatch.setattr(child, "run_in_child", spy)
    for name in "ab":
        session(shop, name, f"Task {name}", ran("pytest", "bash: pytest: command not found", 127))
    async with open_board(shop) as user:
        assert children == [("index", 2, 0), ("learn", 2, 1)]
        await user.press("8")
        await user.sees("pytest fails here")
        assert "Looking for" not in user.screen
        assert "so far" not in user.screen


async def test_no_pitfalls_is_not_claimed_while_they_are_being_looked_for(shop):
    async with open_board(shop) as user:
        history = user.workspace.memories.history
        await user.press("8")
        for history.learning, said in ((True, "Looking for pitfalls"), (False, "No pitfalls here")):
            user.workspace.reloader.follower._announce()
            await user.sees(said)
            assert ("No pitfalls here" in user.screen) != history.learning


def test_a_refused_or_outdated_edit_is_found_by_the_lines_around_it(tmp_path):
    path = tmp_path / "cart.py"
    path.write_text("import os\n\ndef total():\n    return 1\n")
    assert changed_line("@@\n-    return 1\n+    return 2\n", str(path)) == 4
    assert changed_line("@@\n def total():\n-    return 5\n+    return 6\n", str(path)) == 4


@pytest.mark.slow
async def test_the_demos_past_sessions_agree_with_its_ledger(sample):
    async with open_board(sample) as user:
        await user.press("7")
        tried = user.workspace.memories.ledger.attempts(limit=None)
        assert {row.id: row.edits for row in user.rows} == Counter(each.session for each in tried)


@pytest.mark.slow
async def test_stats_tells_what_the_transcripts_show_before_any_hook_has_run(shop):
    missing = "bash: pytest: command not found"
    session(shop, "a", "One", ran("pytest", missing, 127), ran("go test ./...", "ok  \tshop\t0.1s"))
    session(
        shop, "b", "Two", ran("pytest", missing, 127), ran("go test ./...", "--- FAIL: TestCart\nFAIL", 1)
    )
    async with open_board(shop, WIDE) as user:
        await user.press("4")
        await user.sees("2 sessions", "Tokens by day", "2/2, not told yet")
        assert "fixes denied" not in user.screen


@pytest.mark.parametrize("opening", ["cd /a b && ", "cd '/a b'; ", 'cd "/a b/"\n', ""])
def test_a_command_is_shown_without_its_cd_to_the_root(opening):
    assert short_command(f"{opening}go vet /a b/api", "/a b") == "go vet api"
    assert short_command("cd /a b2 && ls", "/a b") == "cd /a b2 && ls"
