"""What differs on Windows, on macOS and without an optional part, as far as Linux can stand in for them.

`.ci/wine` and `.ci/install` do the same with the real things.
"""

import os
import subprocess
import sys
import unicodedata

import pytest

from learnboard_tui.basics import codec, files, path_names
from learnboard_tui.ledger.fingerprints import grammars
from learnboard_tui.ledger.runs.judge import judge_run
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.memory.embedding import runtime
from learnboard_tui.notebook.editing import safe_write
from tests.ledger.agent import Agent


def python(code, **variables):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, capture_output=True, env={**os.environ, **variables}, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


def test_a_pipe_gets_utf8_whatever_the_code_page(cli):
    cli("lesson", "add", "배포 전에 🚀")
    code = "import sys; sys.argv[1:] = ['lesson', 'list']; from learnboard_tui.cli.main import main; main()"
    assert "배포 전에 🚀" in python(code, PYTHONIOENCODING="cp949")


@pytest.mark.parametrize("bad", ["NaN", "{} x", "[" * 100_000], ids=["NaN", "more", "deep"])
def test_bad_json_is_a_value_error(bad):
    with pytest.raises(ValueError):
        codec.decode(bad)


def test_a_repeat_is_denied_without_its_grammar(root, monkeypatch):
    monkeypatch.setattr(grammars.PYTHON, "package", "tree_sitter_not_installed")
    start, fix = "def f():\n    return 1\n", "def f():\n    return g()\n"
    agent = Agent(root, {"a.py": start})
    agent.tries("a.py", fix)
    agent.write("a.py", start)
    assert agent.write("a.py", fix).denied


def test_without_the_runtime_nothing_is_promised(cli, monkeypatch):
    monkeypatch.setattr(runtime, "find_spec", lambda name: None)
    assert cli("fact", "remember", "The car is red").err.endswith(f"keyword search. {runtime.MISSING}\n")
    found = cli("fact", "search", "car")
    assert "The car is red" in found.out and runtime.MISSING in found.err
    assert runtime.MISSING in cli("fact", "embed").err


def test_a_traceback_of_windows_names_the_projects_file():
    output = (
        "Traceback (most recent call last):\n"
        '  File "C:\\Python\\Lib\\unittest\\case.py", line 58, in run\n'
        '  File "C:\\proj\\test_a.py", line 3, in test_x\nAssertionError: 1 != 2\n'
    )
    output = (
        f"{'=' * 70}\nFAIL: test_x (test_a.A.test_x)\n{'-' * 70}\n{output}\nRan 1 test\n\nFAILED (failures=1)"
    )
    assert [each.file for each in judge_run("python -m unittest", 1, output).errors] == ["C:/proj/test_a.py"]


@pytest.fixture
def held(monkeypatch):
    """A list of one number: how many more times a file refuses to be replaced."""
    refusals, replace = [0], os.replace

    def replace_if_free(source, target):
        if refusals[0] and target.endswith("held.md"):
            refusals[0] -= 1
            raise PermissionError(13, "Access is denied", source)
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_if_free)
    monkeypatch.setattr(files, "OPEN_FILES_STAY", True)
    return refusals


def test_a_write_waits_for_a_reader_and_leaves_nothing_if_it_gives_up(held, tmp_path):
    held[0] = 3
    files.write_atomic(tmp_path / "held.md", b"one")
    held[0] = 10**6
    with pytest.raises(PermissionError, match=r"Another program has it open.*held\.md'"):
        files.write_atomic(tmp_path / "held.md", b"two", patience=0.02)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("held.md", b"one")]


@pytest.mark.parametrize("system", ["macOS", "Windows", "Windows, never let go"])
@pytest.mark.parametrize("new", [b"A longer line\n", b"A\n"])
def test_a_notebook_loses_no_append_where_writers_cannot_be_seen(
    project, root, held, monkeypatch, system, new
):
    monkeypatch.setattr(safe_write, "_has_writer", lambda descriptor: None)
    monkeypatch.setattr(safe_write, "OPEN_FILES_STAY", system != "macOS")
    monkeypatch.setattr(safe_write, "_WRITER_TIMEOUT_SECONDS", 0.02)
    held[0] = 10**6 if "never" in system else 0
    path, replace, appended = root / "held.md", os.replace, []
    path.write_bytes(b"Old line\n")

    def append_and_replace(source, target):
        if target == str(path):
            appended.append(b"Late %d\n" % len(appended))
            with path.open("ab") as file:
                file.write(appended[-1])
        replace(source, target)

    monkeypatch.setattr(os, "replace", append_and_replace)
    with path.open("ab", buffering=0) as holder:
        safe_write.rewrite(project, str(path), lambda data: data.replace(b"Old line\n", new))
        if system != "Windows":  # There, a file that was replaced had no holder.
            holder.write(b"Held\n")
            appended.append(b"Held\n")
    assert path.read_bytes() == new + b"".join(appended)
    assert not list(root.glob("*.tmp"))


def test_other_spellings_of_a_path_are_one_file_on_macos(project, root, monkeypatch):
    stored = unicodedata.normalize("NFD", "한글")
    (root / stored).mkdir()
    (root / stored / "Calc.py").touch()
    names = {path_names._folded(str(each)): each for each in (*root.parents, root, *root.rglob("*"))}
    monkeypatch.setattr(path_names, "_REALPATH_KEEPS_SPELLING", True)
    assert tracked_files.relative(project, f"{stored}/calc.py") == f"{stored}/calc.py"  # Here, case counts.

    def stat(path, real=os.stat, **options):
        return real(names.get(path_names._folded(os.path.normpath(path)), path), **options)

    monkeypatch.setattr(os, "stat", stat)
    monkeypatch.setattr(os, "lstat", stat)
    assert tracked_files.relative(project, f"{root.parent}/SHOP/한글/calc.py") == f"{stored}/Calc.py"
    assert tracked_files.relative(project, "한글/New.py") == f"{stored}/New.py"
    assert tracked_files.relative(project, f"{root.parent}/SHOP2/a.py") == ""
    assert path_names.real_path(f"{root.parent}/Shop") == str(root)
