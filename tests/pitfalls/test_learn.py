import json
import re
import shutil
import time
from datetime import UTC, datetime

import pytest

from learnboard_tui.learn.history import learn_history
from learnboard_tui.learn.instructions import statements_in
from learnboard_tui.sessions.store import Sessions

REFUSED = ("cat -A a.txt", "cat: illegal option -- A")
WORKED = ("cat -A a.txt", "a$")


@pytest.fixture
def claude_folder(home, root):
    folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(root))
    (folder / "memory").mkdir(parents=True)
    return folder


@pytest.fixture
def transcript(claude_folder, root):
    def write(session, hours_ago, *commands):
        turns = [("user", f"Look at the file, {session}")]
        for number, (command, output) in enumerate(commands):
            call = f"toolu_{session}_{number}"
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
            turns += [
                ("assistant", [use]),
                ("user", [{"type": "tool_result", "tool_use_id": call, "content": output}]),
            ]
        with (claude_folder / f"{session}.jsonl").open("w") as file:
            for number, (role, content) in enumerate(turns):
                moment = datetime.fromtimestamp(time.time() - hours_ago * 3600 + number, UTC).isoformat()
                row = {"type": role, "uuid": f"{session}-{number}", "sessionId": session, "cwd": str(root)}
                print(
                    json.dumps({**row, "timestamp": moment, "message": {"role": role, "content": content}}),
                    file=file,
                )

    return write


def counts(found):
    return [each["count"] for each in found["pitfalls"]]


def test_nothing_is_counted_twice_and_pitfalls_outlive_transcripts(cli, session, transcript, claude_folder):
    transcript("one", 3, REFUSED)
    transcript("two", 2, REFUSED)
    session("two").ran(*REFUSED)
    assert counts(cli("learn", "--json").json) == [2]
    transcript("zero", 4, ("ls", "a.txt"))
    assert counts(cli("learn", "--json").json) == [2]
    shutil.rmtree(claude_folder)
    assert "2 times in 2 sessions, such as two" in cli("learn").out
    assert session("three").before(REFUSED[0])


def test_older_sessions_that_are_read_later_do_not_revive_what_has_worked_since(
    project, pitfalls, transcript
):
    transcript("one", 3, REFUSED, REFUSED)
    transcript("two", 2, WORKED)
    Sessions(project).refresh()
    assert learn_history(project, most_commands=1).left == 1
    assert learn_history(project) == (2, 1, 0)
    assert [each.state for each in pitfalls.all(everything=True)] == ["retired"]


def test_init_ends_with_what_it_found_and_how_to_turn_that_off(cli, transcript):
    transcript("one", 3, REFUSED, REFUSED)
    assert "cat -A" not in cli("init", "--agent", "claude", "--print").out
    said = cli("init", "--agent", "claude").out
    assert "`cat -A` fails here" in said and "history false" in said
    assert counts(cli("init", "--agent", "claude", "--json").json["learned"]) == [2]


def test_with_history_off_only_the_projects_files_are_read(cli, root, transcript, claude_folder):
    transcript("one", 3, REFUSED, REFUSED)
    (claude_folder / "memory/MEMORY.md").write_text("- Never run `git push --force`.\n")
    (root / "AGENTS.md").write_text("- Never use `pip install`.\n")
    cli("config", "set", "--user", "history", "false")
    found = cli("learn", "--json").json
    assert (found["pitfalls"], found["files"], found["new_proposals"]) == ([], ["AGENTS.md"], 1)


def test_written_rules_are_proposed_once_and_never_through_a_link(cli, root, home, claude_folder):
    (root / ".cursor/rules").mkdir(parents=True)
    (root / ".cursor/rules/js.mdc").write_text("---\nglobs: '*'\n---\nNever run `yarn add`.\n")
    (root / "CLAUDE.md").write_text("# Shop\n- Write clearly.\n- Never use `pip install`.\n")
    (claude_folder / "memory/git.md").write_text("Never run `git push --force`.\n")
    (home / "private.md").write_text("Never run `terraform apply`.\n")
    (root / "AGENTS.md").symlink_to(home / "private.md")
    cli("lesson", "add", "Never run `docker system prune`.")
    first = cli("learn", "--json")
    assert first.json["new_proposals"] == 4 and "terraform" not in first.out and "AGENTS.md" in first.err
    assert cli("learn", "--json").json["new_proposals"] == 0


def test_statements_are_items_and_paragraphs_without_code():
    text = "# A\nOne\nline.\n\n- **Two**\n  more\n1. Three\n```sh\nNever\n```\n<!-- hidden -->\n"
    assert statements_in(text) == ["One line.", "Two more", "Three"]
