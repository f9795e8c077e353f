import pytest

from learnboard_tui.memory.facts import Facts
from tests.ui.driver import open_board


@pytest.fixture
def facts(project):
    with Facts(project, use_model=False) as store:
        yield store


async def test_a_facts_life_by_keys(board, facts):
    async with board() as user:
        await user.press("5")
        await user.sees("No facts yet")
        await user.press(*"aThe API listens on 8080", "enter")
        first = user.selected
        await user.press("c")
        assert facts.get(first.id).confidence > first.confidence
        await user.press(*"iIt moved", "enter")
        await user.sees("invalidated", "It moved")
        await user.press("c")
        assert facts.get(first.id).status == "active"
        await user.press("n", "backspace", "1", "enter")
        assert (user.selected.text, facts.get(first.id).status) == ("The API listens on 8081", "superseded")
        await user.press("u")
        assert [fact.id for fact in facts.list(status=None)] == [first.id]
        await user.press("d", "y")
        assert not facts.list(status=None)
        await user.press("u")
        await user.sees("History", "remembered", "confirmed")


async def test_another_writers_fact_appears_and_filters(board, facts):
    async with board() as user:
        await user.press("5")
        facts.remember("Prefers tabs", scope="user")
        facts.remember("Orders are kept for five years")
        await user.sees("Prefers tabs", "five years")
        await user.press(*"fscope user", "enter")
        assert [row.text for row in user.rows] == ["Prefers tabs"]


async def test_linking_and_walking_the_tree(board, facts):
    apples, bread, cheese = (
        facts.remember(text).fact for text in ("Apples keep", "Bread rises", "Cheese ages")
    )
    facts.link(bread.id, cheese.id)
    async with board() as user:
        await user.press(*"5/apples", "escape", *"Lbread", "enter", "enter")
        await user.sees("└ related to Bread rises", "  └ related to Cheese ages")
        await user.press("tab", "tab", "j", "enter")
        assert user.selected.id == cheese.id
        await user.press("escape")
        assert user.selected.id == apples.id
        await user.press("g", "d")
        assert not facts.neighbours(apples.id)


async def test_enter_searches_by_meaning(project, facts):
    facts.remember("Invoices are emailed to customers every Monday")
    facts.remember("The staging database runs on PostgreSQL 16")
    async with open_board(project, use_model=True) as user:
        await user.type("5/when do clients receive their bills")
        assert user.rows == []
        await user.press("enter")
        await user.sees("by meaning")
        assert user.rows[0].text.startswith("Invoices")
