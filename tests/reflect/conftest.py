import json

import pytest

from tests.sessions.transcripts import START, Claude


@pytest.fixture
def said(home, root):
    """Three sessions, a week apart, that each ask for a changelog entry."""
    prompts = {
        "aaaaaaaa-1": "Fix the cart.\nAnd   don’t forget the `changelog` entry",
        "bbbbbbbb-2": "you forgot the changelog again",
        "cccccccc-3": "변경 기록도 꼭 적어줘. Do not push to main",
    }
    return [
        Claude(home, root, name, START + week * 7 * 86400)
        .prompt(text)
        .run("git commit -m wip")
        .prompt("thanks")
        for week, (name, text) in enumerate(prompts.items())
    ]


@pytest.fixture
def proposal():
    quotes = [
        {"session": "aaaaaaaa-1", "text": "and don't forget the changelog entry."},
        {"session": "bbbbbbbb", "text": "forgot the changelog"},
        {"session": "cccccccc-3", "text": "변경 기록도 꼭 적어줘"},
    ]
    return {"text": "Add a changelog entry with each change", "quotes": quotes}


@pytest.fixture
def propose(cli):
    return lambda *proposals: cli("reflect", "propose", stdin=json.dumps(proposals))


@pytest.fixture
def waiting(cli):
    return lambda: cli("review", "list", "--json").json
