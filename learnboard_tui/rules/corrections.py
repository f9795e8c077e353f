"""Telling a lasting correction from the rest of what people type, in English and Korean."""

from __future__ import annotations

import re

_MAX_PROMPT = 1200
_PASTED = re.compile(
    r"```.*?(?:```|\Z)|<([a-z][\w-]*)[^<>]*>.*?(?:</\1>|\Z)|\"[^\"\n]{12,}\"|“[^”\n]{12,}”", re.DOTALL
)
_NOT_PROSE = re.compile(
    r"^(?:\s{2}|\t|[>$#|+{}\[@]|//|/\*|\d[\d:/.T -]{6})"
    r"|^\W*(?:error|warn(?:ing)?|fatal|hint|info|note|debug|npm)\b[:\] ]?(?:[:\]]|warn|err)"
    r"|\w:\d+[:)]|[;{}]$",
    re.IGNORECASE,
)
_LEAD = (
    r"^(?:(?:no|nope|ok(?:ay)?|also|and|but|please|again|important|hey|btw|note"
    r"|you (?:should|must)|we should)\b[,:!]? )*"
)
_VERB = (
    "(?:use|run|add|commit|push|edit|touch|modify|change|write|put|create|delete|remove|ask|check|make|do|call"
    "|install|keep|include|skip|import|merge|rebase|amend|read|test|format|answer|reply|respond|prefer|mock|leave"
    "|hard-?code|force|update|start|mention|log|assume|guess)"
)
_LASTING = re.compile(
    "|".join(
        (
            rf"{_LEAD}(?:never(?: ever)?|always|(?:do not|don't) ever) {_VERB}\b",
            rf"(?:, | - |— ?)(?:never|always) {_VERB}\b",
            rf"{_LEAD}(?:do not|don't) {_VERB}\b.{{0,80}}\b"
            r"(?:again|any ?more|here|in this (?:repo\w*|project|codebase))\W*(?:$|use )",
            rf"{_LEAD}(?:stop|quit) "
            r"(?:using|adding|putting|writing|creating|asking|making|committing|pushing|editing|mocking|guessing)\b",
            r"\bfrom now on\b|^going forward\b|\bgoing forward\W*$|\bhow many times (?:do|have|must) i\b",
            rf"{_LEAD}(?:next time|in (?:the )?future),? (?:please |always |never |don't |do not )*{_VERB}\b",
            rf"{_LEAD}remember(?:[:,]| that we| we| to (?:always|never)| this for)",
            r"\bi(?:'ve| have| already| just)* (?:told|asked) you "
            r"(?:before|already|not to|never|to (?:not|never|always|stop|use))",
            rf"{_LEAD}(?:we|this (?:repo|project)) (?:never|always|only|don't|do not|doesn't) uses?\b",
            r"(?:앞으로|이제부터|다음부터|지금부터)[는은도]? .*(?:[줘라마요것해써]|말고|하자)\W*$",
            r"(?:절대로?|다시는|두 번 다시) .*(?:지 ?(?:마|말)|면 안 ?[돼되됩]|금지)",
            r"(?:항상|언제나|무조건|매번) .*(?:줘|주세요|[하쓰]세요|해라|[할쓸] 것|해야 ?[해돼]"
            r"|[써려]|(?<![패생못안요] )(?<![패생못요])해)\W*$",
            r"(?:몇 번을|몇 번이나) 말|(?:지 말라고|[쓰하]라고) (?:했|말했)|기억해 ?(?:둬|줘|두)|명심",
            r"(?:이 (?:프로젝트|저장소|레포)|여기)(?:에서|서)?는 .*(?:지 ?마|안 [써쓴]|금지)",
        )
    ),
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"\b(?:for now|this time|just (?:this )?once|for this (?:one|task|pr|run))\b|이번[에만엔]|지금은|일단",
    re.IGNORECASE,
)


def own_sentences(prompt: str) -> list[str]:
    """What the person states in their own words: no code, log, quotation, question or passing wish."""
    lines = _PASTED.sub("\n", prompt[:20_000].replace("’", "'")).split("\n")
    prose = "\n".join(line for line in lines if not _NOT_PROSE.search(line))
    # Anything longer is a plan, a review or a pasted page.
    sentences = re.split(r"(?<=[.!?])\s+|\n", prose) if len(prose) <= _MAX_PROMPT else []
    sentences = [sentence.strip(" -*") for sentence in sentences]
    return [each for each in sentences if each and not each.endswith("?") and not _PASSING.search(each)]


def is_lasting(sentence: str) -> bool:
    return bool(_LASTING.search(sentence))
