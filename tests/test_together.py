"""Faults that span the product, with real processes."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.loop.evidence import lesson_evidence
from learnboard_tui.memory.facts import Facts
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project
from tests.agents.mcp.wire import Wire
from tests.ledger.agent import Agent
from tests.terminal import Terminal

ROUNDS = 25 if os.environ.get("LEARNBOARD_LONG_TESTS") else 3
STORED = Path(__file__).parent / "stored"
MEGABYTE = 2**20


def learnboard(*arguments, **options):
    return subprocess.run(["learnboard", *arguments], capture_output=True, text=True, check=False, **options)


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
@pytest.mark.slow
def test_sixteen_writers_with_the_board_open(project, root):
    def texts(writer):
        return [f"writer {writer} wrote note {number}" for number in range(ROUNDS)]

    def by_hook(writer):
        agent = Agent(root, {f"w{writer}.py": "def f():\n    return 0\n"}, f"s{writer}", processes=True)
        for number in range(ROUNDS):
            agent.tries(f"w{writer}.py", f"def f():\n    return step_{number}()\n")

    def by_command(writer):
        for text in texts(writer):
            for words in (("lesson", "add"), ("fact", "remember")):
                done = learnboard(*words, text)
                assert done.returncode == 0, done.stderr

    def by_mcp(writer):
        with Wire(stderr=subprocess.DEVNULL) as server:
            for text in texts(writer):
                server.call("add_lesson", text=text)
                server.call("remember", text=text)

    writers = [by_hook] * 6 + [by_command] * 5 + [by_mcp] * 5
    assert learnboard("init", "--agent", "claude").returncode == 0
    with Terminal("learnboard", cwd=root) as terminal, ThreadPoolExecutor(16) as pool:
        terminal.sees("Now · Days")
        terminal.press("56")
        for running in [pool.submit(write, number) for number, write in enumerate(writers)]:
            running.result()
        for tab, count in (("6", 6), ("5", 10), ("1", 10)):
            terminal.press(tab)
            terminal.sees(f"/{count * ROUNDS} ")
    expected = sorted(text for writer in range(6, 16) for text in texts(writer))
    lessons = Notebook(project).read().lessons
    assert sorted(lesson.text for lesson in lessons) == expected
    assert len({lesson.id for lesson in lessons}) == len(expected)
    with Facts(project) as facts, Ledger(project) as ledger:
        assert sorted(fact.text for fact in facts.list()) == expected
        assert (ledger.counts().failed, ledger.faults()) == (6 * ROUNDS, [])


@pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")
@pytest.mark.parametrize(
    ("arguments", "sparse", "limit"),
    [
        (["lesson", "list"], ("LEARNING.md", 2000), "50 MB"),
        (["lesson", "add", "x" * 17_000], None, "16 KB"),
        (["fact", "remember", "x" * 17_000], None, "16,384 bytes"),
        (["fact", "import", "big.jsonl"], ("big.jsonl", 2000), "500 MB"),
        (["ledger", "import", "big.jsonl"], ("big.jsonl", 2000), "500 MB"),
    ],
    ids=["notebook", "lesson", "fact", "fact import", "ledger import"],
)
def test_each_limit_refuses_under_a_cap_on_memory_and_time(root, arguments, sparse, limit):
    if sparse:
        with open(sparse[0], "wb") as file:
            file.truncate(sparse[1] * MEGABYTE)
    done = learnboard(*arguments, preexec_fn=capped)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert limit in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")
@pytest.mark.slow
def test_the_hook_steps_aside_under_that_cap(project, root):
    agent = Agent(root, {".learnboard/config.toml": ""})
    with open("huge.py", "wb") as file:
        file.truncate(2000 * MEGABYTE)
    edit = agent.payload("PreToolUse", tool_name="Write", tool_input={"file_path": "huge.py", "content": ""})
    with open("huge.py", "rb") as endless:
        for given in ({"stdin": endless}, {"input": edit}):
            done = subprocess.run(
                ["learnboard-hook", "claude"], capture_output=True, preexec_fn=capped, check=True, **given
            )
            assert done.stdout == b""
    with Ledger(project) as ledger:
        source, payload = (fault.message for fault in ledger.faults())
    assert ("2 MB" in source, "32 MB" in payload) == (True, True)


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (300 * MEGABYTE,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def test_a_stored_notebook_config_and_evidence_open_whole(root, cli):
    """Never edit these files. The ledger's and the facts' are beside their own tests."""
    shutil.copyfile(STORED / "notebook-1.md", root / "LEARNING.md")
    (root / ".learnboard").mkdir()
    shutil.copyfile(STORED / "config-1.toml", root / ".learnboard/config.toml")
    shutil.copyfile(STORED / "uses-1.jsonl", root / ".learnboard/uses.jsonl")
    lessons = cli("lesson", "list", "--json").json
    assert [
        (each["id"], each["text"], each["category"], each["confidence"], each["sessions"]) for each in lessons
    ] == [
        ("1", "Split on `a | b`, never on spaces", "shell", "high", 2),
        ("2", "배포는 금요일에 하지 않는다", "deploy", "confirmed", 1),
    ]
    assert [(each["status"], each["votes"]) for each in cli("suggestion", "list", "--json").json] == [
        ("accepted", 3)
    ]
    assert [(each["text"], each["version"]) for each in cli("tool", "list", "--json").json] == [
        ("ruff", "0.9")
    ]
    project = Project(root)
    assert {name: each.cited for name, each in lesson_evidence(project).items()} == {"1": 1}
    assert vars(project.settings) | {"sources": None} == {
        "doubts": {},
        "file": "LEARNING.md",
        "accept_at": 3,
        "backups": 5,
        "mode": "warn",
        "min_failures": 2,
        "match": "shape",
        "threshold": 0.8,
        "checks": ("./verify",),
        "ignore": ("vendor/**",),
        "half_life_days": 90,
        "brief_budget": 4000,
        "recall": False,
        "remind": True,
        "theme": "terminal",
        "keys": {"delete": ("x",)},
        "sections": {"lessons": ("Scars",)},
        "columns": {"category": ("Zone",)},
        "problems": [],
        "sources": None,
    }
