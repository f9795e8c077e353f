"""The cautious form, for files without a grammar and code that does not parse.

Indentation, spacing and quotes all count. Only what is surely nothing is left out.
"""

from __future__ import annotations

from learnboard_tui.ledger.fingerprints.grammars import LOGGERS
from learnboard_tui.ledger.fingerprints.tokens import ASIDE, LITERAL, NAME, NESTING, SYNTAX, is_directive

_COMMENT_MARKS = {
    suffix: mark
    for mark, suffixes in {
        "#": ".py .rb .sh .bash .zsh .toml .ini .cfg .conf .properties .ex .exs .pl .r .jl .nix .tf"
        " .ps1 .cmake .mk makefile dockerfile",
        "//": ".js .jsx .ts .tsx .go .rs .java .c .h .cc .cpp .hpp .cs .php .kt .kts .swift .scala"
        " .dart .zig .groovy .gradle .m .proto .sol .scss .jsonc .fs",
        "--": ".sql .lua .hs .elm",
    }.items()
    for suffix in suffixes.split()
}
_EXACT_SUFFIXES = (".csv", ".tsv", ".snap", ".golden", ".out", ".expected", ".patch", ".diff", ".http")
_MULTILINE_STRINGS = ('"""', "'''", "`", "<<", "[[", 'R"', 'r#"', '@"')
_PRINTS = (
    "print(",
    "println(",
    "printf(",
    "console.",
    "debugprint(",
    "nslog(",
    "io.inspect(",
    "io.puts(",
    *LOGGERS,
)


def significant_lines(suffix: str, text: str) -> list[str]:
    """Each line as a token."""
    if suffix in _EXACT_SUFFIXES or any(mark in text for mark in _MULTILINE_STRINGS):
        # Any line may be inside a string, where blank lines and comment marks are data.
        lines = text.split("\n") if text else []
    else:
        mark = _COMMENT_MARKS.get(suffix, "\n")
        lines = [
            line if line.rstrip().endswith("\\") or suffix == ".properties" else line.rstrip()
            for line in text.split("\n")
            if line.strip() and (not line.lstrip().startswith(mark) or is_directive(line.strip()))
        ]
    return [(ASIDE if _only_prints(line) else SYNTAX) + line for line in lines]


def _only_prints(line: str) -> bool:
    statement = line.strip().rstrip(";")
    return statement.endswith(")") and statement.lower().startswith(_PRINTS) and ";" not in statement


def words(lines: list[str]) -> list[str]:
    """The lines as smaller tokens, so that a variant with other literals or names can be told."""
    import re

    pieces = re.compile(r"""("[^"\n]{0,200}"|'[^'\n]{0,200}'|\d[\w.]*)|(\w+)|(\S)""")
    found = []
    for line in lines:
        found.append(NESTING + line[1 : len(line) - len(line[1:].lstrip())])
        for literal, name, other in pieces.findall(line[1:]):
            is_name = name and name.lower() not in ("true", "false")
            found.append(LITERAL + literal if literal else NAME + name if is_name else SYNTAX + name + other)
    return found
