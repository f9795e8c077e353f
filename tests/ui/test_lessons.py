import pytest
from textual import events

from tests.ui.driver import NOTEBOOK


async def test_the_newest_is_first_and_shown_whole(board, file):
    long = "word " * 40 + "the very end"
    file.write_text(NOTEBOOK.replace("The payment sandbox rejects amounts under 100", long))
    async with board((80, 24)) as user:
        assert user.ids == ["3", "2", "1"]
        await user.sees("very end", "low · testing · 9 sessions in the file · 2026-04-01")


@pytest.mark.slow
async def test_looking_writes_nothing_into_the_project(board, file, root):
    async with board() as user:
        await user.press(*"23456rbw1")
    assert sorted(path.name for path in root.iterdir()) == [".git", "LEARNING.md"]


async def test_moving_with_arrows_letters_and_a_korean_input_method(board, file):
    async with board() as user:
        for key, selected in zip(["j", "down", "k", "g", "G", "ㅏ"], "212312", strict=True):
            await user.press(key)
            assert user.selected.id == selected


@pytest.mark.parametrize(("query", "found"), [("chekout freeze", "1"), ("금용", "2"), ("sandb", "3")])
async def test_search_as_you_type(board, file, query, found):
    async with board() as user:
        await user.type("/" + query)
        assert user.ids == [found]
        await user.press("enter", "escape")
        assert (user.ids, user.selected.id) == (["3", "2", "1"], found)


async def test_a_match_is_highlighted(board, file):
    async with board() as user:
        await user.type("/clcok")
        row = user.workspace.pane.table.render_line(1)
        assert [segment.text for segment in row if segment.style.underline] == ["clock"]


async def test_letters_typed_into_the_search_are_not_commands(board, file):
    async with board() as user:
        await user.type("/qd")
        await user.sees("Nothing matches")


async def test_filters_combine_and_escape_clears_them(board, file):
    async with board() as user:
        await user.press(*"ftesting", "enter")
        assert user.ids == ["3", "1"]
        await user.press(*"fhigh", "enter")
        assert user.ids == ["1"]
        await user.sees("testing · high · 1/1 of 3")
        await user.press("escape")
        assert len(user.ids) == 3


async def test_sorting_and_reversing(board, file):
    async with board() as user:
        await user.press(*"sconf", "enter")
        assert user.ids == ["2", "1", "3"]
        await user.press("s", "enter")
        assert user.ids == ["3", "1", "2"]


async def test_add_then_undo(board, file):
    async with board() as user:
        await user.press(*"a가격은 a|b 로 나눈다", "enter")
        assert (user.selected.id, user.selected.text) == ("4", "가격은 a|b 로 나눈다")
        await user.sees("Added lesson 4")
        await user.press("u")
        assert file.read_text() == NOTEBOOK
        await user.press("u")
        await user.sees("nothing to undo")


@pytest.mark.slow
async def test_a_near_duplicate_is_added_and_pointed_out(board, file):
    async with board() as user:
        await user.press(*"aFreeze the clock in the checkout tests", "enter")
        assert len(user.ids) == 4
        assert "Much like lesson 1" in user.toasts


async def test_editing_changes_only_those_fields(board, file):
    async with board() as user:
        await user.press("e", "backspace", *"1 won", "tab", "tab", "tab", "down", "enter")
        assert file.read_text() == NOTEBOOK.replace("under 100 | low", "under 101 won | medium")


async def test_a_paste_keeps_all_its_lines(board, file):
    async with board() as user:
        await user.press("a")
        user.board.post_message(events.Paste("first line\r\nsecond line"))
        await user.press("enter")
        assert "first line" in user.selected.text
        assert "second line" in user.selected.text


async def test_deleting_needs_another_key_and_can_be_undone(board, file):
    async with board() as user:
        await user.press("d", "d", "enter", "escape")
        assert file.read_text() == NOTEBOOK
        await user.press("d", "y")
        assert "sandbox" not in file.read_text()
        await user.press("u")
        assert file.read_text() == NOTEBOOK


async def test_typed_text_is_not_lost_to_escape_or_a_refusal(board, file):
    secret = "ghp" + "_" + "a1B2c3" * 6
    async with board() as user:
        await user.press(*f"ause {secret}", "enter")
        await user.sees("GitHub token")
        await user.press("escape", "escape")
        assert secret in user.board.unsaved_text()
        await user.press("escape", "y")
        assert user.board.unsaved_text() == ""
    assert file.read_text() == NOTEBOOK


@pytest.mark.slow
async def test_a_conflict_shows_both_versions_and_keeps_the_typing(board, file):
    async with board() as user:
        await user.press(*"e won")
        file.write_text(NOTEBOOK.replace("100 | low", "50 | high"))
        await user.press("enter")
        await user.sees("changed meanwhile", "100 | low", "50 | high", "under 100 won")
        await user.press("enter")
        assert "under 100 won | high" in file.read_text()


@pytest.mark.slow
async def test_an_entry_deleted_during_its_edit_can_be_added_again(board, file):
    async with board() as user:
        await user.press(*"e won")
        file.write_text("".join(line for line in NOTEBOOK.splitlines(True) if "sandbox" not in line))
        await user.press("enter")
        await user.sees("add yours as new")
        await user.press("enter")
        assert "under 100 won" in file.read_text()


async def test_the_users_editor(board, file, editor):
    editor("path.write_text(path.read_text().replace('100', '200'))")
    async with board() as user:
        await user.press("E")
        assert file.read_text() == NOTEBOOK.replace("under 100", "under 200")


async def test_what_a_failing_editor_left_waits_in_a_form(board, file, editor):
    editor("path.write_text(path.read_text().replace('100', '200')); sys.exit(3)")
    async with board() as user:
        await user.press("E")
        await user.sees("exited with 3", "200")
        assert file.read_text() == NOTEBOOK
        await user.press("ctrl+s")
        assert "under 200" in file.read_text()


async def test_a_missing_editor_is_named(board, file, monkeypatch):
    monkeypatch.setenv("VISUAL", "no-such-editor[x] --wait")
    async with board() as user:
        await user.press("E")
        assert "'no-such-editor[x]' was not found" in user.toasts


async def test_requests_and_observations_are_views_where_the_file_has_them(board, file):
    extra = "\n## AI Observations\n\n| Date | Observation | Practical implication |\n|---|---|---|\n"
    file.write_text(NOTEBOOK + extra + "| 2026-05-01 | Reviews are slow | Keep changes small |\n")
    async with board() as user:
        await user.sees("Lessons · Observations")
        await user.press("v")
        await user.sees("Practical implication", "Keep changes small")
        await user.press(*"e!", "enter")
        assert "| Reviews are slow! | Keep changes small |" in file.read_text()


async def test_the_whole_file(board, file):
    async with board() as user:
        await user.press("w")
        await user.sees("3  Notes that no edit may touch.")
        await user.press("escape")
        assert user.workspace.pane_name == "lessons"


async def test_copy(board, file):
    async with board() as user:
        await user.press("j", "y")
        assert user.board.clipboard == "배포는 금요일에 하지 않는다"


async def test_the_mouse(board, file):
    async with board() as user:
        await user.click("Freeze the clock")
        assert user.selected.id == "1"
        await user.click("Sess ")
        assert user.ids == ["3", "1", "2"]
        await user.click("Suggestions")
        await user.click("up")
        assert "| pending | +4 |" in file.read_text()


@pytest.mark.parametrize("width", range(76, 82))
@pytest.mark.slow
async def test_no_letter_is_lost_where_the_details_wrap(board, file, width):
    text = "Run it against a copy of production before you deploy it to a 10 or so users, <br> then check"
    file.write_text(
        NOTEBOOK.replace("The payment sandbox rejects amounts under 100", text.replace("<", "\\<"))
    )
    async with board((width, 24)) as user:
        details = user.screen.partition("Lesson 3")[2]
        assert text in " ".join(details.replace("│", " ").split())


@pytest.mark.parametrize("stray", ["\\nsecond line", " second line"])
async def test_text_typed_outside_a_rows_cells_waits_in_a_form(board, file, editor, stray):
    editor(f"path.write_text(path.read_text().rstrip() + '{stray}')")
    async with board() as user:
        await user.press("E")
        await user.sees("outside the row's cells", "second line")
    assert file.read_text() == NOTEBOOK


async def test_a_value_that_cannot_be_understood_is_kept_and_pointed_out(board, file):
    async with board() as user:
        await user.press("e", "tab", "ctrl+u", *"soon", "enter")
        await user.sees("its date cannot be understood")
    assert file.read_text() == NOTEBOOK.replace("2026-04-01", "soon")


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
@pytest.mark.slow
async def test_long_lessons_wrap_and_every_one_can_be_reached(board, root, size):
    words = ["short", "긴 문장은 낱말 사이에서 줄을 바꾼다 " * 5, "a lesson that goes on " * 5]
    lines = [f"- n{number}n {words[number % 3]}end" for number in range(40)]
    (root / "LEARNING.md").write_text("## Lessons\n\n" + "\n".join(lines), encoding="utf-8")
    async with board(size) as user:
        for keys in (["G"], ["pageup", "k"], ["g"], ["pagedown", "j", "j"]):
            await user.press(*keys)
            marked = [line for line in user.screen.split("\n") if line.startswith("│▌")]
            assert user.selected.text.split()[0] in marked[0]
            assert (len(marked) > 1) == ("short" not in user.selected.text)
        await user.press("g")
        await user.click("n37n")
        assert user.selected.text.startswith("n37n")
