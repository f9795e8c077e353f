import pytest

from learnboard_tui.notebook.search import SearchIndex, highlight_spans
from learnboard_tui.notebook.similar import close_pairs, similar_to

TEXTS = [
    "Freeze the clock in departure tests",
    "Run database migrations before the deploy",
    "The latest text editor is a café favourite",
    "배포는 금요일에 하지 않는다",
    "중복 예약은 화면이 아니라 DB 제약으로 막는다",
    "在庫の引き当ては一つの更新文で行う、ファイルも",
    "截图必须用演示数据，不能拍真实看板",
    "API를 부를 때 a || b 는 row lock 없이",
]
FIRST = {
    0: ["clock freeze", "FREZE clcok", "depar", "test", "dpeartrue"],
    1: ["migartions deploy", "migart", "base", "databasemigrations"],
    2: ["cafe"],
    3: ["배포", "뱊", "배ㅍ", "금욜 배포", "배포를", "안"],
    4: ["중복예약", "중복옝", "예약 중복", "호", "제약으러"],
    5: ["在庫", "更新文 引き当て", "ふぁいる"],
    6: ["演示数据", "看板截图"],
    7: ["api", "||", "rowlock"],
}


@pytest.mark.parametrize(("query", "first"), [(query, first) for first in FIRST for query in FIRST[first]])
def test_the_right_text_comes_first(query, first):
    assert SearchIndex(TEXTS).search(query)[:1] == [first]


def test_every_word_is_required_and_guesses_yield_to_real_matches():
    index = SearchIndex(TEXTS)
    assert index.search("freeze zebra") == SearchIndex([]).search("freeze") == []
    assert index.search("tests") == [0]
    assert index.search(" ") == list(range(len(TEXTS)))


@pytest.mark.parametrize(
    ("query", "position", "marked"),
    [
        ("clcok fre", 0, ["Fre", "clock"]),
        ("cafe", 2, ["café"]),
        ("뱊", 3, ["배포"]),
        ("중복예약", 4, ["중복", "예약"]),
        ("free freeze", 0, ["Freeze"]),
        ("zebra", 0, []),
    ],
)
def test_highlights(query, position, marked):
    text = TEXTS[position]
    assert [text[start:end] for start, end in highlight_spans(query, text)] == marked


def test_near_duplicates():
    texts = [*TEXTS, "Always freeze clocks in the departure test", "배포를 금요일에는 하지 말자"]
    assert [pair[:2] for pair in close_pairs(texts)] == [(0, 8), (3, 9)]
    assert [position for position, _ in similar_to(texts[8], TEXTS)] == [0]
    assert len(close_pairs(["The same lesson again"] * 500)) < 1500
