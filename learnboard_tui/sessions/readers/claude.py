"""Claude Code: `projects/SLUG/ID.jsonl`, and a subagent's in `ID/subagents/`."""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.sessions.readers.base import About, Reader, error_of
from learnboard_tui.sessions.readers.fields import Row, seconds, string, table, text_of
from learnboard_tui.sessions.records import ASKING, BROKEN, INTERRUPTED, LIMITED, OVER, WORKING
from learnboard_tui.sessions.steps import COMMAND, PLAN, QUESTION, TOOL, Step

_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
_SENT_AWAY = re.compile(r"Command running in background with ID: (\w+)")
_NOTICE = re.compile(
    r"(?s)<task-notification>\s*<task-id>(\w+)<.*?<status>(\w+)</status>\s*<summary>(.*?)</summary>"
)
_NOTICE_CODE = re.compile(r'exit code (-?\d{1,10})[^"]*$')
_NO_OUTPUT = "(The transcript lacks what it printed in the background.)"
_SLASH_NAME = re.compile(r"<command-name>([^<]*)</command-name>")
_SLASH_ARGUMENTS = re.compile(r"(?s)<command-args>(.*)</command-args>")
_REFUSAL = "The user doesn't want to proceed"
_REFUSAL_WORDS = re.compile(
    r"(?s)(?:the user said|reason for the rejection): ?\n?(?!\s*The user wants to clarify)"
    r"(.*?)(?:\n\nNote: The user's next message.*)?$"
)
_USAGE = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
# Older versions give no reason for stopping, so a reply may or may not be the turn's last.
_ENDINGS = {None: "", "tool_use": WORKING, "max_tokens": WORKING, "pause_turn": WORKING}
_SAVED_OUTPUT = 1 << 20


class ClaudeReader(Reader):
    """Reads Claude Code's rows. A call is a block of an `assistant` row, its result of a `user` row."""

    idle = re.compile(
        rb'\{(?:"type":"(?:file-history-snapshot|last-prompt|permission-mode|api-request-blob)"'
        rb'|"parentUuid":[^,]*+,"isSidechain":\w++,"attachment":\{"type":"(?!queued_command)'
        rb'|"parentUuid":[^{]*+(?<=,"type":"progress","data":)\{"type":"(?:hook|bash)_progress")'
    )

    @classmethod
    def about_path(cls, path: str) -> About:
        about = super().about_path(path)
        session, nested, _ = path.rpartition(f"{os.sep}subagents{os.sep}")
        if about.id.startswith("agent-"):
            about.agent = about.id.removeprefix("agent-")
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
            self._prompt({**row, "origin": queued.get("origin")}, text_of(queued.get("prompt")), agent)
        else:
            self._aside(kind, row, agent)

    def _aside(self, kind: object, row: Row, agent: str) -> None:
        about = self.about
        if kind == "queue-operation":
            self._notice(string(row.get("content")))
        elif kind == "custom-title":
            about.name, about.is_renamed = string(row.get("customTitle")), True
        elif kind == "ai-title" and not about.is_renamed:
            about.name = string(row.get("aiTitle"))
        elif kind == "pr-link":
            about.pull_request = string(row.get("prUrl"))
        elif row.get("subtype") == "turn_duration" and about.ending in ("", WORKING):
            self.stands(OVER, seconds(row.get("timestamp")), agent)

    def _assistant(self, row: Row, cwd: str, agent: str) -> None:
        stamp, message = row.get("timestamp"), row["message"]
        time, content = seconds(stamp), message["content"]
        if usage := message.get("usage"):
            self.spend(f"{message.get('id') or stamp}", *map(usage.get, _USAGE))
        if row.get("isApiErrorMessage"):
            is_limit = row.get("error") in ("rate_limit", "billing_error")
            self.stands(LIMITED if is_limit else BROKEN, time, agent)
        elif message.get("model") == "<synthetic>":
            return  # The client's own filler, such as "No response requested."
        elif self.about.ending != ASKING:
            self.stands(_ENDINGS.get(message.get("stop_reason"), OVER), time, agent)
        said = type(content) is not list
        for block in () if said else content:
            if block["type"] == "text":
                said = True
            elif block["type"] == "tool_use":
                self.stands(WORKING, time, agent)
                for step in self.steps_of(block["name"], block.get("input"), time):
                    step.cwd, step.agent = cwd, agent
                    if step.kind == PLAN:
                        self.stands(ASKING, time, question="Go ahead with this plan?")
                    self.begin(string(block["id"]), f"{block['id']}{stamp}", [step])
        if said:
            self.reply(f"{row.get('uuid') or self.place}{stamp}", time, text_of(content), agent)

    def _user(self, row: Row, agent: str) -> None:
        content = row["message"]["content"]
        results = [each for each in content if each["type"] == "tool_result"] if type(content) is list else []
        for result in results:
            self.stands(WORKING, seconds(row.get("timestamp")), agent)
            self._result(row, result, table(row.get("toolUseResult")))
        if results:
            # Words that were typed on allowing a call follow its result.
            if len(content) > len(results) and not agent:
                self._prompt(row, text_of(content), agent, counts=False)
        elif row.get("isMeta") or row.get("isCompactSummary"):
            self._notice(text_of(content))
        else:
            self._prompt(row, text_of(content), agent)

    def _result(self, row: Row, result: Row, details: Row) -> None:
        call, task = result["tool_use_id"], string(details.get("backgroundTaskId"))
        if not details and (sent := _SENT_AWAY.match(text_of(result.get("content")))):
            task = sent[1]  # A subagent's rows have no details.
        for step in self.end_in_background(call, task) if task else self.end(call):
            self._finish(step, result, details)
            if step.kind == QUESTION:
                notes = [table(each).get("notes") for each in table(details.get("annotations")).values()]
                given = [*table(details.get("answers")).values(), *notes]
                self.answers(f"{call}{step.time}", step, seconds(row.get("timestamp")), given)
        said = text_of(result.get("content")) if result.get("is_error") else ""
        if said.startswith(_REFUSAL) and (words := _REFUSAL_WORDS.search(said)):
            stamp = row.get("timestamp")
            self.prompt(f"{call}{stamp}!", seconds(stamp), words[1], counts=False)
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

    def _prompt(self, row: Row, text: str, agent: str, counts: bool = True) -> None:
        self._notice(text)
        stamp, origin = row.get("timestamp"), table(row.get("origin")).get("kind")
        if text.startswith("[Request interrupted"):
            self.stands(INTERRUPTED, seconds(stamp), agent)
            text = text.partition("]")[2]
        elif text.startswith("<command-"):
            text = _slash_command(text)
        elif text.startswith("<bash-input>"):
            text, counts = "!" + text.removeprefix("<bash-input>").removesuffix("</bash-input>"), False
        is_given = origin in (None, "human") and row.get("promptSource") != "system"
        if is_given and not agent:
            self.about.scripted = origin is None and row.get("entrypoint") in ("sdk-cli", "sdk-py")
        key = f"{row.get('uuid') or self.place}{stamp}"
        self.prompt(key, seconds(stamp), text, is_given and not agent, counts)
        if text.startswith(("<local-command-std", "<bash-stdout")):
            self.stands("", seconds(stamp), agent)  # The client may have answered that one itself.

    def _finish(self, step: Step, result: Row, details: Row) -> None:
        said = text_of(result.get("content"))
        if result.get("is_error"):
            if step.kind == COMMAND and (code := _EXIT_CODE.match(said)):
                step.exit_code, step.output = int(code[1]), said[code.end() :]
            else:
                step.error = "Refused" if said.startswith(_REFUSAL) else error_of(said)
        elif step.kind == TOOL:
            step.output = said
        elif step.kind == COMMAND:
            streams = string(details.get("stdout")), string(details.get("stderr"))
            step.output = "\n".join(filter(None, streams)) if "stdout" in details or step.pending else said
            step.output = _saved_output(string(details.get("persistedOutputPath"))) or step.output
            step.commits = string(table(table(details.get("gitOperation")).get("commit")).get("sha"))
            if details.get("interrupted"):
                step.error = "Interrupted"
            elif not (step.pending or "returnCodeInterpretation" in details or details.get("exitMeaning")):
                step.exit_code = 0
        elif self.diffs and (patch := details.get("structuredPatch")):
            step.diff = "".join(map(_hunk, patch))


def _slash_command(text: str) -> str:
    """A slash command as it was typed. The client's own, such as `/clear`, ask nothing."""
    name, given = _SLASH_NAME.search(text), _SLASH_ARGUMENTS.search(text)
    arguments = given[1].strip() if given else ""
    if not name or (name.start() == 0 and not arguments):
        return ""
    return f"{name[1]} {arguments}"


def _saved_output(path: str) -> str:
    """The end of an output that was too long for the transcript. No other file is read on a row's word."""
    if os.path.basename(os.path.dirname(path)) != "tool-results" or not os.path.isfile(path):
        return ""
    return last_bytes(path, _SAVED_OUTPUT).decode("utf-8", "replace")


def _hunk(hunk: Row) -> str:
    head = f"@@ -{hunk['oldStart']},{hunk['oldLines']} +{hunk['newStart']},{hunk['newLines']} @@"
    return "\n".join([head, *hunk["lines"], ""])


READER = ClaudeReader
