import shutil

import pytest

from tests.terminal import Terminal
from tests.ui.driver import NOTEBOOK

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")


@pytest.mark.slow
def test_the_main_job_in_a_real_terminal(file, root, editor):
    editor("path.write_text(path.read_text().replace('Freeze', 'Stop'))")
    with Terminal("learnboard", "LEARNING.md", cwd=root) as terminal:
        terminal.sees("Freeze the clock")
        with file.open("a") as handle:
            handle.write("| 4 | 2026-06-01 | shell | Beware \x1b]2;owned\x07 in [/tmp] | low | 1 |\n")
        terminal.sees("Beware ␛]2;owned␇ in [/tmp]")
        terminal.press("/freze", "Enter", "E")
        terminal.sees("Stop the clock")
        terminal.press("a한글로 쓴 교훈", "Enter", "3+")
        terminal.sees("+4")
        assert terminal.ask("pane_title") != "owned"
        terminal.press("q")
        terminal.sees("exited with 0")
    written = file.read_text()
    assert ("Stop the clock" in written, "한글로 쓴 교훈" in written) == (True, True)
    assert written.startswith(NOTEBOOK[: NOTEBOOK.index("Freeze")])


@pytest.mark.slow
def test_the_demo_shows_a_denial_and_leaves_nothing_behind(home, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with Terminal("learnboard", "demo") as terminal:
        terminal.sees("is accepted for you")
        terminal.sees("A repeated fix was denied")
        terminal.press("q")
        terminal.sees("exited with 0")
    assert list(tmp_path.iterdir()) == []
    assert not (home / "learnboard/data").exists()


def test_without_a_terminal_or_a_path_the_cause_is_named(cli):
    assert "needs a terminal" in cli().err
    assert "no folder or file at no/such.md" in cli("no/such.md").err
