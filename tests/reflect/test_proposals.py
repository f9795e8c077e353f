import os
import shutil
import subprocess
import time

import pytest

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.cli.review import _step_through
from learnboard_tui.errors import LearnboardError
from learnboard_tui.learn.reflect.reading import backlog
from learnboard_tui.loop.decisions.review_count import count_again
from learnboard_tui.loop.keeper import keep_sessions
from learnboard_tui.loop.review import review_items
from learnboard_tui.loop.settling import accept_all, settle, undo
from learnboard_tui.sessions.database import folder_in
from tests.sessions.transcripts import Claude

TOKEN = "ghp_" + "a1B2" * 9
pytestmark = pytest.mark.usefixtures("said")


def quoting(text, session="cccccccc-3", **more):
    return {"text": f"About {len(text)} things", "quotes": [{"session": session, "text": text}], **more}


def on_disk(home, words):
    return [
        path
        for path in (home / "learnboard").rglob("*")
        if path.is_file() and words.encode() in path.read_bytes()
    ]


def test_a_proposal_waits_privately_with_the_persons_own_words(cli, root, propose, proposal, waiting):
    assert "from 3 sessions" in propose(proposal).out
    [item] = waiting()
    assert [each["text"] for each in item["quotes"]] == [
        "And don’t forget the `changelog` entry",
        "forgot the changelog",
        "변경 기록도 꼭 적어줘",
    ]
    assert (item["text"], item["sessions"], item["quotes"][1]["session"]) == (
        proposal["text"],
        3,
        "bbbbbbbb-2",
    )
    assert f'{item["quotes"][1]["date"]}, session bbbbbb-2: "forgot' in cli("review", "list").out
    assert not (root / "LEARNING.md").exists()
    cli("review", "settle", item["key"], "accept")
    [lesson] = cli("lesson", "list", "--json").json
    assert (lesson["sessions"], lesson["confidence"]) == (3, "high") and waiting() == []
    assert "forgot the changelog" in cli("lesson", "show", lesson["id"]).out
    assert "forgot" not in (root / "LEARNING.md").read_text()
    cli("review", "undo")
    assert waiting() == [item] and cli("lesson", "list", "--json").json == []


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (quoting("always water the plants"), "did not type that"),
        (quoting("forgot the changelog"), "did not type that"),
        (quoting("git commit -m wip"), "did not type that"),
        (quoting("Do not push", "dddddddd-4"), "no session dddddddd-4"),
        (quoting("o"), "too short"),
        (quoting("…"), "too short"),
        (quoting(f"use {TOKEN}"), "GitHub token"),
        (quoting("Do not push") | {"text": f"Push with {TOKEN}"}, "GitHub token"),
        (quoting("Do not push", lesson=99), "no lesson 99"),
        (quoting("Do not push", kind=["x"]), "`kind` is"),
        ({"text": "x", "quotes": [{"file": "../outside.md", "text": "some words"}]}, "no such file"),
        ({"text": "x", "quotes": [{"file": ".git/HEAD", "text": "refs/heads"}]}, "no instruction file"),
        ({"text": "x", "quotes": [7]}, "a quote is"),
        ({"text": "x"}, "`quotes` must be"),
        ("words", "is an object"),
    ],
)
def test_a_bad_proposal_is_named_and_the_good_one_kept(propose, proposal, waiting, home, bad, reason):
    done = propose(bad, proposal)
    assert done.code == 0 and reason in done.out and TOKEN not in done.out and not on_disk(home, TOKEN)
    assert [item["text"] for item in waiting()] == [proposal["text"]]


@pytest.mark.parametrize(
    "listing", ["", '[{"text": "x",]', "7", "[" * 100_000, "[" + "1," * 99 + "1]"], ids=len
)
def test_malformed_input_marks_nothing(cli, project, listing):
    cli("reflect")
    done = cli("reflect", "propose", stdin=listing)
    assert done.code == 1 and "Nothing was saved" in done.err and backlog(project).prompts == 6


def test_an_ellipsis_cannot_hide_a_not(propose, waiting):
    propose(quoting("Do … push to main"))
    assert waiting()[0]["quotes"][0]["text"] == "Do not push to main"


def test_twice_adds_nothing_and_a_rejection_holds_in_other_words(cli, propose, proposal, waiting):
    propose(proposal | {"quotes": proposal["quotes"][:2]})
    reworded = proposal | {"text": "Add a changelog entry with each change you make"}
    propose(proposal, reworded, proposal)
    [item] = waiting()
    assert len(item["quotes"]) == 3
    cli("review", "settle", item["key"], "reject")
    assert propose(proposal, reworded).out.count("rejected this before") == 2 and waiting() == []


def test_a_wish_that_only_resembles_an_earlier_one_is_not_merged_into_it(propose, proposal, waiting):
    propose(proposal)
    (before,) = waiting()
    other = {**proposal, "text": proposal["text"].rstrip(".") + ", and publish it."}
    assert '"distinct": true' in propose(other).out
    assert waiting() == [before]
    propose({**other, "distinct": True})
    assert {item["text"] for item in waiting()} == {proposal["text"], other["text"]}


def test_a_trigger_comes_back_with_its_trial_and_can_be_mended(cli, propose, proposal, waiting):
    assert "trigger was dropped" in propose(proposal | {"trigger": {"command": "^git.+"}}).out
    assert "would not have fired" in propose(proposal | {"trigger": {"command": "hg commit"}}).out
    assert (
        "3 times in 3 sessions.\n   - git commit -m wip"
        in propose(proposal | {"trigger": {"command": "git commit"}}).out
    )
    [item] = waiting()
    cli("review", "settle", item["key"], "accept", "--text", "Write the changelog first")
    [rule] = cli("rule", "list", "--json").json
    assert (rule["text"], rule["command"], rule["deny"], rule["lesson"]) == (
        "Write the changelog first",
        "git commit",
        False,
        "1",
    )
    propose(proposal)
    assert waiting() == []


def test_a_ban_in_a_file_becomes_a_rule_and_no_lesson(cli, root, propose, waiting):
    (root / "AGENTS.md").write_text("## Forbidden\n- Running **npm\n  install**\n")
    quotes = [{"file": "AGENTS.md", "text": "Running npm install"}]
    propose({"text": "Use pnpm", "quotes": quotes, "trigger": {"command": "npm install"}})
    cli("review", "settle", waiting()[0]["key"], "deny")
    assert cli("rule", "list", "--json").json[0]["deny"] and not (root / "LEARNING.md").exists()


def test_several_are_accepted_and_undone_as_one_each_in_its_place(
    cli, root, project, propose, proposal, waiting
):
    personal = quoting("Do not push to main", scope="user", trigger={"command": "git push"})
    propose(personal, quoting("Fix the cart", "aaaaaaaa-1", kind="fact"), proposal)
    items = review_items(project).items
    assert items[0].sides[0].text == proposal["text"]
    outcome = accept_all(project, items)
    assert [each["id"] for each in cli("lesson", "list", "--json").json] == ["1", "user:1"]
    assert (
        cli("rule", "list", "--json").json[0]["scope"] == "user"
        and len(cli("fact", "list", "--json").json) == 1
    )
    with pytest.raises(LearnboardError, match="settled or changed"):
        settle(project, items[0], "accept")
    undo(project, outcome)
    assert len(waiting()) == 3
    assert [cli(kind, "list", "--json").json for kind in ("lesson", "rule", "fact")] == [[], [], []]
    assert settle(project, items[0], "accept-user").id.startswith("user:")


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_lesson_that_is_said_again_is_marked_and_offered_its_moment(
    cli, home, root, propose, proposal, waiting, by_hand
):
    if by_hand:
        cli("lesson", "add", proposal["text"])
    propose(proposal)
    cli("review", "accept-all")
    assert waiting() == []
    Claude(home, root, "later", time.time() + 5).prompt("the changelog, please!")
    again = {"lesson": "1", "quotes": [{"session": "later", "text": "the changelog, please"}]}
    assert "had to be said again" in propose(again).out
    [item] = waiting()
    assert item["kind"] == "repeat" and cli("lesson", "show", "1", "--json").json["said_again"] == 1
    cli("review", "settle", item["key"], "at-commit")
    propose(again)
    assert cli("rule", "list", "--json").json[0]["lesson"] == "1" and waiting() == []


def test_a_lesson_that_is_gone_is_proposed_anew_once_it_is_said_again(
    cli, home, root, propose, proposal, waiting
):
    propose(proposal)
    cli("review", "accept-all")
    cli("lesson", "rm", "1")
    propose(proposal)
    assert waiting() == []
    Claude(home, root, "later", time.time() + 5).prompt("the changelog, please!")
    propose({**proposal, "quotes": [{"session": "later", "text": "the changelog, please"}]})
    assert [(item["kind"], item["sessions"]) for item in waiting()] == [("proposal", 4)]


def test_half_a_character_in_a_name_is_only_not_found(cli, propose):
    assert (
        "no such file" in propose({"text": "Ask", "quotes": [{"file": "\ud83d.md", "text": "ask first"}]}).out
    )
    assert "no session" in cli("session", "handoff", "\udcff").err


def test_stats_count_repeats_among_the_prompts_that_were_reflected_on(cli, said, propose, proposal):
    assert cli("stats", "--json").json["repeats"] == []
    cli("reflect")
    said[2].prompt("not reflected on")
    propose(proposal)
    assert [(each["prompts"], each["per_100"]) for each in cli("stats", "--json").json["repeats"]] == [
        (2, 0),
        (2, 50),
        (2, 50),
    ]
    assert "PER 100" in cli("stats").out


def test_forgetting_a_session_takes_its_quotes_and_what_rested_on_them(cli, home, propose, proposal, waiting):
    propose(proposal, quoting("forgot the changelog again", "bbbbbbbb-2"))
    assert cli("session", "forget", "bbbbbbbb-2").code == 0
    assert [item["sessions"] for item in waiting()] == [2]
    assert not on_disk(home, "forgot the changelog") and not on_disk(home, "About 26 things")


@pytest.mark.parametrize(
    "opt_out", ["project off", "config set history false", "config set --user history false"]
)
def test_an_opt_out_takes_all(cli, home, propose, proposal, opt_out):
    propose(proposal)
    assert on_disk(home, proposal["text"]) and cli(*opt_out.split()).code == 0
    assert not on_disk(home, "changelog") and "changelog" not in cli("reflect", "--all").out


@pytest.mark.parametrize("looks_first", [False, True])
def test_proposals_follow_a_move_and_go_with_an_opt_out(
    looks_first, cli, home, root, monkeypatch, propose, proposal, waiting
):
    propose(proposal)
    monkeypatch.chdir(root.rename(root.with_name("renamed")))
    if looks_first:
        cli("session", "list")
        assert len(waiting()) == 1
    cli("project", "off")
    assert not on_disk(home, "changelog")


def test_quotes_last_as_long_as_their_session_under_a_pulled_setting(
    cli, said, project, propose, proposal, waiting
):
    for each in said:
        os.utime(each.path, (time.time() - 29 * 86400,) * 2)
    propose(proposal)
    write_atomic(project.config_file, b"history = false")
    assert waiting() == []
    os.remove(project.config_file)
    assert [item["sessions"] for item in waiting()] == [3]


def test_what_an_opt_out_erased_is_reflected_on_again(cli, propose, proposal):
    cli("reflect")
    propose(proposal)
    cli("project", "off")
    cli("project", "on")
    assert "forgot the changelog again" in cli("reflect").out


def test_worktrees_share_the_proposals(root, monkeypatch, propose, proposal, waiting):
    propose(proposal)
    subprocess.run(["git", "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    subprocess.run(["git", "worktree", "add", "-q", "../other"], check=True)
    monkeypatch.chdir(root.parent / "other")
    assert len(waiting()) == 1


def test_at_a_terminal_a_proposal_is_edited_and_accepted(
    cli, project, propose, proposal, monkeypatch, capsys
):
    propose(proposal)
    monkeypatch.setattr("click.getchar", lambda: "e")
    monkeypatch.setattr("click.edit", lambda text, **_: f"{text}, in Korean\n")
    _step_through(project)
    assert "in 3 sessions" in capsys.readouterr().out
    assert cli("lesson", "list", "--json").json[0]["text"] == f"{proposal['text']}, in Korean"


@pytest.mark.parametrize(
    "notebook", ["## Lessons\n\n- Old one\n", "## Lessons\n\n| # | Lesson |\n|---|---|\n| 1 | Old one |\n"]
)
def test_a_notebook_without_counts_takes_the_lesson_too(cli, root, propose, proposal, notebook):
    (root / "LEARNING.md").write_text(notebook)
    propose(proposal)
    assert cli("review", "accept-all").code == 0
    lesson = cli("lesson", "list", "--json").json[-1]
    assert lesson["text"] == proposal["text"]
    assert len(cli("lesson", "show", lesson["id"], "--json").json["quotes"]) == 3


def test_a_transcript_that_was_deleted_on_purpose_takes_its_quotes(cli, home, root, propose):
    session = Claude(home, root, "private-1", time.time() - 60).prompt("keep the surprise quiet")
    assert propose(quoting("keep the surprise quiet", "private-1")).code == 0
    session.path.unlink()
    assert "About" not in cli("reflect").out and not on_disk(home, "surprise")


def test_a_count_that_missed_a_hidden_proposal_ends_when_its_sessions_are_back(
    cli, project, propose, proposal
):
    propose(proposal)
    shutil.rmtree(folder_in(project.data_dir))
    count_again(project)  # Makes an empty store.
    tally = count_again(project)
    assert (tally.items, tally.holds()) == (0, True)
    cli("session", "list")
    assert not tally.holds()
    assert count_again(project).items == 1


def test_a_value_that_reaches_an_env_file_later_leaves_the_quotes(cli, home, root, project, propose):
    Claude(home, root, "eeeeeeee-5").prompt("Always unseal with plum7Tree41 first")
    propose(quoting("unseal with plum7Tree41", "eeeeeeee-5") | {"text": "Unseal with plum7Tree41"})
    assert "plum7Tree41" in cli("review", "list").out
    (root / ".env").write_text("VAULT_PASSWORD=plum7Tree41\n")
    shown = cli("review", "list").out
    assert "unseal with [redacted]" in shown and "plum7Tree41" not in shown
    keep_sessions(project)
    assert on_disk(home, "plum7Tree41") == []
