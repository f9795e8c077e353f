"""Gemini CLI: `tmp/NAME/chats/session-TIME-ID8.jsonl`, and a subagent's in a folder named for its session.

Older versions wrote `.json`, in a folder named for a hash of the project's path.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.sessions.readers.base import About, Reader, ending_after, error_of
from learnboard_tui.sessions.readers.diffs import hunks
from learnboard_tui.sessions.readers.fields import Row, parsed, seconds, string, table, text_of
from learnboard_tui.sessions.readers.lines import MAX_LINE, Lines
from learnboard_tui.sessions.records import INTERRUPTED, WORKING
from learnboard_tui.sessions.steps import COMMAND, EDIT, QUESTION, TOOL, Step

_FOOTER = re.compile(r"\n(?:Exit Code: (-?\d{1,10})\n)?(?:[A-Z][\w ]{1,20}: .*\n)??Process Group PGID: \d+")
_OLDER_RESULT = re.compile(
    r"(?s)Command: .*?\nDirectory: [^\n]*\nOutput: (.*)"
    r"\nError: [^\n]*\nExit Code: (?:(-?\d{1,10})|\(none\))\n"
)
_COPYING_SECONDS = 1
_USAGE = ("input", "cached", "cache_write", "output", "thoughts")
# No string holds a line break, so a line's indent tells its depth.
_LIST_START = b'  "messages": ['
_LIST_END = b"\n  ]"
_MESSAGE_END = b"    }"
_TAIL = 1 << 16


class _Document(Lines):
    """An older session, which is one indented JSON document, as rows. It is never in memory whole.

    The first row is all but the messages, and each message is a row. Laid out otherwise, it is one row.
    """

    def read(self, amount: int, idle: object = None) -> Iterator[tuple[int, Row | None]]:
        stop = self.position + amount
        with open(self.path, "rb") as file:
            file.seek(self.position)
            while self.position < stop:
                place, (row, is_whole) = self.position, self._row(file)
                if not is_whole:
                    self.finished = True
                    return
                self.position = file.tell()
                yield place, row

    def at(self, places: Iterable[int]) -> Iterator[tuple[int, Row | None]]:
        with open(self.path, "rb") as file:
            for place in places:
                file.seek(place)
                yield place, self._row(file)[0]

    def _row(self, file: BinaryIO) -> tuple[Row | None, bool]:
        """The next row, and whether all of it is there."""
        is_first, text = file.tell() == 0, bytearray()
        while line := file.readline(MAX_LINE):
            if len(text) < MAX_LINE:
                text += line
            if is_first and line.rstrip() == _LIST_START:
                _, end, rest = last_bytes(self.path, _TAIL).rpartition(_LIST_END)
                return (end and parsed(bytes(text) + end + rest)) or parsed(bytes(text) + b"]}"), True
            if not is_first and line.startswith(_MESSAGE_END) and line.endswith(b"\n"):
                return parsed(bytes(text.rstrip(b",\r\n"))) if len(text) < MAX_LINE else None, True
        row = parsed(bytes(text)) if is_first and len(text) < MAX_LINE else None
        return row, row is not None


class GeminiReader(Reader):
    """Reads Gemini's rows. A message is written again, whole, each time that one of its calls moves on."""

    _compressed = 0.0

    @classmethod
    def rows(cls, path: str, position: int = 0) -> Lines:
        return (_Document if path.endswith(".json") else Lines)(path, position)

    @classmethod
    def about_path(cls, path: str) -> About:
        about = super().about_path(path)
        project, _, rest = path.rpartition(f"{os.sep}chats{os.sep}")
        about.parent = os.path.dirname(rest)
        about.cwd = os.fsdecode(last_bytes(os.path.join(project, ".project_root"), 4096)).strip()
        if not about.cwd:
            listing = os.path.join(os.path.dirname(os.path.dirname(project)), "projects.json")
            names = table((parsed(last_bytes(listing, 1 << 24)) or {}).get("projects"))
            about.cwd = next((root for root, name in names.items() if name == os.path.basename(project)), "")
        return about

    def read(self, row: Row) -> None:
        about = self.about
        if "sessionId" in row:
            about.id, about.started = string(row["sessionId"]), seconds(row.get("startTime"))
            if row.get("kind") == "subagent":
                about.agent = about.id
        about.name = string(table(row.get("$set", row)).get("summary")) or about.name
        if "$patch" in row:
            self.context.pop("copies", None)
        for message in table(row.get("$set", row)).get("messages") or [row]:
            self._message(message)
        if "$set" in row and "messages" in row["$set"]:
            self.context.pop("copies", None)

    def _message(self, message: Row) -> None:
        kind, key, time = message.get("type"), f"{message.get('id')}", seconds(message.get("timestamp"))
        text = text_of(message.get("displayContent") or message.get("content"))
        if kind == "user" and text.startswith("<") and "</state_snapshot>" in text:
            # A compression writes its summary, then the messages that it keeps, again and all at one time.
            self.context["copies"], self._compressed = self.place, time
        if abs(time - self._compressed) < _COPYING_SECONDS and "copies" in self.context:
            return
        if kind == "user":
            self.prompt(key, time, text)
        elif kind == "gemini":
            self.reply(key, time, text)
            if tokens := message.get("tokens"):
                self.spend(key, *map(tokens.get, _USAGE), input_has_cache=True)
            # Its calls are added only later, so a reply may or may not be the turn's last.
            self.stands(WORKING if message.get("toolCalls") else "", time)
            for call in message.get("toolCalls") or ():
                self._call(call, key, time)
        elif kind == "info" and text.startswith("Request cancelled"):
            self.stands(INTERRUPTED, time)
        elif kind == "error":
            self.stands(ending_after(text), time)

    def _call(self, call: Row, key: str, time: float) -> None:
        response = table(table((call.get("result") or [{}])[0].get("functionResponse")).get("response"))
        status = call.get("status")
        for step in self.steps_of(call["name"], call.get("args"), time):
            step.id = string(call.get("id"))
            self.add(f"{key}{step.id}", step)
            if step.kind == EDIT:
                step.diff = hunks(string(table(call.get("resultDisplay")).get("fileDiff"))) or step.diff
            if status in ("error", "cancelled"):
                step.error = error_of(string(response.get("error")) or status.capitalize())
            elif status != "success":
                step.pending = True
            elif step.kind == COMMAND:
                _finish(step, _said(response))
            elif step.kind in (TOOL, QUESTION):
                step.output = _said(response)
            if step.kind == QUESTION and not step.pending:
                given = table((parsed(step.output) or {}).get("answers")).values()
                self.answers(f"{key}{step.id}", step, time, given)
        if status == "cancelled":
            self.stands(INTERRUPTED, time)


def _said(response: Row) -> str:
    """A call's result, without its wrapping and what hooks added to it."""
    said = string(response.get("output")).partition("\n\n<hook_context>")[0]
    return re.sub(r"\A<untrusted_context[^>\n]*>\n", "", said).removesuffix("\n</untrusted_context>")


def _finish(step: Step, said: str) -> None:
    """Give a command its result. Only one that ran to its end has the footer, which omits a code of 0."""
    said = said.removeprefix("Output: ")
    footers = list(_FOOTER.finditer(said))
    if older := _OLDER_RESULT.match(said):
        step.output, step.exit_code = older[1], int(older[2]) if older[2] else None
    elif footers:
        step.output, step.exit_code = said[: footers[-1].start()], int(footers[-1][1] or 0)
    else:
        step.output = said
    step.output = "" if step.output == "(empty)" else step.output


READER = GeminiReader
