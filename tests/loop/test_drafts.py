import pytest

from learnboard_tui.errors import LearnboardError
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.loop.drafts import draft_breakthroughs
from learnboard_tui.loop.review import review_items
from learnboard_tui.loop.settling import settle
from learnboard_tui.loop.tracking.origins import origin_of
from learnboard_tui.notebook.book import Notebook
from tests.ledger.shop import OLD, TESTS, shop
from tests.loop.books import ERROR, Talker, write_book


def drafts(cli):
    return [item for item in cli("review", "--json").json if item["kind"] == "draft"]


def test_three_failed_fixes_a_wall_a_pass_a_private_draft_and_a_guideline(project, root, cli):
    assert cli("init", "--agent", "claude").code == 0
    book = write_book(root)
    before = book.read_bytes()
    agent = Talker(root, processes=True)
    agent.starts()
    assert "diagnosis" in agent.hits_a_wall()
    agent.stops()
    assert drafts(cli) == []
    agent.breaks_through()

    (item,) = drafts(cli)
    text = item["sides"][0]["text"]
    for part in ("expected 200, got 401", "refresh(token, leeway=30) | scopes", "token.strip()", "auth.py"):
        assert part in text
    assert text not in Talker(root, "second").starts()
    assert book.read_bytes() == before

    assert cli("review", "settle", item["key"], "accept").code == 0
    assert f"accepted:\n- {text}\n" in Talker(root, "third", processes=True).starts()
    assert drafts(cli) == []
    assert [each["status"] for each in cli("suggestion", "list", "--json").json] == ["accepted"]
    assert Ledger(project).faults() == []


@pytest.fixture
def drafted(project, root):
    agent = Talker(root)
    agent.hits_a_wall()
    agent.breaks_through()
    (item,) = review_items(project).items
    return item


def test_a_rejected_draft_is_written_nowhere_and_does_not_come_back(project, root, drafted):
    settle(project, drafted, "reject")
    assert draft_breakthroughs(project) == []
    assert review_items(project).items == ()
    with pytest.raises(LearnboardError, match="settled meanwhile"):
        settle(project, drafted, "accept")
    assert not (root / "LEARNING.md").exists()


def test_a_draft_still_waits_if_the_notebook_cannot_take_it(project, root, drafted):
    book = write_book(root, ["Pad migration numbers"])
    book.chmod(0o444)
    with pytest.raises(LearnboardError, match="read-only"):
        settle(project, drafted, "to-lesson")
    book.chmod(0o644)
    assert review_items(project).items == (drafted,)
    settle(project, drafted, "to-lesson")
    assert book.read_text().count(ERROR) == 1


def test_a_draft_leads_to_its_session(project, drafted):
    origin = origin_of(project, Notebook(project).read(), drafted.sides[0].subject, None)
    assert origin.session == "first"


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
    assert [item["sides"][0]["text"] for item in drafts(cli)] == ([WHEN + advice] if advice else [])
