import random

import pytest

from learnboard_tui.agents.demo.story import story
from learnboard_tui.ui.keymap import ACTIONS
from tests.ui.driver import NOTEBOOK, open_board

CONFLICTED = NOTEBOOK.replace("| 3 | 2026", "<<<<<<< HEAD\n=======\n>>>>>>> topic\n| 3 | 2026")
HOSTILE = "[/tmp] [b]x [@click=quit]y :smile: \x1b]0;owned\x07 list[int]"


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (b"", "No lessons in LEARNING.md yet"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\xff\xfe", "binary"),
        (NOTEBOOK.encode("utf-16"), "배포는 금요일에"),
        (NOTEBOOK.encode("cp949"), "배포는 금요일에"),
        (NOTEBOOK.encode()[: NOTEBOOK.encode().index("금".encode()) + 1], "Freeze the clock"),
        (CONFLICTED.encode(), "merge markers"),
    ],
    ids=["empty", "binary", "utf-16", "cp949", "half-written", "conflicted"],
)
@pytest.mark.slow
async def test_an_odd_file_works_or_names_its_cause(board, file, content, shown):
    file.write_bytes(content)
    async with board() as user:
        await user.sees(shown)
        await user.press(*"234w1")
        file.write_text(NOTEBOOK.replace("Freeze", "Fixed"))
        await user.sees("Fixed the clock")


@pytest.mark.slow
async def test_a_refused_write_keeps_the_form_and_the_file(board, file):
    async with board() as user:
        await user.press(*"aKeep me")
        file.write_text(CONFLICTED)
        await user.press("enter")
        await user.sees("Keep me", "merge markers")
        await user.until(lambda: user.workspace.memories.snapshot.problem)
        await user.press("escape", "y", "e")
        assert "merge markers" in user.toasts
    assert file.read_text() == CONFLICTED


async def test_a_read_only_file_is_named(board, file):
    file.chmod(0o444)
    async with board() as user:
        await user.press(*"3+")
        assert "read-only" in user.toasts
    assert file.read_text() == NOTEBOOK


async def test_broken_toml_is_named_until_it_is_fixed(board, file, root):
    (config := root / ".learnboard/config.toml").parent.mkdir()
    config.write_text("[keys")
    async with board() as user:
        await user.sees(".learnboard/config.toml is not valid TOML", "Freeze the clock")
        config.write_text('mode = "warn"')
        await user.until(lambda: "TOML" not in user.screen and "warn" in user.screen)


async def test_a_broken_fact_store_is_named_and_the_rest_works(board, file, project):
    from learnboard_tui.memory.facts import Facts

    with Facts(project, use_model=False) as facts:
        facts.remember("The shop opens at nine")
        location = facts.location
    with open(location, "wb") as database:
        database.write(b"not a database" * 100)
    async with board() as user:
        await user.sees("Facts are unavailable")
        await user.press(*"54rb")
        await user.sees("Freeze the clock", "without the facts")


@pytest.mark.slow
async def test_markup_and_escape_sequences_are_text_everywhere(board, file):
    text = NOTEBOOK.replace("The payment sandbox rejects amounts under 100", HOSTILE)
    file.write_text(text.replace("testing", "[/x]").replace("Squash migrations", HOSTILE))
    async with board((130, 40)) as user:
        for keys in ([], ["e"], ["d"], ["y"], ["3"], ["w"], ["b"], ["ctrl+p", *"smile"]):
            await user.press("escape", "1", *keys)
            await user.sees("[/tmp] [b]x [@click=quit]y :smile: ␛]0;owned␇")
            assert "\x1b" not in user.screen
        await user.press("escape", "1", *"fcategory x", "enter")
        await user.sees("[/x] · 1/2 of 3")


async def test_an_edit_keeps_the_control_characters_that_it_shows_as_pictures(board, file):
    file.write_text(NOTEBOOK.replace("under 100", "\x1b[31m"))
    async with board() as user:
        await user.press(*"e!", "enter")
    assert file.read_text() == NOTEBOOK.replace("under 100", "\x1b[31m!")


@pytest.mark.parametrize(("seed", "size"), [(1, (80, 24)), (2, (140, 40)), (3, (24, 8))])
@pytest.mark.slow
async def test_random_keys_while_files_change(sample, seed, size, monkeypatch):
    monkeypatch.setenv("VISUAL", "true")
    chance = random.Random(seed)
    keys = [key for name, action in ACTIONS.items() if name != "quit" for key in action.keys]
    keys += [*["enter", "escape", "y"] * 5, "backspace", "ctrl+s", "한", " "]
    agent = story(sample)
    async with open_board(sample, size) as user:
        notebook = user.workspace.memories.notebook.path
        for _ in range(40):
            await user.press(*chance.choices(keys, k=10))
            next(agent, None)
            with open(notebook, "a") as handle:
                handle.write(
                    chance.choice(["| 90 | 2026-06-01 | x | Late row | low | 1 |\n", "| half", "\n"])
                )
        assert user.board.is_running
    assert not user.board.return_code
