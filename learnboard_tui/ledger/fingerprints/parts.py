"""A file as the parts that can refer to each other by name: its functions and its top-level statements."""

from __future__ import annotations

import re

from learnboard_tui.basics.codec import digest
from learnboard_tui.ledger.fingerprints.places import FLAWS, Code, bare_name, owner_of
from learnboard_tui.ledger.fingerprints.tokens import ASIDE, LITERAL, NAME, NESTING
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.ledger.storage.events import REST

IMPORT = "(import)"
"""The name of a top-level statement that imports. That of any other is `REST`."""

# Tokens would take too long in a larger file, so there a function's comments count as well.
_MAX_TOKENIZED_CHARS = 12_000
_IMPORT_KINDS = ("import", "use_declaration", "include", "using_directive", "package_", "mod_item")
_CALLED_BY_NO_NAME = ("init", "main", "default", "TestMain", "setup", "teardown")
_DOCSTRING = ASIDE + LITERAL

_TEST_MARKS = ("#[test]", "::test]", "#[rstest]", "@Test", "[Fact]", "[Test]", "[Theory]")


class Part:
    """One function, or one top-level statement without its functions."""

    def __init__(self, code: Code, name: str, tokens: list[str] | None = None) -> None:
        self.name = name
        self._code, self._tokens = code, tokens
        self.is_function = tokens is None
        self.text = (
            code.source(name)
            if tokens is None
            else " ".join(t[1:] for t in tokens if t[0] in (NAME, LITERAL))
        )

    @property
    def words(self) -> set[str]:
        """Those that it mentions, which its own name in its head is not."""
        words = re.findall(r"\w+", self.text)
        if self.is_function and bare_name(self.name) in words:
            words.remove(bare_name(self.name))
        return set(words)

    @property
    def fingerprint(self) -> str:
        is_large = len(self._code.text or "") > _MAX_TOKENIZED_CHARS
        return self._by_text() if self.is_function and is_large else self._by_tokens()

    def is_among(self, fingerprints: set[str]) -> bool:
        """Whether it is unchanged, whichever way they were made."""
        return self._by_text() in fingerprints or self._by_tokens() in fingerprints

    @property
    def known_as(self) -> set[str]:
        """The names under which other code may reach it."""
        if self.is_function:
            # A method may be called through an interface or an operator, so its class stands for it too.
            return set(re.findall(r"\w+", f"{bare_name(self.name)} {owner_of(self.name).rpartition('.')[2]}"))
        # A class has one name. Another statement may set two, or a member of something.
        count = 1 if self._tokens and self._tokens[0].startswith(NESTING + "class_") else 2
        return self.words if self.name == IMPORT else set(re.findall(r"\w+", self.text)[:count])

    @property
    def runs_unnamed(self) -> bool:
        """Whether loading its file may be enough to run it, as with a route, a fixture or a constant."""
        if not self.is_function:
            return self.name != IMPORT
        head = self.text.lstrip()
        is_callback = bare_name(self.name) + "(" not in head[:400] and "(" in self.name
        is_marked = head.startswith(("@", "#[", "[", "export default")) or "exports." in self.name
        return is_marked or is_callback or bare_name(self.name) in _CALLED_BY_NO_NAME

    def aliases_of(self, names: set[str]) -> set[str]:
        """What an import calls these names."""
        typed = " ".join(token[1:] for token in self._tokens or () if token[0] != NESTING)
        return {alias for name, alias in re.findall(r"(\w+) (?:as|:) (\w+)", typed) if name in names}

    def _by_text(self) -> str:
        return digest(self.name, self.text, size=4) if self.is_function else ""

    def _by_tokens(self) -> str:
        tokens = self._code.place(self.name).all_tokens if self._tokens is None else self._tokens
        return digest(self.name, *[token for token in tokens if not token.startswith(_DOCSTRING)], size=4)


def parts_of(code: Code) -> list[Part] | None:
    """The file's functions and statements; None if it is huge, or has no grammar for functions."""
    if not code.has_functions or not code.knows(FLAWS):
        return None
    statements = [Part(code, _name_of(tokens), tokens) for tokens in code.statements()]
    return [*statements, *(Part(code, name) for name in code.function_names)]


def _name_of(tokens: list[str]) -> str:
    is_import = any(kind in tokens[0] for kind in _IMPORT_KINDS) or NAME + "require" in tokens
    is_reexport = tokens[0] == NESTING + "export_statement" and "sfrom" in tokens
    return IMPORT if is_import or is_reexport else REST


def is_test_case(file: str, place: str, source: str) -> bool:
    name = bare_name(place)
    if is_block(place):
        return bool(re.match(r"(?:.*\.)?(?:it|test|specify)(?:\.\w+)?\(", place))
    is_named_so = name.lower().startswith("test") and name != "TestMain"
    is_among_tests = tracked_files.is_test(file) or name.startswith("test_")
    return (is_named_so and is_among_tests) or any(mark in source[:200] for mark in _TEST_MARKS)


def is_block(place: str) -> bool:
    """Whether the place is a test's block, such as `it("adds", ...)`, which has a label and no name."""
    return "(" in place and bool(
        re.match(r"[^(]*\b(?:it|test|specify|each|only|skip|before\w*|after\w*)\(", place)
    )
