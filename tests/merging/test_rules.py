"""Two branches that both change the rules."""

import shutil

import pytest

from learnboard_tui.merging.install import install_driver
from learnboard_tui.merging.notebook.markers import Style
from learnboard_tui.merging.notebook.merge import Versions
from learnboard_tui.merging.rules_file import merge_rules
from learnboard_tui.rules.book import Rules
from tests.merging.support import Repository

TOP = "# Ours.\nversion = 1\n"


def rule(name, command, text="Do not", more="", above=""):
    return f'\n{above}[[rule]]\nid = "{name}"\ntext = "{text}"\ncommand = "{command}"\n{more}'


def merged(*texts):
    result = merge_rules(Versions(*((TOP + each).splitlines() for each in texts)), Style())
    assert not result.conflicts
    return "".join(line + "\n" for line in result.lines).removeprefix(TOP), result.notes


@pytest.mark.parametrize("way", ["driver", "resolve"])
def test_the_first_rules_of_two_branches_are_all_kept_with_ids_of_their_own(root, project, cli, way):
    repository = Repository(root, ".learnboard/rules.toml")
    if way == "driver":
        install_driver(project)
    ours = TOP + rule("a", "npm") + rule("b", "pip")
    repository.diverge(None, ours, TOP + rule("a", "yarn", above="# Why.\n") + rule("b", "pip"))
    assert repository.merge().returncode == (way == "resolve")
    assert cli("resolve").code == 0
    rules, problems = Rules(project).read()
    assert sorted(each.trigger.command for each in rules) == ["npm", "pip", "yarn"]
    assert len({each.id for each in rules}) == 3 and not problems
    assert "# Why.\n[[rule]]" in repository.text()


def test_changes_to_different_keys_both_hold():
    result = merged(
        rule("a", "npm"), rule("a", "npm", "Use pnpm"), rule("a", "npm", more="deny = true # Agreed\n")
    )
    assert result == (rule("a", "npm", "Use pnpm", "deny = true\n# Agreed\n"), [])


def test_a_rule_with_two_triggers_becomes_two_rules():
    text, notes = merged(rule("a", "npm"), rule("a", "npm i"), rule("a", "npm", more='requires = "tests"\n'))
    assert text.startswith(rule("a", "npm i")) and text.endswith('command = "npm"\nrequires = "tests"\n')
    assert text.count('id = "a"') == len(notes) == 1


def test_half_of_each_sides_trigger_is_never_joined():
    base = '\n[[rule]]\nid = "a"\ntext = "Test"\nat = "commit"\n'
    text, _ = merged(base, base.replace("commit", "push"), base + 'edited = "*.py"\n')
    assert text.startswith(base.replace("commit", "push"))
    assert text.endswith('at = "commit"\nedited = "*.py"\n') and text.count("[[rule]]") == 2


def test_a_removal_holds_unless_the_other_side_changed_the_rule():
    text, notes = merged(rule("a", "npm") + rule("b", "pip"), "", rule("a", "npm") + rule("b", "pip3"))
    assert (text, notes) == (
        rule("b", "pip3"),
        ["Kept rule b, which one side removed and the other changed."],
    )


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_markers_alone_are_enough(root, cli, style):
    repository, first = Repository(root, ".learnboard/rules.toml"), TOP + rule("a", "npm")
    repository.diverge(first, first + rule("b", "pip"), first + rule("c", "yarn"))
    repository.merge(style=style)
    shutil.rmtree(root / ".git")
    assert (cli("resolve").code, repository.text()) == (0, first + rule("b", "pip") + rule("c", "yarn"))
