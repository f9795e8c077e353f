import difflib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.agents.clients.base import PayloadError
from learnboard_tui.agents.clients.codex_patch import read_patch
from learnboard_tui.ledger.edits import DoesNotApplyError


def patch(body):
    return read_patch(f"*** Begin Patch\n{body}\n*** End Patch\n", "/shop")


def updated(text, hunks):
    return patch(f"*** Update File: a.py\n{hunks}")[0].apply(text)


def test_one_patch_adds_moves_and_deletes():
    add, move, delete = patch(
        "*** Add File: 새 파일.py\n+A = 1\n+\n*** Update File: /b.py\n*** Move to: c.py\n@@\n-B\n+C\n\n"
        "*** Delete File: d.py"
    )
    assert (add.path, add.apply("old")) == ("/shop/새 파일.py", "A = 1\n\n")
    assert (move.path, move.moved_to, move.apply("B\n")) == ("/b.py", "/shop/c.py", "C\n")
    assert (delete.path, delete.apply("x")) == ("/shop/d.py", None)


@pytest.mark.parametrize(
    ("text", "hunks", "result"),
    [
        ("x\nx\n", "@@\n-x\n+y", "y\nx\n"),
        ("x\nx", "-x\n+y\n*** End of File", "x\ny\n"),
        ("def a():\n  x\ndef b():\n  x\n", "@@ def b():\n-  x\n+  y", "def a():\n  x\ndef b():\n  y\n"),
        ("  x\nx\n", "@@\n-x\n+y", "  x\ny\n"),
        ("x  \n", "@@\r\n-x\r\n+y", "y\n"),
        ("a\nb\n", "@@ a\n+c", "a\nb\nc\n"),
        ("a\n\nb\n", "@@\n a\n\n-b\n+c", "a\n\nc\n"),
        ("*** Add File: z\nx\n", "@@\n *** Add File: z\n-x\n+y", "*** Add File: z\ny\n"),
    ],
)
def test_hunks_land_where_codex_puts_them(text, hunks, result):
    assert updated(text, hunks) == result


@pytest.mark.parametrize(
    ("text", "hunks"),
    [(None, "-x"), ("xx\n", "-x"), ("x\n", "@@ nowhere\n-x"), ("a\nb\n", "-b\n@@\n-a"), ("x", "?")],
)
def test_a_patch_that_does_not_fit_is_not_guessed_at(text, hunks):
    with pytest.raises(DoesNotApplyError):
        updated(text, hunks)


def test_half_a_patch_is_refused():
    with pytest.raises(PayloadError):
        read_patch("*** Begin Patch\n*** Add File: a\n+x", "/shop")


@given(st.lists(st.sampled_from("kkkkdri"), min_size=1, max_size=40))
def test_a_diff_turns_the_old_text_into_the_new(steps):
    old = [f"line {number}" for number in range(len(steps))]
    forms = {"k": "{}", "d": "", "r": "new {}", "i": "new {0}\n{0}"}
    new = [
        part for step, line in zip(steps, old, strict=True) for part in forms[step].format(line).splitlines()
    ]
    diff = "\n".join(list(difflib.unified_diff(old, new, n=1, lineterm=""))[2:])
    assert updated("\n".join(old), re.sub(r"@@.*@@", "@@", diff)).splitlines() == new


LINES = st.sampled_from(
    [
        "@@",
        "@@ a",
        "+a",
        "-a",
        " a",
        "",
        " ",
        "-",
        "*** End of File",
        "*** Move to: b",
        "*** Update File: a",
        "*** Add File: ",
        "*** Delete File: a",
        "*** End Patch",
        "*** Begin Patch",
    ]
)


@given(
    st.lists(st.lists(LINES | st.text(max_size=3), max_size=12), max_size=20), st.text("a \n", max_size=12)
)
def test_any_patch_gives_text_or_does_not_apply(bodies, text):
    for edit in (edit for body in bodies for edit in patch("\n".join(["*** Update File: a", *body]))):
        try:
            result = edit.apply(text)
        except DoesNotApplyError:
            continue
        assert not result or result.endswith("\n")
