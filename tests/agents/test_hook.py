"""The hook as a process, on bad input and a bad day: it exits 0, lets the edit through and logs why."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.agents import hook
from learnboard_tui.agents.clients import base
from learnboard_tui.basics.files import FileLock
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.memory.facts import Facts
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project
from learnboard_tui.sessions.store import Sessions
from tests.ledger.agent import HOOK, Agent, read_answer
from tests.sessions.transcripts import Claude

KILLS = 200 if os.environ.get("LEARNBOARD_LONG_TESTS") else 6
START, FIX = "def f():\n    return 1\n", "def f():\n    return g()\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX links, limits or permissions")


@pytest.fixture
def agent(root):
    """FIX has failed and been undone."""
    agent = Agent(root, {"a.py": START})
    agent.tries("a.py", FIX)
    agent.write("a.py", START)
    agent.processes = True
    return agent


def repeat(agent):
    return agent.payload("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py", "content": FIX})


def call(payload, command=HOOK, **options):
    done = subprocess.run(command, input=payload, capture_output=True, timeout=60, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return read_answer(done.stdout)


def last_fault(project):
    return Ledger(project).faults()[0].message


@pytest.mark.parametrize(
    ("payload", "why"),
    [
        (b"", "empty"),
        (b"\xff\x00garbage", "not a JSON object"),
        (b'{"a": ', "not a JSON object"),
        (b"[" * 100_000, "not a JSON object"),
        (b'{"hook_event_name": "Sneeze"}', "Sneeze"),
        (b'{"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": 3}', "lacks its path"),
    ],
    ids=range(6),
)
def test_a_bad_payload_is_logged_without_touching_the_project(project, payload, why):
    assert call(payload).told == ""
    assert why in last_fault(project)
    assert os.listdir(project.root) == [".git"]


def test_a_huge_payload(project, agent):
    assert call(repeat(agent) + b" " * (33 << 20)).told == ""
    assert "over 32 MB" in last_fault(project)


@pytest.mark.parametrize("arguments", [[], ["--help"], ["../os"]])
def test_an_unknown_client(project, agent, arguments):
    assert call(repeat(agent), [*HOOK[:-1], *arguments]).told == ""
    assert "no client called" in last_fault(project)


def test_the_installed_script_takes_a_bom(project, agent):
    assert call(b"\xef\xbb\xbf" + repeat(agent), ["learnboard-hook", "claude"]).denied
    assert time.time() - Ledger(project).last_fired() < 600


@pytest.mark.parametrize(
    ("text", "why"), [("\0\1", "binary"), ("x = 1\n" * 400_000, "over 2 MB")], ids=range(2)
)
def test_a_file_that_is_no_source(project, agent, text, why):
    agent.outside("a.py", text)
    assert agent.tries("a.py", FIX).told == ""
    assert why in last_fault(project)
    assert len(Ledger(project).attempts()) == 1


_JSON = st.recursive(st.none() | st.booleans() | st.integers() | st.text(), st.lists, max_leaves=3)
_FIELDS = ("file_path", "old_string", "new_string", "content", "command", "edits", "originalFile", "stdout")


@given(
    st.sampled_from(["PreToolUse", "PostToolUse", "PostToolUseFailure"]),
    st.sampled_from(["Edit", "Write", "MultiEdit", "Bash"]),
    st.dictionaries(
        st.sampled_from(_FIELDS), _JSON | st.sampled_from(["a.py", "pytest", "\0", "\ud800"]), min_size=5
    ),
)
def test_odd_fields_are_no_surprise(project, event, tool, fields):
    payload = Agent(project.root).payload(event, tool_name=tool, tool_input=fields, tool_response=fields)
    assert not read_answer(hook.respond("claude", payload)).denied
    assert [each for each in Ledger(project).faults() if "Unexpected" in each.message] == []


@pytest.mark.parametrize(
    ("event", "tool", "given"),
    [
        ("PreToolUse", "Write", {"file_path": "b.py", "content": START}),
        ("PostToolUse", "Write", {"file_path": "b.py", "content": START}),
        ("PreToolUse", "Bash", {"command": "pytest -q"}),
        ("PreToolUse", "Bash", {"command": "git log -5 && grep -rn x . | head"}),
        ("PostToolUse", "Bash", {"command": "git log -5 && grep -rn x . | head"}),
    ],
)
def test_the_common_path_imports_nothing_heavy(agent, event, tool, given):
    heavy = {"typing", "pathlib", "dataclasses", "subprocess", "threading", "learnboard_tui.secrets"}
    heavy |= {"learnboard_tui.ledger.verdicts.before_edit", "hashlib", "sqlite3"}
    payload = agent.payload(event, tool_name=tool, tool_input=given, tool_response={"stdout": "fine"})
    loaded = loaded_by(payload)
    assert "learnboard_tui.agents.handlers.ledger" in loaded
    assert not heavy & loaded


@pytest.mark.parametrize("event", ["SessionStart", "SubagentStart"])
def test_a_cached_briefing_imports_nothing_heavy(agent, event):
    loaded = loaded_by(agent.payload(event, source="startup"))
    assert "learnboard_tui.ledger.records" in loaded
    assert not {"typing", "pathlib", "dataclasses", "hashlib"} & loaded


def loaded_by(payload):
    """The modules that a call imports, once an earlier one has filled the caches."""
    script = (
        f"import sys; sys.path.append({os.path.dirname(hook.__file__) + '/../..'!r})\n"
        f"from learnboard_tui.agents import hook\n"
        f"hook.respond('claude', {payload!r}); print(*sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-S", "-c", script], text=True) for _ in range(2)]
    return set(runs[-1].split())


@pytest.mark.parametrize("damage", ["deleted", "garbage", "cut", "emptied"])
def test_a_damaged_index_is_rebuilt(root, agent, damage):
    index = root / ".learnboard/ledger-index.db"
    if damage == "deleted":
        index.unlink()
    else:
        index.write_bytes({"garbage": b"x" * 9000, "cut": index.read_bytes()[:9000], "emptied": b""}[damage])
    assert call(repeat(agent)).denied


@pytest.mark.slow
@pytest.mark.parametrize("hold", ["BEGIN; SELECT * FROM sqlite_master", "BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"])
def test_a_held_index_costs_no_verdict_and_no_denial(project, root, agent, hold):
    with closing(sqlite3.connect(root / ".learnboard/ledger-index.db")) as holder:
        holder.executescript(hold)
        assert call(repeat(agent)).denied
        agent.outside("b.py", START)
        agent.tries("b.py", FIX)
        agent.outside("b.py", START)
        assert agent.write("b.py", FIX).denied
    ledger = Ledger(project)
    assert (ledger.faults(), len(ledger.attempts()), len(ledger.hits(kinds=["deny"]))) == ([], 2, 2)


@pytest.mark.slow
def test_the_other_databases_held_cost_no_verdict_and_no_denial(project, home, agent):
    Facts(project).remember("b.py is generated from the schema")
    Claude(home, project.root).prompt("Make the cart round its totals")
    Sessions(project).refresh()
    paths = list(home.rglob("*.db"))
    assert len(paths) == 3
    with ExitStack() as stack:
        for path in paths:
            stack.enter_context(closing(sqlite3.connect(path))).execute("BEGIN EXCLUSIVE")
        other = Agent(project.root, {"b.py": START}, session="other", processes=True)
        other.tries("b.py", FIX)
        other.outside("b.py", START)
        assert other.write("b.py", FIX).denied


def test_a_locked_log(project, root, agent):
    with FileLock(root / ".learnboard/ledger.lock"):
        assert call(repeat(agent)).told == ""
    assert "has held" in last_fault(project)
    assert call(repeat(agent)).denied


@posix_only
def test_a_full_disk_leaves_the_log_whole(project, root, agent):
    import resource

    before = (root / ".learnboard/ledger.jsonl").read_bytes()
    limit = (len(before) + 20,) * 2
    assert call(repeat(agent), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)).told == ""
    assert (root / ".learnboard/ledger.jsonl").read_bytes() == before
    assert "too large" in last_fault(project)
    assert call(repeat(agent)).denied


@posix_only
def test_a_read_only_folder(project, root, agent):
    prefix = [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if prefix and (not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode):
        pytest.skip("root ignores permissions")
    subprocess.run(["chmod", "-R", "a-w", root / ".learnboard"], check=True)
    try:
        assert call(repeat(agent), [*prefix, *HOOK]).told == ""
        shown = subprocess.check_output([*prefix, "learnboard", "ledger", "show", "--json"])
    finally:
        subprocess.run(["chmod", "-R", "u+w", root / ".learnboard"], check=True)
    assert [each["blocks"] for each in json.loads(shown)] == [True]
    assert "Permission denied" in last_fault(project)


def test_a_deleted_folder_comes_back(project, root, agent):
    with Ledger(project) as board:
        assert len(board.attempts()) == 1
        shutil.rmtree(root / ".learnboard")
        assert agent.write("a.py", FIX).denied
        assert [each.blocks for each in board.attempts()] == [True]
    assert (root / ".learnboard/.gitignore").exists()


def test_a_moved_project_keeps_its_verdicts(root, agent, home, monkeypatch):
    monkeypatch.chdir(home)
    assert Agent(root.rename(root.with_name("새 이름"))).write("a.py", FIX).denied


@posix_only
@pytest.mark.parametrize(
    "name", ["", "ledger.jsonl", "ledger-index.db", "scratch", "hook-fired", "ledger.lock"]
)
def test_a_committed_link_is_not_written_through(root, tmp_path, name):
    (outside := tmp_path / "outside").mkdir()
    (outside / "file").write_text("mine")
    link = root / ".learnboard" / name
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(outside if name in ("", "scratch") else outside / "file")
    Agent(root, {"a.py": START}).tries("a.py", FIX)
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("file", "mine")]


@pytest.mark.slow
def test_sixteen_sessions_at_once(project):
    def work(number):
        agent = Agent(project.root, {f"m{number}.py": START}, session=f"s{number}", processes=True)
        agent.tries(f"m{number}.py", FIX, error=f"KeyError: 'k{'x' * number}'")
        agent.outside(f"m{number}.py", START)
        return agent.write(f"m{number}.py", FIX).denied

    with ThreadPoolExecutor(16) as pool:
        denied = list(pool.map(work, range(16)))
    ledger = Ledger(project)
    assert (ledger.faults(), ledger.skipped_lines(), denied) == ([], [], [True] * 16)
    assert sorted(each.files for each in ledger.attempts()) == sorted((f"m{n}.py",) for n in range(16))


WRITER = """
import sys, time
from learnboard_tui.ledger.storage import compaction
from learnboard_tui.ledger.storage.log import Log
from tests.ledger.agent import Agent
agent = Agent(sys.argv[1])
for number in range(10_000):
    name = f"m{sys.argv[2]}_{number}.py"
    agent.tries(name, "x = f()")
    print(name, flush=True)
    if number % 3 == 1:
        compaction.compact(Log(sys.argv[1] + "/.learnboard"), time.time(), 2000)
"""


@pytest.mark.slow
def test_kill_9_loses_no_acknowledged_verdict(root, request):
    chance, acknowledged = random.Random(3), set()
    for number in range(KILLS):
        command = [sys.executable, "-c", WRITER, str(root), str(number)]
        with subprocess.Popen(
            command, cwd=request.config.rootpath, stdout=subprocess.PIPE, text=True
        ) as writer:
            first = writer.stdout.readline()
            time.sleep(chance.random() * 0.15)
            writer.kill()
            acknowledged.update((first + writer.stdout.read()).split())
        with Ledger(Project(root)) as ledger:
            assert acknowledged <= {each.file for each in ledger.files(None) if each.blocking}
            assert ledger.faults() == []
    assert len(acknowledged) >= KILLS


def test_a_fault_in_one_handler_is_logged_and_the_next_still_answers(project, agent):
    assert hook.HANDLERS[base.SESSION_START][:2] == ("ledger", "session")
    Notebook(project).add("lesson", {"text": "Freeze the clock in tests"})
    log = Log(project.shared_dir, 1).path
    os.unlink(log)
    os.mkdir(log)
    assert "Freeze the clock" in agent.fire("SessionStart", source="startup").told
    # The briefing logs what it went without under no client's name.
    [fault] = [each for each in Ledger(project).faults() if each.client == "claude"]
    assert os.path.basename(log) in fault.message


@pytest.mark.parametrize(
    ("command", "remembers"),
    [
        ("learnboard lesson add 'Freeze the clock'", True),
        ("cd src && DEBUG=1 .venv/bin/learnboard --file A.md fact remember x", True),
        ("uv run learnboard suggestion add x", True),
        ("python -m learnboard_tui lesson add x", True),
        ("bash -c 'learnboard lesson add x'", True),
        ("learnboard lesson add --help", False),
        ("echo learnboard lesson add x", False),
        ("git commit -m 'Docs; learnboard lesson add x'", False),
        ("ls  # learnboard lesson add x", False),
        ("cat > notes.md <<EOF\nlearnboard lesson add x\nEOF", False),
    ],
)
def test_our_own_command_counts_only_where_the_shell_would_run_it(project, agent, command, remembers):
    agent.processes = False
    agent.outside(".learnboard/config.toml", "remind = true\n")
    agent.run(command, 0, "")
    reminded = b"remembered nothing" in hook.respond("claude", agent.payload("Stop"))
    assert reminded != remembers
    assert Ledger(project).faults() == []
