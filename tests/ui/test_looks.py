"""Keys, themes, and snapshots of the screen. LEARNBOARD_UPDATE_SNAPSHOTS=1 rewrites those."""

import os
from pathlib import Path

import pytest
from textual.color import Color
from textual.theme import BUILTIN_THEMES

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.config import user_config_file
from learnboard_tui.ui.keymap import ACTIONS, Keymap
from learnboard_tui.ui.text.themes import THEMES, contrast, tones

SNAPSHOTS = Path(__file__).parent / "snapshots"
UPDATE = os.environ.get("LEARNBOARD_UPDATE_SNAPSHOTS")
COLOURED = [theme for theme in (*THEMES, *BUILTIN_THEMES.values()) if not theme.ansi]


@pytest.mark.parametrize(
    ("name", "size", "keys"),
    [
        ("lessons", (80, 24), ""),
        ("lessons-narrow", (60, 24), ""),
        ("lessons-wide", (140, 32), ""),
        ("form", (80, 24), "e"),
        ("suggestions", (80, 24), "3"),
        ("stats", (80, 24), "4"),
        ("ledger-empty", (80, 24), "6"),
    ],
)
async def test_snapshot(board, file, name, size, keys):
    path = SNAPSHOTS / f"{name}.txt"
    async with board(size) as user:
        await user.press(*keys)
        if UPDATE:
            await user.pilot.pause(0.5)
            path.write_text(user.screen + "\n", encoding="utf-8")
        await user.until(lambda: user.screen + "\n" == path.read_text(encoding="utf-8"))


def test_no_two_actions_share_a_key():
    keys = [key for action in ACTIONS.values() for key in action.keys]
    assert len(keys) == len(set(keys))


def test_bad_remapping_is_named():
    problems = Keymap({"fly": ("x",), "edit": ("ctrl+nope",), "add": ("y",)}).problems
    assert [problem.split(";")[0] for problem in problems] == [
        "[keys] has no action called 'fly'",
        "[keys] edit: 'ctrl+nope' is not the name of a key.",
        "[keys] leaves copy without a key",
    ]


async def test_remapped_keys_work_and_show(board, file):
    write_atomic(user_config_file(), b'[keys]\ndelete = "x"\ndown = ["ctrl+n", "space"]')
    async with board() as user:
        await user.press("d", "j", "ctrl+n", "?")
        await user.sees("x              Delete the entry")
        await user.press("escape", "x")
        await user.sees("Delete lesson 2?")


async def test_a_key_that_does_not_apply_says_so_and_q_quits(board, file):
    async with board() as user:
        await user.press("+")
        await user.sees("does not apply here")
        await user.press("q")
    assert user.board.return_code == 0


@pytest.mark.slow
async def test_a_theme_is_previewed_and_saved_with_comments_kept(board, file):
    write_atomic(user_config_file(), b"# mine\nbackups = 3  # few\n")
    async with board() as user:
        await user.press("t", "down")
        await user.until(lambda: user.board.theme == "learnboard-light")
        await user.press("escape")
        assert user.board.theme == "learnboard"
        await user.press(*"tnord", "enter")
    assert Path(user_config_file()).read_text() == '# mine\nbackups = 3  # few\ntheme = "nord"\n'
    async with board() as user:
        assert user.board.theme == "nord"


@pytest.mark.parametrize("theme", COLOURED, ids=lambda theme: theme.name)
def test_the_selected_row_is_readable_in_every_theme(theme):
    styles = tones(theme, colourless=False)
    cursor = Color.from_rich_color(styles["cursor"].bgcolor)
    for name in ("cursor", "muted", "primary", "good", "warn", "bad", "code"):
        assert contrast(Color.from_rich_color(styles[name].color), cursor) >= 4.5


@pytest.mark.parametrize("theme", ["learnboard", "ansi-dark"])
async def test_no_color_draws_no_colour_and_still_shows_the_cursor(board, file, monkeypatch, theme):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setenv("LEARNBOARD_THEME", theme)
    async with board() as user:
        segments = [segment for strip in user.board.screen._compositor.render_strips() for segment in strip]
        colours = [each for segment in segments for each in (segment.style.color, segment.style.bgcolor)]
        assert all(colour is None or colour.is_default for colour in colours)
        assert any("payment sandbox" in segment.text and segment.style.reverse for segment in segments)
