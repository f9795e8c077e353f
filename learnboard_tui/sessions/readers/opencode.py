"""OpenCode: the `part` rows of one session in its database."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from learnboard_tui.sessions.readers.base import About, Reader, error_of
from learnboard_tui.sessions.readers.diffs import hunks
from learnboard_tui.sessions.readers.fields import Row, number, parsed, string, table
from learnboard_tui.sessions.readers.lines import MAX_LINE, Lines
from learnboard_tui.sessions.readers.opencode_database import opened
from learnboard_tui.sessions.records import BROKEN, INTERRUPTED, LIMITED, OVER, WORKING
from learnboard_tui.sessions.steps import COMMAND, QUESTION, TOOL

_PART = f"""
SELECT iif(length(part.data) < {MAX_LINE}, part.data, ''), part.time_created,
    json_extract(message.data, '$.role'), json_extract(message.data, '$.time.created'),
    json_extract(message.data, '$.error.name'), json_extract(message.data, '$.error.data.statusCode'),
    json_extract(message.data, '$.summary') IS 1
FROM part JOIN message ON message.id = message_id WHERE part.rowid = ?
"""
_FROM_MESSAGE = ("at", "role", "began", "fault", "fault_code", "is_summary")
_FEEDBACK = "with the following feedback: "
_HEADLESS = '{"permission":"question","pattern":"*","action":"deny"}'
"""`opencode run` puts this among its session's rules."""


class Parts(Lines):
    """OpenCode's parts as rows. They change in place, so a place is a row id and `position` a time."""

    def read(self, amount: int, idle: object = None) -> Iterator[tuple[int, Row | None]]:
        file, _, session = self.path.rpartition("#")
        changed = "FROM part WHERE session_id = ? AND time_updated >= ? ORDER BY time_updated"
        places, start, self.finished = [], self.position, True
        with opened(file) as database:
            for place, size, time in database.execute(
                f"SELECT rowid, length(data), time_updated {changed}", (session, start)
            ):
                later, self.position = time > self.position, time
                if amount <= 0 and later:
                    self.finished = False
                    break
                places.append(place)
                amount -= size
        return self.at(sorted(places))

    def at(self, places: Iterable[int]) -> Iterator[tuple[int, Row | None]]:
        with opened(self.path.rpartition("#")[0]) as database:
            for place in places:
                for data, *more in database.execute(_PART, (place,)).fetchall():
                    part = parsed(data)
                    yield place, part and part | dict(zip(_FROM_MESSAGE, more, strict=True))

    def seal(self) -> int:
        """A value that changes when the user takes a turn back."""
        file, _, session = self.path.rpartition("#")
        query = "SELECT count(*) FROM part WHERE session_id = ? AND time_created < ?"
        with opened(file) as database:
            return int(database.execute(query, (session, self.position)).fetchone()[0])


class OpenCodeReader(Reader):
    """Reads OpenCode's parts, each of which holds a call and its result."""

    @classmethod
    def rows(cls, path: str, position: int = 0) -> Lines:
        return Parts(path, position)

    @classmethod
    def about_path(cls, path: str) -> About:
        row = _session_row(path)
        about = About(path.rpartition("#")[2], string(row.get("directory")))
        about.parent, about.started = string(row.get("parent_id")), row.get("time_created", 0) / 1000
        about.agent = about.id if about.parent else ""
        about.scripted = not about.parent and _HEADLESS in string(row.get("permission"))
        return about

    @classmethod
    def name_beside(cls, path: str) -> str:
        name = string(_session_row(path).get("title"))
        return "" if name.startswith(("New session - ", "Child session - ")) else name

    def read(self, row: Row) -> None:
        # A fork's copy has new ids, but its message keeps the time.
        time, began = row["at"] / 1000, row["began"]
        if row["type"] == "text" and not (row.get("synthetic") or row.get("ignored") or row["is_summary"]):
            text = string(row["text"])
            (self.prompt if row["role"] == "user" else self.reply)(f"{began}{text[:200]}", time, text)
        elif row["type"] == "tool" and (state := row["state"])["status"] != "pending":
            self._call(row, state, time)
        elif row["type"] == "step-finish":
            self.stands(OVER if row.get("reason") == "stop" else WORKING, time)
            tokens = table(row.get("tokens"))
            cache = table(tokens.get("cache"))
            counts = tokens.get("input"), cache.get("read"), cache.get("write")
            self.spend(f"{began}{tokens}", *counts, tokens.get("output"), tokens.get("reasoning"))
        if row["fault"] == "MessageAbortedError":
            self.stands(INTERRUPTED, time)
        elif row["fault"]:
            self.stands(LIMITED if row["fault_code"] == 429 else BROKEN, time)

    def _call(self, row: Row, state: Row, time: float) -> None:
        self.stands(WORKING, time)
        call, details, error = (
            string(row.get("callID")),
            table(state.get("metadata")),
            string(state.get("error")),
        )
        key = f"{row['began']}{call}"
        for index, step in enumerate(self.steps_of(row["tool"], state.get("input"), time)):
            step.id, step.pending = call, state["status"] == "running"
            step.error = error_of(error) if state["status"] == "error" else ""
            self.add(f"{key}/{index}", step, index == 0)
            if step.kind in (COMMAND, TOOL):
                step.output, step.exit_code = string(state.get("output")), number(details.get("exit"))
            elif row["tool"] == "edit":
                step.diff = hunks(string(details.get("diff"))) or step.diff
            elif step.kind == QUESTION and not step.pending:
                self.answers(key, step, time, [one for each in details.get("answers") or () for one in each])
        if words := error.partition(_FEEDBACK)[2]:
            self.prompt(f"{key}!", time, words, counts=False)


def _session_row(path: str) -> Row:
    """The session's row, with whichever columns this version has."""
    file, _, session = path.rpartition("#")
    with opened(file) as database:
        found = database.execute("SELECT * FROM session WHERE id = ?", (session,))
        return dict(zip([column[0] for column in found.description], found.fetchone() or (), strict=False))


READER = OpenCodeReader
