"""Code as tokens: a syntax tree without its comments, layout and quote style, or else the lines."""

from __future__ import annotations

import re

from learnboard_tui.ledger.fingerprints import grammars

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

    from learnboard_tui.ledger.fingerprints.grammars import Grammar

# A token is one of these letters and then its text.
SYNTAX, NAME, LITERAL, NESTING = "s", "n", "l", "b"
ASIDE = "a"
"""A whole statement that is no fix by itself: a print, a log line or a docstring."""


_DIRECTIVE_STARTS = tuple(
    "@|type:|noqa|pylint:|pyright:|mypy:|ruff:|flake8:|fmt:|isort:|pragma|nosec|pyre-|ty:|pyrefly:|cython:"
    "|coding|-*-|encoding:|frozen_string_literal|typed:|eslint|global |globals |prettier-|biome-|deno-"
    "|oxlint|tslint|jshint|webpack|istanbul |c8 |v8 |<reference|$flow|__pure__|go:|+build|nolint|lint:"
    "|export |output:|unordered output:|rubocop:|standard:|shellcheck|yamllint|phpcs:|clang-format|cppcheck"
    "|fallthrough|fall through|falls through|nosonar|checkstyle|nosemgrep|noinspection|resharper|swiftlint"
    "|ktlint|stylelint|hadolint|syntax=|safety:|luacheck|yaml-language-server|+goose|+kubebuilder".split("|")
)
# An annotation such as @ts-ignore or @param, or an example that is run as a test.
_DIRECTIVE_PARTS = ("# type:", "# noqa", "# nosec", "# pragma", "nolint", "* @", "```", ">>>", "#include")
_STRINGS = frozenset(
    """string raw_string template_string string_literal raw_string_literal interpreted_string_literal
    verbatim_string_literal interpolated_string_expression encapsed_string char_literal character_literal
    rune_literal heredoc heredoc_body nowdoc regex ansi_c_string double_quote_scalar single_quote_scalar
    block_scalar string_scalar text""".split()
)
_NUMBERS = frozenset(
    """integer float number int_literal float_literal integer_literal real_literal number_literal
    decimal_integer_literal hex_integer_literal decimal_floating_point_literal integer_scalar
    float_scalar simple_symbol""".split()
)
_STATEMENTS = frozenset(
    """expression_statement import_statement echo_statement debugger_statement call command
    redirected_statement""".split()
)
_BARE_STATEMENT_PARENTS = frozenset(
    "program body_statement then else do block_body compound_statement do_group".split()
)
_WHOLE_VALUE_PARENTS = frozenset(
    """assignment augmented_assignment return_statement assignment_expression variable_declarator
    argument_list arguments keyword_argument pair assert_statement""".split()
)
_PYTHON_CONDITIONS = frozenset(("if_statement", "elif_clause", "while_statement"))
_NEEDS_PARENTHESES = frozenset("named_expression yield sequence_expression list_splat as_pattern".split())
_COMMA_MATTERS = frozenset(
    """tuple tuple_pattern subscript expression_list pattern_list tuple_expression tuple_type token_tree
    left_assignment_list block_parameters expression_statement type_parameters""".split()
)
_LOGGERS = ("log", "logger", "logging", "tracing")
_LOG_LEVELS = tuple("debug info warn error trace exception critical severe fine print log".split())
_REUSED_KINDS = ("statement", "declaration", "literal_element", "pair")
_YAML_WORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")

_COMMENT_MARKS = {
    suffix: mark
    for mark, suffixes in {
        "#": ".py .rb .sh .bash .zsh .toml .ini .cfg .conf .properties .ex .exs .pl .r .jl .nix .tf"
        " .pm .t .ps1 .cmake .mk .txt .graphql makefile dockerfile",
        "//": ".js .jsx .ts .tsx .go .rs .java .c .h .cc .cpp .hpp .cs .php .kt .kts .swift .scala"
        " .dart .zig .groovy .gradle .m .proto .sol .scss .jsonc .fs",
        "--": ".sql .lua .hs .elm",
        "/*": ".css",
        "<!--": ".html .htm .xml .csproj",
    }.items()
    for suffix in suffixes.split()
}
_COMMENT_ENDS = {"/*": "*/", "<!--": "-->"}
_EXACT_SUFFIXES = (".csv", ".tsv", ".snap", ".golden", ".out", ".expected", ".patch", ".diff", ".http")
_MULTILINE_STRINGS = ('"""', "'''", "`", "<<", "[[", 'R"', 'r#"', '@"', "<pre", "<textarea", "CDATA")
_PRINTS = tuple("print( println( printf( console. debugprint( nslog( io.inspect( io.puts(".split())
_PRINT_WORDS = ("print ", "println ", "say ", "puts ", "io.puts ", "io.inspect ", "write-host ")
# Every line that only prints has one of these.
_PRINT_HINTS = ("print", "console.", "log", "tracing", "io.inspect", "puts", "say ", "write-host ")


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")


def is_directive(comment: str) -> bool:
    """Whether a tool obeys this comment."""
    lowered = comment.lower()
    body = lowered.lstrip("#/*-;! \t\n")
    return (
        comment.startswith("#!")
        or body.startswith(_DIRECTIVE_STARTS)
        or any(part in lowered for part in _DIRECTIVE_PARTS)
    )


def _is_log_call(opening: str) -> bool:
    """Whether a statement that starts so, in lower case, calls a logger, as `app.logger.info(` does."""
    if "log" not in opening and "tracing" not in opening:
        return False
    before, found, after = opening.partition("getlogger(")
    if found:
        opening = f"{before}logger{after.partition(')')[2]}"
    callee, _, rest = opening.partition("(")[0].partition(" ")
    if "=" in callee or rest.startswith("="):
        return False
    owner, _, method = callee.replace("->", ".").replace("::", ".").rpartition(".")
    return owner.endswith(_LOGGERS) and (
        method.startswith(_LOG_LEVELS) or method in ("d", "e", "i", "v", "w")
    )


class Tokenizer:
    """Turns the syntax nodes of one file into tokens."""

    def __init__(self, grammar: Grammar, source: bytes, like: Tokenizer | None = None) -> None:
        """`like` is that of another version of the file. Statements that the two share are read once."""
        self._known: dict[tuple[str, bytes, int, bool], list[str]] = like._known if like else {}
        self._leaves: dict[tuple[int, bytes], list[str]] = like._leaves if like else {}
        self._grammar = grammar
        self._source = source

    def tokens(self, nodes: list[Node], left_out: frozenset[int] = frozenset()) -> list[str]:
        """`left_out` holds the ids of nodes that are places of their own."""
        found: list[str] = []
        for node in nodes:
            self._add(node, "", found, left_out)
        return found

    def _add(self, node: Node, parent: str, found: list[str], left_out: frozenset[int]) -> None:
        kind = node.type
        if left_out and node.id in left_out:
            return
        if kind.endswith("comment"):
            if is_directive(text := text_of(node)):
                found.append(SYNTAX + " ".join(text.split()))
        elif kind in _STRINGS and node.is_named:
            found.append(self._string(node))
        elif not node.child_count:
            self._add_leaf(node, kind, found)
        elif kind in _STATEMENTS and self._is_aside(node, parent):
            inner: list[str] = []
            self._add_children(node, kind, inner, left_out)
            found.append(ASIDE + "\0".join(inner))
        elif kind == "plain_scalar":
            self._add_children(node, kind, found, left_out)
        elif kind == "parenthesized_expression" and (value := self._whole_value(node, parent)):
            self._add(value, parent, found, left_out)
        else:
            start = len(found)
            found.append(NESTING + kind)
            if self._grammar is grammars.PYTHON and kind == "block" and _is_ragged(node):
                found.append(SYNTAX + "ragged")
            if kind.endswith(_REUSED_KINDS):
                self._add_known_children(node, kind, found, left_out)
            else:
                self._add_children(node, kind, found, left_out)
            if len(found) == start + 1:
                found.pop()
            else:
                found.append(NESTING)

    def _add_leaf(self, node: Node, kind: str, found: list[str]) -> None:
        text = text_of(node)
        if kind == "jsx_text":
            text = " ".join(filter(None, map(str.strip, text.split("\n")))) if "\n" in text else text
        elif kind == "line_continuation" or not text.strip():
            return
        if kind in _NUMBERS or kind == "jsx_text":
            found += [LITERAL + text] if text else []
        elif node.is_named and (
            kind.endswith("identifier") or kind in ("name", "constant", "word", "variable_name")
        ):
            found.append(NAME + text)
        else:
            found.append(SYNTAX + text.strip())

    def _add_known_children(self, node: Node, kind: str, found: list[str], left_out: frozenset[int]) -> None:
        start = node.start_byte
        column = start - self._source.rfind(b"\n", 0, start)
        key = (kind, self._source[start : node.end_byte], column, bool(left_out))
        if key not in self._known:
            inner: list[str] = []
            self._add_children(node, kind, inner, left_out)
            self._known[key] = inner
        found += self._known[key]

    def _add_children(self, node: Node, kind: str, found: list[str], left_out: frozenset[int]) -> None:
        source, optional, leaves = self._source, self._grammar.optional, self._leaves
        children, is_yaml = node.children, self._grammar is grammars.YAML
        position = node.start_byte
        for index, child in enumerate(children):
            start, end = child.byte_range
            # Some grammars leave text out of the tree.
            if start > position and (gap := source[position:start].strip(b" \t\n\\")):
                found.append(SYNTAX + gap.decode("utf-8", "replace"))
            position = end
            if optional and child.type in optional and _is_layout(children, index, kind):
                continue
            if child.child_count or is_yaml or (left_out and child.id in left_out):
                self._add(child, kind, found, left_out)
                continue
            # Most nodes are leaves, and outside YAML a leaf's token depends only on its kind and text.
            key = (child.kind_id, source[start:end])
            if key not in leaves:
                leaves[key] = []
                self._add(child, kind, leaves[key], left_out)
            found += leaves[key]
        if node.end_byte > position and (gap := self._source[position : node.end_byte].strip()):
            found.append(SYNTAX + gap.decode("utf-8", "replace"))

    def _is_aside(self, node: Node, parent: str) -> bool:
        if node.type in ("call", "command") and parent not in _BARE_STATEMENT_PARENTS:
            return False
        if node.type == "redirected_statement" and not text_of(node).endswith(">&2"):
            return False
        start = self._source[node.start_byte : min(node.end_byte, node.start_byte + 80)]
        opening = start.decode("utf-8", "replace").lower().replace(" <<", "<<")
        if opening.startswith(self._grammar.prints) or _is_log_call(opening):
            return True
        is_string = node.child_count == 1 and node.children[0].type == "string"
        return self._grammar is grammars.PYTHON and is_string and ">>>" not in text_of(node)

    def _whole_value(self, node: Node, parent: str) -> Node | None:
        is_condition = self._grammar is grammars.PYTHON and parent in _PYTHON_CONDITIONS
        if not self._grammar.loose_parentheses or not (parent in _WHOLE_VALUE_PARENTS or is_condition):
            return None
        inner = [each for each in node.named_children if not is_comment(each) or is_directive(text_of(each))]
        return inner[0] if len(inner) == 1 and inner[0].type not in _NEEDS_PARENTHESES else None

    def _string(self, node: Node) -> str:
        text = text_of(node)
        if self._grammar is grammars.YAML:
            return _yaml_scalar(node, text)
        body = text.lstrip("rRbBfFuUtT") if self._grammar is grammars.PYTHON else text
        prefix = text[: len(text) - len(body)].lower()
        quote = body[:3] if self._grammar is grammars.PYTHON and body[:3] in ('"""', "'''") else body[:1]
        inner = body[len(quote) : -len(quote)]
        if not self._grammar.quotes or quote[:1] not in ("'", '"', "`") or not body.endswith(quote):
            return LITERAL + text
        if self._grammar.quotes == "plain" or quote == "`":
            is_plain = not any(mark in inner for mark in ("\\", "$", "`", "#{", "#@"))
            return LITERAL + ("\0" + inner if is_plain else text)
        if "r" not in prefix:
            parts = [part.replace("\\'", "'").replace('\\"', '"') for part in inner.split("\\\\")]
            inner = "\\\\".join(parts)
        return f"{LITERAL}{prefix}\0{inner}"


def _is_ragged(block: Node) -> bool:
    """Python refuses a block whose lines are not aligned, though its grammar here does not."""
    starts = [child.start_point for child in block.named_children if not child.is_extra]
    return len(set(dict(reversed(starts)).values())) > 1


def _is_layout(children: list[Node], index: int, parent: str) -> bool:
    """Whether this comma or semicolon could be left out."""
    if children[index].type == ";":
        return parent not in ("for_statement", "for_clause", "c_style_for_statement")
    following = next((child.type for child in children[index + 1 : index + 9] if not is_comment(child)), "")
    if following not in (")", "]", "}") or children[index - 1].type in (",", "(", "["):
        return False
    return parent not in _COMMA_MATTERS or (
        parent == "tuple" and sum(each.type == "," for each in children) > 1
    )


def _yaml_scalar(node: Node, text: str) -> str:
    holder = node.parent
    while holder is not None and holder.type in ("plain_scalar", "flow_node"):
        node, holder = holder, holder.parent
    is_key = holder is not None and holder.child_by_field_name("key") == node
    inner = text[1:-1] if text[:1] in ("'", '"') else text
    # Unquoted, `no` and `1:30` are not text to every reader of YAML.
    is_word = inner[:1].isalpha() and inner.lower() not in _YAML_WORDS
    is_text = is_word if inner == text else "\\" not in inner and "'" not in inner
    if is_key and is_word and is_text:
        return NAME + inner
    return LITERAL + ("\0" + inner if is_text else text)


def significant_lines(suffix: str, text: str) -> list[str]:
    """Each line as a token: the cautious form, for files without a grammar and code that does not parse.

    Indentation, spacing and quotes all count. Only what is surely nothing is left out.
    """
    openers = _MULTILINE_STRINGS[:2] if suffix == ".toml" else _MULTILINE_STRINGS
    if suffix == ".json":
        lines = [line.strip(" \t") for line in text.split("\n") if line.strip(" \t")]
    elif suffix in _EXACT_SUFFIXES or any(mark in text for mark in openers):
        # Any line may be inside a string, where blank lines and comment marks are data.
        lines = text.split("\n") if text else []
    else:
        mark = _COMMENT_MARKS.get(suffix, "\n")
        lines = [
            line if bare[-1] == "\\" or suffix == ".properties" else line.rstrip()
            for line in text.split("\n")
            if (bare := line.strip()) and not (bare.startswith(mark) and _is_plain_comment(bare, mark))
        ]
    lowered = text.lower() + "\n"
    doubtful = {line for hint in _PRINT_HINTS for line in _lines_with(hint, lowered)}
    if not (prints := set(filter(_only_prints, doubtful))):
        return [SYNTAX + line for line in lines]
    plain = map(str.strip, map(str.lower, lines))
    return [(ASIDE if each in prints else SYNTAX) + line for line, each in zip(lines, plain, strict=True)]


def _lines_with(hint: str, text: str) -> list[str]:
    found, position = [], text.find(hint)
    while position >= 0:
        end = text.find("\n", position)
        found.append(text[text.rfind("\n", 0, position) + 1 : end].strip())
        position = text.find(hint, end)
    return found


def _is_plain_comment(line: str, mark: str) -> bool:
    end = _COMMENT_ENDS.get(mark)
    is_whole = end is None or line.partition(end)[1:] == (end, "")
    return is_whole and not is_directive(line)


def _only_prints(line: str) -> bool:
    statement = line.rstrip(";")
    is_call = statement.endswith(")") and (statement.startswith(_PRINTS) or _is_log_call(statement))
    return (is_call or statement.startswith(_PRINT_WORDS)) and ";" not in statement


def line_words(lines: list[str]) -> list[str]:
    """The lines as smaller tokens, so that a variant with other literals or names can be told."""
    pieces = re.compile(r"""("[^"\n]{0,200}"|'[^'\n]{0,200}'|\d[\w.]*)|(\w+)|(\S)""")
    found = []
    for line in lines:
        found.append(NESTING + line[1 : len(line) - len(line[1:].lstrip())])
        for literal, name, other in pieces.findall(line[1:]):
            is_name = name and name.lower() not in ("true", "false")
            found.append(LITERAL + literal if literal else NAME + name if is_name else SYNTAX + name + other)
    return found
