"""An undo that fails, and the toast that says so."""

from textual.widgets._toast import Toast

from learnboard_tui.project import Project
from tests.ui.driver import NOTEBOOK, open_board


async def test_a_failed_undo_gets_a_second_try(board, file):
    async with board() as user:
        await user.press("d", "y")
        without_it = file.read_bytes()
        file.unlink()
        file.mkdir()
        await user.press("u")
        assert "Could not undo" in user.toasts
        file.rmdir()
        file.write_bytes(without_it)
        await user.press("u")
        assert file.read_text(encoding="utf-8") == NOTEBOOK


async def test_an_undo_that_fails_twice_does_not_bar_the_earlier_ones(board, file):
    async with board() as user:
        await user.press("3", "d", "y", "1", "e", *" twice", "enter")
        edited = file.read_text(encoding="utf-8")
        file.write_text(edited.replace(" twice", " thrice"), encoding="utf-8")
        await user.press("u")
        assert ("Could not undo" in user.toasts, "skipped" in user.toasts) == (True, False)
        await user.press("u")
        assert "so it is skipped" in user.toasts
        await user.press("u")
        assert "Squash migrations" in file.read_text(encoding="utf-8")


async def test_brackets_in_a_toast_stay_text(root, file):
    lesson = "Never print [bold]secrets[/bold] in the checkout logs"
    file.write_text(NOTEBOOK.replace("Freeze the clock in checkout tests", lesson), encoding="utf-8")
    async with open_board(Project(root), notifications=True) as user:
        await user.press("a", *f"{lesson} again", "enter")
        await user.until(lambda: user.board.screen.query(Toast))
        assert lesson in user.board.screen.query_one(Toast).render().plain
