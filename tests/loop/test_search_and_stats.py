import time

import pytest

from learnboard_tui.ledger.recorder import Recorder
from learnboard_tui.loop.search import Finder
from learnboard_tui.loop.stats import collect_stats
from learnboard_tui.memory.facts import Facts
from tests.loop.books import Talker, write_book


@pytest.fixture
def agent(project, root):
    write_book(
        root,
        ["A token lasts an hour", "배포는 새벽에 한다"],
        [("Rotate each token", "pending", "+1")],
        [("tokenizers", "1.0", "")],
    )
    with Facts(project, use_model=False) as facts:
        facts.remember("The token \x1b[2J service is in Seoul")
    agent = Talker(root)
    agent.starts()
    agent.hits_a_wall()
    return agent


def test_one_search_finds_every_kind(agent, project, cli):
    hits = cli("search", "token", "--json").json
    assert {hit["kind"] for hit in hits} == {"lesson", "suggestion", "tool", "fact", "attempt"}
    assert "\x1b" not in cli("search", "token").out
    assert [
        hit["kind"] for hit in cli("search", "token", "--kind", "attempt", "--limit", "2", "--json").json
    ] == ["attempt"] * 2
    finder = Finder(project)
    assert [hit.kind for hit in finder.search("seuol servcie")] == ["fact"]
    assert [hit.id for hit in finder.search("배포")] == ["2"]
    assert finder.search(" ") == finder.search("xylophone") == []


def test_stats_count_sessions_fixes_and_denials(agent, project, cli):
    agent.outside("auth.py", "def login(token):\n    return token\n")
    assert agent.write("auth.py", "def login(token):\n    return token.strip()\n").denied
    agent.breaks_through()
    Recorder(project, "earlier", "claude", clock=lambda: time.time() - 21 * 86400).start_session()
    data = cli("stats", "--json").json
    assert (data["lessons"], data["suggestions"], data["tools"], data["facts"]) == (2, 1, 1, 1)
    weeks = [(week["sessions"], week["fix_rate"], week["denials"]) for week in data["activity"]]
    assert weeks == [(1, None, 0), (0, None, 0), (0, None, 0), (1, 0.25, 1)]
    assert data["briefing_size"] == cli("brief", "--json").json["size"] and data["memory_size"] > 0
    assert cli("stats", "--by", "month", "--json").json["velocity"]["buckets"] == {"2026-01": 2}
    assert "1 of 4 (25%)" in cli("stats").out


def test_stats_show_nothing_that_was_not_measured(project, cli):
    stats = collect_stats(project)
    assert stats.total is None and stats.activity["day"] == [] and stats.missing == ()
    assert "SESSIONS" not in cli("stats").out


def test_stats_write_refreshes_the_files_own_section(root, cli):
    book = write_book(root, ["One", "Two"])
    book.write_text(book.read_text() + "\n## Stats\n\n| Metric | Value |\n|---|---|\n| Total lessons | 9 |\n")
    assert cli("stats", "--write", "--json").json["file_stats"]["Total lessons"] == "2"
