"""What Tools and Ledger show of past sessions."""

import pytest

from tests.sessions.transcripts import START, Claude

pytestmark = pytest.mark.slow

RED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n=== 1 failed in 0.1s ==="
GREEN = "=== 3 passed in 0.1s ==="
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def past(home, root, file):
    cart = str(root / "cart.py")
    first = Claude(home, root, "first", START).prompt("Fix the cart total")
    first.edit(cart, "a", "b").edit(cart, "b", "c").run("pytest -q", RED, 1)
    first.prompt("Round it instead").edit(cart, "c", "d").run("pytest -q", GREEN)
    first.edit(str(root / "README.md"), "x", "y").edit(str(home / "plan.md"), "x", "y")
    second = Claude(home, root, "second", START + 86400).prompt("Ship it")
    second.run("ls | grep x && mkdir out").run("yarn build", "yarn: command not found", 127)
    second.run("npm --bogus 2>&1 | head").run("npm fooble; echo $?").run("/tmp/try --version")
    second.run("ruff check .").run("cd web && npm run build").run(f"vault login {TOKEN}")
    second.run("pytest -q | tail -3", GREEN).run("pytest -x", GREEN).run("pytest -x", RED, 1)
    return second


async def test_tools_lists_what_agents_ran_with_only_the_commands_that_work(board, file, past):
    async with board() as user:
        await user.press("2")
        await user.sees("cd web && npm run build", "Agents ran it 1 time", "ruff check .")
        listed, *programs = user.rows
        working = {each.name: [command.last.command for command in each.commands] for each in programs}
        assert (listed.text, sorted(working), working["pytest"]) == (
            "ruff",
            ["npm", "pytest", "vault"],
            ["pytest -q"],
        )
        assert working["npm"] == ["cd web && npm run build"]
        assert TOKEN not in user.screen
        past.run("make docs")
        await user.sees("make docs")
        await user.press("j", "y", "A")
        await user.sees("A program, library or service")
        await user.press("enter")
        assert (user.board.clipboard, "| pytest |" in file.read_text(encoding="utf-8")) == ("pytest -q", True)
        await user.press("o")
        assert user.workspace.pane.steps[user.selected].text == "pytest -q | tail -3"


async def test_the_ledger_opens_on_past_edits_which_lead_to_their_prompts(board, past):
    async with board((80, 24)) as user:
        await user.press("6")
        await user.sees("cart.py")
        assert {row.file: [(each.edits, each.verdict) for each in row.edits] for row in user.rows} == {
            "README.md": [(1, "")],
            "cart.py": [(1, "pass"), (2, "fail")],
        }
        await user.press("j", "enter", "j")
        await user.sees("✗ failed", "Fix the cart total", "pytest -q")
        await user.press("k", "o")
        assert user.workspace.pane.steps[user.selected].text == "Round it instead"
        await user.press("escape", "escape")
        assert user.selected.file == "cart.py"
        await user.press("v")
        await user.sees("No fix has been recorded yet")
