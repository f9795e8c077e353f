"""The caches are used while the code stands, and dropped when any code behind them changes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import learnboard_tui

READ = """
import sys
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project
Notebook(Project.find(sys.argv[1])).read()
print("learnboard_tui.notebook.parsing.document" in sys.modules)
"""
DERIVE = """
import sys
from learnboard_tui.loop.context.cache import prepared
from learnboard_tui.loop.context.sources import UnavailableSources
from learnboard_tui.project import Project
calls = []
prepared(Project.find(sys.argv[1]), UnavailableSources(), "test", calls.append)
print(bool(calls))
"""


@pytest.mark.parametrize(
    ("script", "modules"),
    [
        (READ, ["notebook/markdown/cells.py", "settings.py"]),
        (DERIVE, ["loop/recall.py", "keywords/terms.py", "notebook/parsing/tables.py", "basics/text.py"]),
    ],
    ids=["notebook", "hook"],
)
@pytest.mark.slow
def test_a_change_to_the_code_drops_the_cache(root, tmp_path, script, modules):
    package = tmp_path / "site" / "learnboard_tui"
    shutil.copytree(Path(learnboard_tui.__file__).parent, package)
    (root / "LEARNING.md").write_text("# Lessons\n\n- Run the migrations first.\n")
    os.utime(root / "LEARNING.md", (1e9, 1e9))

    def is_worked_out():
        command = [sys.executable, "-c", script, root]
        return subprocess.check_output(command, cwd=package.parent, text=True).strip() == "True"

    assert is_worked_out()
    assert not is_worked_out()
    for module in modules:
        with (package / module).open("a") as file:
            file.write("# Changed in place, which leaves its folder's time as it was.\n")
        assert is_worked_out(), module
    assert not is_worked_out()
