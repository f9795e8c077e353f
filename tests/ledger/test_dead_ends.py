"""A dead end is a fix that failed and was given up, or that still stands failing in the same session."""

import pytest

from tests.ledger.shop import FIX, OLD, TESTS, commit, fail_and_undo, repeat, replace, shop

LONG = "    each = rate()\n    total = count * each\n    total += count\n    return totla\n"


@pytest.fixture
def agent(root, ledger):
    return shop(root)


def briefing(agent, session="second", source="startup"):
    agent.session = session
    return agent.fire("SessionStart", source=source).told


def test_a_fix_that_was_given_up_is_briefed_until_its_check_passes(agent):
    fail_and_undo(agent)
    assert "count * rate()" in briefing(agent)
    agent.edit("cart.py", OLD, "    return count * 4\n")
    agent.sh(TESTS)
    assert "count * rate()" not in briefing(agent, "third")
    assert agent.edit("cart.py", "count * 4", "count * rate()").denied


def test_a_fix_that_stands_failing_is_briefed_only_in_its_own_session(agent, ledger):
    agent.edit("cart.py", OLD, FIX)
    agent.sh(TESTS)
    assert "count * rate()" in briefing(agent, "first", "compact")
    assert "count * rate()" not in briefing(agent)
    assert ledger.attempts()[0].retired.why == "the work was kept"
    agent.edit("cart.py", FIX, OLD)
    assert repeat(agent).outcome == "silent"


def test_committed_work_is_none_even_in_its_own_session(agent, ledger):
    agent.edit("cart.py", OLD, FIX)
    agent.sh(TESTS)
    commit(agent)
    assert ledger.dead_ends() == []
    briefing(agent, "first", "compact")
    assert ledger.attempts(blocking=True) == []


def test_work_that_was_committed_on_another_branch_is_none(agent, ledger):
    agent.by_hand("git checkout -qb feature")
    agent.edit("cart.py", OLD, FIX)
    agent.sh(TESTS)
    commit(agent)
    agent.by_hand("git checkout -q main")
    assert "count * rate()" not in briefing(agent)
    assert ledger.attempts(blocking=True) == []


def test_work_that_was_built_upon_is_none(agent, ledger):
    agent.edit("cart.py", OLD, LONG)
    agent.sh(TESTS)
    replace(agent, "cart.py", "totla", "total")
    assert "Dead ends" not in briefing(agent)
    assert ledger.attempts(blocking=True) == []


def test_a_line_that_other_code_has_too_does_not_make_a_fix_kept(agent):
    replace(agent, "cart.py", "    return 'Cart'\n", FIX)
    commit(agent)
    agent.edit("cart.py", OLD, FIX)
    agent.sh(TESTS)
    agent.by_hand("git checkout -q .")
    assert "count * rate()" in briefing(agent)
