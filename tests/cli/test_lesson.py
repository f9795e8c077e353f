import os
import subprocess
import sys

import pytest

from learnboard_tui.cli.lesson import edit_in_editor
from learnboard_tui.errors import LearnboardError
from tests.notebook.support import BOARD, LOG, notebook_with


def test_a_lessons_life(cli):
    assert "No lessons yet" in cli("lesson", "list").out
    added = cli(
        "lesson", "add", "Freeze the clock in tests", "-c", "testing", "--confidence", "HIGH", "--json"
    ).json
    assert (added["id"], added["confidence"], added["sessions"], added["similar"]) == ("1", "high", 1, [])
    assert "Close to lesson 1" in cli("lesson", "add", "-", stdin="Freeze clocks in a test\n").out
    assert (
        cli("lesson", "edit", "2", "Drain \x1b[2J[/tmp]", "--set", "Category=ops", "--json").json["category"]
        == "ops"
    )
    assert "Drain ␛[2J[/tmp]" in cli("lesson", "show", "2").out
    assert [each["id"] for each in cli("lesson", "search", "clcok", "freeze", "--json").json] == ["1"]
    assert [each["id"] for each in cli("lesson", "list", "-c", "OPS", "--json").json] == ["2"]
    assert cli("lesson", "rm", "2").out == "Removed lesson 2\n"
    assert [cli("lesson", "used", "1", "--json").json["sessions"] for _ in range(2)] == [2, 2]


def test_requests_and_observations(cli, root):
    notebook_with(root, LOG)
    cli(
        "lesson",
        "add",
        "--kind",
        "observation",
        "Works at night",
        "--set",
        "Practical implication=Batch questions",
    )
    fields = cli("lesson", "list", "--kind", "observation", "--json").json[1]["fields"]
    assert fields["Practical implication"] == "Batch questions"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rm", "9"], "lesson list"),
        (["edit", "1"], "what to change"),
        (["edit", "1", "--date", "2026-01-01"], "no Date column"),
        (["add", "Text", "--set", "oops"], "NAME=VALUE"),
    ],
)
def test_a_mistake_gets_one_line(cli, root, arguments, cause):
    notebook_with(root, BOARD)
    code, _, err = cli("lesson", *arguments)
    assert (code != 0, err.count("\n"), cause in err) == (True, 1, True)


def test_text_typed_in_the_editor_outlives_a_conflict(root, monkeypatch):
    notebook = notebook_with(root, BOARD)
    entry = notebook.read().lessons[0]
    (root / "editor.py").write_text(
        "import sys; open(sys.argv[1], 'w').write('| 1 | a | Typed | Low | 1 |\\n')"
    )
    monkeypatch.setenv("VISUAL", f"{sys.executable} editor.py")
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert edit_in_editor(notebook, entry).entry.text == "Typed"
    with pytest.raises(LearnboardError, match="changed meanwhile") as error:
        edit_in_editor(notebook, entry)
    kept = str(error.value).rpartition("kept in ")[2]
    assert os.path.getsize(kept) > 0
    os.unlink(kept)


def test_ids_complete(root):
    notebook_with(root, BOARD)
    asking = {
        "_LEARNBOARD_COMPLETE": "bash_complete",
        "COMP_WORDS": "learnboard lesson rm ",
        "COMP_CWORD": "3",
    }
    answer = subprocess.check_output(["learnboard"], env={**os.environ, **asking}, text=True)
    assert answer.split() == ["plain,1", "plain,2"]
