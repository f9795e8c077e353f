import pytest

from learnboard_tui.memory.model import Evidence
from learnboard_tui.memory.operations.evidence import observe, renewed
from learnboard_tui.memory.operations.staleness import changes
from learnboard_tui.memory.scopes import Scopes


@pytest.mark.parametrize(
    "place",
    [
        ":connect",
        ":Pool.close",
        "::test_b",
        ":12-20",
        "#L3",
        " line 3",
        ", lines 3-9",
        " L3",
        " (connect)",
        " 3번째 줄",
    ],
)
def test_a_place_in_a_file_watches_the_file(project, root, place):
    (root / "db pool.py").write_text("x = 1\n")
    assert observe(f"db pool.py{place}", Scopes(project)).path == "db pool.py"


@pytest.mark.parametrize("text", ["https://example.com/db.py", "test -f db.py", "#12", "pytest db.py"])
def test_a_command_or_a_link_watches_nothing(project, root, text):
    (root / "db.py").write_text("x = 1\n")
    (root / "test").mkdir()
    assert not observe(text, Scopes(project)).path


@pytest.mark.parametrize(
    "text",
    [
        "line 3 of db.py",
        "`connect` in `db.py`",
        "db.py, function connect",
        "db.py의 connect 함수",
        "connect 함수 (db.py)",
        "[pool](db.py#L4)",
        "file: db.py",
    ],
)
def test_a_file_is_found_in_a_phrase(project, root, text):
    (root / "db.py").write_text("x = 1\n")
    assert observe(text, Scopes(project)).path == "db.py"


def test_evidence_that_was_stored_with_no_path_is_watched_too(project, root):
    (root / "src").mkdir()
    scopes, old = Scopes(project), (Evidence("src/db.py:connect"), Evidence("curl https://a.example/b.js"))
    assert changes(scopes, scopes.own[0], "It pools", old) == ("src/db.py is gone",)
    (root / "src/db.py").write_text("x = 1\n")
    assert changes(scopes, scopes.own[0], "It pools", old) == ()
    assert [item.path for item in renewed(old, scopes)] == ["src/db.py", ""]
