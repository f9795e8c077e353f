"""The MCP server follows its client into a worktree, and offers nothing where learnboard is off."""

import json

import pytest

from learnboard_tui.agents.mcp.greeting import ENVELOPE_VERSION
from tests.agents.mcp.wire import Wire
from tests.projects.repositories import git, repository, worktree

pytestmark = pytest.mark.slow

CLIENT = {"name": "test", "version": "1"}


def roots(folder):
    return {"roots": [{"uri": folder.as_uri()}]}


class Handshaking(Wire):
    def __enter__(self):
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={"roots": {}}, clientInfo=CLIENT)
        self.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        return self

    def call_from(self, folder, **call):
        self.send(json.dumps({"jsonrpc": "2.0", "id": folder.name, "method": "tools/call", "params": call}))
        asked = json.loads(self.process.stdout.readline())
        self.send(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": roots(folder)}))
        return json.loads(self.process.stdout.readline())["result"]


class Enveloping(Wire):
    def __enter__(self):
        return self

    def call_from(self, folder, **call):
        about = {"protocolVersion": ENVELOPE_VERSION, "clientCapabilities": {"roots": {}}}
        call["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in about.items()}
        asked = self.ask("tools/call", **call)
        answers = dict.fromkeys(asked["inputRequests"], roots(folder))
        return self.ask("tools/call", **call, inputResponses=answers, requestState=asked["requestState"])


@pytest.mark.parametrize("client", [Handshaking, Enveloping])
def test_a_lesson_goes_to_the_worktree_that_the_client_is_in(root, tmp_path, cli, client):
    repository(root)
    cli("lesson", "add", "Start")
    git(root, "add", "LEARNING.md")
    git(root, "commit", "-m", "notebook")
    stranger = repository(tmp_path / "stranger")
    with client() as wire:
        task = worktree(root, root / ".claude/worktrees/작업")
        for folder, text in ((task, "Quokkas hop"), (root, "Ferries float"), (stranger, "Owls hoot")):
            assert not wire.call_from(folder, name="add_lesson", arguments={"text": text}).get("isError")
    found = [(each / "LEARNING.md").read_text("utf-8") for each in (task, root)]
    words = ("Quokkas", "Ferries", "Owls")
    assert [[word for word in words if word in text] for text in found] == [["Quokkas"], ["Ferries", "Owls"]]


def test_where_learnboard_is_off_there_are_no_tools(root, cli):
    cli("project", "off")
    with Wire() as wire:
        assert "instructions" not in wire.greeting
        assert wire.ask("tools/list")["tools"] == []
        assert wire.ask("tools/call", name="add_lesson", arguments={"text": "Quokkas hop"})["isError"]
    assert [each.name for each in root.iterdir()] == [".git"]
