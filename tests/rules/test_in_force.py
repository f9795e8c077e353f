"""No mistake and no habit of an agent's lifts a rule in silence, while a person's removal works at once."""

import pytest

from learnboard_tui.agents.clients import base
from learnboard_tui.rules.model import Trigger


@pytest.fixture
def file(root, shell):
    shell("echo a > a.py && git add . && git commit -qm a")
    return root / ".learnboard/rules.toml"


@pytest.fixture
def rule(rules, file):
    return rules.add("Use uv", Trigger("pip"), deny=True).id


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("true", "True"), ("true", '"yes"'), ("command =", "comand ="), ("[[rule]]", "[[rules]]")],
)
def test_a_typo_keeps_the_last_good_copy(rules, rule, agent, file, right, wrong):
    good = file.read_text()
    file.write_text(good.replace(right, wrong))
    assert agent.asks("pip").deny
    assert "rules.toml" in agent.send(base.SESSION_START).context
    assert agent.ran("ls").context == ""
    assert [each.id for each in rules.read().rules] == [rule] and rule in rules.read().problems[-1]
    file.write_text(good.replace('"pip"', '"conda"'))
    assert not agent.asks("pip").deny and rules.read().problems == []


@pytest.mark.parametrize("removal", ["rm .learnboard/rules.toml", ": > .learnboard/rules.toml"])
def test_a_persons_removal_works_at_once(rule, agent, shell, removal):
    agent.runs("git checkout -b topic")
    shell(removal)
    assert not agent.asks("pip").deny and agent.ran("ls").context == ""


def test_a_git_command_that_never_ran_brings_no_rule_back(rules, rule, agent):
    agent.asks("git stash -u")
    rules.remove(rule)
    agent.runs("git switch -c topic")
    assert not agent.asks("pip").deny


@pytest.mark.parametrize("command", ["git stash -u", "git clean -fd", "git clean -fdx"])
def test_rules_outlast_an_agents_git_command_until_a_person_removes_them(rules, rule, agent, cli, command):
    assert rule in agent.runs(command).context
    agent.session = "two"
    assert agent.asks("pip").deny and rule in cli("rule", "list").err
    removal = rules.remove(rule)
    assert not agent.asks("pip").deny
    rules.undo(removal)
    assert agent.asks("pip").deny


def test_a_rule_that_came_back_is_the_files_again(rules, rule, agent, file):
    agent.runs("git stash -u")
    agent.runs("git stash pop")
    assert rules.read().problems == []
    file.unlink()
    assert not agent.asks("pip").deny


def test_a_checkout_neither_drops_nor_weakens_a_rule(rules, rule, agent, shell):
    rules.edit(rule, deny=False)
    shell("git add . && git commit -qm b && git branch old")
    rules.edit(rule, deny=True)
    rules.add("Use pnpm", Trigger("npm"), deny=True)
    shell("git commit -qam c")
    agent.runs("git checkout old")
    assert all("refused" in agent.asks(command).deny for command in ("pip", "npm"))
    rules.edit(rule, deny=False)
    assert "held" in agent.asks("pip").deny


def test_what_a_teammate_removed_goes_with_a_merge(rules, rule, agent, shell):
    shell("git add . && git commit -qm b && git switch -qc theirs && git rm -q .learnboard/rules.toml")
    shell("git commit -qm c && git switch -q -")
    agent.runs("git merge theirs")
    assert not agent.asks("pip").deny


def test_an_agent_cannot_turn_the_rules_off(rule, agent):
    for text in ("enabled = false", "enabeld = false", 'enabled = "no"', "[keys]\nenabled = false"):
        assert agent.writes(".learnboard/config.toml", text).deny, text
    for command in (
        "cd .learnboard && echo 'enabled = false' >> config.toml",
        "cp /tmp/other .learnboard/config.toml",
        "learnboard uninstall",
        "uv run python -m learnboard_tui uninstall --user",
    ):
        assert agent.asks(command).deny, command
    for text in ("backups = 3", "enabled = true", "# enabled = false"):
        assert not agent.writes(".learnboard/config.toml", text).deny, text
    for command in ("echo 'backups = 3' >> .learnboard/config.toml", "learnboard uninstall --help"):
        assert not agent.asks(command).deny, command


def test_without_rules_there_is_nothing_to_guard(agent):
    assert not agent.asks("learnboard uninstall").deny


def test_an_agent_may_change_a_clients_settings_but_not_take_the_hooks(rules, agent, root):
    name, hooks = ".claude/settings.local.json", '"hooks": {"Stop": "learnboard-hook claude"}'
    (root / ".claude").mkdir()
    (root / name).write_text(f"{{{hooks}}}")
    rules.add("No", Trigger("pip install"), deny=True)
    for text in ("{}", f'{{"disableAllHooks": true, {hooks}}}'):
        assert agent.writes(name, text).deny, text
    assert agent.asks(f"rm {name}").deny and agent.asks("rm -rf .claude").deny
    assert not agent.writes(name, f'{{"model": "a", {hooks}}}').deny
    assert not agent.asks(f"cat {name}; rm .claude/notes.md").deny
