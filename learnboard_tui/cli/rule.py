"""`learnboard rule`."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from learnboard_tui.basics.text import ago, short_id
from learnboard_tui.cli.common import (
    answer,
    collect_seldom,
    current_project,
    json_option,
    print_json,
    print_table,
    say,
    warn,
)
from learnboard_tui.errors import LearnboardError, UsageError, explain
from learnboard_tui.project import Project
from learnboard_tui.rules.model import Rule, Trigger
from learnboard_tui.rules.moments import MOMENTS
from learnboard_tui.rules.validation import doubt_about, require_usable

if TYPE_CHECKING:
    from learnboard_tui.rules.book import Rules
    from learnboard_tui.rules.firings import Counts, Firing
    from learnboard_tui.rules.trial import PastWork, Trial

_HITS_SHOWN = 5
_REFRESH_SECONDS = 10
_TRIGGER_OPTIONS = (
    ("--command", "PATTERN", "A program, its subcommands in order, and flags in any place; * is any text."),
    ("--at", "MOMENT", f"One of {', '.join(MOMENTS)}."),
    (
        "--requires",
        "CHECK",
        "Fire unless this command has passed since the last edit; `tests` is any test run. "
        "If it is given more than once, any one will do.",
    ),
    ("--edited", "GLOB", "Fire only if the work changed such files."),
    ("--path", "GLOB", "Files that an edit or a shell command changes, such as 'gen/**'."),
    ("--adds", "TEXT", "Fire only if the lines that an edit adds hold this text."),
)
_lesson_option = click.option("--lesson", metavar="ID", help="The lesson that it enforces.")

Given = str | tuple[str, ...] | None
"""The value of one of a trigger's options."""


def _trigger_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, metavar, text in reversed(_TRIGGER_OPTIONS):
        command = click.option(name, metavar=metavar, help=text, multiple=name == "--requires")(command)
    return command


@click.group()
def rule() -> None:
    """Lessons with a trigger: they remind an agent, or refuse, at a command or an edit."""
    collect_seldom()


@rule.command()
@click.argument("text")
@_trigger_options
@click.option("--deny", is_flag=True, help="Refuse, and not only remind.")
@_lesson_option
@click.option("--user", is_flag=True, help="For all your projects, and not committed.")
@json_option
def add(text: str, deny: bool, lesson: str | None, user: bool, as_json: bool, **given: Given) -> None:
    """Add a rule, and show how it would have done in past sessions."""
    rules = _rules()
    change = rules.add(text, _trigger(given, text), deny=deny, lesson=_lesson_id(lesson) or "", user=user)
    _report(rules, rules.get(change.id), change.summary, as_json)


@rule.command()
@click.argument("text")
@_trigger_options
@_lesson_option
@json_option
def propose(text: str, lesson: str | None, as_json: bool, **given: Given) -> None:
    """Put a rule in review, where a person decides. This is what an agent may do."""
    made = _rules().propose(text, _trigger(given, text), "the command line", _lesson_id(lesson) or "")
    if made:
        answer(as_json, {"proposed": True, **made.to_json()}, "It waits in `learnboard review`.")
    else:
        answer(as_json, {"proposed": False}, "That trigger is a rule already, or was proposed before.")


@rule.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the rules, with how often each fired, and how often an agent went ahead after a reminder."""
    rules = _rules()
    found, counts = rules.read(), rules.counts()
    for problem in found.problems:
        warn(problem)
    if as_json:
        firings = rules.firings()
        print_json([_with_record(each, counts[each.id], firings) for each in found.rules])
        return
    print_table(
        ("id", "scope", "does", "fired", "went ahead", "trigger", "text"),
        [_row(each, counts[each.id]) for each in found.rules],
        empty="No rules yet. Add one: learnboard rule add \"Use uv add\" --command 'pip install'",
    )


@rule.command()
@click.argument("rule_id", metavar="ID")
@click.option("--text", help="What the agent is told.")
@_trigger_options
@click.option("--deny/--remind", default=None, help="Refuse, or only remind.")
@_lesson_option
@json_option
def edit(
    rule_id: str, text: str | None, deny: bool | None, lesson: str | None, as_json: bool, **given: Given
) -> None:
    """Change a rule. What is not given stays, and an empty value removes that part."""
    changed = {key: value for key, value in given.items() if value not in (None, ())}
    if not changed and (text, deny, lesson) == (None, None, None):
        raise UsageError("Nothing to change; give --text, --deny, --remind or a part of the trigger.")
    rules = _rules()
    kept = rules.written_trigger(rule_id).to_json()
    if changed.get("path"):
        kept |= {"command": "", "at": "", "requires": "", "edited": ""}
    elif changed.get("command") or changed.get("at"):
        kept |= {"command": "", "at": "", "path": "", "adds": ""}
    trigger = Trigger.of(kept | changed)
    change = rules.edit(rule_id, text=text, trigger=trigger, deny=deny, lesson=_lesson_id(lesson))
    _report(rules, rules.get(rule_id), change.summary, as_json, with_trial=bool(changed))


@rule.command()
@click.argument("rule_id", metavar="ID")
@json_option
def rm(rule_id: str, as_json: bool) -> None:
    """Remove a rule."""
    change = _rules().remove(rule_id)
    answer(as_json, {"id": rule_id, "summary": change.summary}, f"{change.summary}.")


@rule.command()
@click.argument("rule_id", metavar="[ID]", required=False)
@_trigger_options
@json_option
def test(rule_id: str | None, as_json: bool, **given: Given) -> None:
    """Try a rule, a trigger or else every rule on past sessions. Nothing is changed."""
    project = current_project()
    if any(given.values()):
        if rule_id:
            raise UsageError("Give a rule's id or a trigger, not both.")
        require_usable(trigger := _trigger(given))
        tried = [Rule("", "", trigger)]
    else:
        rules = _rules(project)
        tried = [rules.get(rule_id)] if rule_id else rules.read().rules
    history = _history(project, [each.trigger for each in tried])
    trials = [(each, history.trial(each.trigger)) for each in tried]
    is_one = bool(rule_id) or any(given.values())
    if as_json:
        data = [{"id": each.id, **each.trigger.to_json(), **trial.to_json()} for each, trial in trials]
        print_json(data[0] if is_one else data)
        return
    for each, trial in trials:
        _show(f"Rule {each.id} ({each.trigger})" if each.id else "It", trial, None if is_one else _HITS_SHOWN)
    if not trials:
        say("No rules yet. Try a trigger: learnboard rule test --command 'pip install'")


def _rules(project: Project | None = None) -> Rules:
    from learnboard_tui.merging.links import linked_rules

    return linked_rules(project or current_project())


def _trigger(given: dict[str, Given], text: str = "") -> Trigger:
    if given["command"] or given["at"] or given["path"]:
        return Trigger.of(given)
    from learnboard_tui.rules.wording import triggers_in

    hint = next((f", such as {each}" for each in triggers_in(text)), "")
    raise UsageError(f"A rule needs --at, --command or --path{hint}.")


def _lesson_id(given: str | None) -> str | None:
    from learnboard_tui.cli.entries import find_entry

    return given and find_entry("lesson", given)[1].id


def _row(listed: Rule, counts: Counts) -> tuple[object, ...]:
    does = "deny" if listed.deny else "remind"
    return listed.id, listed.scope, does, counts.fired, counts.went_ahead, listed.trigger, listed.text


def _with_record(listed: Rule, counts: Counts, firings: list[Firing]) -> dict[str, object]:
    latest = [firing.to_json() for firing in firings if firing.rule == listed.id][:20]
    return {**listed.to_json(), **counts.to_json(), "firings": latest}


def _history(project: Project, triggers: list[Trigger]) -> PastWork:
    from learnboard_tui.rules.trial import load_history
    from learnboard_tui.sessions.store import Sessions

    sessions = Sessions(project, verdicts=any(each.requires for each in triggers))
    sessions.refresh(seconds=_REFRESH_SECONDS)
    if not sessions.complete:
        warn("The oldest sessions are not read yet; `learnboard rule test` goes on from here.")
    return load_history(project, sessions)


def _report(rules: Rules, changed: Rule, summary: str, as_json: bool, *, with_trial: bool = True) -> None:
    trial = None
    try:
        trial = _history(rules.project, [changed.trigger]).trial(changed.trigger) if with_trial else None
    except (LearnboardError, OSError) as error:
        warn(f"The rule is saved, but was not tried on history: {explain(error)}")
    if changed.scope == "project" and (doubt := doubt_about(changed.trigger, rules.project.root)):
        warn(f"The rule matches nothing yet: {doubt}.")
    if as_json:
        print_json({**changed.to_json(), "summary": summary, "trial": trial.to_json() if trial else None})
        return
    say(f"{summary}.")
    if trial:
        _show("It", trial, _HITS_SHOWN)


def _show(name: str, trial: Trial, limit: int | None) -> None:
    shown = trial.hits[:limit]
    say(f"{name} {trial.summary}{':' if shown else '.'}")
    for hit in shown:
        say(f"  {short_id(hit.session)}  {ago(time.time() - hit.time):>8}  {hit.subject}")
    if len(shown) < len(trial.hits):
        say(f"  and {len(trial.hits) - len(shown):,} more, which `learnboard rule test ID` shows.")
