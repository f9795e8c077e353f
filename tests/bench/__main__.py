"""Runs the benchmarks: `python -m tests.bench [TOPIC]...`. Exits 1 if a target is missed."""

import compileall
import importlib
import os
import sys
import sysconfig
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import learnboard_tui

TOPICS = (
    "board",
    "idle",
    "now",
    "hook",
    "large_project",
    "loop",
    "notebook",
    "facts",
    "sessions",
    "reflect",
    "rules",
    "enforcing",
    "learning",
    "accuracy",
)


def main(topics):
    if unknown := set(topics) - set(TOPICS):
        sys.exit(f"No benchmark is called {', '.join(unknown)}; there are {', '.join(TOPICS)}.")
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    # An installed program has its bytecode, and so do the baselines.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for folder in (Path(learnboard_tui.__file__).parent, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)
    print("| Work | Measured | Target | Behind it |\n|---|---|---|---|", flush=True)
    missed = False
    for topic in topics or TOPICS:
        # In a process of its own, since a child's peak memory starts from its parent's.
        started, process = time.monotonic(), get_context("fork").Process(target=run, args=[topic])
        process.start()
        process.join()
        missed = missed or process.exitcode != 0
        print(f"{topic} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    sys.exit(1 if missed else 0)


def run(topic):
    missed = False
    with tempfile.TemporaryDirectory() as home:
        # The sessions of whoever runs this would be read, and timed.
        os.environ.update(HOME=home, LEARNBOARD_HOME=home)
        for figure in importlib.import_module(f"tests.bench.{topic}").measure():
            missed = missed or not figure.holds
            print(figure.row, flush=True)
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
