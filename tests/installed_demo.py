"""The installed program's demo, in a real terminal, up to the commit that is held. `.ci/install` runs it."""

import os
import shutil
import tempfile

from tests.terminal import Terminal

if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        scratch = {**os.environ, "HOME": home, "LEARNBOARD_HOME": home, "TMPDIR": home}
        with Terminal(shutil.which("learnboard"), "demo", cwd=home, env=scratch) as terminal:
            terminal.sees("You said this in 5 sessions")
            terminal.sees("is accepted for you")
            terminal.sees("A repeated fix was denied")
            terminal.sees("My commit was held")
    print("ok  the demo")
