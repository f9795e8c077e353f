import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.agents.install.jsonc import JsoncDocument

VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\/*,{]한 '),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('ab/"'), inner, max_size=3),
    max_leaves=8,
)
LAYOUTS = st.sampled_from([None, 2, 4, "\t"])


@given(
    st.dictionaries(st.text("ab/"), VALUES),
    LAYOUTS,
    st.sampled_from(["\n", "\r\n", " // c, }\n", "/* , */\n"]),
)
def test_adding_then_removing_restores_every_byte(value, indent, line_end):
    text = "\ufeff" + json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", line_end)
    document = JsoncDocument(text)
    document.set(("new", "list", 0), {"x": 1})
    document.set(("new", "list", 1), 2)
    assert document.value == {**value, "new": {"list": [{"x": 1}, 2]}}
    document.remove(("new",))
    assert document.text == text


@given(st.lists(VALUES, min_size=1, max_size=4), LAYOUTS, st.data())
def test_any_item_can_be_removed_and_comments_stay(items, indent, data):
    text = json.dumps(items, indent=indent).replace("[", "[ // first\n", 1)
    position = data.draw(st.integers(0, len(items) - 1))
    document = JsoncDocument(text)
    document.remove((position,))
    assert document.value == items[:position] + items[position + 1 :]
    assert "// first" in document.text


def test_a_new_member_takes_the_files_indent():
    document = JsoncDocument('{\r\n\t"a": 1 // one\r\n}\r\n')
    document.set(("b",), [2])
    assert document.text == '{\r\n\t"a": 1, // one\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}\r\n'


@pytest.mark.parametrize(
    "text", ["{", '{"a": 1,}', "{} /* open", "[" * 100_000, "/*" * 200_000, '"\\' * 200_000], ids=len
)
def test_what_is_not_json_is_refused(text):
    with pytest.raises(ValueError):
        JsoncDocument(text)
