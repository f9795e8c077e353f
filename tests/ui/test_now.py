"""Now: who asks, who works, what is unfinished, and what the last days used."""

import json
import sys
import time

import pytest

from learnboard_tui.agents import hook
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.config import user_config_file
from learnboard_tui.project import Project
from learnboard_tui.sessions.store import Sessions
from learnboard_tui.ui.app import Board
from learnboard_tui.ui.live import follower
from learnboard_tui.ui.state.now_rows import AgentRow, PeriodRow, ProjectRow
from tests.sessions.transcripts import Claude
from tests.ui.driver import User, open_board
from tests.ui.test_projects import brisk, depot

__all__ = ["brisk", "depot"]

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_client_around")]
MIGRATE = {"tool_name": "Bash", "tool_input": {"command": "make migrate [now]"}}


@pytest.fixture
def codex(tmp_path, monkeypatch):
    """The only client on the PATH. Gives the file in which it notes its folder and its prompt."""
    if sys.platform == "win32":
        pytest.skip("The stand-in is a script.")
    program, noted = tmp_path / "bin/codex", tmp_path / "noted"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nprintf "%s\\n" "$PWD" "$@" > "{noted}"\n')
    program.chmod(0o755)
    monkeypatch.setattr("os.get_exec_path", lambda env=None: [str(program.parent), "/usr/bin", "/bin"])
    return noted


def talk(home, root, name, prompt, ago):
    return Claude(home, root, name, time=time.time() - ago).prompt(prompt)


def fire(root, transcript, name, event, **fields):
    about = {"session_id": name, "cwd": str(root), "transcript_path": str(transcript.path)}
    hook.respond("claude", json.dumps({**about, "hook_event_name": event, **fields}).encode())


def agents(user):
    return [(row.id, row.state) for row in user.rows if isinstance(row, AgentRow)]


async def test_a_question_shows_from_every_tab_rings_once_and_comes_first(board, home, root, depot):
    write_atomic(user_config_file(), b'alert = "bell"')
    talk(home, root, "busy", "Rename the cart", 10)
    asker = talk(home, depot, "asker", "Move the orders", 60)
    async with board((80, 24)) as user:
        written = []
        user.board._driver.write = written.append
        fire(depot, asker, "asker", "PermissionRequest", **MIGRATE)
        await user.sees("Now ?1", "claude asks in depot: Run this? make migrate [now]")
        await user.press("0")
        await user.until(lambda: agents(user) == [("asker", "asking"), ("busy", "working")])
        await user.sees("▌", "Move the orders", "Answer in its own window")
        assert user.selected.id == "asker"
        await user.press("enter")
        assert (user.workspace.memories.project.name, user.workspace.pane_name) == ("depot", "timeline")
        await user.press("escape", "b", "escape")
        assert user.workspace.pane_name == "projects"
        fire(depot, asker, "asker", "Stop")
        await user.until(lambda: agents(user) == [("busy", "working"), ("asker", "idle")])
        await user.until(lambda: "?1" not in user.screen)
        assert written.count("\a") == 1


async def test_only_the_last_session_of_a_branch_is_unfinished_and_it_is_handed_over(home, root, codex):
    for name, ago in (("older", 90000), ("newer", 9000)):
        talk(home, root, name, f"Split the {name} invoice", ago).prompt("[Request interrupted by user]")
    async with open_board(Project(home), outside=True) as user:
        await user.sees("Unfinished: it was interrupted")
        assert agents(user) == [("newer", "ended")]
        await user.press("H", "enter")
        await user.sees("goes to Codex and its provider")
        await user.press("escape")
        assert not codex.exists()
        await user.press("H", "enter", "y")
        assert codex.read_text().startswith(f"{root}\n")
        assert "Split the newer invoice" in codex.read_text()
        await user.press("7", "H", *"clip", "enter")
        assert "Split the newer invoice" in user.board.clipboard


async def test_this_project_comes_before_work_that_was_given_up_long_ago(board, home, root, depot):
    talk(home, root, "done", "Tune the cache", 90 * 86400).reply("Tuned.")
    talk(home, depot, "left", "Split the invoice", 60 * 86400).prompt("[Request interrupted by user]")
    async with board() as user:
        await user.press("0")
        await user.until(lambda: agents(user) == [("left", "ended")])
        assert [(type(row), row.root) for row in user.rows[:3]] == [
            (ProjectRow, str(root)),
            (ProjectRow, str(depot)),
            (AgentRow, str(depot)),
        ]
        await user.click("Where")
        await user.sees("by project")


async def test_a_new_session_here_is_listed_while_the_reader_of_all_projects_rests(
    board, home, root, monkeypatch
):
    monkeypatch.setattr(follower, "_THRIFTY_REST_FOR_WORK", 1e9)
    monkeypatch.setattr(follower, "_LONGEST_THRIFTY_REST_SECONDS", 1000)
    talk(home, root, "first", "Rename the cart", 10)
    async with board() as user:
        await user.press("0")
        for count, name in enumerate(("second", "third", "fourth"), 1):
            await user.until(lambda count=count: len(agents(user)) == count)
            talk(home, root, name, "Rename the basket", 5)
        await user.until(lambda: len(agents(user)) == 4)


async def test_now_counts_the_sessions_that_stats_counts(board, home, root, file):
    talk(home, root, "mine", "Tune the cache", 9000)
    Claude(home, root, "script", time.time() - 9000).prompt("Summarise the diff", entrypoint="sdk-cli")
    async with board((160, 45)) as user:
        await user.press("4")
        await user.sees("1 session in all")
        await user.press("0")
        await user.until(lambda: isinstance(user.rows[-1], PeriodRow))
        assert (user.rows[-1].usage.sessions, user.rows[-1].usage.prompts) == (1, 1)


async def test_a_hook_that_has_written_nothing_in_the_project_still_counts(board, home, root):
    transcript = talk(home, root, "one", "Rename the cart", 10)
    async with board((160, 45)) as user:
        assert user.screen.count("no hook") == 1
        fire(root, transcript, "one", "UserPromptSubmit", prompt="Go on")
        transcript.prompt("Go on")
        await user.sees("blocks repeats · hook just now")
        assert "Live" not in user.screen


async def test_a_reflection_starts_in_the_selected_project(board, home, depot, codex):
    talk(home, depot, "one", "Always run the linter first", 9000)
    async with board() as user:
        await user.press("0")
        await user.sees("1 prompt to reflect on")
        assert user.workspace.pane.table.select(str(depot))
        await user.press("ctrl+r", "y")
        assert codex.read_text().startswith(f"{depot}\n")


async def test_days_and_weeks_add_up_the_projects_tokens(home, root, depot):
    for place, name, ago in ((root, "a", 7 * 86400), (depot, "b", 7 * 86400), (depot, "c", 21 * 86400)):
        usage = {"input_tokens": 1000, "cache_read_input_tokens": 50000, "output_tokens": 500}
        reply = {"id": name, "role": "assistant", "content": [{"type": "text", "text": "42"}], "usage": usage}
        talk(home, place, name, "Count the stock", ago).row("assistant", "", message=reply)
    async with open_board(Project(home), outside=True) as user:
        await user.sees(
            "2 sessions · 103k tokens", time.strftime("%a %d %b", time.localtime(time.time() - 7 * 86400))
        )
        await user.press("v", "v")
        await user.sees("Last week", "100k read from the cache")
        assert [row.usage.sessions for row in user.rows] == [2, 1]


async def test_steps_that_another_process_stored_first_are_shown(board, home, root, file):
    transcript = talk(home, root, "one", "Rename the cart", 10)
    async with board() as user:
        history = user.workspace.memories.history
        own_reading = history.index

        def beaten(*arguments):
            Sessions(Project(root), verdicts=True).refresh()
            return own_reading(*arguments)

        history.index = beaten
        transcript.prompt("And the basket")
        await user.sees("And the basket")


@pytest.mark.parametrize(("notebook", "pane"), [("", "projects"), ("## Lessons\n\n- One thing\n", "lessons")])
async def test_the_board_opens_on_now_while_the_notebook_is_empty(root, notebook, pane):
    (root / "LEARNING.md").write_text(notebook)
    board = Board(Project(root), use_model=False, counts_review=False, now_if_empty=True)
    async with board.run_test() as pilot:
        user = User(board, pilot)
        await user.caught_up()
        assert user.workspace.pane_name == pane
        await user.sees("shop")
        await user.press("1")
        assert user.workspace.pane_name == "lessons"


async def test_sessions_say_how_they_ended_and_are_filtered_by_date_and_by_what_was_typed(board, home, root):
    talk(home, root, "old", "Tune the cache", 7 * 86400).reply("The zebra index is rebuilt.")
    talk(home, root, "new", "Draw a zebra", 40 * 86400).reply("Drawn.").prompt("Thank you kindly for that")
    async with board((160, 45)) as user:
        await user.press("7")
        await user.sees("Last words", "The zebra index is rebuilt.")
        heads = next(line for line in user.screen.split("\n") if "Title" in line)
        assert heads.split("│")[1].split() == ["Started", "Title"]
        await user.press("f", *"Last week", "enter")
        assert user.ids == ["old"]
        await user.press("v", *"/zebra", "enter")
        assert [row.text for row in user.rows] == ["Draw a zebra"]
        await user.press("escape", *"/kindly", "enter", "enter")
        assert (user.workspace.pane_name, user.selected) == ("timeline", 2)


async def test_a_scripts_session_is_listed_only_in_its_own_view(board, home, root):
    talk(home, root, "mine", "Tune the cache", 9000)
    Claude(home, root, "script", time.time() - 60).prompt("Summarise the diff", entrypoint="sdk-cli")
    async with board() as user:
        await user.press("7")
        assert user.ids == ["mine"]
        await user.press("v")
        assert user.ids == ["script"]
