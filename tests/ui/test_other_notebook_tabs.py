import pytest

from tests.ui.driver import NOTEBOOK

SCALE = """\
## Suggestions Log

| Date | Idea / Tool | Vote | Implemented | Notes |
|---|---|---|---|---|
| 2026-05-01 | A weekly digest | 3 | No | |
"""


@pytest.mark.slow
async def test_votes_promote_at_the_threshold_and_undo_one_by_one(board, file):
    async with board() as user:
        await user.press("3")
        await user.sees("○ pending", "✗ rejected", "2 more votes")
        await user.press(*"-+++")
        assert "| accepted | +5 |" in file.read_text()
        await user.sees("✓ accepted", "It is a guideline")
        await user.press(*"uuuu")
        assert file.read_text() == NOTEBOOK


async def test_accept_and_reject_outright(board, file):
    async with board() as user:
        await user.press("3", "A")
        assert user.selected.status == "accepted"
        await user.press("X")
        assert "quarter | rejected |" in file.read_text()


async def test_the_one_to_five_form_stays_on_its_scale(board, file):
    file.write_text(SCALE)
    async with board() as user:
        await user.press(*"3++++")
        assert file.read_text() == SCALE.replace("| 3 |", "| 5 |")
        await user.sees("5/5", "✓ accepted")


@pytest.mark.slow
async def test_a_suggestion_becomes_a_lesson_or_a_fact(board, file):
    async with board() as user:
        await user.press(*"3p1")
        assert user.rows[0].text == "Squash migrations each quarter"
        await user.press("u")
        assert file.read_text() == NOTEBOOK
        await user.press(*"3gP5")
        assert [row.text for row in user.rows] == ["Squash migrations each quarter"]


async def test_a_scan_keeps_what_is_ticked_and_offers_hosts_unticked(board, file, root, home):
    (root / "requirements.txt").write_text("django==5.1\ncelery==5.4\n")
    (home / ".ssh").mkdir()
    (home / ".ssh/config").write_text("Host bastion\n  IdentityFile ~/.ssh/id\n")
    async with board() as user:
        await user.press("2", "S")
        await user.sees("[ ]  bastion", "[x]  django")
        await user.click("celery")
        await user.press("enter")
    kept = file.read_text()
    assert ("django" in kept, "celery" in kept, "bastion" in kept) == (True, False, False)


async def test_stats_by_period_and_writing_them(board, file):
    async with board((130, 44)) as user:
        await user.press("4")
        await user.sees("█", "Mar 30", "3 lessons", "Tokens: none yet")
        await user.press("v")
        await user.sees("2026-03", "2026-04")
        await user.press("W")
        assert file.read_text().startswith(NOTEBOOK)
        assert "## Stats" in file.read_text()
