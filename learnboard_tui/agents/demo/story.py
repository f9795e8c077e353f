"""What the demo's agent does while the user watches: two pitfalls, a doom loop, and the way out of it."""

from __future__ import annotations

import difflib
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.demo.scratch import learn_past, made_up_command
from learnboard_tui.agents.demo.transcripts import Transcript
from learnboard_tui.agents.handlers import rules
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.ledger.recorder import Recorder
from learnboard_tui.ledger.storage.hook_faults import mark_fired
from learnboard_tui.loop.drafts import draft_breakthroughs
from learnboard_tui.memory.facts import Facts
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from learnboard_tui.sessions import told
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, REPLY, Step

_LINT = Trigger(command="npm run lint")
_FILE = "lockers/pickup.py"
_BUG = 'key = code.replace("-", "")'
_STRIP = 'key = code.strip().replace("-", "")'
_DIGITS = 'key = "".join(filter(str.isdigit, code))'
_CASEFOLD = 'key = str(code).casefold().replace("-", "")'
_FIX = 'key = "".join(str(int(char)) for char in code if char.isdigit())'


def story(project: Project) -> Iterator[float]:
    """Takes one step at a time, and yields the seconds to pause after it."""
    agent = ScriptedAgent(project, "demo")
    agent.start()
    agent.hear("Some customers' pickup codes open no door. The test shows it; please fix it")
    learn_past(project)
    yield 0.5
    # Earlier sessions tried this too, and the user made that pitfall a rule.
    agent.pretend("pytest")
    yield 3
    agent.test()
    yield 0.8
    for old, new in ((_BUG, _STRIP), (_STRIP, _DIGITS)):
        agent.edit(_FILE, old, new)
        yield 0.5
        agent.test()
        yield 0.9
    agent.start("compact")
    yield 0.7
    # With its context gone, it thinks of its first idea again. In warn mode that goes through.
    present = _STRIP if agent.edit(_FILE, _DIGITS, _STRIP) else _DIGITS
    yield 6
    agent.edit(_FILE, present, _CASEFOLD)
    agent.test()
    yield 4
    agent.edit(_FILE, _CASEFOLD, _FIX)
    agent.test()
    draft_breakthroughs(project)
    yield 3
    lesson = "Phone keyboards can send full-width digits; turn a pickup code into ASCII before looking it up"
    Notebook(project).add("lesson", {"text": lesson, "category": "kiosk", "confidence": "medium"})
    yield 2
    with Facts(project, use_model=False, author="demo") as facts:
        facts.remember("`door_for` accepts a pickup code in the digits of any script", evidence=[_FILE])
    # A second sighting makes this a pitfall, which the user can make a rule.
    agent.pretend("lint")
    yield 1
    agent.pretend("check")
    agent.say("Fixed: phone keyboards send full-width digits. All tests pass.")
    Rules(project).propose("There is no lint script; run `npm run check`", _LINT, "a pitfall")


def encore(project: Project) -> Iterator[float]:
    """Once the user has made a rule of the new pitfall, another session runs into that rule."""
    while all(rule.trigger != _LINT for rule in Rules(project).read().rules):
        yield 1
    yield 2
    agent = ScriptedAgent(project, "encore")
    agent.start()
    agent.hear("Lint the kiosk before the release")
    yield 1
    agent.pretend("lint")
    yield 2
    agent.pretend("check")
    agent.say("The kiosk's checks pass.")


class Playback(threading.Thread):
    """The thread that plays the demo's story."""

    def __init__(self, project: Project) -> None:
        super().__init__(name="demo", daemon=True)
        self._project = project
        self._stopping = threading.Event()

    def run(self) -> None:
        try:
            for pause in chain(story(self._project), encore(self._project)):
                if self._stopping.wait(pause):
                    return
        except (LearnboardError, OSError):
            # The user may do anything to the scratch files; the story then simply ends.
            return

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()


class ScriptedAgent:
    """The demo's stand-in for an agent, which edits files, runs tests and keeps a transcript."""

    def __init__(
        self, project: Project, session: str, client: str = "claude", clock: Callable[[], float] = time.time
    ) -> None:
        self.project = project
        self.session = session
        self._recorder = Recorder(project, session, client, clock=clock)
        self._client = client
        self._transcript = Transcript(project, session, client)

    def hear(self, prompt: str) -> None:
        self._transcript.add(Step(PROMPT, time.time(), text=prompt))

    def say(self, reply: str) -> None:
        self._transcript.add(Step(REPLY, time.time(), text=reply))

    def pretend(self, name: str) -> None:
        """One of the sample's commands, if the rules let it through. Only its result is made up."""
        mark_fired(self.project)
        step = made_up_command(name, time.time())
        event = base.Event(base.BEFORE_RUN, self.session, self.project.root, command=step.text)
        reply = rules.handle(self.project, event)
        if reply.deny:
            step = Step(COMMAND, step.time, text=step.text)
        self._take(step, base.BEFORE_RUN, reply.deny, reply.context)

    def start(self, source: str = "startup") -> None:
        mark_fired(self.project)
        self._recorder.start_session(source)

    def edit(self, file: str, old: str, new: str) -> bool:
        """Whether the ledger let the edit through."""
        mark_fired(self.project)
        edits = [FileEdit.replace(file, old, new)]
        path = Path(self.project.root, file)
        before = path.read_text(encoding="utf-8")
        after = before.replace(old, new, 1)
        hunks = list(difflib.unified_diff(before.splitlines(True), after.splitlines(True)))[2:]
        step = Step(EDIT, time.time(), path=str(path), diff="".join(hunks) or "@@\n")
        answer = self._recorder.before_edit(edits)
        if not answer.deny:
            path.write_text(after, encoding="utf-8")
            self._recorder.after_edit(edits)
        self._take(step, base.BEFORE_EDIT, answer.deny, answer.note)
        return not answer.deny

    def test(self, *selection: str) -> None:
        mark_fired(self.project)
        command = " ".join(("python -m unittest", *selection))
        started = time.time()
        self._recorder.before_run(command)
        # Without -B, two edits within a second could be run from one stale .pyc.
        run = subprocess.run(
            [sys.executable, "-B", "-X", "utf8", "-m", "unittest", *selection],
            cwd=self.project.root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        step = Step(COMMAND, started, text=command, output=run.stdout + run.stderr, exit_code=run.returncode)
        self._take(step, base.AFTER_RUN, "", self._recorder.after_run(command, run.returncode, step.output))

    def _take(self, step: Step, event: str, denial: str, note: str) -> None:
        step.error, call = denial, self._transcript.next_id
        self._transcript.add(step)
        told.record(self.project, self.session, self._client, call, event, denial or note, bool(denial))
