import re
from pathlib import Path

import pytest

from learnboard_tui.agents.mcp.definitions import checked_arguments
from learnboard_tui.agents.mcp.tools import Tools
from learnboard_tui.learn.reflect.pages import PAGE_BYTES
from learnboard_tui.learn.reflect.reading import backlog
from tests.sessions.transcripts import START, Claude

TOKEN = "ghp_" + "a1B2" * 9


def texts(cli, *options):
    return [each["text"] for each in cli("reflect", "--json", *options).json["said"]]


@pytest.fixture
def long_history(home, root):
    prompts = [f"{number}번 " + "테스트를 먼저 돌려줘 " * (number % 30) + "끝" for number in range(150)]
    for number, text in enumerate(prompts):
        Claude(home, root, f"s{number % 7}", START + 10 * number).prompt(text)
    return prompts


def test_a_page_has_the_persons_words_masked_and_both_ends_of_a_long_prompt(cli, home, root):
    session = Claude(home, root).prompt(f"deploy with {TOKEN}\n### now \x1b[2J").reply("Agent's words")
    session.prompt("Look: " + "a line of a log " * 200 + "and keep it short")
    first, second = texts(cli)
    assert first == "deploy with [redacted] ### now ␛[2J"
    assert second.startswith("Look: ") and second.endswith("keep it short") and len(second) < 600
    page = cli("reflect").out
    assert "Agent's words" not in page and "learnboard reflect propose" in page.splitlines()[-1]


def test_what_follows_a_huge_paste_is_read_and_found(cli, home, root):
    Claude(home, root).prompt("a line of a log\n" * 9000 + "Never retry the migration")
    assert texts(cli)[0].endswith("Never retry the migration")
    assert len(cli("session", "search", "migration", "--json").json) == 1


def test_korean_pages_fit_beside_a_large_notebook_and_each_leads_to_the_next(cli, root, long_history):
    rows = "".join(f"- {number} {'교훈을 적는다 ' * 30}\n" for number in range(300))
    (root / "LEARNING.md").write_text(f"## Lessons\n\n{rows}", encoding="utf-8")
    count = cli("reflect", "--json").json["pages"]
    pages = [cli("reflect", "--page", number).out for number in range(1, count + 1)]
    assert count > 2 and all(len(page.encode()) <= PAGE_BYTES for page in pages)
    assert all(f"--page {number}`" in page for number, page in enumerate(pages[:-1], 2))
    assert all(sum(f"- {text}\n" in page for page in pages) == 1 for text in long_history)
    assert "more: `learnboard lesson list`" in pages[0]
    assert f"the last is {count}" in cli("reflect", "--page", count + 1).err


def test_only_what_was_shown_is_marked_and_a_new_prompt_moves_no_other(
    cli, home, root, long_history, propose
):
    first = texts(cli)
    Claude(home, root, "s0", START + 9000).prompt("typed meanwhile")
    assert texts(cli) == first
    shown = first + texts(cli, "--page", "2")
    assert f"{151 - len(shown)} prompts have not been read" in propose().out
    rest = [
        text
        for page in range(1, cli("reflect", "--json").json["pages"] + 1)
        for text in texts(cli, "--page", page)
    ]
    assert sorted(shown + rest) == sorted([*long_history, "typed meanwhile"])
    propose()
    assert "Nothing new" in cli("reflect").out and texts(cli, "--all") == first


def test_where_nothing_can_be_noted_a_receipt_stands_for_the_page(cli, project, said):
    obstacle = Path(project.data_dir, "reflect")
    obstacle.parent.mkdir(parents=True, exist_ok=True)
    obstacle.touch()
    page = cli("reflect").out
    obstacle.unlink()
    said[0].prompt("not indexed yet")
    assert "forgot the changelog" in page and "MCP tool `propose`" in page
    receipt = re.search(r"at the end: (\S+)", page)[1]
    Tools(project).propose(**checked_arguments("propose", {"proposals": [], "read": [receipt, "0-x"]}))
    assert texts(cli) == ["not indexed yet"]


def test_the_tools_read_and_propose(project, said, proposal, waiting):
    tools = Tools(project)
    page = tools.reflect(**checked_arguments("reflect", {"page": "1", "all": "true"})).text
    assert "변경 기록도" in page and "`propose` tool" in page
    assert "1 new proposal" in tools.propose(**checked_arguments("propose", {"proposals": [proposal]})).text
    assert len(waiting()) == 1 and backlog(project).prompts == 0


def test_the_task_names_what_is_known_and_nested_and_imported_files(
    cli, root, said, propose, proposal, waiting
):
    for name, text in {
        "CLAUDE.md": "See @docs/style.md @.env",
        "docs/style.md": "@more.md",
        "docs/more.md": "x",
        "api/v1/AGENTS.md": "x",
        "vendor/AGENTS.md": "x",
        ".gitignore": "vendor",
        ".env": "A=1",
    }.items():
        (root / name).parent.mkdir(exist_ok=True, parents=True)
        (root / name).write_text(text)
    cli("lesson", "add", "Round money last")
    cli("rule", "add", "Use uv", "--command", "pip install")
    propose(proposal)
    cli("review", "settle", waiting()[0]["key"], "reject")
    page = cli("reflect", "--all").out
    assert "- CLAUDE.md\n- api/v1/AGENTS.md\n- docs/style.md\n- docs/more.md\n\n" in page
    assert "[1] Round money last" in page and "Use uv" in page and f"wording:\n- {proposal['text']}" in page


def test_learn_and_init_end_with_the_offer(cli, said, propose):
    assert "6 prompts in 3 sessions" in cli("init", "--agent", "claude").out.splitlines()[-2]
    assert "run learnboard reflect" in cli("learn").out.splitlines()[-1]
    cli("reflect")
    propose()
    assert "reflect" not in cli("learn").out
