"""A last finder of modules for `launch.py`, which starts Python without `site`."""

import sys


def find_spec(name: str, path: "list[str] | None" = None, target: object = None) -> object:
    """Run `site` once an import needs more than the standard library and this package's folder."""
    if name in sys.stdlib_module_names:  # One of another system, which `subprocess` tries.
        return None
    import site
    from importlib.machinery import PathFinder

    sys.meta_path.remove(sys.modules[__name__])
    site.main()
    return PathFinder.find_spec(name, path)
