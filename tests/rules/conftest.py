import subprocess

import pytest

from learnboard_tui.agents import hook
from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.rules.book import Rules


@pytest.fixture
def rules(project):
    return Rules(project)


@pytest.fixture
def agent(project, root):
    class Agent:
        session, client, notes_before_edit = "one", "claude", True
        handlers = ("rules", "corrections")

        def send(self, kind, **fields):
            event = Event(kind, self.session, str(root), **fields)
            event.client, event.notes_before_edit = self.client, self.notes_before_edit
            return hook.handle(
                project, event, [name for name in hook.HANDLERS[kind] if name in self.handlers]
            )

        def asks(self, command, **fields):
            return self.send(base.BEFORE_RUN, command=command, **fields)

        def ran(self, command, code=0, output=""):
            return self.send(base.AFTER_RUN, command=command, exit_code=code, output=output)

        def runs(self, command):
            assert not self.asks(command).deny
            subprocess.run(command, shell=True, check=True, cwd=root, capture_output=True)
            return self.ran(command)

        def writes(self, path, text="", kind=base.BEFORE_EDIT):
            return self.send(kind, edits=[FileEdit.write(str(root / path), text)])

        def wrote(self, path, text="new"):
            (root / path).write_text(text)
            return self.writes(path, text, base.AFTER_EDIT)

        def stops(self, **fields):
            return self.send(base.STOP, **fields).context

    return Agent()


@pytest.fixture
def shell(root):
    """A person's own terminal, which no hook sees."""
    return lambda command: subprocess.run(command, shell=True, check=True, cwd=root, capture_output=True)
