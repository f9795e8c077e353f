"""All that an agent is told, and every command, spans the notebooks."""

import json
import os
import subprocess

import pytest

from learnboard_tui.agents.mcp.tools import Tools
from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop.briefing import build_briefing
from learnboard_tui.loop.context.memory_map import MemoryMap
from learnboard_tui.loop.decisions.moving import move_lesson
from learnboard_tui.loop.evidence import cite_lesson, lesson_evidence
from learnboard_tui.loop.recall import recall
from learnboard_tui.loop.review import review_items
from learnboard_tui.loop.settling import settle, undo
from learnboard_tui.loop.stats import collect_stats
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.model import Trigger
from tests.notebook.test_library import STREAM, fill, ids, lesson, markdown_in, memory_of, write

TABLE = (
    "## Lessons Learned\n\n| # | Date | Lesson | Sessions |\n|---|---|---|---|\n| 1 | 2026-05-01 | {} | 0 |\n"
)


@pytest.fixture
def library(root, home):
    return fill(root, home)


@pytest.fixture
def elsewhere(root):
    other = root.parent / "other"
    subprocess.run(["git", "init", "-q", other], check=True)
    return Project(other)


def age(*folders):
    """What is derived from a file is kept only once the file has rested."""
    for path in (each for folder in folders for each in (folder, *folder.rglob("*"))):
        os.utime(path, (1e9, 1e9))


def test_the_commands_show_and_filter_by_notebook(library, cli):
    rows = cli("lesson", "list", "--json").json
    assert (rows[0]["notebook"], rows[-1]["id"], rows[-1]["notebook"]) == ("main", "user:1", "user")
    assert [row["id"] for row in cli("lesson", "list", "--user", "--json").json] == ["user:1"]
    assert [row["id"] for row in cli("lesson", "list", "--notebook", "main", "--json").json] == ["1"]
    assert [row["id"] for row in cli("--file", "LEARNING.md", "lesson", "list", "--json").json] == ["1"]
    assert cli("lesson", "search", "stream", "--notebook", ".jules/bolt.md", "--json").json == []
    assert STREAM in cli("lesson", "search", "stream").out
    assert STREAM in cli("search", "stream").out
    assert cli("lesson", "show", STREAM, "--json").json["file"].endswith("stream.md")
    assert cli("lesson", "notebooks", "--json").json[-1]["lessons"] == 1
    assert cli("rule", "add", "Stream", "--path", "x.py", "--lesson", STREAM, "--json").code == 0
    assert collect_stats(library.project).lessons == len(rows)


def test_the_users_lesson_is_told_everywhere_and_leaves_no_file(cli, root, elsewhere):
    added = cli(
        "lesson", "add", "--user", "Squash fixups in scripts/rebase.sh before a review", "--json"
    ).json
    assert (added["id"], os.listdir(root)) == ("user:1", [".git"])
    os.mkdir(f"{elsewhere.root}/scripts")
    assert "- [user:1] (medium, 1 session) Squash" in build_briefing(elsewhere).text
    assert "[user:1]" in recall(elsewhere, "should I squash the fixups before the review?").text
    assert "[user:1]" in recall(elsewhere, "what does lesson user:1 mean").text
    assert review_items(elsewhere).items == ()


def test_a_large_project_does_not_crowd_out_the_users_lessons(library, root):
    rows = "".join(f"| {n} | 2099-01-01 | Keep part{n} of shelf{n} dry | 9 |\n" for n in range(2, 400))
    write(root, {"LEARNING.md": TABLE.format("Use uv") + rows})
    briefing = build_briefing(library.project)
    assert "user:1" in briefing.lessons
    assert briefing.below_cut


def test_a_written_briefing_holds_nothing_private(library, cli, root):
    assert cli("brief", "--write", "AGENTS.md").code == 0
    written = (root / "AGENTS.md").read_text()
    assert (STREAM in written, "Korean" in written, "image" in written) == (True, False, False)
    assert "notebook itself" in cli("brief", "--write", ".jules/bolt.md").err


def test_claude_is_not_briefed_on_the_memories_in_its_index(library, root, home):
    write(memory_of(home, root), {"unlisted.md": "---\ndescription: Never skip the canary\n---\n"})
    claude, codex = (build_briefing(library.project, client=client) for client in ("claude", "codex"))
    assert [each for each in claude.lessons if "memory" in each] == ["claude-memory:unlisted"]
    assert len([each for each in codex.lessons if "memory" in each]) == 3
    assert "Look at each" in recall(library.project, "renew one image at a time?", claude.shown).text


def test_kept_answers_notice_a_change_in_any_notebook(library, root, home):
    project, prompt = library.project, "why does the quokka importer stall on retries?"
    for folder, name in ((root, "docs/solutions/speed/new.md"), (root, ".jules/new.md"), (home, None)):
        age(root, home)
        assert (recall(project, prompt).text, MemoryMap(project).about(["src/quokka.py"])) == ("", {})
        text = "The quokka importer in src/quokka.py can stall on retries"
        if name:
            write(folder, {name: f"## 2026-01-01 - {text}\n"})
        else:
            library.add("lesson", {"text": text}, notebook="user")
        assert "quokka" in recall(project, prompt).text
        assert MemoryMap(project).about(["src/quokka.py"])
        if name:
            (folder / name).unlink()


@pytest.mark.slow
def test_the_tools_take_qualified_ids(library):
    tools = Tools(library.project)
    try:
        assert tools.add_lesson(text="Prefer rebase", notebook="user").text.startswith("Added lesson user:2")
        assert tools.search("stream large exports").data["lessons"][0]["id"] == STREAM
        assert [tools.use_lesson(each).text[:7] for each in (STREAM, "user:1", "1")] == ["Counted"] * 3
    finally:
        tools.close()
    assert set(lesson_evidence(library.project)) == {STREAM, "user:1", "1"}
    assert lesson(library, "user:1").sessions == 2


@pytest.mark.parametrize("second", ["Lesson of A", "Lesson of B"])
def test_two_files_with_one_id_are_counted_apart(root, cli, second):
    write(root, {"A.md": TABLE.format("Lesson of A"), "B.md": TABLE.format(second)})
    for name in ("A.md", "B.md", "B.md"):
        cli("--file", name, "lesson", "used", "1")
    for name in ("A.md", "B.md"):
        cli("--file", name, "lesson", "edit", "1", "--text", "Reworded")
    assert [(root / name).read_text()[-6:] for name in ("A.md", "B.md")] == ["| 1 |\n"] * 2


def test_evidence_follows_a_notebook_that_is_renamed_or_no_longer_the_main_one(root, project):
    write(root, {"LEARNING.md": TABLE.format("Use uv")})
    cite_lesson(project, "1", "first")
    (root / "LEARNING.md").rename(root / "LESSONS.md")
    assert list(lesson_evidence(project)) == ["1"]
    (root / "LESSONS.md").rename(root / "LEARNING.md")
    write(root, {".learnboard/config.toml": 'file = "NEW.md"\nnotebooks = ["LEARNING.md"]\n'})
    assert list(lesson_evidence(Project(root))) == ["LEARNING:1"]


def test_review_settles_a_pair_across_notebooks(library, root, home):
    library.add("lesson", {"text": "Stream large exports"})
    library.add("lesson", {"text": "Answer in Korean"})
    before = markdown_in(root, home)
    items = {item.sides[1].id: item for item in review_items(library.project).items}
    assert "merge" not in items["user:1"].to_json()["choices"]
    outcome = settle(library.project, items[STREAM], "keep-first")
    assert STREAM not in ids(library)
    undo(library.project, outcome)
    assert markdown_in(root, home) == before


def test_a_move_takes_the_evidence_and_the_rule_and_is_undone(library, root, home, elsewhere):
    project, rules = library.project, Rules(library.project)
    cite_lesson(project, "1", "first")
    library.edit(lesson(library, "1"), {"text": "Use uv, always"})
    cite_lesson(project, "1", "second")
    library.write_citations()
    rules.add("Use uv", Trigger("pip install"), deny=True, lesson="1")
    before = markdown_in(root, home), (root / ".learnboard/rules.toml").read_text()

    outcome = move_lesson(project, lesson(library, "1"))
    assert (outcome.id, lesson(library, "user:2").sessions, "1" in ids(library)) == ("user:2", 3, False)
    assert {key: each.cited for key, each in lesson_evidence(project).items()} == {"user:2": 2}
    assert [(each.lesson, each.deny) for each in Rules(elsewhere).read().rules] == [("user:2", True)]
    assert [each.scope for each in rules.read().rules] == ["user"]

    undo(project, outcome)
    assert (markdown_in(root, home), (root / ".learnboard/rules.toml").read_text()) == before
    assert (list(lesson_evidence(project)), Rules(elsewhere).read().rules) == (["1"], [])


@pytest.mark.parametrize("target", ["user", "main", "docs/notes", ".jules/bolt", "claude-memory"])
def test_a_move_loses_no_word(library, target):
    moved = lesson(library, move_lesson(library.project, lesson(library, STREAM), target).id)
    for words in ("Stream large exports", "Write each row as it is read", "exporter", "memory", "speed"):
        assert words in moved.source
    assert moved.date == "2026-05-02"


def test_a_long_document_that_was_moved_is_still_told_by_its_title(library, root):
    story = "You must never buffer a sheet. " * 60
    write(
        root, {"docs/solutions/long.md": f"# Exports ran out of memory\n\n{story}\n\n## Fix\n\nSend rows.\n"}
    )
    move_lesson(library.project, lesson(library, "docs/solutions:long"))
    assert "Exports ran out of memory — Fix: Send rows." in build_briefing(library.project).text


def test_a_move_that_fails_changes_nothing(library, root, home):
    seen = lesson(library, "1")
    library.edit(seen, {"text": "Use uv, and never pip"})
    before = markdown_in(root, home)
    with pytest.raises(LearnboardError, match="changed meanwhile"):
        move_lesson(library.project, seen)
    assert markdown_in(root, home) == before


def test_the_command_moves_and_only_a_person_moves_a_rule(library, cli):
    assert cli("lesson", "move", STREAM, "--json").json["id"] == "user:2"
    assert cli("review", "undo").code == 0
    assert STREAM in ids(library)
    Rules(library.project).add("Use uv", Trigger("pip install"), lesson="1")
    assert "confirmation" in cli("lesson", "move", "1").err
    assert "already" in cli("lesson", "move", "user:1").err


def test_a_users_rule_binds_a_project_that_was_never_set_up(cli, elsewhere):
    assert cli("rule", "add", "--user", "--deny", "Use uv", "--command", "pip install").code == 0
    payload = {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "cwd": elsewhere.root,
        "tool_name": "Bash",
        "tool_input": {"command": "pip install rich"},
    }
    done = subprocess.run(
        ["learnboard-hook", "claude"], input=json.dumps(payload), capture_output=True, text=True, check=True
    )
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_sandboxed_agent_is_sent_to_the_tools(project):
    assert "learnboard fact remember" in build_briefing(project).text
    assert "learnboard fact" not in build_briefing(project, sandboxed=True).text
