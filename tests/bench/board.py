"""The board in a real terminal: launching, following a write, and answering a keystroke. Linux only."""

import itertools
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from learnboard_tui.agents.demo.scratch import copy_sample
from learnboard_tui.agents.demo.transcripts import Transcript
from learnboard_tui.project import Project, make_private_dir
from learnboard_tui.sessions.steps import COMMAND, PROMPT, Step
from learnboard_tui.sessions.store import Sessions
from tests.bench import facts, notebook
from tests.bench.figure import Figure, ratio
from tests.bench.hook import Installed
from tests.terminal import Terminal

ROUNDS = 11
LESSONS = FACTS = SESSIONS = 10_000
EVENTS = 100_000
SIZE = (120, 40)
LEARNBOARD = Path(sys.executable).with_name("learnboard")
# With no history but the benchmark's own.
ALONE = ("env", "HOME=/nonexistent", LEARNBOARD)
BASELINE = (sys.executable, Path(__file__).with_name("baselines.py"))
HEADER = "## Lessons\n\n| # | Date | Category | Lesson | Confidence | Sessions |\n" + "|---" * 6 + "|\n"


def row(number, text, date="2026-01-01"):
    return f"| {number} | {date} | area {number % 9} | {text.replace('|', '/')} | medium | {number % 7} |\n"


def write_lessons(root, count):
    """The newest lesson reads `first row`."""
    root.mkdir(exist_ok=True)
    texts = list(itertools.islice(itertools.cycle(notebook.sentences(min(count, 10_000))), count - 1))
    rows = itertools.starmap(row, enumerate([*texts, "first row"], 1))
    (root / "LEARNING.md").write_text(HEADER + "".join(rows))
    return texts


def process_file(terminal, name):
    shell = terminal.ask("pane_pid")
    program = Path(f"/proc/{shell}/task/{shell}/children").read_text().split()[0]
    return Path(f"/proc/{program}/{name}").read_text()


def stat_numbers(terminal):
    """By their field numbers in proc(5). The first three are no numbers."""
    return dict(enumerate(map(int, process_file(terminal, "stat").rpartition(")")[2].split()[1:]), 4))


def megabytes(terminal):
    return int(process_file(terminal, "statm").split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def launch(command, root=".", shown="first row", *, settle=0.0):
    """Seconds to the first row, and megabytes `settle` seconds later."""
    with Terminal(*command, size=SIZE, cwd=root) as terminal:
        terminal.sees(shown)
        seconds = time.perf_counter() - terminal.started
        time.sleep(settle)
        return seconds, megabytes(terminal)


def memory_after_a_tour(root):
    with Terminal(*ALONE, size=SIZE, cwd=root) as terminal:
        terminal.sees("Verify a webhook")
        terminal.press("/clock", "Enter", *"23457896")
        terminal.sees("Verdict")
        time.sleep(2)
        return megabytes(terminal)


def large_project(root):
    """Its sessions are in the home folder beside it, and are indexed."""
    large = Installed(root, dict(os.environ))
    write_lessons(root, LESSONS)
    large.grow(EVENTS)
    facts.fill(Project(root), facts.sentences(FACTS))
    for number in range(SESSIONS):
        write_session(root, f"past-{number}", 3, time.time() - 1e5 - 100 * number)
    sessions = Sessions(Project(root), verdicts=True, home=str(root.parent / "home"))
    sessions.refresh()
    assert len(sessions.list()) == SESSIONS
    return root


def launch_figures(folder):
    sample = copy_sample(folder)
    own = Project(sample.root)
    shutil.copytree(sample.data_dir, own.data_dir)
    # A ledger that came with a copy is not read where it lies.
    shutil.copy(Path(sample.state_dir, "ledger.jsonl"), make_private_dir(own.shared_dir))

    def board(root, shown="first row", *, cached=True, settle=0.0):
        if not cached:
            shutil.rmtree(Project(root).cache_dir, ignore_errors=True)
        return launch(["env", f"HOME={folder / 'home'}", LEARNBOARD], root, shown, settle=settle)

    def best(*start):
        """The seconds of a bare app, of a launch with no cache, and of the next one."""
        rounds = [
            (launch(BASELINE)[0], board(*start, cached=False)[0], board(*start)[0]) for _ in range(ROUNDS)
        ]
        return map(min, zip(*rounds, strict=True))

    bare, first, later = best(sample.root, "Verify a webhook")
    yield ratio("Launch to first row, 34 lessons", later, bare, 1.2)
    yield ratio("The same, with no cache", first, bare, 1.4)
    yield Figure(
        "Memory once settled, 34 lessons", board(sample.root, "Verify a webhook", settle=4)[1], "MB", 50
    )
    yield Figure("Memory after a search and every tab", memory_after_a_tour(sample.root), "MB")

    large = large_project(folder / "large")
    bare, first, later = best(large)
    size = f"{LESSONS:,} lessons, {FACTS:,} facts, {EVENTS:,} events and {SESSIONS:,} sessions"
    yield ratio(f"Launch with {size}", later, bare, 1.5)
    yield ratio("The same, with no cache", first, bare)
    memory = board(large, settle=6)[1]
    yield Figure("Memory once settled, at that size", memory, "MB")

    write_lessons(folder / "tenfold", 10 * LESSONS)
    tenfold = [board(folder / "tenfold", settle=settle) for settle in (0, 0, 6)]
    yield ratio("Launch with ten times the lessons", min(each[0] for each in tenfold), later, 10)
    yield Figure("Memory with ten times the lessons", tenfold[-1][1] / memory, "x", 10)


def follow(command, path):
    times = []
    with Terminal(*command, size=SIZE, cwd=path.parent) as terminal:
        terminal.sees("first row")
        time.sleep(2)
        for number in range(ROUNDS):
            text = f"written {len(command)} {number} times"
            started = time.perf_counter()
            with path.open("a") as file:
                file.write(row(5000 + 100 * len(command) + number, text))
            terminal.sees(text)
            times.append(time.perf_counter() - started)
            time.sleep(0.4 + random.random() / 10)
    return statistics.median(times)


def keystroke(root, count):
    """The board's processor time for one key: the search, the list, the details and the drawing."""
    chance, texts = random.Random(1), write_lessons(root, count)

    def spent(terminal):
        return int(process_file(terminal, "schedstat").split()[0]) / 1e9

    times = []
    with Terminal(*ALONE, size=SIZE, cwd=root) as terminal:
        terminal.sees("first row")
        terminal.press("/x")
        terminal.sees("/ x")
        time.sleep(2)
        for text in chance.sample(texts, ROUNDS // 2 + 1):
            words = [word for word in text.split() if word.isalpha() and len(word) > 3] or ["value"]
            terminal.press("C-u")
            time.sleep(0.3)
            for char in " ".join(chance.choices(words, k=2)):
                before = spent(terminal)
                terminal.press(char)
                time.sleep(0.15)
                times.append(spent(terminal) - before)
    return statistics.mean(times)


def write_session(root, name, steps, started):
    """In the home folder beside `root`, which `at_home` gives to a command."""
    transcript = Transcript(Project(root, sandbox=str(root.parent)), name, "claude")
    transcript.add(Step(PROMPT, started, text=f"the {name} session"))
    for number in range(1, steps):
        output = "a line of output\n" * 40
        transcript.add(Step(COMMAND, started + number, text=f"cat {number}.py", output=output, exit_code=0))
    return transcript


def at_home(root):
    return ["env", f"HOME={root.parent / 'home'}", f"LEARNBOARD_HOME={root.parent}", LEARNBOARD]


def session_figures(folder):
    root = folder / "project"
    root.mkdir(parents=True)
    write_lessons(root, 34)
    write_session(root, "long", 5000, time.time() - 2e5)
    short = write_session(root, "short", 50, time.time() - 1e5)

    def first_row(command):
        shutil.rmtree(folder / "cache", ignore_errors=True)
        return launch(command, root)[0]

    off = ["env", f"HOME={folder / 'nowhere'}", *at_home(root)[2:]]
    cold = [(first_row(at_home(root)), first_row(off)) for _ in range(5)]
    Sessions(Project(root, sandbox=str(folder)), verdicts=True).refresh()
    opened, followed = {"1/50": [], "1/5,000": []}, []
    with Terminal(*at_home(root), size=SIZE, cwd=root) as terminal:
        terminal.sees("first row")
        terminal.press("7")
        terminal.sees("the long session")
        time.sleep(3)
        for _ in range(ROUNDS):
            for key, shown in zip("gG", opened, strict=True):
                terminal.press(key)
                time.sleep(0.2)
                started = time.perf_counter()
                terminal.press("Enter")
                terminal.sees(shown)
                opened[shown].append(time.perf_counter() - started)
                terminal.press("7")
                terminal.sees("What I typed")
        for number in range(ROUNDS):
            started = time.perf_counter()
            short.add(Step(COMMAND, time.time(), text=f"echo live {number}", exit_code=0))
            terminal.sees(f"$ echo live {number}")
            followed.append(time.perf_counter() - started)
            time.sleep(0.4)
    few, many = map(statistics.median, opened.values())
    return [
        ratio("Launch with 5,050 steps to index, against none", *map(min, zip(*cold, strict=True)), 1.1),
        ratio("Opening a session, 5,000 steps against 50", many, few, 2),
        Figure("A running session's step to the screen, the slowest of 11", max(followed), "s", 1),
    ]


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from launch_figures(folder)
        yield from session_figures(folder / "sessions")
        write_lessons(folder / "live", 1000)
        path = folder / "live/LEARNING.md"
        ours, baseline = follow(ALONE, path), follow([*BASELINE, path], path)
        yield ratio("An agent's write to its row on screen, 1,000 lessons", ours, baseline, 2)
        few, many = keystroke(folder / "few", 100), keystroke(folder / "many", LESSONS)
        yield ratio(f"A keystroke to results, {LESSONS:,} lessons against 100", many, few, 2)
