import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.basics.text import age, ago, counted, one_line, printable


def test_escape_sequences_become_visible():
    assert printable("\x1b]0;title\x07 \x9b31m") == "␛]0;title␇ �31m"


def test_lines_and_korean_are_kept():
    assert printable("배포\r\n[/tmp]\n") == "배포\n[/tmp]\n"


@given(st.text(st.characters(exclude_categories=())))
def test_one_line_has_no_control_character_and_fits(text):
    line = one_line(text, 20)
    assert len(line) <= 20
    assert not any(ord(char) < 0x20 or 0x7F <= ord(char) < 0xA0 for char in line)
    assert line.encode().decode() == line


@pytest.mark.parametrize(("seconds", "shown"), [(-5, "now"), (59, "now"), (60, "1m"), (86400 * 45, "1mo")])
def test_age(seconds, shown):
    assert age(seconds) == shown


def test_phrases():
    assert (ago(1), ago(7200)) == ("just now", "2h ago")
    assert (counted(1, "fix", "fixes"), counted(1200, "lesson")) == ("1 fix", "1,200 lessons")
