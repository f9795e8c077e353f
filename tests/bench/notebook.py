"""The notebook's commands against importing Textual, and how well and how fast search finds a lesson."""

import importlib.util
import os
import random
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from learnboard_tui.keywords.folding import words_of
from learnboard_tui.notebook.editing.template import header
from learnboard_tui.notebook.search import SearchIndex
from learnboard_tui.notebook.similar import close_pairs
from tests.bench.figure import Figure

ROUNDS = 7
QUERIES = 400


def sentences(count):
    """Technical English that every machine has: the standard library's docstrings and comments."""
    found = {}
    folders = [sysconfig.get_path("stdlib"), *importlib.util.find_spec("textual").submodule_search_locations]
    for file in (file for folder in folders for file in sorted(Path(folder).rglob("*.py"))):
        if {"test", "site-packages"}.isdisjoint(
            file.relative_to(file.parents[2]).parts[:-1]
        ) or "textual" in file.parts:
            text = " ".join(file.read_text(encoding="utf-8", errors="replace").replace("#", " ").split())
            found |= dict.fromkeys(re.findall(r"\b[A-Z][a-z]+(?: [a-z,'-]+){8,24}\.", text))
        if len(found) >= count:
            break
    return list(found)[:count]


def with_typo(word, chance):
    at, letter = chance.randrange(len(word) - 1), chance.choice("abcdefghijklmnopqrstuvwxyz")
    head, this, following, tail = word[:at], word[at], word[at + 1], word[at + 2 :]
    middle = chance.choice([following, following + this, letter + following, letter + this + following])
    return head + middle + tail


def search_figures(texts):
    """A query is 2 or 3 words of one text, shuffled, each with a typo. A hit has all the words meant."""
    chance, index = random.Random(2), SearchIndex(texts)
    hits, costs = [], []
    while len(hits) < QUERIES:
        words = sorted({word for word in words_of(chance.choice(texts)) if len(word) >= 5})
        if len(words) < 3:
            continue
        meant = chance.sample(words, chance.choice([2, 3]))
        query = " ".join(with_typo(word, chance) for word in meant)
        for length in range(1, len(query) + 1) if len(hits) < 40 else ():
            start = time.process_time()
            index.search(query[:length])
            costs.append(1000 * (time.process_time() - start))
        first = index.search(query)[:1]
        hits.append(bool(first) and set(meant) <= set(words_of(texts[first[0]])))
    size = f"{len(texts):,} lessons"
    slow = statistics.quantiles(costs, n=20)[-1]
    return [
        Figure(f"Search: the right lesson first, {size}", 100 * statistics.mean(hits), "%", at_least=95),
        Figure(
            f"Search: one keystroke, {size}",
            statistics.median(costs),
            "ms",
            detail=f"95th percentile {slow:.1f} ms",
        ),
    ]


def command_figures(texts, at_most):
    """Cold: the command finds the file changed, and nothing in the cache. Warm: it runs again at once."""
    learnboard = str(Path(sys.executable).with_name("learnboard"))
    commands = {
        "baseline": [sys.executable, "-c", "import textual.app"],
        "lesson add": [learnboard, "lesson", "add", "Freeze the clock in date tests"],
        "lesson search": [learnboard, "lesson", "search", "clcok freeze"],
    }
    rows = [f"| {number} | 2026-01-02 | api | {text} | high | 1 |" for number, text in enumerate(texts, 1)]
    times = {(name, cache): [] for name in commands for cache in ("cold", "warm")}
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "LEARNBOARD_HOME": os.path.join(folder, "home")}
        # An installed package has its bytecode, and the first round writes it.
        environment["PYTHONPYCACHEPREFIX"] = os.path.join(folder, "bytecode")
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        for number in range(ROUNDS):
            for name, command in commands.items():
                lines = [
                    f"# Round {number} of {name}",
                    "",
                    "## Lessons Learned",
                    "",
                    *header("lesson"),
                    *rows,
                    "",
                ]
                Path(folder, "LEARNING.md").write_text("\n".join(lines), encoding="utf-8")
                for cache in ("cold", "warm"):
                    start = time.perf_counter()
                    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
                    times[name, cache].append(1000 * (time.perf_counter() - start))
    baseline = min(times.pop(("baseline", "cold")) + times.pop(("baseline", "warm")))
    return [
        Figure(
            f"`{name}`, {len(texts):,} lessons, {cache} cache, against importing Textual",
            min(spent) / baseline,
            "x",
            at_most=at_most,
            detail=f"{min(spent):.0f} ms against {baseline:.0f} ms",
        )
        for (name, cache), spent in times.items()
    ]


def pairing_time(texts):
    start = time.process_time()
    close_pairs(texts)
    return 1000 * (time.process_time() - start)


def measure():
    texts = sentences(10_000)
    few, many = (min(pairing_time(some) for _ in range(3)) for some in (texts[::10], texts))
    pairs = Figure(f"All close pairs, {len(texts):,} lessons", many, "ms", detail=f"{few:.0f} ms for a tenth")
    commands = [
        *command_figures(texts[:34], 1),
        *command_figures(texts[:1000], 1),
        *command_figures(texts, 1),
    ]
    return [*commands, *search_figures(texts), pairs]
