import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.keywords.terms import stem, traces_of
from learnboard_tui.notebook.similar import similar_to

ENDINGS = ["", "s", "y", "ies", "ied", "ed", "ing", "ication", "ations", "tion", "ively", "ities", "lly"]


@given(st.text("aeiyltnsp", min_size=1, max_size=7))
def test_a_word_starts_with_a_trace_of_its_stem(start):
    for word in (start + ending for ending in ENDINGS):
        assert word.startswith(tuple(traces_of(stem(word)))), word


@pytest.mark.parametrize(("first", "second"), [("retries", "retry"), ("run", "ran"), ("make", "making")])
def test_forms_of_a_word_are_alike_though_the_stem_is_not_in_the_text(first, second):
    assert similar_to(first, [second]) == similar_to(second, [first]) == [(0, 1.0)]


def test_long_korean_words_in_common_do_not_make_two_texts_alike():
    text = "데이터베이스 마이그레이션은 금요일에 돌린다"
    others = ["데이터베이스 마이그레이션 전에 백업을 받는다", "금요일에는 데이터베이스 마이그레이션을 돌린다"]
    assert [position for position, _ in similar_to(text, others)] == [1]
