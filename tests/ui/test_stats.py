import os
import sys
import time
from pathlib import Path

import pytest

from learnboard_tui.agents.demo.story import story
from learnboard_tui.learn.reflect.store import Instructions
from learnboard_tui.loop.stats import collect_stats
from learnboard_tui.project import Project
from learnboard_tui.sessions import told
from learnboard_tui.sessions.records import Session, Tokens
from learnboard_tui.sessions.store import Sessions
from learnboard_tui.sessions.usage import added_to, tokens_by_day
from learnboard_tui.ui.text.charts import histogram, short
from tests.ui.driver import open_board


def session(name, output=0, client="claude", parent=""):
    fields = dict.fromkeys(Session._fields, 0)
    return Session(**fields)._replace(
        id=name, client=client, parent=parent, started=1.8e9, tokens=Tokens(output=output)
    )


def test_a_subagents_tokens_count_once():
    sessions = [
        session("with its subagent's", 11),
        session("a", 1, parent="with its subagent's"),
        session("thread", 100, "codex"),
        session("b", 1000, "codex", parent="thread"),
        session("orphan", 10_000, parent="gone"),
    ]
    assert [each.output for each in tokens_by_day(sessions).values()] == [11_111]


def test_only_what_this_projects_sessions_were_told_counts(root):
    project = Project.find(root)
    told.record(project, "ours", "claude", "", "session-start", "가나다라", False)
    told.record(project, "theirs", "claude", "", "session-start", "elsewhere", False)
    assert added_to(project, [session("ours"), session("untold")]) == (1, (("briefings", 4),))
    told.record(project, "ours", "claude", "1", "before-run", "held once", True)
    assert added_to(project, [session("ours")]).kinds == (("at calls", 9), ("briefings", 4))


@pytest.mark.slow
def test_a_forgotten_session_leaves_the_cached_repeats(sample):
    def counted():
        return [sum(week[index] for week in collect_stats(sample).repeats["week"]) for index in (1, 2)]

    list(story(sample))
    for path in Path(Instructions.of(sample).folder).iterdir():
        os.utime(path, (time.time() - 10,) * 2)
    assert counted() == counted() == [38, 7]
    sessions = Sessions(sample)
    sessions.forget(sessions.get("s12"))
    assert counted() == [35, 6]


def test_large_numbers_are_short():
    assert list(map(short, (0, 12.5, 999, 999_700, 1_234_567_890))) == ["0", "12.5", "999", "1M", "1.23B"]


def test_without_plotext_the_latest_periods_are_listed(monkeypatch):
    monkeypatch.setitem(sys.modules, "plotext", None)
    lines = histogram((("2026-01", 1), ("2026-02", 5e6), ("2026-03", 2500)), 30, 2, "primary")
    assert [line.plain.split()[::2] for line in lines] == [["2026-02", "5M"], ["2026-03", "2.5k"]]


async def test_each_chart_without_data_is_one_line(board):
    async with board((80, 24)) as user:
        await user.press("4")
        await user.sees("Repeats: none counted yet", "Lessons: none yet", "Tokens: none yet", "Next briefing")
        assert "┤" not in user.screen


@pytest.mark.slow
@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_the_first_screen_has_the_charts_with_the_commands_figures(sample, size):
    list(story(sample))
    figures = collect_stats(sample).to_json()
    tokens = sum(week[name] for week in figures["tokens"] for name in Tokens._fields)
    async with open_board(sample, size) as user:
        await user.press("4")
        await user.sees("Repeats per 100", "7 of 38 reflected on", "35 lessons", f"{short(tokens)} in all")
        await user.sees("In 2 sessions", f"{figures['added']['characters']:,}", "Mean per session")
