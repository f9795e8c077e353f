"""A clone chooses its config. Whatever that holds, commands and hooks carry on, and name the fault."""

import json

import pytest

from learnboard_tui.project import Project
from tests.ledger.agent import Agent

FAULTS = {
    "a deep key": ("a" + ".a" * 100_000 + " = 1", "over 40 parts"),
    "a deep table": ("[a" + ' . "b"' * 50_000 + "]", "over 40 parts"),
    "a deep list": ("ignore = " + "[" * 5000, "nested too deeply"),
    "a long number": ("backups = " + "9" * 5000, "too large"),
    "a long number in hexadecimal": ("backups = 0x" + "f" * 9000, "too large"),
    "a number beyond any float": ("threshold = " + "9" * 400, "too large"),
    "many settings": ("".join(f"k{number} = 1\n" for number in range(2000)), "over 100 settings"),
    **{
        f"many {name}": (f"{name} = {json.dumps([f'*a{n}*.md' for n in range(2000)])}", "10,000 characters")
        for name in ("ignore", "checks", "notebooks", "sections.lessons")
    },
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_hostile_config_is_named_and_skipped(cli, root, fault):
    text, cause = FAULTS[fault]
    files = {".learnboard/config.toml": text, "LEARNING.md": "# Lessons\n\n- Freeze the clock\n"}
    assert "Freeze the clock" in Agent(root, files).fire("SessionStart", source="startup").told
    [problem] = Project(root).settings.problems
    assert cause in problem and len(problem) < 400
    assert cli("config", "set", "mode", "warn").code in (0, 1)
