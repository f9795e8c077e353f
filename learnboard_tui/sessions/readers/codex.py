"""Codex: `sessions/Y/M/D/rollout-TIME-ID.jsonl`, which goes on in another file after each rewind.

Up to three rows tell of one call: the model's request, an event with the true result, and the output
that the model saw. Older versions lack the event, and a request may be a script of several calls.
"""

from __future__ import annotations

import os
import re
import shlex
from functools import lru_cache
from urllib.parse import unquote

from learnboard_tui.basics.files import stamp
from learnboard_tui.basics.folders import upward
from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.sessions.keeping.homes import codex_thread
from learnboard_tui.sessions.readers.base import About, Found, Reader, ending_after, error_of, own_call
from learnboard_tui.sessions.readers.codex_script import script_calls
from learnboard_tui.sessions.readers.diffs import hunks, patch_steps, written
from learnboard_tui.sessions.readers.fields import (
    Row,
    first_string,
    number,
    parsed,
    seconds,
    string,
    table,
    text_of,
)
from learnboard_tui.sessions.readers.lines import Chain, Lines
from learnboard_tui.sessions.records import BROKEN, INTERRUPTED, LIMITED, OVER, WORKING
from learnboard_tui.sessions.steps import COMMAND, EDIT, PLAN, QUESTION, Step
from learnboard_tui.shell.paths import has_drive

_EXIT_CODE = re.compile(r"(?:exited with code|Exit code:) (-?\d{1,10})")
_RUNNING = re.compile(r"running with session ID (\d+)")
_USAGE = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")
_PROCESS = "process "


class CodexReader(Reader):
    """Reads Codex's rows. A call's event is trusted over the output that the model saw."""

    idle = re.compile(
        rb'\{"timestamp":"[^"]*+",(?:"ordinal":\d++,)?"type":"\w++","payload":\{"type":'
        rb'"(?:reasoning|agent_reasoning|message)"'
    )
    turn = ""
    cwd = ""

    @classmethod
    def rows(cls, path: str, position: int = 0) -> Lines:
        return Chain(path, position)

    @classmethod
    def about_path(cls, path: str) -> About:
        return About(codex_thread(path.partition("\n")[0]))

    @classmethod
    def name_beside(cls, path: str) -> str:
        first = path.partition("\n")[0]
        listings = (os.path.join(folder, "session_index.jsonl") for folder in upward(first)[2:6])
        listing = next(filter(os.path.isfile, listings), "")
        return _names(listing, stamp(listing)).get(codex_thread(first), "") if listing else ""

    def read(self, row: Row) -> None:
        outer, item = row.get("type"), table(row.get("payload"))
        kind = item.get("type")
        time = seconds(row.get("timestamp"))
        if kind in ("function_call", "custom_tool_call"):
            self._request(item, time)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._output(item["call_id"], text_of(item.get("output")), time)
        elif outer == "token_usage_record":
            self._record(item or row)
        elif kind == "token_count":
            self._count(table(item.get("info")))
        elif outer == "event_msg":
            self._event(item["item"] if kind == "item_completed" else item, time)
        elif outer == "turn_context":
            self.cwd, self.context["cwd"] = string(item.get("cwd")), self.place
        elif outer == "session_meta" and not self.about.cwd:  # A fork has its parent's too, later.
            self._describe(item, time)

    def _describe(self, meta: Row, time: float) -> None:
        about = self.about
        about.cwd, about.started = string(meta.get("cwd")), time
        about.branch = string(table(meta.get("git")).get("branch"))
        if subagent := table(meta.get("source")).get("subagent"):
            spawn = table(table(subagent).get("thread_spawn"))
            parent = string(spawn.get("parent_thread_id") or meta.get("parent_thread_id"))
            about.agent, about.parent = about.id, parent
        about.remote = string(table(meta.get("git")).get("repository_url"))
        about.scripted = meta.get("originator") == "codex_exec" or meta.get("source") == "exec"
        about.scripted |= bool(subagent) and "thread_spawn" not in table(subagent)  # A reviewer.

    def _record(self, record: Row) -> None:
        key = f"{record.get('response_id') or self.place}"
        self.spend(key, *map(record["usage"].get, _USAGE), input_has_cache=True)
        if "usage" not in self.context:  # Until now it looked like an older version's, with only counts.
            self.context["usage"] = self.place
            counted = [each for each in self.usage if each != key and self.usage[each] == self.usage[key]]
            for each in counted:
                del self.usage[each]

    def _count(self, info: Row) -> None:
        """Note an older version's tokens. Its counts are repeated, and the running total tells a repeat."""
        if "usage" not in self.context and (last := info.get("last_token_usage")):
            self.spend(f"{info.get('total_token_usage')}", *map(last.get, _USAGE), input_has_cache=True)

    def _event(self, item: Row, time: float) -> None:
        kind, call = item.get("type"), first_string(item, "call_id", "id")
        if kind == "task_started":
            self.turn, self.context["turn"] = string(item.get("turn_id")), self.place
            self.stands(WORKING, time)
        elif kind in ("user_message", "UserMessage"):
            text = text_of(item.get("message") or item.get("content"))
            text = text.rpartition("## My request for Codex:")[2]
            self.prompt(f"{self.turn or time}>{text[:200]}", time, text)
        elif kind in ("agent_message", "AgentMessage"):
            text = text_of(item.get("message") or item.get("content"))
            self.reply(f"{self.turn or time}<{text[:200]}", time, text)
        elif kind in ("exec_command_end", "CommandExecution"):
            self._command_ended(item, call, time)
        elif kind in ("patch_apply_end", "FileChange"):
            self._patch_ended(item, call, time)
        elif kind == "Plan":
            self.add(f"{self.turn}{item.get('id')}", Step(PLAN, time, text=string(item.get("text"))))
        elif kind in ("mcp_tool_call_end", "McpToolCall"):
            self._tool_ended(item, call, time)
        elif kind == "turn_aborted":
            self.stands(INTERRUPTED, time)
        elif kind == "error" or (kind == "task_complete" and item.get("error")):
            self.stands(ending_after(f"{item.get('error') or item}"), time)
        elif kind == "task_complete" and self.about.ending not in (LIMITED, BROKEN):
            self.stands(OVER, time)
        elif kind == "thread_name_updated":
            self.about.name = string(item.get("thread_name"))

    def _tool_ended(self, item: Row, call: str, time: float) -> None:
        """Add a call to our MCP server. Its event comes whether or not a script made the call."""
        asked = table(item.get("invocation")) or item
        if step := own_call(f"{asked.get('server')}_{asked.get('tool')}", asked.get("arguments"), time):
            step.id, result = call, table(item.get("result"))
            step.output = text_of(table(result.get("Ok", result)).get("content"))
            self.add(f"{self.turn}{step.id}", step)

    def _request(self, item: Row, time: float) -> None:
        self.stands(WORKING, time)
        name, call, source = item["name"], string(item["call_id"]), string(item.get("input"))
        given = parsed(item["arguments"]) or {} if "arguments" in item else {}
        if name in ("exec_command", "shell", "shell_command"):
            groups = [[self._command(given.get("cmd") or given.get("command"), given.get("workdir"), time)]]
        elif name == "apply_patch":
            groups = [patch_steps(source or string(given.get("input")), time, self.cwd)]
        elif name == "request_user_input":
            groups = [[self.question(given.get("questions"), time)]]
        elif name == "exec":
            groups = [
                patch_steps(text, time, self.cwd) if is_patch else [self._command(text, folder, time)]
                for is_patch, text, folder in script_calls(source)
            ]
        else:
            if name == "write_stdin" and (polled := self.calls.get(f"{_PROCESS}{given.get('session_id')}")):
                polled[0].places.append(self.place)
                self.wait(call, polled)
            return
        # A fork's copy has new times, and a published transcript may have lost its ids.
        made = [
            found
            for index, steps in enumerate(filter(None, groups))
            for found in self.begin(call, f"{self.turn}{call}{index}{(steps[0].text or source)[:200]}", steps)
        ]
        if made:
            self.wait(call, made)

    def _command(self, words: object, folder: object, time: float) -> Step:
        cwd = os.path.join(self.cwd or self.about.cwd, string(folder)) if folder else self.cwd
        return Step(COMMAND, time, text=_command_line(words), cwd=cwd)

    def _waiting(self, kind: str, subject: str) -> Found | None:
        """The latest call with that command line or path that has no result yet."""
        for call in reversed(self.calls.values()):
            for found in call:
                if found.step.pending and found.step.kind == kind and subject in _subjects(found.step):
                    return found
        return None

    def _command_ended(self, item: Row, call: str, time: float) -> None:
        line = _command_line(item.get("command"))
        found = self._waiting(COMMAND, line) or self._waiting(COMMAND, call)
        if found is None and item["type"] == "exec_command_end":
            return
        step = self.touch(found or self.add(f"{self.turn}{call}", Step(COMMAND, time, text=line)))
        step.id, step.exit_code = call, number(item.get("exit_code"))
        step.output = string(item.get("aggregated_output")) or step.output
        cwd = string(item.get("cwd"))
        step.cwd = unquote(cwd.removeprefix("file://")) if cwd.startswith("file://") else cwd or step.cwd
        step.cwd = os.path.normpath(step.cwd[1:]) if has_drive(step.cwd[1:]) else step.cwd
        step.error = "Refused" if item.get("status") == "declined" else ""
        for name in [name for name, each in self.calls.items() if each == [found] and _PROCESS in name]:
            del self.calls[name]

    def _patch_ended(self, item: Row, call: str, time: float) -> None:
        for index, (path, change) in enumerate(table(item.get("changes")).items()):
            found = self._waiting(EDIT, os.path.normpath(path))
            if found is None and item["type"] == "patch_apply_end":
                continue
            key = f"{self.turn}{call}{path}"
            step = self.touch(found or self.add(key, Step(EDIT, time, path=path), index == 0))
            step.id = call
            if item.get("success") is False or item.get("status") in ("failed", "declined"):
                step.error = error_of(string(item.get("stderr")))
            if self.diffs and change.get("type") == "add":
                step.diff = written(string(change.get("content")))
            elif self.diffs:
                step.diff = hunks(string(change.get("unified_diff"))) or step.diff

    def _output(self, call: str, said: str, time: float) -> None:
        every = self.calls.pop(call, [])
        head, ran, body = said.partition("Output:\n")
        scripted = head.startswith("Script ")
        alone = sum(found.step.kind == COMMAND for found in every) == 1
        for found in every:
            settled, step = not found.step.pending, self.touch(found)
            if settled:
                step.output = step.output or (body if step.kind == COMMAND and not scripted else "")
            elif step.kind == QUESTION:
                result = parsed(said)
                step.error = error_of(said) if result is None else ""
                answers = table((result or {}).get("answers")).values()
                given = [answer.removeprefix("user_note: ") for each in answers for answer in each["answers"]]
                self.answers(found.key, step, time, given)
            elif step.kind == EDIT:
                failed = head.startswith("Script failed") if scripted else "Success" not in said
                step.error = error_of(body.strip() or said) if failed else ""
            elif not scripted and ran:
                self._command_output(found, head, body)
            elif not scripted:
                _old_output(step, said)
            elif alone:  # The outputs of a script's several commands cannot be told apart.
                self._script_output(found, head, body.lstrip("\n"))

    def _command_output(self, found: Found, head: str, body: str) -> None:
        found.step.output += body
        if code := _EXIT_CODE.search(head):
            found.step.exit_code = int(code[1])
            self.calls = {name: each for name, each in self.calls.items() if each[0] is not found}
        elif process := _RUNNING.search(head):
            self._still_running(found, process[1])

    def _script_output(self, found: Found, head: str, body: str) -> None:
        step, result = found.step, (parsed(body) if body.startswith("{") else None) or {}
        if head.startswith("Script failed"):
            step.error = error_of(body.removeprefix("Script error:\n"))
            return
        step.output, step.exit_code = string(result.get("output", body)), number(result.get("exit_code"))
        if "session_id" in result or head.startswith("Script running"):
            self._still_running(found, result.get("session_id", found.key))

    def _still_running(self, found: Found, process: object) -> None:
        found.step.pending = True
        self.wait(f"{_PROCESS}{process}", [found])


@lru_cache(maxsize=4)
def _names(listing: str, _stamp: object) -> dict[str, str]:
    rows = filter(None, map(parsed, last_bytes(listing, 1 << 24).splitlines()))
    return {string(row.get("id")): string(row.get("thread_name")) for row in rows}


def _subjects(step: Step) -> tuple[str, str]:
    return (step.text, step.id) if step.kind == COMMAND else (step.path, step.path)


def _old_output(step: Step, said: str) -> None:
    """Give a command an early version's result, which is JSON unless the command did not run."""
    result = (parsed(said) if said.startswith("{") else None) or {}
    if "output" in result:
        step.output = string(result["output"])
        step.exit_code = number(table(result.get("metadata")).get("exit_code"))
    else:
        step.error = error_of(said)


def _command_line(words: object) -> str:
    if not isinstance(words, list):
        return string(words)
    if len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command"):
        return string(words[-1])
    return shlex.join(words)


READER = CodexReader
