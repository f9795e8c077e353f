"""What the demo shows: an agent reflects, a proposal is accepted, and the next agent is told in time."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterator

from learnboard_tui.agents.demo.agent import ScriptedAgent
from learnboard_tui.agents.demo.scratch import learn_past, read_past, write_other_agents
from learnboard_tui.errors import LearnboardError
from learnboard_tui.learn.reflect.pages import show_page
from learnboard_tui.learn.reflect.proposing import propose
from learnboard_tui.loop.decisions.proposals import ACCEPT, proposal_items
from learnboard_tui.loop.settling import settle
from learnboard_tui.notebook.library import Library
from learnboard_tui.project import Project

_FILE = "lockers/pickup.py"
_BUG = 'key = code.replace("-", "")'
_STRIP = 'key = code.strip().replace("-", "")'
_DIGITS = 'key = "".join(filter(str.isdigit, code))'
_CASEFOLD = 'key = str(code).casefold().replace("-", "")'
_FIX = 'key = "".join(str(int(char)) for char in code if char.isdigit())'


def story(project: Project, caption: Callable[[str], object] = str) -> Iterator[float]:
    """Takes one step at a time, and yields the seconds to pause after it."""
    proposals = read_past()["proposal"]
    yield from _reflect(project, json.dumps(proposals))
    caption("An agent read your prompts, and found what you keep saying.")
    yield 7
    # The script stands in for the person, unless the one who watches was quicker.
    for item in list(proposal_items(project, Library(project).read())):
        if item.sides[0].text == proposals[0]["text"] and ACCEPT in item.choices:
            settle(project, item, ACCEPT)
            caption("The first is accepted for you. The next agent starts.")
    yield 1
    agent = ScriptedAgent(project, "demo")
    yield from _fix(agent)
    if not agent.pretend("commit"):
        agent.say(f"My commit was held: “{proposals[0]['text']}”. I will do that first.")
        caption("Told before the commit: you did not have to say it again.")
        yield 5
        agent.edit("CHANGELOG.md", "\n- ", "\n- A pickup code may be typed in full-width digits.\n- ")
        yield 1
        agent.pretend("commit")
    write_other_agents(project)
    yield 2
    agent.hear("Good. Now see whether tracking numbers have the same problem")


def _reflect(project: Project, listing: str) -> Iterator[float]:
    agent = ScriptedAgent(project, "reflect")
    agent.start()
    agent.hear("run learnboard reflect")
    learn_past(project)
    agent.run("learnboard reflect", lambda: (0, show_page(project).text))
    yield 1.5
    agent.run("learnboard reflect propose < proposals.json", lambda: (0, propose(project, listing).text))
    agent.say("You keep saying three things. They wait in Suggestions, with your own words.")


def _fix(agent: ScriptedAgent) -> Iterator[float]:
    agent.start()
    agent.hear("Some customers' pickup codes open no door. The test shows it; please fix it and commit")
    agent.test()
    for old, new in ((_BUG, _STRIP), (_STRIP, _DIGITS)):
        yield 0.5
        agent.edit(_FILE, old, new)
        agent.test()
    agent.start("compact")
    yield 0.5
    # With its context gone, it thinks of its first idea again. In warn mode that goes through.
    present = _STRIP if agent.edit(_FILE, _DIGITS, _STRIP) else _DIGITS
    yield 4
    for old, new in ((present, _CASEFOLD), (_CASEFOLD, _FIX)):
        agent.edit(_FILE, old, new)
        agent.test()
        yield 0.7


class Playback(threading.Thread):
    """The thread that plays the demo's story."""

    def __init__(self, project: Project) -> None:
        super().__init__(name="demo", daemon=True)
        self._project = project
        self._stopping = threading.Event()
        self._caption: Callable[[str], object] = str

    def play(self, caption: Callable[[str], object]) -> None:
        self._caption = caption
        self.start()

    def run(self) -> None:
        try:
            for pause in story(self._project, self._caption):
                if self._stopping.wait(pause):
                    return
        except (LearnboardError, OSError):
            # The user may do anything to the scratch files; the story then simply ends.
            return

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()
