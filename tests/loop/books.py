"""Notebooks and sessions for the loop's tests."""

import json
import random
import tomllib
from pathlib import Path

from learnboard_tui.agents import hook
from learnboard_tui.notebook.book import Notebook
from tests.ledger.agent import Agent

CASES = tomllib.loads(Path(__file__).with_name("recall_cases.toml").read_text(encoding="utf-8"))
ERROR = "AssertionError: expected 200, got 401"
_WORDS = """invoice parcel courier ledger kiosk sensor voucher tenant warehouse shipment barcode pallet
manifest carrier customs tariff router gateway scheduler exporter importer parser renderer cursor"""


def write_book(root, lessons=(), suggestions=(), tools=()):
    """A lesson is its text, or (text, confidence, sessions); a suggestion is (text, status, votes)."""
    rows = [(each, "medium", 1) if isinstance(each, str) else each for each in lessons]
    lines = [
        "# Notes\n\n## Lessons Learned\n",
        "| # | Date | Category | Lesson | Confidence | Sessions |\n|---|---|---|---|---|---|",
        *("| {} | 2026-01-05 | misc | {} | {} | {} |".format(n, *row) for n, row in enumerate(rows, 1)),
        "\n## Tools\n\n| Tool | Version | Notes |\n|---|---|---|",
        *("| {} | {} | {} |".format(*tool) for tool in tools),
        "\n## Pending Suggestions\n\n| # | Suggestion | Status | Votes |\n|---|---|---|---|",
        *("| {} | {} | {} | {} |".format(n, *row) for n, row in enumerate(suggestions, 1)),
    ]
    path = Path(root, "LEARNING.md")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def filler(count):
    chance, words = random.Random(1), _WORDS.split()
    form = "The {} of each {} must reach the {} ahead of its {}, as batch {} showed"
    return [form.format(*chance.sample(words, 4), number) for number in range(count)]


def lessons_of(project):
    return Notebook(project).read().lessons


class Talker(Agent):
    """An agent that also starts, is prompted, calls our tools and stops."""

    def __init__(self, root, session="first", **options):
        Path(root, ".learnboard").mkdir(exist_ok=True)
        super().__init__(root, session=session, **options)

    def starts(self, source="startup"):
        return self.fire("SessionStart", source=source).told

    def hears(self, prompt):
        return self.fire("UserPromptSubmit", prompt=prompt).told

    def called(self, tool, **arguments):
        self.fire("PostToolUse", tool_name=f"mcp__learnboard__{tool}", tool_input=arguments)

    def stops(self, **fields):
        return json.loads(hook.respond("claude", self.payload("Stop", **fields)) or "{}").get("reason", "")

    def hits_a_wall(self):
        self.outside("auth.py", _login("token"))
        fixes = ("token.strip()", "token.lower() or None", "str(token)[7:]")
        return [self.tries("auth.py", _login(fix), error=ERROR).told for fix in fixes][-1]

    def breaks_through(self):
        self.write("auth.py", _login("refresh(token, leeway=30) | scopes"))
        self.passes()


def _login(expression):
    return f"def login(token):\n    return {expression}\n"
