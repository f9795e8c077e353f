import pytest

from learnboard_tui.ledger.reader import Ledger
from tests.ledger.agent import Agent
from tests.ledger.app import START, A


@pytest.fixture
def ledger(project):
    with Ledger(project) as opened:
        yield opened
        assert opened.faults() == []
        assert opened.skipped_lines() == []


@pytest.fixture
def agent(root, ledger):
    return Agent(root, {"app.py": START, "util.py": "LIMIT = 1\n"})


@pytest.fixture
def burnt(agent):
    """A has failed and been undone."""
    agent.tries("app.py", A)
    agent.write("app.py", START)
    return agent
