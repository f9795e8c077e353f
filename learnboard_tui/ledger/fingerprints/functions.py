"""Finding a file's functions and their qualified names.

A function nested in another is part of it. Definitions that share a name, such as a getter and its
setter, are one place.
"""

from __future__ import annotations

from learnboard_tui.ledger.fingerprints import grammars
from learnboard_tui.ledger.fingerprints.tokens import is_comment, is_directive, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

    from learnboard_tui.ledger.fingerprints.grammars import Grammar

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


def find_functions(grammar: Grammar, root: Node) -> dict[str, list[Node]]:
    """For each qualified name, its nodes: the definition, and the attributes that stand before it."""
    found: dict[str, list[Node]] = {}
    if grammar.functions:
        _search(grammar, root, "", found)
    return found


def _search(grammar: Grammar, node: Node, scope: str, found: dict[str, list[Node]]) -> None:
    leading: list[Node] = []
    for child in node.named_children:
        if is_comment(child):
            leading += [child] if is_directive(text_of(child)) and child.start_byte else []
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
    if node.type != (
        "call" if grammar is grammars.RUBY else "call_expression" if grammar in _SCRIPTS else ""
    ):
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
