import pytest

from learnboard_tui.agents.demo.scratch import copy_sample
from learnboard_tui.project import Project
from tests.memory.fixtures import clock, database_url, facts, store
from tests.ui.driver import NOTEBOOK, open_board

__all__ = ["clock", "database_url", "facts", "store"]


@pytest.fixture
def file(root):
    path = root / "LEARNING.md"
    path.write_text(NOTEBOOK, encoding="utf-8")
    return path


@pytest.fixture
def board(root):
    """`async with board() as user:` opens the board on the scratch project."""
    return lambda size=(100, 30): open_board(Project.find(root), size)


@pytest.fixture
def sample(tmp_path):
    return copy_sample(tmp_path)


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Sets $EDITOR to a Python snippet, which gets the file as `path`."""

    def use(code):
        script = tmp_path / "my editor.py"
        script.write_text(f"import sys\nfrom pathlib import Path\npath = Path(sys.argv[1])\n{code}")
        monkeypatch.delenv("VISUAL", raising=False)
        monkeypatch.setenv("EDITOR", f'python "{script}"')

    return use
