"""The specification's scenarios and their variants in other languages, one JSON line each."""

import json
from pathlib import Path

import pytest

from learnboard_tui.ledger.reader import Ledger
from tests.ledger.agent import Agent, Answer

CASES = [
    json.loads(line)
    for path in sorted(Path(__file__).parent.glob("*scenarios.jsonl"))
    for line in path.read_bytes().splitlines()
]


def take(agent, step):
    if "edit" in step:
        return agent.edit(step["edit"], step["old"], step["new"])
    if "write" in step:
        return agent.write(step["write"], step["content"])
    if "run" in step:
        return agent.run(step["run"], step["exit"], step["output"])
    if "start" in step:
        return agent.fire("SessionStart", source=step["start"])
    if "outside" in step:
        agent.outside(step["outside"], step["content"])
    elif "cd" in step:
        agent.cwd = agent.root / step["cd"]
    else:
        agent.session = step["session"]
    return Answer(False, "")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_scenario(project, case):
    agent = Agent(project.root, case["files"])
    for number, step in enumerate(case["steps"], 1):
        answer = take(agent, step)
        assert Ledger(project).faults() == []
        expected = step.get("expect", "allow")
        assert answer.outcome in (("note", "silent") if expected == "allow" else (expected,)), number
        assert step.get("says", "") in answer.told, number
