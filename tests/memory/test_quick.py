import subprocess
import sys

import pytest

from learnboard_tui.keywords.terms import terms
from learnboard_tui.memory.stores.hook_reader import HookFactReader
from learnboard_tui.project import Project
from tests.memory.fixtures import DAY, add, only_sqlite, texts


def imported_by(code):
    program = f"import sys; from learnboard_tui.project import Project; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_looking_creates_nothing(facts, root, home):
    with HookFactReader(Project(root)) as quick:
        assert (quick.totals(), quick.trusted(5), quick.candidates(["x"])) == ((0, 0), [], [])
    assert facts.search("x", use_model=True).hits == ()
    assert facts.list() == facts.pairs() == facts.stale() == facts.decayed() == []
    assert (facts.unembedded(), facts.version()) == (0, ":0")
    assert list(home.iterdir()) == []


def test_the_most_trusted_come_first(facts, root, clock):
    (root / "a.py").write_text("1")
    faded = add(facts, "faded")
    facts.confirm(faded), facts.confirm(faded)
    clock.now += 360 * DAY
    facts.confirm(add(facts, "confirmed", scope="user", evidence=["a.py"]))
    add(facts, "새것")
    facts.invalidate(add(facts, "wrong"), "no")
    facts.forget(add(facts, "gone"))
    (root / "a.py").write_text("22")
    with HookFactReader(Project(root), now=clock.now) as quick:
        assert quick.totals() == (3, 16)
        assert texts(quick.trusted(9)) == ["confirmed", "새것", "faded"]
        [best] = quick.trusted(1)
    assert (best.scope, best.confidence, best.stale) == ("user", pytest.approx(0.76), True)


def test_an_old_fact_that_was_confirmed_outranks_newer_ones(facts, root, clock):
    facts.confirm(add(facts, "old"))
    clock.now += DAY
    for number in range(6):
        add(facts, f"new {number}")
    with HookFactReader(Project(root), now=clock.now) as quick:
        assert texts(quick.trusted(3)) == ["old", "new 5", "new 4"]


def test_candidates_say_what_matched_and_how_rare_it_is(facts, root):
    for text in ("The quokka service needs a restart", "The mail service is slow", "Lunch is at noon"):
        add(facts, text)
    with HookFactReader(Project(root)) as quick:
        best, other = quick.candidates(terms("why are the quokka services down?"))
        assert quick.candidates(terms("thanks, that is all")) == []
    assert (best.matched, best.term_count) == ({"quokka": 1, "servic": 2}, 4)
    assert other.matched == {"servic": 2}


@only_sqlite
def test_the_light_paths_import_nothing_heavy(facts):
    add(facts, "The cache is warm")
    quick = "from learnboard_tui.memory.stores.hook_reader import HookFactReader as Q; q = Q(Project('.'))"
    hook = imported_by(f"{quick}; assert q.trusted(1) and q.candidates(['warm'])")
    assert not (hook - imported_by("pass")) & {"dataclasses", "typing"}
    assert "numpy" not in hook
    opened = "from learnboard_tui.memory.facts import Facts; f = Facts(Project('.'), use_model=False)"
    board = imported_by(f"{opened}; assert f.list() and f.search('warm').hits and f.unembedded()")
    assert not board & {"numpy", "onnxruntime", "tokenizers", "huggingface_hub", "psycopg"}
