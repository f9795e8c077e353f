"""Imports our own modules straight from their bytecode, which takes a tenth off a hook call."""

from __future__ import annotations

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_PACKAGE = "learnboard_tui."
# Where this Python does not give it, no bytecode counts as current.
_MAGIC = getattr(sys.modules.get("_frozen_importlib_external"), "MAGIC_NUMBER", b"")


class QuickFinder:
    """Takes only a module whose cached bytecode is current. Python finds and compiles any other."""

    @classmethod
    def find_spec(cls, name: str, path: list[str] | None = None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith(_PACKAGE):
            return None
        folder, stem = path[0], name.rpartition(".")[2]
        try:
            try:
                status = os.stat(source := f"{folder}{os.sep}{stem}.py")
            except FileNotFoundError:
                folder, stem = f"{folder}{os.sep}{stem}", "__init__"
                status = os.stat(source := f"{folder}{os.sep}{stem}.py")
            with open(f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc", "rb", 0) as file:
                data = file.read()
        except OSError:
            return None
        stamp = (int(status.st_mtime) & 0xFFFFFFFF) << 32 | status.st_size << 64
        if data[:16] != _MAGIC + stamp.to_bytes(12, "little"):
            return None
        spec: ModuleSpec = type(__spec__)(name, cls, origin=source, loader_state=data)  # type: ignore[arg-type]
        spec.submodule_search_locations = [folder] if stem == "__init__" else None
        return spec

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        return None

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        assert module.__spec__
        module.__file__ = module.__spec__.origin
        exec(marshal.loads(module.__spec__.loader_state[16:]), module.__dict__)
