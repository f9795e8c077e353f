"""The Ledger's view of past sessions' edits: by file, and then by prompt."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rich.text import Text

from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.learn.past_edits import FileWithEdits, PastEdit, by_file, edits_in
from learnboard_tui.sessions.records import FAILED, PASSED
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.listing import READING, ListPane
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.state.gleaning import Gleaning
from learnboard_tui.ui.text.prose import (
    Paragraph,
    figure,
    guidance,
    inline,
    joined,
    labelled,
    markdown,
    plain,
    section,
    verbatim,
)
from learnboard_tui.ui.text.step_text import short_command
from learnboard_tui.ui.text.times import age_cell, age_lead, when
from learnboard_tui.ui.widgets.table import Column

Row = FileWithEdits | PastEdit

_LOOKS = {PASSED: ("✓", "passed", "good"), FAILED: ("✗", "failed", "bad"), "": ("·", "no check", "muted")}
_LISTED_IN_DETAIL = 40


class PastEditsPane(ListPane[Row]):
    """The files that past sessions edited, with what the next check said."""

    VIEWS = ("Past edits",)

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self._edits = Gleaning(self.memories.history, edits_in)
        self._file = ""

    async def follow(self) -> None:
        await self._edits.follow(self.reload)

    def fetch(self) -> Sequence[Row]:
        files = by_file(self._edits.all())
        if self._file:
            return next((each.edits for each in files if each.file == self._file), [])
        return files

    def key(self, row: Row) -> str:
        return row.file if isinstance(row, FileWithEdits) else f"{row.session} {row.time}"

    def signatures(self, rows: Sequence[Row]) -> dict[str, object]:
        """No row is marked, since the past is no news."""
        return {}

    def is_filling(self) -> bool:
        return not self._edits.is_whole

    def search_text(self, row: Row) -> str:
        return row.file if isinstance(row, FileWithEdits) else _asked(row)

    def narrowed_to(self) -> str:
        return f"in {one_line(self._file, 48)}" if self._file else self._edits.extent

    def columns(self) -> list[Column[Any]]:
        if self._file:
            return [
                Column("Next check", _verdict, 10),
                Column("Prompt", lambda row: inline(_asked(row)), searched=True, lines=2),
                Column("Edits", lambda row: figure(row.edits), 5, right=True),
                Column("Age", lambda row: age_cell(row.time), 4, right=True),
            ]
        return [
            Column("File", lambda row: plain(row.file), searched=True, lines=2),
            Column("Changes", lambda row: figure(len(row.edits)), 7, right=True),
            Column("Passed", lambda row: figure(row.judged(PASSED), "good"), 6, right=True),
            Column("Failed", lambda row: figure(row.judged(FAILED), "bad"), 6, right=True),
            Column("Age", lambda row: age_cell(row.edits[0].time), 4, right=True),
        ]

    def facets(self) -> Mapping[str, Callable[[Any], str]]:
        return {"next check": lambda row: _LOOKS[row.verdict][1]} if self._file else {}

    def sorts(self) -> Mapping[str, Sort[Any]]:
        if self._file:
            return {}
        return {
            "last edited": Sort(column="Age"),
            "changes": Sort(lambda row: len(row.edits), descending=True, column="Changes"),
            "failed": Sort(lambda row: row.judged(FAILED), descending=True, column="Failed"),
            "name": Sort(lambda row: row.file, column="File"),
        }

    def describe(self, row: Row) -> tuple[str, list[Paragraph]]:
        if isinstance(row, FileWithEdits):
            sessions = counted(len({each.session for each in row.edits}), "session")
            about = joined([sessions, "✓ ✗ is what the next check said", "these never deny"])
            lines = map(_line, row.edits[:_LISTED_IN_DETAIL])
            return "File", [*verbatim(row.file, "bold"), Paragraph(about), *self.gap, *lines]
        fields = []
        if check := row.check:
            fields.append(("Check", plain(one_line(short_command(check.text, check.cwd), 120), "code")))
            if check.verdict == FAILED:
                fields.append(("Error", plain(one_line(check.output, 120), "bad")))
        fields.append(("Session", plain(self.memories.history.title_of(row.session), "muted")))
        about = joined([_verdict(row), counted(row.edits, "edit"), when(row.time)])
        return "Change", [Paragraph(about), *labelled(fields), *section("Prompt", markdown(_asked(row)))]

    def nothing_yet(self) -> list[Text]:
        if not self._edits.is_whole:
            return READING
        return guidance(
            "No past session edited a file here.",
            "Your agents' edits show here, with what the next check said.",
        )

    def row_actions(self, row: Row) -> dict[str, str]:
        return {"open": "changes" if isinstance(row, FileWithEdits) else "the edit", "session": "its prompt"}

    def list_actions(self) -> dict[str, str]:
        return {"back": "back"} if self._file else {}

    async def back(self) -> bool:
        if await super().back():
            return True
        if file := self._file:
            await self._list_file("")
            self.table.select(file)
        return bool(file)

    async def do_open(self) -> None:
        if isinstance(row := self.selected, FileWithEdits):
            await self._list_file(row.file)
        else:
            await self.board.open_session(row.session, at=row.time)

    async def do_session(self) -> None:
        edit = row.edits[0] if isinstance(row := self.selected, FileWithEdits) else row
        await self.board.open_session(edit.session, at=edit.prompt.time if edit.prompt else edit.time)

    async def _list_file(self, file: str) -> None:
        async with self._turn:
            self._file = file
            self._enter_view(self.view)
        await self.reload()


def _asked(edit: PastEdit) -> str:
    return edit.prompt.text if edit.prompt else "(no prompt)"


def _verdict(edit: PastEdit) -> Text:
    mark, word, tone = _LOOKS[edit.verdict]
    return Text(f"{mark} {word}", tone)


def _line(edit: PastEdit) -> Paragraph:
    mark, _, tone = _LOOKS[edit.verdict]
    lead = Text.assemble((f"{mark} ", tone), age_lead(edit.time, 3))
    return Paragraph(inline(_asked(edit)), lead, wraps=False)
