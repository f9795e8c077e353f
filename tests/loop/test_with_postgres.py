"""The loop on a team's store, with the server up and away."""

from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from learnboard_tui.loop.briefing import build_briefing
from learnboard_tui.project import Project
from tests.loop.books import Talker, write_book
from tests.memory.fixtures import SERVER, new_database, sql

PORT = "The staging database of the shop listens on port {}"
LESSON = "Freeze the clock in expiry tests"


@pytest.fixture
def away(root, monkeypatch):
    """The project uses a new database, which takes no connection inside `with away():`."""
    write_book(root, [LESSON])
    with new_database() as url:
        monkeypatch.setenv("LEARNBOARD_DATABASE_URL", url)
        allow = f"ALTER DATABASE {urlsplit(url).path[1:]} ALLOW_CONNECTIONS "

        @contextmanager
        def closed():
            sql(SERVER, allow + "false")
            yield
            sql(SERVER, allow + "true")

        yield closed


def test_a_decision_and_its_undo_reach_the_hook(away, root, cli):
    for port in (1, 2):
        cli("fact", "remember", PORT.format(port))
    [item] = cli("review", "--json").json
    assert cli("review", "settle", item["key"], "keep-second").code == 0
    told = Talker(root).starts()
    assert PORT.format(2) in told and PORT.format(1) not in told
    assert cli("review", "undo").code == 0
    assert PORT.format(1) in Talker(root, "second").hears("which port does the staging database use?")
    assert len(cli("search", "staging", "--json").json) == cli("stats", "--json").json["facts"] == 2


def test_while_away_the_preview_is_still_what_the_agent_is_told(away, root, cli):
    cli("fact", "remember", PORT.format(1))
    with away():
        preview = cli("brief", "--json").json
        assert preview["text"] == Talker(root).starts()
    assert PORT.format(1) in preview["text"] and "Could not be read" not in preview["text"]
    [gap] = preview["missing"]
    assert gap["memory"] == "facts" and "PostgreSQL" in gap["reason"] and "last copied" in gap["reason"]


def test_while_away_with_no_copy_the_other_memories_go_on(away, root, cli):
    with away():
        for command in (["brief"], ["search", "clock"], ["stats"], ["review", "list"]):
            done = cli(*command)
            assert (done.code, done.err.count("Without the facts"), "PostgreSQL" in done.err) == (0, 1, True)
        told = build_briefing(Project(root)).text
    assert LESSON in told and "Could not be read: facts." in told


def test_a_draft_stays_until_the_server_takes_it(away, root, cli):
    agent = Talker(root)
    agent.hits_a_wall()
    agent.breaks_through()
    [item] = cli("review", "--json").json
    before = (root / "LEARNING.md").read_bytes()
    with away():
        refused = cli("review", "settle", item["key"], "to-fact")
    assert refused.code == 1 and (root / "LEARNING.md").read_bytes() == before
    assert cli("review", "settle", item["key"], "to-fact").code == 0
    assert "did not help" in cli("fact", "list", "--json").json[0]["text"]
