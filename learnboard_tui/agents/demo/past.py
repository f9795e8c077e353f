"""The sample's earlier sessions and rules. The sessions are told from its ledger, so that the two agree."""

from __future__ import annotations

import json
import os
import tomllib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from learnboard_tui.agents.demo.transcripts import Transcript
from learnboard_tui.basics.folders import shipped_dir
from learnboard_tui.learn.history import learn_history
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.pitfalls.store import Store
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.firings import DENIED, REMINDED, WENT_AHEAD, Firing, record_firings
from learnboard_tui.rules.model import Trigger
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, REPLY, Step
from learnboard_tui.sessions.store import Sessions

Event = dict[str, Any]


def read_past() -> dict[str, Any]:
    return tomllib.loads(Path(shipped_dir("sample"), "past.toml").read_text(encoding="utf-8"))


def made_up_command(name: str, at: float) -> Step:
    command = read_past()["command"][name]
    return Step(COMMAND, at, text=command["line"], output=command["output"], exit_code=command["exit_code"])


def write_past(project: Project, events: list[Event]) -> None:
    past, rules = read_past(), Rules(project)
    made = {
        rules.add(each["text"], Trigger(**each["trigger"]), deny=each["deny"], lesson=each["lesson"]).id: each
        for each in past["rule"]
    }
    for number, (session, group) in enumerate(groupby(events, lambda event: event["session"]), 1):
        own, about = list(group), past["session"][session]
        steps = [
            made_up_command(name, own[0]["ts"] + 2 + at) for at, name in enumerate(about.get("first", ()))
        ]
        for rule_id, rule in made.items():
            if number >= rule["since"]:
                record_firings(project, list(_firings(rule_id, rule, session, steps)))
        transcript = Transcript(project, session, own[0]["client"])
        for step in (Step(PROMPT, own[0]["ts"], text=about["prompt"]), *steps, *_work(project, own, events)):
            transcript.add(step)


def learn_past(project: Project) -> None:
    """As if learnboard had been there all along, and had told each pitfall the day after it was last met."""
    Sessions(project, verdicts=True).refresh()
    learn_history(project)
    active = Pitfalls(project).all()
    with Store(Folder(project)) as store:
        for pitfall in active:
            store.mark_told(pitfall.id, "", pitfall.last_seen + 86400)


def _firings(rule_id: str, rule: dict[str, Any], session: str, steps: list[Step]) -> Iterator[Firing]:
    for count, step in enumerate(each for each in steps if each.text.startswith(rule["trigger"]["command"])):
        if rule["deny"]:
            step.error, step.exit_code, step.output = f"A rule refused this: {rule['text']}", None, ""
        outcome = DENIED if rule["deny"] else WENT_AHEAD if count else REMINDED
        yield Firing(rule_id, outcome, float(step.time), session, "", step.text, outcome != WENT_AHEAD)


def _work(project: Project, own: list[Event], every: list[Event]) -> Iterator[Step]:
    def edit(at: float, attempt: Event, error: str = "") -> Step:
        _, name, hunks = attempt["diff"].split("\n", 2)
        path = os.path.join(project.root, *name.removeprefix("+++ b/").split("/"))
        return Step(EDIT, at, path=path, diff=hunks, error=error)

    passed = False
    for index, event in enumerate(own):
        if event["type"] == "check":
            passed = event["verdict"] == "pass"
            yield Step(
                COMMAND, event["ts"], text=event["command"], output=_output(event), exit_code=int(not passed)
            )
        elif event["type"] == "edit":
            if judged := next((each for each in own[index:] if each["type"] == "attempt"), None):
                yield edit(event["ts"], judged)
        elif event["type"] == "deny":
            cause = next(each for each in every if each.get("id") == event["attempt"])
            yield edit(
                event["ts"],
                cause,
                f"learnboard denied this edit: it failed with {json.dumps(cause['signature'])}",
            )
    reply = "Fixed; the tests pass." if passed else "The test still fails, and I am out of ideas for now."
    yield Step(REPLY, own[-1]["ts"] + 5, text=reply)


def _output(check: Event) -> str:
    ran = f"{'-' * 70}\nRan {check['tests_run']} tests in 0.001s\n\n"
    if check["verdict"] == "pass":
        return f"{ran}OK\n"
    test, _, error = check["signature"].partition(": ")
    return f"{'=' * 70}\nFAIL: {test}\n{'-' * 70}\n{error}\n\n{ran}FAILED (failures={check['failures']})\n"
