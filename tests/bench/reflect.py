"""The first page of `learnboard reflect`, on generated sessions that are indexed."""

import random
import tempfile
from pathlib import Path

from tests.bench.figure import ratio
from tests.bench.sessions import _run
from tests.sessions.transcripts import START, Claude


def measure():
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        root, home = Path(folder).resolve() / "shop", Path(folder).resolve() / "home"
        (root / ".git").mkdir(parents=True)
        for number in range(1000):
            session = Claude(home, root, f"s{number}", START + number * 1000)
            for _ in range(8):
                words = (f"w{chance.randrange(20_000)}" for _ in range(chance.choice((3, 10, 20, 40))))
                session.prompt(" ".join(words)).run("ls").reply("Done.")
        _run(home, root, "reflect")
        times = [[_run(home, root, command)[0] for command in ("reflect", "--version")] for _ in range(9)]
    title = "First page of `reflect` on 1,000 sessions, to `--version`"
    yield ratio(title, *map(min, zip(*times, strict=True)), at_most=3)
