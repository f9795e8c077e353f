"""The languages that are parsed. A new one is an entry here, and its grammar wheel."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tree_sitter import Tree

_ANCHOR_BYTES = 200


class Grammar:
    """What we know of one language's syntax tree. Node types are given as one string, split at spaces."""

    def __init__(
        self,
        package: str,
        *,
        entry: str = "language",
        functions: str = "",
        containers: str = "",
        wrappers: str = "",
        overloads: bool = False,
        quotes: str = "",
        optional: str = "",
        loose_parentheses: bool = False,
        flat: bool = False,
        prints: tuple[str, ...] = (),
    ) -> None:
        self.package = package
        self.entry = entry
        self.functions = frozenset(functions.split())
        self.containers = frozenset(containers.split())
        """They qualify the names of the functions in them."""
        self.wrappers = frozenset(wrappers.split())
        """They belong to the function that they hold, as decorators and `export` do."""
        self.overloads = overloads
        """Parameter types are part of a function's name."""
        self.quotes = quotes
        """`same` where ' and " are alike; `plain` where they are alike only around plain text."""
        self.optional = frozenset(optional.split())
        """Punctuation that is only layout when it ends a statement or a list."""
        self.loose_parentheses = loose_parentheses
        """Formatters add and remove parentheses around a whole value."""
        self.flat = flat
        """Functions stand only at a file's top level."""
        self.prints = prints
        """How a statement starts, in lower case, if it only prints."""

    @property
    def is_installed(self) -> bool:
        return all(package in _loaded or _find(package, None) for package in ("tree_sitter", self.package))

    def parse(self, source: bytes, like: tuple[bytes, Tree] | None = None) -> Tree:
        """`like` is another version and its tree, of which all but the part that differs is reused."""
        module = _native("tree_sitter")
        parser = module.Parser(module.Language(getattr(_native(self.package), self.entry)()))
        tree: Tree = parser.parse(source, _edited(*like, source)) if like else parser.parse(source)
        # Recovery from an error may depend on what is reused, and equal text must give equal tokens.
        return self.parse(source) if like and tree.root_node.has_error else tree


def _edited(old: bytes, tree: Tree, new: bytes) -> Tree:
    copy = tree.copy()
    # From the top down, so that all before an edit is already as in the new text.
    for start, removed, added in _differences(old, new):
        old_end, new_end = start + len(removed), start + len(added)
        points = _point(new, start), _point(new[:start] + removed, old_end), _point(new, new_end)
        copy.edit(start, old_end, new_end, *points)
    return copy


def _differences(old: bytes, new: bytes, offset: int = 0) -> list[tuple[int, bytes, bytes]]:
    """Where in the new text something was replaced, and by what. Changes far apart stay apart."""
    start = _shared_length(old, new)
    shared_end = _shared_length(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - shared_end], new[start : len(new) - shared_end]
    middle = len(old) // 2
    anchor = old[middle : middle + _ANCHOR_BYTES]
    if len(old) < 8 * _ANCHOR_BYTES or new.count(anchor) != 1:
        return [(offset + start, old, new)] if old or new else []
    there = new.find(anchor)
    return [
        *_differences(old[:middle], new[:there], offset + start),
        *_differences(old[middle:], new[there:], offset + start + there),
    ]


def _shared_length(first: bytes, second: bytes) -> int:
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if first[low:middle] == second[low:middle] else (low, middle - 1)
    return low


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1


def _native(package: str) -> Any:
    """A package's compiled module, without the package, whose own imports would double a denial's time."""
    if package not in _loaded:
        outer = _find(package, None)
        spec = outer and _find(f"{package}._binding", outer.submodule_search_locations)
        if package in sys.modules or not spec or not (module := spec.loader.create_module(spec)):
            module = __import__(package)
        else:
            spec.loader.exec_module(module)
        _loaded[package] = module
    return _loaded[package]


def _find(name: str, folders: list[str] | None) -> Any:
    return next(filter(None, (finder.find_spec(name, folders) for finder in list(sys.meta_path))), None)


_loaded: dict[str, object] = {}


def _script(package: str, entry: str = "language") -> Grammar:
    return Grammar(
        package,
        entry=entry,
        functions="function_declaration generator_function_declaration method_definition",
        containers="class_declaration abstract_class_declaration class internal_module",
        wrappers="export_statement",
        quotes="same",
        optional="; ,",
        loose_parentheses=True,
        prints=("console.", "debugger", "process.stderr.write(", "process.stdout.write("),
    )


_C_PRINTS = ("printf(", "puts(", "perror(", "fprintf(stderr", "fprintf(stdout", "fflush(std")
PYTHON = Grammar(
    "tree_sitter_python",
    functions="function_definition",
    containers="class_definition",
    wrappers="decorated_definition",
    quotes="same",
    optional="; ,",
    loose_parentheses=True,
    prints=(
        *("print(", "pprint(", "pprint.pp", "ic(", "breakpoint(", "traceback.print_"),
        *("sys.stderr.write(", "sys.stdout.write(", "sys.stdout.flush(", "click.echo(", "import pdb", "pdb."),
    ),
)
JAVASCRIPT = _script("tree_sitter_javascript")
TYPESCRIPT = _script("tree_sitter_typescript", "language_typescript")
TSX = _script("tree_sitter_typescript", "language_tsx")
GO = Grammar(
    "tree_sitter_go",
    functions="function_declaration method_declaration",
    optional="; ,",
    flat=True,
    prints=("fmt.print", "println(", "print(", "t.log", "fmt.fprintf(os.stderr", "fmt.fprintln(os.stderr"),
)
RUST = Grammar(
    "tree_sitter_rust",
    functions="function_item",
    containers="impl_item trait_item mod_item",
    optional=",",
    prints=tuple("println! eprintln! print! eprint! dbg! debug! info! warn! trace! error!".split()),
)
JAVA = Grammar(
    "tree_sitter_java",
    functions="method_declaration constructor_declaration",
    containers="class_declaration interface_declaration enum_declaration record_declaration",
    overloads=True,
    prints=("system.out.print", "system.err.print", "e.printstacktrace("),
)
C = Grammar("tree_sitter_c", functions="function_definition", prints=_C_PRINTS)
CPP = Grammar(
    "tree_sitter_cpp",
    functions="function_definition",
    containers="class_specifier struct_specifier namespace_definition",
    wrappers="template_declaration",
    overloads=True,
    prints=(*_C_PRINTS, "std::cout", "std::cerr", "std::clog", "cout<<", "cerr<<", "std::print"),
)
CSHARP = Grammar(
    "tree_sitter_c_sharp",
    functions="method_declaration constructor_declaration property_declaration local_function_statement",
    containers="class_declaration struct_declaration interface_declaration record_declaration"
    " namespace_declaration",
    overloads=True,
    prints=("console.write", "console.error.write", "system.console.write", "debug.write", "debug.log"),
)
RUBY = Grammar(
    "tree_sitter_ruby",
    functions="method singleton_method",
    containers="class module singleton_class",
    quotes="plain",
    optional="; ,",
    prints=tuple("puts |puts(|p |p(|pp |pp(|print |warn |$stderr.puts|stderr.puts|$stdout.puts".split("|")),
)
PHP = Grammar(
    "tree_sitter_php",
    entry="language_php",
    functions="function_definition method_declaration",
    containers="class_declaration trait_declaration enum_declaration namespace_definition",
    quotes="plain",
    optional=",",
    prints=("var_dump(", "print_r(", "error_log(", "dump(", "echo ", "print ", "printf(", "fwrite(stderr"),
)
SHELL = Grammar(
    "tree_sitter_bash",
    functions="function_definition",
    quotes="plain",
    optional=";",
    prints=("echo ", "printf ", "set -x"),
)
YAML = Grammar("tree_sitter_yaml", quotes="plain")

BY_SUFFIX = {
    suffix: grammar
    for suffixes, grammar in (
        (".py .pyi .pyw", PYTHON),
        (".js .jsx .mjs .cjs", JAVASCRIPT),
        (".ts .mts .cts", TYPESCRIPT),
        (".tsx", TSX),
        (".go", GO),
        (".rs", RUST),
        (".java", JAVA),
        (".c", C),
        (".h .cc .cpp .cxx .hh .hpp .hxx", CPP),
        (".cs", CSHARP),
        (".rb .rake .gemspec gemfile rakefile", RUBY),
        (".php", PHP),
        (".sh .bash", SHELL),
        (".yml .yaml", YAML),
    )
    for suffix in suffixes.split()
}
_BY_INTERPRETER = {"python": PYTHON, "node": JAVASCRIPT, "ruby": RUBY, "bash": SHELL, "sh": SHELL}


def grammar_for(suffix: str, text: str) -> Grammar | None:
    """The file's grammar; None if it has none, or if this system has no wheel for it."""
    grammar = _named_by(suffix, text)
    return grammar if grammar and grammar.is_installed else None


def _named_by(suffix: str, text: str) -> Grammar | None:
    if suffix not in BY_SUFFIX and text.startswith("#!"):
        program = text[:200].partition("\n")[0].replace("/", " ").split()[-1]
        return _BY_INTERPRETER.get(program.rstrip("0123456789."))
    return BY_SUFFIX.get(suffix)
