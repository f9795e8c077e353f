"""What the demo's agent does while the user watches: two pitfalls, a doom loop, and the way out of it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from itertools import chain

from learnboard_tui.agents.demo.agent import ScriptedAgent
from learnboard_tui.agents.demo.past import learn_past
from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop.drafts import draft_breakthroughs
from learnboard_tui.memory.facts import Facts
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger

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
