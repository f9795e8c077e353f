import json
import time
from pathlib import Path

import pytest

from learnboard_tui.agents.demo.story import story
from learnboard_tui.basics.hook_faults import log_fault
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.records import Receipt
from learnboard_tui.ui.panes.ledger_text import describe
from tests.ui.driver import open_board

WIDE = (150, 44)


def play_to_the_denial(sample):
    with Ledger(sample) as ledger:
        before = ledger.counts().denials
        for _ in story(sample):
            if ledger.counts().denials > before:
                return


async def test_a_denial_is_announced_explained_and_can_be_lifted(sample):
    async with open_board(sample, WIDE) as user:
        await user.sees("no hook yet")
        assert user.toasts == ""
        play_to_the_denial(sample)
        await user.sees("A repeated fix was denied: lockers/pickup.py")
        await user.sees("denied lockers/pickup.py: door_for", "blocks repeats · hook just now")
        await user.press("!")
        await user.sees("The earlier attempt", "None != 'B-07'", "+   key = code.strip()")
        await user.press("U", "U", "escape")
        assert user.selected.cause.blocks
        await user.press("U", "y")
        assert user.selected.cause.retired.reason == "unblocked"


@pytest.mark.slow
async def test_views_search_and_opening_a_file(sample):
    async with open_board(sample, WIDE) as user:
        await user.press(*"6/reversed", "enter")
        assert {row.files for row in user.rows} == {("lockers/sizes.py",)}
        await user.press(*"vv/fees", "enter", "enter")
        assert (user.workspace.pane.view, {row.files for row in user.rows}) == (
            "Attempts",
            {("lockers/fees.py",)},
        )
        await user.press("escape")
        assert user.selected.file == "lockers/fees.py"
        await user.click("By error")
        await user.sees("Fixes  Error")


@pytest.mark.slow
async def test_weakening_the_mode_asks_first(sample):
    async with open_board(sample) as user:
        await user.press("6", "m")
        assert sample.settings.mode == "block"
        await user.press("y")
        await user.sees("only warns of repeats · no hook yet")
        await user.press("m")
        assert 'mode = "block"' in Path(sample.config_file).read_text()


@pytest.mark.slow
async def test_the_strip_follows_a_replaced_log_and_folds(sample):
    log = Path(sample.state_dir, "ledger.jsonl")
    first = log.read_bytes().splitlines(True)[0]
    async with open_board(sample, WIDE) as user:
        await user.sees("fix passed in")
        assert "─ Live ─" not in user.screen
        log.write_bytes(b"")
        await user.until(lambda: "fix passed in" not in user.screen)
        log.write_bytes(json.dumps(json.loads(first) | {"ts": time.time()}).encode() + b"\n")
        await user.sees("─ Live ─", "claude session: startup")
        await user.press("z")
        assert "─ Live ─" not in user.screen


@pytest.mark.slow
async def test_a_fault_of_the_hook_shows(sample):
    async with open_board(sample, WIDE) as user:
        await user.press("6")
        log_fault(sample, "claude", OSError(28, "No space left on device"))
        await user.sees("hook fault", "Faults")
        await user.press(*"vvvv")
        await user.sees("No space left on device")


async def test_regressionledger_is_shown_live_and_read_only(board, root):
    attempt = {
        "id": "a1",
        "ts": 1.7e12,
        "file": "a.js",
        "symbol": "f",
        "outcome": "fail",
        "errorSignature": "boom",
    }
    async with board(WIDE) as user:
        await user.press("6")
        (root / ".regressionledger").mkdir()
        (root / ".regressionledger/ledger.json").write_text(json.dumps({"version": 1, "attempts": [attempt]}))
        await user.sees("imported boom", "RegressionLedger")
        assert "unblock" not in user.workspace.pane.actions()


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
@pytest.mark.slow
async def test_attempts_show_their_code_and_lead_to_their_file_and_a_lesson(sample, size, editor):
    list(story(sample))
    opened = Path(sample.root, "opened")
    editor(f"open({str(opened)!r}, 'w').write(sys.argv[1] + Path(sys.argv[2]).name)")
    async with open_board(sample, size) as user:
        await user.press("6")
        await user.sees("str(code).casef", "join(filter(", "code.strip()", "None != 'B-07'")
        await user.press("E")
        line = int(opened.read_text().removesuffix("pickup.py"))
        assert "isdigit" in Path(sample.root, "lockers/pickup.py").read_text().split("\n")[line - 1]
        await user.press("j", "y")
        assert "\n+    key = str(code).casefold()" in user.board.clipboard
        await user.press("p", *"use digits", "enter", "1", "g")
        assert user.selected.text.startswith("In `door_for` of `lockers/pickup.py`, `key = str(code)")
        assert user.selected.text.endswith("fails with `None != 'B-07'`; use digits")
        await user.press("o")
        assert user.workspace.pane.steps.session.id == "demo"


def test_a_retired_attempt_gives_its_true_reason(sample):
    with Ledger(sample) as ledger:
        kept = ledger.attempts()[0]._replace(retired=Receipt(time.time(), "kept", ""))
    for low in (True, False):
        assert "the work was kept" in " ".join(
            str(line.body) for line in describe(kept, (), "block", low=low)[1]
        )
