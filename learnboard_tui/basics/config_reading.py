"""Making sense of a config's bytes, so that no mistake in it undoes an opt-out."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Collection

from learnboard_tui.basics.decoding import GUESSED, UNKNOWN, encoding_of, text_of
from learnboard_tui.basics.toml_text import parse_toml

_MAX_STATEMENTS = 1000
# A line goes on with the one before it if it begins as a list's item or end does.
_STATEMENT_START = r"""\n(?![ \t]*+(?:[\]#\n]|["'][^=\n]*+(?:\n|$)))"""
_NAMED = r"""(history|enabled|skip)["']?[ \t]*[=:]"""


def understand(
    data: bytes, options: Collection[str], opt_outs: Collection[str]
) -> tuple[dict[str, object], str, dict[str, list[str]]]:
    """The settings that can be read, what is wrong with the text, and the opt-outs that may be meant.

    Those are given by name, and `skip` with its folders.
    """
    text, problem = text_of(data), ""
    unclear: list[tuple[str, object]] = []
    try:
        table = parse_toml(text)
    except ValueError as error:
        problem = f"is not valid TOML, so a part of it is not in use: {error}."
        table = _by_statement(text, unclear)
    if "\ufffd" in text:
        problem = f"{UNKNOWN}, so a part of it is not in use; save it as UTF-8."
    skip = str(table.get("skip", ""))
    if not skip.isascii() and encoding_of(data) in GUESSED:
        unclear.append(("skip", table["skip"]))  # The encoding is a guess, so the folders must exist.
    for name, value in list(table.items())[:_MAX_STATEMENTS]:
        if isinstance(value, dict):  # A line that is added at the file's end lands in its last table.
            unclear += [(key, item) for key, item in value.items() if key in opt_outs and _opts_out(item)]
        if not _is_clear(name, value, options, opt_outs):
            unclear.append((name, value))
        if name in options and "\ufffd" in str(value):
            del table[name]
    return table, problem, _meant(unclear, options, opt_outs)


def _by_statement(text: str, unclear: list[tuple[str, object]]) -> dict[str, object]:
    """What parses by itself. The rest is added to `unclear`."""
    table: dict[str, object] = {}
    statements = re.split(_STATEMENT_START, "\n".join(text.splitlines()))
    if "\0" in text:
        unclear.append(("enabled", None))
    if len(statements) > _MAX_STATEMENTS:
        unclear.append(("history", None))
    header = ""
    for statement in statements[:_MAX_STATEMENTS]:
        if statement.lstrip().startswith("["):
            header = statement.partition("\n")[0]
        try:
            parsed = parse_toml(statement if statement.startswith(header) else f"{header}\n{statement}")
        except ValueError:
            code = re.sub(r"(?m)(^|\s)#.*", "", statement)
            if first := re.match(r"\W*(\w+)[\s=:]*(.*)", code, re.DOTALL):
                unclear.append((first[1], True if first[2].strip() == "true" else first[2]))
            unclear += [(each[1], code[each.end() :]) for each in list(re.finditer(_NAMED, code))[:3]]
            continue
        for name, value in parsed.items():
            earlier = table.setdefault(name, value)
            if isinstance(earlier, dict) and isinstance(value, dict):
                earlier.update(value)
            elif earlier != value:
                unclear.append((name, value))
    return table


def _is_clear(name: str, value: object, options: Collection[str], opt_outs: Collection[str]) -> bool:
    if name == "skip":
        items = value if isinstance(value, list) else [value]
        return all(isinstance(each, str) and "\ufffd" not in each for each in items)
    return isinstance(value, bool) if name in opt_outs else name in options


def _opts_out(value: object) -> bool:
    return value is False or bool(_folders_in(value))


def _meant(
    unclear: list[tuple[str, object]], options: Collection[str], opt_outs: Collection[str]
) -> dict[str, list[str]]:
    meant: dict[str, list[str]] = {}
    for name, value in unclear:
        nearest = difflib.get_close_matches(name[:40].lower(), options, 1, 0.7)
        if name.lower() in ("disable", "disabled"):
            nearest, value = ["enabled"], not value
        if nearest == ["skip"]:
            folders = _folders_in(value)
            meant.setdefault("skip", []).extend(folders)
            if not folders or not all(os.path.isdir(os.path.expanduser(each)) for each in folders):
                meant["enabled"] = []  # Any project could be the one that was named.
        elif nearest and nearest[0] in opt_outs and value is not True:
            meant[nearest[0]] = []
    return meant


def _folders_in(value: object) -> list[str]:
    text = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
    pieces = [each.strip() for each in re.split(r"""["'“”\[\],\n]""", text.replace("\0", ""))]
    return [each for each in pieces if len(each) > 1 and (each[0] == "~" or os.path.isabs(each))]
