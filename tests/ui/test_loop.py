from pathlib import Path

import pytest

from learnboard_tui.agents.demo.story import story
from learnboard_tui.loop.briefing import build_briefing
from tests.ui.driver import open_board

WIDE = (150, 44)


@pytest.mark.slow
async def test_the_demo_goes_from_a_wall_to_a_guideline(sample):
    list(story(sample))
    async with open_board(sample, WIDE) as user:
        await user.sees("Add a line to CHANGELOG.md")
        await user.press("r", *"/door_for", "enter")
        assert "door_for" in user.selected.sides[0].text
        await user.press(*"Ab")
        await user.sees("of 6,000 characters")
        await user.press("y")
        guidelines = user.board.clipboard.split("Guidelines")[1].split("\n\n")[0]
        assert "door_for" in guidelines
        assert user.board.clipboard == build_briefing(sample).text


@pytest.mark.slow
async def test_evidence_and_the_cut_show_on_lessons(sample):
    Path(sample.config_file).write_text("brief_budget = 2000")
    sample.reload_settings()
    async with open_board(sample, WIDE) as user:
        await user.press("G")
        await user.sees("On this machine, 12 sessions", "11 of 12", "Used in", "association")
        await user.press(*"/gloved")
        await user.sees("▾ Gloved", "below the cut")


async def test_review_settles_with_one_key_and_undoes(sample):
    async with open_board(sample, WIDE) as user:
        await user.press("r")
        before = [row.key for row in user.rows]
        assert any("5432" in line and "5433" in line for line in user.screen.split("\n"))
        await user.press(">")
        assert [hit.fact.text[-4:] for hit in user.workspace.memories.facts.search("staging port").hits] == [
            "5433"
        ]
        await user.press("<")
        assert "will fail around midnight" not in user.workspace.memories.snapshot.text
        await user.press("c")
        assert {row.kind for row in user.rows} == {"suggestion"}
        await user.press(*"uuu")
        assert [row.key for row in user.rows] == before


@pytest.mark.parametrize(
    ("query", "pane", "shown"),
    [
        ("gloved fingers", "lessons", "Lesson 13"),
        ("QR로", "suggestions", "Suggestion 5"),
        ("sqlalchemy", "tools", "Only the 2.0 query style"),
        ("9600 baud", "facts", "RS-485"),
        ("smallest_door", "ledger", "lockers/sizes.py: smallest_door"),
        ("preview briefing", "briefing", "What the agent is told"),
    ],
)
@pytest.mark.slow
async def test_the_palette_reaches_every_memory_and_action(sample, query, pane, shown):
    async with open_board(sample, WIDE) as user:
        await user.press("ctrl+p", *query, "enter")
        assert user.workspace.pane_name == pane
        await user.sees(shown)
