"""A lesson on one line: what to do comes first, and the story gets the room that is left.

Only Markdown's layout is taken out. What stands in code is never touched.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator

from learnboard_tui.basics.text import one_line
from learnboard_tui.basics.tuples import NamedTuple

_LEAST_ROOM = 40
_CODE = r"(?<!`)(`{1,4})(?!`).+?(?<!`)\1(?!`)"
_FENCE = r"\s*(`{3,}(?!.*`)|~{3,})"
_HEADING = r" {0,3}#{1,6}\s++(.*)"
# A rule, a table's divider, or the address behind a link's name.
_ONLY_LAYOUT = r"[-=*_|:\s]*|\[\w+\]: +https?://\S+\s*"
_BULLET = r"\s*(?:[-*+]|(\d{1,3}[.)]))\s+"
_LABEL = r"([^\s:：`][^:：`.,/]{0,32}?)(?::(?:\s+|$)|：\s*)"
# `*Fix*:`, `__Fix:__`, `**Fix** —` and `**Fix.**`, at the start of a line or a sentence.
_STYLED_LABEL = (
    r"(?:^((?:\s*[-*+] )?\s*)|(?<=[.!?。]) ++)(\*\*?|__?)([^\s*_`:：][^*_`:：.]{0,31})"
    r"(?:[:：]\2|\2(?: ?[:：]| [-—–](?= ))|(?P<stop>\.)\2(?= |$))"
)
_MARKED_RIGHT = "✅✔✓→⇒👉💡"
_BOLD_LINE = r"\s*\*\*([^*`]{1,32})\*\*\s*$"
_SENTENCE_END = r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\d\.)(?<=[.!?;])\s+|(?<=[。！？])"
# By a label's words, in order: a summary of the rule, the fix, bookkeeping. Any other label starts story.
_RULE_LABEL = (
    r"\b(?:rules?|lessons?|takeaways?|actions?|instead|next time|going forward|apply|prevent\w*|guid\w+"
    r"|recommend\w*|always|never|do|don't|avoid|best practices?|should|must|tips?|advice|moral"
    r"|future|remember|guardrails?|regla|regra|règle|regel|lecci[oó]n|lição|leçon|prevención)\b"
    r"|규칙|교훈|예방|방지|앞으로|다음부터|다음에|원칙|ルール|教訓|规则|教训"
)
_FIX_LABEL = (
    r"\b(?:fix\w*|solution|resolution|workaround|remedy|mitigation|correct\w*|right|good|worked|works"
    r"|better|solución|solução|soluzione|lösung)\b"
    r"|해결|조치|대응|대책|올바른|수정|対策|解決|対処|解决|正确|做法|修复"
)
_INSIGHT_LABEL = r"(?i)\b(?:learn\w+|insights?|conclusion|decision)\b|배운|결론|学び|結論|结论"
_BOOKKEEPING_LABEL = (
    r"(?:meta ?data|source|tags?|priority|severity|logged|kind|applied|see also|(?:first|last)[ -]seen"
    r"|pattern-key|author|name|출처|태그)$"
)
_INSTRUCTS = (
    r"(?i)\b(?:always|never|must|should|instead|do not|don['’]t|make sure|need to|have to|from now on"
    r"|next time|the (?:fix|rule|solution|lesson) (?:is|was))\b"
    rf"|^[{_MARKED_RIGHT}]"
    r"|(?:^|\bso |[:—] )(?:use|run|add|set|keep|send|prefer|avoid|check|call|pass|put|pin|wait|verify)\b"
    r"|[해어아여]야|반드시|항상|절대|하지 ?[말마않]|할 것|세요|必ず|こと。|必须|不要|一律"
)
RULE, FIX, STORY, BOOKKEEPING = range(4)


class _Part(NamedTuple):
    rank: int
    label: str
    text: str


def gist(title: str, body: str, known: Collection[str], limit: int, story: int) -> str:
    """A lesson in at most `limit` characters, of which what does not say what to do gets at most `story`.

    `known` has the labels whose values are told in another way, such as the date.
    """
    title = " ".join(_outside_code(title, "<br ?/?>", " ").split())
    parts = [part for part in _parts(body, known) if part.text and _bare(part.text) != _bare(title)]
    if all(part.rank >= STORY for part in parts):
        # Beside an Action, a Learning is the story. Alone, it is the point.
        parts = [each._replace(rank=FIX) if re.search(_INSIGHT_LABEL, each.label) else each for each in parts]
    parts.sort(key=lambda part: part.rank)
    rule = _joined([_labelled(part) for part in parts if part.rank < STORY])
    rest = _joined([_labelled(part) for part in parts if part.rank == STORY])
    line = _shortened(title, max(limit - len(rule) - 3, limit // 3) if rule else limit)
    if rule:
        line += " — " + _shortened(rule, limit - len(line) - 3, in_order=True)
        room = min(limit - len(line) - 2, story - len(rule))
        return _joined([line, cut(rest, room)]) if rest and room >= min(len(rest), 2 * _LEAST_ROOM) else line
    room = limit - len(line) - 3
    if rest and room >= _LEAST_ROOM:
        instructions = sum(len(each) + 3 for each in _sentences(rest) if re.search(_INSTRUCTS, each))
        line += " — " + _shortened(rest, min(room, max(story, instructions + 2)))
    return line


def cut(text: str, limit: int) -> str:
    """Shorten a text, between words and outside code if possible: half a command is another command."""
    if len(text) <= limit:
        return text
    spans = (found.span() for found in re.finditer(_CODE, text))
    end = next((start for start, stop in spans if start < limit - 1 < stop), limit - 1)
    space = text.rfind(" ", 0, end + 1)
    end = space if space > end // 2 else end
    return (text[:end].rstrip() + "…") if end > 0 else one_line(text, limit)


def _shortened(text: str, limit: int, *, in_order: bool = False) -> str:
    """Whole sentences: those that instruct, then the first and the last, which is often the moral."""
    if len(text) <= limit:
        return text
    sentences = _sentences(text)
    last = len(sentences) - 1
    order = sorted(
        range(len(sentences)),
        key=lambda at: not in_order and (not re.search(_INSTRUCTS, sentences[at]), 0 < at < last),
    )
    kept: dict[int, str] = {}
    room = limit - 2
    for at in order:
        if len(sentences[at]) <= room or not kept:
            kept[at] = cut(sentences[at], room)
            room -= len(kept[at]) + 3
        elif in_order:
            break
    pieces = [kept.get(at, "…") for at in range(len(sentences)) if at in kept or at == 0 or at - 1 in kept]
    return cut(" ".join(pieces).replace("… …", "…"), limit)


def _sentences(text: str) -> list[str]:
    return [each for each in _outside_code(text, _SENTENCE_END, "\n").split("\n") if each]


def _parts(body: str, known: Collection[str]) -> Iterator[_Part]:
    """A label's part runs to the next label. Under a heading, only a telling label starts another."""
    rank, label, section = STORY, "", STORY
    pieces: list[str] = []
    for kind, text in _blocks(body):
        found = re.match(_LABEL, text) if kind == "text" else None
        name = text.rstrip(":：") if kind == "heading" else found[1] if found else ""
        new = BOOKKEEPING if name in known else _rank(name)
        if name and (kind == "heading" or new != STORY or (section == STORY and name.count(" ") < 3)):
            yield _Part(rank, label, _joined(pieces))
            rank, label, pieces = new, name, [text[found.end() :]] if found else []
            section = new if kind == "heading" else section
        elif rank == BOOKKEEPING and section != BOOKKEEPING and any(pieces):
            # A field is one line; the prose after it is the lesson's own.
            rank, label, pieces = section, "", [text]
        else:
            pieces.append(text)
    yield _Part(rank, label, _joined(pieces))


def _rank(label: str) -> int:
    label = label.casefold()
    if not label or re.search(r"\b(?:wrong|fail\w*|didn't|did not|why|tried|attempt\w*)\b", label):
        return STORY
    if re.match(_BOOKKEEPING_LABEL, label):
        return BOOKKEEPING
    return RULE if re.search(_RULE_LABEL, label) else FIX if re.search(_FIX_LABEL, label) else STORY


def _blocks(body: str) -> Iterator[tuple[str, str]]:
    """Each heading, code block, and paragraph, item or labelled line with its wrapped lines joined."""
    held: list[str] = []
    fence = ""
    for line in [*_lines(body), None]:
        if fence and line is not None and not line.strip().startswith(fence):
            held.append(line.strip())
            continue
        line = re.sub(r"^\s*(?:>(?: |$))+", "", line or "")
        if fence or not _continues(line):
            if held:
                yield ("code", _code(held)) if fence else ("text", _unwrapped(held))
            held = []
        if fence:
            fence = ""
        elif opening := re.match(_FENCE, line):
            fence = opening[1]
        elif heading := re.match(_HEADING, line) or re.match(_BOLD_LINE, line):
            yield "heading", _unmarked(heading[1].rstrip("# "))
        elif not re.fullmatch(_ONLY_LAYOUT, line):
            bullet = re.match(_BULLET, line)
            held.append((line[bullet.end() :] if bullet and not bullet[1] else line).strip())


def _lines(body: str) -> list[str]:
    """With indented code fenced, each label bold at a line's start, and no wrapped number as an item."""
    lines = [""]
    fence, is_indented, in_list, is_numbered = "", False, False, False
    for line in body.split("\n"):
        is_deep = line.startswith(("    ", "\t"))
        if is_indented and line.strip() and not is_deep:
            lines.append(fence)
            fence, is_indented = "", False
        if fence:
            fence = "" if not is_indented and line.strip().startswith(fence) else fence
        elif opening := re.match(_FENCE, line):
            fence = opening[1]
        elif is_deep and line.strip() and not (in_list or lines[-1].strip() or re.match(_BULLET, line)):
            fence, is_indented = "~~~~", True
            lines.append(fence)
        else:
            bullet = re.match(_BULLET, line)
            number = bullet[1] if bullet else None
            if number and not is_numbered and int(number[:-1]) > 1 and lines[-1][-1:].isalpha():
                lines[-1] += f" {line.strip()}"
                continue
            is_numbered |= bool(number)
            in_list = bool(bullet) or (in_list and (not line[:1].strip() or bool(lines[-1].strip())))
            if "*" in line or "_" in line:
                lines += _outside_code(line, _STYLED_LABEL, _plain_label).split("\n")
                continue
        lines.append(line)
    return lines


def _plain_label(found: re.Match[str]) -> str:
    """Bold words with a full stop are a label only if they are one word; more are a sentence."""
    if found["stop"] and " " in found[3].removeprefix("The "):
        return found[0]
    return ("\n" if found[1] is None else found[1]) + f"**{found[3]}:** "


def _unwrapped(lines: list[str]) -> str:
    return _unmarked(" ".join([*(line.removesuffix(" \\") for line in lines[:-1]), lines[-1]]))


def _continues(line: str) -> bool:
    if not line.strip() or line.lstrip()[0] in f"|{_MARKED_RIGHT}" or re.fullmatch(r"[-=*_\s]{3,}", line):
        return False
    label = re.match(_LABEL, _unmarked(line))
    is_labelled = label and (line.lstrip().startswith("**") or not line.lstrip()[0].islower())
    return not (is_labelled or any(re.match(each, line) for each in (_FENCE, _HEADING, _BULLET, _BOLD_LINE)))


def _code(lines: list[str]) -> str:
    code = " ⏎ ".join(filter(None, lines)).replace("\\ ⏎ ", "")
    return f"`` {code} ``" if "`" in code else f"`{code}`" if code else ""


def _unmarked(text: str) -> str:
    text = _outside_code(text, r"(?<![\w/*])\*\*(?=[^\s/*])([^*]+?)(?<=[^\s/])\*\*(?![/*])", r"\1")
    return " ".join(_outside_code(text, "<br ?/?>", " ").split())


def _outside_code(text: str, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> str:
    """Replace a pattern outside code. Code is hidden from it, but it may still span some."""
    if "`" not in text:
        return re.sub(pattern, replacement, text)
    spans = iter([found[0] for found in re.finditer(_CODE, text)])
    hidden = re.sub(pattern, replacement, re.sub(_CODE, "\0", text.replace("\0", "␀")))
    return re.sub("\0", lambda _: next(spans), hidden)


def _labelled(part: _Part) -> str:
    return f"{part.label}: {part.text}" if part.label else part.text


def _joined(pieces: list[str]) -> str:
    """One line of these parts. Items that have no punctuation of their own are kept apart."""
    pieces = [piece for piece in pieces if piece]
    ended = [piece if piece[-1] in ".!?:;,。！？：…|" else f"{piece};" for piece in pieces[:-1]]
    return " ".join([*ended, *pieces[-1:]])


def _bare(text: str) -> str:
    return " ".join(text.replace("*", "").split()).rstrip(".")
