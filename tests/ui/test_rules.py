from pathlib import Path

import pytest

from learnboard_tui.agents.demo.agent import ScriptedAgent
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from tests.ui.driver import open_board

WIDE = (160, 45)


@pytest.mark.slow
async def test_a_lesson_is_enforced_with_its_trigger_prefilled_and_tried_as_typed(sample):
    Notebook(sample).add("lesson", {"text": "Never run `git push --force` here"})
    async with open_board(sample, (80, 24)) as user:
        await user.press(*"/force", "enter", "R")
        await user.sees("would not have fired in 12 past sessions")
        await user.press(*["backspace"] * len(" --force"))
        await user.sees("would have fired 2 times in 1 session", "git push origin main")
        await user.press(*["tab"] * 6, "down", "enter")
        made = Rules(sample).read().rules[-1]
        assert (made.trigger, made.deny, made.lesson) == (Trigger("git push"), True, "35")
        await user.sees("■ Never run", "A rule denies git push")
        await user.press("u")
        assert len(Rules(sample).read().rules) == 2


async def test_the_form_takes_a_moment_with_its_checks_and_files(sample):
    async with open_board(sample, (80, 24)) as user:
        await user.press("9", "a", *"Test it", "tab", "tab", *"push", "tab", *"pytest || tox", "tab", *"*.py")
        await user.sees("It would", "Tell the agent")
        await user.press("enter")
        made = Rules(sample).read().rules[-1]
        assert made.trigger == Trigger(at="push", requires=["pytest", "tox"], edited="*.py")


async def test_a_rule_shows_its_firings_and_is_edited_and_removed_with_undo(sample):
    async with open_board(sample, WIDE) as user:
        await user.press("9", "j")
        await user.sees("1 reminded · 1 went ahead anyway", "✗ went ahead git push origin main")
        await user.press("e", *" | cat", "enter")
        await user.sees("It can never match")
        await user.press(*["backspace"] * 6, *" origin", "enter", "d", "y")
        assert len(user.rows) == 1
        await user.press("u", "G")
        assert user.selected.trigger.command == "git push origin"
        await user.press("o", "enter")
        assert user.workspace.pane.steps[user.selected].text == "git push origin main"


@pytest.mark.slow
async def test_a_broken_rules_file_is_named_and_stops_nothing(sample):
    async with open_board(sample) as user:
        Path(sample.state_dir, "rules.toml").write_text("[[rule]\n")
        await user.sees("rules.toml", "Verify a webhook")


@pytest.mark.slow
async def test_a_pitfall_is_dismissed_or_made_a_lesson_and_undone(sample):
    async with open_board(sample, WIDE) as user:
        await user.press("8")
        await user.sees("pytest: command not found", "Sightings", "The kiosk crashes")
        await user.press("X")
        assert user.rows == []
        await user.press("v", "c")
        await user.click("Pitfalls ·")
        await user.press("p", "enter")
        assert (user.rows, "pytest" in user.workspace.memories.snapshot.lessons[-1].text) == ([], True)
        await user.press("u")
        assert (len(user.rows), len(user.workspace.memories.snapshot.lessons)) == (1, 34)


@pytest.mark.slow
async def test_a_proposed_rule_is_tried_accepted_and_denies_the_next_agent(sample):
    Rules(sample).propose("There is no lint script", Trigger("npm run lint"), "a pitfall")
    async with open_board(sample, WIDE) as user:
        await user.press(*"r/lint", "enter")
        await user.sees("would have fired 1 time in 1 session")
        await user.press("D")
        assert not ScriptedAgent(sample, "next").pretend("lint")
        await user.sees("a rule denied npm run lint", "A rule denied this")
        await user.press("!")
        assert user.selected.trigger == Trigger("npm run lint")


@pytest.mark.slow
async def test_rules_are_proposed_from_instructions_and_a_broken_file_opens(board, root, editor):
    (root / "CLAUDE.md").write_text("- Never run `git push --force`.\n")
    editor("path.write_text('')")
    async with board() as user:
        await user.press("9", "S")
        await user.sees("1 new rule to review")
        await user.press("r", "e", *" origin", *["tab"] * 6, "down", "enter")
        assert user.rows == []
        await user.press("9")
        assert (user.selected.trigger, user.selected.deny) == (Trigger("git push --force origin"), True)
        (root / ".learnboard/rules.toml").write_text("[[rule]\n")
        await user.sees("rules.toml is not in use", "git push --force origin")
        await user.press("E")
        await user.sees("No rules yet")
