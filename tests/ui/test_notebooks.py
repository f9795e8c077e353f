from pathlib import Path

import pytest

from learnboard_tui.loop import review
from learnboard_tui.notebook.library import Library
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from learnboard_tui.ui.keymap import PANE
from learnboard_tui.ui.panes.review_text import offers

BOLT = (
    "## 2026-05-01 - Cache the price list\n**Learning:** It is read on each request.\n**Action:** Keep it.\n"
)
DOCUMENT = (
    "---\ntitle: 재고는 잠그고 줄인다\ncategory: database\n---\n\nTwo orders once took the last item.\n"
)


@pytest.fixture
def library(root, file):
    config = 'notebooks = ["docs/solutions", ".jules/*.md"]'
    for name, text in {".jules/bolt.md": BOLT, "docs/solutions/stock.md": DOCUMENT}.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(text, encoding="utf-8")
    (root / ".learnboard").mkdir(exist_ok=True)
    Path(Project.find(root).config_file).write_text(config)
    return Library(Project.find(root))


@pytest.mark.slow
async def test_sources_are_shown_and_filtered_and_each_is_edited_in_its_shape(board, library, root, file):
    main = file.read_bytes()
    async with board((80, 24)) as user:
        await user.sees("Source", "bolt", "main")
        await user.press(*"fsolutions", "enter", "w")
        await user.sees("docs/solutions/stock.md", "title: 재고는")
        await user.press("escape", "escape", *"fbolt", "enter", "e", *"s", "enter")
        assert (root / ".jules/bolt.md").read_text() == BOLT.replace("list", "lists")
        await user.press("a", *"Warm", "enter")
        assert (user.selected.text, user.selected.notebook) == ("Warm", ".jules/bolt")
        await user.press("u", "u")
    assert ((root / ".jules/bolt.md").read_text(), file.read_bytes()) == (BOLT, main)


@pytest.mark.slow
async def test_a_new_lesson_goes_round_the_notebooks_with_all_that_was_typed(board, library):
    async with board((80, 24)) as user:
        await user.press("a", *"짧게 쓴다", "tab", *"style", *["ctrl+n"] * 5)
        await user.sees("New lesson in your own notebook", "짧게 쓴다")
        await user.press("enter")
    made = library.read().lessons[-1]
    assert (made.notebook, made.text, made.category) == ("user", "짧게 쓴다", "style")


@pytest.mark.slow
async def test_one_key_moves_a_lesson_and_its_rule_to_the_user_and_undo_brings_them_back(
    board, library, file
):
    before, rules = file.read_bytes(), Rules(library.project)
    rules.add("No deploys", Trigger("deploy"), lesson="2")
    async with board() as user:
        await user.press(*"/금요일", "enter", "O")
        assert (user.selected.notebook, rules.read().rules[0].scope) == ("user", "user")
        assert "금요일" not in file.read_text(encoding="utf-8")
        await user.sees("◆ 배포는", "your own notebook")
        await user.press("O")
        assert user.selected.notebook == ""
        await user.press("u", "u")
    assert (file.read_bytes(), rules.read().rules[0].scope) == (before, "project")


@pytest.mark.slow
async def test_a_main_file_in_conflict_names_the_remedy_and_leaves_the_others_editable(board, library, file):
    file.write_text("## Lessons\n\n<<<<<<< ours\n- one\n=======\n- two\n>>>>>>> theirs\n")
    async with board((80, 24)) as user:
        await user.press("a")
        assert "learnboard resolve" in user.toasts
        await user.press(*"/price", "enter", "e")
        await user.sees("Edit lesson .jules/bolt")


def test_every_choice_of_a_review_has_a_key():
    choices = tuple(each for each in vars(review).values() if isinstance(each, review.Choice))
    assert (
        {"confirm", "delete", "keep_first"} <= set(offers(review.Item("", "", "", (), choices))) <= set(PANE)
    )
