"""A file as places, and the hashes of each. Only a place that is asked about is turned into tokens.

A function nested in another is part of it. Definitions that share a name, such as a getter and its
setter, are one place.
"""

from __future__ import annotations

from learnboard_tui.basics.codec import digest
from learnboard_tui.ledger.edits import to_bytes
from learnboard_tui.ledger.fingerprints import grammars
from learnboard_tui.ledger.fingerprints.grammars import grammar_for
from learnboard_tui.ledger.fingerprints.tokens import (
    ASIDE,
    LITERAL,
    NAME,
    NESTING,
    SYNTAX,
    Tokenizer,
    is_comment,
    is_directive,
    line_words,
    significant_lines,
    text_of,
)
from learnboard_tui.ledger.source.tracked_files import suffix_of
from learnboard_tui.ledger.storage.events import REST, WHOLE_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from tree_sitter import Node, Tree

    from learnboard_tui.ledger.fingerprints.grammars import Grammar

# Beyond these, turning a file into tokens would stall the agent for seconds.
_MAX_CHARS = 500_000
_MAX_NODES = 250_000
_SKETCH_SIZE = 48
FLAWS = "?"
"""The parts of a file that do not parse, as a place of their own. It is never a fix."""

_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
_BINDINGS = {
    "variable_declarator": ("name", "value"),
    "field_definition": ("property", "value"),
    "public_field_definition": ("name", "value"),
    "pair": ("key", "value"),
    "assignment_expression": ("left", "right"),
}
_HOLDERS = ("lexical_declaration", "variable_declaration", "expression_statement")
_SUITES = ("describe", "context", "suite", "RSpec.describe", "test.describe", "feature")
_SCRIPTS = (grammars.JAVASCRIPT, grammars.TYPESCRIPT, grammars.TSX)


class Place:
    """One place's tokens and hashes. `state` and `core` are empty for a place that is absent."""

    def __init__(self, name: str, text: str, tokens: list[str]) -> None:
        self._name = name
        self.all_tokens = tokens
        self._code = [token for token in tokens if token[0] != ASIDE]
        self._is_lines = name == WHOLE_FILE and len(text) < _MAX_CHARS // 4
        self.asides = len(tokens) - len(self._code)
        self._text = text
        kept = _without_empty_nesting(self._code) if self.asides and name != WHOLE_FILE else self._code
        self.core = digest(*kept) if self._code else ""
        """The tokens without prints, log lines and docstrings."""
        self.state = digest(*tokens) if self.asides else self.core
        """The tokens."""

    @property
    def raw(self) -> str:
        """The text itself, for checks that care about layout."""
        return digest(self._text)

    @property
    def tokens(self) -> list[str]:
        if self._is_lines:
            self._code, self._is_lines = line_words(self._code), False
        return self._code

    @property
    def shape(self) -> str:
        """The core, whatever its numbers and strings."""
        return digest(self._name, *[LITERAL if token[0] == LITERAL else token for token in self.tokens])

    @property
    def outline(self) -> str:
        """The shape, whatever its names, as long as the same ones recur."""
        numbers: dict[str, str] = {}
        blind = [LITERAL if token[0] == LITERAL else token for token in self.tokens]
        return digest(
            self._name,
            *[numbers.setdefault(each, str(len(numbers))) if each[0] == NAME else each for each in blind],
        )

    @property
    def names(self) -> set[str]:
        return {token[1:] for token in self.tokens if token[0] == NAME}

    @property
    def phrases(self) -> set[str]:
        """Each run of three tokens, for telling how alike two changes are."""
        words = [token for token in self.tokens if token[0] != NESTING]
        return {"\0".join(words[index : index + 3]) for index in range(len(words) - 2)}


class Code:
    """One version of a file; its text is None if the file does not exist."""

    def __init__(self, file: str, text: str | None, like: Code | None = None) -> None:
        """`like` is another version of the file, which spares parsing what the two share."""
        self.text = text
        self._suffix = suffix_of(file)
        self._places: dict[str, Place] = {}
        self._functions: dict[str, list[Node]] = {}
        self._root: Node | None = None
        self._tokenizer: Tokenizer | None = None
        self._parsed: tuple[bytes, Tree] | None = None
        self._known: dict[tuple[str, bytes], Place] = like._known if like else {}
        grammar = grammar_for(self._suffix, text or "")
        self._grammar = grammar
        self.has_grammar = grammar is not None
        self.has_functions = bool(grammar and grammar.functions)
        self.parses = not text
        if grammar and text and len(text) < _MAX_CHARS:
            source = to_bytes(text if text.endswith("\n") else text + "\n")
            like = like if like and like.parses and like._grammar is grammar else None
            tree = grammar.parse(source, like._parsed if like else None)
            self._parsed, root = (source, tree), tree.root_node
            self._tokenizer = Tokenizer(grammar, source, like._tokenizer if like else None)
            if root.descendant_count < _MAX_NODES and _is_shallow(root):
                self._root, self._functions = root, _find_functions(grammar, root)
                self.parses = not root.has_error

    @property
    def function_names(self) -> Iterable[str]:
        return self._functions

    def place(self, name: str) -> Place:
        """The place of that name. It is a guess, unless `knows(name)`."""
        if name not in self._places:
            # Versions of one file mostly hold the same functions, which are then read once.
            key = (name, self._raw(name)) if self.parses and name in self._functions else None
            place = (key and self._known.get(key)) or Place(name, self.source(name), self._tokens(name))
            self._places[name] = place
            if key:
                self._known[key] = place
        return self._places[name]

    def knows(self, name: str) -> bool:
        """Whether the state of this place can be trusted, though another part of the file may not parse."""
        if self.parses or name == WHOLE_FILE:
            return True
        if self._root is None:
            return False
        if name in self._functions:
            return not any(node.has_error for node in self._functions[name])
        # A function that was not found may lie in the part that does not parse.
        return name in (REST, FLAWS) or bare_name(name) not in (self.text or "")

    def is_comparable(self, other: Code) -> bool:
        """Whether two versions can be compared place by place: what does not parse is the same in both."""
        are_parsed = self.has_grammar and self.knows(FLAWS) and other.knows(FLAWS)
        return are_parsed and self.place(FLAWS).state == other.place(FLAWS).state

    def source(self, name: str) -> str:
        if name in (REST, WHOLE_FILE):
            return self.text or ""
        return self._raw(name).decode("utf-8", "replace")

    def changed_from(self, earlier: Code) -> list[str]:
        """The functions, and the rest, whose state differs."""
        if self.text == earlier.text:
            return []
        return [
            name
            for name in dict.fromkeys([REST, *self._functions, *earlier._functions])
            if self._raw(name) != earlier._raw(name) and self.place(name).state != earlier.place(name).state
        ]

    def statements(self) -> list[list[str]]:
        """The tokens of each top-level statement, without the functions in it."""
        found, depth, start = [], 0, 0
        tokens = self.place(REST).tokens
        for index, token in enumerate(tokens):
            if token[0] == NESTING:
                depth += -1 if token == NESTING else 1
                if depth == 1:
                    found += [tokens[start : index + 1]] if index else []
                    start = index + 1
        return found

    @property
    def whole_fingerprint(self) -> str:
        """For a file that is compared as one."""
        return self.place(REST if self.has_grammar and self.parses else WHOLE_FILE).state or "-"

    def _raw(self, name: str) -> bytes:
        """The text of a place. That of the rest is cut out between the functions."""
        if name != REST:
            return b"\n".join([node.text or b"" for node in self._functions.get(name, [])])
        if self._parsed is None or not self.parses:
            return to_bytes(self.text or "")
        spans = sorted(
            (node.start_byte, node.end_byte) for nodes in self._functions.values() for node in nodes
        )
        source, edges = self._parsed[0], [0, *(edge for span in spans for edge in span), None]
        pieces = (source[start:end].strip(b"\n") for start, end in zip(edges[::2], edges[1::2], strict=True))
        return b"\0".join(piece for piece in pieces if piece.strip())

    def _tokens(self, name: str) -> list[str]:
        if name == WHOLE_FILE:
            return significant_lines(self._suffix, self.text or "")
        if self._root is None or self._tokenizer is None:
            return []
        if name not in (REST, FLAWS):
            return self._tokenizer.tokens(self._functions.get(name, []))
        ids = frozenset(node.id for nodes in self._functions.values() for node in nodes)
        return self._tokenizer.tokens([self._root], ids) if name == REST else _flaws(self._root, ids)


def sketch(phrases: set[str]) -> set[str]:
    """A bounded sample of the phrases, the same for the same phrases."""
    return set(sorted(digest(phrase, size=2) for phrase in phrases)[:_SKETCH_SIZE])


def bare_name(place: str) -> str:
    """`total` for `Cart.total(int)`."""
    return place.partition("(")[0].replace("::", ".").rpartition(".")[2]


def owner_of(place: str) -> str:
    return place.partition("(")[0].replace("::", ".").rpartition(".")[0]


def _flaws(node: Node, functions: frozenset[int]) -> list[str]:
    """The exact text of each function, and of each part outside them, that does not parse."""
    if not node.has_error:
        return []
    if node.is_missing:
        return [SYNTAX + node.type + (text_of(node.prev_sibling)[-200:] if node.prev_sibling else "")]
    if node.is_error or node.id in functions:
        return [SYNTAX + text_of(node)]
    return [flaw for child in node.children for flaw in _flaws(child, functions)] or [SYNTAX + text_of(node)]


def _is_shallow(root: Node) -> bool:
    """Whether the tree can be walked by recursion. Only large subtrees can be deep."""
    level = [root]
    for _ in range(150):
        level = [child for node in level for child in node.children if child.descendant_count > 150]
        if not level:
            return True
    return False


def _without_empty_nesting(tokens: list[str]) -> list[str]:
    """Leaving out a print can leave a block with nothing in it."""
    kept: list[str] = []
    for token in tokens:
        if token == NESTING and kept and kept[-1][0] == NESTING and kept[-1] != NESTING:
            kept.pop()
        else:
            kept.append(token)
    return kept


def _find_functions(grammar: Grammar, root: Node) -> dict[str, list[Node]]:
    """For each qualified name, its nodes: the definition, and the attributes that stand before it."""
    found: dict[str, list[Node]] = {}
    if grammar.functions:
        _search(grammar, root, "", found)
    return found


def _search(grammar: Grammar, node: Node, scope: str, found: dict[str, list[Node]]) -> None:
    leading: list[Node] = []
    for child in node.named_children:
        if is_comment(child):
            if is_directive(text_of(child)) and child.start_byte:
                leading.append(child)
            continue
        if child.type in ("attribute_item", "decorator"):
            leading.append(child)
            continue
        if name := _function_name(grammar, child):
            found.setdefault(scope + name[:200], []).extend([*leading, child])
        elif child.named_child_count and "string" not in child.type and (child.has_error or not grammar.flat):
            name = _container_name(grammar, child)
            _search(grammar, child, f"{scope}{name[:200]}." if name else scope, found)
        leading = []


def _function_name(grammar: Grammar, node: Node) -> str:
    kind = node.type
    if kind in grammar.functions:
        return _declared_name(grammar, node)
    if kind in grammar.wrappers:
        inner = next(each for each in reversed(node.named_children) if not is_comment(each))
        return "default" if inner.type in _FUNCTION_VALUES else _function_name(grammar, inner)
    if grammar in _SCRIPTS:
        if kind in _HOLDERS and node.named_child_count == 1:
            return _function_name(grammar, node.named_children[0])
        if kind in _BINDINGS:
            name, value = (node.child_by_field_name(field) for field in _BINDINGS[kind])
            return _squeezed(name).strip("'\"") if value and _is_function_value(value) else ""
    callee, label = _labelled_block(grammar, node)
    return f"{callee}({label})" if callee and callee not in _SUITES else ""


def _is_function_value(node: Node) -> bool:
    """A function, or a call that wraps one, as `memo(() => ...)` does."""
    arguments = node.child_by_field_name("arguments") if node.type == "call_expression" else None
    return any(each.type in _FUNCTION_VALUES for each in (arguments.named_children if arguments else [node]))


def _labelled_block(grammar: Grammar, node: Node) -> tuple[str, str]:
    """The callee and label of a call such as `it("adds", () => ...)` or `it "adds" do`."""
    is_ruby_call = grammar is grammars.RUBY and node.type == "call"
    if not is_ruby_call and not (grammar in _SCRIPTS and node.type == "call_expression"):
        return "", ""
    arguments = node.child_by_field_name("arguments")
    given = [each for each in arguments.named_children if not is_comment(each)] if arguments else []
    if not arguments or not given or given[0].type not in ("string", "template_string", "constant"):
        return "", ""
    if not node.child_by_field_name("block") and not any(each.type in _FUNCTION_VALUES for each in given):
        return "", ""
    callee = (node.text or b"")[: arguments.start_byte - node.start_byte].decode("utf-8", "replace")
    return "".join(callee.partition("(")[0].split()), text_of(given[0]).strip("'\"`")


def _declared_name(grammar: Grammar, node: Node) -> str:
    name, parameters = node.child_by_field_name("name"), node.child_by_field_name("parameters")
    declarator = None if name else node.child_by_field_name("declarator")
    while declarator is not None:
        name, parameters = declarator, declarator.child_by_field_name("parameters") or parameters
        is_reference = declarator.type == "reference_declarator"
        declarator = (
            declarator.named_children[-1] if is_reference else declarator.child_by_field_name("declarator")
        )
    text = _squeezed(name)
    if receiver := node.child_by_field_name("receiver") or node.child_by_field_name("object"):
        owner = (
            receiver.named_children[0].child_by_field_name("type") if receiver.named_children else receiver
        )
        text = f"{_squeezed(owner).lstrip('*')}.{text}"
    if grammar.overloads and parameters:
        given = [each for each in parameters.named_children if not is_comment(each)]
        text += f"({', '.join(_squeezed(each.child_by_field_name('type') or each) for each in given)})"
    return text


def _container_name(grammar: Grammar, node: Node) -> str:
    if node.type == "impl_item":
        parts = [_squeezed(node.child_by_field_name(field)) for field in ("type", "trait")]
        return " as ".join(filter(None, parts))
    if node.type in grammar.containers:
        return _squeezed(node.child_by_field_name("name") or node.child_by_field_name("value"))
    if grammar in _SCRIPTS and node.type in _BINDINGS:
        return _squeezed(node.child_by_field_name(_BINDINGS[node.type][0])).strip("'\"")
    return _labelled_block(grammar, node)[1]


def _squeezed(node: Node | None) -> str:
    return "".join(text_of(node).split()) if node else ""
