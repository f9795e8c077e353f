"""What a title or a sentence is doing: giving advice, or talking about the file."""

import re

ADVICE = re.compile(
    r"(?i)^\W*(?:use|avoid|prefer|check|verify|keep|run|read|ask|treat|make|when|no)\s\S+\s"
    r"|\b(?:always|never|must|should|don.t|do not|doesn.t|can.t|cannot|is|are|needs|requires)\b"
    r"|(?:다|것|말기|금지|필수|주의|する|ない|こと|禁止|必須)\W*$|必须|不要|不能"
)
INSTRUCTS = re.compile(
    r"(?i)\b(?:this (?:file|doc|log)|entr(?:y|ies)|format|template|append|how to use|(?:each|a|new) lesson)\b"
    r"|이 파일|このファイル|本文件"
)
NAMES_THE_FILE = re.compile(
    r"(?i)\b(?:this (?:file|doc|log)|(?:each|a|new|one) (?:lesson|learning|entry)(?! point)"
    r"|(?:new|add|append) entries)\b"
    r"|^\W*(?:format|template|append)\b|이 파일|このファイル|本文件"
)
# A step of keeping the file speaks of what is kept, of whom to ask, or of later sessions.
KEEPS_THE_FILE = re.compile(
    r"(?i)\b(?:it|them|here|below|above|this|these|lessons?|learn\w+|entr(?:y|ies)|patterns?|rules?|mistakes?"
    r"|corrections?|insights?|findings?|notes?|headings?|sections?|categor\w+|examples?|context|why|what"
    r"|user|owner|human|team|approv\w+|confirm\w*|future|forward|sessions?|document\w*|record\w*|review\w*)\b"
    r"|기록|교훈|사용자|세션|항목|記録|教訓|ユーザー|セッション|记录|教训|用户|会话"
)
INTRODUCES = re.compile(
    r"(?i)\b(?:lessons?|learn(?:ings?|ed|t)|mistakes|gotchas|pitfalls|notes|patterns|corrections|insights)\b"
    r"|교훈|배운|기록|教訓|学び|記録|教训|经验|记录"
)
# A path, an address, a command or a ticket, alone or with a few words on what is there.
POINTS = re.compile(
    r"\W{0,3}(?:\[[^\]]*\](?:\([^)]*\)|\[\w*\])|\S*(?:/|\w\.[a-z]{1,5}\b)\S*?"
    r"|`[^`]+`|(?:PR |[Ii]ssue )?#\d+|[A-Z]{2,8}-\d+|(?=[a-f]*\d)[0-9a-f]{7,40})"
    r"(?:\s*$|\W{0,3}(?::| [-—–(→]))|.*://"
)
# A link with nothing beside it, or the line that defines one.
ONLY_A_LINK = r"\s*+(?:\[[^\]]*\](?:\(https?://\S*\)|\[\w*\])|(?:\[[^\]]*\]: +)?<?https?://\S+)?\s*"
# In another folder. An agent's index of memories links to the files beside it, and its lines are lessons.
TO_DOCUMENT = r"\]\([^):/]*+/[^):]*\.md(?:#[^)]*)?\)"
_REFERENCE = (
    r"(?P<before>[^\[`]*?)(?:\[(?P<label>[^\]]*)\]\(https?://[^)]*\)|<?https?://\S+"
    rf"|\[\[?(?P<name>[^\]]*)(?:\]\]$|\]\([^)]*\)$|{TO_DOCUMENT})"
    r"|`?[\w.-]+/[\w./-]*\.[a-z]{1,5}\b`?)(?P<after>.*)"
)
NOTHING_FOUND = re.compile(r"\W*(?:No|None|Nothing)\b[^.]*\b(?:yet|so far|identified|recorded|observed)\b")


def is_reference(text: str) -> bool:
    """Whether it is a link, an address or a path, with a name for it and no more."""
    found = re.fullmatch(_REFERENCE, text.strip())
    if found is None:
        return False
    before, after = found["before"].strip(" *"), found["after"].strip(" *")
    # Without a colon or a dash between them, the words and the address make a sentence.
    is_set_apart = (not before or before[-1] in ":：-—–(") and (not after or after[0] in ":：-—–()")
    words = " ".join(filter(None, (before, found["label"], found["name"], after)))
    # More words before an address are a lesson with its source.
    is_short = len(words.split()) <= 7 and len(before.rstrip(":：-—–(").split()) <= 3
    return is_set_apart and is_short and not ADVICE.search(words)


def is_statement(title: str) -> bool:
    """Whether a title says something, as opposed to naming a topic."""
    title = re.sub(r"\([^()]*\)", "", title[:200])
    words = [word for word in title.split() if any(map(str.isalnum, word))]
    wide = sum(char >= "\u3040" and char.isalpha() for char in title)
    return len(words) >= 6 or wide >= 11 or (len(words) + wide >= 3 and ADVICE.search(title) is not None)
