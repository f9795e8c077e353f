"""Every test gets a scratch home; most take a scratch project and the command line too."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from learnboard_tui.cli.main import run
from learnboard_tui.project import Project

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Resolved before HOME is replaced, so that the model is fetched once and not once a test.
MODEL_CACHE = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
_OURS = (
    "XDG_",
    "LEARNBOARD_",
    "LEARNING_",
    "CLAUDE_",
    "GEMINI_",
    "CODEX_",
    "COPILOT_",
    "OPENCODE_",
    "GIT_DIR",
    "GIT_INDEX",
    "NO_COLOR",
)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(_OURS)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("LEARNBOARD_HOME", str(folder / "learnboard"))
    monkeypatch.setenv("HF_HOME", MODEL_CACHE)
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def root(tmp_path, monkeypatch, home):
    """An empty git repository, which is the working directory."""
    folder = tmp_path.resolve() / "shop"
    folder.mkdir()
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=folder, check=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(root):
    return Project.find(root)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(root):
    """Runs `learnboard` in this process: `cli("lesson", "list", "--json").json`."""

    def call(*arguments, stdin=""):
        with CliRunner().isolation(input=stdin) as (out, err, _):
            code = run([str(argument) for argument in arguments])
            sys.stdout.flush()
            sys.stderr.flush()
            return Outcome(code, out.getvalue().decode(), err.getvalue().decode())

    return call
