import pytest

from learnboard_tui.agents import doubles
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.loop.drafts import draft_breakthroughs
from tests.ledger.shop import OLD, TESTS, shop
from tests.loop.books import ERROR, Talker, write_book


def test_three_failed_fixes_a_wall_a_pass_a_draft_a_vote_and_a_guideline(project, root, cli):
    assert cli("init", "--agent", "claude").code == 0
    agent = Talker(root, processes=True)
    agent.starts()
    assert "diagnosis" in agent.hits_a_wall()
    agent.stops()
    assert cli("suggestion", "list", "--json").json == []
    agent.breaks_through()

    (draft,) = cli("suggestion", "list", "--json").json
    assert draft["status"] == "pending"
    for part in ("expected 200, got 401", "refresh(token, leeway=30) | scopes", "token.strip()", "auth.py"):
        assert part in draft["text"]
    assert [item["kind"] for item in cli("review", "--json").json] == ["draft"]
    assert draft["text"] not in Talker(root, "second").starts()

    for _ in range(5):
        assert cli("suggestion", "vote", draft["id"], "up").code == 0
    assert f"accepted:\n- {draft['text']}\n" in Talker(root, "third", processes=True).starts()
    assert cli("review", "--json").json == []
    assert len(cli("suggestion", "list", "--json").json) == 1
    assert Ledger(project).faults() == []


def test_under_the_users_hooks_a_draft_waits_until_the_project_is_set_up(root):
    doubles.expect()
    agent = Talker(root)
    agent.hits_a_wall()
    agent.breaks_through()
    agent.stops()
    assert not (root / "LEARNING.md").exists()
    (root / ".learnboard" / "config.toml").touch()
    agent.starts()
    assert ERROR in (root / "LEARNING.md").read_text()


def test_a_draft_that_was_removed_does_not_come_back(project, root):
    write_book(root)
    agent = Talker(root)
    agent.hits_a_wall()
    agent.breaks_through()
    assert ERROR in (root / "LEARNING.md").read_text()
    write_book(root)
    assert draft_breakthroughs(project) == []


def test_a_notebook_that_cannot_be_written_delays_the_draft_and_not_the_agent(project, root):
    book = write_book(root, ["Pad migration numbers"])
    agent = Talker(root)
    agent.hits_a_wall()
    book.chmod(0o444)
    agent.breaks_through()
    assert agent.stops() == "" and "Pad migration" in agent.starts()
    assert "read-only" in Ledger(project).faults()[0].message
    book.chmod(0o644)
    agent.starts()
    assert book.read_text().count(ERROR) == 1


LONG_FIX = "    wait = pick_delay(count)\n    if wait:\n        sleep(wait)\n    return count * 4\n"
WHEN = "When `test_pay` fails with `AssertionError: 6 != 12`, "


@pytest.mark.parametrize(
    ("fix", "advice"),
    [
        (
            "    return count * 4\n",
            "use `return count * 4` in `order` (cart.py); `return count + 1`, `return -count` and "
            "`return count * 2` did not help.",
        ),
        (LONG_FIX, "fix it in `order` (cart.py), by calling `pick_delay` and `sleep`."),
        ("uv sync", "run `uv sync` first; changing the code did not help."),
        ("ls", None),
    ],
)
@pytest.mark.slow
def test_a_draft_is_a_sentence(project, root, cli, fix, advice):
    agent, old = shop(root), OLD
    for new in ("    return count + 1\n", "    return -count\n", "    return count * 2\n"):
        agent.edit("cart.py", old, new)
        agent.sh(TESTS)
        old = new
    agent.edit("cart.py", old, fix if "return" in fix else OLD)
    agent.run("true" if "return" in fix else fix, 0, "")
    agent.run(TESTS, 0, "..\nRan 2 tests in 0.001s\n\nOK\n")
    assert [each["text"] for each in cli("suggestion", "list", "--json").json] == (
        [WHEN + advice] if advice else []
    )
