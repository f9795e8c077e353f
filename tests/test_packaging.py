"""A wheel and a git URL each install outside the checkout, with the styles and the sample."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.terminal import Terminal

ROOT = Path(__file__).parent.parent
# Taken before the fixtures replace HOME, so that uv finds its cache and its settings.
ENVIRONMENT = dict(os.environ)
UV = os.environ.get("UV") or shutil.which("uv")

pytestmark = pytest.mark.skipif(not (UV and shutil.which("tmux")), reason="needs uv and tmux")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def from_wheel(folder):
    run(UV, "build", "--out-dir", folder, ROOT, env=ENVIRONMENT)
    return next(folder.glob("*.whl"))


def from_git(folder):
    for name in ("learnboard_tui", "styles", "sample"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "release"]):
        run("git", *step, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
@pytest.mark.slow
def test_it_installs_and_runs_elsewhere(source, tmp_path, root):
    place = tmp_path / "my tools"
    run(UV, "venv", "--python", sys.executable, place, env=ENVIRONMENT)
    run(UV, "pip", "install", "--no-deps", "--python", place, source(tmp_path / "source"), env=ENVIRONMENT)
    # The dependencies are lent by this environment; its link to the checkout is a .pth, and is not.
    (next(place.glob("lib/*/site-packages")) / "lent.pth").write_text(sysconfig.get_path("purelib"))
    program = place / "bin/learnboard"
    run(program, "init", "--agent", "claude", stdin=subprocess.DEVNULL)
    hooks = json.loads((root / ".claude/settings.local.json").read_text())["hooks"]
    assert str(ROOT) not in json.dumps(hooks)
    run(program, "doctor")
    with Terminal(program, "demo") as terminal:
        terminal.sees("You said this in 5 sessions")
        terminal.sees("is accepted for you")
        terminal.sees("A repeated fix was denied")
        terminal.sees("My commit was held")
