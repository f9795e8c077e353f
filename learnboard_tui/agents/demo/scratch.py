"""A copy of the sample whose past ends yesterday, with facts and sessions of its own."""

from __future__ import annotations

import datetime
import json
import os
import re
import shutil
import time
import tomllib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from learnboard_tui.agents.demo.transcripts import Transcript
from learnboard_tui.basics.folders import shipped_dir
from learnboard_tui.learn.history import learn_history
from learnboard_tui.loop.evidence import record_use
from learnboard_tui.memory.facts import Facts
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.pitfalls.catalog import Pitfalls
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.pitfalls.store import Store
from learnboard_tui.project import Project, make_private_dir
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.firings import DENIED, REMINDED, WENT_AHEAD, Firing, record_firings
from learnboard_tui.rules.model import Trigger
from learnboard_tui.sessions.signs import ASKING, Sign, Signs
from learnboard_tui.sessions.steps import COMMAND, EDIT, PROMPT, REPLY, Step
from learnboard_tui.sessions.store import Sessions

SAMPLE_TODAY = datetime.date(2026, 12, 19)
"""The sample's dates all lie before this day."""
_DAY = 86400
LedgerRow = dict[str, Any]


def copy_sample(folder: Path, today: datetime.date | None = None) -> Project:
    """Make the sample project in `folder`. Nothing outside it is read as its data, or written."""
    root = folder / "parcelbox"
    shutil.copytree(shipped_dir("sample"), root, copy_function=shutil.copyfile, ignore=_unshipped)
    project = Project(root, sandbox=str(folder / "user"))
    make_private_dir(project.state_dir)
    shift = (today or datetime.date.today()) - SAMPLE_TODAY
    _shift_notebook(root / "LEARNING.md", shift)
    events = _shift_ledger(Path(project.state_dir, "ledger.jsonl"), shift.total_seconds())
    write_past(project, events)
    past = read_past()
    now = time.time() if today is None else time.mktime(today.timetuple())
    _remember_facts(project, past["fact"], now)
    snapshot = Notebook(project).read()
    ended = {event["session"]: event["ts"] for event in events}
    for lesson, numbers in past["cited"].items():
        for session in (f"s{number}" for number in numbers):
            record_use(project, snapshot.find("lesson", lesson), session, cited=True, at=ended[session])
    return project


def _unshipped(folder: str, names: list[str]) -> list[str]:
    """What opening the sample in place may have left in it."""
    private = Path(folder).name == ".learnboard"
    return [name for name in names if name == "__pycache__" or (private and name != "ledger.jsonl")]


def _shift_notebook(path: Path, shift: datetime.timedelta) -> None:
    def later(found: re.Match[str]) -> str:
        return (datetime.date.fromisoformat(found[0]) + shift).isoformat()

    path.write_text(re.sub(r"\d{4}-\d\d-\d\d", later, path.read_text(encoding="utf-8")), encoding="utf-8")


def _shift_ledger(path: Path, seconds: float) -> list[dict[str, Any]]:
    events = [
        event | {"ts": event["ts"] + seconds} for event in map(json.loads, path.read_bytes().splitlines())
    ]
    path.write_bytes("".join(json.dumps(event) + "\n" for event in events).encode())
    return events


def _remember_facts(project: Project, facts: list[dict[str, Any]], now: float) -> None:
    moment, ids = [now], dict[str, str]()
    with Facts(project, use_model=False, clock=lambda: moment[0], author="demo") as store:
        for fact in facts:
            moment[0] = now - fact["days_ago"] * _DAY
            made = store.remember(
                fact["text"],
                scope=fact.get("scope"),
                tags=fact.get("tags", ()),
                evidence=fact.get("evidence", ()),
                supersedes=ids.get(fact.get("supersedes", "")),
            ).fact
            ids[fact.get("name", "")] = made.id
            ids.pop("", None)
            for other in fact.get("related", ()):
                store.link(made.id, ids[other])
            for days_ago in fact.get("confirmed", ()):
                moment[0] = now - days_ago * _DAY
                store.confirm(made.id)
            if reason := fact.get("invalidated"):
                moment[0] += 3 * _DAY
                store.invalidate(made.id, reason)


def read_past() -> dict[str, Any]:
    return tomllib.loads(Path(shipped_dir("sample"), "past.toml").read_text(encoding="utf-8"))


def made_up_command(name: str, at: float) -> Step:
    command = read_past()["command"][name]
    return Step(COMMAND, at, text=command["line"], output=command["output"], exit_code=command["exit_code"])


def write_past(project: Project, events: list[LedgerRow]) -> None:
    """Write the earlier sessions and the rules. The sessions follow the ledger, so that the two agree."""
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
        for turn, said in enumerate(past["later"].get(session, ()), 1):
            at = own[-1]["ts"] + 60 * turn
            transcript.add(Step(PROMPT, at, text=said))
            if said.startswith("Commit"):
                transcript.add(made_up_command("earlier-commit", at + 10))
            transcript.add(Step(REPLY, at + 20, text="Done."))


def write_other_agents(project: Project) -> None:
    """For the Now tab: one agent that stopped on a failing check, and one that waits for an answer."""
    hours_ago, now = time.time() - 3 * 3600, time.time()
    stopped = Transcript(project, "stopped", "claude", "fee-on-screen")
    stopped.add(Step(PROMPT, hours_ago, text="Show the late fee on the kiosk's pickup screen"))
    stopped.add(made_up_command("types", hours_ago + 200))
    stopped.add(Step(REPLY, hours_ago + 230, text="The fee shows, but the type check still fails."))
    asks = Transcript(project, "asks", "codex", "early-reminder")
    asks.add(Step(PROMPT, now - 90, text="만료 알림 문자를 하루 전에도 보내 주세요"))
    ask = Sign(
        session="asks", client="codex", cwd=project.root, root=project.main_root, state=ASKING, time=now
    )
    ask.question = "Run this? python -m lockers.migrate --database staging"
    Signs.asks(project.data_dir).put(ask)


def learn_past(project: Project) -> None:
    """Learn from the past sessions, as if each pitfall had been told the day after it was last met."""
    Sessions(project, verdicts=True).refresh()
    learn_history(project)
    active = Pitfalls(project).all()
    with Store(Folder(project)) as store:
        for pitfall in active:
            store.mark_told(pitfall.id, "", pitfall.last_seen + 86400)


def _firings(rule_id: str, rule: dict[str, Any], session: str, steps: list[Step]) -> Iterator[Firing]:
    for count, step in enumerate(each for each in steps if each.text.startswith(rule["trigger"]["command"])):
        outcome = WENT_AHEAD if count else REMINDED
        if rule["deny"]:
            outcome = DENIED
            step.error, step.exit_code, step.output = f"A rule refused this: {rule['text']}", None, ""
        yield Firing(rule_id, outcome, float(step.time), session, "", step.text, outcome != WENT_AHEAD)


def _work(project: Project, own: list[LedgerRow], every: list[LedgerRow]) -> Iterator[Step]:
    def edit(at: float, attempt: LedgerRow, error: str = "") -> Step:
        _, name, hunks = attempt["diff"].split("\n", 2)
        path = os.path.join(project.root, *name.removeprefix("+++ b/").split("/"))
        return Step(EDIT, at, path=path, diff=hunks, error=error)

    passed = False
    for index, event in enumerate(own):
        if event["type"] == "check":
            passed = event["verdict"] == "pass"
            exit_code = 0 if passed else 1
            yield Step(
                COMMAND, event["ts"], text=event["command"], output=_output(event), exit_code=exit_code
            )
        elif event["type"] == "edit":
            if judged := next((each for each in own[index:] if each["type"] == "attempt"), None):
                yield edit(event["ts"], judged)
        elif event["type"] == "deny":
            cause = next(each for each in every if each.get("id") == event["attempt"])
            denial = f"learnboard denied this edit: it failed with {json.dumps(cause['signature'])}"
            yield edit(event["ts"], cause, denial)
    reply = "Fixed; the tests pass." if passed else "The test still fails, and I am out of ideas for now."
    yield Step(REPLY, own[-1]["ts"] + 5, text=reply)


def _output(check: LedgerRow) -> str:
    ran = f"{'-' * 70}\nRan {check['tests_run']} tests in 0.001s\n\n"
    if check["verdict"] == "pass":
        return f"{ran}OK\n"
    test, _, error = check["signature"].partition(": ")
    return f"{'=' * 70}\nFAIL: {test}\n{'-' * 70}\n{error}\n\n{ran}FAILED (failures={check['failures']})\n"
