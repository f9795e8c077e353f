"""learnboard. `docs/api.md` lists the names that are offered; the rest is internal."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class _MovedModules:
    """Answers an old module path with the moved module itself, so that `isinstance` and patching work."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package != __name__ or old == "_moved":
            return None
        from importlib.machinery import ModuleSpec

        from learnboard_tui._moved import MOVED

        return ModuleSpec(name, self, origin=f"{package}.{MOVED[old]}") if old in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        from importlib import import_module

        assert module.__spec__ and module.__spec__.origin
        sys.modules[module.__name__] = import_module(module.__spec__.origin)


# Last, so that it is asked only about a path that no longer exists.
sys.meta_path.append(_MovedModules())
