"""Using the board as a person does: keys in, the screen's text out."""

import asyncio
import contextlib

from textual import events

from learnboard_tui.ui.app import Board

NOTEBOOK = """\
# Shop

Notes that no edit may touch.

## Lessons Learned

| # | Date | Category | Lesson | Confidence | Sessions |
|---|------|----------|--------|------------|----------|
| 1 | 2026-03-02 | testing | Freeze the clock in checkout tests | high | 7 |
| 2 | 2026-03-10 | deploy | 배포는 금요일에 하지 않는다 | confirmed | 2 |
| 3 | 2026-04-01 | testing | The payment sandbox rejects amounts under 100 | low | 9 |

## Tools

| Tool | Version | Category | Notes |
|------|---------|----------|-------|
| ruff | 0.9 | tooling | Run before each commit |

## Pending Suggestions

| # | Suggestion | Status | Votes |
|---|------------|--------|-------|
| 1 | Drop the XML export | rejected | -2 |
| 2 | Squash migrations each quarter | pending | +3 |
"""
_TIMEOUT_SECONDS = 30


class User:
    def __init__(self, board, pilot):
        self.board = board
        self.pilot = pilot

    @property
    def workspace(self):
        return self.board.workspace

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.board.screen._compositor.render_strips())

    @property
    def rows(self):
        return list(self.workspace.pane.table.rows)

    @property
    def ids(self):
        return [row.id for row in self.rows]

    @property
    def selected(self):
        return self.workspace.pane.table.selected

    @property
    def toasts(self):
        return " ".join(f"{each.title} {each.message}" for each in self.board._notifications)

    async def press(self, *keys):
        """In one burst, as over a slow link, and returns when the board has dealt with them all."""
        for key in keys:
            self.board.post_message(events.Key(key, key if len(key) == 1 else None))
        await self.settle()

    async def type(self, text):
        await self.press(*text)

    async def click(self, text, times=1):
        from rich.cells import cell_len

        y, line = next((y, line) for y, line in enumerate(self.screen.split("\n")) if text in line)
        await self.pilot.click(offset=(cell_len(line[: line.index(text)]), y), times=times)
        await self.settle()

    async def settle(self):
        done = asyncio.Event()
        if self.board.call_later(done.set):
            await self.until(lambda: done.is_set() or not self.board.is_running)
        if self.board.is_running:
            await self.pilot.pause()

    async def caught_up(self):
        """Returns when the open project has been read, with its history."""
        workspace = self.workspace
        await self.until(workspace.reloader.ready.is_set)
        await self.until(workspace.reloader.follower.caught_up.is_set)
        await workspace.update("sessions", "pitfalls")
        await self.settle()

    async def until(self, condition):
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                # Each look renders the screen, which must not starve what is awaited.
                pause = 0.005
                while not condition():
                    await asyncio.sleep(pause := min(2 * pause, 0.1))
        assert condition(), self.screen

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))


@contextlib.asynccontextmanager
async def open_board(
    project, size=(100, 30), *, use_model=False, counts_review=False, outside=False, notifications=False
):
    """Counting what waits for review starts a process, which few tests need."""
    board = Board(project, use_model=use_model, counts_review=counts_review, outside=outside)
    async with board.run_test(size=size, notifications=notifications) as pilot:
        user = User(board, pilot)
        await (user.settle() if outside else user.caught_up())
        yield user
