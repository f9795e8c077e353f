"""What is denied and what is let through, beyond the specification's own scenarios."""

import subprocess

import pytest

from learnboard_tui.basics.config_edit import save_setting
from learnboard_tui.ledger.edits import FileEdit
from learnboard_tui.ledger.recorder import Recorder
from tests.ledger.agent import Agent
from tests.ledger.app import BROKEN, START, TEST, A, B, C, app


def git(root, *arguments):
    subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)


def test_a_trial_across_files_is_denied_at_its_last_edit(agent):
    agent.write("util.py", "LIMIT = f(2)\n")
    agent.tries("app.py", A)
    agent.outside("app.py", START)
    agent.outside("util.py", "LIMIT = 1\n")
    assert agent.write("app.py", A).outcome == "silent"
    answer = agent.write("util.py", "LIMIT = f(2)\n")
    assert answer.denied
    for part in (
        "on purpose",
        "just now",
        "expected 200, got 401",
        "also changed app.py: login",
        "Only the user",
    ):
        assert part in answer.told


def test_a_new_file_is_a_fix_and_deleting_it_is_an_undo(agent):
    agent.tries("shim.py", "def shim():\n    return 1\n")
    agent.outside("shim.py", None)
    assert agent.write("shim.py", "def shim():  # again\n    return 1\n").denied


def test_one_call_that_moves_and_edits(project, agent):
    recorder = Recorder(project, "first", "codex")
    move = [FileEdit("app.py", lambda text: text.replace("return token", "return 0"), moved_to="auth.py")]
    assert not recorder.before_edit(move).deny
    agent.outside("app.py", None)
    agent.outside("auth.py", app("0"))
    recorder.after_edit(move)
    agent.fails()
    back = [FileEdit("auth.py", lambda _: START, moved_to="app.py")]
    assert not recorder.before_edit(back).deny
    agent.outside("auth.py", None)
    agent.outside("app.py", START)
    assert not recorder.before_edit([FileEdit.delete("app.py")]).deny
    assert recorder.before_edit(move).deny


def test_an_unrelated_edit_in_between_does_not_disarm(burnt):
    burnt.write("app.py", app(connect="host.lower()"))
    assert burnt.write("app.py", app("token.strip()", "host.lower()")).denied


def test_work_on_top_of_a_failed_fix_does_not_make_it_a_starting_point(agent):
    agent.tries("app.py", A)
    agent.tries("app.py", app("token.strip()", "host.lower()"))
    agent.write("app.py", START)
    assert agent.write("app.py", A).denied


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (app("token.strip()", "host.lower()"), "deny"),
        (app("token.strip()", "login(host)"), "silent"),
        (app("token.strip()", "host.lower()") + "def main():\n    login(connect(1))\n", "silent"),
        (app("token.strip()", head="setup()\n"), "silent"),
    ],
)
def test_the_failed_fix_with_more_in_the_same_edit_is_new_if_the_two_are_linked(burnt, text, outcome):
    assert burnt.write("app.py", text).outcome == outcome


@pytest.mark.parametrize(("name", "outcome"), [("test_login", "deny"), ("test_case_0", "silent")])
def test_a_new_test_that_is_gone_matters_only_if_it_was_what_failed(agent, name, outcome):
    agent.write("tests/test_new.py", TEST.replace("test_login", name))
    agent.tries("app.py", A)
    agent.outside("tests/test_new.py", None)
    agent.write("app.py", START)
    assert agent.write("app.py", A).outcome == outcome


C_FILE = "{}\nint total(int s) {{ return {}; }}\nint tax(int s) {{ return {}; }}\n"
MACROS = "static int __init UNUSED boot(void) { return va_arg(a, struct x *); }"


def test_a_function_keeps_its_history_beside_code_that_does_not_parse(agent, ledger):
    agent.outside("a.c", C_FILE.format(MACROS, "s", "s"))
    agent.tries("a.c", C_FILE.format(MACROS, "up(s)", "s"), command="make test")
    agent.tries("a.c", C_FILE.format(MACROS, "-s", "s"), command="make test")
    assert ledger.attempts()[0].where == "a.c: total"
    assert agent.write("a.c", C_FILE.format(MACROS, "up( s ) /* again */", "s")).denied
    assert agent.write("a.c", C_FILE.format(MACROS, "s", "0")).outcome == "silent"
    assert agent.write("a.c", C_FILE.format(MACROS, "up(s)", "0")).denied


@pytest.mark.parametrize("mended", ["int a = 1;", "int a = 1 + ;"])
def test_a_fix_may_return_once_a_syntax_error_elsewhere_has_changed(agent, mended):
    agent.outside("a.c", C_FILE.format("int a = ;", "s", "s"))
    agent.tries("a.c", C_FILE.format("int a = ;", "up(s)", "s"), command="make test")
    agent.write("a.c", C_FILE.format(mended, "s", "s"))
    assert not agent.write("a.c", C_FILE.format(mended, "up(s)", "s")).denied


@pytest.mark.parametrize("error", ["'up' undeclared", "AssertionError: 1"])
def test_a_new_include_lets_a_fix_return(agent, error):
    agent.outside("a.c", C_FILE.format("", "s", "s"))
    agent.tries("a.c", C_FILE.format("", "up(s)", "s"), error=error, command="make test")
    agent.write("a.c", C_FILE.format("#include <up.h>", "s", "s"))
    assert agent.write("a.c", C_FILE.format("#include <up.h>", "up(s)", "s")).outcome == "silent"


@pytest.mark.parametrize(
    "missing", ["from util import decode\n", "def decode(a, b):\n    return a\n", "from util import *\n"]
)
def test_a_fix_may_return_once_what_it_lacked_is_there(agent, missing):
    agent.tries("app.py", B, error="NameError: name 'decode' is not defined")
    agent.write("app.py", app(head=missing))
    assert agent.write("app.py", app("decode(token, 2)", head=missing)).outcome == "silent"


def test_a_fix_may_return_once_its_helper_in_another_file_is_mended(agent):
    agent.tries("app.py", B)
    agent.write("app.py", START)
    agent.write("util.py", "LIMIT = 1\n\ndef decode(a, b):\n    return a\n")
    assert agent.write("app.py", B).outcome == "silent"


def test_a_fix_that_failed_a_new_test_may_return_once_the_test_is_corrected(agent):
    agent.write("tests/test_app.py", TEST)
    agent.tries("app.py", A)
    agent.write("app.py", START)
    assert agent.write("app.py", A).denied
    agent.write("tests/test_app.py", TEST.replace("'a'", "' a'"))
    assert not agent.write("app.py", A).denied


def test_a_failed_fix_with_another_print_is_only_noted(burnt):
    assert (
        burnt.write("app.py", A.replace("    return token", "    print(token)\n    return token")).outcome
        == "note"
    )


def test_going_back_through_code_that_does_not_parse(agent):
    agent.tries("app.py", BROKEN)
    agent.tries("app.py", A)
    agent.outside("app.py", app("token.strip()", "host.lower()"))
    agent.tries("app.py", app(connect="host.lower()"))
    agent.tries("app.py", app("0", "host.lower()"))
    assert agent.write("app.py", app(connect="host.lower()")).outcome == "silent"
    agent.outside("app.py", START)
    assert agent.write("app.py", BROKEN).denied


def test_mending_a_syntax_error_is_never_denied(agent):
    agent.tries("app.py", A)
    agent.write("app.py", BROKEN)
    assert not agent.write("app.py", A).denied


@pytest.mark.parametrize(
    ("command", "code", "output"),
    [
        (
            "pytest -q",
            2,
            "E   ImportError: cannot import name 'x'\nERROR tests/test_app.py\n"
            "!!! Interrupted: 1 error during collection !!!\n1 error in 0.1s\n",
        ),
        (
            "mypy .",
            1,
            "app.py:2: error: Name 'decode' is not defined  [name-defined]\n"
            "Found 1 error in 1 file (checked 1 source file)\n",
        ),
    ],
)
def test_backing_out_of_an_edit_that_broke_the_build(agent, command, code, output):
    agent.tries("app.py", A, 3)
    agent.write("app.py", B)
    agent.run(command, code, output)
    assert not agent.write("app.py", A).denied


@pytest.mark.parametrize("passed_before", [True, False])
def test_backing_out_of_an_edit_that_broke_another_check(agent, passed_before):
    other = "pytest tests/test_other.py"
    if passed_before:
        agent.passes(other)
    agent.tries("app.py", A, command="pytest tests/test_app.py")
    agent.tries("app.py", B, command=other)
    assert agent.write("app.py", A).outcome == ("silent" if passed_before else "deny")


@pytest.mark.parametrize(("ran", "outcome"), [(3, "silent"), (9, "deny")])
def test_backing_out_of_an_edit_after_which_fewer_tests_ran(agent, ran, outcome):
    agent.tries("app.py", A, total=9)
    agent.tries("app.py", B, total=ran)
    assert agent.write("app.py", A).outcome == outcome


def test_a_fix_may_return_once_the_name_in_its_error_is_defined(agent):
    for value in ("decode(token)", "decode(token, 2)"):
        agent.tries("app.py", app(value), error="NameError: name 'decode' is not defined")
    agent.write("app.py", app(head="from util import decode\n"))
    assert not agent.write("app.py", app("decode(token, 2)", head="from util import decode\n")).denied


@pytest.mark.parametrize(("imported", "outcome"), [("strings", "silent"), ("os", "deny")])
def test_only_the_import_that_a_go_fix_uses_lets_it_return(agent, imported, outcome):
    text = "package a\n{}\nfunc F(s string) string {{ return {} }}\nfunc G() {{ os.Exit(1) }}\n"
    agent.outside("a.go", text.format("", "s"))
    agent.tries("a.go", text.format("", "strings.ToLower(s)"), command="make test")
    agent.write("a.go", text.format(f'import "{imported}"', "s"))
    assert agent.write("a.go", text.format(f'import "{imported}"', "strings.ToLower(s)")).outcome == outcome


def test_code_that_passed_may_return_though_it_failed_later(agent):
    agent.write("app.py", A)
    agent.passes()
    agent.fails()
    agent.outside("app.py", START)
    agent.tries("app.py", A)
    agent.outside("app.py", START)
    assert agent.write("app.py", A).outcome == "silent"


def test_a_failed_fix_that_a_person_restored_is_a_starting_point(agent):
    agent.tries("app.py", A)
    agent.tries("app.py", B)
    agent.outside("app.py", A)
    agent.write("app.py", C)
    assert not agent.write("app.py", A).denied
    agent.tries("app.py", C)
    assert not agent.write("app.py", A).denied


def test_code_that_another_session_left_is_a_starting_point(agent):
    agent.tries("app.py", A)
    agent.session = "second"
    agent.tries("app.py", B)
    assert not agent.write("app.py", A).denied


def test_committed_code_is_never_a_failed_fix(root, agent):
    git(root, "add", "app.py")
    git(root, "commit", "-m", "Start")
    agent.outside("app.py", A)
    agent.tries("app.py", START)
    agent.tries("app.py", B)
    assert not agent.write("app.py", START).denied


def test_a_formatter_after_the_edit_changes_nothing(agent):
    agent.write("app.py", A)
    agent.outside("app.py", app("(\n        token.strip()\n    )"))
    agent.fails()
    agent.write("app.py", START)
    assert agent.write("app.py", A).denied


def test_a_lint_failure_may_be_mended_by_layout_alone(agent):
    agent.write("app.py", app("token.strip( )"))
    agent.run("flake8", 1, "app.py:2:24: E201 whitespace after '('\n")
    agent.write("app.py", START)
    assert agent.write("app.py", app("token.strip( )")).denied
    assert not agent.write("app.py", A).denied


def test_worktrees_share_verdicts_and_not_trials(root, agent, ledger):
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    git(root, "worktree", "add", "-b", "side", str(root.parent / "side"))
    side = Agent(root.parent / "side")
    agent.write("util.py", "LIMIT = f(3)\n")
    side.tries("app.py", A)
    assert [(each.branch, each.files) for each in ledger.attempts()] == [("side", ("app.py",))]
    assert "on branch «side»" in agent.write("app.py", A).told
    assert not (side.root / ".learnboard").exists()


@pytest.mark.parametrize("first_check", ["pytest -q", "pytest tests/test_app.py"])
@pytest.mark.parametrize(("branch", "verdict"), [("one", "progress"), ("two", "fail")])
def test_progress_is_measured_against_the_same_branch(root, agent, ledger, first_check, branch, verdict):
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    git(root, "checkout", "-b", "one")
    agent.fails(5, command=first_check)
    git(root, "checkout", "-B", branch)
    agent.tries("app.py", A, 2)
    assert [(each.branch, each.verdict) for each in ledger.attempts()] == [(branch, verdict)]


def test_crlf_a_bom_and_latin_1(agent):
    def saved(text):
        return "\ufeff# caf\udce9\r\n" + text.replace("\n", "\r\n")

    agent.outside("app.py", saved(START))
    agent.edit("app.py", "return token", "return token.strip()")
    agent.fails()
    agent.outside("app.py", saved(START))
    assert agent.edit("app.py", "return token\r\n", "return token.strip()\r\n").denied


def test_a_language_without_a_grammar_is_compared_by_lines(agent):
    agent.outside("q.sql", "select a\nfrom t;\n")
    agent.tries("q.sql", "select a\nfrom t limit 5;\n")
    agent.outside("q.sql", "select a\nfrom t;\n")
    assert agent.write("q.sql", "-- again\nselect a  \n\nfrom t limit 5;").denied
    assert agent.write("q.sql", "select a\nfrom t limit 9;\n").outcome == "note"
    assert not agent.write("q.sql", "select a\n  from t limit 5;\n").denied


def test_warn_mode_records_what_it_would_deny(project, burnt, ledger):
    save_setting(project, "mode", "warn")
    assert burnt.write("app.py", A).outcome == "note"
    (hit,) = ledger.hits()
    assert (hit.kind, hit.where, hit.cause) == ("warn", "app.py: login", ledger.attempts()[0])


def test_min_failures_counts_tries_and_not_reruns(project, agent, ledger):
    save_setting(project, "min_failures", 2)
    agent.tries("app.py", A)
    agent.fails()
    agent.write("app.py", START)
    assert not ledger.attempts()[0].blocks
    assert agent.write("app.py", A).outcome == "note"
    agent.fails()
    agent.write("app.py", START)
    assert "failed 2 times" in agent.write("app.py", A).told


def test_shape_matching_denies_other_literals_only(project, agent):
    save_setting(project, "match", "shape")
    agent.outside("app.py", app("wait(1, True)"))
    agent.tries("app.py", app("wait(2, True)"))
    assert agent.write("app.py", app("wait(3, True)")).denied
    assert not agent.write("app.py", app("wait(2, False)")).denied
    assert not agent.write("app.py", app("sleep(2, True)")).denied
    assert agent.write("app.py", app("wait(1, True)")).outcome == "silent"


def test_the_threshold_sets_how_alike_a_noted_fix_is(project, agent):
    long = "check(decode(token, key), user.secret, now() + skew) and audit(user, token, clock)"
    agent.tries("app.py", app(long))
    agent.write("app.py", START)
    near = app(long.replace("clock", "-clock"))
    assert "small differences" in agent.write("app.py", near).told
    agent.write("app.py", START)
    save_setting(project, "threshold", 1.0)
    assert agent.write("app.py", near).outcome == "silent"
