"""Enforce the rules that a command or an edit may concern."""

from __future__ import annotations

import marshal
import os

from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ledger.edits import FileEdit, read_source
from learnboard_tui.project import Project
from learnboard_tui.rules import compiled, guard, limits
from learnboard_tui.rules.checks import LiveChecks
from learnboard_tui.rules.enforcer import Enforcer
from learnboard_tui.rules.matcher import Matcher, Target, added_lines, names_of, shell_targets
from learnboard_tui.rules.model import Rule, Trigger
from learnboard_tui.shell.calls import Calls


def before(project: Project, event: Event, rows: list[compiled.Row]) -> Reply:
    if any(guard.is_rule_file(project, path) for path in _paths(project, event)) or (
        event.command and guard.changes_rules(project, event.command, event.cwd)
    ):
        return Reply(deny=guard.REFUSAL)
    line = Calls(event.command)
    if limits.is_past_limits(line, event.cwd):
        text = f"{event.cwd} {event.command}"
        named = [_rule(row) for row in rows if row[0] == compiled.COMMAND or row[1] in text]
        if refusal := limits.refusal(named, text):
            return Reply(deny=refusal)
    targets = [target for edit in event.edits for target in _targets(project, edit)]
    if any(row[0] == compiled.PATH for row in rows):
        targets += shell_targets(line, event.cwd, project.root, _text_of)
    names = "\n".join(name for target in targets for name in target.names)
    checks = LiveChecks(project)
    hits = []
    for rule in [_rule(row) for row in rows if row[0] == compiled.COMMAND or row[1] in names]:
        matcher = Matcher(rule.trigger)
        if subject := matcher.at_command(line, event.cwd, checks) or matcher.at_edit(targets):
            hits.append((rule, subject))
    if not hits:
        return Reply()
    denial, reminder = Enforcer(project, event.session, event.agent).answer(hits)
    return Reply(deny=denial, context=reminder)


def after(project: Project, event: Event, rows: list[compiled.Row]) -> Reply:
    """Keep track of which required checks stand passed."""
    checks = LiveChecks(project)
    for path in _paths(project, event):
        checks.note_edit(path)
    if event.command and event.steps and not event.background:
        wanted = {_rule(row).trigger.requires for row in rows}
        checks.note_run(wanted, Calls(event.command), event.cwd, event.steps[0])
    checks.save()
    return Reply()


def _rule(row: compiled.Row) -> Rule:
    rule_id, text, values, *rest = marshal.loads(row[3])
    return Rule(rule_id, text, Trigger(*values), *rest)


def _paths(project: Project, event: Event) -> list[str]:
    paths = [path for edit in event.edits for path in (edit.path, edit.moved_to) if path]
    return [os.path.join(project.root, path) for path in paths]


def _targets(project: Project, edit: FileEdit) -> list[Target]:
    found: list[str] = []

    def added() -> str:
        if not found:
            text = _text_of(os.path.join(project.root, edit.path))
            try:
                found.append(added_lines(text, edit.apply(text)))
            except LearnboardError:
                found.append("")
        return found[0]

    paths = filter(None, (edit.path, edit.moved_to))
    return [Target(names_of(os.path.join(project.root, path), project.root), added) for path in paths]


def _text_of(path: str) -> str | None:
    try:
        return read_source(path)
    except (LearnboardError, OSError):
        return None
