"""A real terminal, by way of tmux."""

import shlex
import subprocess
import time
import uuid
from pathlib import Path


class Terminal:
    def __init__(self, *command, size=(80, 24), cwd=".", env=None):
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-L", f"learnboard-{uuid.uuid4().hex[:8]}"]
        start = ["new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), "-c", str(cwd), "cat"]
        subprocess.run([*self._tmux, *start], check=True, env=env)
        self.started = time.perf_counter()
        self.tmux("respawn-pane", "-k", shlex.join(map(str, command)) + "; echo exited with $?; cat")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        socket = self.ask("socket_path")
        self.tmux("kill-server")
        Path(socket).unlink(missing_ok=True)

    def tmux(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], check=True, capture_output=True, text=True).stdout

    def ask(self, variable):
        return self.tmux("display", "-p", f"#{{{variable}}}").strip()

    def press(self, *keys):
        self.tmux("send-keys", "--", *keys)

    def until(self, condition, patience=60):
        deadline = time.monotonic() + patience
        while not condition():
            assert time.monotonic() < deadline, self.tmux("capture-pane", "-p")
            time.sleep(0.004)

    def sees(self, text):
        self.until(lambda: text in self.tmux("capture-pane", "-p"))
