"""Reading a trigger out of a lesson's own words, in English and Korean. In doubt there is none."""

from __future__ import annotations

import re
from collections.abc import Iterator

from learnboard_tui.errors import LearnboardError
from learnboard_tui.rules.model import ANY_TESTS, Trigger
from learnboard_tui.rules.patterns import CommandPattern
from learnboard_tui.rules.scope import CODE, has_condition, is_struck_out, stands_alone
from learnboard_tui.rules.validation import require_usable
from learnboard_tui.shell.calls import Calls

_MAX_TEXT = 2000
# Programs whose name is no ordinary word, so that they count without backticks.
_PLAIN_PROGRAMS = re.compile(
    "pip3?|pipx|pipenv|poetry|conda|uv|npm|npx|pnpm|yarn|bunx?|deno|git|gh|sudo|docker(?:-compose)?|podman|kubectl"
    "|terraform|cargo|pytest|jest|vitest|mypy|ruff|flake8|pylint|eslint|prettier|biome|tsc|gofmt|golangci-lint"
    "|mvn|gradlew?|curl|wget|grep|rg|sed|awk|rm|brew|apt(?:-get)?|alembic|prisma|psql|pkill|killall|chmod|ts-node"
)
_OTHER_PROGRAMS = re.compile(
    r"make|go|node|python3?|just|mise|task|black|isort|find|cat|kill|helm|bundle|rails|rake|composer|php|dotnet|swift"
    r"|flutter|mix|tox|nox|aws|gcloud|vite|webpack|rsync|scp|\./[\w./-]+|[\w./-]+\.sh"
)
_SUBCOMMANDS = (
    "install|uninstall|add|push|pull|commit|rebase|reset|stash|clean|merge|checkout|test|build|publish|update"
    "|upgrade|apply|destroy|delete|compose|ci|fmt|check"
)
_THING = (
    rf"(?:{CODE}|(?<![\w./`-])(?:{_PLAIN_PROGRAMS.pattern})(?: (?:{_SUBCOMMANDS}))?(?: --?[a-z][a-z-]*)*"
    r"(?![./_-]?[a-z0-9]))"
)
_THINGS = rf"(?P<things>{_THING}(?:(?:, or |, | or | nor | ?/ ?|이?나 |[와과] ){_THING}){{0,5}})"
_PLACE = rf"(?:{CODE}|(?<![\w./*-])[a-z0-9_.*-]{{1,60}}[/.][a-z0-9_./*-]{{0,80}}(?<!\.))"
_PLACES = rf"(?P<things>{_PLACE}(?:(?:, or |, | or | and |이?나 |[와과] ){_PLACE}){{0,5}})"
_DO_NOT = (
    r"(?:^|(?<=[,:(—–-] )|(?<=[(—–])|\b(?:please|you|we|and|but|so|agents?) )"
    r"(?:never|do not|don'?t|must not|must never|should not|should never)(?: ever)?"
)
# What may follow a ban that holds everywhere. Anything else narrows it in a way that no pattern can.
_END = (
    r"(?= ?(?:directly|here|again|anymore|yourself|manually|by hand|at all|commands?|folder|directory|files?"
    r"|(?:in|for) this (?:repo\w*|project|codebase))?(?: directly| by hand| manually)?"
    r" ?(?:$|[.,;:!()—–]|- |because|since|as |use ))"
)
_KO_NOT = r"(?:지 ?(?:마|말|않는다|않습니다|않기)|면 안 ?[되돼됩된]| ?금지)"
_KO_FILLER = r"(?:[은는을를도] ?| )?(?:(?:절대로?|직접|여기서는?|수동으로|명령어?[은는을를]?) )*"

_BANS = (
    rf"{_DO_NOT} (?:use|run|call|invoke|execute) (?:the |bare |plain |raw )?{_THINGS}{_END}",
    rf"(?:{_DO_NOT}|^avoid(?: using| running)?|^stop (?:using|running)|^no) {_THINGS}{_END}",
    rf"{_THINGS}{_KO_FILLER}(?:쓰|사용하?|실행하?|돌리|하)?{_KO_NOT}",
)
_SWAPS = (
    rf"\b(?:use|run|prefer) (?:only )?(?P<good>{_THING})(?P<between>(?: \w+){{0,4}}?)"
    rf"(?:,? (?:and )?not| \(not|,? never| instead of| rather than| over| [—–-] not) {_THINGS}{_END}",
    rf"{_THINGS} ?(?:말고|대신에?|[이가] 아니라) (?P<good>{_THING})",
)
_PROTECTED = (
    rf"{_DO_NOT} (?:manually |directly |hand-)?(?:edit|modify|touch|change)(?: or \w+)? "
    rf"(?:(?:any |the )?(?:generated )?(?:files?|anything|code) (?:in|under|inside) )?(?:the )?"
    rf"{_PLACES}{_END}",
    rf"^{_PLACES} (?:is|are) (?:auto-?)?generated\b[^`]{{0,60}}?(?:never|do not|don't) (?:edit|modify)"
    rf"(?: it| them)?{_END}",
    rf"{_PLACES}(?: ?(?:폴더|디렉[터토]리|파일|아래|안의?))*{_KO_FILLER}"
    rf"(?:수정하?|편집하?|변경하?|건드리|고치|손대){_KO_NOT}",
)
_CHECK = rf"(?P<check>{_THING}|(?:the |all (?:the )?)?tests|테스트)"
_WAITS = (
    rf"(?:^|ensure |make sure )(?:that )?{_CHECK} (?:must )?pass(?:es)? before (?P<act>commit|push)",
    rf"(?:^run|always run|must run|must pass) {_CHECK}(?: locally)? before"
    r" (?:you |every |each |any )?(?P<act>commit|push)",
    rf"^before (?:you |every |each |any )?(?P<act>commit|push)\w*[,:]? (?:always )?run:? {_CHECK}{_END}",
    rf"(?P<act>커밋|푸시|commit|push) ?(?:하기 )?전에?는? "
    rf"(?:(?:항상|반드시|꼭) )?{_CHECK}.{{0,12}}?(?:실행|돌[려리린]|통과)",
)
_IDIOMS = (
    (rf"{_DO_NOT} force[- ]push{_END}|(?:강제|포스) ?푸시{_KO_FILLER}하?{_KO_NOT}", "git push --force"),
    (rf"{_DO_NOT} (?:use |pass |commit with )`?--no-verify`?{_END}", "git --no-verify"),
)


def triggers_in(text: str) -> list[Trigger]:
    """The triggers that the text spells out."""
    text = re.sub(r"\*\*(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)(?!/)", "", text[:_MAX_TEXT].replace("’", "'"))
    # Words in quotation marks are an example, and not the writer's own instruction.
    text = re.sub(rf'({CODE})|"[^"\n]* [^"\n]*"', lambda quoted: quoted[1] or '""', text)
    if is_struck_out(text):
        return []
    sentences = re.split(r"(?<=[^\W\d][.!;]|[`)][.!;])(?<!generated.)\s+|\n", text)
    # A condition may come a sentence later: "Never use npm. Except in the old app."
    has_bans = not any(map(has_condition, sentences))
    found: list[Trigger] = []
    for sentence in sentences:
        sentence = re.sub(r"^[^\w`./]*(?:\d+[.)] )?", "", sentence).strip()
        if sentence.endswith("?") or has_condition(sentence):
            continue
        if has_bans:
            found += [*_commands(sentence, text), *_paths(sentence)]
        found += _waits(sentence)
    return [trigger for trigger in dict.fromkeys(found) if _is_usable(trigger)]


def swaps_in(text: str) -> list[Trigger]:
    """The triggers for Y in "use X, not Y", which is the most concrete kind of wording."""
    banned = {name for found in _all(_SWAPS, text[:_MAX_TEXT]) for name in _named(found, _THING)}
    return [trigger for trigger in triggers_in(text) if trigger.command in map(_command, banned)]


def _all(patterns: tuple[str, ...], sentence: str) -> Iterator[re.Match[str]]:
    for pattern in patterns:
        yield from re.finditer(pattern, sentence, re.IGNORECASE)


def _general(patterns: tuple[str, ...], sentence: str) -> Iterator[re.Match[str]]:
    return filter(stands_alone, _all(patterns, sentence))


def _named(found: re.Match[str], thing: str) -> list[str]:
    return [each.strip("`") for each in re.findall(thing, found["things"], re.IGNORECASE)]


def _commands(sentence: str, text: str) -> Iterator[Trigger]:
    for pattern, command in _IDIOMS:
        if any(_general((pattern,), sentence)):
            yield Trigger(command)
    for found in _general((*_BANS, *_SWAPS), sentence):
        names = _named(found, _THING)
        others = [each.strip("`") for each in re.findall(CODE, text) if each.strip("`") not in names]
        advised = [
            call
            for each in (*others, found.groupdict().get("good") or "")
            for call in Calls(each.strip("`")).all
        ]
        is_run = " run " in found[0].lower()
        for command in filter(None, (_command(name, is_run=is_run) for name in names)):
            # "Use `uv run pytest`, not `pytest`" has no pattern: it would fire on the advice too.
            if not any(map(CommandPattern(command).matching, advised)):
                yield Trigger(command)


def _command(name: str, *, is_run: bool = False) -> str:
    """The pattern for a command as prose spells it; "" if it is no command."""
    # Three dots stand for any text, but not in Go's `./...`.
    words = re.sub(r"<[^<>]+>|(?<!/)\.\.\.|…", "*", name).removeprefix("$ ").split()
    program = words[0] if words else ""
    is_known = _PLAIN_PROGRAMS.fullmatch(program) or _OTHER_PROGRAMS.fullmatch(program)
    if not is_known and not (is_run and words[1:] and re.fullmatch(r"[a-z][\w-]+", program)):
        return ""
    return " ".join(words).removesuffix(" *")


def _paths(sentence: str) -> Iterator[Trigger]:
    for found in _general(_PROTECTED, sentence):
        for name in _named(found, _PLACE):
            is_file = re.search(r"\.(?:[a-z]{1,5}|\*)$", name) and not re.match(
                r"(?:self|this|os|sys|process)\.", name
            )
            if re.fullmatch(r"[\w.*/@-]+", name) and ("/" in name or is_file):
                yield Trigger(path=f"{name}**" if name.endswith("/") else name)


def _waits(sentence: str) -> Iterator[Trigger]:
    for found in _all(_WAITS, sentence):
        # A check's label is mostly its kind: "Linting: always run...".
        if not stands_alone(found, after_any_label=True):
            continue
        command = "git commit" if found["act"].lower() in ("commit", "커밋") else "git push"
        check = found["check"]
        if check.lower().endswith(("tests", "테스트")):
            yield Trigger(command, ANY_TESTS)
        else:
            yield from (
                Trigger(command, each) for each in map(_command, check.strip("`").split(" && ")) if each
            )


def _is_usable(trigger: Trigger) -> bool:
    try:
        require_usable(trigger)
    except LearnboardError:
        return False
    return True
