"""Splitting a shell command line into steps. The hook imports this, so it imports nothing."""

from __future__ import annotations

_JOINERS = ("&&", "||", "|&", ";", "|", "&", "\n", "(", ")")
_REDIRECTS = ("&>>", "&>", "<<<", "<<-", "<<", ">>", ">&", "<&", ">|", ">", "<")
_OPERATORS = (*_REDIRECTS, *_JOINERS)
_WORD_ENDS = frozenset(" \t\r\n;|&()<>")
_PLAIN = frozenset("_-./:=@%+,")


class SimpleCommand:
    """One simple command. A parenthesis is a step of its own, whose only word is that parenthesis."""

    def __init__(self, joiner: str) -> None:
        self.joiner = joiner
        """What joins it to the step before: `&&`, `||`, `|`, `&` or `;`."""
        self.words: list[str] = []
        self.writes: list[str] = []
        """The files that its output goes to."""


def split(command: str) -> list[SimpleCommand]:
    """The steps, with quotes removed and nothing expanded. A trailing `&` leaves an empty last step."""
    steps = [SimpleCommand(";")]
    redirect = ""
    for is_operator, text in _tokens(command):
        step = steps[-1]
        if not is_operator:
            if not redirect:
                step.words.append(text)
            elif ">" in redirect and not (redirect == ">&" and text.isdigit()):
                step.writes.append(text)
            redirect = ""
        elif text in _REDIRECTS:
            redirect = text
        elif text in "()":
            if step.words:
                steps.append(step := SimpleCommand("&&"))
            step.words.append(text)
            if text == "(":
                steps.append(SimpleCommand("&&"))
        elif step.words or step.writes:
            steps.append(SimpleCommand({"\n": ";", "|&": "|"}.get(text, text)))
    return [step for step in steps if step.words or step.writes or step.joiner == "&"]


def quote(word: str) -> str:
    """The word as `split` would read it back."""
    if word and all(char.isalnum() or char in _PLAIN for char in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"


def _tokens(command: str) -> list[tuple[bool, str]]:
    tokens: list[tuple[bool, str]] = []
    here_ends: list[str] = []
    position = 0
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
            tokens.append((True, operator))
            position += len(operator)
            while char == "\n" and here_ends:
                position = _after_here_document(command, position, here_ends.pop(0))
        else:
            word, position = _word(command, position)
            if tokens and tokens[-1] in ((True, "<<"), (True, "<<-")):
                here_ends.append(word)
            is_descriptor = word.isdigit() and command.startswith((">", "<"), position)
            if not is_descriptor:
                tokens.append((False, word))
    return tokens


def _word(command: str, position: int) -> tuple[str, int]:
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
                end = _after_parentheses(command, end)
            pieces.append(command[position:end])
        position = end
    return "".join(pieces), position


def _after_parentheses(command: str, start: int) -> int:
    depth = 0
    for position in range(start, len(command)):
        depth += (command[position] == "(") - (command[position] == ")")
        if not depth:
            return position + 1
    return len(command)


def _after_here_document(command: str, position: int, last_line: str) -> int:
    while position < len(command):
        end = _find(command, "\n", position)
        line, position = command[position:end], end + 1
        if line.strip() == last_line:
            break
    return position


def _find(text: str, char: str, start: int) -> int:
    found = text.find(char, start)
    return len(text) if found < 0 else found


Step = SimpleCommand  # Its name in 0.1.
