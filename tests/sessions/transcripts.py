"""Small transcripts in the clients' formats."""

import json
import re
from datetime import UTC, datetime

START = 1_750_000_000


def stamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def append(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


class Claude:
    """Writes a Claude Code session, a second for each row."""

    def __init__(self, home, cwd, name="s1", time=START):
        self.path = home / ".claude/projects" / re.sub(r"\W", "-", str(cwd)) / f"{name}.jsonl"
        self.cwd, self.name, self.time = str(cwd), name, time

    def row(self, kind, content, **more):
        self.time += 1
        about = {"cwd": self.cwd, "gitBranch": "main", "uuid": f"{self.name}-{self.time}"}
        message = {"role": kind, "content": content}
        append(self.path, {"type": kind, "message": message, "timestamp": stamp(self.time), **about, **more})
        return self

    def prompt(self, text, **more):
        return self.row("user", text, **more)

    def reply(self, text):
        return self.row("assistant", [{"type": "text", "text": text}])

    def call(self, tool, **given):
        self.call_id = f"toolu_{self.name}_{self.time}"
        return self.row("assistant", [{"type": "tool_use", "id": self.call_id, "name": tool, "input": given}])

    def result(self, text, failed=False, **details):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": text, "is_error": failed}
        return self.row("user", [block], toolUseResult=details)

    def run(self, command, output="", code=0):
        self.call("Bash", command=command)
        return (
            self.result(f"Exit code {code}\n{output}", True) if code else self.result(output, stdout=output)
        )

    def edit(self, path, old, new):
        return self.call("Edit", file_path=path, old_string=old, new_string=new).result("Updated")


def codex_rows(*payloads):
    return [
        {"timestamp": stamp(START + number), "type": kind, "payload": payload}
        for number, (kind, payload) in enumerate(payloads)
    ]
