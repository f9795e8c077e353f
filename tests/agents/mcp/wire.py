"""A bare MCP client over pipes, for what the SDK's client would hide: timing, exits and bad messages."""

import itertools
import json
import subprocess


class Wire:
    def __init__(self, command=("learnboard", "mcp"), **options):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8", **options)
        self._numbers = itertools.count(1)

    def __enter__(self):
        client = {"name": "test", "version": "1"}
        self.greeting = self.ask(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client
        )
        self.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.__exit__(None, None, None)

    def send(self, line):
        print(line, file=self.process.stdin, flush=True)

    def ask(self, method, **params):
        number = next(self._numbers)
        self.send(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}))
        for line in self.process.stdout:
            if line.startswith("{") and (reply := json.loads(line)).get("id") == number:
                return reply.get("result") or reply
        raise AssertionError("the server exited")

    def call(self, tool, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        assert "error" not in result and not result.get("isError"), result
        return result
