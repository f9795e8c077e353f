"""Whether an instruction holds everywhere and always. A trigger cannot say less than that."""

from __future__ import annotations

import re

CODE = r"`[^`\n]{1,120}`"
_CONDITION = re.compile(
    r"\b(?:if|when|whenever|while|unless|except|until|during|appl(?:y|ies) (?:only|to|in|on))\b"
    r"|^\W*(?:in|inside|on|for) (?!this |agents|ai |claude|all )|경우|때(?:[는에 :]|$)|중에"
)
_STRUCK_OUT = re.compile(r"~~|<(?:del|s|strike)>")
# The words that may stand before a ban without saying where or when it holds.
_NEUTRAL = re.compile(
    r"\b(?:please|you|we|agents?|and|but|so|also|no|always|important|critical|note|warning|rules?|remember|git"
    r"|the|these|follow|general|project|tool(?:s|ing)|commands|conventions|guidelines|instructions|workflow"
    r"|dependencies|notes"
    r"|package manage\w+|from now on|going forward|here|at all|ok|okay|hey|wait|actually|just|again"
    r"|(?:in |for )?this (?:repo\w*|project|codebase))\b"
    r"|(?:이|우리) (?:프로젝트|저장소|레포)\w*|여기서?는?|절대로?"
    r"|항상|반드시|앞으로는?|아니[요야]?|그냥|그리고|중요|주의|규칙|도구|명령어|패키지 (?:매니저|관리)\w*"
)
_LABEL = re.compile(r"\w+(?: \w+)?: ")
_ADVICE = re.compile(r"\W*(?:uses?|run|prefer|never|do not|don't)\b")
_REASON = re.compile(r";|\b(?:because|since|as|it|they|this|use|run|edit)\b")
_LIMIT = re.compile(
    r"\b(?:in|inside|within|under|outside|on|for|against|after|before|without|only$)\b|에서|한정"
)


def has_condition(text: str) -> bool:
    return bool(_CONDITION.search(_prose(text)))


def is_struck_out(text: str) -> bool:
    return bool(_STRUCK_OUT.search(_prose(text)))


def is_neutral(title: str) -> bool:
    """Whether it says only that instructions or bans follow."""
    return not _ADVICE.sub("", _plain(title)).strip()


def stands_alone(found: re.Match[str], *, after_any_label: bool = False) -> bool:
    """Whether the rest of its sentence is only emphasis, advice or a reason."""
    before, after = (_plain(part) for part in (found.string[: found.start()], found.string[found.end() :]))
    if after_any_label and _LABEL.fullmatch(found.string, 0, found.start()):
        before = ""
    if before and not _ADVICE.match(before):
        return False
    between = found.groupdict().get("between") or ""
    return not any(_LIMIT.search(part.strip()) for part in (before, _plain(between), _REASON.split(after)[0]))


def _prose(text: str) -> str:
    return re.sub(CODE, "code", text).lower()


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w';]+", _NEUTRAL.sub("", _prose(text))))
