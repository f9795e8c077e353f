import os
import shutil

import pytest

from learnboard_tui.ui.panes import listing
from tests.ui.driver import NOTEBOOK

ROW = "| 9 | 2026-06-01 | cache | Warm the price cache after a restart | low | 1 |\n"
WITH_ROW = NOTEBOOK.replace("| low | 9 |\n", "| low | 9 |\n" + ROW)


def append(file):
    with file.open("a") as handle:
        handle.write(ROW)


def rename(file):
    file.with_suffix(".new").write_text(WITH_ROW)
    os.replace(file.with_suffix(".new"), file)


def recreate(file):
    file.unlink()
    file.write_text(WITH_ROW)


def many(count):
    rows = "".join(f"| {n} | 2026-01-01 | c{n % 2} | Lesson number {n} | low | 1 |\n" for n in range(count))
    return NOTEBOOK[: NOTEBOOK.index("| 1 | 2026")] + rows


@pytest.mark.parametrize("write", [append, rename, recreate])
@pytest.mark.slow
async def test_an_agents_write_shows_every_time(board, file, write):
    async with board() as user:
        for _ in range(2):
            write(file)
            await user.sees("Warm the price cache")
            file.write_text(NOTEBOOK)
            await user.until(lambda: "Warm" not in user.screen)


async def test_a_changed_row_is_marked_briefly(board, file, monkeypatch):
    monkeypatch.setattr(listing, "MARK_SECONDS", 1)
    async with board() as user:
        rename(file)
        await user.until(lambda: set(user.workspace.pane.table.marked) == {"lesson:9"})
        await user.until(lambda: not user.workspace.pane.table.marked)


async def test_a_change_out_of_sight_dots_its_tab(board, file):
    async with board() as user:
        file.write_text(NOTEBOOK.replace("+3", "+4"))
        await user.sees("Suggestions•")
        await user.press("3", "1")
        assert "•" not in user.screen.split("\n")[0]


@pytest.mark.slow
async def test_selection_scroll_filter_and_search_survive(board, file):
    file.write_text(many(200))
    async with board() as user:
        await user.press(*"fc1", "enter", *"/number", "enter", "pagedown", "pagedown", "k", "k")
        table = user.workspace.pane.table
        before = user.selected.id, table.cursor - table.scroll_y
        file.write_text(many(210))
        await user.until(lambda: len(user.rows) == 105)
        await user.settle()
        assert (user.selected.id, table.cursor - table.scroll_y) == before
        assert table.scroll_y > 0


async def test_an_open_form_survives_and_both_writes_land(board, file):
    async with board() as user:
        await user.press(*"e won")
        rename(file)
        await user.until(lambda: len(user.rows) == 4)
        await user.press("enter")
        assert file.read_text() == WITH_ROW.replace("under 100", "under 100 won")


async def test_a_notebook_that_appears_later_in_a_new_folder(board, root):
    async with board() as user:
        await user.sees("There is no LEARNING.md here yet")
        for text in ("Quote every path", "Pin the compiler"):
            shutil.rmtree(root / "tasks", ignore_errors=True)
            (root / "tasks").mkdir()
            (root / "tasks/lessons.md").write_text(f"# Lessons\n\n- {text}\n")
            await user.sees(text)


async def test_a_linked_notebook(board, root, tmp_path):
    (target := tmp_path / "shared.md").write_text(NOTEBOOK)
    (root / "LEARNING.md").symlink_to(target)
    async with board() as user:
        rename(target)
        await user.sees("Warm the price cache")
