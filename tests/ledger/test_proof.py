"""A repeat is denied only with proof. The tests here really run."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

from learnboard_tui.ledger.source import listing
from tests.ledger.agent import Agent
from tests.ledger.shop import FILES, FIX, OLD, TESTS, commit, fail_and_undo, repeat, replace, shop

BEARS = {
    "the failing test": ("test_shop.py", "12", "9"),
    "a helper": ("rates.py", "['each']", "['each'] + 1"),
    "its data": ("rates.json", "3", "4"),
    "a caller": ("checkout.py", "order(count)", "order(count + 1)"),
    "a constant in a helper's module": ("rates.py", "import json\n", "import json\nLIMIT = 2\n"),
    "the test's set-up": (
        "test_shop.py",
        "    def test_pay",
        "    def setUp(self):\n        pass\n\n    def test_pay",
    ),
    "a helper that is gone": ("rates.py", "def rate(", "def price("),
}
DOES_NOT_BEAR = {
    "prose": ("README.md", "Shop", "The shop"),
    "a comment in the test": ("test_shop.py", "12)", "12)  # Four each."),
    "a docstring on the helper": ("rates.py", "def rate():\n", 'def rate():\n    """For one item."""\n'),
    "a function beside the helper": ("rates.py", "return 0", "return 1"),
    "a function beside the fix": ("cart.py", "'Cart'", "'Basket'"),
    "code that another test reaches": ("mail.py", "'Order'", "'Your order'"),
    "another test": ("test_shop.py", "assertTrue(subject())", "assertEqual(subject(), 'Order')"),
}


@pytest.fixture
def burnt(root, ledger):
    agent = shop(root)
    agent.sh(TESTS)
    fail_and_undo(agent)
    return agent


@pytest.mark.parametrize("change", BEARS.values(), ids=BEARS)
def test_a_change_that_bears_lets_the_fix_return(burnt, change):
    replace(burnt, *change)
    assert not repeat(burnt).denied


def test_a_new_file_of_other_tests_does_not_bear(burnt):
    burnt.write(
        "test_post.py", "import unittest\n\n\nclass Post(unittest.TestCase):\n    def test_a(self): ...\n"
    )
    assert repeat(burnt).denied


@pytest.mark.parametrize(
    ("written", "bears"), [("made.py", True), ("made/more.py", True), ("out/a.py", False)]
)
def test_generated_code_that_git_ignores_bears_where_it_is_named(root, ledger, written, bears):
    rates = "import made\n" + FILES["rates.py"]
    agent = shop(root, **{".gitignore": "made*\nout/\n", "made.py": "", "rates.py": rates})
    fail_and_undo(agent)
    agent.outside(written, "RATE = 4\n")
    os.utime(root / written, (time.time() + 1,) * 2)
    assert repeat(agent).denied != bears


@pytest.mark.parametrize("change", DOES_NOT_BEAR.values(), ids=DOES_NOT_BEAR)
@pytest.mark.slow
def test_any_other_change_does_not(burnt, change):
    replace(burnt, *change)
    assert "9 != 12" in repeat(burnt).told
    commit(burnt)
    burnt.session = "second"
    burnt.fire("SessionStart", source="startup")
    assert repeat(burnt).denied


@pytest.mark.parametrize("kind", ["no commit", "no repository", "a large repository", "a subfolder"])
@pytest.mark.slow
def test_in_other_kinds_of_project(root, monkeypatch, kind):
    if kind == "a subfolder":
        (root := root / "shop" / ".learnboard").mkdir(parents=True)
        root = root.parent
    agent = Agent(root, FILES)
    if kind == "no repository":
        shutil.rmtree(root / ".git")
    elif kind != "no commit":
        commit(agent)
    monkeypatch.setattr(listing, "_MAX_INDEX_BYTES", 0 if kind == "a large repository" else 1 << 20)
    fail_and_undo(agent)
    agent.outside("new.py", "def fresh():\n    return 1\n")
    assert repeat(agent).denied
    replace(agent, *BEARS["a helper"])
    assert not repeat(agent).denied


def test_someone_elses_uncommitted_change_that_is_gone_bears(root):
    agent = shop(root, **{"rates.json": '{"each": 4}\n'})
    replace(agent, "rates.py", "['each']", "['each'] - 1")
    fail_and_undo(agent)
    assert repeat(agent).denied
    agent.by_hand("git checkout -q .")
    assert repeat(agent).outcome == "silent"


def test_an_ignored_file_that_the_fix_names_bears(root):
    agent = shop(root, **{".gitignore": "local.cfg\n", "local.cfg": "3"})
    fix = "    return count * int(open('local.cfg').read())\n"
    agent.edit("cart.py", OLD, fix)
    agent.sh(TESTS)
    agent.edit("cart.py", fix, OLD)
    assert agent.edit("cart.py", OLD, fix).denied
    agent.outside("local.cfg", "4")
    assert not agent.edit("cart.py", OLD, fix).denied


def test_a_fixture_that_no_name_leads_to_bears(burnt):
    burnt.outside("conftest.py", "def anything():\n    return 1\n")
    assert not repeat(burnt).denied


def test_a_handler_that_is_reached_through_its_decorator_bears(root):
    routes = "TABLE = {}\n\n\ndef route(f):\n    TABLE['/'] = f\n\n\n@route\ndef home():\n    return 3\n"
    rates = "import routes\n\n\ndef rate():\n    return routes.TABLE['/']()\n"
    agent = shop(root, **{"routes.py": routes, "rates.py": rates})
    fail_and_undo(agent)
    replace(agent, "routes.py", "return 3", "return 4")
    assert not repeat(agent).denied


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("uv add rich", False),
        ("docker compose up -d", False),
        ("git add -A", True),
        ("grep -r install .", True),
    ],
)
@pytest.mark.slow
def test_a_command_that_sets_something_up_bears(burnt, command, is_denied):
    burnt.run(command, 0, "")
    assert repeat(burnt).denied == is_denied


def test_a_package_that_was_installed_by_hand_bears(burnt):
    burnt.outside(".venv/lib/python3.11/site-packages/rich-1.0.dist-info/METADATA", "")
    assert not repeat(burnt).denied


@pytest.mark.slow
def test_another_result_is_a_way_out(burnt):
    assert "run again, gives another result" in repeat(burnt).told
    burnt.sh(TESTS)
    assert repeat(burnt).denied
    burnt.run(TESTS, 0, "..\nRan 2 tests in 0.001s\n\nOK\n")
    assert repeat(burnt).outcome == "silent"


def test_a_rerun_of_the_failing_test_that_passes_retires(root, ledger):
    agent, passed = shop(root), ".\nRan 1 test in 0.001s\n\nOK\n"
    agent.edit("cart.py", OLD, FIX)
    agent.sh(TESTS)
    agent.run(f"{TESTS} test_shop.Shop.test_subject", 0, passed)
    assert ledger.attempts()[0].blocks
    agent.run(f"{TESTS} test_shop.Shop.test_pay", 0, passed)
    assert ledger.attempts()[0].retired.reason == "passed"


@pytest.mark.parametrize(
    "fix",
    [
        "    import not_installed\n",
        "    return __import__('os').environ['SHOP_RATE']\n",
        "    return open('missing.cfg')\n",
    ],
)
def test_the_environments_failure_is_no_attempt(root, ledger, fix):
    agent = shop(root)
    agent.edit("cart.py", OLD, fix)
    agent.sh(TESTS)
    assert agent.code and ledger.attempts() == []


def test_an_error_in_a_file_that_someone_else_broke_is_no_attempt(root, ledger):
    agent = shop(root)
    replace(agent, "rates.py", "return 0", "return (")
    fail_and_undo(agent)
    agent.edit("cart.py", OLD, FIX)
    agent.run("flake8", 1, "./mail.py:1:1: F401 'os' imported but unused\n")
    assert ledger.attempts() == []


def test_a_check_of_another_package_leaves_the_edit_waiting(root, ledger):
    agent = shop(
        root, **{"web/test_page.py": FILES["test_shop.py"].replace("from ", "pay = subject = abs  # ")}
    )
    agent.edit("cart.py", OLD, FIX)
    agent.sh(f"cd web && {TESTS}")
    assert agent.code and ledger.attempts() == []
    agent.sh(TESTS)
    assert ledger.attempts()[0].files == ("cart.py",)


@pytest.mark.slow
def test_work_beside_an_old_failure_is_no_attempt_at_it(root, ledger):
    agent = shop(root)
    agent.sh(TESTS)
    for old, new in (("Order", "Sale"), ("Sale", "Deal"), ("Deal", "Receipt")):
        agent.edit("mail.py", old, new)
        assert "Stop patching" not in agent.sh(TESTS).told
    assert ledger.attempts() == []


def test_a_fix_that_the_failing_test_does_not_reach_is_not_denied(root):
    agent = shop(root)
    agent.edit("mail.py", "Order", "Sale")
    agent.sh(TESTS)
    agent.edit("mail.py", "Sale", "Order")
    assert agent.edit("mail.py", "Order", "Sale").outcome == "silent"


def test_taking_out_a_workaround_is_a_way_back(root):
    agent, workaround = shop(root), "    if count == 3:\n        return 12\n"
    agent.edit("cart.py", OLD, FIX)
    agent.sh(TESTS)
    agent.edit("cart.py", FIX, workaround + FIX)
    agent.sh(TESTS)
    assert agent.edit("cart.py", workaround, "").outcome == "silent"


def test_returning_to_what_was_committed_is_a_way_back(root):
    agent = shop(root)
    agent.edit("cart.py", OLD, FIX)
    agent.sh(TESTS)
    commit(agent)
    agent.edit("cart.py", FIX, "    return 0\n")
    agent.sh(TESTS)
    assert agent.edit("cart.py", "    return 0\n", FIX).outcome == "silent"


def test_fixing_a_slip_is_silent(root):
    agent = shop(root)
    agent.edit("cart.py", OLD, "    return cuont * 4\n")
    agent.sh(TESTS)
    assert agent.edit("cart.py", "cuont", "count").outcome == "silent"


def as_version_one(ledger):
    """Take out of the log what version 0.1 did not record."""
    newer = ("error", "trial", "bare", "tests", "error_files", "commit", "listed", "files", "packages")
    events = [json.loads(line) for line in Path(ledger.log.path).read_text().splitlines()]
    kept = [{k: v for k, v in each.items() if k not in newer or each["type"] == "edit"} for each in events]
    Path(ledger.log.path).write_text("".join(json.dumps(each) + "\n" for each in kept))


@pytest.mark.parametrize(
    ("change", "is_denied"),
    [(BEARS["a helper"], False), (BEARS["the failing test"], False), (DOES_NOT_BEAR["prose"], True)],
)
@pytest.mark.slow
def test_a_failure_of_the_first_version_denies_unless_a_change_is_known(burnt, ledger, change, is_denied):
    as_version_one(ledger)
    assert repeat(burnt).denied
    burnt.edit(*change)
    assert repeat(burnt).denied == is_denied
