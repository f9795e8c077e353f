"""Every test gets a scratch home; most take a scratch project and the command line too."""

import compileall
import gc
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from huggingface_hub import constants as hub_settings
from hypothesis import HealthCheck, settings

import learnboard_tui
from learnboard_tui.cli.main import run
from learnboard_tui.project import Project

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


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow, as CI does")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes seconds, and so runs only with --slow or by its own id")
    settings.register_profile(
        "seeded",
        derandomize=True,
        deadline=None,
        database=None,
        max_examples=60 if _wants_slow_tests(config) else 12,
        suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
    )
    settings.load_profile("seeded")
    if not hasattr(config, "workerinput"):
        # Hundreds of tests start the product, which must not be compiled anew each time.
        compileall.compile_dir(Path(learnboard_tui.__file__).parent, quiet=2)


def _wants_slow_tests(config):
    is_asked_by_id = any("::" in argument for argument in config.args)
    return config.getoption("--slow") or os.environ.get("LEARNBOARD_LONG_TESTS") or is_asked_by_id


def pytest_collection_modifyitems(config, items):
    if not _wants_slow_tests(config):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    # The collector would otherwise walk all that is imported, thousands of times.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Pytest's own lists every earlier test's folder to find a free number."""
    return Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))


@pytest.fixture(scope="session")
def empty_git_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    subprocess.run(["git", "init", "-q", "-b", "main", "--template=", folder], check=True)
    for name in ("info", "hooks"):
        (folder / ".git" / name).mkdir()
    return folder / ".git"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = Path(tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp()))
    for name in [name for name in os.environ if name.startswith(_OURS)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("LEARNBOARD_HOME", str(folder / "learnboard"))
    monkeypatch.setenv("HF_HOME", MODEL_CACHE)
    monkeypatch.setattr(hub_settings, "HF_HUB_CACHE", os.path.join(MODEL_CACHE, "hub"))
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def root(tmp_path, monkeypatch, home, empty_git_folder):
    """An empty git repository, which is the working directory."""
    folder = tmp_path.resolve() / "shop"
    shutil.copytree(empty_git_folder, folder / ".git")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(root):
    return Project.find(root)


@pytest.fixture
def no_client_around(monkeypatch):
    """For hooks that run in this process: they find no client above it, and start no reader."""
    monkeypatch.delenv("CLAUDE_PID", raising=False)
    monkeypatch.setattr("learnboard_tui.agents.handlers.keeping.start_keeper", lambda *_: None)
    monkeypatch.setattr("psutil.Process.parents", lambda _: [])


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
