"""Enforce the rules that a command, an edit or the end of a turn may concern."""

from __future__ import annotations

import marshal
import os
import time

from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.basics import jsonl
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.codec import digest
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ledger.edits import FileEdit, read_source
from learnboard_tui.notebook.location import main_candidates
from learnboard_tui.project import Project
from learnboard_tui.rules import compiled, enforcer, guard
from learnboard_tui.rules.checks import LiveChecks
from learnboard_tui.rules.matcher import Matcher, Target, added_lines, is_past_limits, names_of, shell_targets
from learnboard_tui.rules.model import USER, Rule, Trigger
from learnboard_tui.rules.moments import FINISH
from learnboard_tui.rules.patterns import CommandPattern
from learnboard_tui.rules.work import Tree
from learnboard_tui.sessions.hook_state import HookState
from learnboard_tui.shell.calls import Calls
from learnboard_tui.shell.programs import may_move

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from learnboard_tui.rules.enforcer import Hit

_TRANSCRIPT_BYTES = 256 << 10


def before(project: Project, event: Event, rows: list[compiled.Row], *, has_rules: bool) -> Reply:
    line = Calls(event.command)
    if any(guard.is_rule_file(project, path) for path in _paths(project, event)) or (
        event.command and guard.changes_rules(project, line, event.cwd)
    ):
        return Reply(deny=guard.REFUSAL)
    if is_past_limits(line, event.cwd):
        text = f"{event.cwd} {event.command}"
        named = _rules([row.packed for row in rows if row.kind == compiled.COMMAND or row.text in text])
        if refusal := enforcer.too_large(named, text):
            return Reply(deny=refusal)
    if has_rules and guard.turns_off(project, line, _rewrites(project, event, line)):
        return Reply(deny=guard.STAYS_ON)
    targets = [target for edit in event.edits for target in _targets(project, edit)]
    if any(row.kind == compiled.PATH for row in rows):
        targets += shell_targets(line.targets(event.cwd), project.root, _text_of)
    names = "\n".join(name for target in targets for name in target.names)
    checks = _checks(project)
    hits = []
    for rule in _rules([row.packed for row in rows if row.kind == compiled.COMMAND or row.text in names]):
        matcher = Matcher(rule.trigger, is_users=rule.scope == USER)
        work = _work(project, event, checks.tree, rule.trigger, line)
        if subject := matcher.at_command(line, event.cwd, checks, work) or matcher.at_edit(targets):
            hits.append((rule, subject))
    return _answer(project, event, hits) if hits else Reply()


def _answer(project: Project, event: Event, hits: list[Hit]) -> Reply:
    """Deny; or else hold a command for the reminders that are new to the agent."""
    _follow_lessons(project, hits)
    if denying := [hit for hit in hits if hit[0].deny]:
        enforcer.record(project, event.session, event.agent, denying, denying)
        return Reply(deny=enforcer.denial(denying))
    with HookState(project, event.session, agent=event.agent) as state:
        new = _mark_shown(state, hits)
        state.holds |= {_key(rule): event.call_id for rule, _ in new if rule.trigger.commands}
        new += [
            hit for hit in hits if hit not in new and _is_unread(event, state.holds.get(_key(hit[0]), ""))
        ]
        # A hold that cannot be recorded would come at every try.
        may_hold = state.save()
    enforcer.record(project, event.session, event.agent, hits, new)
    if may_hold and any(rule.trigger.commands for rule, _ in new):
        return Reply(deny=enforcer.hold(new))
    return Reply(context=enforcer.reminder(new) if new else "")


def _is_unread(event: Event, held: str) -> bool:
    """Whether the transcript shows this call to have been made beside the `held` one, before its answer."""
    if not held or event.call_id in ("", held) or not os.path.isfile(event.transcript):
        return False
    tail = jsonl.last_bytes(event.transcript, _TRANSCRIPT_BYTES)
    between, found, _ = tail.partition(f'"{held}"'.encode())[2].partition(f'"{event.call_id}"'.encode())
    return bool(found) and enforcer.HELD.encode() not in between


def finish(project: Project, event: Event, rows: list[compiled.Row]) -> Reply:
    """Send the agent back to work, but never twice running: not every client says when it was."""
    checks = _checks(project)
    with HookState(project, event.session) as state:
        hits = []
        if not (state.was_sent_back or event.continued):
            edited = set(state.turn_edits)
            if state.turn_began:
                saved, before = checks.tree.saved_between(state.turn_began, time.time()), state.before_stash
                edited.update(
                    name for name in saved if name not in before or before[name] != checks.tree.digest(name)
                )
            hits = _at_finish(project, rows, checks, edited)
        told = [hit for hit in hits if hit[0].deny]
        told += _mark_shown(state, [hit for hit in hits if not hit[0].deny])
        state.turn_edits, state.turn_began, state.was_sent_back = set(), 0.0, bool(told)
        if not state.save() or not hits:
            return Reply()
    enforcer.record(project, event.session, event.agent, hits, told)
    return Reply(context=enforcer.before_finishing(told) if told else "")


def note_stash(project: Project, state: HookState) -> None:
    tree = Tree(project.root, main_candidates(project))
    state.before_stash |= {name: tree.digest(name) for name in tree.saved_between(0, state.turn_began)}


def _at_finish(project: Project, rows: list[compiled.Row], checks: LiveChecks, edited: set[str]) -> list[Hit]:
    rules = [rule for rule in _rules([row.packed for row in rows]) if rule.trigger.at == FINISH]
    hits = [(rule, name) for rule in rules if (name := Matcher(rule.trigger).at_finish(checks, edited))]
    _follow_lessons(project, hits)
    return hits


def after(project: Project, event: Event, rows: list[compiled.Row]) -> str:
    """Keep track of what was edited, and of which required checks stand passed.

    An agent that cannot be sent back at the end of its turn is told the rules for that moment now.
    """
    checks = _checks(project)
    edited = checks.tree.names(_paths(project, event))
    checks.note_edits(edited)
    if event.steps and not event.edits:
        step = event.steps[0]
        line = Calls(step.text)
        wanted = {check for rule in _rules([row.packed for row in rows]) for check in rule.trigger.checks}
        checks.note_run(wanted, line, event.cwd, step, is_late=not event.command)
        edited = [name for names in checks.edits_in(line, event.cwd, wanted) for name in names if name]
    checks.save()
    if not edited or not any(row.kind == compiled.WORK for row in rows):
        return ""
    told = []
    with HookState(project, event.session) as state:
        state.edited.update(edited)
        state.turn_edits.update(edited)
        if event.client and not PROFILES[event.client].can_be_sent_back and not event.agent:
            told = _mark_shown(state, _at_finish(project, rows, checks, set(edited)))
        state.save()
    if not told:
        return ""
    enforcer.record(project, event.session, event.agent, told, told)
    return enforcer.for_later(told)


def keep(project: Project, earlier: list[bytes]) -> None:
    """Keep in force those of the `earlier` rules that a git command took from their file."""
    from learnboard_tui.rules.in_force import InForce

    in_force = InForce(project)
    in_force.keep(_rules(earlier))
    in_force.save()


def _checks(project: Project) -> LiveChecks:
    return LiveChecks(project, Tree(project.root, main_candidates(project)))


def _work(
    project: Project, event: Event, tree: Tree, trigger: Trigger, line: Calls
) -> Callable[[], list[str]]:
    """Gives the files that a commit would hold, or for another command, those of the session and branch."""

    def changed() -> list[str]:
        with HookState(project, event.session) as state:
            edited = list(state.edited)
        uncommitted = tree.uncommitted()
        if not trigger.is_commit:
            return [*edited, *(uncommitted or []), *tree.on_branch()]
        adds = [words for call in line.all if (words := CommandPattern("git add").matching(call))]
        new = [name for words in adds for name in tree.untracked(_paths_added(words, event.cwd, line))]
        return [*(edited if uncommitted is None else uncommitted), *new]

    return changed


def _paths_added(words: list[str], cwd: str, line: Calls) -> list[str]:
    """What a `git add` names; none, which stands for all, unless each is plainly there."""
    paths = [os.path.join(cwd, word) for word in words[2:] if not word.startswith("-")]
    is_plain = not may_move(line.text) and all(map(os.path.lexists, paths))
    return paths if is_plain else []


def _mark_shown(state: HookState, hits: list[Hit]) -> list[Hit]:
    """Note the hits as shown, and return those that are new to the agent. A reworded rule is new."""
    keys = {hit: _key(hit[0]) for hit in hits}
    new = [hit for hit, key in keys.items() if key not in state.shown]
    state.shown.update(keys.values())
    return new


def _key(rule: Rule) -> str:
    return compiled.SHOWN + digest(rule.id, rule.text)


def _follow_lessons(project: Project, hits: list[Hit]) -> None:
    if rules := [rule for rule, _ in hits if rule.repeats_lesson]:
        import contextlib

        from learnboard_tui.merging.links import LessonLinks

        # A notebook that cannot be read must not lift a rule.
        with contextlib.suppress(LearnboardError, OSError):
            LessonLinks(project).follow(rules)


def _rules(packed: list[bytes]) -> list[Rule]:
    rules = []
    for each in dict.fromkeys(packed):
        rule_id, text, values, *rest = marshal.loads(each)
        rules.append(Rule(rule_id, text, Trigger(*values), *rest))
    return rules


def _rewrites(project: Project, event: Event, line: Calls) -> list[tuple[str, guard.Rewrite | None]]:
    by_tool = [(os.path.join(project.root, edit.path), edit.apply) for edit in event.edits]
    return [*by_tool, *((write.path, write.rewrite) for write in line.writes(event.cwd))]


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
