import pytest

from learnboard_tui.ledger.runs.covers import covers
from learnboard_tui.ledger.runs.script_verdict import judge_script
from learnboard_tui.ledger.runs.scripts import script_key, script_path

TRACEBACK = 'Traceback (most recent call last):\n  File "/p/cart.py", line 3, in total\nKeyError: 7\n'


@pytest.mark.parametrize(
    ("command", "key"),
    [
        ("python repro.py 3", "repro.py 3"),
        ("cd sub && uv run ../repro.py 3 2>&1 | tail", "repro.py 3"),
        ("cat > repro.py <<EOF\nx\nEOF\n.venv/bin/python3 /p/repro.py 3", "repro.py 3"),
        ("node /tmp/x.mjs", "/tmp/x.mjs"),
        ("bun run x.ts", "x.ts"),
        ("npx tsx x.ts", "x.ts"),
        ("deno run -A x.ts", "x.ts"),
        ("bash x.sh", "x.sh"),
        ("./x /p/in.csv", "x in.csv"),
        ("go run -race ./cmd/x a", "cmd/x a"),
        ("cargo run -q --example demo -- a", "examples/demo.rs a"),
        ("ruby -Ilib x.rb", "x.rb"),
        ("php x.php", "x.php"),
    ],
)
def test_a_script_is_named_from_the_root(command, key):
    assert script_key(command, "/p", "/p") == f"script {key}"


@pytest.mark.parametrize(
    "command",
    [
        *(
            "",
            "ls",
            "ls | python -c 'print(1)'",
            "python -m http.server",
            "python test_a.py",
            "./gradlew test",
        ),
        *("python a.py && pytest", "python a.py; python b.py", "/usr/bin/git log", "bun run dev"),
        *("go run example.org/tool@latest ./...", ".venv/bin/pip list", "python $FILE.py"),
    ],
)
def test_no_script(command):
    assert script_key(command, "/p", "/p") == script_path(command, "/p") == ""
    assert judge_script(command, 1, TRACEBACK, cwd="/p", root="/p").verdict == "none"


@pytest.mark.parametrize(
    ("command", "code", "output", "verdict"),
    [
        ("python x.py", 1, TRACEBACK, "fail"),
        ("sed -i s/a/b/ cart.py && python x.py 2>&1 | tail", 0, TRACEBACK, "fail"),
        ("python - <<EOF\nopen('cart.py', 'w')\nEOF\npython x.py", 1, TRACEBACK, "fail"),
        ("go run .", 1, "panic: index out of range\n\ngoroutine 1 [running]:\n", "fail"),
        ("cargo run", 101, "thread 'main' panicked at src/main.rs:2:5:\nboom\n", "fail"),
        ("node x.js", 1, "TypeError: a is not a function\n    at f (/p/x.js:1:1)\n", "fail"),
        ("python x.py", 0, "6\n", "pass"),
        ("python x.py | tail", 0, "6\n", "none"),
        ("python x.py", 0, TRACEBACK, "none"),
        ("python x.py", 0, "FAIL total is 5\n", "none"),
        ("python x.py", 2, "usage: x.py FILE\n", "none"),
        ("python x.py", 1, TRACEBACK.replace("KeyError: 7", "OSError: Connection refused"), "none"),
        ("git stash; python x.py", 1, TRACEBACK, "none"),
    ],
)
def test_verdicts(command, code, output, verdict):
    run = judge_script(command, code, output, cwd="/p", root="/p")
    assert (run.verdict, run.kind, run.check) == (verdict, "test", script_key(command, "/p", "/p"))
    assert bool(run.wall) == (verdict == "fail")


def test_a_script_covers_only_itself():
    key = script_key("python x.py 'a; pytest; b'", "/p", "/p")
    assert covers(key, key)
    assert not covers(key, "pytest")
    assert not covers("pytest", key)
