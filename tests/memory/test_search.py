import json
from pathlib import Path

import pytest

from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.facts import Facts
from learnboard_tui.project import Project
from tests.memory.fixtures import DAY, add, found, only_sqlite

CASES = Path(__file__).parent / "cases"


def cases(name):
    return json.loads((CASES / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "stored", "asked", "least"),
    [
        ("small", "ko", "ko", 19),
        ("small", "en", "en", 22),
        ("small", "en", "ko", 19),
        ("reworded", "ko", "ko", 44),
        ("unseen", "ko", "ko", 13),
        ("unseen", "en", "en", 18),
    ],
)
@pytest.mark.slow
def test_most_queries_find_their_fact_first(facts, name, stored, asked, least):
    pairs = [(case[f"fact_{stored}"], case[f"query_{asked}"]) for case in cases(f"ko_en_{name}.json")]
    for text, _ in pairs:
        add(facts, text, use_model=True)
    assert sum(found(facts, query, use_model=True)[:1] == [text] for text, query in pairs) >= least


@only_sqlite
def test_no_pair_is_merged_and_every_contradiction_waits_for_review(facts, tmp_path):
    for number, case in enumerate(cases("dedup_pairs.json")):
        with Facts(Project(tmp_path / str(number))) as apart:
            assert apart.remember(case["a"]).created and apart.remember(case["b"]).created
            assert any(pair.conflict for pair in apart.pairs()) == (case["label"] == "conflict"), case
            assert case["label"] != "unrelated" or not apart.pairs()


def test_meaning_finds_what_keywords_cannot_and_nothing_irrelevant(facts):
    text = "Access logs are deleted after 90 days."
    add(facts, text, use_model=True)
    add(facts, "Indent with four spaces.", use_model=True)
    assert found(facts, "data retention period") == []
    result = facts.search("data retention period", use_model=True)
    assert ([hit.fact.text for hit in result.hits], result.keyword_only, result.notice) == ([text], False, "")
    assert found(facts, "chocolate cake recipe", use_model=True) == []


def test_search_by_meaning_follows_other_writers(facts, root):
    def sees():
        return found(facts, "automobile", use_model=True)

    add(facts, "Indent with four spaces.", use_model=True)
    assert sees() == []
    with Facts(Project(root)) as other:
        fact = add(other, "The car is red.")
        assert sees() == ["The car is red."]
        other.invalidate(fact, "sold")
        assert sees() == []
        other.restore(fact)
        assert sees() == ["The car is red."]
        erased = other.forget(fact)
        assert sees() == []
        other.undo(erased)
        assert sees() == ["The car is red."]


def test_chinese_japanese_and_korean(facts):
    stored = {
        "배포": "배포는 금요일에 하지 않는다",
        "키": "키는 금고에 둔다",
        "redis": "세션은 Redis에 저장한다",
        "データベースの場所": "データベースは東京にあります",
        "鍵": "鍵を金庫に入れる",
        "缓存多久过期": "缓存十分钟后过期",
        "猫": "猫咪不能进入机房",
    }
    for text in stored.values():
        add(facts, text, use_model=True)
    assert {query: found(facts, query, use_model=True)[0] for query in stored} == stored
    unread = facts.search("오늘 날씨", use_model=True)
    assert (unread.hits, unread.keyword_only) == ((), True)
    assert "multilingual" in unread.notice


def test_a_korean_query_finds_other_words_for_its_own_but_prefers_its_own(facts):
    own, other, english = "패스워드는 열두 자로 한다", "비밀번호는 열두 자로 한다", "Passwords are rotated"
    for text in (other, own, english, "회의는 월요일에 한다", "키보드는 각자 고른다"):
        add(facts, text)
    best, *rest = found(facts, "패스워드가 뭐였지")
    assert (best, set(rest)) == (own, {other, english})
    assert found(facts, "미팅일정") == ["회의는 월요일에 한다"]
    assert found(facts, "password")[0] == english and len(found(facts, "password")) == 3
    assert found(facts, "점심 메뉴 추천") == []


def test_word_forms_and_short_forms_match(facts):
    add(facts, "Production deployments need getUserToken and the café's approval")
    for query in ("deploying", "prod", "user token", "CAFE", "approve"):
        assert len(found(facts, query)) == 1, query


def test_operators_and_quotes_are_only_text(facts):
    add(facts, "The cache is near the edge")
    for query in (
        '"cache',
        "cache AND NOT x",
        "NEAR(cache",
        "terms:cache*",
        "cache'; --",
        "!cache & (",
        "%s ?cache",
    ):
        assert len(found(facts, query)) == 1, query
    for query in ('"', "*", "\0", "\ud83d", "the", "\\", "x" * 9000):
        assert found(facts, query) == found(facts, query + " zebra") == []
    for query, limit in ((" ", 5), ("x" * 20_000, 5), ("cache", 0), ("cache", 10**30)):
        with pytest.raises(FactError):
            facts.search(query, limit=limit)


@pytest.mark.parametrize("use_model", [False, True])
def test_search_reaches_upward_and_never_sideways(facts, tmp_path, use_model):
    def scopes(scope):
        hits = facts.search("timeout", scope=scope, limit=9, use_model=use_model).hits
        return [hit.fact.scope for hit in hits]

    for scope in ("project/api/v1", "project/api", "project/web", "project", "user", "global"):
        add(facts, "The timeout is short", scope=scope, use_model=use_model)
    with Facts(Project(tmp_path / "other"), use_model=use_model) as other:
        add(other, "The timeout is short")
    assert scopes("project/api/v1") == ["project/api/v1", "project/api", "project", "user", "global"]
    assert scopes("project") == ["project", "user", "global"]
    assert (scopes("user"), scopes("global")) == (["user", "global"], ["global"])
    assert len(scopes(None)) == len(facts.list()) == len(facts.list(all_projects=True)) - 1 == 6


def test_confidence_decides_between_equal_matches(facts, clock):
    first = add(facts, "The proxy listens on 8080")
    clock.now += 30 * DAY
    add(facts, "The proxy listens on 9090")
    assert found(facts, "proxy")[0].endswith("9090")
    facts.confirm(first)
    assert found(facts, "proxy")[0].endswith("8080")


def test_vectors_and_links_are_filled_in_later(facts):
    first, second = add(facts, "The car is large."), add(facts, "That automobile is big.")
    result = facts.search("car")
    assert result.keyword_only and "keyword only" in result.notice
    assert (facts.unembedded(), facts.neighbours(first)) == (2, [])
    assert len(found(facts, "vehicle size", use_model=True)) == 2
    assert (facts.unembedded(), [each.fact.id for each in facts.neighbours(first)]) == (0, [second])
