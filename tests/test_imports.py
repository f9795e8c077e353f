import ast
from pathlib import Path

import learnboard_tui

PACKAGE = Path(learnboard_tui.__file__).parent
MEMORIES = {"notebook", "memory", "ledger"}
MAY_IMPORT = {
    "basics": set(),
    **{memory: set() for memory in MEMORIES},
    "loop": MEMORIES,
    "agents": {"loop", *MEMORIES},
    "ui": {"loop", "textual", *MEMORIES},
    "cli": {"ui", "agents", "loop", *MEMORIES},
}


def layer_of(module):
    top, _, rest = module.partition(".")
    if top != "learnboard_tui":
        return "textual" if top == "textual" else None
    part = rest.partition(".")[0]
    return "cli" if part == "__main__" else part if part in MAY_IMPORT else "basics"


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import, which this test cannot follow"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    crossings = set()
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        layer = layer_of(module)
        allowed = {None, "basics", layer, *MAY_IMPORT[layer]}
        crossings |= {(module, name) for name in imported_by(path) if layer_of(name) not in allowed}
    assert crossings == set()
