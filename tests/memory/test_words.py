import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.keywords.terms import terms
from learnboard_tui.memory.stores.base import fingerprint


@pytest.mark.parametrize(
    "family",
    [
        "deploy deploys deployed deploying deployment deployments",
        "cache caches cached caching",
        "migrate migrated migrating migration migrations",
        "retry retries retried retrying",
        "run runs running ran",
        "configure configured configuration",
        "install installed installation",
        "use uses used using",
        "index indexes indices",
        "class classes",
        "serialize serializing serialization",
        "배포 배포는 배포를 배포에서 배포한다",
        "Redis redis는 ＲＥＤＩＳ",
    ],
)
def test_forms_of_a_word_share_their_terms(family):
    assert len({tuple(terms(word)) for word in family.split()}) == 1


@pytest.mark.parametrize("pair", ["plan plane", "string strip", "state stat", "5432 5433"])
def test_different_words_stay_apart(pair):
    assert len(set(terms(pair))) == 2


def test_small_words_go_and_names_are_split():
    assert terms("Is it the one that we had?") == ["one"]
    assert terms("HTTPServer max_size") == ["httpserver", "http", "server", "max", "size"]
    assert terms("東京都の会議") == ["東京", "京都", "会議"]


@given(st.text(st.characters(), max_size=60))
def test_a_term_is_only_letters_and_digits(text):
    assert all(term.isalnum() for term in terms(text))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Don't use NPM.", "don't  use npm", True),
        ("배포 금지", "\u1107\u1162포 금지", True),
        ("Pass -v to it", "Pass -V to it", False),
        ("Use C++", "Use C", False),
        ("x > 1", "x < 1", False),
        ("It takes 1.5 s", "It takes 15 s", False),
        ("Run cd ..", "Run cd .", False),
        ("It is 2²", "It is 22", False),
        ("Edit src/App.js", "Edit src/app.js", False),
    ],
)
def test_only_harmless_differences_are_normalised_away(first, second, same):
    assert (fingerprint(first) == fingerprint(second)) == same
