"""`python -I -S launch.py CLIENT`: the quickest way into the hook.

Users' agent settings hold this file's path, so it must never move. It is compiled on every call, so it
stays short. `-I` keeps the working directory out of the import path, and `-S` skips `site`.
"""

import gc
import sys


class _LateSite:
    """Runs `site` only when an import needs more than the standard library and this package's folder."""

    @classmethod
    def find_spec(cls, name: str, path: "list[str] | None" = None, target: object = None) -> object:
        if name in sys.stdlib_module_names:  # One of another system, which `subprocess` tries.
            return None
        import site
        from importlib.machinery import PathFinder

        sys.meta_path.remove(cls)  # type: ignore[arg-type]
        site.main()
        return PathFinder.find_spec(name, path)


if __name__ == "__main__":
    gc.disable()  # Imports make no garbage, yet set off collections.
    sys.path.append(__file__[: -len("/learnboard_tui/agents/launch.py")])
    sys.meta_path.append(_LateSite)  # type: ignore[arg-type]
    from learnboard_tui.agents.hook import main

    main()
