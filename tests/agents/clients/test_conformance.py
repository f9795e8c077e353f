"""What every client must do, from its installed files to the replies that it is given."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from learnboard_tui.agents import hook
from learnboard_tui.agents.clients import base
from learnboard_tui.agents.doctor import payloads
from learnboard_tui.agents.install.clients import ClientFiles, all_clients
from learnboard_tui.basics import hook_faults
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from learnboard_tui.sessions.keeping.homes import Homes
from learnboard_tui.sessions.readers import reader_class

PAYLOADS = Path(__file__).parents[1] / "payloads"
FAILED = "FAILED test_calc.py::test_add - assert 6 == 5\n1 failed in 0.01s"


class Session:
    """Sends a payload only if the client's installed hooks would."""

    def __init__(self, name, root):
        self.name, self.root, self.file = name, root, root / "calc.py"
        self.hooks = ClientFiles(str(root), all_clients()[name]).hooks.hooks()

    def send(self, payload):
        event, tool = payload["hook_event_name"], payload.get("tool_name", "")
        if self.name != "opencode":  # Its plugin decides, and has a test of its own.
            assert any(each == event and re.search(tools, tool) for each, tools, _ in self.hooks)
        text = json.dumps({**payload, "cwd": str(self.root), "session_id": self.name})
        return json.loads(hook.respond(self.name, text.encode()) or "{}")

    def captured(self, *names, **fields):
        path = next(filter(Path.exists, (PAYLOADS / self.name / f"{name}.json" for name in names)))
        return json.dumps(self.send({**json.loads(path.read_text()), **fields}), ensure_ascii=False)

    def call(self, before, after, effect=lambda: None):
        """The denial, and all that was said."""
        reply = self.send(before)
        if denial := payloads.denial_in(reply, client=self.name):
            return denial, denial
        effect()
        return "", json.dumps([reply, self.send(after)])

    def edit(self, operator):
        old, new = self.file.read_text().splitlines()[1], f"    return a {operator} b"
        pair = payloads.edit(self.name, str(self.file), old, new)
        return self.call(*pair, lambda: self.file.write_text(f"def add(a, b):\n{new}\n"))[0]

    def run(self, command, output=""):
        return self.call(*payloads.failing_run(self.name, command, output))


@pytest.fixture(params=base.CLIENTS)
def session(request, cli, project, root):
    (root / "calc.py").write_text("def add(a, b):\n    return a - b\n")
    assert cli("init", "--agent", request.param).code == 0
    yield Session(request.param, root)
    assert hook_faults.read_faults(project) == []


def test_briefing_and_recall(session, cli):
    cli("lesson", "add", "쿼카 서비스는 손으로 재시작한다")
    assert "쿼카" in session.captured("session-start-startup")
    cli("lesson", "add", "Rotate the wombat signing key before each release")
    told = session.captured("user-prompt", "before-agent", prompt="How is the wombat signing key rotated?")
    assert "wombat" in told and "쿼카" not in told


def test_a_failed_fix_is_denied_under_every_client(session, cli, root):
    assert not session.edit("*")
    session.run("pytest -q", FAILED)
    assert not session.edit("%")
    cli("init", *(word for name in all_clients() for word in ("--agent", name)))
    for name in all_clients():
        assert "6 == 5" in Session(name, root).edit("*"), name
    assert not session.edit("+")


def test_rules_and_pitfalls(session, project):
    Rules(project).add("Never force a push", Trigger(command="git push --force"), deny=True)
    Rules(project).add("Prefer uv", Trigger(command="pip install"))
    assert "Never force" in session.run("git push origin --force")[0]
    assert "Prefer uv" in session.run("pip install rich")[0]
    assert not session.run("pip install rich")[0]
    for number in range(2):
        session.run(f"cat -A file{number}", "cat: illegal option -- A")
    assert "cat -A" in session.run("cat -A other", "cat: illegal option -- A")[1]


@pytest.mark.parametrize("name", base.CLIENTS)
def test_its_own_tools_and_its_history_are_known(name):
    adapter = sys.modules[f"learnboard_tui.agents.clients.{name}"]
    payload = json.loads((PAYLOADS / name / "mcp.post.json").read_text())
    event = adapter.parse(payload)
    assert event.kind == base.OWN_TOOL and "learnboard" not in event.tool
    assert reader_class(name) and name in Homes().folders


@pytest.mark.parametrize("name", base.CLIENTS)
def test_the_installed_command_never_fails_and_loads_only_its_adapter(name, root):
    client = all_clients()[name]
    arguments = client.hook_arguments(client.hook_command())
    done = subprocess.run(arguments, input=b"\xff not JSON", capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
    payload = json.dumps({**payloads.failing_run(name, "ls", "")[0], "cwd": str(root)}).encode()
    script = f"import sys; from learnboard_tui.agents import hook; hook.respond({name!r}, {payload!r})"
    loaded = subprocess.check_output([sys.executable, "-c", f"{script}; print(*sys.modules)"], text=True)
    assert not re.findall(r"agents\.(?:install|doctor|clients\.\w+\.\w+)", loaded)
