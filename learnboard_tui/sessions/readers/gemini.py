"""Gemini CLI: `tmp/NAME/chats/session-TIME-ID8.jsonl`, and a subagent's in a folder named for its session.

Older versions wrote `.json`, in a folder named for a hash of the project's path.
"""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.sessions.readers.base import (
    About,
    Reader,
    error_of,
    own_call,
    seconds,
    string,
    table,
    text_of,
)
from learnboard_tui.sessions.readers.diffs import hunks, replaced, written
from learnboard_tui.sessions.readers.documents import Document
from learnboard_tui.sessions.readers.lines import Lines, Row, parsed
from learnboard_tui.sessions.records import BROKEN, INTERRUPTED, LIMITED, WORKING
from learnboard_tui.sessions.steps import COMMAND, EDIT, QUESTION, READ, TOOL, Step

_FOOTER = re.compile(r"\n(?:Exit Code: (-?\d{1,10})\n)?(?:[A-Z][\w ]{1,20}: .*\n)??Process Group PGID: \d+")
_OLDER_RESULT = re.compile(
    r"(?s)Command: .*?\nDirectory: [^\n]*\nOutput: (.*)"
    r"\nError: [^\n]*\nExit Code: (?:(-?\d{1,10})|\(none\))\n"
)
_COPYING_SECONDS = 1
_LIMIT = re.compile(r"(?i)quota|rate.?limit|usage limit|429")
_USAGE = ("input", "cached", "cache_write", "output", "thoughts")


class GeminiReader(Reader):
    """A message is written again, whole, each time that one of its calls moves on."""

    _compressed = 0.0

    @classmethod
    def rows(cls, path: str, position: int = 0) -> Lines:
        return (Document if path.endswith(".json") else Lines)(path, position)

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
                if step := self._call(call, time):
                    self.add(f"{key}{step.id}", step)
                    if step.kind == QUESTION and not step.pending:
                        given = table((parsed(step.output) or {}).get("answers")).values()
                        self.answers(f"{key}{step.id}", step, time, given)
                if call.get("status") == "cancelled":
                    self.stands(INTERRUPTED, time)
        elif kind == "info" and text.startswith("Request cancelled"):
            self.stands(INTERRUPTED, time)
        elif kind == "error":
            self.stands(LIMITED if _LIMIT.search(text) else BROKEN, time)

    def _call(self, call: Row, time: float) -> Step | None:
        name, given = call["name"], table(call.get("args"))
        path = string(given.get("file_path") or given.get("absolute_path"))
        if name == "run_shell_command":
            cwd = os.path.normpath(os.path.join(self.about.cwd, string(given.get("dir_path"))))
            step = Step(COMMAND, time, text=string(given.get("command")), cwd=cwd)
        elif name == "read_file":
            step = Step(READ, time, path=path)
        elif name in ("replace", "write_file"):
            step = Step(
                EDIT, time, path=path, diff=hunks(string(table(call.get("resultDisplay")).get("fileDiff")))
            )
            if not step.diff and name == "replace":
                step.diff = replaced(string(given.get("old_string")), string(given.get("new_string")))
            step.diff = step.diff or written(string(given.get("content")))
        elif name == "ask_user":
            step = self.question(given.get("questions"), time)
        elif own := own_call(name, given, time):
            step = own
        else:
            return None
        step.id = string(call.get("id"))
        response = table(table((call.get("result") or [{}])[0].get("functionResponse")).get("response"))
        if call.get("status") in ("error", "cancelled"):
            step.error = error_of(string(response.get("error")) or call["status"].capitalize())
        elif call.get("status") != "success":
            step.pending = True
        elif step.kind == COMMAND:
            _finish(step, _said(response))
        elif step.kind in (TOOL, QUESTION):
            step.output = _said(response)
        return step


def _said(response: Row) -> str:
    """A call's result, without its wrapping and what hooks added to it."""
    said = string(response.get("output")).partition("\n\n<hook_context>")[0]
    return re.sub(r"\A<untrusted_context[^>\n]*>\n", "", said).removesuffix("\n</untrusted_context>")


def _finish(step: Step, said: str) -> None:
    """Only a command that ran to its end has the footer, which names no exit code of 0."""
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
