"""What each client has already, and so is not told; and what it will miss."""

import json
import subprocess

import pytest

from learnboard_tui.agents.doctor.examine import unloaded_instructions
from learnboard_tui.loop.briefing import build_briefing
from learnboard_tui.loop.context.news import line_keys, what_is_new
from learnboard_tui.loop.evidence import cite_lesson
from learnboard_tui.notebook.claude_memory import claude_memory_folder
from learnboard_tui.notebook.library import Library
from tests.loop.books import Talker

RULE = "Warm the cache before a load test"
LINE = f"- {RULE}\n"
LONG = "- 함수는 짧게 쓴다\n" * 1500


def put(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("client", "files", "is_loaded"),
    [
        ("codex", {"AGENTS.md": LINE + LONG}, True),
        ("codex", {"AGENTS.md": LONG + LINE}, False),
        ("codex", {"AGENTS.md": LONG + LINE, ".codex/config.toml": "project_doc_max_bytes = 65_536"}, True),
        ("codex", {"AGENTS.md": LINE, "AGENTS.override.md": "Be brief"}, False),
        ("claude", {"AGENTS.md": LINE}, True),
        ("claude", {"AGENTS.md": LINE, "CLAUDE.md": "See `@AGENTS.md` or\n```\n@AGENTS.md\n```"}, False),
        ("claude", {"AGENTS.md": LINE, "CLAUDE.md": "See @AGENTS.md."}, True),
        ("claude", {"CLAUDE.md": f"<!--\n{LINE}-->"}, False),
        ("claude", {"CLAUDE.md": LINE, ".claude/settings.json": '{"claudeMdExcludes":["**/*.md"]}'}, False),
        ("claude", {"CLAUDE.md": LINE, ".claude/settings.json": '{"claudeMdExcludes": []}'}, True),
        ("gemini", {"GEMINI.md": LINE, ".gemini/settings.json": '{"context":{"fileName":"A.md"}}'}, False),
        ("codex", {"AGENTS.md": f"- ~~{RULE}~~"}, False),
        ("codex", {"AGENTS.md": f"- On staging, {RULE.lower()}"}, False),
        ("codex", {"AGENTS.md": f"- {RULE}, but only on staging"}, False),
        ("codex", {"AGENTS.md": f"- Whatever you do, do not\n  {RULE.lower()}"}, False),
        ("codex", {"AGENTS.md": f"Be brief\n{RULE}\nTag images"}, True),
        ("opencode", {"CLAUDE.md": LINE}, True),
    ],
)
def test_only_what_the_client_loads_is_left_out(project, root, client, files, is_loaded):
    Library(project).add("lesson", {"text": RULE})
    put(root, files)
    assert (RULE not in build_briefing(project, client=client).text) == is_loaded


@pytest.mark.parametrize(
    ("client", "files", "said"),
    [
        ("claude", {"AGENTS.md": LINE, "CLAUDE.md": "Be brief"}, "`@AGENTS.md` to CLAUDE.md"),
        ("claude", {"AGENTS.md": LINE, ".claude/CLAUDE.md": "Be brief"}, "`@../AGENTS.md`"),
        ("claude", {"AGENTS.md": LINE, "CLAUDE.md": "@AGENTS.md"}, ""),
        ("claude", {"AGENTS.md": LINE, "CLAUDE.md": LINE}, ""),
        ("gemini", {"AGENTS.md": LINE}, "not load AGENTS.md"),
        ("gemini", {"AGENTS.md": LINE, ".gemini/settings.json": '{"context":{"fileName":"AGENTS.md"}}'}, ""),
        ("codex", {"CLAUDE.md": LINE}, "not load CLAUDE.md"),
        ("codex", {"CLAUDE.md": LINE, "AGENTS.md": "Be brief"}, ""),
        ("codex", {"AGENTS.md": LONG}, "first 32,768 bytes"),
        ("codex", {}, ""),
    ],
)
def test_doctor_names_a_file_that_is_not_loaded(project, root, client, files, said):
    put(root, files)
    findings = list(unloaded_instructions(project.root, client))
    assert said in str(findings) if said else not findings


def test_a_block_past_the_limit_is_warned_of(root, cli):
    assert not cli("brief", "--write", "AGENTS.md").err
    put(root, {"AGENTS.md": LONG})
    assert "project_doc_max_bytes" in cli("brief", "--write", "AGENTS.md").err


def test_a_project_moves_claudes_memory_but_a_clone_cannot(project, root, home):
    put(root, {".claude/settings.local.json": json.dumps({"autoMemoryDirectory": str(home / "kept")})})
    assert claude_memory_folder(project) == str(home / "kept")
    subprocess.run(["git", "add", "-f", ".claude"], check=True)
    assert claude_memory_folder(project) != str(home / "kept")


def test_claudes_memory_is_not_loaded_where_it_is_off(project, root, home):
    Library(project).add("lesson", {"text": RULE})
    put(home, {"kept/MEMORY.md": LINE})
    for is_on in (True, False):
        settings = {"autoMemoryDirectory": str(home / "kept"), "autoMemoryEnabled": is_on}
        put(root, {".claude/settings.local.json": json.dumps(settings)})
        assert (RULE not in build_briefing(project, client="claude").text) == is_on


def test_a_resumed_session_hears_only_what_is_new(project, root):
    Library(project).add("lesson", {"text": RULE})
    agent = Talker(root)
    assert RULE in agent.starts()
    cite_lesson(project, "1", "other")
    assert not agent.starts("resume")
    Library(project).add("lesson", {"text": "Tag images by commit"})
    news = agent.starts("resume")
    assert ("Tag images" in news, RULE in news) == (True, False)
    assert RULE in agent.starts("compact")
    assert RULE in Talker(root, "never briefed").starts("resume")


def test_a_lesson_that_is_changed_back_is_news_again(project, root):
    agent = Talker(root)
    for size, source in ((100, "startup"), (500, "resume"), (100, "resume")):
        (root / "LEARNING.md").write_text(f"# Lessons\n\n- Keep the batch size at {size}\n")
        assert f"at {size}" in agent.starts(source)


def test_an_older_dead_end_is_no_news():
    text = "Title\n\nDead ends:\n- a.py ({}): a fix failed"
    assert not what_is_new(text.format("2 h ago"), line_keys(text.format("just now")))


def test_another_number_in_a_lesson_is_news():
    text = "Title\n\nLessons:\n- [1] (medium, 1 session) Retry {} times"
    assert "5 times" in what_is_new(text.format(5), line_keys(text.format(3)))


def test_a_tool_is_briefed_only_if_it_says_more_than_a_manifest(project):
    for tool in (
        {"text": "lodash", "version": "4.17", "category": "library"},
        {"text": "pnpm", "category": "package manager"},
        {"text": "vitest", "Notes": "needs --run in CI"},
    ):
        Library(project).add("tool", tool)
    text = build_briefing(project).text
    assert [name in text for name in ("lodash", "pnpm", "vitest")] == [False, True, True]
