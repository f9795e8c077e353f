"""Copilot CLI: `session-state/ID/events.jsonl`, which holds its subagents' events too."""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.sessions.readers.base import About, Reader, error_of
from learnboard_tui.sessions.readers.diffs import hunks
from learnboard_tui.sessions.readers.fields import Row, number, seconds, string, table
from learnboard_tui.sessions.records import ASKING, BROKEN, INTERRUPTED, LIMITED, OVER, WORKING
from learnboard_tui.sessions.steps import COMMAND, EDIT, PLAN, PROMPT, QUESTION, SCRIPT, TOOL, Step

_FOOTER = re.compile(r"<(?:shellId: (\S+) completed|exited) with exit code (-?\d{1,10})>\s*$")
_RUNNING = re.compile(r"<command (?:started in background )?with shellId: ([^\s>]+)[^<>]*>\s*$")
_STOPPED = re.compile(r"<command with id: (\S+) stopped>")
_NAME = re.compile(r"(?m)^(?:name|summary): *([^|>\s].*)")
_ANSWER = re.compile(r"^User (?:selected|responded): *")
_HOOKS_WORDS = re.compile(r'\n\nTool "[^"\n]+" \w+\. Additional guidance from ')
_HEADLESS = "You are running in non-interactive mode"
_LAST_PROMPT = "last prompt"
_USAGE = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens")


class CopilotReader(Reader):
    """Reads Copilot's events. A call is `tool.execution_start`, its result `tool.execution_complete`."""

    @classmethod
    def about_path(cls, path: str) -> About:
        return About(os.path.basename(os.path.dirname(path)))

    @classmethod
    def name_beside(cls, path: str) -> str:
        settings = last_bytes(os.path.join(os.path.dirname(path), "workspace.yaml"), 1 << 16)
        name = _NAME.search(settings.decode("utf-8", "replace"))
        return name[1].strip("\r '\"") if name else ""

    def read(self, row: Row) -> None:
        kind, data, time = row["type"], table(row.get("data")), seconds(row.get("timestamp"))
        key, agent = f"{row.get('id')}{time}", string(row.get("agentId") or data.get("parentToolCallId"))
        if kind in ("session.start", "session.resume"):
            about, context = self.about, table(data.get("context"))
            about.cwd, about.started = about.cwd or string(context.get("cwd")), about.started or time
            about.branch = string(context.get("branch")) or about.branch
        elif kind == "user.message":
            typed = not agent and data.get("source") in (None, "user")
            self.prompt(key, time, string(data.get("content")), typed)
            if key in self.found and self.found[key].step.kind != PLAN:
                self.wait(_LAST_PROMPT, [self.found[key]])
        elif kind == "system.message" and not agent and data.get("role") == "system":
            # It is written when it changes, and after the first prompt that it holds for.
            self.about.scripted = _HEADLESS in string(data.get("content"))[:300]
            for step in self.end(_LAST_PROMPT):
                step.kind = SCRIPT if self.about.scripted else PROMPT
        elif kind == "assistant.message":
            self.calls.pop(_LAST_PROMPT, None)
            self.reply(key, time, string(data.get("content")), agent)
            self.stands(WORKING if data.get("toolRequests") else OVER, time, agent)
        elif kind == "tool.execution_start":
            self.stands(WORKING, time, agent)
            steps = self.steps_of(data["toolName"], data.get("arguments"), time, agent)
            for step in steps:
                step.agent = agent
            self.begin(string(data["toolCallId"]), key, steps)
        elif kind == "tool.execution_complete":
            self.stands(WORKING, time, agent)
            self._complete(data, key, time)
        elif kind == "system.notification" and table(data.get("kind")).get("type") == "shell_completed":
            # It waits on, for the read that brings its output.
            for found in self.calls.get(_shell(data["kind"]["shellId"]), ()):
                self.touch(found).exit_code = number(data["kind"].get("exitCode"))
        else:
            self._aside(kind, data, key, time, agent)

    def _aside(self, kind: str, data: Row, key: str, time: float, agent: str) -> None:
        if kind == "session.usage_record":
            usage = data["usage"]
            call = string(table(usage.get("accounting")).get("usageId")) or key
            self.spend(call, *map(usage.get, _USAGE), input_has_cache=True)
        elif kind == "abort":
            self.stands(INTERRUPTED, time, agent)
        elif kind == "session.error":
            kind_of_error, status = data.get("errorType"), data.get("statusCode")
            is_limit = kind_of_error in ("rate_limit", "quota") or status in (402, 429)
            self.stands(LIMITED if is_limit else BROKEN, time, agent)
        elif kind == "permission.requested":
            self.stands(ASKING, time, question=string(table(data.get("permissionRequest")).get("intention")))
        elif kind == "permission.completed":
            self.stands(WORKING, time)
            self.prompt(key, time, string(table(data.get("result")).get("feedback")), counts=False)

    def _complete(self, data: Row, key: str, time: float) -> None:
        """Give a call its result. A command that runs on is ended by a later call, which names its shell."""
        call, said = data["toolCallId"], _said(data)
        waiting = self.calls.get(call)
        if not waiting and (stopped := _STOPPED.match(said)):
            for step in self.end(_shell(stopped[1])):
                step.error = "Stopped" if step.exit_code is None else ""
        elif waiting and waiting[0].step.kind == COMMAND and (running := _RUNNING.search(said)):
            for step in self.end_in_background(call, _shell(running[1])):
                step.output = said[: running.start()]
        else:
            footer = None if waiting else _FOOTER.search(said)
            steps = self.end(_shell(footer[1]) if footer else call)
            for step in steps:
                _finish(step, data, alone=len(steps) == 1)
                if step.kind == QUESTION and _ANSWER.match(said):
                    self.answers(key, step, time, [_ANSWER.sub("", said)])


def _said(data: Row) -> str:
    """A call's result, without what hooks added to it."""
    return _HOOKS_WORDS.split(string(table(data.get("result")).get("content")), 1)[0]


def _shell(name: object) -> str:
    return f"shell {name}"


def _finish(step: Step, data: Row, *, alone: bool) -> None:
    result = table(data.get("result"))
    if data.get("success") is False:
        step.error = error_of(string(table(data.get("error")).get("message")))
    elif step.kind == COMMAND:
        step.output = _said(data)
        step.exit_code = number(table(data.get("shellExecution")).get("exitCode"))
        if footer := _FOOTER.search(step.output):
            step.output, step.exit_code = step.output[: footer.start()], int(footer[2])
        step.pending = step.exit_code is None
    elif step.kind == TOOL:
        step.output = _said(data)
    elif step.kind == EDIT and alone:
        step.diff = hunks(string(result.get("detailedContent"))) or step.diff


READER = CopilotReader
