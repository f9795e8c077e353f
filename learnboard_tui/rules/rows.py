"""Rules in the form that the hook's cache holds."""

from __future__ import annotations

import marshal

from learnboard_tui.project import Project
from learnboard_tui.rules import compiled
from learnboard_tui.rules.in_force import InForce
from learnboard_tui.rules.matcher import Matcher
from learnboard_tui.rules.model import ANY_TESTS, Rule
from learnboard_tui.rules.moments import FINISH
from learnboard_tui.rules.patterns import CommandPattern


def compile_rows(project: Project) -> list[compiled.RowValues]:
    in_force = InForce(project)
    in_force.save()
    rows = []
    for rule in in_force.rules:
        packed = marshal.dumps(rule.values)
        rows += [(*concern, packed) for concern in _concerns(rule)]
    if notice := in_force.notice:
        rows.append((compiled.NOTICE, notice, "", b""))
    return rows


def _concerns(rule: Rule) -> list[tuple[str, str, str]]:
    trigger = rule.trigger
    kind = compiled.PATH if trigger.path else compiled.COMMAND
    concerns = [(kind, *needles) for needles in Matcher(trigger).needles]
    if trigger.at == FINISH:
        concerns.append((compiled.FINISH, "", ""))
    if trigger.at == FINISH or trigger.edited:
        concerns.append((compiled.WORK, "", ""))
    for check in trigger.checks:
        if check == ANY_TESTS:
            concerns.append((compiled.TESTS, "", ""))
        else:
            concerns.append((compiled.CHECK, *CommandPattern(check).needles))
    return concerns
