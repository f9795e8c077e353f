"""Claude Code: `projects/SLUG/ID.jsonl`, and a subagent's in `ID/subagents/`."""

from __future__ import annotations

import os
import re

from learnboard_tui.sessions.readers.base import About, Reader, error_of, seconds, string, table, text_of
from learnboard_tui.sessions.readers.diffs import replaced, written
from learnboard_tui.sessions.readers.lines import Row
from learnboard_tui.sessions.steps import COMMAND, EDIT, READ, Step

_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
_SENT_AWAY = re.compile(r"Command running in background with ID: (\w+)")
_NOTICE = re.compile(
    r"(?s)<task-notification>\s*<task-id>(\w+)<.*?<status>(\w+)</status>\s*<summary>(.*?)</summary>"
)
_NOTICE_CODE = re.compile(r'exit code (-?\d{1,10})[^"]*$')
_NO_OUTPUT = "(The transcript lacks what it printed in the background.)"
_SLASH_COMMAND = re.compile(r"<command-name>([^<]*)</command-name>(?:.*?<command-args>([^<]*))?", re.DOTALL)


class ClaudeReader(Reader):
    """A call is a block of an `assistant` row, and its result a block of a `user` row."""

    idle = re.compile(
        rb'\{(?:"type":"(?:file-history-snapshot|last-prompt|permission-mode|ai-title|api-request-blob)"'
        rb'|"parentUuid":[^,]*+,"isSidechain":\w++,"attachment":\{"type":"(?!queued_command)'
        rb'|"parentUuid":.{0,400}?,"type":"progress","data":\{"type":"(?:hook|bash)_progress")'
    )

    @classmethod
    def about_path(cls, path: str) -> About:
        about = super().about_path(path)
        session, nested, _ = path.rpartition(f"{os.sep}subagents{os.sep}")
        if about.id.startswith("agent-"):
            about.agent, about.typed = about.id.removeprefix("agent-"), False
            about.parent = os.path.basename(session) if nested else ""
        return about

    def read(self, row: Row) -> None:
        about, kind, cwd = self.about, row.get("type"), string(row.get("cwd"))
        about.cwd = about.cwd or cwd
        about.started = about.started or seconds(row.get("timestamp"))
        about.branch = string(row.get("gitBranch")) or about.branch
        if about.agent and not about.parent:
            about.parent = string(row.get("sessionId"))
        agent = (string(row.get("agentId")) or "subagent") if row.get("isSidechain") else ""
        if kind == "progress" and (data := row["data"]).get("type") == "agent_progress":
            row, agent = data["message"], string(data.get("agentId")) or "subagent"
            kind = row.get("type")
        if kind == "assistant":
            self._assistant(row, cwd, agent)
        elif kind == "user":
            self._user(row, agent)
        elif kind == "attachment" and (queued := row["attachment"]).get("type") == "queued_command":
            self._prompt(row, text_of(queued.get("prompt")), not agent and _by_person(queued))
        elif kind == "queue-operation":
            self._notice(string(row.get("content")))

    def _assistant(self, row: Row, cwd: str, agent: str) -> None:
        stamp, content = row.get("timestamp"), row["message"]["content"]
        said = type(content) is not list
        for block in () if said else content:
            if block["type"] == "text":
                said = True
            elif block["type"] == "tool_use" and (step := self._call(block, seconds(stamp))):
                step.cwd, step.agent = cwd, agent
                self.begin(string(block["id"]), f"{block['id']}{stamp}", [step])
        if said:
            self.reply(f"{row.get('uuid') or self.place}{stamp}", seconds(stamp), text_of(content), agent)

    def _call(self, block: Row, time: float) -> Step | None:
        name, given = block["name"], table(block.get("input"))
        if name in ("Bash", "PowerShell"):
            return Step(COMMAND, time, text=string(given.get("command")))
        path = string(given.get("file_path") or given.get("notebook_path"))
        if name == "Read":
            return Step(READ, time, path=path)
        if name not in ("Edit", "MultiEdit", "Write", "NotebookEdit"):
            return None
        step = Step(EDIT, time, path=path)
        if self.diffs and name == "Write":
            step.diff = written(string(given.get("content")))
        elif self.diffs:
            step.diff = "".join(
                replaced(
                    string(edit.get("old_string")), string(edit.get("new_string", edit.get("new_source")))
                )
                for edit in given.get("edits") or [given]
            )
        return step

    def _user(self, row: Row, agent: str) -> None:
        content = row["message"]["content"]
        results = [each for each in content if each["type"] == "tool_result"] if type(content) is list else []
        for result in results:
            self._result(result, table(row.get("toolUseResult")))
        if not (results or row.get("isMeta") or row.get("isCompactSummary")):
            self._prompt(row, text_of(content), not agent and _by_person(row))
        elif not results:
            self._notice(text_of(content))

    def _result(self, result: Row, details: Row) -> None:
        call, task = result["tool_use_id"], string(details.get("backgroundTaskId"))
        if not details and (sent := _SENT_AWAY.match(text_of(result.get("content")))):
            task = sent[1]  # A subagent's rows have no details.
        for step in self.end_in_background(call, task) if task else self.end(call):
            self._finish(step, result, details)
        if string(details.get("message")).startswith("Successfully stopped task"):
            for step in self.end(string(details.get("task_id"))):
                step.error = "Stopped"

    def _notice(self, text: str) -> None:
        """The end of a background command. Its output is in a temporary file, not in the transcript."""
        if not (notice := _NOTICE.match(text)):
            return
        for step in self.end(notice[1]):
            # An empty output would read as a linter's silence, which is a pass.
            step.output = f"{step.output}\n{_NO_OUTPUT}".lstrip()
            if notice[2] not in ("completed", "failed"):
                step.error = "Stopped"
            elif code := _NOTICE_CODE.search(notice[3]):
                step.exit_code = int(code[1])

    def _prompt(self, row: Row, text: str, typed: bool) -> None:
        self._notice(text)
        if not self.about.title and text.startswith("<command-") and (slash := _SLASH_COMMAND.search(text)):
            self.about.title = "" if slash[1] == "/clear" else f"{slash[1]} {slash[2] or ''}"
        stamp = row.get("timestamp")
        self.prompt(f"{row.get('uuid') or self.place}{stamp}", seconds(stamp), text, typed)

    def _finish(self, step: Step, result: Row, details: Row) -> None:
        if result.get("is_error"):
            said = text_of(result.get("content"))
            if step.kind == COMMAND and (code := _EXIT_CODE.match(said)):
                step.exit_code, step.output = int(code[1]), said[code.end() :]
            else:
                step.error = error_of(said)
        elif step.kind == COMMAND:
            streams = string(details.get("stdout")), string(details.get("stderr"))
            said = text_of(result.get("content"))
            step.output = "\n".join(filter(None, streams)) if "stdout" in details or step.pending else said
            if details.get("interrupted"):
                step.error = "Interrupted"
            elif not (step.pending or "returnCodeInterpretation" in details or details.get("exitMeaning")):
                step.exit_code = 0
        elif self.diffs and (patch := details.get("structuredPatch")):
            step.diff = "".join(map(_hunk, patch))


def _by_person(row: Row) -> bool:
    return bool(table(row.get("origin")).get("kind", "human") == "human")


def _hunk(hunk: Row) -> str:
    head = f"@@ -{hunk['oldStart']},{hunk['oldLines']} +{hunk['newStart']},{hunk['newLines']} @@"
    return "\n".join([head, *hunk["lines"], ""])


READER = ClaudeReader
