import itertools

import pytest

from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.project import make_private_dir
from tests.ledger.agent import Agent

_CALLS = itertools.count()


class Shell(Agent):
    """Reports made-up results to the hook, as Claude Code would."""

    def before(self, command):
        return self.fire("PreToolUse", tool_name="Bash", tool_input={"command": command}).told

    def ran(self, command, output="", code=0, call=None):
        given = {"tool_name": "Bash", "tool_input": {"command": command}}
        given["tool_use_id"] = call or f"call-{next(_CALLS)}"
        if code:
            return self.fire("PostToolUseFailure", **given, error=f"Exit code {code}\n{output}").told
        return self.fire("PostToolUse", **given, tool_response={"stdout": output}).told

    def missed(self, name, error="File does not exist."):
        given = {"tool_name": "Read", "tool_input": {"file_path": str(self.root / name)}}
        self.fire("PostToolUseFailure", **given, error=error)


@pytest.fixture
def session(project):
    make_private_dir(project.state_dir)
    return lambda name, **more: Shell(project.root, {"app.py": "rate = 1\n"}, session=name, **more)


@pytest.fixture
def pitfalls(project):
    return Pitfalls(project)
