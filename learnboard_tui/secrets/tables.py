"""Secrets in a Markdown table, where the column's title names them."""

from __future__ import annotations

import re

from learnboard_tui.secrets.values import MIXED, Span, grade

_TITLE = r"(?i:[\w ]{0,20}(?:password|passphrase|secret|api key|비밀번호))"
_RULER = r"(?m)^[ \t]{0,8}\|[ :|-]{3,400}\r?$"
_CELL = r"\|[ `]{0,40}+([^|\n]{0,400}?)[ `]{0,40}(?=\|)"


def in_tables(text: str) -> list[Span]:
    if "|-" not in text and "| -" not in text and "|:" not in text and "| :" not in text:
        return []
    spans: list[Span] = []
    read_to, cell = 0, re.compile(_CELL)
    for ruler in re.finditer(_RULER, text):
        if ruler.start() <= read_to:
            continue
        titles = cell.findall(text, text.rfind("\n", 0, ruler.start() - 1) + 1, ruler.start())
        columns = [at for at, title in enumerate(titles) if re.fullmatch(_TITLE, title.strip("*"))]
        rows = re.compile(r"\n[ \t]{0,8}\|[^\n]*")
        read_to = ruler.end()
        while columns and (row := rows.match(text, read_to)):
            read_to = row.end()
            spans += [
                (*found.span(1), "a password in a table")
                for at, found in enumerate(cell.finditer(text, *row.span()))
                if at in columns and " " not in found[1] and grade(found[1], literal=True) >= MIXED
            ]
    return spans
