"""Switching between projects, the projects on Now, and the search across them."""

import gc
import os
import shutil
import subprocess
import threading
import time
import weakref
from pathlib import Path

import pytest

from learnboard_tui.agents.demo.transcripts import Transcript
from learnboard_tui.basics import registry
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.firings import DENIED, Firing, record_firings
from learnboard_tui.rules.model import Trigger
from learnboard_tui.sessions.steps import COMMAND, PROMPT, Step
from learnboard_tui.ui import launch
from learnboard_tui.ui.frame import switcher
from learnboard_tui.ui.panes import now
from learnboard_tui.ui.state import project_rows
from tests.ui.driver import NOTEBOOK, open_board

OTHER = NOTEBOOK.replace("The payment sandbox rejects", "창고 printer jams at")


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(now, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(now, "RECOUNT_SECONDS", 0.1)
    monkeypatch.setattr(project_rows, "SWEEP_SECONDS", 0.1)
    monkeypatch.setattr(now, "REST_FOR_WORK", 0)
    monkeypatch.setattr(switcher, "POLL_SECONDS", 0.1)


def make_project(root, notebook=OTHER, *, known=True):
    root.mkdir()
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    (root / "LEARNING.md").write_text(notebook, encoding="utf-8")
    if known:
        registry.remember(Project(root), seen=time.time() - 7200)
    return root


@pytest.fixture
def depot(root, file):
    return make_project(root.with_name("depot"))


def session(root, home, *steps):
    """A running session, where the user's own Claude Code keeps them."""
    (home.parent / f"{home.name}-box").mkdir(exist_ok=True)
    (home.parent / f"{home.name}-box/home").symlink_to(home)
    transcript = Transcript(Project(root, sandbox=f"{home}-box"), f"in-{root.name}", "claude")
    for step in (Step(PROMPT, time.time(), text=f"Tidy the {root.name}"), *steps):
        transcript.add(step)


def deny(root, command):
    project = Project(root)
    Rules(project).add(f"Never {command}", Trigger(command), deny=True)
    rule = next(each for each in Rules(project).read()[0] if each.text.endswith(command))
    record_firings(project, [Firing(rule.id, DENIED, time.time(), "s", "claude", command, True)])


async def test_a_first_look_lists_the_project_and_is_no_activity(board, file):
    os.utime(file, (1e9, 1e9))
    async with board() as user:
        await user.until(lambda: [each.active for each in registry.known_projects()] == [1e9])


async def test_a_look_repairs_a_damaged_entry(board, root, file):
    registry.remember(Project(root))
    (entry,) = Path(registry.registry_folder()).iterdir()
    entry.write_text("{")
    async with board() as user:
        await user.until(lambda: [each.root for each in registry.known_projects()] == [str(root)])


@pytest.mark.slow
async def test_edits_and_undos_stay_in_their_own_project(board, file, depot):
    async with board() as user:
        await user.press("d", "y", "]", "u")
        await user.sees("depot  ", "창고 printer", "There is nothing to undo")
        await user.press("j", "d", "y", "[", "u", "u")
        assert file.read_text(encoding="utf-8") == NOTEBOOK
        assert "배포는" not in (depot / "LEARNING.md").read_text(encoding="utf-8")
        await user.press("]", "u")
        assert (depot / "LEARNING.md").read_text(encoding="utf-8") == OTHER


@pytest.mark.slow
async def test_a_switch_keeps_the_tab_and_row_and_follows_only_the_new_project(board, file, depot):
    async with board() as user:
        await user.press("3", "j", "]")
        assert user.workspace.pane_name == "suggestions"
        await user.caught_up()
        file.write_text(NOTEBOOK.replace("Squash", "Flatten"), encoding="utf-8")
        (depot / "LEARNING.md").write_text(OTHER.replace("Squash", "Rebuild"), encoding="utf-8")
        await user.sees("Rebuild migrations")
        await user.press(*"1", "0", *"/shop", "enter")
        await user.sees("Flatten migrations")
        assert (user.workspace.pane_name, user.workspace.pane.table.cursor) == ("suggestions", 1)


@pytest.mark.slow
async def test_switching_leaves_no_thread_file_or_state_behind(board, depot):
    def threads():
        return sorted(each.name for each in set(threading.enumerate()) - others if "asyncio" not in each.name)

    def watches():
        """Linux only. The follower has no folder to watch in this home."""
        return sum("inotify" in os.path.realpath(each) for each in Path("/proc/self/fd").glob("*"))

    others, watched, left, drawn = set(threading.enumerate()), watches(), [], []
    async with board() as user:
        for keys in (["6", "]", "[", "]"], ["0", "1", "["], [":", "escape", "]"], ["["]):
            left.append(weakref.ref(user.workspace.memories))
            drawn.append(weakref.ref(user.workspace.pane.table._styles_cache))
            await user.press(*keys)
            await user.caught_up()
        await user.until(lambda: threads() == ["follower", "learner", "watcher"] and watches() <= watched + 1)
        # Textual keeps the list of the widgets that it last showed.
        await user.until(lambda: gc.collect() >= 0 and not any(state() for state in left[:-1]))
        assert not any(lines() for lines in drawn[:-1])
    await user.until(lambda: (threads(), watches()) == ([], watched))


@pytest.mark.slow
async def test_a_projects_row_is_live(home, depot, root):
    async with open_board(Project(home), (119, 30), outside=True, counts_review=True) as user:
        await user.sees("project    depot")
        session(root, home)
        deny(depot, "git push")
        with (depot / "LEARNING.md").open("a", encoding="utf-8") as file:
            file.write("\n## Lessons\n\n- Freeze the clock in checkout tests\n")
        await user.sees("1 session in 7 days", "1 prompt to reflect on", "■ 1 new denial · 1 to review")
        await user.press("g", "7")
        await user.sees(" shop  ", "Tidy the shop")
        await user.press("0")
        assert user.workspace.pane.table.select(str(depot))
        await user.press("r")
        assert (user.workspace.memories.project.name, user.workspace.pane_name) == ("depot", "suggestions")


@pytest.mark.slow
async def test_now_reads_all_projects_only_while_in_view(board, depot):
    def followers():
        return sum(each.name == "follower" for each in threading.enumerate())

    async with board() as user:
        before = followers()
        await user.press("0", "0", "escape")
        await user.until(lambda: followers() == before + 1)
        await user.press("right")
        assert user.workspace.pane_name == "lessons"
        await user.until(lambda: followers() == before)


@pytest.mark.slow
async def test_projects_that_moved_or_went(home, depot, root):
    shutil.rmtree(make_project(root.with_name("kiosk")))
    depot.rename(root.with_name("storehouse"))
    async with open_board(Project(home), outside=True) as user:
        await user.sees("moved      depot", "gone       kiosk")
        await user.press(*"/kiosk", "enter")
        assert "is gone" in user.toasts
        await user.press("d")
        assert [each.name for each in registry.known_projects()] == ["depot"]
        await user.press("u", "escape", *"/depot", "enter")
        await user.sees("창고 printer")
        assert sorted(each.name for each in registry.known_projects()) == ["kiosk", "storehouse"]


@pytest.mark.slow
async def test_the_open_project_goes(board, depot):
    async with board() as user:
        await user.press("]")
        await user.caught_up()
        shutil.rmtree(depot)
        await user.sees("has moved or gone")
        await user.press("]")
        await user.sees("payment sandbox")
    assert not depot.exists()


@pytest.mark.slow
async def test_with_no_project_known_the_folder_can_be_opened(tmp_path):
    async with open_board(Project(tmp_path), outside=True) as user:
        await user.sees("No project is known yet", "init --user")
        await user.press("u", "]", "!", "escape", "0", ":", "escape", "?", "escape", "enter")
        await user.sees("There is no LEARNING.md here yet")


def test_what_counts_as_outside_any_project(tmp_path, root):
    assert (launch._is_project(Project(root)), launch._is_project(Project(tmp_path))) == (True, False)
    assert launch._is_project(Project(tmp_path, file="notes.md"))
    (tmp_path / "LESSONS.md").write_text("- One\n")
    assert launch._is_project(Project(tmp_path))


@pytest.mark.slow
async def test_a_search_across_projects_leads_to_the_hit(board, home, depot, root):
    session(root, home, Step(COMMAND, time.time(), text="make zeppelin", exit_code=0))
    async with board() as user:
        await user.press("6", "ctrl+f", *"창고", "enter")
        assert (user.workspace.memories.project.name, user.selected.id) == ("depot", "3")
        await user.press("0", "ctrl+f", *"zeppelin", "enter")
        assert (user.workspace.memories.project.name, user.workspace.pane_name, user.selected) == (
            "shop",
            "timeline",
            1,
        )


@pytest.mark.slow
async def test_a_denial_in_another_project_is_announced_and_leads_there(board, depot):
    async with board() as user:
        deny(depot, "git push")
        await user.sees("depot: A rule denied this: git push")
        await user.press("!")
        assert (user.workspace.memories.project.name, user.selected.text) == ("depot", "Never git push")
        await user.press("[")
        deny(depot, "npm publish")
        await user.sees("depot: A rule denied this: npm publish")
        await user.press("escape", "]")
        await user.caught_up()
        assert "A rule denied this" not in user.screen


@pytest.mark.slow
async def test_the_demo_leads_to_no_real_project(sample, depot):
    async with open_board(sample) as user:
        await user.press("0")
        await user.sees("to reflect on")
        assert "depot" not in user.screen
        await user.press("]", "ctrl+f")
        assert (user.workspace.memories.project, "only its sample" in user.toasts) == (sample, True)
