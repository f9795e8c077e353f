"""Rules in the form that the hook's cache holds."""

from __future__ import annotations

import marshal

from learnboard_tui.project import Project
from learnboard_tui.rules import compiled
from learnboard_tui.rules.file import RuleFile
from learnboard_tui.rules.matcher import Matcher
from learnboard_tui.rules.model import ANY_TESTS
from learnboard_tui.rules.patterns import CommandPattern


def compile_rows(project: Project) -> list[compiled.Row]:
    rows = []
    for scope, path in compiled.rule_files(project).items():
        for rule in RuleFile(path, scope).rules:
            trigger = rule.trigger
            packed = marshal.dumps((rule.id, rule.text, trigger.values, rule.deny, rule.lesson, rule.scope))
            rows.append(
                (compiled.COMMAND if trigger.command else compiled.PATH, *Matcher(trigger).needles, packed)
            )
            if trigger.requires == ANY_TESTS:
                rows.append((compiled.TESTS, "", "", packed))
            elif trigger.requires:
                rows.append((compiled.CHECK, *CommandPattern(trigger.requires).needles, packed))
    return rows
