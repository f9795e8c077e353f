from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from learnboard_tui.ui.text.prose import inline
from learnboard_tui.ui.widgets.reader import breaks


@given(st.text("ab 한글-", max_size=120) | st.text("abc -", min_size=20, max_size=120), st.integers(8, 40))
def test_wrapping_loses_nothing_and_every_row_fits(line, width):
    rows = [line[start:end] for start, end in pairwise(breaks(line, width))]
    assert "".join(rows) == line
    assert all(cell_len(row.rstrip()) <= width for row in rows)


def test_only_unmistakable_markdown_is_styled():
    assert inline("Run `a | b` **first**").plain == "Run a | b first"
    assert inline("[Weights](weights.md) — in grams").plain == "Weights — in grams"
    for text in ("**/*.py and **/*.md", "2**8**2", "__init__.py", "a `lone backtick", "calls[0](x)"):
        assert inline(text).plain == text
