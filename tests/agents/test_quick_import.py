"""The hook's own finder must never run code other than what is in the source files."""

import compileall
import os
import sys
from importlib.util import module_from_spec

import pytest

from learnboard_tui.agents.quick_import import QuickFinder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "pycache_prefix", None)
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/__init__.py").write_text("VALUE = 1\n")
    (tmp_path / "plain.py").write_text("VALUE = 2\n")
    compileall.compile_dir(tmp_path, quiet=1)
    return tmp_path


def load(folder, name):
    if spec := QuickFinder.find_spec(f"learnboard_tui.{name}", [str(folder)]):
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    return None


def test_a_module_and_a_package_load(folder):
    plain, inner = load(folder, "plain"), load(folder, "inner")
    assert (plain.VALUE, plain.__file__) == (2, str(folder / "plain.py"))
    assert (inner.VALUE, inner.__path__) == (1, [str(folder / "inner")])


@pytest.mark.parametrize(
    "change",
    [
        lambda file: file.write_text("VALUE = 22\n"),
        lambda file: os.utime(file, (1, 1)),
        lambda file: file.unlink(),
        lambda file: next(file.parent.glob("__pycache__/*")).write_bytes(b""),
        lambda file: next(file.parent.glob("__pycache__/*")).unlink(),
    ],
)
def test_stale_or_missing_bytecode_is_left_to_python(folder, change):
    change(folder / "plain.py")
    assert load(folder, "plain") is None
