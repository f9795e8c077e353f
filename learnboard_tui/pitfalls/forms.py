"""The forms of a mistake, and the errors that show each. Most output has none, so `re` waits for a hint."""

from __future__ import annotations

PROGRAM, FLAG, SUBCOMMAND, SCRIPT, MODULE = "program", "flag", "subcommand", "script", "module"
SHAPE, READ_ONLY, PATH, VALUE, MANAGED = "shape", "variable", "path", "value", "managed"
# Ways of writing that fail whatever the words are: how to name one, and what to do instead.
SHAPES = {
    "pattern": ("An unquoted pattern such as `--include=*.ext`", "Quote it: `--include='*.ext'`."),
    "query": ("An unquoted `?` in a URL", "Quote the URL."),
    "brackets": ("An unquoted word with brackets, such as `app/[id]`,", "Quote it."),
    "group": ("An unquoted path with parentheses, such as `app/(shop)/a.ts`,", "Quote it."),
    "equals": ("An unquoted `===`, as in `echo ===`,", "Quote it: `echo '==='`."),
    "sed": ("`sed -i` with no suffix", "This sed needs `sed -i ''`."),
}
Error = tuple[str, str, str, str]
"""Its form, the word that it blames, the program that signs it, and its line."""

_EACH_END = 8000
_MOST_LINES = 20
# A program of the project's own may just not be built yet, so only installed ones count.
_INSTALLED = r"(?:\./)?(?P<word>(?:\.?v?env|node_modules|vendor)/(?:\.?bin|Scripts)/[\w.-]+)"
_WORD = r"""['"`‘“]?(?P<word>[^\s'"`‘’“”,]+)"""
_ZSH = r"(?:\(eval\)|zsh)(?::\w+)?(?::\d+)?: "
_SH = r"(?:\S*[/\\])?-?(?:ba|da|k|a)?sh(?:\.exe)?: (?:(?:eval|-c): )?(?:line )?(?:\d+: )?(?:eval: )?"
# What tools put before a complaint: their name, "error:", or both. Quoted source has other things there.
_LEAD = (
    r"(?:(?:\S*/)?(?P<by>[A-Za-z][\w.-]*)(?: [a-z][\w-]*){0,2}: )?"
    r"(?: ?\[?(?:[\w-]+ )?(?:\w*error|fatal|ERR!|ERR_\w+)(?: \w+\d)?[\]:]? +)?"
)
_REFUSED = r"(?:unknown|unrecogni[sz]ed|invalid|illegal|bad|no such|unexpected|unsupported)"
_ENDINGS = ("unknown", "ized", "ised", "invalid", "bad", "such", "unexpected")
# The form, lower-case text of which one must be in the line, and the pattern of the line's start.
_COMPLAINTS = (
    (PROGRAM, ("command not found: ",), _ZSH + r"command not found: (?P<word>\S+)"),
    (PROGRAM, (": command not found", ": not found"), _SH + r"(?P<word>\S+): (?:command )?not found"),
    (PROGRAM, (": command not found",), r"(?:pyenv: |rbenv: )?(?P<word>\S+): command not found"),
    (PROGRAM, ("찾을 수 없",), _SH + r"(?:[^:]*줄[^:]*: )?(?P<word>\S+): 명령어?[을를] 찾을"),
    (PROGRAM, ("is not recognized as",), rf"(?:.{{0,60}}The term )?{_WORD}' is not recognized"),
    (PROGRAM, ("fish: unknown",), rf"fish: Unknown command:? {_WORD}"),
    (PROGRAM, ("was not found; run",), r"(?P<word>Python) was not found"),
    (PROGRAM, ("locate executable",), rf"Volta error: Could not locate executable {_WORD}"),
    (PROGRAM, ("is set for ",), rf"{_LEAD}No version is set for (?:command|shim:) {_WORD}"),
    (PROGRAM, ("failed to run command",), rf"\w+: failed to run command {_WORD}.: No such file"),
    (PROGRAM, ("env: ",), rf"env: {_WORD}.?: No such file"),
    (PROGRAM, (": no such file",), _SH + rf"(?:source: )?{_INSTALLED}: No such file"),
    (PROGRAM, ("or directory: ",), _ZSH + rf"no such file or directory: {_INSTALLED}$"),
    (SCRIPT, ("failed to spawn",), rf"error: Failed to spawn: {_WORD}"),
    (SCRIPT, ("command not found: ",), rf"(?:bundler: )?command not found: {_WORD}"),
    (MANAGED, ("externally-managed",), r"error: externally-managed-environment"),
    (MODULE, (": no module named",), r"\S*python[\w.]*: No module named (?P<word>[\w.]+)"),
    (SCRIPT, ("missing script", "script not found"), rf"{_LEAD}(?:Missing script:|Script not found) {_WORD}"),
    (
        SCRIPT,
        ('" not found', '" does not exist'),
        rf"{_LEAD}(?:Command|Task) {_WORD}\" (?:not found|does not)",
    ),
    (SCRIPT, ("find a script named",), rf"{_LEAD}Couldn't find a script named {_WORD}"),
    (SCRIPT, ("selected packages has",), rf"{_LEAD}None of the selected packages has a {_WORD}"),
    (SCRIPT, ("no rule to make",), rf"g?make: \*\*\* No rule to make target {_WORD}'\."),
    (SCRIPT, ("no task ", "task not found"), rf"{_LEAD}(?:no task|Task not found:) {_WORD}"),
    (SCRIPT, ("not contain recipe",), rf"{_LEAD}Justfile does not contain recipes? {_WORD}"),
    (SCRIPT, ("not found in root project",), rf"Task {_WORD}' not found"),
    (SCRIPT, ("how to build task",), rf"Don't know how to build task {_WORD}"),
    (SUBCOMMAND, ("' is not a ",), rf"{_LEAD}{_WORD}' is not a \w+ command"),
    (SUBCOMMAND, (": unknown command",), r"(?P<by>go)(?: \w+)? (?P<word>\S+): unknown command"),
    (SUBCOMMAND, ("invalid choice: ",), rf"{_LEAD}argument [^\s-]\S*: invalid choice: {_WORD}"),
    (
        SUBCOMMAND,
        ("unknown command", "such command", "invalid command", " subcommand"),
        rf"(?:│ )?{_LEAD}{_REFUSED} (?:sub)?command:? {_WORD}",
    ),
    (FLAG, (" option -- ",), rf"{_LEAD}{_REFUSED} option -- '?(?P<letter>[\w-])"),
    (
        FLAG,
        ("unknown switch", "shorthand flag"),
        rf"{_LEAD}unknown (?:switch|shorthand flag:) .(?P<letter>\w)",
    ),
    (
        FLAG,
        tuple(f"{ending} {noun}" for ending in _ENDINGS for noun in ("option", "flag", "argument")),
        rf"(?:│ )?{_LEAD}{_REFUSED} (?:option|flag|argument)s?:? {_WORD}",
    ),
    (FLAG, ("was replaced by", "was removed"), rf" *Option {_WORD}\" was (?:replaced|removed)"),
    (VALUE, ("unrecognized file type",), rf"{_LEAD}unrecognized file type: {_WORD}"),
    (VALUE, ("invalid choice: ",), rf"{_LEAD}argument -\S+: invalid choice: {_WORD}"),
    (VALUE, ("illegal line count",), rf"{_LEAD}illegal line count -- {_WORD}"),
    (FLAG, ("but not defined: ",), rf"flag provided but not defined: {_WORD}"),
    (FLAG, ("wasn't expected",), rf"{_LEAD}Found argument {_WORD}' which wasn't expected"),
    (
        FLAG,
        ("unknown json field", "unknown compiler"),
        rf"{_LEAD}Unknown (?:JSON field:|compiler option) {_WORD}",
    ),
    (FLAG, (": unknown primary", ": is unknown"), rf"{_LEAD}(?:option )?(?P<word>-\S+): (?:is )?unknown"),
    (FLAG, ("unknown predicate",), rf"{_LEAD}unknown predicate {_WORD}"),
    (FLAG, ("matches parameter name",), rf".{{0,80}}cannot be found that matches parameter name {_WORD}"),
    (SHAPE, ("no matches found: ",), _ZSH + r"no matches found: (?P<word>\S+)"),
    (SHAPE, ("= not found",), _ZSH + r"(?P<word>=\S*) not found"),
    (READ_ONLY, ("read-only variable",), _ZSH + r"read-only variable: (?P<word>\w+)"),
    (
        "sed",
        ("sed: 1: ",),
        r"sed: 1: \".*\": (?:invalid command code|undefined label|extra char|command \w exp)",
    ),
    (
        PATH,
        (": no such file",),
        r"(?P<by>\w+): (?:can't read |cannot open )?'?(?P<word>[^':]+)'?(?: for reading)?: No such file",
    ),
    (
        PATH,
        ("cannot find path",),
        r"(?P<by>[\w-]+) ?: Cannot find path '(?P<word>[^']+)' because it does not",
    ),
)


def errors_in(output: str) -> list[Error]:
    if len(output) > 2 * _EACH_END:
        output = f"{output[:_EACH_END]}\n{output[-_EACH_END:]}"
    lowered, errors = output.lower(), []
    hinted = [(form, hint, start) for form, hints, start in _COMPLAINTS for hint in hints if hint in lowered]
    for form, hint, pattern in hinted:
        import re

        for line in [each for each in output.split("\n") if hint in each.lower()][:_MOST_LINES]:
            line = re.sub(r"\x1b\[[\d;]*m", "", line[:400]).replace("\u2009", " ").rstrip()
            if found := re.match(pattern, line, re.IGNORECASE):
                parts = found.groupdict("")
                word = f"-{parts['letter']}" if "letter" in parts else parts.get("word", "")
                errors.append((form, word, parts.get("by", ""), line))
    return errors


def is_program(name: str) -> bool:
    import re

    return bool(re.fullmatch(_INSTALLED, name)) if "/" in name else name[0].isalpha()
