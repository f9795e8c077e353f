"""Runs the benchmarks: `python -m tests.bench [TOPIC]...`. Exits 1 if a target is missed."""

import compileall
import importlib
import os
import sys
import sysconfig
import tempfile
import time
import traceback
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
    print("| Work | Measured | Target | Behind it |\n|---|---|---|---|")
    held = [run(topic) for topic in topics or TOPICS]
    sys.exit(0 if all(held) else 1)


def run(topic):
    """Whether all of its targets hold. A topic that breaks leaves the others to run."""
    started, holds = time.monotonic(), True
    with tempfile.TemporaryDirectory() as home:
        # The sessions of whoever runs this would be read, and timed.
        os.environ.update(HOME=home, LEARNBOARD_HOME=home)
        try:
            for figure in importlib.import_module(f"tests.bench.{topic}").measure():
                holds = holds and figure.holds
                print(figure.row, flush=True)
        except Exception:
            traceback.print_exc()
            holds = False
    print(f"{topic} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    return holds


if __name__ == "__main__":
    main(sys.argv[1:])
