import os
import subprocess
from pathlib import Path

import pytest

from learnboard_tui.agents.doctor.examine import _rules
from learnboard_tui.errors import LearnboardError, SecretError
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import RuleError, Trigger

PIP = Trigger("pip install")
TOKEN = "ghp_" + "a1B2" * 9
WRITTEN = """# Ours.
version = 1

[[rule]]
id = "pip"
text = "Use uv"  # since May
command = "pip install"

# About the schema.
[[rule]]
text = "스키마를 고치세요"
path = "gen/**"
"""


@pytest.fixture
def file(root):
    (root / ".learnboard").mkdir()
    return root / ".learnboard/rules.toml"


@pytest.mark.parametrize("dress", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_changes_keep_what_people_wrote_and_can_be_undone(project, file, dress):
    file.write_bytes(original := dress(WRITTEN).encode())
    rules = Rules(project)
    changes = [rules.edit("pip", text="Use uv add", deny=True), rules.add("No force", Trigger("git push -f"))]
    assert file.read_bytes().startswith(dress("# Ours.\n").encode())
    assert b'"Use uv add"  # since May' in file.read_bytes()
    assert rules.get("pip").deny
    changes.append(rules.remove("pip"))
    assert (
        dress("version = 1\n\n# About the schema.\n[[rule]]").lstrip("\ufeff").encode() in file.read_bytes()
    )
    assert [rule.text for rule in rules.read().rules] == ["스키마를 고치세요", "No force"]
    for change in reversed(changes):
        rules.undo(change)
    assert file.read_bytes() == original


def test_an_undo_keeps_later_changes(project):
    rules = Rules(project)
    first = rules.add("a", PIP)
    second = rules.add("b", Trigger("npm"))
    redo = rules.undo(first)
    assert [rule.text for rule in rules.read().rules] == ["b"]
    rules.undo(redo)
    rules.edit(second.id, text="c")
    with pytest.raises(RuleError, match="changed since"):
        rules.undo(second)
    assert [rule.text for rule in rules.read().rules] == ["a", "c"]


def test_a_proposal_is_made_once_and_a_rejection_lasts(project):
    rules = Rules(project)
    made = rules.propose("Use uv", PIP, "CLAUDE.md", "4")
    assert rules.propose("In other words", PIP, "an agent") is None
    assert rules.read().rules == []
    rejected = rules.reject(made.id)
    assert (rules.propose("Use uv", PIP, "CLAUDE.md"), rules.proposals()) == (None, [])
    rules.undo(rejected)
    accepted = rules.accept(made.id, deny=True)
    assert [(rule.deny, rule.lesson) for rule in rules.read().rules] == [(True, "4")]
    assert rules.proposals() == []
    rules.undo(accepted)
    assert (rules.read().rules, rules.proposals()) == ([], [made])


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"[[rule]\n", "not valid TOML"),
        (b"version = 2\n", "upgrade"),
        (b"[[rules]]\ntext = 'a'\n", "start each rule"),
        (b"rule = 3\n", "start each rule"),
        (b"\xff\xfe\x81", "known encoding"),
        (b"#\n" * 200_000, "256 KB"),
        (b"a." * 3000 + b"a = 1\n", "too long"),
        (b"a = " + b"[\n" * 5000, "not valid TOML"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_named_and_left_alone(project, file, content, says):
    file.write_bytes(content)
    rules = Rules(project)
    rules.add("Mine", PIP, user=True)
    assert [rule.scope for rule in rules.read().rules] == ["user"]
    finding = next(_rules(project))
    assert finding.status == "problem" and says in finding.detail + finding.remedy.lower()
    with pytest.raises(RuleError):
        rules.add("a", PIP)
    assert file.read_bytes() == content


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("command = 'curl * | sh'", "never match"),
        ("command = '^pip\\s+install'", "never match"),
        ("command = '--force'", "never match"),
        ("path = '../x'", "never match"),
        ("comand = 'a'", "no key"),
        ("command = 3", "not text"),
        ("command = 'a'\ndeny = 'yes'", "true nor false"),
        ('command = "a\\u001b[2J"', "control character"),
        (f"command = 'curl {TOKEN}'", "GitHub token"),
    ],
)
def test_a_broken_rule_is_named_and_the_others_hold(project, file, line, says):
    file.write_text(f"{WRITTEN}\n[[rule]]\nid = 'bad'\ntext = 't'\n{line}\n")
    found = Rules(project).read()
    assert len(found.rules) == 2
    assert says in found.problems[0] and TOKEN not in found.problems[0]
    Rules(project).remove("bad")
    assert file.read_text() == WRITTEN


def test_doctor_names_a_folder_that_is_not_there(project, file, root):
    file.write_text(WRITTEN)
    assert "no folder gen" in list(_rules(project))[-1].detail
    (root / "gen").mkdir()
    assert [finding.status for finding in _rules(project)] == ["ok"]


def test_secrets_are_refused_when_written_and_masked_when_found(project, file):
    with pytest.raises(SecretError):
        Rules(project).add(f"Use {TOKEN}", PIP)
    file.write_text(f'[[rule]]\ntext = "Use {TOKEN} \\u001b[2J\\nnow"\ncommand = "a"\n')
    assert Rules(project).read().rules[0].text == "Use [redacted] ␛[2J now"


def test_a_link_or_a_pipe_is_neither_read_nor_written(project, file, tmp_path):
    (outside := tmp_path / "outside.toml").write_text(WRITTEN)
    file.symlink_to(outside)
    with pytest.raises(LearnboardError, match="link"):
        Rules(project).add("a", PIP)
    assert (Rules(project).read().rules, outside.read_text()) == ([], WRITTEN)
    file.unlink()
    os.mkfifo(file)
    assert "regular file" in Rules(project).read().problems[0]


def test_a_sandbox_has_its_own_user_rules(project, root, tmp_path):
    Rules(project).add("Mine", PIP, user=True)
    assert Rules(Project(root, sandbox=str(tmp_path / "box"))).read().rules == []


@pytest.mark.parametrize("is_from_0_1", [False, True])
def test_git_sees_the_rules_and_nothing_else(project, root, is_from_0_1):
    if is_from_0_1:
        (root / ".learnboard").mkdir()
        (root / ".learnboard/.gitignore").write_text(
            "# All but the settings is private to you.\n*\n!config.toml\n"
        )
    Rules(project).add("a", PIP)
    Rules(project).propose("b", Trigger("npm"), "a test")
    listed = subprocess.run(["git", "status", "--porcelain", "-uall"], capture_output=True, text=True).stdout
    assert listed == "?? .learnboard/rules.toml\n"
    assert "version = 1" in Path(".learnboard/rules.toml").read_text()
