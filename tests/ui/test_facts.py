import socket

import pytest

from tests.ui.driver import open_board


async def test_a_facts_life_by_keys(board, facts):
    async with board() as user:
        await user.press("5")
        await user.sees("No facts yet")
        await user.press(*"aThe API listens on 8080", "enter")
        first = user.selected
        await user.press("c")
        assert user.selected.confidence > first.confidence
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


@pytest.mark.slow
async def test_another_writers_fact_appears_and_filters(board, facts):
    async with board() as user:
        await user.press("5")
        facts.remember("Prefers tabs", scope="user")
        facts.remember("Orders are kept for five years")
        await user.sees("Prefers tabs", "five years")
        await user.press(*"fscope user", "enter")
        assert [row.text for row in user.rows] == ["Prefers tabs"]


@pytest.mark.slow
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


async def test_a_wide_board_labels_a_fact_and_shows_its_neighbours_under_it(board, facts):
    apples, bread = (facts.remember(text).fact for text in ("Apples keep", "Bread rises"))
    facts.link(apples.id, bread.id)
    async with board((160, 45)) as user:
        await user.press("5")
        await user.sees("Scope       project", "└ related to")
        await user.until(lambda: "Neighbours" in "".join(user.screen.split("\n")[:18]))


async def test_enter_searches_by_meaning(project, facts):
    facts.remember("Invoices are emailed to customers every Monday")
    facts.remember("The staging database runs on PostgreSQL 16")
    async with open_board(project, use_model=True) as user:
        await user.type("5/when do clients receive their bills")
        await user.sees("No fact has those words", "enter searches by meaning")
        await user.press("enter")
        await user.sees("by meaning.")
        assert user.rows[0].text.startswith("Invoices")


@pytest.mark.slow
async def test_a_server_that_is_unavailable_is_named_and_the_notebook_works(board, file, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "LEARNBOARD_DATABASE_URL", f"postgresql://127.0.0.1:{unheard.getsockname()[1]}/team"
        )
        async with board() as user:
            await user.sees("Facts are unavailable", "PostgreSQL")
            await user.press(*"54r3+")
    assert "| pending | +4 |" in file.read_text()
