"""The reference pages are made from the code. LEARNBOARD_UPDATE_SNAPSHOTS=1 rewrites them."""

import json
import os
import re
from pathlib import Path

import click
import pytest

from learnboard_tui.cli.group import learnboard
from learnboard_tui.config import OPTIONS, Settings
from learnboard_tui.ui import keymap

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
UPDATE = os.environ.get("LEARNBOARD_UPDATE_SNAPSHOTS")
MARK = "<!-- Below here, tests/test_docs.py makes this page from the code. -->\n"


def commands(command=learnboard, parent=None):
    context = click.Context(
        command, parent, info_name=command.name, terminal_width=100, **command.context_settings
    )
    yield context
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if not (each := command.get_command(context, name)).hidden:
                yield from commands(each, context)


def command_reference():
    sections = []
    for context in list(commands())[1:]:
        if context.parent.parent is None:
            sections.append(f"## {context.info_name}\n")
        if not isinstance(context.command, click.Group) or context.command.invoke_without_command:
            text = re.sub(r"\n +-h, --help .*|\n\nCommands:(?s:.*)", "", context.get_help())
            text = text.removeprefix("Usage: ").removesuffix("\n\nOptions:").replace("\n\nOptions:", "\n")
            sections.append(f"```\n{text}\n```\n")
    return "\n".join(sections)


def key_reference():
    def table(title, actions):
        rows = [
            f"| {' '.join(f'`{key}`' for key in action.keys)} | {action.purpose} | `{name}` |"
            for name, action in actions.items()
        ]
        return "\n".join([f"## {title}\n", "| Keys | What they do | Action |", "|---|---|---|", *rows, ""])

    groups = {"Moving": keymap.MOVES, "Everywhere": keymap.BOARD, "Where they apply": keymap.PANE}
    return "\n".join(table(title, actions) for title, actions in groups.items())


def setting_reference():
    rows = ["## Settings\n", "| Setting | Default | Purpose | Limits |", "|---|---|---|---|"]
    for name, option in OPTIONS.items():
        limits = [
            " or ".join(f"`{choice}`" for choice in option.choices),
            option.bounds and "{} to {}".format(*option.bounds),
            option.user_only and "user file only",
            option.variable and f"also `{option.variable}`",
        ]
        default = json.dumps(getattr(Settings(), name))
        rows.append(f"| `{name}` | `{default}` | {option.purpose} | {'; '.join(filter(None, limits))} |")
    return "\n".join([*rows, ""])


@pytest.mark.parametrize(
    ("page", "make"),
    [("commands", command_reference), ("keys", key_reference), ("config", setting_reference)],
)
def test_a_reference_page_matches_the_code(page, make):
    path = ROOT / f"docs/{page}.md"
    expected = f"{path.read_text(encoding='utf-8').partition(MARK)[0]}{MARK}\n{make()}"
    if UPDATE:
        path.write_text(expected, encoding="utf-8")
    assert path.read_text(encoding="utf-8") == expected


def test_every_command_and_option_has_help():
    lacking = [
        (context.command_path, each.name)
        for context in commands()
        for each in (context.command, *context.command.params)
        if not isinstance(each, click.Argument) and not each.help
    ]
    assert lacking == []


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.+)", target.read_text(encoding="utf-8"))
    return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_pages_that_the_code_names_exist():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("learnboard_tui/**/*.py"))
    links = set(re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", source))
    assert links
    assert [link for link in links if not leads_somewhere(link, ROOT / "README.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_commands_exist(page):
    text = page.read_text(encoding="utf-8")
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose)
    assert [link for link in links if not leads_somewhere(link, page)] == []
    paths = {context.command_path for context in commands()}
    groups = {context.command_path for context in commands() if isinstance(context.command, click.Group)}
    for first, second in re.findall(r"`(learnboard [a-z]+)( [a-z][a-z-]*)?", text):
        assert (first + second if first in groups else first) in paths
