"""Real repositories, and hook calls as each installation makes them."""

import json
import subprocess

from learnboard_tui.agents import hook
from tests.ledger.agent import Agent, read_answer

START, FIX = "def f():\n    return 1\n", "def f():\n    return g()\n"
FOR_USER, FOR_PROJECT = ["launch.py", "claude", "--user"], ["launch.py", "claude"]


def git(folder, *arguments):
    command = ["git", "-C", str(folder), "-c", "protocol.file.allow=always", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def repository(folder, *options):
    """With one commit, of `a.py`."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main", *options)
    (folder / "a.py").write_text(START)
    git(folder, "add", "a.py")
    git(folder, "commit", "-qm", "start")
    return folder.resolve()


def worktree(of, folder):
    git(of, "worktree", "add", "-q", "-b", folder.name, folder)
    return folder.resolve()


def start(folder):
    payload = {"session_id": "s", "cwd": str(folder), "hook_event_name": "SessionStart", "source": "startup"}
    return read_answer(hook.respond("claude", json.dumps(payload).encode(), sender=FOR_USER)).told


class Installed(Agent):
    """Its client runs each of `senders` for every call, and `answers` keeps what each said."""

    senders = (FOR_USER,)

    def fire(self, event, **fields):
        payload = self.payload(event, **fields)
        self.answers = [read_answer(hook.respond("claude", payload, sender=each)) for each in self.senders]
        return max(self.answers)


def fail_a_fix(agent, command="pytest -q"):
    agent.tries("a.py", FIX, command=command)
    agent.write("a.py", START)
    return agent
