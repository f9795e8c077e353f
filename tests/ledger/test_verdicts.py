"""Which edits a check judges, and what follows from its verdict."""

import pytest

from learnboard_tui.basics.config_edit import save_setting
from tests.ledger.agent import Agent, failed
from tests.ledger.app import START, TEST, A, B, C, app


@pytest.mark.parametrize(
    ("file", "before", "added"),
    [
        ("tests/test_app.py", TEST, "import pytest\n\ndef test_more():\n    assert 0\n"),
        (
            "a.test.js",
            "it('a', () => { f(); });\n",
            "describe('b', () => {\n  it('c', async () => { g(); });\n});\n",
        ),
        (
            "lib.rs",
            "fn f() {}\n",
            "#[cfg(test)]\nmod tests {\n use super::*;\n #[test]\n fn g() { f(); }\n}\n",
        ),
        ("tests/test_app.py", TEST, "    assert not login('')\n"),
        ("a_test.go", "package a\n", "func TestB(t *testing.T) { f() }\n"),
        ("spec/a_spec.rb", "", "describe Cart do\n  it 'adds' do\n    f\n  end\nend\n"),
        ("ATest.kt", "import a\n", "fun more() { f() }\n"),
    ],
)
def test_new_tests_are_no_fixes(agent, ledger, file, before, added):
    agent.outside(file, before)
    agent.tries(file, before + added)
    assert ledger.attempts() == []


@pytest.mark.parametrize(
    ("file", "text", "line"),
    [
        ("a.py", "def f(x):\n@    return x\n", "    logger.debug('x %s', x)\n"),
        ("a.py", "def f(x):\n@    return x\n", '    """What f does."""\n'),
        ("a.py", "@def f(x):\n    return x\n", "import logging\n"),
        ("a.ts", "function f(x) {\n@  return x;\n}\n", "  console.log({ x });\n"),
        ("a.go", "package a\nfunc f() {\n@\tg()\n}\n", '\tfmt.Printf("%v", x)\n'),
        ("a.go", "package a\nfunc f() {\n@}\n", '\tlog.Println("x")\n'),
        ("a.rs", "fn f() {\n@    g();\n}\n", '    eprintln!("{x:?}");\n'),
        ("A.java", "class A { void f() {\n@ g(); } }\n", ' System.out.println("x");\n'),
        ("a.c", "void f() {\n@ g(); }\n", ' fprintf(stderr, "x");\n'),
        ("a.cpp", "void f() {\n@ g(); }\n", " std::cerr << x;\n"),
        ("A.cs", "class A { void F() {\n@ G(); } }\n", " Console.WriteLine(x);\n"),
        ("a.rb", "def f\n@  g\nend\n", "  puts x.inspect\n"),
        ("a.php", "<?php function f() {\n@ g(); }\n", " var_dump($x);\n"),
        ("a.sh", "f() {\n@  g\n}\n", '  echo "$x" >&2\n'),
        ("a.kt", "fun f() {\n@  g()\n}\n", "  println(x)\n"),
    ],
)
def test_prints_are_no_fixes(agent, ledger, file, text, line):
    agent.outside(file, text.replace("@", ""))
    agent.tries(file, text.replace("@", line))
    assert ledger.attempts() == []


def test_the_import_for_a_print_is_no_fix(agent, ledger):
    agent.tries(
        "app.py",
        "import sys\n" + START.replace("    return token", "    print(1, file=sys.stderr)\n    return token"),
    )
    assert ledger.attempts() == []


def test_coming_back_from_worse_is_no_progress(agent):
    agent.tries("app.py", A, 1)
    agent.tries("app.py", B, 6)
    agent.tries("app.py", A, 1)
    agent.write("app.py", START)
    assert agent.write("app.py", A).denied


def test_a_fix_was_progress_if_more_fails_without_it(agent, ledger):
    agent.tries("app.py", A, 1)
    agent.tries("app.py", START, 5)
    assert [each.verdict for each in ledger.attempts()] == ["progress"]
    assert agent.write("app.py", A).outcome == "silent"


def test_progress_survives_a_second_look(agent, ledger):
    agent.fails(5)
    agent.tries("app.py", A, 2)
    agent.fails(2)
    agent.fails(1, command="pytest tests/test_app.py -k case_0")
    assert [each.verdict for each in ledger.attempts()] == ["progress"]


def test_fewer_failures_of_fewer_tests_is_no_progress(agent, ledger):
    agent.fails(5)
    agent.tries("app.py", A, 1, total=3)
    assert [each.verdict for each in ledger.attempts()] == ["fail"]


def test_a_wider_pass_retires_with_a_receipt(agent, ledger):
    agent.tries("app.py", A, command="pytest tests/test_app.py")
    agent.passes("pytest tests/test_other.py")
    assert ledger.attempts()[0].blocks
    agent.session = "second"
    agent.passes("python -m pytest")
    (attempt,) = ledger.attempts()
    assert (attempt.blocks, attempt.retired.reason, attempt.retired.command) == (
        False,
        "passed",
        "python -m pytest",
    )


def test_a_failed_fix_put_back_by_hand_is_retired_when_it_passes(burnt, ledger):
    burnt.passes()
    burnt.outside("app.py", A)
    burnt.passes()
    assert ledger.attempts()[0].status == "retired"


def test_a_failed_trial_is_retired_only_with_all_of_its_places_there(agent, ledger):
    agent.write("util.py", "LIMIT = f(2)\n")
    agent.tries("app.py", A)
    agent.outside("util.py", "LIMIT = 1\n")
    agent.passes()
    assert [each.blocks for each in ledger.attempts() if each.verdict == "fail"] == [True]
    agent.outside("util.py", "LIMIT = f(2)\n")
    agent.passes()
    assert [each.status for each in ledger.attempts() if each.verdict == "fail"] == ["retired"]


def test_a_change_from_the_shell_is_not_the_sessions_fix(agent, ledger):
    agent.write("app.py", A)
    agent.outside("app.py", app(connect="host.lower()"))
    agent.fails()
    assert ledger.attempts() == []


def test_a_run_during_which_the_code_changed_judges_none(agent, ledger):
    agent.write("app.py", A)
    agent.run("pytest -q", 1, failed(), meanwhile=lambda: agent.write("app.py", B))
    assert ledger.attempts() == []
    agent.fails()
    assert "decode" in ledger.attempts()[0].diff


def test_a_run_in_another_project_judges_nothing(agent, ledger):
    agent.tries("app.py", A, command="cd ../other && pytest -q")
    assert ledger.attempts() == []


def test_a_linter_leaves_other_languages_for_the_next_check(agent, ledger):
    agent.write("app.py", A)
    agent.write("ui.js", "export const a = 1;\n")
    agent.run("npx eslint .", 0, "")
    agent.fails()
    assert [(each.verdict, each.files) for each in ledger.attempts()] == [
        ("fail", ("app.py",)),
        ("pass", ("ui.js",)),
    ]


def test_prose_between_checks_does_not_end_the_trial(agent, ledger):
    agent.write("app.py", A)
    agent.run("ruff check .", 0, "All checks passed!\n")
    agent.write("NOTES.md", "Trying strip.\n")
    agent.fails()
    assert [(each.verdict, each.files) for each in ledger.attempts()] == [("fail", ("app.py",))]


def test_a_subagent_does_not_judge_another_but_the_main_agent_does(root, agent, ledger):
    one, other = (Agent(root, agent_id=name) for name in ("one", "other"))
    one.write("app.py", A)
    other.fails()
    assert ledger.attempts() == []
    agent.fails()
    other.write("app.py", START)
    assert other.write("app.py", A).denied
    assert "expected 200, got 401" in other.fire("SubagentStart").told


@pytest.mark.parametrize("pattern", ["vendor", "vendor/", "vendor/**", "*.py", "**/lib/*.py", "/vendor/lib"])
def test_ignored_paths(project, agent, ledger, pattern):
    save_setting(project, "ignore", [pattern])
    agent.tries("vendor/lib/a.py", A)
    assert ledger.attempts() == []


def test_an_extra_check_command(project, agent, ledger):
    save_setting(project, "checks", ["./verify"])
    agent.write("app.py", A)
    agent.run("./verify --all", 1, "mismatch: error in row 3\n")
    assert ledger.attempts()[0].blocks


def test_a_wall_its_breakthrough_and_its_return(agent, ledger):
    assert [bool(agent.tries("app.py", text).told) for text in (A, B, C)] == [False, False, True]
    assert "Wall: 3 different fixes" in agent.fire("SessionStart", source="compact").told
    agent.write("app.py", app("verify(token)"))
    agent.passes()
    (breakthrough,) = ledger.breakthroughs()
    assert ["strip" in each.diff for each in breakthrough.failed] == [True, True, False]
    assert (breakthrough.worked.verdict, ledger.walls(standing=True)) == ("pass", [])
    agent.session = "later"
    assert "return verify(token)" in agent.fails().told
    assert agent.fails().told == ""
    assert agent.tries("app.py", app("None")).told == ""


def test_a_wall_is_the_same_tests_failing_whatever_the_values(agent):
    told = [
        agent.tries("app.py", text, error=f"AssertionError: {n} != 5").told
        for n, text in enumerate((A, B, C))
    ]
    assert [bool(each) for each in told] == [False, False, True]


def test_separate_functions_beside_an_old_failure_of_unknown_source_make_no_wall(agent, ledger):
    red = "FAIL: test_rates (far.Rates)\nAssertionError: 3 != 9\n\nRan 4 tests in 1s\n\nFAILED (failures=1)\n"

    def told_after(text):
        agent.write("app.py", text)
        return agent.run("python -m unittest", 1, red).told

    agent.run("python -m unittest", 1, red)
    text = START
    for name in ("slug", "shorten", "plural", "initials"):
        text += f"\n\ndef {name}(word):\n    return word.{name}()\n"
        assert not told_after(text)
    assert ledger.walls(standing=True) == []
    told = [told_after(text.replace("word.initials()", f"word.{each}()")) for each in ("upper", "title")]
    assert "different fixes" in told[-1]


def test_other_tests_failing_make_no_wall(agent):
    for number, text in enumerate((A, B, C)):
        agent.write("app.py", text)
        assert not agent.run("pytest -q", 1, failed().replace("case_0", f"case_{number}")).told


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("API_KEY = (\n    'hunter2horse'\n)", ""),
        ("x = os.getenv('DB_PASSWORD', 'hunter2horse')", ""),
        ("x = '''\n- name: DB_PASSWORD\n  value: hunter2horse\n'''", ""),
        ("x = 1", "--password hunter2horse --api-key 'hunter2 horse' --token=hunter2horse"),
        ("x = 1", "--db postgres://me:" + "hunter2horse@localhost/app"),
    ],
)
def test_a_secret_is_masked_by_its_position(agent, ledger, code, arguments):
    agent.tries("new.py", code, command=f"pytest {arguments}")
    assert ledger.attempts()[0].blocks
    with open(ledger.log.path, "rb") as log:
        assert b"hunter2" not in log.read()
    agent.passes(f"pytest {arguments}")
    assert ledger.attempts()[0].retired


def test_no_secret_reaches_the_ledgers_folder_once_judged(root, agent, ledger):
    token = "ghp_" + "a1B2c3D4" * 4
    agent.write(".env", "DB=" + "hunter2horse\n")
    agent.write("a.test.js", f"it('{token}', () => {{ f(); }});\n")
    agent.tries(
        "app.py", app(f"'{token}'"), error=f"ValueError: {token}", command=f"KEY={token} make test K={token}"
    )
    assert ledger.attempts()[0].files == (".env", "app.py")
    for path in (root / ".learnboard").rglob("*"):
        assert path.is_dir() or not any(each.encode() in path.read_bytes() for each in (token, "hunter2")), (
            path
        )


def test_a_wall_is_told_at_every_third_fix(agent):
    told = [bool(agent.tries("app.py", app(f"step{number}(token)")).told) for number in range(6)]
    assert told == [False, False, True, False, False, True]


def test_fixes_that_build_on_each_other_and_move_the_error_make_no_wall(agent):
    text = START
    for left in (9, 5, 2):
        text = text.replace("    return token\n", f"    token = clean{left}(token)\n    return token\n")
        assert not agent.tries("app.py", text, error=f"AssertionError: {left} rows differ").told
