"""What shows from every tab, and what the board remembers."""

import os
import subprocess
import sys
import textwrap

import pytest

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.config import user_config_file
from learnboard_tui.loop.decisions.review_count import count_again, last_tally
from learnboard_tui.ui.live import review_counter
from learnboard_tui.ui.state.attention import Bookmark, bookmark_file, read_bookmark, write_bookmark
from learnboard_tui.ui.window import alert_codes
from tests.ui.driver import NOTEBOOK, open_board
from tests.ui.test_projects import deny, session

TWIN = "| 4 | 2026-05-02 | testing | Freeze the clock in the checkout tests | high | 1 |\n"
WITH_TWIN = NOTEBOOK.replace("| low | 9 |\n", "| low | 9 |\n" + TWIN)


@pytest.mark.slow
async def test_a_denial_stays_until_it_is_seen_even_over_a_restart(board, root, file):
    deny(root, "make ancient")
    async with board() as user:
        assert "A rule denied this" not in user.screen
        deny(root, "git push")
        await user.sees("A rule denied this: git push")
        await user.press("j", "3", "/", "escape", "b", "escape")
        assert "A rule denied this: git push" in user.screen
    deny(root, "npm publish")
    async with board() as user:
        await user.sees("A rule denied this: npm publish", "+1 more")
        await user.press("!")
        assert user.selected.text == "Never npm publish"
        await user.sees("A rule denied this: git push")
        await user.press("escape")
        assert "A rule denied this" not in user.screen
    async with board() as user:
        assert "A rule denied this" not in user.screen


@pytest.mark.slow
async def test_the_bell_rings_once_for_a_denial_and_only_if_asked_for(board, root, file):
    async with board() as user:
        written = []
        user.board._driver.write = written.append
        deny(root, "git push")
        await user.sees("A rule denied this: git push")
        write_atomic(user_config_file(), b'alert = "bell"')
        await user.until(lambda: user.workspace.memories.project.settings.alert == "bell")
        deny(root, "npm publish")
        await user.sees("+1 more")
        assert written == ["\a"]


@pytest.mark.parametrize(
    ("environment", "codes"),
    [
        ({}, "\x1b]777;notify;learnboard: No;a, ␇b\x1b\\"),
        ({"TERM": "xterm-kitty"}, "\x1b]99;;learnboard: No: a, ␇b\x1b\\"),
        (
            {"LC_TERMINAL": "iTerm2", "TMUX": "x"},
            "\x1bPtmux;\x1b\x1b]9;learnboard: No: a, ␇b\x1b\x1b\\\x1b\\",
        ),
    ],
)
def test_a_notification_suits_the_terminal_and_its_text_stays_text(environment, codes):
    assert alert_codes("notify", "No", "a;\n\ab", environment) == codes
    assert alert_codes("both", "No", "a;\n\ab", environment) == "\a" + codes


@pytest.mark.slow
async def test_what_waits_for_review_is_counted_on_every_tab(project, file, monkeypatch):
    monkeypatch.setattr(review_counter, "REST_FOR_WORK", 0)
    async with open_board(project, (80, 24), counts_review=True) as user:
        await user.press("6")
        file.write_text(WITH_TWIN, encoding="utf-8")
        await user.sees("r review  1")
        await user.press("7")
        assert "r review  1" in user.screen
        await user.press("r", "B", "7")
        assert "r review  1" not in user.screen


def test_a_count_holds_until_its_sources_change(project, file):
    file.write_text(WITH_TWIN, encoding="utf-8")
    tally = count_again(project)
    assert (tally.items, last_tally(project), tally.holds(), tally.holds("other facts")) == (
        1,
        tally,
        True,
        False,
    )
    file.write_text(NOTEBOOK, encoding="utf-8")
    assert not tally.holds()


@pytest.mark.slow
async def test_eight_tabs_fit_and_lessons_has_pitfalls_and_rules_as_views(board, file):
    async with board((80, 24)) as user:

        async def visited(keys):
            names = []
            for key in keys:
                await user.press(key)
                names.append(user.workspace.pane_name)
            return " ".join(names)

        assert "⁰Now ¹Lessons ²Tools ³Suggestions ⁴Stats ⁵Facts ⁶Ledger ⁷Sessions" in user.screen
        assert await visited("vvvv98") == "pitfalls pitfalls rules lessons rules pitfalls"
        assert await visited("lhhhll") == "tools lessons projects sessions projects lessons"
        await user.click("Rules ─")
        assert (user.workspace.pane_name, user.workspace.open_tab) == ("rules", "lessons")


@pytest.mark.slow
async def test_a_dot_lights_only_where_rows_changed(board, root, file):
    deny(root, "git push")
    async with board() as user:
        await user.press("4")
        file.write_text(NOTEBOOK.replace("no edit", "nothing"), encoding="utf-8")
        for path in filter(os.path.isfile, user.workspace.memories.rules.watched_files()):
            os.utime(path, (1e9, 1e9))
        await user.workspace.update("notebook", "rules", "ledger", "sessions", "facts")
        assert "•" not in user.screen.split("\n")[0]
        deny(root, "npm publish")
        await user.sees("Lessons•")
        await user.press("1")
        await user.sees("Rules•")
        await user.press("9", "4")
        assert "•" not in user.screen.split("\n")[0]


async def test_without_git_the_notebook_is_still_followed(board, file, monkeypatch):
    monkeypatch.setenv("PATH", "")
    async with board() as user:
        file.write_text(NOTEBOOK.replace("payment", "billing"), encoding="utf-8")
        await user.sees("The billing sandbox", "install git")


async def test_the_board_reopens_on_the_last_tab(board, file):
    async with board() as user:
        await user.press("3", "b")
    async with board() as user:
        assert (user.workspace.pane_name, len(user.rows)) == ("suggestions", 2)


@pytest.mark.parametrize("tab", ["stats", "facts", "ledger", "sessions", "pitfalls", "rules"])
@pytest.mark.slow
async def test_any_tab_can_be_the_first(sample, tab):
    write_bookmark(sample, Bookmark(tab, 2e9))
    async with open_board(sample) as user:
        assert (user.workspace.pane_name, "Reading…" in user.screen, user.toasts) == (tab, False, "")


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff", b'{"v":1,"tab":"x"}', b'{"v":2,"tab":"a","seen_until":1}']
)
def test_a_damaged_bookmark_is_passed_over(project, content):
    write_atomic(bookmark_file(project), content)
    assert read_bookmark(project) is None


async def test_nobody_who_has_sessions_is_told_to_start_an_agent(board, root, home, cli):
    cli("config", "set", "accept_at", "4")
    session(root, home)
    async with board() as user:
        await user.sees("learnboard doctor checks")
        assert user.screen.lower().count("no hook") == 1
        assert "Start your agent" not in user.screen


@pytest.mark.slow
def test_what_the_launch_leaves_out_of_textual_can_still_be_imported():
    code = """
        import sys
        from learnboard_tui.ui.system.lean_import import import_textual
        import_textual()
        import learnboard_tui.ui.app, learnboard_tui.ui.panes.lessons, learnboard_tui.ui.panes.now
        assert not {"ssl", "textual.command", "textual.types", "textual.widgets._input"} & set(sys.modules)
        import ssl
        from textual import app
        assert app.CommandPalette.is_open.__module__ == "textual.command"
        from textual.types import DirEntry
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(code)], check=True)
