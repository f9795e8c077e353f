"""The keys of every `--json` output, on the stored project."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.sessions.transcripts import Claude

# Maps whose keys are data that changes with the day.
KEYED_BY_DATE = ("buckets",)
ASK_A_PERSON = ("ledger clear", "ledger unblock")
FAILURE = "FAILED t.py::test_add - assert 6 == 5\n1 failed, 3 passed in 0.1s\n"
ACTIVE, KOREAN, INVALID = "agt5c7ne", "cpx8ecb5", "m6apk68x"
SIMILAR_LESSON = "lesson add 'Split on `a | b`, never on the spaces'"

# The last command of a case is the one that is pinned. Those before it give it something to show.
CASES = [
    "init --agent claude",
    "init --agent claude --print",
    "init --agent claude; uninstall",
    "doctor",
    SIMILAR_LESSON,
    "lesson edit 1 --confidence low",
    "lesson list",
    "lesson rm 1",
    "lesson search spaces",
    "lesson show 1",
    "lesson used 2",
    "suggestion accept 1",
    "suggestion add 'Write the test first, always'",
    "suggestion list",
    "suggestion reject 1",
    "suggestion rm 1",
    "suggestion vote 1 up",
    "tool add mypy",
    "tool list",
    "tool rm ruff",
    "tool scan --dry-run",
    f"fact confirm {ACTIVE}",
    "fact embed",
    "fact export out.jsonl",
    f"fact forget {ACTIVE}",
    "fact import notes.md --no-model",
    f"fact invalidate {ACTIVE} --reason moved",
    f"fact unlink {ACTIVE} {KOREAN}; fact link {ACTIVE} {KOREAN}",
    "fact list --status all",
    f"fact merge {KOREAN} {ACTIVE}",
    "fact remember 'Staging uses port 5434' --no-model --evidence ports.txt",
    f"fact restore {INVALID}",
    "fact search staging --no-model",
    f"fact show {ACTIVE}",
    f"fact unlink {ACTIVE} {KOREAN}",
    "ledger clear",
    "ledger explain --command pytest --exit-code 1",
    "ledger export",
    "ledger export -o out.jsonl; ledger clear; ledger import out.jsonl",
    "ledger report",
    "ledger show",
    "ledger show --by-error",
    "ledger show --hits",
    "ledger stats",
    "ledger unblock calc.py",
    "ledger why calc.py",
    "search staging",
    "brief",
    "brief --write AGENTS.md",
    "review",
    "review list",
    "review settle {draft} accept",
    "review settle {draft} accept; review undo",
    "stats",
    "stats --write",
    "lesson rm 1; backup list",
    "lesson rm 1; backup restore",
    "config",
    "config get accept_at",
]
# These run on the project that f75fc7f wrote.
LATER_CASES = [
    "learn",
    "lesson move 2",
    "lesson notebooks",
    "mask",
    "pitfall dismiss 718b40cb",
    "pitfall list --all",
    "pitfall promote 718b40cb",
    "pitfall restore 02608755",
    "pitfall show 718b40cb",
    "project list",
    "resolve",
    "rule add 'Use git switch' --command 'git checkout'",
    "rule edit 7851de --deny",
    "rule list",
    "rule propose 'Use git switch' --command 'git checkout'",
    "rule rm 7851de",
    "rule test --command python",
    "session forget third",
    "session list",
    "session search app",
    "session show third",
]


def key_paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, f"{path}[]")
    elif isinstance(value, dict) and not path.endswith(KEYED_BY_DATE):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from key_paths(item, f"{path}.{key}")


def printed_keys(outcome, *, lines=False):
    assert outcome.out, outcome.err
    documents = outcome.out.splitlines() if lines else [outcome.out]
    return sorted({path for document in documents for path in key_paths(json.loads(document))})


def confirmed_at_a_terminal(arguments):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    try:
        os.write(keyboard, b"y\n")
        done = subprocess.run(
            ["learnboard", *arguments], stdin=terminal, capture_output=True, encoding="utf-8", timeout=60
        )
    finally:
        os.close(keyboard)
        os.close(terminal)
    return SimpleNamespace(code=done.returncode, out=done.stdout, err=done.stderr)


@pytest.fixture
def run(cli, stored, root):
    (root / "package.json").write_text('{"dependencies": {"react": "18.0.0"}}')
    (root / "notes.md").write_text("- Refunds are paid within three working days\n")

    def call(line, *more):
        if line.startswith(ASK_A_PERSON):
            return confirmed_at_a_terminal([*shlex.split(line), *more])
        if "{draft}" in line:
            line = line.format(draft=cli("review", "list", "--json").json[0]["key"])
        return cli(*shlex.split(line), *more, stdin=FAILURE)

    return call


@pytest.mark.parametrize("case", CASES)
def test_keys(case, run, pinned):
    *preparations, line = case.split("; ")
    for preparation in preparations:
        done = run(preparation)
        assert done.code == 0, done.err
    present = printed_keys(run(line, "--json"), lines=line == "ledger export")
    released = pinned("json", present, key=case)
    assert released
    assert [path for path in released if path not in present] == []


@pytest.mark.parametrize("line", LATER_CASES)
def test_later_keys(line, cli, stored_rules, home, root, pinned, tmp_path_factory, monkeypatch):
    # The stored pitfall is a missing `python`, which a newer one on this machine's PATH would end.
    programs = tmp_path_factory.mktemp("programs")
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))
    Claude(home, root, "third").prompt("Start the app for me").run("python app.py", "not found", 127)
    present = printed_keys(cli(*shlex.split(line), "--json"))
    assert [path for path in pinned("json", present, key=line) if path not in present] == []


@pytest.mark.parametrize("line", ["brief", "stats"])
def test_keys_that_name_a_broken_store(line, run, stored, pinned):
    Path(stored.data_dir, "facts.db").write_bytes(b"not a database" * 100)
    present = [path for path in printed_keys(run(line, "--json")) if path.startswith(".missing[]")]
    released = pinned("json", present, key=f"{line}, with a broken store")
    assert released
    assert [path for path in released if path not in present] == []


def test_every_released_command_with_json_has_a_case(commands, pinned):
    def command_of(case):
        line = f"learnboard {case.split('; ')[-1]} "
        return max((words for words in commands if line.startswith(f"{words} ")), key=len)

    released = {words for words, schema in pinned("commands").items() if "--json" in schema["properties"]}
    assert released - set(map(command_of, CASES + LATER_CASES)) == set()
