"""Splitting a shell command line into steps. The hook imports this, so it imports nothing."""

from __future__ import annotations

NESTING = {"(": 1, ")": -1}
"""What each parenthesis adds to the depth."""
_JOINERS = ("&&", "||", "|&", ";", "|", "&", "\n", "(", ")")
_REDIRECTS = ("&>>", "&>", "<<<", "<<-", "<<", ">>", ">&", "<&", ">|", ">", "<")
_OPERATORS = (*_REDIRECTS, *_JOINERS)
_WORD_ENDS = frozenset(" \t\r\n;|&()<>")
_PLAIN = frozenset("_-./:=@%+,")
_DEEPEST_SUBSTITUTION = 8


class SimpleCommand:
    """One simple command. A parenthesis is a step of its own, whose only word is that parenthesis."""

    def __init__(self, joiner: str) -> None:
        self.joiner = joiner
        """What joins it to the step before: `&&`, `||`, `|`, `&` or `;`."""
        self.words: list[str] = []
        self.spellings: list[str] = []
        """The same words as they were typed, quotes and all."""
        self.redirects: list[tuple[str, str]] = []
        """Each file that its output goes to, after its operator: `>`, `>>`, `2>` and so on."""
        self.reads: list[str] = []
        """The files that its input comes from."""
        self.here: str | None = None
        """Its here-document or here-string."""
        self.here_expands = False
        """Whether the shell would change that text."""
        self.typed: list[str] = []
        """Of a command that is built into PowerShell or cmd: its own words, where `words` are POSIX ones."""
        self.synonyms: list[list[str]] = []
        """Other words for that same call, by which a rule may name it."""

    @property
    def writes(self) -> list[str]:
        return [target for _, target in self.redirects]

    @property
    def expands(self) -> bool:
        """Whether a word holds a variable or a substitution."""
        return any(mark in outside_quotes(word, "'") for word in self.spellings for mark in "$`")

    @property
    def has_glob(self) -> bool:
        return any(mark in outside_quotes(word) for word in self.spellings for mark in "*?[{~")


class _Token:
    def __init__(self, text: str, spelling: str = "", descriptor: str = "") -> None:
        self.text = text
        self.spelling = spelling
        """Empty for an operator."""
        self.descriptor = descriptor
        """The number before a redirect."""
        self.body = ""
        """Of the here-document that this word ends."""


def split(command: str) -> list[SimpleCommand]:
    """The steps, with quotes removed and nothing expanded. A trailing `&` leaves an empty last step."""
    steps = [SimpleCommand(";")]
    redirect = None
    for token in _tokens(command)[0]:
        step, text = steps[-1], token.text
        if token.spelling:
            if redirect:
                _add_redirect(step, redirect, token)
            else:
                step.words.append(text)
                step.spellings.append(token.spelling)
            redirect = None
        elif text in _REDIRECTS:
            redirect = token
        elif text in "()":
            redirect = None  # `<(...)` holds a command, and names no file.
            if step.words:
                steps.append(step := SimpleCommand("&&"))
            step.words.append(text)
            step.spellings.append(text)
            if text == "(":
                steps.append(SimpleCommand("&&"))
        elif step.words or step.redirects:
            steps.append(SimpleCommand({"\n": ";", "|&": "|"}.get(text, text)))
    return [step for step in steps if step.words or step.redirects or step.joiner == "&"]


def outside_quotes(spelling: str, quotes: str = "'\"") -> str:
    """The characters of a typed word that neither a backslash nor these kinds of quote protect."""
    kept, open_quote, is_escaped = [], "", False
    for char in spelling:
        if is_escaped:
            is_escaped = False
        elif char == "\\" and open_quote != "'":
            is_escaped = True
        elif char in "'\"" and open_quote in ("", char):
            open_quote = "" if open_quote else char
        elif not open_quote or open_quote not in quotes:
            kept.append(char)
    return "".join(kept)


def substitutions(text: str, *, has_quotes: bool = True) -> list[str]:
    """The command lines in the `$(...)` and backticks of a typed word, or of a here-document."""
    found = []
    position, in_quotes = 0, not has_quotes
    while position < len(text):
        char, end = text[position], position + 1
        if char == "\\":
            end += 1
        elif char == '"' and has_quotes:
            in_quotes = not in_quotes
        elif char == "'" and not in_quotes:
            end = _find(text, "'", end) + 1
        elif char == "`":
            end = _find(text, "`", end) + 1
            found.append(text[position + 1 : end - 1])
        elif text.startswith("$(", position) and not text.startswith("$((", position):
            end = _after_substitution(text, end, 0)
            found.append(text[position + 2 : end].removesuffix(")"))
        position = end
    return found


def quote(word: str) -> str:
    """The word as `split` would read it back."""
    if word and all(char.isalnum() or char in _PLAIN for char in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"


def _add_redirect(step: SimpleCommand, redirect: _Token, target: _Token) -> None:
    operator = redirect.text
    if operator == "<<<":
        step.here, step.here_expands = target.text + "\n", "$" in target.text or "`" in target.text
    elif operator.startswith("<<"):
        lines = target.body.split("\n")
        step.here = "\n".join([line.lstrip("\t") for line in lines]) if operator == "<<-" else target.body
        step.here_expands = target.spelling == target.text and any(mark in target.body for mark in "$`\\")
    elif operator == "<":
        step.reads.append(target.text)
    elif ">" in operator and not (operator == ">&" and target.text.isdigit()):
        step.redirects.append((redirect.descriptor.removeprefix("1") + operator, target.text))


def _tokens(command: str, position: int = 0, depth: int = 0) -> tuple[list[_Token], int]:
    """The tokens, and where they end: inside `depth` substitutions, after the closing parenthesis."""
    tokens: list[_Token] = []
    here_ends: list[_Token] = []
    descriptor, parentheses = "", 0
    while position < len(command):
        char = command[position]
        if char in " \t\r":
            position += 1
        elif command.startswith("\\\n", position):
            position += 2
        elif char == "#":
            position = _find(command, "\n", position)
        elif char in _WORD_ENDS:
            operator = next(each for each in _OPERATORS if command.startswith(each, position))
            tokens.append(_Token(operator, descriptor=descriptor))
            position, descriptor = position + len(operator), ""
            parentheses += NESTING.get(char, 0)
            if depth and not parentheses:
                break
            while char == "\n" and here_ends:
                position = _read_here_document(command, position, here_ends.pop(0))
        else:
            start = position
            word, position = _word(command, position, depth)
            token = _Token(word, command[start:position])
            if tokens and not tokens[-1].spelling and tokens[-1].text in ("<<", "<<-"):
                here_ends.append(token)
            if word.isdigit() and command.startswith((">", "<"), position):
                descriptor = word
            else:
                tokens.append(token)
    return tokens, position


def _word(command: str, position: int, depth: int) -> tuple[str, int]:
    pieces = []
    in_quotes = False
    while position < len(command) and (in_quotes or command[position] not in _WORD_ENDS):
        char, end = command[position], position + 1
        if char == '"':
            in_quotes = not in_quotes
        elif char == "'" and not in_quotes:
            end = _find(command, "'", end) + 1
            pieces.append(command[position + 1 : end - 1])
        elif char == "\\" and (not in_quotes or command.startswith(('"', "\\", "$", "`", "\n"), end)):
            end += 1
            pieces.append(command[position + 1 : end].strip("\n"))
        else:
            if char == "`":
                end = _find(command, "`", end) + 1
            elif command.startswith("$(", position):
                end = _after_substitution(command, end, depth)
            pieces.append(command[position:end])
        position = end
    return "".join(pieces), position


def _after_substitution(command: str, start: int, depth: int) -> int:
    """Where a `$(...)` ends. A parenthesis in quotes or in a here-document closes nothing."""
    if depth >= _DEEPEST_SUBSTITUTION or command.startswith("((", start):
        return _after_parentheses(command, start)
    return _tokens(command, start, depth + 1)[1]


def _after_parentheses(command: str, start: int) -> int:
    depth = 0
    for position in range(start, len(command)):
        depth += NESTING.get(command[position], 0)
        if not depth:
            return position + 1
    return len(command)


def _read_here_document(command: str, start: int, last_line: _Token) -> int:
    position = start
    while position < len(command):
        end = _find(command, "\n", position)
        if command[position:end].strip() == last_line.text:
            last_line.body = command[start:position]
            return end + 1
        position = end + 1
    last_line.body = command[start:]
    return position


def _find(text: str, char: str, start: int) -> int:
    found = text.find(char, start)
    return len(text) if found < 0 else found
