import subprocess
import sys

import pytest

ENDLESS = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT count(*) FROM c"
QUERY = f"sqlite3.connect(':memory:').execute('{ENDLESS}').fetchall()"
STUCK = {
    "query": ("", QUERY),
    "query without a timer signal": ("vars(signal).pop('setitimer', None)", QUERY),
    "read": ("", "os.read(os.pipe()[0], 1)"),
    "loop": ("", "while True: pass"),
    "pattern": ("", "re.match('(a+)+$', 'a' * 99 + 'b')"),
}


@pytest.mark.parametrize("kind", STUCK)
def test_a_stuck_process_says_so_once_and_exits_with_0(kind):
    if kind == "pattern" and sys.platform == "win32":
        pytest.skip("only the last resort ends it, with 1")
    setup, work = STUCK[kind]
    script = (
        f"import signal, os, re, sqlite3\n{setup}\nfrom learnboard_tui.basics.deadline import exit_after\n"
        f"exit_after(0.1, lambda: os.write(1, b'late'))\n{work}"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"late", b"")
