"""The cautious form, for files without a grammar and code that does not parse.

Indentation, spacing and quotes all count. Only what is surely nothing is left out.
"""

from __future__ import annotations

import re

from learnboard_tui.ledger.fingerprints.tokens import (
    ASIDE,
    LITERAL,
    NAME,
    NESTING,
    SYNTAX,
    is_directive,
    is_log_call,
)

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
_PRINTS = (
    "print(",
    "println(",
    "printf(",
    "console.",
    "debugprint(",
    "nslog(",
    "io.inspect(",
    "io.puts(",
)
_PRINT_WORDS = ("print ", "println ", "say ", "puts ", "io.puts ", "io.inspect ", "write-host ")
# Every line that only prints has one of these.
_PRINT_HINTS = ("print", "console.", "log", "tracing", "io.inspect", "puts", "say ", "write-host ")


def significant_lines(suffix: str, text: str) -> list[str]:
    """Each line as a token."""
    openers = _MULTILINE_STRINGS[:2] if suffix == ".toml" else _MULTILINE_STRINGS
    if suffix == ".json":
        lines = [line.strip(" \t") for line in text.split("\n") if line.strip(" \t")]
    elif suffix in _EXACT_SUFFIXES or any(mark in text for mark in openers):
        # Any line may be inside a string, where blank lines and comment marks are data.
        lines = text.split("\n") if text else []
    else:
        mark = _COMMENT_MARKS.get(suffix, "\n")
        lines = [
            line if line.rstrip().endswith("\\") or suffix == ".properties" else line.rstrip()
            for line in text.split("\n")
            if line.strip() and not _is_plain_comment(line.strip(), mark)
        ]
    lowered = text.lower()
    hints = [hint for hint in _PRINT_HINTS if hint in lowered]
    doubtful = {line for hint in hints for line in _lines_with(hint, lowered)}
    if not (prints := set(filter(_only_prints, doubtful))):
        return [SYNTAX + line for line in lines]
    plain = map(str.strip, map(str.lower, lines))
    return [(ASIDE if each in prints else SYNTAX) + line for line, each in zip(lines, plain, strict=True)]


def _lines_with(hint: str, text: str) -> list[str]:
    found, position = [], text.find(hint)
    while position >= 0:
        end = text.find("\n", position) % (len(text) + 1)
        found.append(text[text.rfind("\n", 0, position) + 1 : end].strip())
        position = text.find(hint, end)
    return found


def _is_plain_comment(line: str, mark: str) -> bool:
    end = _COMMENT_ENDS.get(mark)
    is_whole = end is None or line.partition(end)[1:] == (end, "")
    return line.startswith(mark) and is_whole and not is_directive(line)


def _only_prints(line: str) -> bool:
    statement = line.strip().rstrip(";").lower()
    is_call = statement.endswith(")") and (statement.startswith(_PRINTS) or is_log_call(statement))
    return (is_call or statement.startswith(_PRINT_WORDS)) and ";" not in statement


def words(lines: list[str]) -> list[str]:
    """The lines as smaller tokens, so that a variant with other literals or names can be told."""
    pieces = re.compile(r"""("[^"\n]{0,200}"|'[^'\n]{0,200}'|\d[\w.]*)|(\w+)|(\S)""")
    found = []
    for line in lines:
        found.append(NESTING + line[1 : len(line) - len(line[1:].lstrip())])
        for literal, name, other in pieces.findall(line[1:]):
            is_name = name and name.lower() not in ("true", "false")
            found.append(LITERAL + literal if literal else NAME + name if is_name else SYNTAX + name + other)
    return found
