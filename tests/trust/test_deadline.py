import subprocess
import sys

import pytest

ENDLESS = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT count(*) FROM c"
QUERY = f"database.connect(os.path.abspath('a.db'), 1).execute('{ENDLESS}').fetchall()"
STUCK = {
    "query": ("", QUERY),
    "query without a timer signal": ("vars(signal).pop('setitimer', None)", QUERY),
    "read": ("", "os.read(os.pipe()[0], 1)"),
    "loop": ("", "while True: pass"),
    "pattern": ("", "re.match('(a+)+$', 'a' * 99 + 'b')"),
}


@pytest.mark.parametrize("kind", STUCK)
def test_a_stuck_process_says_so_once_and_exits_with_0(kind, tmp_path):
    if kind == "pattern" and sys.platform == "win32":
        pytest.skip("only the last resort ends it, with 1")
    setup, work = STUCK[kind]
    script = (
        f"import signal, os, re\n{setup}\nfrom learnboard_tui.basics import database, deadline\n"
        f"deadline.exit_after(0.1, lambda: os.write(1, b'late'))\n{work}"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, timeout=30)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"late", b"")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="only the last resort ends it, with 1")
def test_last_words_that_are_stuck_too_do_not_hold_the_process():
    script = (
        "import threading\nfrom learnboard_tui.basics.deadline import exit_after\n"
        "lock = threading.Lock()\nlock.acquire()\nexit_after(0.1, lock.acquire)\nwhile True: pass"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=30).returncode == 0
