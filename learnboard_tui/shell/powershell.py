"""Splitting a PowerShell line into the steps that `posix.split` would give for the same work."""

from __future__ import annotations

from learnboard_tui.shell.cmdlets import Cmdlet, cmdlet_named
from learnboard_tui.shell.posix import SimpleCommand
from learnboard_tui.shell.powershell_tokens import Token, Tokenizer, Variable
from learnboard_tui.shell.windows_words import Unknown, add_redirect, path_of, program_words, set_words

_JOINERS = {";": ";", "\n": ";", "&&": "&&", "||": "||", "|": "|", "&": "&"}
_BLOCKS = tuple("if elseif else foreach for while do until switch try catch finally function param".split())
_TESTS_OF_STATUS = {
    **dict.fromkeys(("$?", "$lastexitcode -eq 0", "-not $lastexitcode", "!$lastexitcode"), "&&"),
    **dict.fromkeys(("-not $?", "!$?", "! $?", "$lastexitcode -ne 0", "$lastexitcode"), "||"),
}
# PowerShell's own `$?` is True or False.
_POSIX_NAMES = {"lastexitcode": "?", "?": "succeeded", "env:temp": "TMP", "env:tmp": "TMP"}
_VALUE_STARTS = frozenset("$([{@-!")
_FILE_METHODS = {"writealltext": ">", "writealllines": ">", "writeallbytes": ">", "appendalltext": ">>"}
_DEEPEST_EVALUATION = 3
_LONGEST_CONSTANT = 200_000


def split(command: str) -> list[SimpleCommand]:
    """A PowerShell line's steps. Only variables that the line itself sets to plain text are expanded."""
    script = _Script()
    script.add(Tokenizer(command).tokens(), ";")
    return script.steps


class _Script:
    def __init__(self) -> None:
        self.steps: list[SimpleCommand] = []
        self._constants = {"pwd": ".", "home": "~", "env:userprofile": "~"}
        self._room = _LONGEST_CONSTANT
        self._guards = 0
        """How many conditions and loops lie around the statement at hand."""
        self._evaluations = 0
        self._stops_on_failure = False
        """The last statement ends the line if the one before it failed."""

    def add(self, tokens: list[Token], joiner: str) -> None:
        """Add the statements of a line or a block, of which the first follows `joiner`."""
        statement: list[Token] = []
        for token in [*tokens, Token("", ";")]:
            is_call = token.operator == "&" and (not statement or statement[-1].operator == "=")
            if token.operator not in _JOINERS or is_call:
                statement.append(token)
            elif statement:
                joiner = "&&" if self._stops_on_failure and joiner == ";" else joiner
                self._stops_on_failure = False
                self._add_statement(statement, joiner)
                statement, joiner = [], _JOINERS[token.operator]
            elif token.operator == "|":
                joiner = "|"
        if joiner == "&":
            self.steps.append(SimpleCommand("&"))

    def _add_statement(self, tokens: list[Token], joiner: str) -> None:
        first = tokens[0]
        sign = next((at for at, token in enumerate(tokens[:3]) if token.operator.endswith("=")), 0)
        if first.bare in _BLOCKS and joiner != "|":
            self._add_blocks(tokens, joiner)
        elif sign and first.start[:1] in ("$", "["):
            self._add_assignment(tokens[sign - 1].variable, tokens[sign].operator, tokens[sign + 1 :], joiner)
        elif (first.operator == "&" or first.bare == ".") and tokens[1:]:
            if tokens[1].start[:1] == "{" and not tokens[2:]:
                self._add_groups(tokens, joiner)
            else:
                self._add_command(tokens[1:], joiner)
        elif first.is_quoted or first.start[:1] in _VALUE_STARTS or first.bare.isdigit():
            self._add_expression(tokens, joiner)
        elif first.bare == "exit" and tokens[-1].variable == "lastexitcode" and not self._guards:
            return  # It passes the status on, as the end of the line would.
        elif not first.operator:
            self._add_command(tokens, joiner)

    def _add_blocks(self, tokens: list[Token], joiner: str) -> None:
        if tokens[0].bare == "if" and len(tokens) == 3 and tokens[1].groups and tokens[2].groups:
            test, block = " ".join(map(_source, tokens[1].groups[0])), tokens[2].groups[0]
            opening = next((token.bare for token in block if not token.operator), "")
            if _TESTS_OF_STATUS.get(test) == "||" and opening in ("exit", "throw", "return"):
                self._stops_on_failure = True
                return
            if test in _TESTS_OF_STATUS:
                self._add_groups(tokens[2:], _TESTS_OF_STATUS[test])
                return
        keyword = ""
        for token in tokens:
            keyword = token.bare if token.bare in _BLOCKS else keyword
            for group in token.groups:
                if keyword == "foreach" and token.start[:1] == "(":
                    self._constants.pop(group[0].variable if group else "", None)
                    group = group[2:]
                is_sure = keyword in ("try", "finally") or (keyword == "if" and token.start[:1] == "(")
                guard = 0 if is_sure else 1
                self._guards += guard
                self.add(group, joiner)
                self._guards -= guard
                joiner = ";"

    def _add_assignment(self, name: str, operator: str, value: list[Token], joiner: str) -> None:
        is_text = len(value) == 1 and value[0].is_quoted and operator == "="
        text = self._text(value[0]) if is_text else Unknown("$_")
        if value and not is_text:
            self._add_statement([token for token in value if not token.operator.endswith("=")], joiner)
        else:
            self._add_groups(value, joiner)
        self._constants.pop(name, None)
        if not (isinstance(text, Unknown) or self._guards or joiner == "||"):
            self._constants[name] = text
        if name.startswith("env:"):
            self._append(joiner, ["export", type(text)(f"{name[4:].upper()}={text}")])

    def _add_expression(self, tokens: list[Token], joiner: str) -> None:
        words, redirects = self._without_redirects(tokens)
        method = _FILE_METHODS.get(tokens[0].bare.partition("file]::")[2])
        if len(tokens) == 1 and tokens[0].start[:1] == "(":
            self._add_groups(tokens, joiner)
            return
        if method and words[1:] and words[1].groups:
            given = [values for _, values in self._arguments(words[1].groups[0])] or [[Unknown("$_")]]
            step = self._append(joiner, ["cat"])
            # An argument that is a sum or a call ends the list of plain values.
            path, *rest = given[0]
            add_redirect(step, method, path if rest else "$_")
            if rest and (len(given) == 1 or rest[1:]) and tokens[0].bare.endswith("text"):
                step.here, step.here_expands = str(rest[0]), isinstance(rest[0], Unknown)
        else:
            step = self._append(joiner, ["echo", self._text(words[0]) if len(words) == 1 else Unknown("$_")])
        for operator, target in redirects:
            add_redirect(step, operator, target)
        self._add_groups(words, "|")

    def _add_command(self, tokens: list[Token], joiner: str) -> None:
        words, redirects = self._without_redirects(tokens)
        if not words:
            return
        step = self._step_after_text(joiner)
        name, arguments = self._text(words[0]), self._arguments(words[1:])
        typed = [name, *(_with_commas(values) for _, values in arguments if values != ["--%"])]
        cmdlet = Cmdlet(found, arguments) if (found := cmdlet_named(name)) else None
        if cmdlet:
            cmdlet.fill(step)
            step.typed = [str(path_of(word)) for word in typed]
            step.synonyms = [[str(word) for word in cmdlet.plain]]
            step.synonyms += [step.words] if cmdlet.is_alias_of_posix else []
        else:
            set_words(step, program_words(typed))
        for operator, target in redirects:
            add_redirect(step, operator, target)
        self._keep(step)
        if cmdlet:
            self._add_started(cmdlet, step)
        self._guards += 1
        self._add_groups(words, "|")
        self._guards -= 1

    def _step_after_text(self, joiner: str) -> SimpleCommand:
        """Text that is piped into a command is that command's here-document."""
        last = self.steps[-1] if self.steps else SimpleCommand("")
        if joiner != "|" or last.words[:1] != ["echo"] or len(last.words) != 2 or last.redirects:
            return SimpleCommand(joiner)
        step = SimpleCommand(self.steps.pop().joiner)
        step.here, step.here_expands = last.words[1] + "\n", last.spellings[1].startswith('"')
        return step

    def _add_started(self, cmdlet: Cmdlet, step: SimpleCommand) -> None:
        if cmdlet.name == "start-process" and (program := cmdlet.bound.get("path")):
            arguments = " ".join(cmdlet.bound.get("argumentlist", [])).split()
            step.synonyms.append([str(word) for word in program_words([program[0], *arguments])])
        elif cmdlet.name == "invoke-expression" and self._evaluations < _DEEPEST_EVALUATION:
            self._evaluations += 1
            self.add(Tokenizer(" ".join(cmdlet.bound.get("command", [step.here or ""]))).tokens(), "&&")

    def _add_groups(self, tokens: list[Token], joiner: str) -> None:
        """Add the code in these words' brackets. Within a command, it runs as if in a pipeline with it."""
        for group in (group for token in tokens for group in token.groups):
            start = len(self.steps)
            self.add(group, "&&")
            inner = self.steps[start:]
            if joiner == "|" and all(step.words[:1] == ["echo"] and not step.redirects for step in inner):
                del self.steps[start:]  # Values, such as the arguments of a method.
            elif len(inner) == 1:
                inner[0].joiner = joiner
            elif inner:
                opening, closing = SimpleCommand(joiner), SimpleCommand("&&")
                set_words(opening, ["("])
                set_words(closing, [")"])
                self.steps[start:] = [opening, *inner, closing]

    def _append(self, joiner: str, words: list[str]) -> SimpleCommand:
        step = SimpleCommand(joiner)
        set_words(step, words)
        self._keep(step)
        return step

    def _keep(self, step: SimpleCommand) -> None:
        if self._guards:
            step.words, step.spellings = ["then", *step.words], ["then", *step.spellings]
        self.steps.append(step)

    def _without_redirects(self, tokens: list[Token]) -> tuple[list[Token], list[tuple[str, str]]]:
        words, redirects = [], []
        operator = ""
        for token in tokens:
            if token.operator.endswith((">", "<")):
                operator = token.operator
            elif operator:
                redirects.append((operator, self._text(token)))
                operator = ""
            else:
                words.append(token)
        return words, redirects

    def _arguments(self, tokens: list[Token]) -> list[tuple[bool, list[str]]]:
        """Whether each is a parameter's name, and its values, of which commas make several."""
        arguments: list[tuple[bool, list[str]]] = []
        continues = False
        for token in tokens:
            if token.operator:
                continues = bool(arguments) and (continues or token.operator == ",")
            elif continues:
                arguments[-1][1].append(self._text(token))
                continues = False
            else:
                arguments.append((token.start[:1] == "-" and token.start[1:].isalpha(), [self._text(token)]))
        return arguments

    def _text(self, token: Token) -> str:
        pieces, is_known = [], True
        for piece in token.pieces:
            # `$file.Name` is a property, but in quotes only `$file` counts.
            is_whole = token.is_quoted or "." not in token.pieces[1:2]
            if not isinstance(piece, Variable):
                pieces.append(piece)
            elif is_whole and len(self._constants.get(piece, "")) <= self._room and piece in self._constants:
                pieces.append(self._constants[piece])
                self._room -= len(pieces[-1])
            else:
                pieces.append(f"${_POSIX_NAMES.get(piece, piece)}")
                is_known = False
        return "".join(pieces) if is_known else Unknown("".join(pieces))


def _source(token: Token) -> str:
    return "".join(f"${piece}" if isinstance(piece, Variable) else piece.lower() for piece in token.pieces)


def _with_commas(values: list[str]) -> str:
    text = ",".join(values)
    return Unknown(text) if any(isinstance(value, Unknown) for value in values) else text
