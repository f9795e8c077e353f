"""PowerShell's words and operators. What stands in brackets belongs to the word that holds the brackets."""

from __future__ import annotations

_OPERATORS = ("&&", "||", ">>", ">", "|", "&", ";", "\n", ",", "<")
_WORD_ENDS = frozenset(" \t\r\n;|&<>,(){}")
_CLOSING = {"(": ")", "{": "}"}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": "\0", "e": "\x1b", "a": "\a", "b": "\b"}
_DEEPEST = 24


class Variable(str):
    """A piece of a word that is known only when the line runs. Its text is the name in lower case."""


class Token:
    """A word, or else an operator."""

    def __init__(self, start: str, operator: str = "") -> None:
        self.start = start
        """The first two characters as typed."""
        self.operator = operator
        """A redirect's has its stream before it: `2>`."""
        self.pieces: list[str] = []
        self.groups: list[list[Token]] = []
        """The code in its brackets."""

    @property
    def is_quoted(self) -> bool:
        return self.start.removeprefix("@")[:1] in ("'", '"')

    @property
    def bare(self) -> str:
        """The word in lower case, if it is a plain one such as a keyword; else ""."""
        is_plain = not self.is_quoted and not any(isinstance(piece, Variable) for piece in self.pieces)
        return "".join(self.pieces).lower() if is_plain else ""

    @property
    def variable(self) -> str:
        """The name, if the word is just one variable."""
        is_one = len(self.pieces) == 1 and isinstance(self.pieces[0], Variable) and not self.is_quoted
        return self.pieces[0] if is_one and not self.groups else ""


class Tokenizer:
    """Reads any text to its end: an open quote or bracket closes there."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0

    def tokens(self, closing: str = "", depth: int = 0) -> list[Token]:
        text = self._text
        tokens: list[Token] = []
        while self._at < len(text):
            at, char = self._at, text[self._at]
            if char in " \t\r)}":
                self._at += 1
                if char == closing:
                    break
            elif text.startswith(("`\n", "`\r\n"), at):
                self._skip_past("\n")
            elif text.startswith("<#", at):
                self._skip_past("#>")
            elif char == "#":
                self._skip_past("\n")
                tokens.append(Token("", "\n"))
            elif operator := self._operator(tokens):
                tokens += [] if ">&" in operator else [Token("", operator)]
            else:
                tokens.append(self._word(depth))
        return tokens

    def _operator(self, before: list[Token]) -> str:
        text, at = self._text, self._at
        stream = text[at] if text[at] in "123456*" and text.startswith(">", at + 1) else ""
        candidates = [">&1", ">&2", *_OPERATORS]
        if before and before[-1].start[:1] in ("$", "["):
            candidates += ["=", "+=", "-="]
        found = next((each for each in candidates if text.startswith(each, at + len(stream))), "")
        self._at += len(stream + found)
        return stream + found

    def _word(self, depth: int) -> Token:
        text, start = self._text, self._at
        word = Token(text[start : start + 2])
        if word.start in ("@'", '@"') and text[start + 2 : start + 80].lstrip(" \t\r")[:1] == "\n":
            self._here_string(word, depth)
            return word
        if text[start] in "({" or word.start in ("@(", "@{"):
            if text[start] == "@":
                self._at += 1
            self._group(word, depth)
            if not text.startswith(".", self._at):
                return word
        while self._at < len(text) and (char := text[self._at]) not in _WORD_ENDS:
            if word.variable and text.startswith(("=", "+=", "-="), self._at):
                break
            self._at += 1
            if char == "'":
                self._literal(word)
            elif char == '"':
                self._expandable(word, '"', depth)
            else:
                self._character(word, char, depth)
        return word

    def _here_string(self, word: Token, depth: int) -> None:
        self._skip_past("\n")
        self._at -= 1
        body = self._skip_past(f"\n{word.start[1]}@")[1:].removesuffix("\r")
        if word.start == "@'":
            word.pieces.append(body)
        else:
            Tokenizer(body)._expandable(word, "", depth + 1)

    def _literal(self, word: Token) -> None:
        word.pieces.append(self._skip_past("'"))
        while self._text.startswith("'", self._at):
            self._at += 1
            word.pieces.append("'" + self._skip_past("'"))

    def _expandable(self, word: Token, closing: str, depth: int) -> None:
        while self._at < len(self._text):
            char = self._text[self._at]
            self._at += 1
            if char == closing and not self._text.startswith(closing, self._at):
                return
            if char == closing:
                self._at += 1
            self._character(word, char, depth)

    def _character(self, word: Token, char: str, depth: int) -> None:
        text, at = self._text, self._at
        following = text[at : at + 1]
        if char == "`":
            word.pieces.append(_ESCAPES.get(following, following))
            self._at += 1
        elif char == "$" and following == "(":
            self._group(word, depth)
        elif char == "$" and following == "{":
            word.pieces.append(Variable(self._skip_past("}")[1:].lower()))
        elif char == "$" and (following.isalnum() or following in ("_", "?")):
            self._at += 1
            while following != "?" and self._is_in_name():
                self._at += 1
            word.pieces.append(Variable(text[at : self._at].lower()))
        else:
            word.pieces.append(char)

    def _is_in_name(self) -> bool:
        ahead = self._text[self._at : self._at + 2]
        return ahead.removeprefix(":")[:1].replace("_", "a").isalnum()

    def _group(self, word: Token, depth: int) -> None:
        closing = _CLOSING[self._text[self._at]]
        self._at += 1
        word.pieces.append(Variable("_"))
        if depth < _DEEPEST:
            inner = self.tokens(closing, depth + 1)
            # A hash table holds keys and values, and no commands.
            word.groups += [] if word.start == "@{" else [inner]

    def _skip_past(self, end: str) -> str:
        """Move past a mark, and return what lay before it."""
        start, found = self._at, self._text.find(end, self._at)
        found = len(self._text) if found < 0 else found
        self._at = found + len(end)
        return self._text[start:found]
