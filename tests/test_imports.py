import ast
import graphlib
from pathlib import Path

import pytest

import learnboard_tui

PACKAGE = Path(learnboard_tui.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")
}
MEMORIES = {"notebook", "memory", "ledger", "pitfalls", "rules"}
SPANNING = {"loop", "learn", "merging", "masking", "overview"}
MAY_IMPORT = {
    "basics": set(),
    "runs": set(),
    "sessions": set(),
    **{memory: {"sessions"} for memory in MEMORIES},
    "loop": {"sessions", *MEMORIES},
    "agents": {"loop", "sessions", *MEMORIES},
    "ui": {"loop", "textual", "sessions", *MEMORIES},
    "cli": {"ui", "agents", "loop", "sessions", *MEMORIES},
}


def layer_of(module):
    top, _, rest = module.partition(".")
    if top != "learnboard_tui":
        return "textual" if top == "textual" else None
    part = rest.partition(".")[0]
    if rest.startswith("ledger.runs"):
        return "runs"
    if part in SPANNING:
        return "loop"
    return "cli" if part == "__main__" else part if part in MAY_IMPORT else "basics"


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import, which this test cannot follow"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.slow
def test_imports_point_one_way():
    crossings = set()
    for module, path in MODULES.items():
        layer = layer_of(module)
        floors = {"basics"} if layer == "basics" else {"basics", "runs"}
        allowed = {None, layer, *floors, *MAY_IMPORT[layer]}
        crossings |= {(module, name) for name in imported_by(path) if layer_of(name) not in allowed}
    assert crossings == set()


@pytest.mark.slow
def test_there_is_no_import_circle():
    """Imports inside functions, and those for type checkers, count too."""
    graph = {
        module: {name if name in MODULES else name.rpartition(".")[0] for name in imported_by(path)}
        for module, path in MODULES.items()
    }
    graphlib.TopologicalSorter(graph).prepare()


def test_the_ledgers_verdicts_know_neither_sql_nor_the_recorder():
    for path in (PACKAGE / "ledger/verdicts").glob("*.py"):
        assert not [name for name in imported_by(path) if "sqlite" in name or ".recorder" in name], path
        assert "SELECT" not in path.read_text(encoding="utf-8"), path


@pytest.mark.slow
def test_each_public_class_says_what_it_is():
    silent = [
        f"{module}.{node.name}"
        for module, path in MODULES.items()
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef) and node.name[0] != "_" and not ast.get_docstring(node)
    ]
    assert silent == []
