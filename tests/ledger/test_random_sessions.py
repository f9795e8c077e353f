"""Whatever an agent does, only code that was seen to fail is denied, and the way back stays open."""

import itertools
import os
import random

import pytest

from learnboard_tui.ledger.reader import Ledger
from tests.ledger.agent import Agent
from tests.ledger.app import START, app

SEEDS = range(300 if os.environ.get("LEARNBOARD_LONG_TESTS") else 6)
LOGINS = ("token", "token.strip()", "decode(token, 2)", "token.strip(")
CONNECTS = ("host", "host.lower()", "[host]")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_random_session(project, seed):
    chance, agent = random.Random(seed), Agent(project.root, {"app.py": START})
    now, failed, passed = (LOGINS[0], CONNECTS[0]), set(), set()
    agent.tries("app.py", app(LOGINS[1]))
    now = (LOGINS[1], now[1])
    failed.update(now)
    for step in range(40):
        action = chance.choice(["edit"] * 6 + ["fail"] * 4 + ["pass", "outside", "session"])
        wanted = chance.choice([each for each in itertools.product(LOGINS, CONNECTS) if each != now])
        if action == "edit":
            if not agent.write("app.py", app(*wanted)).denied:
                now = wanted
                continue
            fresh = set(wanted) - set(now) - {LOGINS[0]}
            assert fresh & failed, step
            assert wanted not in passed, step
        elif action == "outside":
            agent.outside("app.py", app(*(now := wanted)))
        elif action == "session":
            agent.session = f"s{step}"
        elif action == "fail":
            agent.fails(chance.randint(1, 2))
            failed.update(now)
        elif now[0] != LOGINS[-1]:
            agent.passes()
            passed.add(now)
    assert Ledger(project).faults() == []
