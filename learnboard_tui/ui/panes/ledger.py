"""The Ledger tab."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from rich.text import Text

from learnboard_tui.basics.config_edit import save_setting
from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ledger.records import Attempt, FileSummary, Hit, Wall
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes import ledger_text
from learnboard_tui.ui.panes.ledger_text import HIT_WORDS, Row, Trouble, columns_for
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.state.undo_stack import Done
from learnboard_tui.ui.text.diff_text import changed_line
from learnboard_tui.ui.text.prose import Paragraph, guidance, markdown, plain
from learnboard_tui.ui.text.times import when
from learnboard_tui.ui.widgets.table import Column

# The newest are listed. A search, or opening a file or an error, reaches the older ones.
_LISTED = 2000
_ATTEMPTS, _BLOCKED, _FILES, _WALLS, _FAULTS = "Attempts", "Blocked", "By file", "By error", "Faults"


class _Within(NamedTuple):
    """What the attempts are limited to: one file, error or session."""

    field: str
    value: str


class LedgerPane(ListPane[Row]):
    """The tab of tried fixes and what came of them."""

    TOPICS = ("ledger", "config", "hook")

    def __init__(self, board: Host) -> None:
        self._troubles: list[Trouble] = []
        super().__init__(board)
        self._recent: Sequence[Attempt] = ()
        self._within: _Within | None = None

    def views(self) -> list[str]:
        return [_ATTEMPTS, _BLOCKED, _FILES, _WALLS, *([_FAULTS] if self._troubles else [])]

    def fetch(self) -> Sequence[Row]:
        ledger = self.memories.ledger
        self._recent = ledger.attempts(limit=_LISTED, **self._narrowing())
        self._troubles = ledger_text.troubles(ledger)
        fetchers: dict[str, Callable[[], Sequence[Row]]] = {
            _ATTEMPTS: lambda: self._recent,
            _BLOCKED: lambda: ledger.hits(limit=_LISTED),
            _FILES: lambda: ledger.files(_LISTED),
            _WALLS: lambda: ledger.walls(limit=_LISTED),
            _FAULTS: lambda: self._troubles,
        }
        return fetchers[self.view]()

    def key(self, row: Row) -> str:
        return f"ledger:{row[0]}"

    def search_text(self, row: Row) -> str:
        return ledger_text.search_text(row)

    def copy_text(self, row: Row) -> str:
        return ledger_text.copy_text(row)

    def columns(self) -> list[Column[Any]]:
        kinds = {_ATTEMPTS: Attempt, _BLOCKED: Hit, _FILES: FileSummary, _WALLS: Wall}
        return columns_for(kinds.get(self.view, Trouble), self.rows)

    def describe(self, row: Row) -> tuple[str, list[Paragraph]]:
        return ledger_text.describe(row, self._recent, self.memories.project.settings.mode, low=self.is_low)

    def facets(self) -> Mapping[str, Callable[[Any], str]]:
        shared: dict[str, Callable[[Any], str]] = {
            "client": lambda row: row.imported or row.client,
            "branch": lambda row: row.branch,
            "session": lambda row: self._session_name(row.session),
        }
        if self.view == _ATTEMPTS:
            return {"verdict": lambda row: row.status, **shared}
        return {"kind": lambda row: HIT_WORDS[row.kind], **shared} if self.view == _BLOCKED else {}

    def nothing_yet(self) -> list[Text]:
        if self.view == _BLOCKED:
            by_rules = any(each.outcome == "denied" for each in self.memories.firings)
            fate = "denied" if self._other_mode == "warn" else "warned of"
            return guidance(
                "No failed fix has been tried again.",
                f"One that is will be {fate}, and listed here.",
                self.board.advice("rules", "shows what rules denied")
                if by_rules
                else self.board.setup_advice(),
            )
        if self.view == _WALLS and self._recent:
            return guidance("No failed fix stands.", "Those that do are grouped here by error.")
        if "session" in self._narrowing():
            return guidance(
                "The ledger has no fix from this session.",
                "It records them while the hooks are installed.",
                self.board.advice("back", "goes back"),
            )
        return guidance(
            "No fix has been recorded yet.",
            "One shows here when a connected agent edits code and then runs a check.",
            self.board.setup_advice(),
        )

    def row_actions(self, row: Row) -> dict[str, str]:
        offered = {"open": "attempts"} if isinstance(row, FileSummary | Wall) else {}
        offered |= {"unblock": "unblock"} if _unblock_target(row) else {}
        return offered | {
            "editor": "open file" if _files_of(row) else "",
            "to_lesson": "to lesson" if _attempt_of(row) else "",
            "session": "session" if isinstance(row, Attempt | Hit) and row.session else "",
        }

    def narrowed_to(self) -> str:
        match self._within:
            case ("session", session):
                return f"in “{one_line(self.memories.history.title_of(session), 40)}”"
            case ("file", file):
                return f"in {one_line(file, 48)}"
        return "with this error" if self._within else ""

    def list_actions(self) -> dict[str, str]:
        back = {"back": "back"} if self._within else {}
        return back | {"view": "view", "mode": f"{self._other_mode} mode"}

    async def matching(self, query: str) -> Sequence[Row]:
        found = await super().matching(query)
        has_older = len(self.rows) >= _LISTED and self.view in (_ATTEMPTS, _BLOCKED)
        if not (has_older and query.strip()) or self.arrangement.filters:
            return found
        ledger, oldest = self.memories.ledger, self.rows[-1].time
        search: Callable[..., Sequence[Row]] = (
            ledger.hits if self.view == _BLOCKED else partial(ledger.attempts, **self._narrowing())
        )
        older = await asyncio.to_thread(search, search=query, limit=2 * _LISTED)
        return [*found, *(row for row in older if row.time < oldest)]

    async def switch_view(self, view: str) -> None:
        narrowed, self._within = self._within, None
        await super().switch_view(view)
        if narrowed:
            await self.reload()

    async def reveal(self, key: str) -> None:
        if key.startswith("tried in:"):
            self._within, self.view = _Within("session", key.partition(":")[2]), _ATTEMPTS
            await self.start_over()
            return
        for view in (_BLOCKED, _ATTEMPTS):
            await self.switch_view(view)
            if any(self.key(row) == key for row in self.rows):
                break
        else:
            older = await asyncio.to_thread(self.memories.ledger.attempt, key.partition(":")[2])
            self.rows = [*self.rows, older]
        await super().reveal(key)

    async def back(self) -> bool:
        if await super().back():
            return True
        if (within := self._within) is None:
            return False
        await self.switch_view({"file": _FILES, "wall": _WALLS}.get(within.field, _ATTEMPTS))
        if within.field == "session":
            await self.board.jump_to("session", within.value)
        else:
            self.table.select(f"ledger:{within.value}")
        return True

    async def do_open(self) -> None:
        if isinstance(group := self.selected, FileSummary | Wall):
            self._within = (
                _Within("wall", group.wall) if isinstance(group, Wall) else _Within("file", group.file)
            )
            await super().switch_view(_ATTEMPTS)
        else:
            await super().do_open()

    async def do_session(self) -> None:
        if isinstance(row := self.selected, Attempt | Hit):
            await self.board.open_session(row.session, at=row.time)

    async def do_editor(self) -> None:
        """Open a file where the attempt changed it. Of several, the user picks one."""
        from learnboard_tui.ui.dialogs.picker import PickerChoice, pick

        root, attempt = self.memories.project.root, _attempt_of(self.selected)

        async def open_file(file: str) -> None:
            # An imported attempt can name any path.
            if not is_inside(path := os.path.normpath(os.path.join(root, file)), root):
                raise LearnboardError(f"{file} is outside this project.")
            line = await asyncio.to_thread(changed_line, attempt.diff if attempt else "", path, file)
            self.board.edit_file(path, line)

        files = [PickerChoice(plain(file), partial(open_file, file)) for file in _files_of(self.selected)]
        await pick(self.board, "Open a file", files)

    async def do_to_lesson(self) -> None:
        from learnboard_tui.ui.panes.new_entry import offer_lesson

        if attempt := _attempt_of(self.selected):
            await offer_lesson(self.board, ledger_text.lesson_from(attempt), attempt.session, attempt.time)

    async def do_unblock(self) -> None:
        ledger, target = self.memories.ledger, _unblock_target(self.selected)
        lifted = await asyncio.to_thread(partial(ledger.unblockable, **target))

        def unblock() -> Done:
            return Done(f"Unblocked {counted(len(ledger.unblock(**target)), 'failed fix', 'failed fixes')}")

        text = [
            *map(ledger_text.attempt_line, lifted),
            Paragraph(),
            Paragraph("The agent may then make these edits again. This cannot be undone.", tone="muted"),
        ]
        agreed = partial(self.board.changes.make, unblock, None, "ledger")
        await self.board.confirm(f"Unblock {counted(len(lifted), 'fix', 'fixes')}?", text, "unblock", agreed)

    async def do_mode(self) -> None:
        project, mode = self.memories.project, self._other_mode
        if project.settings.sources.get("mode") == "environment":
            raise LearnboardError("LEARNBOARD_MODE sets the mode; unset it first.")

        effect = "denied" if mode == "block" else "let through"

        def switch() -> Done:
            save_setting(project, "mode", mode)
            return Done(f"The ledger is in {mode} mode: a fix that already failed is {effect}.")

        agreed = partial(self.board.changes.make, switch, None, "config")
        if mode == "block":
            await agreed()
        else:
            text = markdown("A fix that already failed will be let through with a warning, and listed here.")
            await self.board.confirm("Switch to warn mode?", text, "switch", agreed)

    @property
    def _other_mode(self) -> str:
        return "warn" if self.memories.project.settings.mode == "block" else "block"

    def _session_name(self, session: str) -> str:
        """Its start and its title, since many sessions start with the same words."""
        known = self.memories.history.by_id.get(session)
        return f"{when(known.started)}  {one_line(known.title, 40)}" if known else session

    def _narrowing(self) -> dict[str, Any]:
        return dict([self._within] if self._within else [])


def _attempt_of(row: Row) -> Attempt | None:
    if isinstance(row, Hit):
        return row.cause
    return row if isinstance(row, Attempt) else None


def _files_of(row: Row) -> Sequence[str]:
    if isinstance(row, Attempt | Wall):
        return row.files
    return [row.file] if isinstance(row, Hit | FileSummary) and row.file else []


def _unblock_target(row: Row) -> dict[str, str]:
    if isinstance(row, FileSummary):
        return {"file": row.file} if row.blocking else {}
    attempt = _attempt_of(row)
    return {"attempt": attempt.id} if attempt and attempt.status == "fail" and not attempt.read_only else {}
