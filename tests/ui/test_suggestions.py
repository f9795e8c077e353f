"""Reflecting from the board, and settling what comes of it."""

import json
import os
import shutil
import sys
import time

import pytest

from learnboard_tui.learn.reflect import reading
from tests.reflect.conftest import proposal, propose, said
from tests.sessions.transcripts import START, Claude
from tests.ui.driver import NOTEBOOK

__all__ = ["proposal", "propose", "said"]
pytestmark = pytest.mark.slow

NO_PUSH = {"text": "Never push to main", "quotes": [{"session": "cccccccc-3", "text": "Do not push to main"}]}


@pytest.fixture
def proposed(file, said, propose, proposal):
    propose(proposal, NO_PUSH)


def lessons(user):
    return {each.text: each.notebook for each in user.workspace.memories.snapshot.lessons[3:]}


async def test_a_proposal_shows_its_quotes_and_each_key_settles_and_undoes(board, file, proposed, proposal):
    async with board((80, 24)) as user:
        await user.press("r")
        day = time.strftime("%Y-%m-%d", time.localtime(START + 7 * 86400))
        await user.sees("3 sessions", f"{day}  “forgot the changelog”", "○ pending")
        await user.sees("A accept  e edit  X reject  O all projects  Y accept all")
        before = [row.key for row in user.rows]
        for keys, made in [
            ("AX", {proposal["text"]: ""}),
            ("XO", {NO_PUSH["text"]: "user"}),
            (["X", "e", *" [ever]", "enter"], {"Never push to main [ever]": ""}),
            ("Y", {proposal["text"]: "", NO_PUSH["text"]: ""}),
        ]:
            await user.press("g", *keys)
            assert (lessons(user), [row.key for row in user.rows]) == (made, before[2:])
            await user.press(*"uu")
            assert (lessons(user), [row.key for row in user.rows]) == ({}, before)
    assert file.read_text(encoding="utf-8") == NOTEBOOK


async def test_accepting_all_takes_only_what_a_search_lists(board, proposed):
    async with board() as user:
        await user.press(*"r/push", "enter", "Y")
        assert list(lessons(user)) == [NO_PUSH["text"]]


@pytest.mark.parametrize("accept", "AO")
async def test_a_lessons_quote_leads_to_its_session(board, proposed, accept):
    async with board() as user:
        await user.press("r", accept, "1", "g")
        await user.sees("In your words", "변경 기록도 꼭 적어줘")
        await user.press("o", *"forgot", "enter")
        await user.sees("you forgot the changelog again")
        assert user.workspace.pane_name == "timeline"


async def test_quotes_show_when_the_board_opened_on_another_tab(board, proposed):
    async with board() as user:
        await user.press(*"rA")
    async with board() as user:
        await user.press("1")
        await user.sees("In your words")


async def test_a_lesson_said_again_is_marked_and_offered_its_moment(board, home, root, proposed, propose):
    async with board() as user:
        await user.press(*"rA1g")
        Claude(home, root, "dddddddd-4", time.time() + 60).prompt("the changelog, please")
        quotes = [{"session": "dddddddd-4", "text": "the changelog, please"}]
        propose({"text": "Changelog", "lesson": "4", "quotes": quotes})
        await user.sees("↻ Add a changelog", "You had to say this again")
        await user.press("r", "A", *"push", "enter")
        (rule,) = user.workspace.memories.rules_in_force
        assert (rule.lesson, rule.trigger.at) == ("4", "push")
        await user.press("1")
        await user.until(lambda: "↻" not in user.screen)


@pytest.mark.skipif(os.name == "nt", reason="The stand-in for a client is a script.")
async def test_a_reflection_is_offered_and_starts_only_once_agreed(
    board, file, said, proposal, tmp_path, monkeypatch
):
    monkeypatch.setattr(reading, "ENOUGH_PROMPTS", 6)
    client, started = tmp_path / "bin/claude", tmp_path / "started"
    client.parent.mkdir()
    client.write_text(
        f"#!{sys.executable}\nimport subprocess, sys\nopen({str(started)!r}, 'w').write(sys.argv[1])\n"
        "command = [sys.executable, '-m', 'learnboard_tui', 'reflect']\nsubprocess.run(command)\n"
        f"subprocess.run([*command, 'propose'], input={json.dumps([proposal])!r}, text=True)\n"
    )
    client.chmod(0o755)
    client.with_name("git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(client.parent))
    async with board((120, 30)) as user:
        await user.press("5")
        await user.sees("^r reflect  6 new prompts")
        await user.press("ctrl+r", "enter")
        await user.sees("Claude Code will read 6 prompts in 3 sessions", "provider")
        await user.press("escape")
        assert not started.exists()
        await user.press("ctrl+r", "y")
        assert "learnboard reflect" in started.read_text()
        assert (user.workspace.pane_name, user.selected.sides[0].text) == ("suggestions", proposal["text"])
        assert "^r reflect" not in user.screen
        client.unlink()
        await user.press("ctrl+r")
        assert "No client is on your PATH" in user.toasts
