import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.rules.compiled import unquoted
from learnboard_tui.rules.patterns import CommandPattern, PathGlob, fits
from learnboard_tui.shell.calls import Calls, succeeded_before


def matches(pattern, command):
    compiled = CommandPattern(pattern)
    found = any(map(compiled.matching, Calls(command).all))
    assert not found or all(needle in unquoted(command) for needle in compiled.needles)
    return found


@pytest.mark.parametrize(
    "command",
    [
        "pip install x",
        "pip3 install x",
        "pip3.12 install x",
        "p'i'p \"install\" x",
        "A=1 sudo -u me env B=2 nice -n 5 timeout 9 /usr/bin/pip -q install x",
        "uv run python3 -m pip install x",
        "pip --proxy p install x",
        "true && (cd a; pip install x) | tail",
        "{ pip install x; } > log",
        "for p in a b; do pip install $p; done",
        "if ! pip install x; then exit; fi",
        "while read p; do\n  pip install $p\ndone < list",
        "case $a in\n b) pip install x;;\nesac",
        'echo "$(pip install x)"',
        "echo `pip install x`",
        "out=$(cd a && echo $(pip install x))",
        "diff <(pip install x) b",
        "cat <<EOF\n$(pip install x)\nEOF",
        "sudo bash -lc 'sh -c \"pip install x\"'",
        "if true; then bash -c 'pip install x'; fi",
        "bash <<'EOF'\npip install x\nEOF",
        "echo 'pip install x' | sh",
        "eval 'pip install x'",
        "cat list | xargs -n 1 pip install",
        "find . -name r.txt -exec pip install -r {} \\;",
        "command pip install x",
        "pip \\\n  install x &",
    ],
)
def test_a_pattern_matches_what_would_run(command):
    assert matches("pip install", command)


@pytest.mark.parametrize(
    "command",
    [
        "uv pip install x",
        "pipx install x",
        "pip show install",
        "echo pip install x",
        "echo '$(pip install x)'",
        'echo "\\`pip install x\\`"',
        "ls # pip install x",
        "grep -r 'pip install' .",
        "cat > a <<'EOF'\n$(pip install x)\npip install x\nEOF",
        "cat > a <<EOF\npip install x\nEOF",
        'git commit -m "$(cat <<\'EOF\'\n1) it\'s "so; pip install x" `pip install`\nEOF\n)"',
        "python -c 'pip install x'",
        "for w in pip install; do echo $w; done",
        "words=(pip install x)",
        "command -v pip install",
        "bash run.sh pip install",
    ],
)
def test_a_mention_is_no_match(command):
    assert not matches("pip install", command)


@pytest.mark.parametrize(
    ("pattern", "command", "expected"),
    [
        ("rm -rf", "rm -fr a", True),
        ("rm -rf", "rm -r a -f", True),
        ("rm -r -f", "rm -vrf a", True),
        ("rm -rf", "rm -r a", False),
        ("rm -rf", "rm -r -- -f", False),
        ("rm -rf /", "rm -rf /tmp/a", False),
        ("rm -rf /*", "rm -rf a /tmp/a", True),
        ("rm -rf build", "rm -rf ./build/", True),
        ("git push --force", "git -C a -c b=c push origin --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push --force*", "git push --force-with-lease", True),
        ("git push", "git stash push", False),
        ("git push", "git --no-pager stash push", False),
        ("git push", "git -C push status", False),
        ("git push main", "git push -u origin main", True),
        ("git commit -n", "git commit -anm x", True),
        ("git commit -n", "git commit -mnew", False),
        ("git commit --no-verify", "git commit -m --no-verify", False),
        ("git commit -m *WIP*", "git commit -am 'a WIP b'", True),
        ("git add .env", "git add a .env", True),
        ("git add .", "git add ./a", False),
        ("gh pr merge", "gh pr comment 1 --body merge", False),
        ("docker compose down -v", "docker compose -f a.yml down -v", True),
        ("deploy --env prod", "deploy now --env=prod", True),
        ("deploy --env=prod", "deploy --env prod", True),
        ("deploy --env prod", "deploy --env test", False),
        ("find -delete", "find . -type d -ls -name e -delete", True),
        ("find -delete", "find . -type d -ls -depth", False),
        ("npm install", "npm run install", False),
        ("npm test --watch", "npm test -- --watch", True),
        ("cargo build", "cargo +nightly build", True),
        ("psql '*DROP TABLE*'", "psql -c 'DROP TABLE a'", True),
        ("sudo", "env A=1 sudo ls", True),
        ("npx", "npx jest", True),
        ("python -m unittest", "uv run python3 -m unittest -v", True),
        ("./deploy.sh", "bash scripts/deploy.sh now", True),
        ("* --no-verify", "git push --no-verify", True),
    ],
)
def test_words_and_flags(pattern, command, expected):
    assert matches(pattern, command) is expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("check && go", True),
        ("check && a && b | go", True),
        ("a; b | check && go", True),
        ("(cd a && check) && go", True),
        ("bash -c 'check' && { a; go; }", True),
        ("check; go", False),
        ("check | tail && go", False),
        ("check || go", False),
        ("check & go", False),
        ("a || check && go", False),
        ("check || true && go", False),
        ("! check && go", False),
        ("(check; true) && go", False),
        ("check && a; go", False),
        ("echo $(check) && go", False),
        ("go && check", False),
    ],
)
def test_what_must_have_succeeded(command, expected):
    call = next(call for call in Calls(command).all if call.forms[0] == ["go"])
    assert any(each.forms[0] == ["check"] for each in succeeded_before(call.needs)) is expected


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("gen/**", "gen/a/b.py", True),
        ("gen/**", "gen", True),
        ("gen/**", "src/gen/a.py", False),
        ("gen/**", "general/a.py", False),
        ("gen/", "src/gen/a.py", True),
        ("./gen", "gen/a.py", True),
        ("**/*.py", "a.py", True),
        ("*.py", "a/b.py", True),
        ("*.py", "/tmp/b.py", False),
        ("src/*.py", "src/a/b.py", False),
        ("src/**/*.{ts,tsx}", "src/a/b.tsx", True),
        ("app/[id]/*", "app/[id]/page.ts", True),
        ("~/.ssh/**", "~/.ssh/config", True),
        ("/etc/hosts", "/etc/hosts", True),
    ],
)
def test_globs(glob, path, expected):
    assert PathGlob(glob).matches(path) is expected
    assert not expected or PathGlob(glob).needle in path


def test_patterns_that_would_backtrack_for_ever_end():
    assert not fits("*a" * 90 + "*b*", "a" * 50_000)
    assert not PathGlob("**/a/" * 30 + "b").matches("a/" * 500 + "c")
    assert not PathGlob("{a,b}" * 40).matches("c")
    assert not matches("pip install", "echo " + '"$(' * 3000)


@given(
    st.lists(st.sampled_from([*"()'\"`{}|;&\\\n <>!*", "$(", "<<E", "bash -c ", "pip ", "xargs ", "env "]))
)
def test_any_line_and_any_pattern_can_be_read(pieces):
    text = "".join(pieces)
    assert not matches("git push", text)
    matches(text, "pip x")
