"""The demo's story, played without its pauses."""

from pathlib import Path

import pytest

from learnboard_tui.agents.demo.scratch import copy_sample
from learnboard_tui.agents.demo.story import story
from learnboard_tui.basics.hook_faults import read_faults
from learnboard_tui.basics.registry import known_projects
from learnboard_tui.loop.decisions.proposals import REJECT, proposal_items
from learnboard_tui.loop.settling import settle
from learnboard_tui.notebook.library import Library
from learnboard_tui.sessions.records import FAILED
from learnboard_tui.sessions.state import asking
from learnboard_tui.sessions.store import Sessions
from tests.ui.driver import open_board

pytestmark = pytest.mark.slow


def waiting(project):
    return list(proposal_items(project, Library(project).read()))


def commits(project):
    sessions = Sessions(project, verdicts=True)
    sessions.refresh()
    return [step for step in sessions.steps(sessions.get("demo")) if step.text.startswith("git commit")]


def test_what_was_said_before_holds_the_next_agents_commit(tmp_path, home):
    before = set(home.rglob("*"))
    project = copy_sample(tmp_path / "demo")
    assert sum(story(project)) < 30
    held, made = commits(project)
    assert "Add a line to CHANGELOG.md" in held.error
    assert (made.error, made.exit_code) == ("", 0)
    assert "full-width" in Path(project.root, "CHANGELOG.md").read_text()
    assert [len(item.sides[0].quotes) for item in waiting(project)] == [3, 2]
    sessions = Sessions(project)
    assert [ask.session for ask in asking(project)] == ["asks"]
    assert (sessions.get("demo").state, sessions.get("stopped").outcome) == ("working", FAILED)
    assert not read_faults(project)
    assert set(home.rglob("*")) == before


async def test_now_shows_the_demos_agents_and_lists_no_project_for_the_user(tmp_path):
    project = copy_sample(tmp_path / "demo")
    list(story(project))
    async with open_board(project, (160, 45)) as user:
        await user.press("0")
        await user.sees("? asking", "working", "Show the late fee", "tokens")
    assert known_projects() == []


def test_a_proposal_that_the_watcher_rejects_holds_nothing(tmp_path):
    project = copy_sample(tmp_path / "demo")
    steps = story(project)
    while not waiting(project):
        next(steps)
    settle(project, waiting(project)[0], REJECT)
    list(steps)
    assert [step.error for step in commits(project)] == [""]
