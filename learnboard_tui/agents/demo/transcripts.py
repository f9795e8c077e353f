"""The demo's sessions, written as the clients write theirs, so that the usual readers show them."""

from __future__ import annotations

import datetime
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from learnboard_tui.project import Project
from learnboard_tui.sessions.records import Tokens
from learnboard_tui.sessions.steps import COMMAND, PROMPT, REPLY, Step

Row = dict[str, Any]
_CLAUDE_USAGE = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")


class Transcript:
    """One session's file in the home folder of a project's sandbox."""

    def __init__(self, project: Project, session: str, client: str, branch: str = "main") -> None:
        home, root = Path(project.cache_dir).with_name("home"), project.root
        self._root, self._session, self._client = root, session, client
        self._branch = branch
        folder = (
            Path(home, ".codex/sessions/2026/01/01")
            if client == "codex"
            else Path(home, ".claude/projects", re.sub(r"[^A-Za-z0-9]", "-", root))
        )
        self._path = folder / f"{session}.jsonl"
        self._steps = 0

    @property
    def next_id(self) -> str:
        return f"{self._session}-{self._steps + 1}"

    def add(self, step: Step) -> None:
        step.id = self.next_id
        self._steps += 1
        rows = self._codex(step) if self._client == "codex" else self._claude(step)
        when = datetime.datetime.fromtimestamp(step.time, datetime.UTC).isoformat(timespec="milliseconds")
        stamp = {"timestamp": when.replace("+00:00", "Z")}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a", encoding="utf-8") as file:
            file.write("".join(json.dumps(stamp | row, separators=(",", ":")) + "\n" for row in rows))

    def _tokens(self) -> Tokens:
        """A made-up token count, in which each call reads all the talk before it from the cache."""
        return Tokens(40, 18_000 + 2500 * self._steps, 2500, 350)

    def _claude(self, step: Step) -> Iterator[Row]:
        def row(role: str, content: object, **more: object) -> Row:
            about = {"sessionId": self._session, "cwd": self._root, "gitBranch": self._branch}
            message = {"role": role, "content": content}
            if role == "assistant":
                message["usage"] = dict(zip(_CLAUDE_USAGE, self._tokens(), strict=True))
                message["stop_reason"] = "end_turn" if step.kind == REPLY else "tool_use"
            return {"type": role, "uuid": f"{step.id}-{role}", "message": message, **about, **more}

        if step.kind == PROMPT:
            yield row("user", step.text)
            return
        if step.kind == REPLY:
            yield row("assistant", [{"type": "text", "text": step.text}])
            return
        if step.kind == COMMAND:
            tool, given = "Bash", {"command": step.text}
            said = f"Exit code {step.exit_code}\n{step.output}" if step.exit_code else step.output
            details: Row = {"stdout": step.output, "stderr": ""}
        else:
            head, *lines = step.diff.splitlines()
            old, new = ("\n".join(line[1:] for line in lines if line[:1] != other) for other in "+-")
            tool, given = "Edit", {"file_path": step.path, "old_string": old, "new_string": new}
            numbers = map(int, re.findall(r"\d+", head))
            hunk = dict(zip(("oldStart", "oldLines", "newStart", "newLines"), numbers, strict=False))
            said, details = "Updated.", {"filePath": step.path, "structuredPatch": [hunk | {"lines": lines}]}
        failed = bool(step.error or step.exit_code)
        result = {"type": "tool_result", "tool_use_id": step.id, "content": step.error or said}
        yield row("assistant", [{"type": "tool_use", "id": step.id, "name": tool, "input": given}])
        yield row("user", [result | {"is_error": failed}], toolUseResult=said if failed else details)

    def _codex(self, step: Step) -> Iterator[Row]:
        def row(outer: str, kind: str, **payload: object) -> Row:
            return {"type": outer, "payload": {"type": kind, **payload}}

        if self._steps == 1:
            about = {"id": self._session, "cwd": self._root, "source": "cli", "git": {"branch": self._branch}}
            yield {"type": "session_meta", "payload": about}
        if step.kind != PROMPT:
            new, cached, _, output = self._tokens()
            last = {"input_tokens": new + cached, "cached_input_tokens": cached, "output_tokens": output}
            yield row(
                "event_msg", "token_count", info={"last_token_usage": last, "total_token_usage": step.id}
            )
        if step.kind == PROMPT:
            yield row("event_msg", "user_message", message=step.text)
        elif step.kind == REPLY:
            yield row("event_msg", "agent_message", message=step.text)
            content = [{"type": "output_text", "text": step.text}]
            yield row("response_item", "message", role="assistant", content=content)
            yield row("event_msg", "task_complete")
        elif step.kind == COMMAND:
            given = json.dumps({"cmd": step.text})
            said = step.error or f"Process exited with code {step.exit_code}\nOutput:\n{step.output}"
            yield row("response_item", "function_call", call_id=step.id, name="exec_command", arguments=given)
            yield row("response_item", "function_call_output", call_id=step.id, output=said)
        else:
            lines = step.diff.rstrip("\n").partition("\n")[2]
            patch = f"*** Begin Patch\n*** Update File: {step.path}\n@@\n{lines}\n*** End Patch"
            yield row("response_item", "custom_tool_call", call_id=step.id, name="apply_patch", input=patch)
            said = step.error or "Success."
            yield row("response_item", "custom_tool_call_output", call_id=step.id, output=said)
