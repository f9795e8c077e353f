import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.ui.panes.ledger_text import error_parts
from learnboard_tui.ui.text.diff_text import changed_line, diff, diff_gist, size

ONE = "--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n--- y\n+new\n"


def drawn(text, **options):
    return [f"{line.lead}{line.body}" for line in diff(text, **options)]


def test_a_diff_names_its_files_only_when_there_are_several():
    assert drawn(ONE) == ["- -- y", "+ new"]
    deleted = "--- a/z.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n"
    assert drawn(ONE + deleted) == ["x.py", "- -- y", "+ new", "", "z.py", "- gone"]
    assert size(ONE + deleted).plain == "+1 -2"


def test_deep_indentation_takes_little_room_and_keeps_its_order():
    deep = "@@ -9 +9 @@\n \t\t\tif ready {\n-\t\t\t\tgo(1)\n+\t\t\t\tgo(2)\n@@ -20 +20 @@\n+\x1b[2J\n"
    assert drawn(deep) == ["  if ready {", "-   go(1)", "+   go(2)", "⋯", "+ ␛[2J"]
    assert drawn(deep, context=False)[:2] == ["- go(1)", "+ go(2)"]
    changed = diff(deep)[2].body
    assert [changed.plain[span.start : span.end] for span in changed.spans] == ["2"]


@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        ("+import os\n+# why\n+\n+total = 2", "+ total = 2"),
        ("-retry()\n }", "- retry()"),
        ("-a()\n-b()\n+if x:\n+    a()\n+    b()", "+ if x:"),
        (
            "-return client.fetch(url, timeout=3)\n+return client.fetch(url, timeout=30)",
            "+ …(url, timeout=30)",
        ),
        (" same", ""),
    ],
)
def test_the_gist_is_the_code_that_differs(lines, shown):
    assert diff_gist(f"@@ -1 +1 @@\n{lines}\n", 20).plain == shown


def test_a_change_is_found_where_it_has_moved_to(tmp_path):
    (path := tmp_path / "z.py").write_text("\n" * 6 + "\tlate\n")
    both = ONE + "--- a/z.py\n+++ b/z.py\n@@ -2,1 +2,2 @@\n above\n+\tlate\n"
    assert changed_line(both, str(path), "z.py") == 7
    path.write_text("other\n")
    assert changed_line(both, str(path), "z.py") == 3


@pytest.mark.parametrize(
    ("signature", "message", "name"),
    [
        ("test_door: AssertionError: None != 'B-07'", "None != 'B-07'", "test_door"),
        ("t.py::test_a: KeyError: 'id'", "KeyError: 'id'", "t.py::test_a"),
        ("TestSync: sync_test.go:88: got 3: want 4", "got 3: want 4", "TestSync"),
        ("cart > 합계: expected 1 to be 2", "expected 1 to be 2", "cart > 합계"),
        ("main.go: undefined: cfg", "undefined: cfg", "main.go"),
        ("KeyError: 'id'", "KeyError: 'id'", ""),
        ("1 fail", "1 fail", ""),
    ],
)
def test_the_value_that_differs_leads_an_error(signature, message, name):
    assert error_parts(signature) == (message, name)


@given(
    st.lists(st.tuples(st.sampled_from(["+", "-", " ", "@@ ", "\\"]), st.text("a( \t한\r\x1b", max_size=9)))
)
def test_any_diff_keeps_each_changed_line_and_draws_no_control(lines):
    text = "\n".join(map("".join, lines))
    shown = drawn(text)
    assert [line[0] for line in shown if line[:1] in ("+", "-")] == [
        sign for sign, _ in lines if sign in "+-"
    ]
    assert all(line.isprintable() for line in (*shown, diff_gist(text, 4).plain))
