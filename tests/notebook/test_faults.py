import contextlib
import os
import random
import shutil
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.notebook.editing.safe_write import rewrite
from learnboard_tui.notebook.model import KINDS, MAX_FILE_BYTES
from tests.notebook.support import BOARD, FILES, LOG, notebook_with, on_disk, parsed

LONG = os.environ.get("LEARNBOARD_LONG_TESTS") == "1"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs leases or resource limits")

ADDER = """
import sys
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project
for number in range(int(sys.argv[2])):
    print(Notebook(Project.find()).add("lesson", {"text": f"{sys.argv[1]} {number}"}).entry.text, flush=True)
"""
LINES = sorted(
    {line for file in FILES for line in file.read_text(encoding="utf-8").split("\n")} | {*LOG.split("\n")}
)
ODD_LINES = [
    "",
    "|",
    "||",
    "#",
    "-",
    "- ",
    "1.",
    "```",
    "<!--",
    "<!",
    "---",
    "===",
    "|-|",
    "\t",
    "> ",
    "**a**:",
]


def adder(name, count):
    return subprocess.Popen(
        [sys.executable, "-c", ADDER, name, str(count)], stdout=subprocess.PIPE, text=True
    )


@pytest.mark.parametrize("holds_it_open", [False, pytest.param(True, marks=linux_only)])
@pytest.mark.slow
def test_three_adders_and_an_appender_without_a_lock_lose_and_double_nothing(project, holds_it_open):
    notebook = Notebook(project)
    notebook.create()
    each = 2 if holds_it_open else 50 if LONG else 15
    adders = [adder(f"Writer{number}", each) for number in range(3)]
    appended = []
    with open(notebook.path, "ab", buffering=0) if holds_it_open else contextlib.nullcontext() as held:
        while any(process.poll() is None for process in adders):
            appended.append(f"Appended {len(appended)}")
            with contextlib.nullcontext(held) if held else open(notebook.path, "ab") as file:
                file.write(f"| A{len(appended)} | 2026-01-01 | x | {appended[-1]} | low | 1 |\n".encode())
            time.sleep(0.01)
    added = [line for process in adders for line in process.communicate()[0].splitlines()]
    assert len(added) == 3 * each
    assert sorted(lesson.text for lesson in notebook.read().lessons) == sorted(added + appended)


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced")
def test_text_appended_to_the_old_file_just_after_the_replace_is_carried_over(root, project, monkeypatch):
    path = notebook_with(root, "Old\n").path
    replace = os.replace

    def replace_under_an_appender(source, target):
        if target != os.path.realpath(path):
            replace(source, target)
            return
        with open(path, "ab") as old_file:
            replace(source, target)
            old_file.write(b"Late\n")

    monkeypatch.setattr(os, "replace", replace_under_an_appender)
    rewrite(project, path, lambda data: data.replace(b"Old", b"New"))
    with open(path, "rb") as file:
        assert file.read() == b"New\nLate\n"


@pytest.mark.slow
def test_a_kill_at_any_moment_keeps_every_acknowledged_write(root):
    notebook = notebook_with(root, BOARD)
    chance, acknowledged = random.Random(1), []
    for number in range(200 if LONG else 5):
        with adder(f"Round{number}", 1000) as process:
            acknowledged.append(process.stdout.readline().strip())
            time.sleep(chance.uniform(0, 0.04))
            process.kill()
            acknowledged += [line.strip() for line in process.stdout if line.endswith("\n")]
    notebook.add("lesson", {"text": "Still writable"})
    texts = [lesson.text for lesson in notebook.read().lessons]
    assert set(acknowledged) <= set(texts)
    assert len(texts) == len(set(texts))
    assert list(root.glob(".*.tmp")) == []


@pytest.mark.parametrize("way", ["rename", "rewrite", "append", "delete state"])
def test_what_happens_to_the_file_during_an_edit_is_kept(root, way):
    notebook = notebook_with(root, "- one\n")
    seen = []

    def revise(data):
        seen.append(data)
        if len(seen) == 1 and way == "delete state":
            shutil.rmtree(root / ".learnboard")
        elif len(seen) == 1:
            if way == "rename":
                os.unlink(notebook.path)
            with open(notebook.path, "ab" if way == "append" else "wb") as file:
                file.write(b"- theirs\n")
        return b"- mine\n" + data

    rewrite(notebook.project, notebook.path, revise)
    rest = {"append": b"- one\n- theirs\n", "delete state": b"- one\n"}.get(way, b"- theirs\n")
    assert on_disk(notebook) == b"- mine\n" + rest
    assert (root / ".learnboard/.gitignore").exists()


@linux_only
def test_a_full_disk_leaves_the_file_whole(root):
    import resource

    notebook = notebook_with(root, BOARD)
    size = len(BOARD.encode()) + 10
    result = subprocess.run(
        ["learnboard", "lesson", "add", "One too many"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (result.returncode, result.stderr.count("\n"), "Not saved" in result.stderr) == (1, 1, True)
    assert (on_disk(notebook), list(root.glob(".*.tmp"))) == (BOARD.encode(), [])


@pytest.mark.parametrize("name", ["LEARNING.md", "."])
def test_a_read_only_file_or_folder_is_read_and_not_written(root, name):
    notebook = notebook_with(root, BOARD)
    (root / name).chmod(0o555)
    try:
        assert (len(notebook.read().lessons), "read-only" in notebook.read().problem) == (2, True)
        with pytest.raises(LearnboardError, match="read-only"):
            notebook.add("lesson", {"text": "More"})
    finally:
        (root / name).chmod(0o755)


def test_a_file_over_the_limit_is_refused_unread(root):
    notebook = notebook_with(root, BOARD)
    os.truncate(notebook.path, MAX_FILE_BYTES * 100)
    assert "50 MB" in notebook.read().problem
    with pytest.raises(LearnboardError, match="50 MB"):
        notebook.add("lesson", {"text": "More"})
    os.unlink(notebook.path)


@settings(max_examples=5000 if LONG else 4 * settings().max_examples)
@given(
    st.lists(
        st.tuples(st.sampled_from(LINES + ODD_LINES * 5), st.sampled_from([3, 12, 999, 999])), max_size=25
    )
)
def test_any_jumble_of_lines_is_read_and_can_be_added_to(root, pieces):
    text = "\n".join(line[:length] for line, length in pieces)
    notebook = notebook_with(root, text)
    before = notebook.read()
    for entry in (entry for kind in KINDS for entry in before.entries(kind)):
        assert "\n".join(text.split("\n")[entry.line - 1 :]).startswith(entry.source)
    try:
        notebook.add("lesson", {"text": "Quote the flag"})
    except LearnboardError:
        assert on_disk(notebook) == text.encode()
    else:
        assert len(notebook.read().lessons) == len(before.lessons) + 1


@pytest.mark.parametrize(
    "unit", [" ", "|", "`", "` |", "- ", "> ", "#", "*", "[", "(", "1", "a:", "\\", "<br", "no "]
)
@pytest.mark.slow
def test_a_line_of_a_megabyte_does_not_hang(unit):
    filler = unit * ((1 << 20 if LONG else 1 << 17) // len(unit))
    frames = ["## x{}y\n- a\n", "- x{}y\n", "**Date**: {}y\n", "| 3 | a | x{}y | low | 1 |\n", "{}y\n"]
    for frame in frames:
        assert len(parsed(BOARD.replace("### Pending", frame.format(filler) + "\n### Pending")).lessons) >= 2
        assert len(parsed("# L\n- one\n\n" + frame.format(filler)).lessons) >= 1
