"""Edits that are made through the shell count, and so do repro scripts."""

import pytest

from tests.ledger.shop import FILES, FIX, OLD, TESTS, commit, fail_and_undo, repeat, shop

FIXED = FILES["cart.py"].replace(OLD, FIX)
SED = "sed -i.bak 's/return count/return count * rate()/' cart.py"
PATCHER = (
    "text = open('cart.py').read().replace('return count', 'return count * rate()')\n"
    "open('cart.py', 'w').write(text)\n"
)
FORESEEN = {
    "sed": SED,
    "a here-document": f"cat > cart.py <<'END'\n{FIXED}END",
    "tee, from another folder": f"cd /; cd {{root}} && tee cart.py > /dev/null <<'END'\n{FIXED}END",
}
UNFORESEEN = {
    "inline code": f"python - <<'END'\n{PATCHER}END",
    "a script": "python ../patcher.py",
    "perl": "perl -pi -e 's/return count$/return count * rate()/' cart.py",
    "xargs": "grep -l 'return count' *.py | xargs sed -i.bak 's/return count/return count * rate()/'",
    "a loop": "for f in c*t.py; do sed -i.bak 's/return count/return count * rate()/' $f; done",
    "cp": "cp ../fixed.py cart.py",
}
WAYS = FORESEEN | UNFORESEEN


@pytest.fixture
def agent(root, ledger):
    (root.parent / "patcher.py").write_text(PATCHER)
    (root.parent / "fixed.py").write_text(FIXED)
    return shop(root)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.slow
def test_a_fix_and_its_check_in_one_line_are_a_trial(agent, ledger, way):
    agent.sh(f"{WAYS[way].replace('{root}', str(agent.root))}\n{TESTS} 2>&1 | tail -20")
    assert [(each.verdict, each.where) for each in ledger.attempts()] == [("fail", "cart.py: order")]
    agent.sh("git checkout -q .")
    assert repeat(agent).denied


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.slow
def test_a_repeat_is_denied_if_it_can_be_foreseen_and_else_named(agent, way):
    fail_and_undo(agent)
    answer = agent.sh(WAYS[way].replace("{root}", str(agent.root)))
    assert "9 != 12" in answer.told
    assert (answer.denied, FIX in agent.read("cart.py")) == (way in FORESEEN, way not in FORESEEN)


@pytest.mark.parametrize(
    "first", ["sed -i.bak s/3/4/ rates.json", "cp rates.json old.json", "pip --version install"]
)
@pytest.mark.slow
def test_a_line_that_also_changes_something_else_is_not_denied(agent, first):
    fail_and_undo(agent)
    assert not agent.sh(f"{first}; {SED}").denied


def test_what_git_brings_is_no_attempt(agent, ledger):
    agent.by_hand(f"git checkout -qb other && {SED} && git commit -qam other && git checkout -q main")
    agent.edit("cart.py", OLD, "    return 0\n")
    agent.sh("git checkout -qf other")
    agent.sh(TESTS)
    assert agent.code and ledger.attempts() == []


def test_a_change_that_the_same_line_takes_back_judges_nothing(agent, ledger):
    agent.edit("cart.py", OLD, "    return count * 4\n")
    agent.sh(f"sed -i.bak s/4/5/ cart.py; {TESTS}; mv cart.py.bak cart.py")
    assert ledger.attempts() == []


def test_a_formatter_before_the_check_does_not_cost_the_verdict(agent, ledger):
    agent.edit("cart.py", OLD, FIX)
    output = agent.by_hand(TESTS).stdout
    agent.run(
        f"ruff format . && {TESTS}", 1, output, meanwhile=lambda: agent.outside("cart.py", FIXED + "\n")
    )
    assert ledger.attempts()[0].blocks


@pytest.mark.parametrize("script", ["repro.py", "../repro.py"])
def test_a_script_that_fails_before_and_after_a_fix_is_a_check(agent, ledger, script):
    text = "import sys\nsys.path.insert(0, '.')\nfrom cart import order\nassert order(3) == 12, order(3)\n"
    agent.write(script, text)
    agent.sh(f"python {script}")
    assert ledger.attempts() == []
    fail_and_undo(agent, f"python {script}")
    assert ledger.attempts()[0].files == ("cart.py",)
    assert "AssertionError: 9" in repeat(agent).told
    agent.outside(script, text.replace("12", "9"))
    assert not repeat(agent).denied


@pytest.mark.parametrize("form", ["python -c '{}'", "python - <<'EOF'\n{}\nEOF"])
def test_so_is_the_same_inline_code(agent, ledger, form):
    command = form.format("from cart import order; assert order(3) == 12, order(3)")
    agent.write("notes.md", "The ledger starts with the first edit.\n")
    agent.sh(command)
    fail_and_undo(agent, command)
    assert "AssertionError: 9" in repeat(agent).told


def test_a_script_that_never_failed_is_no_check(agent, ledger):
    agent.outside("hello.py", "print('hello')\n")
    commit(agent)
    agent.edit("cart.py", OLD, FIX)
    for _ in range(2):
        agent.sh("python hello.py")
    assert ledger.attempts() == []
