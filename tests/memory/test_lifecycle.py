from dataclasses import replace

import pytest

from learnboard_tui.errors import NotFoundError, SecretError
from learnboard_tui.memory.errors import FactError
from tests.memory.fixtures import DAY, TOKEN, add, edges, found, only_sqlite, texts

OLD, NEW = "The staging database uses port 5432", "The staging database uses port 5433"


def test_a_fact_keeps_what_it_was_given(facts, clock):
    text = "Use `a|b` [x] 100% 'quoted' ?\n  둘째 줄"
    done = facts.remember(f" {text}\n", tags=["db", "db", "배포"], evidence=["make check"], scope="user")
    fact = facts.get(done.fact.id[:4].upper())
    assert (fact.text, fact.tags, fact.scope, fact.status) == (text, ("db", "배포"), "user", "active")
    assert [item.text for item in fact.evidence] == ["make check"]
    assert done.created and fact.author and fact.created == pytest.approx(clock.now, abs=1)


def test_saying_it_again_confirms_it(facts):
    first = facts.remember("Use pnpm, not npm", tags=["js"])
    again = facts.remember("use  PNPM, not npm.", tags=["tools"])
    assert (again.created, again.fact.id, again.fact.tags) == (False, first.fact.id, ("js", "tools"))
    assert (again.fact.text, again.fact.confidence) == ("Use pnpm, not npm", pytest.approx(0.76))
    assert facts.remember("Use pnpm, not npm", scope="global").created


def test_a_contradiction_stays_linked_until_someone_decides(facts):
    old, new = add(facts, OLD), add(facts, NEW)
    assert edges(facts, old) == [("conflicts with", new)]
    assert [(pair.older.id, pair.newer.id, pair.conflict) for pair in facts.pairs()] == [(old, new, True)]
    facts.keep_both(old, new)
    assert (facts.pairs(), edges(facts, old)) == ([], [("related to", new)])
    facts.reembed()
    assert facts.pairs() == []


def test_confidence_halves_with_time_and_confirming_renews_it(facts, clock):
    fact = add(facts, OLD)
    clock.now += 170 * DAY
    assert facts.decayed() == []
    clock.now += 190 * DAY
    assert facts.get(fact).confidence == pytest.approx(0.15)
    assert texts(facts.decayed()) == [OLD]
    facts.confirm(fact)
    assert (facts.get(fact).confidence, facts.decayed()) == (pytest.approx(0.6), [])
    for _ in range(12):
        facts.confirm(fact)
    assert facts.get(fact).confidence == pytest.approx(0.99)


def test_an_invalidated_fact_is_not_recalled_until_restored(facts):
    fact = add(facts, OLD)
    facts.invalidate(fact, "moved in May")
    assert (found(facts, "staging port"), facts.list()) == ([], [])
    assert [each.reason for each in facts.list(status="invalidated")] == ["moved in May"]
    facts.restore(fact)
    assert found(facts, "staging port") == [OLD]
    assert [(event.action, event.detail) for event in facts.history(fact)] == [
        ("remembered", ""),
        ("invalidated", "moved in May"),
        ("restored", ""),
    ]


def test_repeating_an_invalidated_fact_shows_why_it_was_retired(facts):
    fact = add(facts, OLD)
    facts.invalidate(fact, "moved in May")
    assert [each.fact.reason for each in facts.remember(OLD).related] == ["moved in May"]
    with pytest.raises(FactError, match="already says the same"):
        facts.restore(fact)


def test_superseding_retires_the_old_fact_and_takes_its_scope(facts):
    old = add(facts, OLD, scope="global", tags=["db"])
    new = facts.remember(NEW, supersedes=old).fact
    assert (new.scope, new.tags, found(facts, "staging port")) == ("global", ("db",), [NEW])
    assert (edges(facts, old), facts.pairs()) == ([("superseded by", new.id)], [])
    assert facts.counts() == {"active": 1, "invalidated": 0, "superseded": 1}
    facts.restore(old)
    assert [pair.conflict for pair in facts.pairs()] == [True]


def test_superseding_twice_or_in_a_cycle_changes_nothing(facts):
    old = add(facts, OLD)
    new = add(facts, NEW, supersedes=old)
    version = facts.version()
    for attempt, message in (
        (lambda: facts.remember("Port 6000 now", supersedes=old), f"already superseded by {new}"),
        (lambda: facts.supersede(new, old), "cycle"),
        (lambda: facts.link(old, new, "supersedes"), "cycle"),
        (lambda: facts.remember(NEW, supersedes=new), "itself"),
        (lambda: facts.unlink(old, new), "restore"),
        (lambda: facts.confirm(old), "Restore it first"),
        (lambda: facts.link(new, new), "itself"),
        (lambda: facts.restore(new), "is active"),
    ):
        with pytest.raises(FactError, match=message):
            attempt()
    assert (facts.version(), len(facts.list(status=None))) == (version, 2)


def test_merging_keeps_tags_evidence_links_and_the_wider_scope(facts):
    keep = add(facts, "Migrations live in db/", tags=["a"], scope="project/api")
    drop = add(facts, "Schema changes go under db/", tags=["b"], evidence=["ls db"])
    other = add(facts, "Lunch is at noon")
    facts.link(drop, other)
    facts.merge(keep, drop)
    merged = facts.get(keep)
    assert (merged.tags, merged.evidence[0].text, merged.scope) == (("a", "b"), "ls db", "project")
    assert edges(facts, keep) == [("supersedes", drop), ("related to", other)]


@pytest.mark.parametrize("scope", ["global", "project", "project/api"])
def test_merging_never_moves_a_shared_fact_into_the_user_scope(facts, scope):
    shared = add(facts, "Migrations live in db/", scope=scope)
    private = add(facts, "Schema changes go under db/", scope="user")
    facts.merge(shared, private)
    assert facts.get(shared).scope == scope


def test_forgetting_leaves_no_trace_on_the_disk(facts, home):
    kept, gone = add(facts, OLD), add(facts, f"{OLD} says zanzibarquokka")
    facts.invalidate(gone, "zanzibarquokka again")
    facts.forget(gone)
    with pytest.raises(NotFoundError):
        facts.history(gone)
    assert edges(facts, kept) == []
    files = [path for path in (home / "learnboard").rglob("*") if path.is_file()]
    assert any(b"5432" in path.read_bytes() for path in files)
    assert not any(b"barquok" in path.read_bytes() for path in files)


def graph_of(facts):
    listed = sorted(facts.list(status=None), key=lambda fact: fact.id)
    return [(replace(fact, confidence=round(fact.confidence, 3)), edges(facts, fact.id)) for fact in listed]


def test_every_change_can_be_undone_and_redone(facts):
    old, new, other = add(facts, OLD), add(facts, NEW, tags=["db"]), add(facts, "Lunch is at noon")
    wrong = add(facts, "The moon is cheese")
    facts.invalidate(wrong, "no")
    for operation in (
        lambda: facts.remember("The staging database uses port 1").change,
        lambda: facts.remember(OLD, tags=["again"]).change,
        lambda: facts.remember("Lunch is at one", supersedes=other).change,
        lambda: facts.confirm(old),
        lambda: facts.invalidate(old, "wrong"),
        lambda: facts.restore(wrong),
        lambda: facts.supersede(old, new),
        lambda: facts.merge(old, new),
        lambda: facts.keep_both(old, new),
        lambda: facts.link(old, other, "conflicts"),
        lambda: facts.unlink(old, new),
        lambda: facts.forget(old),
    ):
        before = graph_of(facts)
        change = operation()
        after = graph_of(facts)
        assert after != before
        undone = facts.undo(change)
        assert graph_of(facts) == before
        redone = facts.undo(undone)
        assert (graph_of(facts), redone.summary) == (after, change.summary)
        facts.undo(redone)
    assert facts.history(old)[0].action == "remembered"
    assert len(facts.pairs()) == 1


def test_changes_undo_in_reverse_order_down_to_nothing(facts):
    made = facts.remember(OLD)
    changes = [made.change, facts.confirm(made.fact.id), facts.remember(NEW, supersedes=made.fact.id).change]
    changes.append(facts.forget(made.fact.id))
    for change in reversed(changes):
        facts.undo(change)
    assert facts.list(status=None) == []


def test_undo_keeps_later_work_or_refuses(facts):
    made = facts.remember(OLD)
    confirmed = facts.confirm(made.fact.id)
    facts.invalidate(made.fact.id, "an agent said so")
    facts.undo(confirmed)
    assert facts.get(made.fact.id).status == "invalidated"
    for change in (made.change, confirmed):
        with pytest.raises(FactError, match="changed again"):
            facts.undo(change)


def test_a_fact_is_stale_while_its_evidence_differs(facts, root):
    source = root / "db.py"
    source.write_bytes(b"PORT = 5432\n")
    fact = add(facts, OLD, evidence=["db.py:1", "pytest -q", "../outside.py"])
    source.write_bytes(b"PORT = 5432\r\n")
    assert facts.stale() == []
    source.write_bytes(b"PORT = 15433\n")
    assert facts.get(fact).stale == ("db.py has changed",)
    facts.confirm(fact)
    assert facts.stale() == []
    source.unlink()
    assert [each.stale for each in facts.stale()] == [("db.py is gone",)]


def test_listing_filters(facts):
    add(facts, "one", scope="project/api/v1", tags=["HTTP"])
    add(facts, "two", scope="project/apiary")
    add(facts, "three", scope="global")
    assert texts(facts.list()) == ["three", "two", "one"]
    assert texts(facts.list(limit=1)) == ["three"]
    assert texts(facts.list(scope="project")) == ["two", "one"]
    assert texts(facts.list(scope="project/api")) == texts(facts.list(tag="http", limit=1)) == ["one"]


def test_the_version_moves_with_every_write_and_no_read(facts):
    versions = [facts.version()]
    first, second = add(facts, OLD), add(facts, "Lunch is at noon")
    for write in (facts.link, facts.unlink, facts.supersede):
        write(first, second)
        versions.append(facts.version())
    facts.search("lunch"), facts.list(), facts.pairs()
    assert len(set(versions)) == 4
    assert facts.version() == versions[-1]


@only_sqlite
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"text": " \n"}, FactError, "empty"),
        ({"text": "가" * 6000}, FactError, "longer than 16,384 bytes"),
        ({"text": f"the token is {TOKEN}"}, SecretError, "GitHub token"),
        ({"text": "x", "evidence": [f"curl -u {TOKEN}"]}, SecretError, "GitHub token"),
        ({"text": "x", "tags": [TOKEN]}, SecretError, "GitHub token"),
        ({"text": "x", "tags": map(str, range(51))}, FactError, "more than 50"),
        ({"text": "x", "scope": "galaxy"}, FactError, "no scope 'galaxy'"),
        ({"text": "x", "scope": "project/../other"}, FactError, "no scope"),
        ({"text": "x", "scope": "a\0b"}, FactError, "no scope"),
        ({"text": "x", "supersedes": "zzzz"}, NotFoundError, "zzzz"),
        ({"text": "x", "supersedes": "%' OR 1 --"}, NotFoundError, "No fact"),
    ],
)
def test_bad_input_is_refused_before_a_database_exists(facts, home, options, error, message):
    with pytest.raises(error, match=message) as caught:
        facts.remember(**options)
    assert TOKEN not in str(caught.value)
    assert not (home / "learnboard").exists()


def test_what_a_database_cannot_hold_is_replaced(facts):
    assert facts.remember("nul \0 and half \ud83d", evidence=["a\0b"]).fact.text == "nul ␀ and half ?"
    assert facts.remember("!!!").created
