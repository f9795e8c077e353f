"""A cached value is used until its inputs, its files or the code behind it change."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import learnboard_tui
from learnboard_tui.basics.cache import cached

READ = """
import sys
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.project import Project
NotebookFile(Project.find(sys.argv[1])).read()
print("learnboard_tui.notebook.parsing.document" in sys.modules)
"""
DERIVE = """
import sys
from learnboard_tui.loop.context.sources import UnavailableSources
from learnboard_tui.project import Project
calls = []
UnavailableSources().from_notebook(Project.find(sys.argv[1]), "test", lambda book: calls.append(1) or 1)
print(bool(calls))
"""


def test_a_value_is_kept_for_its_inputs_only(tmp_path):
    slot = str(tmp_path / "cache" / "slot")
    assert cached(slot, 1, lambda: "first") == cached(slot, 1, lambda: "second") == "first"
    assert cached(slot, 12, lambda: "third") == "third"
    assert cached(slot, 2, str, keep_if=bool) == "" and cached(slot, 2, lambda: "fourth") == "fourth"


def test_an_edit_that_keeps_the_size_and_the_time_of_a_fresh_file_is_seen(tmp_path):
    file = tmp_path / "notes"

    def read():
        return cached(str(tmp_path / "slot"), None, file.read_text, files=lambda: [str(file)])

    for text, moment in (("one", time.time()), ("two", 1e9)):
        file.write_text(text)
        os.utime(file, (moment, moment))
        assert read() == text
        file.write_text("new")
        os.utime(file, (moment, moment))
        assert read() == ("two" if moment == 1e9 else "new")  # Only a settled file is trusted.
    os.utime(file, (2e9, 2e9))
    assert read() == "new"


def test_damage_anywhere_costs_only_the_work(tmp_path):
    slot = tmp_path / "slot"
    cached(str(slot), "inputs", lambda: ["kept", 1])
    whole = slot.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            slot.write_bytes(damaged)
            assert cached(str(slot), "inputs", lambda: "fresh") == "fresh"
    assert cached(str(slot / "below a file"), "inputs", lambda: "fresh") == "fresh"


@pytest.mark.parametrize(
    ("script", "modules"),
    [
        (READ, ["notebook/markdown/cells.py", "config.py"]),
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
