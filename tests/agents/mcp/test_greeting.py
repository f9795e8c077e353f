import json
import subprocess
import sys

import pytest

from learnboard_tui.agents.mcp.greeting import ENVELOPE_VERSION, HANDSHAKE_VERSIONS, greet
from tests.agents.mcp.wire import Wire

CLIENT = {"name": "test", "version": "1"}
ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": ENVELOPE_VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
}


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 7, "method": method, "params": params})


def handshake(version):
    return {"protocolVersion": version, "capabilities": {}, "clientInfo": CLIENT}


@pytest.mark.parametrize(
    ("opening", "params", "later"),
    [
        ("server/discover", {"_meta": ENVELOPE}, {"_meta": ENVELOPE}),
        *(("initialize", handshake(version), {}) for version in HANDSHAKE_VERSIONS),
    ],
)
@pytest.mark.slow
def test_the_early_replies_are_those_of_the_sdk(root, opening, params, later):
    early = []
    assert greet(iter([request(opening, **params), request("tools/list", **later)]), early.append) is None
    sdk = Wire(stderr=subprocess.DEVNULL)
    with sdk.process:
        sdk.send("a line that ends the greeting")
        replies = [sdk.ask(opening, **params), sdk.ask("tools/list", **later)]
    assert [json.loads(line)["result"] for line in early] == replies


@pytest.mark.parametrize(
    "line",
    [
        request("initialize", **handshake("2099-01-01")),
        request("initialize", protocolVersion=HANDSHAKE_VERSIONS[0]),
        request("server/discover"),
        request("tools/list"),
        request("tools/call", _meta=ENVELOPE),
        "[]",
        "[" * 100_000,
    ],
    ids=lambda line: line[:70],
)
def test_anything_unusual_is_left_to_the_sdk(line):
    assert greet(iter([line]), pytest.fail) == [line]


@pytest.mark.slow
def test_each_request_is_answered_once(root):
    server = Wire()
    with server.process:
        server.send(request("server/discover", _meta=ENVELOPE))
        server.send(request("tools/call", name="tried", _meta=ENVELOPE).replace('"id": 7', '"id": 8'))
        replies = [json.loads(server.process.stdout.readline()) for _ in range(2)]
    assert [(reply["id"], "result" in reply) for reply in replies] == [(7, True), (8, True)]


def test_greeting_needs_no_sdk():
    program = "import sys, learnboard_tui.agents.mcp.stdio; print(*sys.modules)"
    assert not {"mcp", "pydantic"} & set(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )
