"""Pick out the rules that a call may concern. Most concern none, and then nothing more is imported."""

from __future__ import annotations

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.project import Project
from learnboard_tui.rules import compiled


def handle(project: Project, event: Event) -> Reply:
    if event.kind == base.AFTER_RUN:
        from learnboard_tui.rules.recent import note_programs

        note_programs(project, event.session, event.command)
    rows = compiled.cached_rows(project, _compile)
    line = compiled.unquoted(event.command)
    is_before = event.kind in (base.BEFORE_RUN, base.BEFORE_EDIT)
    named = " ".join([line, *(edit.path + edit.moved_to for edit in event.edits)])
    may_touch_rules = is_before and ("learnboard" in named or compiled.FILE_NAME in named)
    rows = _concerned(project, event, rows, line, is_before) if rows else rows
    if not rows and not may_touch_rules:
        return Reply()
    from learnboard_tui.agents.handlers import rules_in_force

    return (rules_in_force.before if is_before else rules_in_force.after)(project, event, rows)


def _concerned(
    project: Project, event: Event, rows: list[compiled.Row], line: str, is_before: bool
) -> list[compiled.Row]:
    kinds = set() if is_before else {compiled.CHECK, compiled.TESTS}
    if is_before or not event.notes_before_edit:
        kinds |= {compiled.COMMAND, compiled.PATH}
    rows = [row for row in rows if row[0] in kinds]
    present = {row[0] for row in rows}
    edits = bool(event.edits)
    if not edits and present - {compiled.COMMAND}:
        from learnboard_tui.shell.writes import Writes

        edits = bool(Writes(event.command, event.cwd).named)
    # The kinds that no text in the line can rule out.
    certain = {compiled.PATH, compiled.CHECK, compiled.TESTS} if edits else set()
    if compiled.TESTS in present and not edits:
        from learnboard_tui.ledger.runs.gate import may_be_check

        certain = {compiled.TESTS} if may_be_check(event.command, project.settings.checks) else certain
    by_text = (compiled.COMMAND, compiled.CHECK) if line else ()
    return [
        row for row in rows if row[0] in certain or (row[1] in line and row[2] in line and row[0] in by_text)
    ]


def _compile(project: Project) -> list[compiled.Row]:
    from learnboard_tui.rules.rows import compile_rows

    return compile_rows(project)
