"""Rules that come in time: holding a call once, moments, alternative checks and edited files."""

import json
import os

import pytest

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.hook import respond
from learnboard_tui.rules.model import Trigger
from learnboard_tui.rules.moments import MOMENTS
from learnboard_tui.rules.trial import PastAction, PastWork
from learnboard_tui.sessions.hook_state import state_folder
from learnboard_tui.sessions.steps import COMMAND, EDIT, Step

PASSED = "=== 3 passed in 0.01s ===\n"


def test_a_call_is_held_once_for_all_its_reminders(rules, agent):
    ids = [rules.add(f"Wish {n}", Trigger(at="commit")).id for n in range(5)]
    rules.add("Sign it", Trigger("git commit"))
    held = agent.asks("git add . && git commit -m a").deny
    assert all(f"Wish {n}" in held for n in range(5)) and "Sign it" in held and "goes through" in held
    again = agent.asks("git commit -m other")
    assert (again.deny, again.context) == ("", "")
    counts = rules.counts()[ids[0]]
    assert (counts.reminded, counts.went_ahead, counts.denied) == (1, 1, 0)


def test_more_reminders_than_fit_still_cost_one_round(rules, agent):
    for n in range(15):
        rules.add(f"{n} " + "word " * 190, Trigger(at="push"))
    assert len(agent.asks("git push").deny) < 10_000
    assert not agent.asks("git push").deny


def test_each_context_is_told_for_itself(rules, agent):
    rules.add("Dump first", Trigger("alembic upgrade"))
    agent.handlers = ("rules", "session")

    def holds(**fields):
        return [bool(agent.asks("alembic upgrade", **fields).deny) for _ in range(2)]

    assert holds() == holds(agent="helper") == [True, False]
    agent.send(base.SESSION_START, source="compact")
    assert (holds(), holds(agent="helper")) == ([True, False], [False, False])
    agent.send(base.SUBAGENT_START, source="compact", agent="helper")
    assert holds(agent="helper") == [True, False]
    agent.session = "two"
    assert holds() == [True, False]


def test_a_hold_that_cannot_be_remembered_is_only_a_note(rules, agent, project):
    rules.add("Dump first", Trigger("alembic upgrade"))
    os.makedirs(os.path.dirname(state_folder(project)), exist_ok=True)
    open(state_folder(project), "w").close()
    reply = agent.asks("alembic upgrade")
    assert not reply.deny and "Dump first" in reply.context


def test_a_denial_does_not_use_up_a_reminder(rules, agent):
    rules.add("Never force", Trigger("git push --force"), deny=True)
    rules.add("Tell the team", Trigger(at="push"))
    assert "Tell the team" not in agent.asks("git push --force").deny
    assert "Tell the team" in agent.asks("git push").deny


@pytest.mark.parametrize("moment", [name for name, commands in MOMENTS.items() if commands])
def test_a_moment_is_its_commands_and_no_look_at_them(rules, agent, moment):
    rules.add("No", Trigger(at=moment), deny=True)
    assert all(agent.asks(f"cd . && {command} x").deny for command in MOMENTS[moment])
    for command in ("git log", "gh pr view 1", "gh release list", "git tag -l", "git stash push", "npm pack"):
        assert not agent.asks(command).deny, command


def test_finish_follows_only_a_turn_that_edited(rules, agent):
    rules.add("Update the manual", Trigger(at="finish", edited="*.py"))
    assert agent.stops() == ""
    agent.wrote("notes.md")
    assert agent.stops() == ""
    agent.runs("echo a > a.py")
    assert agent.stops(agent="helper") == ""
    assert "Update the manual" in agent.stops()
    for _ in range(2):
        agent.wrote("a.py")
        assert agent.stops() == ""


def test_finish_sees_what_a_script_wrote(rules, agent, shell):
    shell("echo a > a.py && git add . && git commit -qm a")
    rules.add("Update the manual", Trigger(at="finish"))
    agent.send(base.PROMPT, text="go")
    shell("sleep 0.02; echo bb > a.py")
    assert "Update the manual" in agent.stops()


def test_finish_never_loops_even_if_the_client_hides_that_it_went_on(rules, agent):
    rules.add("Test it", Trigger(at="finish", requires="pytest"), deny=True)
    for _ in range(2):
        agent.wrote("a.py")
        assert "Test it" in (told := agent.stops())
        assert agent.send(base.PROMPT, text=told).context == ""
        agent.wrote("a.py")
        assert agent.stops() == ""
    agent.wrote("a.py")
    agent.ran("pytest", 0, PASSED)
    assert agent.stops() == ""


def test_a_client_that_cannot_go_on_hears_of_finish_with_its_first_edit(rules, agent):
    rules.add("Update the manual", Trigger(at="finish"))
    agent.client = "opencode"
    assert "Update the manual" in agent.wrote("a.py").context
    assert agent.wrote("a.py").context == ""


def test_either_check_will_do_and_only_the_named_files_count(rules, agent, shell):
    shell("echo a | tee a.py b.md && git add . && git commit -qm a")
    rules.add("Test", Trigger(at="commit", requires=["pytest", "make check"], edited="*.py"), deny=True)
    shell("touch -d '1 minute ago' a.py; echo scratch > new.py")
    agent.wrote("b.md")
    assert not agent.asks("git commit -a").deny
    assert agent.asks("git add . && git commit").deny and agent.asks("echo b > a.py; git commit -a").deny
    agent.wrote("a.py")
    assert "`pytest` or `make check`" in agent.asks("git commit -a").deny
    assert not agent.asks("make check && git commit -a").deny
    agent.ran("make check")
    agent.wrote("b.md", "more")
    assert not agent.asks("git commit -a").deny
    agent.wrote("a.py", "more")
    assert agent.asks("git commit -a").deny
    shell("git commit -qam b")
    assert not agent.asks("git commit -a").deny


def test_at_a_push_the_work_is_the_whole_branch(rules, agent, shell):
    shell("echo a > a.sql && git add . && git commit -qm a && git update-ref refs/remotes/origin/main HEAD")
    rules.add("Tell the DBA", Trigger(at="push", edited="*.sql"), deny=True)
    assert not agent.asks("git push").deny
    shell("echo b > a.sql && git commit -qam b")
    assert agent.asks("git push").deny


@pytest.mark.parametrize("check", ["pytest", "tests"])
@pytest.mark.parametrize("edits_meanwhile", [False, True])
def test_a_check_in_the_background_is_about_the_code_at_its_start(rules, agent, check, edits_meanwhile):
    rules.add("Test", Trigger(at="commit", requires=check), deny=True)
    agent.handlers = ("rules", "ledger")
    agent.asks("pytest", call_id="c")
    agent.send(base.AFTER_RUN, command="pytest", call_id="c", background=True)
    assert agent.asks("git commit").deny
    if edits_meanwhile:
        agent.wrote("a.py")
    agent.send(base.AFTER_RUN, call_id="c", exit_code=0, output=PASSED)
    assert bool(agent.asks("git commit").deny) is edits_meanwhile


def test_the_trial_knows_moments_and_edited_files():
    done = ["a.md", "git commit -m 1", "a.py", "git commit -m 2", "a.md", "git commit -m 3"]
    done += ["a.py", "make check", "a.md", "git commit -m 4", "git push"]
    steps = [
        Step(COMMAND, n, text=each, exit_code=0) if " " in each else Step(EDIT, n, path=f"/shop/{each}")
        for n, each in enumerate(done)
    ]
    past = PastWork(PastAction("s", "/shop", step) for step in steps)

    def hits(**parts):
        return [hit.subject for hit in past.trial(Trigger(**parts)).hits]

    assert hits(at="commit", edited="*.py", requires="pytest || make check") == ["git commit -m 2"]
    assert hits(at="push", edited="*.py") == ["git push"]
    assert (hits(at="finish", edited="*.py"), hits(at="finish", edited="*.go")) == (["a.py"], [])


def test_the_new_parts_in_the_commands_and_the_file(cli, rules, root):
    options = ("--at", "commit", "--requires", "pytest", "--requires", "psql 'a || b'", "--edited", "*.py")
    added = cli("rule", "add", "Test", *options, "--json").json
    assert (added["at"], added["requires"], added["edited"]) == ("commit", "pytest || psql 'a || b'", "*.py")
    assert rules.get(added["id"]).trigger.checks == ("pytest", "psql 'a || b'")
    edited = cli("rule", "edit", added["id"], "--command", "make ship", "--json").json
    assert (edited["at"], edited["requires"]) == ("", added["requires"])
    cli("rule", "propose", "Test", *options)
    assert rules.proposals()[0].trigger == Trigger.of(added)
    assert "pull-request" in cli("rule", "add", "a", "--at", "lunch").err
    (root / ".learnboard/rules.toml").write_text('[[rule]]\ntext = "a"\nat = "push"\nrequires = ["a", "b"]\n')
    assert rules.read().rules[0].trigger.checks == ("a", "b")


def test_a_rule_that_repeats_its_lesson_follows_it(cli, agent, root):
    (root / "LEARNING.md").write_text("## Lessons\n\n| ID | Lesson |\n|---|---|\n| 1 | Use uv add here |\n")
    cli("rule", "add", "Use uv add here", "--command", "pip", "--lesson", "1", "--deny")
    cli("rule", "add", "My own words", "--command", "conda", "--lesson", "1", "--deny")
    assert cli("lesson", "edit", "1", "--text", "Go through poetry").code == 0
    assert "Go through poetry" in agent.asks("pip").deny and "My own words" in agent.asks("conda").deny
    assert [each["text"] for each in cli("rule", "list", "--json").json] == [
        "Go through poetry",
        "My own words",
    ]


def test_a_projects_rule_spares_git_in_another_repository(rules, agent, shell, root, tmp_path_factory):
    away = tmp_path_factory.mktemp("away").as_posix()
    shell(f"git commit --allow-empty -m a && git worktree add {away}/tree && git clone . {away}/copy")
    shell(f"git init {away}/other")
    rules.add("No", Trigger(at="push"), deny=True)
    rules.add("No", Trigger("kubectl delete"), deny=True)
    for command in (
        f"git -C {away}/other push",
        f"cd {away}/other && git push",
        f"mkdir {away}/new && cd {away}/new && git init && git push",
        'D=$(mktemp -d); git -C "$D" push',
        "git -C $TMPDIR/a push",
    ):
        assert not agent.asks(command).deny, command
    for command in (
        f"git -C {away}/tree push",
        f"git -C {away}/copy push",
        f"git clone . {away}/new && cd {away}/new && git push",
        f"(cd {away}/other && git push); git push",
        f"cd {away}/other && cd - && git push",
        "cd $SOMEWHERE && git push",
        f"TMP={root.as_posix()}; git -C $TMP push",
        f"cd {away}/other && kubectl delete pod a",
    ):
        assert agent.asks(command).deny, command
    rules.add("Nowhere", Trigger("git push --force"), deny=True, user=True)
    assert agent.asks(f"git -C {away}/other push --force").deny


def test_tests_that_passed_in_another_project_do_not_count(rules, agent, tmp_path_factory):
    rules.add("Test first", Trigger("git commit", "pytest"), deny=True)
    agent.ran(f"cd {tmp_path_factory.mktemp('away').as_posix()} && pytest", output=PASSED)
    assert agent.asks("git commit -m a").deny
    agent.ran("cd . && pytest", output=PASSED)
    assert not agent.asks("git commit -m a").deny


def test_an_untracked_file_is_work_only_if_it_is_added(rules, agent, shell):
    shell("git commit --allow-empty -m a && touch try.py notes.md")
    rules.add("Test first", Trigger("git commit", "pytest", edited="*.py"), deny=True)
    assert not agent.asks("git add notes.md && git commit -m 'To add notes'").deny
    for added in ("try.py", ".", "-A", "'*.py'"):
        assert agent.asks(f"git add {added} && git commit -m a").deny, added


def test_a_flags_value_is_no_verb_of_gh(rules, agent):
    rules.add("No", Trigger(at="pull-request"), deny=True)
    assert not agent.asks("gh pr list --search create").deny
    assert agent.asks("gh pr -R shop/web create").deny


@pytest.mark.parametrize(
    ("before", "after", "is_work"),
    [("true", "true", False), ("echo c > a.py", "true", True), ("true", "echo c > a.py", True)],
)
def test_a_stash_and_its_pop_are_no_work_to_finish(rules, agent, shell, before, after, is_work):
    rules.add("Update the manual", Trigger(at="finish"))
    shell("echo a > a.py && git add . && git commit -qm a && echo b > a.py && touch -d '1 minute ago' a.py")
    agent.send(base.PROMPT, text="go")
    shell(f"sleep 0.02; {before}")
    agent.runs("git stash")
    agent.runs("git stash pop")
    shell(after)
    assert bool(agent.stops()) == is_work


def test_calls_made_side_by_side_are_all_held(rules, root, tmp_path_factory):
    rules.add("Dump first", Trigger("alembic upgrade"))
    transcript = tmp_path_factory.mktemp("client") / "session.jsonl"
    transcript.write_text('{"id": "first"}\n{"id": "second"}\n')

    def asks(call):
        payload = {"session_id": "one", "cwd": str(root), "transcript_path": str(transcript)}
        payload |= {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": call}
        payload |= {"tool_input": {"command": f"alembic upgrade {call}"}}
        return respond("claude", json.dumps(payload).encode()).decode()

    answers = [asks("first"), asks("second")]
    assert all("deny" in each and "Dump first" in each for each in answers)
    transcript.write_text(transcript.read_text() + "\n".join([*answers, '{"id": "retry"}\n']))
    assert asks("retry") == asks("unrecorded") == ""
